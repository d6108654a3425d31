#include "app/case/receiver_keys.hpp"

#include <set>

#include "app/case/equation_keys.hpp"
#include "app/case/keys.hpp"
#include "app/case/spec_builders.hpp"
#include "io/directory.hpp"
#include "io/seismic/mseed_file.hpp"
#include "io/seismic/segy_traces.hpp"
#include "io/seismic/stations_file.hpp"
#include "io/table.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {
namespace {

using namespace specs;

std::optional<double> depth_in(const Json& entry) {
  return entry.contains("depth") ? std::optional(entry["depth"].get<double>()) : std::nullopt;
}

/// With a depth, it has only its horizontal coordinates.
Point given_point(const Json& entry, const char* name, int dim, const std::string& key) {
  if (!entry.contains("depth")) return point_from(entry[name], dim, key + "." + name);
  if (std::ssize(entry[name]) != dim - 1)
    refuse(key + "." + name, "with `depth` it is the place on the surface, so give {}.",
           dim == 3 ? "x and y alone" : "x alone");
  Point point{};
  std::copy(entry[name].begin(), entry[name].end(), point.begin());
  return point;
}

class ReceiverList {
 public:
  explicit ReceiverList(const Site& site) : site_(site), dim_(site.dim) {}

  std::vector<Receiver> receivers;

  void read(const Json& entry, const std::string& key) {
    const auto has_just = [&](std::initializer_list<const char*> names, const char* optional) {
      return entry.size() == names.size() + entry.count(optional) &&
             std::all_of(names.begin(), names.end(), [&](const char* name) { return entry.contains(name); });
    };
    if (has_just({"name", "position"}, "depth")) {
      place({key, entry["name"], given_point(entry, "position", dim_, key), depth_in(entry)});
    } else if (has_just({"name", "from", "to", "count"}, "depth")) {
      read_line(entry, key);
    } else if (has_just({"file"}, "outside")) {
      read_file_of(entry, key + ".file");
    } else {
      refuse(key,
             "a receiver has `name` and `position`; or `name`, `from`, `to` and `count`; or `file` alone. "
             "The first two may have a `depth`.");
    }
  }

 private:
  void read_line(const Json& entry, const std::string& key) {
    const Point from = given_point(entry, "from", dim_, key), to = given_point(entry, "to", dim_, key);
    const int count = entry["count"];
    const std::size_t digits = std::max<std::size_t>(2, std::to_string(count - 1).size());
    for (int i = 0; i < count; ++i) {
      Point position{};
      for (int axis = 0; axis < dim_; ++axis)
        position[axis] = std::lerp(from[axis], to[axis], i / std::max(1.0, count - 1.0));
      place({key, fmt::format("{}_{:0{}}", entry["name"].get<std::string>(), i, digits), position,
             depth_in(entry)});
    }
  }

  void read_file_of(const Json& entry, const std::string& key) {
    const Path file = entry["file"].get<std::string>();
    const std::size_t before = receivers.size();
    skips_outside_ = entry.value("outside", "") == "skip";
    const std::string text = read_table_text(file, key);
    const bool is_table = has_column(text, Column{{"x"}}) || !is_stations_file(file, key);
    is_table ? read_table_of(text, file, key) : read_stations(file, key);
    skips_outside_ = false;
    if (receivers.size() == before) refuse(key, "no receiver of {} lies over the mesh.", file.string());
  }

