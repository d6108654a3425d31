#include "app/case/equation_keys.hpp"

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {
namespace {

using namespace specs;

EquationKeys acoustics() {
  return {
      {required({"density", positive(), "the density", "kg/m³"}),
       required({"speed", positive(), "the speed of sound", "m/s"})},
      [](const Json& entry, const std::string& /*key*/) {
        return Medium{entry["density"], {entry["speed"].get<double>()}};
      },
      {{"rigid", "no normal velocity", Exterior::no_flow},
       {"soft", "no pressure", Exterior::no_force},
       {"absorbing", "exact for waves that arrive head-on", Exterior::matched},
       {"velocity", "normal velocity into the domain = amplitude × signal", Exterior::no_flow, "m/s"},
       {"pressure", "pressure = amplitude × signal", Exterior::no_force, "Pa"}},
      {{"monopole",
        "injects volume",
        {defaulting({"amplitude", number(), "the volume velocity; per metre in 2D", "m³/s"}, 1.0)},
        [](const Json& entry, int /*dim*/, PointSource& source) { source.strength[0] = entry["amplitude"]; }},
       {"dipole",
        "pushes on the fluid",
        {required({"force", vector(), "the force; per metre in 2D", "N"})},
        [](const Json& entry, int dim, PointSource& source) {
          std::copy_n(point_from(entry["force"], dim, source.key + ".force").begin(), dim,
                      source.strength.begin() + 1);
        }}}};
}

}  // namespace

Point point_from(const Json& list, int dim, const std::string& key) {
  Point point{};
  for (std::size_t axis = 0; axis < list.size(); ++axis) point[axis] = list[axis];
  if (std::ssize(list) < dim || (dim == 2 && point[2] != 0)) {
    refuse(key, "the mesh is {}D, so give {} numbers, not {}.", dim, dim, list.size());
  }
  return point;
}

EquationKeys keys_of(Equation /*equation*/) { return acoustics(); }

}  // namespace dgwave
