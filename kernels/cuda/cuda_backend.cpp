#include "kernels/cuda/cuda_backend.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/reals.hpp"
#include "kernels/problem/energy.hpp"

namespace dgwave::cuda {

namespace {

/// From [record][part].
std::vector<double> totals_of(const DeviceArray& partial_sums, std::size_t records, std::size_t parts) {
  std::vector<double> sums(records * parts), totals(records);
  partial_sums.read(0, sums.data(), sums.size() * sizeof(double));
  for (std::size_t i = 0; i < sums.size(); ++i) totals[i / parts] += sums[i];
  return totals;
}

}  // namespace

CudaBackend::CudaBackend(const Problem& problem, int multiprocessors, const std::string& observers)
    : problem_(problem),
      shape_(problem.op.shape),
      multiprocessors_(multiprocessors),
      energy_blocks_(
          std::min(8 * multiprocessors_, problem.op.nodes() / (std::size_t{4} * observer_threads) + 1)),
      loaded_elements_(problem.loads.starts_by_element().size() - 1),
      load_power_blocks_(
          std::min(8 * multiprocessors_, loaded_elements_ / (observer_threads / shape_.nodes) + 1)),
      records_(pack_records(problem)),
      coupling_table_(pack_reals(problem.op.coupling_table, shape_.precision)),
      material_table_(pack_reals(problem.op.material_table, shape_.precision)),
      mass_root_(pack_reals(problem.op.matrices.mass_root, shape_.precision)),
      measures_(pack_reals(problem.op.measures, shape_.precision)),
      load_starts_(load_starts(problem)),
      load_signals_(problem.loads.signals),
      load_values_(pack_reals(problem.loads.values, shape_.precision)),
      mass_(mass_of(problem.op)),
      loaded_starts_(problem.loads.starts_by_element()),
      load_elements_(problem.loads.elements),
      probe_starts_(problem.probes.starts),
      probe_elements_(problem.probes.elements),
      probe_weights_(pack_reals(problem.probes.weights, shape_.precision)),
      wall_faces_(problem.walls.faces),
      wall_waves_(pack_reals(problem.walls.waves, shape_.precision)),
      wall_sections_(pack_reals(problem.walls.sections, shape_.precision)),
      probe_kernel_(observers, "dgwave_probes", observer_threads, 0),
      field_kernel_(observers, "dgwave_field", observer_threads, 0),
      halo_kernel_(observers, "dgwave_halo", observer_threads, 0),
      wall_kernel_(observers, "dgwave_walls", observer_threads, 0),
      energy_kernel_(observers, "dgwave_energy", observer_threads,
                     observer_threads / warp_size * sizeof(double)),
      load_power_kernel_(observers, "dgwave_load_power", observer_threads,
                         observer_threads / warp_size * sizeof(double)),
      cubature_(problem, multiprocessors_),
      sent_links_(problem.halo.sent),
      face_nodes_(problem.op.matrices.face_nodes),
      face_table_(pack_face_table(shape_)) {
  for (int i = 0; i < problem.states; ++i) {
    states_.emplace_back(problem.stored_elements() * problem.op.element_values() * shape_.real_bytes);
    memories_.emplace_back(problem.store_values(Store::walls) * shape_.real_bytes);
  }
  if (!problem.monitors.empty()) monitors_.emplace(problem, observers);
  if (!problem.level_interface.lent.empty() || !problem.level_interface.borrowed.empty())
    level_interface_.emplace(problem, cubature_.batches(), observers);
}

void CudaBackend::use(const Plan& plan, const std::string& image) {
  const Layout layout = layout_of(shape_, plan);
  stage_kernel_.emplace(image, "dgwave_stage", layout.threads, layout.shared_bytes);
  if (plan.instructions >= 90) {
    stage_kernel_->start_early();
    wall_kernel_.start_early();
    if (level_interface_) level_interface_->start_early();
  }
  plan_ = plan;

  // A plan that failed its trial may have spoilt the ghosts.
  for (DeviceArray& state : states_) state.clear_from(problem_.op.values() * shape_.real_bytes);
}

void CudaBackend::upload(int state, std::size_t first, std::span<const double> values) {
  write_reals(states_[state], first * problem_.op.element_values(), values, shape_);
}

void CudaBackend::download(int state, std::size_t first, std::span<double> values) {
  read_reals(states_[state], first * problem_.op.element_values(), values, shape_);
}

void CudaBackend::download_field(int state, int field, std::span<double> values) {
  picked_.reserve(std::min(transfer_values, values.size()) * sizeof(double));
  for (std::size_t first = 0; first < values.size(); first += transfer_values) {
    const auto count = static_cast<int>(std::min(transfer_values, values.size() - first));
    field_kernel_.launch(
        divide_up(count, observer_threads),
        FieldArguments{states_[state].data() + (first * shape_.fields + field) * shape_.real_bytes,
                       picked_.data<double>(), count});
    picked_.read(0, &values[first], count * sizeof(double));
  }
}

void CudaBackend::upload_store(Store store, int state, std::span<const double> values) {
  if (values.empty()) return;
  if (store == Store::cubature) return cubature_.upload(state, values);
  if (store != Store::walls) return write_reals(monitors_.value().store(store), 0, values, shape_);
  write_reals(memories_[state], 0, values, shape_);
  step_walls({state, state, state, 0, 0});  // fills the ghosts
  time_on_device([] {});                    // only a stage may run beside it
}

void CudaBackend::download_store(Store store, int state, std::span<double> values) {
  if (values.empty()) return;
  if (store == Store::cubature) return cubature_.download(state, values);
  read_reals(store == Store::walls ? memories_[state] : monitors_.value().store(store), 0, values, shape_);
}

void CudaBackend::begin(std::span<const double> signals, std::size_t records) {
  signals_.reserve(signals.size() * shape_.real_bytes);
  write_reals(signals_, 0, signals, shape_);
  samples_.reserve(records * sample_values() * shape_.real_bytes);
  energies_.reserve(records * energy_sums() * sizeof(double));
  load_powers_.reserve(records * load_power_blocks_ * sizeof(double));
  if (monitors_) monitors_->begin(records);
  sample_count_ = energy_count_ = load_power_count_ = 0;
}

void CudaBackend::apply(const Stage& stage) {
  if (problem_.halo.empty()) {
    apply_to(stage, 0, problem_.ordinary_elements());
  } else {
    // The interior is stepped while the traces travel.
    const std::size_t border = std::min(problem_.halo.border, problem_.ordinary_elements());
    trade_traces(stage.input, [&] { apply_to(stage, border, problem_.ordinary_elements()); });
    apply_to(stage, 0, border);
  }
  if (!problem_.cubature.groups.empty()) cubature_.apply(stage, arguments_for(stage, 0, 0));
  step_walls(stage);
}

void CudaBackend::step_walls(const Stage& stage) {
  const std::size_t count = problem_.walls.faces.size();
  if (count == 0) return;
  const std::size_t before_ghosts =
      problem_.first_wall_ghost() * problem_.op.element_values() * shape_.real_bytes;
  wall_kernel_.launch(
      observer_blocks(count * shape_.face_nodes),
      WallArguments{states_[stage.input].data(), states_[stage.output].data() + before_ghosts,
                    memories_[stage.input].data(), memories_[stage.base].data(),
                    memories_[stage.output].data(), wall_faces_.data<WallFace>(), wall_waves_.data(),
                    wall_sections_.data(), face_nodes_.data<int>(), static_cast<unsigned>(count),
                    static_cast<float>(stage.coefficient), stage.coefficient});
}

void CudaBackend::transfer(const LevelTransfer& transfer) {
  if (transfer.halo_state >= 0 && !problem_.halo.empty()) trade_traces(transfer.halo_state, [] {});
  if (level_interface_)
    level_interface_->transfer(
        transfer, states_,
        !problem_.level_interface.lent.empty() ? &coarser<CudaBackend>().level_interface_.value() : nullptr);
}

void CudaBackend::hand_back(int /*level*/, int state) {
  if (problem_.level_interface.lent.empty()) return;
  const auto& other = coarser<CudaBackend>();
  level_interface_.value().hand_back(arrays_of(state), other.level_interface_.value(),
                                     other.arrays_of(state));
}

void CudaBackend::trade_traces(int state, const std::function<void()>& meanwhile) {
  const Halo& halo = problem_.halo;
  const std::size_t trace_bytes = problem_.op.trace_values() * shape_.real_bytes;
  const std::size_t bytes = (halo.sent.size() + halo.received) * trace_bytes;
  if (exchange().takes_gpu_memory()) {
    device_traces_.reserve(bytes);
  } else if (!host_traces_) {
    host_traces_ = allocate_pinned(bytes);
  }
  char* sent = host_traces_ ? host_traces_.get() : device_traces_.data();
  char* received = sent + halo.sent.size() * trace_bytes;

  move_traces(state, sent, sent_links_.data<unsigned>(), halo.sent.size());
  packed_.record();
  meanwhile();
  packed_.wait();
  exchange().start(sent, received);
  exchange().finish();
  move_traces(state, received, nullptr, halo.received);
}

void CudaBackend::move_traces(int state, char* traces, const unsigned* links, std::size_t count) {
  if (count == 0) return;
  halo_kernel_.launch(
      observer_blocks(count * problem_.op.trace_values()),
      HaloArguments{states_[state].data(), traces, links, face_nodes_.data<int>(),
                    static_cast<unsigned>(padded_elements(problem_.op.elements)), static_cast<int>(count)});
}

void CudaBackend::apply_to(const Stage& stage, std::size_t first, std::size_t last) {
  if (first == last) return;
  const std::size_t start = first / plan_.elements;
  const std::size_t end = (last - 1) / plan_.elements + 1;
  stage_kernel_.value().launch(std::min(end - start, multiprocessors_ * plan_.blocks),
                               arguments_for(stage, start, end));
}

StageArguments CudaBackend::arguments_for(const Stage& stage, std::size_t start, std::size_t end) const {
  return {states_[stage.input].data(),
          states_[stage.base].data(),
          states_[stage.output].data(),
          records_.data(),
          coupling_table_.data(),
          material_table_.data(),

          face_table_.data(),
          load_starts_.data<unsigned>(),
          load_signals_.data<unsigned>(),
          load_values_.data(),
          signal_row_at(stage.signal_row),
          static_cast<int>(start),
          static_cast<int>(end),
          static_cast<float>(stage.coefficient),
          stage.coefficient};
}

void CudaBackend::record_probes(int state) {
  const int probes = static_cast<int>(problem_.probes.size());
  if (probes == 0) return;
  char* samples = samples_.data() + sample_count_++ * sample_values() * shape_.real_bytes;
  probe_kernel_.launch(
      divide_up(probes, observer_threads / warp_size),
      ProbeArguments{states_[state].data(), probe_starts_.data<unsigned>(), probe_elements_.data<unsigned>(),
                     probe_weights_.data(), samples, probes});
}

void CudaBackend::record_energy(int state) {
  double* partial_sums = energies_.data<double>() + energy_count_++ * energy_sums();
  energy_kernel_.launch(
      energy_blocks_,
      EnergyArguments{states_[state].data(), records_.data(), material_table_.data(), mass_root_.data(),
                      measures_.data(), partial_sums, static_cast<int>(problem_.op.elements)});
  cubature_.sum_energy(states_[state].data(), partial_sums + energy_blocks_);
}

void CudaBackend::record_load_power(int state, std::size_t signal_row) {
  if (loaded_elements_ == 0) return;
  load_power_kernel_.launch(
      load_power_blocks_,
      LoadPowerArguments{states_[state].data(), records_.data(), material_table_.data(), measures_.data(),
                         mass_.data<double>(), loaded_starts_.data<unsigned>(),
                         load_elements_.data<unsigned>(), load_signals_.data<unsigned>(), load_values_.data(),
                         signal_row_at(signal_row),
                         load_powers_.data<double>() + load_power_count_++ * load_power_blocks_,
                         static_cast<unsigned>(loaded_elements_)});
}

void CudaBackend::monitor(int state, std::size_t phases) {
  monitors_.value().take(states_[state].data(), signals_.data() + phases * shape_.real_bytes);
}

Records CudaBackend::collect() {
  time_on_device([] {});  // waits, even for a batch that recorded nothing
  Records records;
  records.samples.resize(std::exchange(sample_count_, 0) * sample_values());
  read_reals(samples_, 0, records.samples, shape_);
  records.energies = totals_of(energies_, std::exchange(energy_count_, 0), energy_sums());
  records.load_powers = totals_of(load_powers_, std::exchange(load_power_count_, 0), load_power_blocks_);
  if (monitors_) records.powers = monitors_->collect();
  return records;
}

}  // namespace dgwave::cuda
