#include "io/survey_results.hpp"

#include "io/directory.hpp"
#include "io/media_files.hpp"
#include "io/room_files.hpp"

namespace dgwave {

SurveyResults::SurveyResults(const Simulation& simulation, Path directory, bool resumed)
    : simulation_(simulation),
      space_(simulation.space),
      directory_(std::move(directory)),
      completed_(space_.model.shots.size()) {
  if (space_.model.traces.segy) top_.emplace(space_.mesh);
  if (!resumed || !std::filesystem::exists(directory_ / output_name::results)) return;
  try {
    const hdf5::Object& file =
        file_.emplace(hdf5::Object::open_file_to_append(directory_ / output_name::results));
    const std::vector<double> marks = file.open("shots/completed").read();
    if (marks.size() != completed_.size()) fail("it has {} shots", marks.size());
    completed_.assign(marks.begin(), marks.end());
    steps_ = file.open("shots").integer_attribute("steps");
  } catch (const std::runtime_error& error) {
    refuse(
        "",
        "the survey's results so far are damaged ({}). Restore them, or start afresh with --overwrite alone.",
        error.what());
  }
  // Only results.h5 is sure to have survived.
  for (const Field& field : space_.recorded_fields()) {
    if (space_.model.traces.segy && space_.model.traces.takes(field))
      std::filesystem::remove(directory_ / output_name::receivers / (field.name + ".sgy"));
  }
  for (std::size_t shot = 0; shot < completed_.size(); ++shot) {
    if (completed_[shot]) add_trace_files(*file_, shot);
  }
}

void SurveyResults::lay_out(const hdf5::Object& file, const ShotResult& first) const {
  const Model& model = space_.model;
  const std::size_t shots = model.shots.size(), dim = space_.mesh.dim;
  file.set_attribute("format_version", format_version);
  const hdf5::Object receivers = file.add_group("receivers"), energy = file.add_group("energy"),
                     group = file.add_group("shots");
  describe_receivers(space_, file);
  std::vector<double> positions;
  for (const Shot& shot : model.shots) {
    const std::vector<Emitter>& emitters = shot.sources.front().emitters;
    for (std::size_t axis = 0; axis < dim; ++axis)
      positions.push_back(emitters.empty() ? NAN : emitters.front().position[axis]);
  }
  group.add_quantity("source_position", "m", positions, {shots, dim});
  group.add_array("completed", std::vector<std::uint8_t>(shots));
  group.set_attribute("steps", static_cast<std::int64_t>(first.steps));
  receivers.add_quantity("time", "s", first.times);
  energy.add_quantity("time", "s", first.energy_times);
  energy.add_allocated("value", hdf5::Type::f64, {shots, first.energies.size()})
      .set_attribute("units", dim == 3 ? "J" : "J/m");
  const std::vector<Field> fields = space_.recorded_fields();
  for (const std::size_t field : written_fields(space_))
    receivers
        .add_allocated(fields[field].name,
                       model.precision == Precision::f64 ? hdf5::Type::f64 : hdf5::Type::f32,
                       {shots, model.receivers.size(), first.times.size()})
        .set_attribute("units", fields[field].unit);
  add_wall_fits(file, model, simulation_.assembly.wall_fits);
  add_media_fits(file, simulation_.assembly.comparisons);
}

void SurveyResults::write(const hdf5::Object& file, const ShotResult& result) const {
  const std::vector<Field> fields = space_.recorded_fields();
  for (const std::size_t field : written_fields(space_))
    file.open("receivers/" + fields[field].name).write_at({result.shot}, result.traces.at(field));
  file.open("energy/value").write_at({result.shot}, result.energies);
  if (space_.model.room) write_responses(space_, file, result.shot, result.responses, directory_);
  file.flush();
  add_trace_files(file, result.shot);
}

void SurveyResults::add_trace_files(const hdf5::Object& file, std::size_t shot) const {
  write_trace_files(space_, file, shot, top_ ? top_->height_over(space_.model.shots[shot].first_point()) : 0,
                    directory_);
}

void SurveyResults::add(const std::vector<ShotResult>& shots) {
  const Path path = directory_ / output_name::results;
  std::vector<std::size_t> added;
  for (const ShotResult& result : shots) {
    if (completed_.at(result.shot)) continue;
    added.push_back(result.shot);
    if (file_) {
      write(*file_, result);
      continue;
    }
    replace_file_by(path, [&](const Path& draft) {
      const hdf5::Object file = hdf5::Object::create_file(draft);
      lay_out(file, result);
      write(file, result);
    });
    file_ = hdf5::Object::open_file_to_append(path);
    steps_ = result.steps;
  }
  if (added.empty()) return;
  // A mark must not reach the disk before its shot.
  sync_file(path);
  for (const std::size_t shot : added)
    file_.value().open("shots/completed").write_at({shot}, std::array{1.0});
  file_.value().flush();
  for (const std::size_t shot : added) completed_[shot] = true;
}

void SurveyResults::finish() const {
  if (space_.model.room) write_room_tables(space_, file_.value(), directory_);
}

std::array<double, 2> SurveyResults::energies() const {
  const std::vector<double> values = file_.value().open("energy/value").read_rows(0, 1);
  return {values.front(), values.back()};
}

}  // namespace dgwave
