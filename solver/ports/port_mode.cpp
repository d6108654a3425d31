#include "solver/ports/port_mode.hpp"

#include "solver/space/impedance.hpp"

namespace dgwave {

std::vector<PortMode> port_modes(const Space& space, const Interval& band, std::vector<Warning>& warnings) {
  const double wavelengths = band.last * norm(space.mesh.bounds.extent()) / space.medium(0).slowest();
  if (!space.model.port_frequencies.empty() && wavelengths < 1e-5)
    refuse("output.s_parameters.frequencies",
           "at {:.4g} Hz the mesh is only {:.2g} wavelengths wide. Check that they are in Hz.", band.last,
           wavelengths);
  std::vector<PortMode> modes;
  for (const Port& port : space.model.ports) {
    PortMode& mode = modes.emplace_back(port.is_lumped() ? lumped_port(space, port)
                                                         : wave_port(space, port, band, warnings));
    mode.is_inside = !space.mesh.is_boundary(mode.points.front().face);
  }
  return modes;
}

double impedance_at_port(const Space& space, Index face) {
  return wall_impedance(space, space.assignment.material(cell_of(face)));
}

}  // namespace dgwave
