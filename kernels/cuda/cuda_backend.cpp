#include "kernels/cuda/cuda_backend.hpp"

#include <algorithm>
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
      shape_(problem.shape()),
      multiprocessors_(multiprocessors),
      energy_blocks_(
          std::min(8 * multiprocessors_, problem.nodes() / (std::size_t{4} * observer_threads) + 1)),
      observers_(observers),
      hexes_(hex_elements(problem)),
      hex_data_(hex_data_values(problem) * shape_.real_bytes),
      records_(pack_records(problem, hexes_, 0, padded_elements(problem.op.elements), false)),
      coupling_table_(pack_reals(problem.op.coupling_table, shape_.precision)),
      material_table_(pack_reals(problem.op.material_table, shape_.precision)),
      mass_root_(pack_reals(
          shape_.is_hex() ? problem.type().matrices.node_weights : problem.type().matrices.mass_root,
          shape_.precision)),
      measures_(pack_reals(problem.op.measures, shape_.precision)),
      near_loads_(padded_elements(problem.op.elements) / max_microblock),
      mass_(mass_of(problem.type())),
      wall_faces_(problem.walls.faces),
      wall_waves_(pack_reals(problem.walls.waves, shape_.precision)),
      wall_sections_(pack_reals(problem.walls.sections, shape_.precision)),
      probe_kernel_(observers, "dgwave_probes", observer_threads, 0),
      field_kernel_(observers, "dgwave_field", observer_threads, 0),

      wall_kernel_(observers, "dgwave_walls", observer_threads, 0),
      energy_kernel_(observers, "dgwave_energy", observer_threads,
                     observer_threads / warp_size * sizeof(double)),
      load_power_kernel_(observers, "dgwave_load_power", observer_threads,
                         observer_threads / warp_size * sizeof(double)),
      cubature_(problem, multiprocessors_),
      storage_(problem, cubature_.batches(), 1),
      face_nodes_(problem.type().matrices.face_nodes),
      face_table_(pack_face_table(problem.type())) {
  for (const Block& block : problem.blocks) {
    if (block.is_hex()) write_reals(hex_data_, hexes_[block.elements.front()].data, block.data, shape_);
  }
  for (const StateArray& array : state_arrays().first(stepped_arrays)) {
    for (int i = 0; i < problem.states; ++i)
      states_of(array.id).emplace_back(storage_.size(array) * shape_.real_bytes);
  }
  if (!problem.memory.elements.empty()) memory_.emplace(problem, observers);
  if (!problem.monitors.empty()) monitors_.emplace(problem, observers);
  if (!problem.level_interface.lent.empty() || !problem.level_interface.borrowed.empty())
    level_interface_.emplace(problem, storage_, observers);
}

void CudaBackend::use(const Plan& plan, const std::string& image) {
  const Layout layout = layout_of(shape_, plan);
  stage_kernel_.emplace(image, "dgwave_stage", layout.threads, layout.shared_bytes);
  if (plan.instructions >= 90) {
    stage_kernel_->start_early();
    wall_kernel_.start_early();
    if (memory_) memory_->start_early();
    if (level_interface_) level_interface_->start_early();
  }
  plan_ = plan;

  // A plan that failed its trial may have spoilt the ghosts.
  for (DeviceArray& state : states_of(ArrayId::fields)) state.clear_from(place_of(problem_.op.elements));
}

void CudaBackend::set_loads(const Loads& loads) {
  const std::vector<std::uint32_t> starts = loads.starts_by_element();
  signal_count_ = loads.signal_count;
  loaded_elements_ = starts.size() - 1;
  load_power_blocks_ = std::min(8 * multiprocessors_, loaded_elements_ * shape_.nodes / observer_threads + 1);
  load_starts_.assign(load_starts(problem_, loads, problem_.plain_elements()));
  load_signals_.assign(loads.signals);
  load_values_.assign(pack_reals(loads.vectors.values, shape_.precision));
  loaded_starts_.assign(starts);
  load_elements_.assign(loads.vectors.elements);
  cubature_.set_loads(loads);
  if (memory_) memory_->set_loads(loads);
  std::vector<bool> near(near_loads_.size());
  for (const std::uint32_t element : loads.vectors.elements) near[element / max_microblock] = true;
  for (std::size_t run = 0; run < near.size(); ++run) {
    if (near[run] == near_loads_[run]) continue;
    const Bytes bytes = pack_records(problem_, hexes_, run * max_microblock, max_microblock, near[run]);
    records_.write(run * bytes.size(), bytes.data(), bytes.size());
  }
  near_loads_ = std::move(near);
}

