// What the reference and the SIMD back end share: halos, loads, walls, media with memory, probes and energy.
#pragma once

#include "kernels/cubature/batches.hpp"
#include "kernels/host/host_level_interface.hpp"
#include "kernels/host/host_memory.hpp"
#include "kernels/host/host_monitors.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave {

template <class Real>
class HostBackend : public SubproblemBackend {
 public:
  HostBackend(const Problem& problem, int lanes);

  void set_loads(const Loads& loads) override;
  void set_probes(const Probes& probes) override { probes_ = probes; }
  void upload(ArrayId array, int state, std::size_t first, std::span<const double> values) override;
  void download(ArrayId array, int state, std::size_t first, std::span<double> values) override;
  void clear(ArrayId array, int state) override { upload_zeros(problem_, array, state); }
  void download_field(int state, int field, std::span<double> values) override;
  void begin(std::span<const double> signals, std::size_t records) override;
  void enqueue(const Command& command) override {
    std::visit([this](const auto& each) { this->run(each); }, command);
  }
  Records collect() override;

  void connect(const Neighbours& neighbours) override;
  void send_traces(int state, bool beside) override;
  MessageBuffers messages() override;
  void receive_traces(int state) override;
  void apply(const Stage& stage, Reach reach, bool beside) override;
  [[nodiscard]] bool is_asynchronous() const override { return false; }

 protected:
  /// Of one state. The memory is that of the elements in hand.
  struct Arrays {
    Real *fields, *memory;
  };
  /// output = base + coefficient L input, for elements [first, last); `first` is aligned.
  virtual void apply_operator(Arrays input, Arrays base, Arrays output, Real coefficient, std::size_t first,
                              std::size_t last) = 0;
  /// The same for the cubature elements, if it has any. Their memory is by batch.
  virtual void apply_cubature(Arrays /*input*/, Arrays /*base*/, Arrays /*output*/, Real /*coefficient*/) {}

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Shape& shape() const { return problem_.shape(); }
  [[nodiscard]] const CubatureBatches& batches() const { return batches_; }

 private:
  void run(const Stage& stage) { apply(stage, Reach::all, false); }
  static void run(const TradeTraces& /*with none*/) {}
  void run(const LevelTransfer& transfer);
  void run(const HandBack& command);
  void run(const RecordProbes& command);
  void run(const RecordEnergy& command);
  void run(const RecordLoadPower& command);
  void run(const FeedMonitors& command);
  /// One element's, [node][field].
  void read(int state, std::size_t element, std::span<double> values) const;
  /// Adds a term to a trace in the other side's type.
  void add_term(int state, const TraceTerm& term, Real* sum) const;
  void add_loads(const Stage& stage);
  void step_walls(const Stage& stage);

  const Problem& problem_;
  std::size_t lanes_;
  CubatureBatches batches_;
  Storage storage_;
  HostMonitors monitors_;
  HostStates<Real> states_;
  HostLevelInterface<Real> level_interface_;
  HostMemory<Real> memory_;
  std::vector<std::vector<Real>> trace_maps_;
  std::vector<Real> wall_sections_, sent_, received_;
  HostBackend* coarser_ = nullptr;
  std::vector<SubproblemBackend*> across_;
  Loads loads_;
  Probes probes_;
  std::vector<std::uint32_t> load_starts_{0};
  std::vector<double> mass_, signals_;
  Records records_;
};

}  // namespace dgwave
