// Maxwell's sources: a current at a point, along a line or over a sheet.
#include "app/case/equation_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {
namespace {

Array<double, 9> strength_of_current(const Json& entry, const Shape& shape, const Source& source) {
  Point current = point_from(entry["current"], 3, source.key + ".current");
  Array<double, 9> strength{};
  const EquationTraits traits = traits_of(shape.equation, shape.dim);
  for (int i = 0; traits.fields[i].is_force; ++i)
    strength[i] = -std::exchange(current[traits.fields[i].component], 0);
  if (norm(current) > 0) {
    refuse(source.key + ".current",
           "in 2D a current along z needs `polarization: tm`, and one in the plane `polarization: te`. Run "
           "each part by itself.");
  }
  return strength;
}

void read_line_or_sheet(const Json& entry, const Shape& shape, Source& source) {
  if (entry.contains("from") != entry.contains("to") || entry.contains("from") == entry.contains("surface"))
    refuse(source.key, "a current has either `from` and `to`, or `surface`.");
  Extent& extent = source.extent.emplace(Extent{strength_of_current(entry, shape, source)});
  if (entry.contains("surface")) {
    extent.surface = entry["surface"];
    return;
  }
  extent.origin = point_from(entry["from"], shape.dim, source.key + ".from");
  const Point way = point_from(entry["to"], shape.dim, source.key + ".to") - extent.origin;
  if (norm(way) == 0) refuse(source.key + ".to", "it equals `from`. For a point, use `type: dipole`.");
  const Point current = point_from(entry["current"], 3, source.key + ".current");
  const bool runs_along = norm(cross(way, current)) <= 0.01 * norm(way) * norm(current);
  const auto flat_axes = shape.dim == 2 ? 2 : std::ranges::count(way, 0.0);
  const std::string named = entry.value("shape", "");
  if (flat_axes == 1 && runs_along && named.empty())
    refuse(source.key + ".shape",
           "the key is missing. `from` and `to` could be the ends of a `line` or the corners of a "
           "`rectangle`: say which.");
  const bool is_rectangle = named.empty() ? flat_axes < 2 && !runs_along : named == "rectangle";
  if (is_rectangle && flat_axes != 1)
    refuse(
        source.key + ".to",
        "in 3D, `from` and `to` are the ends of a line that the current runs along, or opposite corners of a "
        "rectangle across an axis. Mesh any other sheet, and give `surface`.");
  extent.edges = {way};
  if (is_rectangle) {
    const Point first = way[0] != 0 ? Point{way[0], 0, 0} : Point{0, way[1], 0};
    extent.edges = {first, way - first};
  }
  for (unsigned corner = 0; corner < 1U << extent.edges.size(); ++corner) {
    Point position = extent.origin;
    for (std::size_t i = 0; i < extent.edges.size(); ++i)
      position = position + (corner >> i & 1) * extent.edges[i];
    source.emitters.push_back({position, 0, extent.strength});
  }
}

}  // namespace

SourceType dipole_type() {
  using namespace specs;
  return {"dipole",
          "a short current",
          {position_key(), required({"current", list(number(), 3, 3),
                                     "the current times its length; per metre in 2D", "A m"})},
          [](const Json& entry, const Shape& shape, Source& source) {
            add_emitter(entry, shape, source).strength = strength_of_current(entry, shape, source);
          }};
}

SourceType current_type() {
  using namespace specs;
  return {"current",
          "an even current along a line or over a sheet",
          {{"from", vector(), "one end of a line, or in 3D a corner of a rectangle across an axis", "m"},
           {"to", vector(), "the other end, or the opposite corner", "m"},
           optional({"shape", choice({"line", "rectangle"}), "in 3D, which of the two"}, "the one that fits"),
           {"surface", text(), "or a boundary group, which may be interior"},
           required({"current", list(number(), 3, 3), "per metre of width; on a line in 3D, in A", "A/m"})},
          read_line_or_sheet};
}

}  // namespace dgwave
