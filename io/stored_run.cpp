#include "io/stored_run.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "io/directory.hpp"
#include "io/hdf5.hpp"
#include "io/table.hpp"

namespace dgwave {
namespace {

/// Null unless dgwave wrote it.
nlohmann::json read_summary(const Path& directory) {
  const Path file = directory / output_name::summary;
  if (!std::filesystem::is_regular_file(file)) return {};
  nlohmann::json summary = nlohmann::json::parse(read_file(file), nullptr, false);
  const bool ours =
      summary.is_object() && summary["format_version"].is_number() && summary["status"].is_string();
  return ours ? summary : nlohmann::json();
}

/// A running or killed job may have added to only some of a group's series. This is what all of them have.
std::vector<double> common_times(const hdf5::Object& group, const std::vector<std::string>& series) {
  std::vector<double> times = group.open("time").read();
  for (const std::string& name : series)
    times.resize(std::min(times.size(), group.open(name).extent().back()));
  return times;
}

/// Of each row.
std::vector<double> first_samples(const hdf5::Object& dataset, std::size_t samples) {
  const std::size_t stored = dataset.extent().back();
  std::vector<double> values = dataset.read();
  if (stored <= samples) return values;
  const std::size_t kept = values.size() / stored * samples;
  for (std::size_t i = 0; i < kept; ++i) values[i] = values[i / samples * stored + i % samples];
  values.resize(kept);
  return values;
}

void read_far_field(StoredRun& run) {
  const Path file = run.directory / output_name::far_field;
  std::string text = read_table_text(file, "");
  std::vector<Column> columns{{{"frequency"}}, {{"theta"}}, {{"phi"}}};
  for (const char* name : {"re", "im", "re_r", "im_r", "re_theta", "im_theta", "re_phi", "im_phi"}) {
    if (has_column(text, {{name}})) columns.push_back({{name}});
  }
  TableForm form{columns, SIZE_MAX};
  form.derived = {"rcs"};
  read_table(std::move(text), file, "", form, [&](const TableRow& row) {
    run.far_places.insert(run.far_places.end(), row.numbers.begin(), row.numbers.begin() + 3);
    run.far_amplitudes.insert(run.far_amplitudes.end(), row.numbers.begin() + 3, row.numbers.end());
  });
}

StoredSeries read_touchstone(const Path& file, std::size_t ports) {
  StoredSeries series;
  std::istringstream lines(read_file(file));
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    for (double value = 0; words >> value;)
      (count++ % (1 + 2 * ports * ports) == 0 ? series.times : series.values).push_back(value);
  }
  return series;
}

}  // namespace

StoredStatus stored_status(const Path& directory) {
  nlohmann::json summary = read_summary(directory);
  if (summary.is_null()) return {};
  return {true, summary["status"] == "completed", summary.contains("port_runs"),
          summary["is_port_folder"] == true,
          summary["case_digest"].is_string() ? summary["case_digest"].get<std::string>() : ""};
}

StoredRun::StoredRun(Path its_directory) : directory(std::move(its_directory)) {
  const nlohmann::json stored = read_summary(directory);
  if (stored.is_null())
    refuse("", "{} holds no run's {}. Name an output directory.", directory.string(), output_name::summary);
  if (stored["format_version"] > format_version) {
    refuse("", "{} has format_version {}, and this dgwave reads up to {}. Use a newer dgwave.",
           directory.string(), stored["format_version"].dump(), format_version);
  }
  const nlohmann::json flat = stored.flatten();
  for (const auto& entry : flat.items()) {
    std::string key = entry.key().substr(1);
    std::replace(key.begin(), key.end(), '/', '.');
    summary[key] = entry.value().dump();
  }

  const Path results = directory / output_name::results;
  const hdf5::Object file = hdf5::Object::open_file(results);
  const bool is_completed = stored["status"] == "completed";
  const auto times_of = [&](const hdf5::Object& holder, const std::vector<std::string>& series) {
    return is_completed ? holder.open("time").read() : common_times(holder, series);
  };
  const auto read_series = [&](const hdf5::Object& dataset, std::size_t rows, std::size_t samples) {
    std::vector<double> values = is_completed ? dataset.read() : first_samples(dataset, samples);
    if (values.size() != rows * samples) fail("{} is incomplete", results.string());
    return values;
  };
  const hdf5::Object group = file.open("receivers");
  receivers = group.open("name").read_texts();
  if (file.has("shots")) {
    const std::vector<std::string> names = std::exchange(receivers, {});
    for (std::size_t shot = 0; shot < file.open("shots/completed").extent().at(0); ++shot) {
      for (const std::string& name : names)
        receivers.push_back(fmt::format("{}/{}", shot_folder(shot), name));
    }
  }
  std::vector<std::string> fields = group.members();
  std::erase_if(
      fields, [](const std::string& name) { return name == "name" || name == "time" || name == "position"; });
  times = times_of(group, fields);
  for (const std::string& name : fields)
    traces[name] = read_series(group.open(name), receivers.size(), times.size());
  energy.times = times_of(file.open("energy"), {"value"});
  energy.values = read_series(file.open("energy/value"), 1, energy.times.size());
  if (std::filesystem::exists(directory / output_name::vtkhdf)) snapshot_times = vtkhdf_times(directory);
  if (std::filesystem::exists(directory / output_name::pvd))
    snapshot_times = vtu_times(directory / output_name::pvd);
  if (std::filesystem::exists(directory / output_name::spectra))
    spectra_frequencies = vtu_times(directory / output_name::spectra);
  if (std::filesystem::exists(directory / output_name::far_field)) read_far_field(*this);
  if (const std::size_t ports = stored.contains("ports") ? stored["ports"].size() : 0;
      std::filesystem::exists(directory / touchstone_name(ports)))
    s_parameters = read_touchstone(directory / touchstone_name(ports), ports);
  if (file.has("flux")) {
    flux_surfaces = file.open("flux/name").read_texts();
    flux.times = times_of(file.open("flux"), {"power"});
    flux.values = read_series(file.open("flux/power"), flux_surfaces.size(), flux.times.size());
  }
}

StoredSnapshot StoredRun::snapshot(std::size_t number) const {
  if (!std::filesystem::exists(directory / output_name::pvd)) return read_vtkhdf_snapshot(directory, number);
  return read_vtu(directory / series_file(output_name::vtu_folder, number));
}

StoredSnapshot StoredRun::spectrum(std::size_t number) const {
  return read_vtu(directory / series_file(output_name::spectra_folder, number));
}

StoredSnapshot StoredRun::grid() const {
  StoredSnapshot arrays;
  if (!std::filesystem::exists(directory / output_name::grid)) return arrays;
  const hdf5::Object file = hdf5::Object::open_file(directory / output_name::grid);
  const auto append = [&](const std::string& name, const std::string& dataset) {
    std::ranges::copy(file.open(dataset).read(), std::back_inserter(arrays[name]));
  };
  for (const char* axis : {"x", "y", "z", "frequency", "time"}) append("Points", axis);
  for (const std::string& name : file.open("peak").members()) append("peak " + name, "peak/" + name);
  for (const std::string folder : {"spectra/", "snapshots/"}) {
    for (const std::string& number : file.open(folder).members()) {
      for (const std::string& name : file.open(folder + number).members())
        append(name, fmt::format("{}{}/{}", folder, number, name));
    }
  }
  return arrays;
}

StoredSnapshot StoredRun::peaks() const {
  return std::filesystem::exists(directory / output_name::peak) ? read_vtu(directory / output_name::peak)
                                                                : StoredSnapshot();
}

}  // namespace dgwave