  void read_table_of(const std::string& text, const Path& file, const std::string& key) {
    const auto has = [&](std::vector<std::string> names) { return has_column(text, {std::move(names)}); };
    const bool on_earth = !has({"x"}) && has({"latitude", "lat"});
    const bool by_depth = (on_earth || !has({dim_ == 3 ? "z" : "y"})) && has({"depth"});
    TableForm form{
        {},
        max_receivers,
        true,
        dim_ == 2 ? "the mesh is 2D, with the axes x and y" : "a position is its x, y and z alone"};
    for (int axis = 0; axis < (by_depth ? dim_ - 1 : dim_) && !on_earth; ++axis)
      form.columns.push_back({{std::string(1, "xyz"[axis])}, true, "m"});
    if (on_earth) form.columns = {{{"longitude", "lon"}, true, "deg"}, {{"latitude", "lat"}, true, "deg"}};
    if (on_earth) form.derived = {"elevation"};
    if (by_depth) form.columns.push_back({{"depth"}, true, "m"});
    form.columns.push_back({{"name"}, false, "", true});
    std::size_t number = 0;
    read_table(text, file, key, form, [&](const TableRow& row) {
      Receiver receiver{
          key,
          row.texts[0].empty() ? fmt::format("{}_{:02}", file.stem().string(), number) : row.texts[0],
          {}};
      ++number;
      std::copy(row.numbers.begin(), row.numbers.end() - (by_depth ? 1 : 0), receiver.position.begin());
      if (on_earth) receiver.position = site_.place_of({row.numbers[0], row.numbers[1]}, false, key);
      if (on_earth || by_depth) receiver.depth = by_depth ? row.numbers.back() : 0;
      place(std::move(receiver), fmt::format("{}:{}: ", file.string(), row.line),
            on_earth ? Site::Datum::ground : Site::Datum::surface);
    });
  }

  /// In 2D its columns are SPECFEM2D's: x and the height, in the place of the latitude and the longitude.
  void read_stations(const Path& file, const std::string& key) {
    std::vector<Station> stations;
    bool in_metres = false;
    read_stations_file(file, key, [&](const Station& station) {
      limit_receivers(stations.size() + 1, key);
      stations.push_back(station);
      in_metres = in_metres || exceeds_degrees({station.longitude, station.latitude});
    });
    for (const auto& [line, name, latitude, longitude, burial] : stations) {
      const std::string where = fmt::format("{}:{}: ", file.string(), line);
      if (dim_ == 2) {
        place({key, name, {latitude, longitude, 0}}, where);
        continue;
      }
      if (burial < 0)
        refuse(key, "{}the burial is negative. It is the depth below the surface, in m.", where);
      place({key, name, site_.place_of({longitude, latitude}, in_metres, key), burial}, where,
            Site::Datum::ground);
    }
  }

  void place(Receiver receiver, const std::string& where = "", Site::Datum datum = Site::Datum::surface) {
    receiver.is_under_ground = datum == Site::Datum::ground;
    if (skips_outside_ && !site_.at_depth(receiver.position, 0)) return;
    try {
      receiver.position = receiver.depth
                              ? site_.require_depth(receiver.position, *receiver.depth, receiver.key,
                                                    where + "receiver '" + receiver.name + "'", datum)
                              : site_.settled(receiver.position);
    } catch (const InputError& error) {
      refuse(error.key(), "{}{}", error.what(),
             where.empty() ? "" : " To leave such receivers out, add `outside: skip`.");
    }
    add(std::move(receiver), where);
  }

  void add(Receiver receiver, const std::string& place) {
    const std::string& name = receiver.name;
    const bool unfit = std::any_of(name.begin(), name.end(),
                                   [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; });
    if (name.empty() || name.size() > 200 || name[0] == '.' || unfit) {
      refuse(receiver.key,
             "{}the receiver name '{}' cannot name a file. Use up to 200 bytes, with no slash and no leading "
             "dot.",
             place, name.substr(0, 200));
    }
    if (!names_.insert(name).second)
      refuse(receiver.key, "{}two receivers are named '{}'. Rename one.", place, name);
    limit_receivers(names_.size(), receiver.key);
    receivers.push_back(std::move(receiver));
  }

