#include "app/case/open_keys.hpp"

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "solver/scene/pml_region.hpp"

namespace dgwave {
namespace {

using namespace specs;

std::vector<std::string> side_names() {
  std::vector<std::string> names(6);
  for (int side = 0; side < 6; ++side) names[side] = side_name(side);
  return names;
}

Point polarisation_of(const Json& entry, const Shape& shape, const Point& direction, const std::string& key) {
  const bool te = shape.equation == Equation::maxwell_te;
  if (!entry.contains("polarization")) {
    if (shape.dim == 3) refuse(key, "the key is missing. Add it: the direction of E.");
    return te ? cross({0, 0, 1}, direction) : Point{0, 0, 1};
  }
  const Point given =
      unit_vector_from(entry["polarization"], entry["polarization"].size() == 2 ? shape.dim : 3, key);
  const double along = dot(given, direction);
  if (std::abs(along) > 2e-3) {
    refuse(key, "E must be at right angles to `direction`, not at {:.4g} degrees.",
           std::acos(std::clamp(along, -1.0, 1.0)) * 180 / std::numbers::pi);
  }
  if (shape.dim == 2 && (te ? given[2] : std::hypot(given[0], given[1])) != 0)
    refuse(
        key,
        "in 2D an E along z needs the case's `polarization: tm`, and one in the plane `polarization: te`.");
  return 1 / std::sqrt(1 - along * along) * (given - along * direction);
}

/// SH is horizontal, and SV lies in the vertical plane. Straight up or down, they are along y and x.
Point motion_of(const Json& entry, int dim, const Point& direction, const std::string& key) {
  if (entry["wave"] == "p") return direction;
  if (dim == 2 && entry["wave"] == "sh")
    refuse(key, "a 2D solid moves in its plane alone. Use `sv`, or solve SH waves as acoustics.");
  if (dim == 2) return cross(direction, {0, 0, 1});
  const double aside = std::hypot(direction[0], direction[1]);
  const Point horizontal = aside > 1e-9 ? 1 / aside * cross({0, 0, 1}, direction) : Point{0, 1, 0};
  return entry["wave"] == "sh" ? horizontal : std::copysign(1, direction[2]) * cross(horizontal, direction);
}

void read_plane_wave(const Json& entry, const Shape& shape, Source& source) {
  PlaneWave wave{unit_vector_from(entry["direction"], shape.dim, source.key + ".direction"), std::nullopt};
  if (entry.contains("origin")) wave.origin = point_from(entry["origin"], shape.dim, source.key + ".origin");
  const Point along = shape.equation == Equation::acoustics ? Point{1, 0, 0}
                      : shape.equation == Equation::elastic
                          ? motion_of(entry, shape.dim, wave.direction, source.key + ".wave")
                          : polarisation_of(entry, shape, wave.direction, source.key + ".polarization");
  const EquationTraits traits = traits_of(shape.equation, shape.dim);
  for (int i = 0; traits.fields[i].array == traits.fields[0].array; ++i)
    wave.first_array[i] = entry["amplitude"].get<double>() * along[traits.fields[i].component];
  wave.is_shear = entry.value("wave", "p") != "p";
  source.wave = wave;
}

}  // namespace

Key pml_key(Equation equation) {
  Spec spec = record({required({"thickness", positive(), "about four elements", "m"}),
                      optional({"sides", list(choice(side_names()), 1), "of the mesh's bounding box"},
                               "all that are not periodic")});
  if (equation == Equation::elastic) {
    spec.keys.push_back(
        optional({"damping", number(0, 1),
                  "plain damping as a part of the layer's own, against guided waves that would grow in it"},
                 "what guided waves need, where they run"));
  }
  return {"pml", spec,
          "a perfectly matched layer inside the mesh, or outside it where it must be; faces behind it absorb "
          "unless they are named"};
}

std::optional<Pml> read_pml(const Json& values) {
  if (!values.contains("pml")) return std::nullopt;
  const Json& given = values["pml"];
  const std::vector<std::string> names = side_names();
  Pml pml{given["thickness"], {}};
  for (const Json& side : given.value("sides", Json::array()))
    pml.sides.push_back(
        static_cast<int>(std::find(names.begin(), names.end(), side.get<std::string>()) - names.begin()));
  if (given.contains("damping")) pml.damping = given["damping"].get<double>();
  return pml;
}

Key periodic_key() {
  return {"periodic",
          record({required({"with", text(), "the group that is this one moved along a straight line"})}),
          "waves that leave through one come in through the other"};
}

SourceType plane_wave_type(Equation equation) {
  const Field first = traits_of(equation, 3).fields[0];
  std::vector<Key> keys{required({"direction", vector(), "in which it travels"}),
                        optional({"origin", vector(), "a point that it passes with no delay", "m"},
                                 "the first corner of the bounding box that it meets"),
                        defaulting({"amplitude", number(), "the signal's factor", first.unit}, 1.0)};
  if (equation == Equation::elastic)
    keys.push_back(defaulting({"wave", choice({"p", "sv", "sh"}), "the last axis is the vertical"}, "p"));
  if (equation == Equation::maxwell)
    keys.push_back(optional({"polarization", vector(), "the direction of E"}, "required in 3D"));
  return {"plane_wave", fmt::format("{} = amplitude × s(t − direction · (x − origin) / c)", first.array),
          keys, read_plane_wave};
}

}  // namespace dgwave
