#include "io/traces.hpp"

#include <fstream>

#include "core/lists.hpp"
#include "io/directory.hpp"
#include "io/media_files.hpp"
#include "io/port_files.hpp"
#include "io/room_files.hpp"
#include "io/trace_csv.hpp"
#include "io/trace_files.hpp"

namespace dgwave {
namespace {

Path csv_of(const Path& directory, const Receiver& receiver) {
  return csv_file_of(directory / output_name::receivers, receiver);
}

}  // namespace

std::vector<std::size_t> checkpointed_fields(const Space& space) {
  const Model& model = space.model;
  const std::vector<std::size_t> written = written_fields(space);
  std::vector<std::size_t> needed = sequence<std::size_t>(space.recorded_fields().size());
  if (!model.room && !model.resonances) needed = written;
  return model.traces.csv && needed == written ? std::vector<std::size_t>() : needed;
}

void append_fields(const Space& space, const Traces& from, const std::vector<std::size_t>& fields,
                   Traces& to) {
  if (fields.empty()) return;
  const std::size_t all = space.recorded_fields().size();
  to.times.insert(to.times.end(), from.times.begin(), from.times.end());
  for (std::size_t first = 0; first < from.values.size(); first += all) {
    for (const std::size_t field : fields) to.values.push_back(from.values[first + field]);
  }
}

KeptTraces read_kept_traces(const Space& space, const Path& directory, std::size_t samples,
                            const Traces& checkpointed) {
  const std::size_t count = space.model.receivers.size();
  const std::size_t fields = space.recorded_fields().size();
  KeptTraces kept{
      {std::vector<double>(count > 0 ? samples : 0), std::vector<double>(samples * count * fields)}, {}};
  const std::vector<std::size_t> held = checkpointed_fields(space), written = written_fields(space);
  if (!held.empty() && count > 0) {
    if (checkpointed.times.size() != samples || checkpointed.values.size() != samples * count * held.size())
      refuse("", "the checkpoint's traces do not fit the case. Start afresh with --overwrite alone.");
    kept.traces.times = checkpointed.times;
    for (std::size_t i = 0; i < checkpointed.values.size(); ++i)
      kept.traces.values[i / held.size() * fields + held[i % held.size()]] = checkpointed.values[i];
  }
  std::vector<double> values(written.size() + 1);
  for (std::size_t receiver = 0; receiver < count && space.model.traces.csv; ++receiver) {
    const Path file = csv_of(directory, space.model.receivers[receiver]);
    std::ifstream rows(file);
    std::string row;
    for (std::size_t line = 0; line <= samples; ++line) {
      if (!std::getline(rows, row) || rows.eof() || (line > 0 && !parse_csv_row(row, values))) {
        refuse("",
               "{}:{}: the file is missing, cut short or changed, and the checkpoint needs its first {} "
               "rows. Restore it, or start afresh with --overwrite alone.",
               file.string(), line + 1, samples);
      }
      if (line == 0) continue;
      kept.traces.times[line - 1] = values[0];
      for (std::size_t i = 0; i < written.size(); ++i)
        kept.traces.values[((line - 1) * count + receiver) * fields + written[i]] = values[1 + i];
    }
    kept.csv_bytes.push_back(rows.tellg());
  }
  return kept;
}

TraceWriter::TraceWriter(const Space& space, const Assembly& assembly, const Path& directory,
                         const Recording& kept, const std::vector<std::size_t>& csv_bytes)
    : space_(space),
      fields_(space.recorded_fields()),
      written_(written_fields(space)),
      directory_(directory) {
  replace_file_by(directory / output_name::results, [&](const Path& draft) {
    lay_out(file_.emplace(hdf5::Object::create_file(draft)));
    add_wall_fits(*file_, space.model, assembly.wall_fits);
    add_port_series(*file_, space.model, assembly.ports);
    add_media_fits(*file_, assembly.comparisons);
    write_hdf5(kept);
  });
  file_->call_it(directory / output_name::results);

  const std::vector<Receiver>& receivers = space.model.receivers;
  if (receivers.empty() || !space.model.traces.csv) return;
  std::filesystem::create_directories(directory / output_name::receivers);
  const std::vector<Field> written = transformed(written_, [&](std::size_t field) { return fields_[field]; });
  const std::string header = csv_header(written);
  for (std::size_t i = 0; i < receivers.size(); ++i) {
    if (csv_bytes.empty()) {
      std::filesystem::remove(csv_of(directory, receivers[i]));
      append_to_file(csv_of(directory, receivers[i]), header);
    } else {
      std::filesystem::resize_file(csv_of(directory, receivers[i]), csv_bytes[i]);
    }
  }
}

void TraceWriter::lay_out(const hdf5::Object& file) const {
  const hdf5::Object receivers = file.add_group("receivers");
  const hdf5::Object energy = file.add_group("energy");
  file.set_attribute("format_version", format_version);

  const auto add_series = [](const hdf5::Object& group, const char* name, const char* unit) {
    group.add_growing(name, hdf5::Type::f64, {0}, 0, {1024}).set_attribute("units", unit);
  };
  add_series(energy, "time", "s");
  add_series(energy, "value", space_.mesh.dim == 3 ? "J" : "J/m");
  add_series(receivers, "time", "s");
  if (const std::size_t surfaces = space_.model.flux_surfaces.size(); surfaces > 0) {
    const hdf5::Object flux = file.add_group("flux");
    add_series(flux, "time", "s");
    flux.add_texts("name", space_.model.flux_surfaces);
    flux.add_growing("power", hdf5::Type::f64, {surfaces, 0}, 1, {1, 1024})
        .set_attribute("units", space_.mesh.dim == 3 ? "W" : "W/m");
  }

  const std::size_t count = space_.model.receivers.size();
  describe_receivers(space_, file);
  for (const std::size_t number : written_) {
    const Field& field = fields_[number];
    receivers
        .add_growing(field.name, hdf5::Type::f64, {count, 0}, 1, {std::clamp<std::size_t>(count, 1, 32), 256})
        .set_attribute("units", field.unit);
  }
}

void TraceWriter::write(const Recording& recording) const {
  write_hdf5(recording);
  if (!recording.traces.times.empty() && space_.model.traces.csv) write_csv(recording.traces);
}

void TraceWriter::write_hdf5(const Recording& recording) const {
  const hdf5::Object& file = file_.value();
  const hdf5::Object receivers = file.open("receivers");
  const hdf5::Object energy = file.open("energy");
  const Traces& traces = recording.traces;
  const std::size_t count = space_.model.receivers.size();
  const std::size_t fields = fields_.size();
  const std::size_t samples = traces.times.size();
  // Held open until the flush, so that their sizes reach the file in a row.
  struct Addition {
    hdf5::Object dataset;
    int axis;
    std::vector<double> values;
  };
  std::vector<Addition> additions;
  for (const std::size_t field : written_) {
    std::vector<double> block(count * samples);
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i] = traces.values[(i % samples * count + i / samples) * fields + field];
    additions.push_back({receivers.open(fields_[field].name), 1, std::move(block)});
  }
  if (count > 0) additions.push_back({receivers.open("time"), 0, traces.times});
  additions.push_back({energy.open("value"), 0, recording.energies});
  additions.push_back({energy.open("time"), 0, recording.energy_times});
  if (const std::size_t times = recording.flux_times.size(); times > 0) {
    std::vector<double> block(recording.powers.size());
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i] = recording.powers[i % times * (block.size() / times) + i / times];
    additions.push_back({file.open("flux/power"), 1, std::move(block)});
    additions.push_back({file.open("flux/time"), 0, recording.flux_times});
  }
  if (!recording.ports.times.empty()) {
    std::array<std::vector<double>, 2> series;
    for (std::size_t i = 0; i < recording.ports.values.size(); ++i)
      series[i % 2].push_back(recording.ports.values[i]);
    additions.push_back({file.open("ports/voltage"), 0, std::move(series[0])});
    additions.push_back({file.open("ports/current"), 0, std::move(series[1])});
    additions.push_back({file.open("ports/time"), 0, recording.ports.times});
  }
  double bytes = 0;
  for (const auto& [dataset, axis, values] : additions) bytes += dataset.growth_by(axis, values.size());
  file.reserve(bytes);
  for (const auto& [dataset, axis, values] : additions) dataset.append(axis, values);
  file.flush();
}

void TraceWriter::write_csv(const Traces& traces) const {
  const std::size_t count = space_.model.receivers.size();
  const std::size_t fields = fields_.size();
  std::string rows;
  std::vector<double> row(1 + written_.size());
  for (std::size_t receiver = 0; receiver < count; ++receiver) {
    rows.clear();
    for (std::size_t sample = 0; sample < traces.times.size(); ++sample) {
      const double* values = &traces.values[(sample * count + receiver) * fields];
      row[0] = traces.times[sample];
      for (std::size_t i = 0; i < written_.size(); ++i) row[1 + i] = values[written_[i]];
      append_csv_row(rows, row);
    }
    append_to_file(csv_of(directory_, space_.model.receivers[receiver]), rows);
  }
}

}  // namespace dgwave