void CudaBackend::set_probes(const Probes& probes) {
  probes_ = probes.size();
  probe_starts_.assign(probes.starts);
  probe_elements_.assign(probes.terms.elements);
  probe_weights_.assign(pack_reals(probes.terms.values, shape_.precision));
}

void CudaBackend::upload(ArrayId array, int state, std::size_t first, std::span<const double> values) {
  const StateArray& named = state_array(array);
  if (values.empty()) return;
  if (!named.is_stepped()) return write_reals(monitors_.value().array(array), 0, values, shape_);
  if (array == ArrayId::fields) return write_reals(states_of(array)[state], first, values, shape_);
  write_reals(states_of(array)[state], 0, storage_.pack(named, values), shape_);
  if (array != ArrayId::wall_memory) return;
  step_walls({state, state, state, 0, 0});  // fills the ghosts
  time_on_device([] {});                    // only a stage may run beside it
}

void CudaBackend::download(ArrayId array, int state, std::size_t first, std::span<double> values) {
  const StateArray& named = state_array(array);
  if (values.empty()) return;
  if (!named.is_stepped()) return read_reals(monitors_.value().array(array), 0, values, shape_);
  if (array == ArrayId::fields) return read_reals(states_of(array)[state], first, values, shape_);
  std::vector<double> packed(storage_.size(named));
  read_reals(states_of(array)[state], 0, packed, shape_);
  storage_.unpack(named, packed, values);
}

