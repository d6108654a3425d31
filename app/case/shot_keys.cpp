#include "app/case/shot_keys.hpp"

#include "app/case/equation_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/lists.hpp"

namespace dgwave {
namespace {

constexpr double max_shots = 100'000, max_moved_points = 2e7;

/// A point with a depth follows the terrain.
Point moved_point(const Site& site, const Point& point, const std::optional<double>& depth,
                  const Point& offset, std::size_t shot, Site::Datum datum = Site::Datum::surface) {
  if (!depth) return site.settled(point + offset);
  return site.require_depth(point + offset, *depth - offset[site.dim - 1], "shots",
                            fmt::format("in shot {}, a point", shot), datum);
}

Shot holding(std::vector<Source> sources, Shot shot) {
  shot.held = std::make_shared<std::vector<Source>>(std::move(sources));
  shot.sources = *shot.held;
  return shot;
}

void move_source(const Site& site, const Point& offset, std::size_t shot, Source& source) {
  if (source.has_surface())
    refuse(source.key + ".surface",
           "a source on a group of faces cannot move. Give `from` and `to`, or move only the receivers.");
  for (Emitter& emitter : source.emitters)
    emitter.position = source.extent || source.transducer
                           ? emitter.position + offset
                           : moved_point(site, emitter.position, emitter.depth, offset, shot);
  if (source.extent) source.extent->origin = source.extent->origin + offset;
  for (std::size_t i = 0; source.transducer && i < source.transducer->elements.size(); ++i)
    source.transducer->elements[i].position = source.transducer->elements[i].position + offset;
}

std::vector<Shot> moving_shots(const Json& given, const Site& site, const Model& model) {
  const Point step = point_from(given["step"], site.dim, "shots.step");
  const auto moves = [&](const char* what) {
    return std::find(given["move"].begin(), given["move"].end(), what) != given["move"].end();
  };
  const double points =
      given["count"].get<double>() *
      static_cast<double>(model.source_points().size() + (moves("receivers") ? model.receivers.size() : 0));
  if (points > max_moved_points)
    refuse("shots.count",
           "that makes {:.3g} positions of sources and receivers; the limit is {:.0e}. Split the survey.",
           points, max_moved_points);
  std::vector<Shot> shots(given["count"].get<std::size_t>(), holding(model.sources, model.as_listed()));
  for (std::size_t number = 1; number < shots.size(); ++number) {
    const Point offset = static_cast<double>(number) * step;
    if (moves("sources")) {
      std::vector<Source> sources = model.sources;
      for (Source& source : sources) move_source(site, offset, number, source);
      shots[number] = holding(std::move(sources), shots[number]);
    }
    if (!moves("receivers")) continue;
    std::vector<Point> positions(model.receivers.size());
    std::ranges::transform(model.receivers, positions.begin(), [&](const Receiver& receiver) {
      return moved_point(site, receiver.position, receiver.depth, offset, number,
                         receiver.is_under_ground ? Site::Datum::ground : Site::Datum::surface);
    });
    shots[number].receivers = std::make_shared<std::vector<Point>>(std::move(positions));
  }
  return shots;
}

}  // namespace

Key shots_key() {
  using namespace specs;
  Spec spec =
      record({required({"count", integer(1, max_shots), "their number"}),
              required({"step", vector(), "from one shot to the next", "m"}),
              defaulting({"move", list(choice({"sources", "receivers"}), 1), "what moves by the step"},
                         Json::array({"sources"}))});
  spec.choices = {"each_source"};
  return optional(
      {"shots", spec, "a survey: many runs on one set-up. `each_source` gives each source a run of its own"},
      "none");
}

void require_fit_for_shots(const Json& values) {
  if (!values.contains("shots")) return;
  for (const char* key : {"sources", "receivers"}) {
    if (values.value(key, Json::array()).empty())
      refuse("shots", "a shot goes from sources to receivers, and the case has no `{}`.", key);
  }
  for (const char* key : {"initial", "exact", "ports"}) {
    if (!values.value(key, Json::array()).empty())
      refuse(key, "it cannot go with `shots`, which only sources drive. Remove one of the two.");
  }
  for (const auto& entry : values["output"].items()) {
    if (entry.key() != "directory" && entry.key() != "receivers" && entry.key() != "room")
      refuse("output." + entry.key(),
             "it cannot go with `shots`, which record only at the receivers. To look at one shot, run the "
             "case with `--set shots=null`.");
  }
}

std::size_t shot_count(const Json& values) {
  return !values.contains("shots")     ? 0
         : values["shots"].is_string() ? values["sources"].size()
                                       : values["shots"]["count"].get<std::size_t>();
}

std::vector<Shot> read_shots(const Json& values, const Site& site, const Model& model) {
  if (!values.contains("shots")) return {};
  for (const Source& source : model.sources) {
    if (source.wave)
      refuse(source.key + ".type", "a plane wave cannot go with `shots`. Sweep over its keys instead.");
    if (source.signal.tone > 0 && model.decay)
      refuse("time.decay", "with `shots`, a `sine` needs a fixed `time.end`. Remove this key.");
  }
  for (const Wall& wall : model.walls) {
    if (wall.signal)
      refuse("boundaries." + wall.group,
             "a driven boundary cannot go with `shots`, which only sources drive.");
  }
  if (values["shots"].is_object()) return moving_shots(values["shots"], site, model);
  const auto receivers = model.as_listed().receivers;
  return transformed(sequence<Index>(model.sources.size()), [&](Index number) {
    return holding({model.sources[number]}, {{}, {number}, receivers});
  });
}

}  // namespace dgwave
