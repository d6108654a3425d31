#include "io/checkpoint.hpp"

#include "io/archive.hpp"
#include "io/directory.hpp"
#include "io/stored_mesh.hpp"
#include "solver/fields.hpp"

namespace dgwave {
namespace {

template <class Archive, class AnyCheckpoint>
void carry_checkpoint(const Archive& archive, AnyCheckpoint& checkpoint) {
  archive("case", checkpoint.fingerprint);
  archive("plan", checkpoint.plan);
  archive("unit_of_flow", checkpoint.continuation.flow);
  auto& schedule = checkpoint.continuation.schedule;
  archive("first_step", schedule.first_step);
  archive("first_time", schedule.start);
  archive("last_step", schedule.steps);
  archive("last_time", schedule.end);
  archive("automatic_step", schedule.automatic_step);
  auto& loop = checkpoint.loop;
  archive("step", loop.step);
  archive("snapshots", loop.snapshots);
  archive("norm_bound", loop.norm_bound);
  archive("stepping_seconds", loop.stepping_seconds);
  archive("recent_times", loop.resampler.recent.times);
  archive("recent_values", loop.resampler.recent.values);
  archive("integrals", loop.resampler.integrals);
  archive("steps_resampled", loop.resampler.pushed);
  archive("intervals_resampled", loop.resampler.intervals);
  archive("samples", loop.resampler.samples);
  archive("energy_times", checkpoint.written.energy_times);
  archive("energies", checkpoint.written.energies);
  archive("vtkhdf_bytes", checkpoint.written.vtkhdf_bytes);
}

hdf5::Object open_checkpoint(const Path& directory) {
  return hdf5::Object::open_file(directory / output_name::checkpoint);
}

void read_solution(const hdf5::Object& file, const PieceTaker& take) {
  const hdf5::Object solution = file.open("solution");
  const hdf5::Extent extent = solution.extent();
  const std::size_t piece = piece_values / (extent.at(1) * extent.at(2));
  for (std::size_t first = 0; first < extent[0]; first += piece)
    take(first, solution.read_rows(first, std::min(piece, extent[0] - first)));
}

}  // namespace

void write_checkpoint(const Path& directory, const Checkpoint& checkpoint, const Discretisation& d,
                      Backend& backend) {
  replace_file_by(directory / output_name::checkpoint, [&](const Path& draft) {
    {
      const hdf5::Object file = hdf5::Object::create_checked_file(draft);
      file.set_attribute("format_version", format_version);
      carry_checkpoint(hdf5::Saver{file}, checkpoint);
      add_mesh(file, d.mesh);
      const Operator& op = d.problem.op;
      const hdf5::Extent chunk{std::min(piece_elements(op), op.elements),
                               static_cast<std::size_t>(op.shape.nodes),
                               static_cast<std::size_t>(op.shape.fields)};
      const hdf5::Object solution = file.add_growing(
          "solution", op.shape.precision == Precision::f64 ? hdf5::Type::f64 : hdf5::Type::f32, chunk, 0,
          chunk);
      download_state(
          op, backend, TimeLoop::solution,
          [&](std::size_t /*first*/, std::span<const double> piece) { solution.append(0, piece); });
      file.flush();
    }
    sync_file(draft);
  });
}

Checkpoint read_checkpoint(const Path& directory) {
  const std::string name = (directory / output_name::checkpoint).string();
  std::int64_t version = 0;
  try {
    const hdf5::Object file = open_checkpoint(directory);
    version = file.integer_attribute("format_version");
    if (version <= format_version) {
      Checkpoint checkpoint;
      carry_checkpoint(hdf5::Loader{file}, checkpoint);
      checkpoint.continuation.step = checkpoint.loop.step;
      read_mesh(file);
      read_solution(file, [](std::size_t /*first*/, std::span<const double> /*piece*/) {});
      return checkpoint;
    }
  } catch (const std::runtime_error& error) {
    refuse("",
           "the checkpoint is damaged or unreadable ({}). The results so far are untouched. Restore a copy "
           "of it, or start afresh with --overwrite.",
           error.what());
  }
  refuse("", "{} has format_version {}, and this dgwave reads up to {}. Use a newer dgwave.", name, version,
         format_version);
}

Mesh read_checkpoint_mesh(const Path& directory) { return read_mesh(open_checkpoint(directory)); }

void upload_checkpoint(const Path& directory, Backend& backend) {
  read_solution(open_checkpoint(directory), [&](std::size_t first, std::span<const double> piece) {
    backend.upload(TimeLoop::solution, first, piece);
  });
}

}  // namespace dgwave
