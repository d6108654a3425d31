// A problem on the current GPU. Between begin and collect nothing but a halo crosses the bus.
#pragma once

#include <optional>

#include "kernels/cuda/cuda_cubature.hpp"
#include "kernels/cuda/cuda_halo.hpp"
#include "kernels/cuda/cuda_level_interface.hpp"
#include "kernels/cuda/cuda_memory.hpp"
#include "kernels/cuda/cuda_monitors.hpp"
#include "kernels/cuda/device/layout.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/hex/elements.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave::cuda {

class CudaBackend final : public SubproblemBackend {
 public:
  /// `observers` is the image of observer_program.
  CudaBackend(const Problem& problem, int multiprocessors, const std::string& observers);

  /// Sets the stage kernel: the image of stage_program for `plan`.
  void use(const Plan& plan, const std::string& image);
  /// After that, for each kind that the problem has: the image of cubature_program for `plan`.
  void use(const CubaturePlan& plan, const std::string& image) {
    cubature_.use(plan, image, plan_.instructions >= 90);
  }

  void set_loads(const Loads& loads) override;
  void set_probes(const Probes& probes) override;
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
  void await_message(std::size_t number) override { halo_.value().await(number); }
  void take_message(std::size_t number) override { halo_.value().take(number); }
  void receive_traces(int state) override;
  void apply(const Stage& stage, Reach reach, bool beside) override;
  [[nodiscard]] bool is_asynchronous() const override { return true; }

 private:
  void run(const Stage& stage) { apply(stage, Reach::all, false); }
  static void run(const TradeTraces& /*with none*/) {}
  void run(const LevelTransfer& transfer);
  void run(const HandBack& command);
  void run(const RecordProbes& command);
  void run(const RecordEnergy& command);
  void run(const RecordLoadPower& command);
  void run(const FeedMonitors& command);

  [[nodiscard]] std::size_t sample_values() const { return probes_ * shape_.fields; }
  [[nodiscard]] std::size_t energy_sums() const { return energy_blocks_ + cubature_.energy_blocks(); }
  [[nodiscard]] const char* signal_row_at(std::size_t row) const {
    return signals_.data() + row * signal_count_ * shape_.real_bytes;
  }
  [[nodiscard]] std::vector<DeviceArray>& states_of(ArrayId array) {
    return arrays_[static_cast<int>(array)];
  }
  [[nodiscard]] char* fields(int state) const { return arrays_.front()[state].data(); }
  [[nodiscard]] StateArrays arrays_of(int state) const;
  /// In bytes, from the start of the fields.
  [[nodiscard]] std::size_t place_of(std::size_t element) const {
    return element * shape_.element_values() * shape_.real_bytes;
  }
  /// For the microblocks from `start` to before `end`.
  [[nodiscard]] StageArguments arguments_for(const Stage& stage, std::size_t start, std::size_t end) const;
  /// To elements [first, last); `first` is aligned.
  void apply_to(const Stage& stage, std::size_t first, std::size_t last, bool beside);

  void step_walls(const Stage& stage);

  const Problem& problem_;
  Shape shape_;
  std::size_t multiprocessors_, energy_blocks_;
  std::string observers_;
  std::array<std::vector<DeviceArray>, stepped_arrays> arrays_;  // [array][state]

  std::vector<HexElement> hexes_;
  DeviceArray hex_data_, records_, coupling_table_, material_table_, mass_root_, measures_;
  std::size_t signal_count_ = 0, loaded_elements_ = 0, load_power_blocks_ = 1, probes_ = 0;
  std::vector<bool> near_loads_;  // as the records have it, for each run of max_microblock elements
  DeviceArray load_starts_, load_signals_, load_values_;
  DeviceArray mass_, loaded_starts_, load_elements_;  // for the loads' power
  DeviceArray probe_starts_, probe_elements_, probe_weights_;
  DeviceArray wall_faces_, wall_waves_, wall_sections_;
  Kernel probe_kernel_, field_kernel_, wall_kernel_, energy_kernel_, load_power_kernel_;

  CudaCubature cubature_;
  Storage storage_;
  std::optional<CudaHalo> halo_;
  CudaBackend* coarser_ = nullptr;
  std::optional<CudaMemory> memory_;
  std::optional<CudaMonitors> monitors_;
  std::optional<CudaLevelInterface> level_interface_;

  DeviceArray face_nodes_, face_table_;

  Plan plan_{};

  std::optional<Kernel> stage_kernel_;

  DeviceArray signals_, samples_, energies_, load_powers_, picked_;
  std::size_t sample_count_ = 0, energy_count_ = 0, load_power_count_ = 0;
};

}  // namespace dgwave::cuda
