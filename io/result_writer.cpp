#include "io/result_writer.hpp"

#include <utility>

#include "io/directory.hpp"
#include "io/grid_results.hpp"
#include "io/monitor_files.hpp"
#include "io/scene.hpp"
#include "io/trace_files.hpp"
#include "solver/sources/fields.hpp"

namespace dgwave {
namespace {

/// Each write opens every receiver's file, so many receivers are written less often.
double seconds_between_writes(std::size_t receivers) {
  return std::min(0.25 + 1e-3 * static_cast<double>(receivers), 10.0);
}

constexpr std::size_t most_pending_values = std::size_t{1} << 23;

void extend(std::vector<double>& to, const std::vector<double>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

/// All but the traces.
void extend_series(Recording& to, const Recording& from) {
  extend(to.energy_times, from.energy_times);
  extend(to.energies, from.energies);
  extend(to.flux_times, from.flux_times);
  extend(to.powers, from.powers);
  extend(to.ports.times, from.ports.times);
  extend(to.ports.values, from.ports.values);
}

std::vector<SceneFace> faces_of_scene(const Space& space, Parts& parts) {
  if (space.mesh.distribution.is_whole()) return scene_faces(space);
  std::vector<SceneFace> faces;
  for (PartAnswer& answer : parts.perform(ListSceneFaces{}))
    std::ranges::move(answer.scene, std::back_inserter(faces));
  return faces;
}

std::size_t points_on(const Space& space, const std::vector<std::string>& surfaces) {
  std::vector<std::uint8_t> in_ring(space.mesh.size());
  for (std::size_t cell = 0; cell < in_ring.size(); ++cell) in_ring[cell] = space.mesh.owns(cell) ? 0 : 1;
  return space.mesh.distribution.count(LagrangeGrid(space, surfaces, in_ring).points());
}

}  // namespace

KeptResults read_kept_results(const Space& space, const std::optional<SnapshotOptions>& snapshots,
                              const Path& directory, const LoopState& loop, const WrittenResults& written) {
  try {
    if (snapshots && loop.snapshots > 0)
      (snapshots->format == SnapshotFormat::vtu ? require_vtu_snapshots : require_vtkhdf_snapshots)(
          directory, loop.snapshots);
    if (space.model.grid) require_grid_snapshots(directory, loop.snapshots);
  } catch (const std::runtime_error& error) {
    refuse("",
           "the checkpoint needs the snapshots before it: {}. Restore them, or start afresh with --overwrite "
           "alone.",
           error.what());
  }
  KeptTraces kept = read_kept_traces(space, directory, loop.resampler.samples, written.traces);
  return {{std::move(kept.traces), written.energy_times, written.energies, written.flux_times, written.powers,
           written.ports},
          std::move(kept.csv_bytes),
          {loop.snapshots, written.vtkhdf_bytes}};
}

ResultWriter::ResultWriter(const Simulation& simulation, Parts& parts,
                           std::optional<SnapshotOptions> snapshots, Path directory, const KeptResults& kept)
    : space_(simulation.space),
      sources_(simulation.sources),
      grid_(simulation.observers.grid),
      parts_(parts),
      options_(std::move(snapshots)),
      directory_(std::move(directory)),
      traces_(space_, simulation.assembly, directory_, kept.recording, kept.csv_bytes),
      snapshot_count_(kept.snapshots.count) {
  extend_series(written_, kept.recording);
  append_fields(space_, kept.recording.traces, checkpointed_fields(space_), written_.traces);
  start_on_parts([this, snapshots = kept.snapshots] {
    write_scene(space_, faces_of_scene(space_, parts_), directory_);
    if (options_) parts_.perform(OpenSnapshots{*options_, directory_, snapshots});
  });
}

void ResultWriter::start_on_parts(const std::function<void()>& work) {
  if (!parts_.are_several()) return start(work);
  start([] {});
  writing_.get();
  work();
}

void ResultWriter::start(std::function<void()> then) {
  if (writing_.valid()) writing_.get();
  since_start_ = {};
  writing_ =
      std::async(std::launch::async, [this, recording = std::exchange(pending_, {}), then = std::move(then)] {
        traces_.write(recording);
        then();
      });
}

void ResultWriter::record(const Recording& recording) {
  pending_.traces.extend(recording.traces);
  append_fields(space_, recording.traces, checkpointed_fields(space_), written_.traces);
  extend_series(pending_, recording);
  extend_series(written_, recording);
  const bool idle =
      !writing_.valid() || writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  const bool due = since_start_.seconds() > seconds_between_writes(space_.model.receivers.size());
  if ((idle && due) || pending_.traces.values.size() > most_pending_values) start([] {});
}

void ResultWriter::snapshot(double time, int state) {
  if (writing_.valid()) writing_.get();
  parts_.perform(FetchSnapshot{state, sources_.flow});
  for_missing_background(space_, sources_, time, [&](ElementVectors background) {
    parts_.perform(AddBackground{std::move(background), sources_.flow});
  });
  start_on_parts([this, time, number = snapshot_count_++] {
    const std::vector<PartAnswer> answers = parts_.perform(WriteSnapshot{time});
    if (space_.model.grid)
      write_grid_snapshot(space_, grid_, options_.value(), answers, time, number, directory_);
  });
}

const WrittenResults& ResultWriter::flush() {
  start_on_parts([this] {
    if (options_) parts_.perform(FinishSnapshots{});
  });
  if (writing_.valid()) writing_.get();
  std::error_code absent;
  const std::uintmax_t bytes = std::filesystem::file_size(directory_ / output_name::vtkhdf, absent);
  written_.vtkhdf_bytes = absent ? 0 : bytes;
  return written_;
}

double output_bytes(const Simulation& simulation, const std::optional<SnapshotOptions>& snapshots) {
  const Space& space = simulation.space;
  const std::size_t nodes = simulation.totals.nodes, steps = simulation.time.schedule.steps;
  const Model& model = space.model;
  const TraceOutput& formats = model.traces;
  const double bytes_a_sample = (model.shots.empty() ? 8 : space.shape(0).real_bytes) +
                                (formats.csv ? 22 : 0) + (formats.segy ? 4 : 0) + (formats.mseed ? 4 : 0);
  const double samples = model.receiver_rate ? output_count(model.end, 1 / *model.receiver_rate)
                                             : static_cast<double>(steps + 1);
  double bytes = samples * static_cast<double>(model.receivers.size()) *
                     static_cast<double>(written_fields(space).size() + (formats.csv ? 1 : 0)) *
                     bytes_a_sample +
                 static_cast<double>(steps) + monitor_bytes(space, nodes, steps);
  bytes += grid_bytes(space, snapshots);
  if (model.room) {
    const double copies = model.room->ambisonics ? 6 : 2;
    bytes +=
        copies * sizeof(float) * model.end * model.room->rate * static_cast<double>(model.receivers.size());
  }
  if (snapshots && model.snapshot_interval) {
    const double count = output_count(model.end, *model.snapshot_interval);
    const double per_node = snapshots->format == SnapshotFormat::vtu
                                ? count * vtu_bytes_a_node(*snapshots)
                                : geometry_bytes_a_node + count * field_bytes_a_node(*snapshots);
    bytes += per_node *
             static_cast<double>(snapshots->surfaces.empty() ? nodes : points_on(space, snapshots->surfaces));
  }
  return bytes * static_cast<double>(model.run_count());
}

}  // namespace dgwave
