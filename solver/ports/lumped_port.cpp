// A resistive sheet with a source in it. Its field e has a voltage of one, so the sheet's resistance is the
// port's impedance times the integral of e^2. The voltage is that of the exact Riemann state on the sheet,
//
//     f* = (sum over the sides of (f + Z u) / Z + source / R) / (sum over the sides of 1 / Z + 1 / R),
//
// which makes the discrete S-parameters reciprocal.
#include <numbers>

#include "core/lists.hpp"
#include "solver/ports/port_mode.hpp"
#include "solver/ports/projection.hpp"

namespace dgwave {
namespace {

Interval reach_of(const PortSection& section, const std::function<double(const Point&)>& coordinate) {
  Interval reach{HUGE_VAL, -HUGE_VAL};
  for (const PortSection::Piece& piece : section.pieces) {
    for (const Point& corner : piece.corners) {
      const double value = coordinate(corner - section.centre);
      reach = {std::min(reach.first, value), std::max(reach.last, value)};
    }
  }
  return reach;
}

std::vector<Point> radial_field(const PortSection& section, const Port& port, double area) {
  const auto [inner, outer] = reach_of(section, [](const Point& offset) { return norm(offset); });
  const double ring = std::numbers::pi * (outer * outer - inner * inner);
  if (area < 0.8 * ring || inner < 1e-3 * outer)
    refuse(port.key + ".direction",
           "`radial` needs the whole ring between a coaxial line's conductors, but '{}' is none. Use a wave "
           "port.",
           port.surface);
  const double logarithm = std::log(outer / inner);
  return transformed(section.points, [&](const PortPoint& point) {
    const Point offset = point.at.position - section.centre;
    return 1 / (dot(offset, offset) * logarithm) * offset;
  });
}

std::vector<Point> even_field(const Space& space, const PortSection& section, const Port& port, double area) {
  const std::string key = port.key + ".direction";
  const Point given = port.direction.value();
  const double across = dot(given, section.normal);
  if (std::abs(across) > 0.02)
    refuse(key,
           "it must lie in the port's surface, from one conductor to the other, but it leaves '{}' at {:.3g} "
           "degrees.",
           port.surface, std::asin(std::min(1.0, std::abs(across))) * 180 / std::numbers::pi);
  const Point direction = 1 / std::sqrt(1 - across * across) * (given - across * section.normal),
              side = cross(direction, section.normal);
  const auto length_along = [&](const Point& way) {
    return space.mesh.dim == 2 && way[2] != 0
               ? 1
               : reach_of(section, [&](const Point& offset) { return dot(offset, way); }).length();
  };
  if (const double filled = area / (length_along(direction) * length_along(side)); filled < 0.7)
    refuse(key,
           "a lumped port is a rectangle with two sides along its direction, but '{}' fills only {:.0f}% of "
           "one.",
           port.surface, 100 * filled);
  std::vector<Point> field(section.points.size(), 1 / length_along(direction) * direction);
  return field;
}

}  // namespace

PortMode lumped_port(const Space& space, const Port& port) {
  const std::vector<Index> faces = faces_of_port(space, port);
  const PortSection section = sampled_section(space, faces);
  const FaceProjection projection(space, section);
  const double sides = space.mesh.is_boundary(faces[0]) ? 1 : 2;
  const std::vector<Point> field =
      projection.of(port.direction ? even_field(space, section, port, section.area / sides)
                                   : radial_field(section, port, section.area / sides));
  const double squares = integral_of_product(projection.points(), field, field) / sides;
  const double resistance = port.impedance * squares, source = std::sqrt(8 * port.impedance);

  const PointPhysics physics = physics_of(space.model.equation, space.mesh.dim);
  PortMode mode{projection.points(), {}, {0}};
  PortTerm& term = mode.terms.emplace_back(PortTerm{.sample = 0});
  for (std::size_t i = 0; i < field.size(); ++i) {
    const auto& [face, place, at] = mode.points[i];
    const double own = impedance_at_port(space, face), area = norm(at.normal);
    const double beyond =
        1 / resistance + (sides == 1 ? 0 : 1 / impedance_at_port(space, space.mesh.neighbours[face]));
    const double admittance = 1 / own + beyond;
    const PointState force = space.state_of(field[i], true);
    const PointState voltage =
        1 / (squares * admittance) * (area / own * force + physics.flux(at.normal, force));
    mode.exteriors.push_back(source / (resistance * beyond) * force);
    term.voltage.push_back(voltage);
    term.current.push_back(-1 / port.impedance * voltage);
    term.direct[0] += source * area * dot(force, force) / (sides * squares * resistance * admittance);
  }
  term.direct[1] = (source - term.direct[0]) / port.impedance;
  mode.impedance = [given = port.impedance](double /*frequency*/) { return given; };
  mode.wave_impedance = [resistance](double /*frequency*/) { return resistance; };
  return mode;
}

}  // namespace dgwave