  const Site& site_;
  int dim_;
  bool skips_outside_ = false;
  std::set<std::string> names_;
};

/// A round one, with ten samples or more in the shortest period.
double rate_for_formats(const Model& model) {
  const double top = model.room ? model.room->max_frequency
                                : std::max(highest_frequency(drives_of(model)),
                                           model.accuracy.value_or(Accuracy{}).max_frequency.value_or(0));
  if (top == 0)
    refuse("output.receivers.rate",
           "the key is missing. SEG-Y and miniSEED need even samples, and the case has no signal to choose "
           "them by.");
  const double least = std::max(10 * top, model.traces.segy ? 50.0 : 0.0),
               decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

}  // namespace

Key depth_key() {
  return {"depth", number(0), "below the top of the mesh; positions then lack their last entry", "m"};
}

Key receivers_key() {
  const Spec point = list(number(), 1, 3);
  return {"receivers",
          list(record({{"name", text(), "names its CSV file; a line adds _00, _01 …"},
                       {"position", point, "one point", "m"},
                       {"from", point, "or a line: its first point", "m"},
                       {"to", point, "its last point", "m"},
                       {"count", integer(1, max_receivers), "its number of points"},
                       depth_key(),
                       {"file", path(),
                        "or SPECFEM's STATIONS, or a CSV table of name and x, y, z; `depth`, `latitude` and "
                        "`longitude` may stand for those"},
                       optional({"outside", choice({"refuse", "skip"}),
                                 "what to do with a file's receivers that lie beside the mesh"},
                                "refuse")})),
          "points that record the fields"};
}

Point placed_point(const Json& entry, const char* name, const Site& site, const std::string& key) {
  const Point given = given_point(entry, name, site.dim, key);
  return entry.contains("depth") ? site.require_depth(given, entry["depth"], key + "." + name, "the source")
                                 : site.settled(given);
}

void limit_receivers(std::size_t count, const std::string& key) {
  if (count > max_receivers) refuse(key, "there are too many receivers; the limit is {}.", max_receivers);
}

std::vector<Receiver> read_receivers(const Json& entries, const Site& site) {
  ReceiverList list(site);
  for (const auto& item : entries.items()) list.read(item.value(), "receivers." + item.key());
  return std::move(list.receivers);
}

std::vector<Key> trace_keys(const EquationTraits& traits) {
  std::vector<std::string> names, formats{"csv", "segy"};
  for (const Field& field : with_displacement(traits.fields, traits.equation == Equation::elastic ? 3 : 0)) {
    for (const std::string& name : {field.array, field.name}) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  if (traits.equation != Equation::maxwell) formats.emplace_back("mseed");
  return {optional({"fields", list(choice(names), 1),
                    "those to write; a vector's or a tensor's name takes all of its components"},
                   "all"),
          optional({"formats", list(choice(formats)), "beside results.h5"}, "csv; with `shots`, none")};
}

void read_trace_output(const Json& given, const EquationTraits& traits, int dim, Model& model) {
  TraceOutput& output = model.traces;
  output.fields = given.value("fields", std::vector<std::string>());
  model.displacement =
      given.value("displacement", false) ||
      std::ranges::any_of(output.fields, [](const std::string& name) { return name[0] == 'u'; });
  const std::vector<Field> all = with_displacement(traits.fields, model.displacement ? dim : 0);
  for (const std::string& name : output.fields) {
    if (std::ranges::none_of(all, [&](const Field& field) { return field.is_called(name); }))
      refuse("output.receivers.fields", "this 2D run has no '{}'. Remove it.", name);
  }
  const std::vector<std::string> formats =
      given.value("formats", default_trace_formats(!model.shots.empty()));
  const auto has = [&](const char* name) { return std::ranges::count(formats, name) > 0; };
  output.csv = has("csv");
  output.segy = has("segy") && !model.receivers.empty();
  output.mseed = has("mseed") && !model.receivers.empty();
  if (!output.segy && !output.mseed) return;
  if (!model.receiver_rate) model.receiver_rate = rate_for_formats(model);
  if (output.segy) require_segy_sampling(model);
  if (output.mseed) require_mseed_traces(model, all);
}

}  // namespace dgwave