void CudaBackend::download_field(int state, int field, std::span<double> values) {
  picked_.reserve(std::min(transfer_values, values.size()) * sizeof(double));
  for (std::size_t first = 0; first < values.size(); first += transfer_values) {
    const auto count = static_cast<int>(std::min(transfer_values, values.size() - first));
    field_kernel_.launch(divide_up(count, observer_threads),
                         FieldArguments{fields(state) + (first * shape_.fields + field) * shape_.real_bytes,
                                        picked_.data<double>(), count});
    picked_.read(0, &values[first], count * sizeof(double));
  }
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

void CudaBackend::apply(const Stage& stage, Reach reach, bool beside) {
  const std::size_t plain = problem_.plain_elements(), border = std::min(problem_.halo.border, plain);
  const std::size_t first = reach == Reach::interior ? border : 0,
                    last = reach == Reach::border ? border : plain;
  apply_to(stage, first, last, beside);
  if (reach == Reach::interior) return;
  if (plain < problem_.op.elements) {
    const StageArguments arguments = arguments_for(stage, 0, 0);
    // The last microblock of plain elements may reach into these, and writes their base.
    cubature_.apply(stage, arguments, states_of(ArrayId::cubature_memory), beside && first == last);
    if (memory_) memory_->apply(arguments);
  }
  step_walls(stage);
}

void CudaBackend::step_walls(const Stage& stage) {
  const std::size_t count = problem_.walls.faces.size();
  if (count == 0) return;
  const std::vector<DeviceArray>& memories = states_of(ArrayId::wall_memory);
  wall_kernel_.launch(
      observer_blocks(count * shape_.face_nodes),
      WallArguments{fields(stage.input), fields(stage.output) + place_of(problem_.first_wall_ghost()),
                    memories[stage.input].data(), memories[stage.base].data(), memories[stage.output].data(),
                    wall_faces_.data<WallFace>(), wall_waves_.data(), wall_sections_.data(),
                    face_nodes_.data<int>(), static_cast<unsigned>(count),
                    static_cast<float>(stage.coefficient), stage.coefficient});
}

void CudaBackend::run(const LevelTransfer& transfer) {
  if (level_interface_)
    level_interface_->transfer(transfer, states_of(ArrayId::fields),
                               coarser_ != nullptr ? &coarser_->level_interface_.value() : nullptr);
}

StateArrays CudaBackend::arrays_of(int state) const {
  StateArrays all{};
  for (int array = 0; array < stepped_arrays; ++array) all[array] = arrays_[array][state].data();
  return all;
}

void CudaBackend::run(const HandBack& command) {
  if (coarser_ != nullptr)
    level_interface_.value().hand_back(arrays_of(command.state), coarser_->level_interface_.value(),
                                       coarser_->arrays_of(command.state));
}

void CudaBackend::connect(const Neighbours& neighbours) {
  coarser_ = static_cast<CudaBackend*>(neighbours.coarser);
  std::vector<CudaHalo::Ghosts> across;
  for (const SubproblemBackend* each : neighbours.across) {
    const auto& other = static_cast<const CudaBackend&>(*each);
    const std::size_t first =
        padded_elements(other.problem_.op.elements) +
        other.problem_.halo.ghosts_before(Interface::same_rank, problem_.op.types.front());
    CudaHalo::Ghosts& ghosts =
        across.emplace_back(CudaHalo::Ghosts{{}, static_cast<unsigned>(other.place_of(1))});
    for (int state = 0; state < problem_.states; ++state)
      ghosts.first[state] = other.fields(state) + other.place_of(first);
  }
  if (problem_.halo.interfaces.empty()) return;
  halo_.emplace(problem_, across, neighbours.gpu_messages, observers_);
  if (plan_.instructions >= 90) halo_->start_early();
}

void CudaBackend::send_traces(int state, bool beside) { halo_.value().send(fields(state), state, beside); }

SubproblemBackend::MessageBuffers CudaBackend::messages() { return halo_.value().messages(); }

void CudaBackend::receive_traces(int /*state*/) {
  if (halo_) halo_->receive();
}

void CudaBackend::apply_to(const Stage& stage, std::size_t first, std::size_t last, bool beside) {
  if (first == last) return;
  const std::size_t start = first / plan_.elements;
  const std::size_t end = (last - 1) / plan_.elements + 1;
  StageArguments arguments = arguments_for(stage, start, end);
  arguments.beside = beside;
  stage_kernel_.value().launch(std::min(end - start, own_part_of(multiprocessors_ * plan_.blocks)),
                               arguments);
}

StageArguments CudaBackend::arguments_for(const Stage& stage, std::size_t start, std::size_t end) const {
  const std::vector<DeviceArray>& memories = arrays_[static_cast<int>(ArrayId::hex_memory)];
  return {fields(stage.input),
          fields(stage.base),
          fields(stage.output),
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
          static_cast<float>(problem_.pml_shift),
          stage.coefficient,
          problem_.pml_shift,
          hex_data_.data(),
          memories[stage.input].data(),
          memories[stage.base].data(),
          memories[stage.output].data(),
          memory_ ? memory_->arguments_for(stage, arrays_[static_cast<int>(ArrayId::medium_memory)])
                  : MemoryArguments{}};
}

void CudaBackend::run(const RecordProbes& command) {
  const int state = command.state, probes = static_cast<int>(probes_);
  if (probes == 0) return;
  char* samples = samples_.data() + sample_count_++ * sample_values() * shape_.real_bytes;
  probe_kernel_.launch(
      divide_up(probes, observer_threads / warp_size),
      ProbeArguments{fields(state), probe_starts_.data<unsigned>(), probe_elements_.data<unsigned>(),
                     probe_weights_.data(), samples, probes});
}

void CudaBackend::run(const RecordEnergy& command) {
  const int state = command.state;
  double* partial_sums = energies_.data<double>() + energy_count_++ * energy_sums();
  energy_kernel_.launch(
      energy_blocks_,
      EnergyArguments{fields(state), records_.data(), material_table_.data(), mass_root_.data(),
                      measures_.data(), partial_sums, static_cast<int>(problem_.op.elements),
                      hex_data_.data(), face_table_.data()});
  cubature_.sum_energy(fields(state), partial_sums + energy_blocks_);
}

void CudaBackend::run(const RecordLoadPower& command) {
  const auto [state, signal_row] = command;
  if (loaded_elements_ == 0) return;
  load_power_kernel_.launch(
      load_power_blocks_,
      LoadPowerArguments{fields(state), records_.data(), material_table_.data(), measures_.data(),
                         mass_.data<double>(), loaded_starts_.data<unsigned>(),
                         load_elements_.data<unsigned>(), load_signals_.data<unsigned>(), load_values_.data(),
                         signal_row_at(signal_row),
                         load_powers_.data<double>() + load_power_count_++ * load_power_blocks_,
                         static_cast<unsigned>(loaded_elements_)});
}

void CudaBackend::run(const FeedMonitors& command) {
  const auto [state, phases] = command;
  monitors_.value().take(fields(state), signals_.data() + phases * shape_.real_bytes);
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
