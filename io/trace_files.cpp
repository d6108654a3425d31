#include "io/trace_files.hpp"

#include "core/lists.hpp"
#include "core/utc.hpp"
#include "io/directory.hpp"
#include "io/seismic/mseed_file.hpp"
#include "io/seismic/segy_traces.hpp"
#include "io/trace_csv.hpp"

namespace dgwave {
namespace {

void write_csv_files(const Model& model, const std::vector<double>& times, const std::string& header,
                     const std::vector<FieldTraces>& all, const Path& folder) {
  std::vector<double> row(1 + all.size());
  for (std::size_t receiver = 0; receiver < model.receivers.size(); ++receiver) {
    std::string text = header;
    for (std::size_t i = 0; i < times.size(); ++i) {
      row[0] = times[i];
      for (std::size_t field = 0; field < all.size(); ++field)
        row[1 + field] = all[field].values[receiver * times.size() + i];
      append_csv_row(text, row);
    }
    replace_file(csv_file_of(folder, model.receivers[receiver]), text);
  }
}

}  // namespace

std::vector<std::size_t> written_fields(const Space& space) {
  const std::vector<Field> all = space.recorded_fields();
  return numbers_where<std::size_t>(all.size(),
                                    [&](std::size_t i) { return space.model.traces.takes(all[i]); });
}

void write_trace_files(const Space& space, const hdf5::Object& results, std::size_t shot,
                       double top_over_source, const Path& directory) {
  const Model& model = space.model;
  const bool is_survey = !model.shots.empty(), csv = is_survey && model.traces.csv;
  if (!model.traces.segy && !model.traces.mseed && !csv) return;
  const Shot own = is_survey ? model.shots[shot] : model.as_listed();
  const Path all_shots = directory / output_name::receivers,
             folder = is_survey ? all_shots / shot_folder(shot) : all_shots;
  std::filesystem::create_directories(model.traces.mseed || csv ? folder : all_shots);
  const std::vector<Field> recorded = space.recorded_fields();
  std::vector<Field> written;
  std::vector<FieldTraces> all;
  for (const std::size_t number : written_fields(space)) {
    const Field& field = written.emplace_back(recorded[number]);
    const hdf5::Object stored = results.open("receivers/" + field.name);
    std::vector<double> values = is_survey ? stored.read_rows(shot, 1) : stored.read();
    const auto add_to = [&](const Path& file) {
      write_segy(model, space.mesh, file, field, shot, own, top_over_source, values);
    };
    const Path file = all_shots / (field.name + ".sgy");
    if (model.traces.segy) is_survey ? add_to(file) : replace_file_by(file, add_to);
    if (model.traces.mseed || csv) all.push_back({field, std::move(values)});
  }
  if (csv) write_csv_files(model, results.open("receivers/time").read(), csv_header(written), all, folder);
  if (!model.traces.mseed) return;
  for (const std::string array : mseed_arrays) {
    std::vector<FieldTraces> some;
    std::ranges::copy_if(all, std::back_inserter(some),
                         [&](const FieldTraces& each) { return each.field.array == array; });
    if (!some.empty())
      replace_file(folder / (array + ".mseed"), mseed_records(model, *own.receivers, std::move(some)));
  }
  if (model.on_earth)
    replace_file(folder / output_name::stations, station_xml(model, *own.receivers, written));
}

void describe_receivers(const Space& space, const hdf5::Object& results) {
  const Model& model = space.model;
  const std::size_t dim = space.mesh.dim;
  results.open("receivers").add_texts("name", transformed(model.receivers, &Receiver::name));
  std::vector<double> positions, longitudes, latitudes, norths;
  model.for_shots([&](const Shot& shot) {
    for (const Point& point : *shot.receivers) {
      positions.insert(positions.end(), point.begin(), point.begin() + dim);
      if (!model.on_earth) continue;
      const auto [longitude, latitude, north] = model.on_earth(point);
      longitudes.push_back(longitude);
      latitudes.push_back(latitude);
      norths.push_back(north);
    }
  });
  const auto add = [&](const std::string& name, const std::vector<double>& values, hdf5::Extent extent,
                       const char* unit) {
    if (!model.shots.empty()) extent.insert(extent.begin(), model.shots.size());
    results.add_quantity(name, unit, values, extent);
  };
  add("receivers/position", positions, {model.receivers.size(), dim}, "m");
  if (model.origin_time) results.set_attribute("origin_time", utc_text(*model.origin_time));
  if (!model.on_earth) return;
  std::ignore = results.add_group("stations");
  add("stations/longitude", longitudes, {model.receivers.size()}, "degrees_east");
  add("stations/latitude", latitudes, {model.receivers.size()}, "degrees_north");
  add("stations/north", norths, {model.receivers.size()}, "degrees");
}

}  // namespace dgwave
