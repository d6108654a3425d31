// What the reference and the SIMD back end share: halos, loads, walls, probes and energy.
#pragma once

#include "kernels/cubature/batches.hpp"
#include "kernels/host/host_level_interface.hpp"
#include "kernels/host/host_monitors.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave {

template <class Real>
class HostBackend : public Backend {
 public:
  HostBackend(const Problem& problem, int lanes);

  void upload(int state, std::size_t first, std::span<const double> values) override;
  void download(int state, std::size_t first, std::span<double> values) override;
  void download_field(int state, int field, std::span<double> values) override;
  void upload_store(Store store, int state, std::span<const double> values) override;
  void download_store(Store store, int state, std::span<double> values) override;
  void begin(std::span<const double> signals, std::size_t records) override;
  void apply(const Stage& stage) override;
  void transfer(const LevelTransfer& transfer) override;
  void hand_back(int level, int state) override;
  void record_probes(int state) override;
  void record_energy(int state) override;
  void record_load_power(int state, std::size_t signal_row) override;
  void monitor(int state, std::size_t phases) override;
  Records collect() override;

 protected:
  /// output = base + coefficient L input, for elements [first, last); `first` is aligned.
  virtual void apply_operator(const Real* input, const Real* base, Real* output, Real coefficient,
                              std::size_t first, std::size_t last) = 0;

  /// Of one state; the memory is that of the cubature elements, by batch.
  struct Arrays {
    Real *fields, *memory;
  };
  /// The same for the cubature elements, with their memory.
  virtual void apply_cubature(Arrays input, Arrays base, Arrays output, Real coefficient) = 0;

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Operator& op() const { return problem_.op; }
  [[nodiscard]] const CubatureBatches& batches() const { return batches_; }

 private:
  void send_traces(int state);
  void receive_traces(int state);
  void add_loads(const Stage& stage);
  void step_walls(const Stage& stage);

  const Problem& problem_;
  std::size_t lanes_;
  CubatureBatches batches_;
  HostMonitors monitors_;
  HostStates<Real> states_;
  HostLevelInterface<Real> level_interface_;
  std::vector<Real> wall_sections_, sent_, received_;
  std::vector<std::uint32_t> load_starts_ = problem_.loads.starts_by_element();
  std::vector<double> mass_, signals_;
  Records records_;
};

}  // namespace dgwave
