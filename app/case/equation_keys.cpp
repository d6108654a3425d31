#include "app/case/equation_keys.hpp"

#include "app/case/impedance_keys.hpp"
#include "app/case/open_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {
namespace {

using namespace specs;

/// Half of a monopole, and the dipole that is as loud as that on its axis.
void read_cardioid(const Json& entry, const Shape& shape, Source& source) {
  const Point direction = point_from(entry["direction"], shape.dim, source.key + ".direction");
  if (norm(direction) == 0)
    refuse(source.key + ".direction", "it is zero. Give the way that the source faces.");
  Emitter& emitter = add_emitter(entry, shape, source);
  emitter.strength[0] = entry["amplitude"].get<double>() / 2;
  for (int axis = 0; axis < shape.dim; ++axis)
    emitter.strength[1 + axis] = emitter.strength[0] * direction[axis] / norm(direction);
  source.is_cardioid = true;
}

EquationKeys acoustics() {
  return {fluid_keys(),
          {{"rigid", "no normal velocity", Exterior::no_flow},
           {"soft", "no pressure", Exterior::no_force},
           {"absorbing", "exact for waves that arrive head-on", Exterior::matched},
           impedance_wall(),
           {"velocity", "normal velocity into the domain = amplitude × signal", Exterior::no_flow, "m/s"},
           {"pressure", "pressure = amplitude × signal", Exterior::no_force, "Pa"}},
          {{"monopole",
            "injects volume",
            {position_key(),
             defaulting({"amplitude", number(), "the volume velocity; per metre in 2D", "m³/s"}, 1.0)},
            [](const Json& entry, const Shape& shape, Source& source) {
              add_emitter(entry, shape, source).strength[0] = entry["amplitude"];
            }},
           point_force("dipole", "pushes on the fluid", 1),
           {"cardioid",
            "far away, a monopole's pressure × (1 + cos θ) / 2",
            {position_key(), required({"direction", vector(), "where θ is 0"}),
             defaulting({"amplitude", number(), "of that monopole", "m³/s"}, 1.0)},
            read_cardioid},
           transducer_type(),
           plane_wave_type(Equation::acoustics)},
          {},
          {},
          true};
}

WallType metal_wall() {
  return {"metal",
          "a good conductor, with the loss of its skin effect",
          Exterior::no_force,
          "",
          {required({"conductivity", positive(), "of the metal", "S/m"}),
           defaulting({"permeability", positive(), "relative to vacuum"}, 1.0)},
          [](const Json& entry, const std::string& /*key*/, Wall& wall) {
            wall.metal = make_dielectric(1, entry["permeability"], entry["conductivity"]);
          }};
}

EquationKeys maxwell() {
  return {
      dielectric_keys(),
      {{"pec", "no tangential E", Exterior::no_force},
       {"pmc", "no tangential H", Exterior::no_flow},
       {"absorbing", "exact for waves that arrive head-on", Exterior::matched},
       metal_wall()},
      {dipole_type(), current_type(), plane_wave_type(Equation::maxwell)},
      {defaulting({"polarization", choice({"tm", "te"}), "2D only: the fields are Ez, Hx, Hy or Ex, Ey, Hz"},
                  "tm")}};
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

Point unit_vector_from(const Json& list, int dim, const std::string& key) {
  const Point given = point_from(list, dim, key);
  if (!(norm(given) > 1e-100)) refuse(key, "it is zero. Give a direction.");
  return normalised(given);
}

Emitter& add_emitter(const Json& entry, const Shape& shape, Source& source) {
  return source.emitters.emplace_back(
      Emitter{point_from(entry["position"], shape.dim, source.key + ".position")});
}

Key position_key() { return required({"position", list(number(), 1, 3), "where it acts", "m"}); }

SourceType point_force(const char* name, const char* help, int first_velocity) {
  return {name,
          help,
          {position_key(), required({"force", vector(), "the force; per metre in 2D", "N"})},
          [first_velocity](const Json& entry, const Shape& shape, Source& source) {
            const Point force = point_from(entry["force"], shape.dim, source.key + ".force");
            std::copy_n(force.begin(), shape.dim,
                        &add_emitter(entry, shape, source).strength[first_velocity]);
          }};
}

EquationKeys keys_of(Equation equation) {
  return equation == Equation::acoustics ? acoustics()
         : equation == Equation::elastic ? elastic_keys()
                                         : maxwell();
}

}  // namespace dgwave
