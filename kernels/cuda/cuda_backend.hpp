// A problem on the current GPU. Between begin and collect nothing but a halo crosses the bus.
#pragma once

#include <optional>

#include "kernels/cuda/cuda_cubature.hpp"
#include "kernels/cuda/cuda_level_interface.hpp"
#include "kernels/cuda/cuda_monitors.hpp"
#include "kernels/cuda/device/layout.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave::cuda {

class CudaBackend final : public Backend {
 public:
  /// `observers` is the image of observer_program.
  CudaBackend(const Problem& problem, int multiprocessors, const std::string& observers);

  /// Sets the stage kernel: the image of stage_program for `plan`.
  void use(const Plan& plan, const std::string& image);
  /// After that, for each kind that the problem has: the image of cubature_program for `plan`.
  void use(const CubaturePlan& plan, const std::string& image) {
    cubature_.use(plan, image, plan_.instructions >= 90);
  }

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

 private:
  [[nodiscard]] std::size_t sample_values() const { return problem_.probes.size() * shape_.fields; }
  [[nodiscard]] std::size_t energy_sums() const { return energy_blocks_ + cubature_.energy_blocks(); }
  [[nodiscard]] const char* signal_row_at(std::size_t row) const {
    return signals_.data() + row * problem_.loads.signal_count * shape_.real_bytes;
  }
  [[nodiscard]] StateArrays arrays_of(int state) const {
    return {states_[state].data(), memories_[state].data(), cubature_.memory(state)};
  }

  /// For the microblocks from `start` to before `end`.
  [[nodiscard]] StageArguments arguments_for(const Stage& stage, std::size_t start, std::size_t end) const;
  /// To elements [first, last); `first` is aligned.
  void apply_to(const Stage& stage, std::size_t first, std::size_t last);
  void trade_traces(int state, const std::function<void()>& meanwhile);
  void step_walls(const Stage& stage);
  void move_traces(int state, char* traces, const unsigned* links, std::size_t count);

  const Problem& problem_;
  Shape shape_;
  std::size_t multiprocessors_, energy_blocks_, loaded_elements_, load_power_blocks_;
  std::vector<DeviceArray> states_, memories_;
  DeviceArray records_, coupling_table_, material_table_, mass_root_, measures_;
  DeviceArray load_starts_, load_signals_, load_values_;
  DeviceArray mass_, loaded_starts_, load_elements_;  // for the loads' power
  DeviceArray probe_starts_, probe_elements_, probe_weights_;
  DeviceArray wall_faces_, wall_waves_, wall_sections_;
  Kernel probe_kernel_, field_kernel_, halo_kernel_, wall_kernel_, energy_kernel_, load_power_kernel_;

  CudaCubature cubature_;
  std::optional<CudaMonitors> monitors_;
  std::optional<CudaLevelInterface> level_interface_;

  DeviceArray sent_links_, face_nodes_, face_table_;
  /// Those sent, then those received: in one of the two, as the exchange can take them.
  DeviceArray device_traces_;
  PinnedMemory host_traces_;
  Event packed_;

  Plan plan_{};

  std::optional<Kernel> stage_kernel_;

  DeviceArray signals_, samples_, energies_, load_powers_, picked_;
  std::size_t sample_count_ = 0, energy_count_ = 0, load_power_count_ = 0;
};

}  // namespace dgwave::cuda
