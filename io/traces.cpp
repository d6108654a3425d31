#include "io/traces.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/directory.hpp"

namespace dgwave {

TraceWriter::TraceWriter(const Discretisation& d, const Path& directory)
    : d_(d),
      fields_(d.recorded_fields()),
      folder_(directory / output_name::receivers),
      file_(hdf5::Object::create_file(directory / output_name::results)),
      receivers_(file_.add_group("receivers")),
      energy_(file_.add_group("energy")) {
  file_.set_attribute("format_version", format_version);
  const auto add_series = [](const hdf5::Object& group, const char* name, const char* unit) {
    group.add_growing(name, hdf5::Type::f64, {0}, 0, {1024}).set_attribute("units", unit);
  };
  add_series(energy_, "time", "s");
  add_series(energy_, "value", d.mesh.dim == 3 ? "J" : "J/m");
  add_series(receivers_, "time", "s");

  const std::size_t count = d.model.receivers.size();
  std::vector<std::string> names;
  std::vector<double> positions;
  for (const Receiver& receiver : d.model.receivers) {
    names.push_back(receiver.name);
    positions.insert(positions.end(), receiver.position.begin(), receiver.position.begin() + d.mesh.dim);
  }
  receivers_.add_texts("name", names);
  receivers_.add_array("position", positions, {count, static_cast<std::size_t>(d.mesh.dim)});
  receivers_.open("position").set_attribute("units", "m");
  for (const Field& field : fields_) {
    receivers_
        .add_growing(field.name, hdf5::Type::f64, {count, 0}, 1, {std::clamp<std::size_t>(count, 1, 32), 256})
        .set_attribute("units", field.unit);
  }
  file_.flush();

  if (count > 0) std::filesystem::create_directories(folder_);
  std::string header = "t";
  for (const Field& field : fields_) header += "," + field.name;
  header += '\n';
  for (const Receiver& receiver : d.model.receivers) append_to_file(csv_of(receiver), header);
}

void TraceWriter::write(const Recording& recording) const {
  const Traces& traces = recording.traces;
  const std::size_t count = d_.model.receivers.size();
  const std::size_t fields = fields_.size();
  const std::size_t samples = traces.times.size();
  // Held open until the flush, so that all their sizes reach the file together.
  std::vector<hdf5::Object> datasets;
  const auto append = [&](const hdf5::Object& group, const std::string& name, int axis,
                          const std::vector<double>& values) {
    datasets.emplace_back(group.open(name)).append(axis, values);
  };
  std::vector<double> block(count * samples);
  for (std::size_t field = 0; field < fields; ++field) {
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i] = traces.values[(i % samples * count + i / samples) * fields + field];
    append(receivers_, fields_[field].name, 1, block);
  }
  if (count > 0) append(receivers_, "time", 0, traces.times);
  append(energy_, "value", 0, recording.energies);
  append(energy_, "time", 0, recording.energy_times);
  file_.flush();
  if (samples > 0) write_csv(traces);
}

void TraceWriter::write_csv(const Traces& traces) const {
  const std::size_t count = d_.model.receivers.size();
  const std::size_t fields = fields_.size();
  fmt::memory_buffer rows;
  for (std::size_t receiver = 0; receiver < count; ++receiver) {
    rows.clear();
    for (std::size_t sample = 0; sample < traces.times.size(); ++sample) {
      const double* values = &traces.values[(sample * count + receiver) * fields];
      fmt::format_to(std::back_inserter(rows), "{},{}\n", traces.times[sample],
                     fmt::join(values, values + fields, ","));
    }
    append_to_file(csv_of(d_.model.receivers[receiver]), {rows.data(), rows.size()});
  }
}

}  // namespace dgwave
