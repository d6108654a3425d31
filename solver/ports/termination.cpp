#include "solver/ports/termination.hpp"

#include <numbers>

#include "fitting/passive_fit.hpp"

namespace dgwave {
namespace {

constexpr double port_echo = 1e-3;

/// Near its cut-off a mode's impedance goes to zero or infinity. A wall that followed it would let the guide
/// ring there for ever, so it stays a resistance.
fitting::Rational matched_reflection(const PortMode& port, const Interval& band, double own, double fastest) {
  const auto reflection = [&](double frequency) {
    const Complex impedance = port.wave_impedance(frequency);
    return (impedance - own) / (impedance + own);
  };
  const double top = std::max(1.1 * band.last, 1.3 * port.cutoff),
               low = std::max(0.9 * band.first, 1.1 * port.cutoff);
  const double middle = reflection((low + top) / 2).real();
  constexpr int count = 40;
  std::vector<fitting::Sample> samples;
  for (int i = 0; i <= count; ++i) {
    const double frequency = std::lerp(low, top, 1.0 * i / count);
    const bool counts =
        frequency >= 0.99 * band.first && frequency <= 1.01 * band.last && frequency > 1.15 * port.cutoff;
    samples.push_back({frequency / top, reflection(frequency), counts ? port_echo : 10 * port_echo});
  }
  if (std::ranges::all_of(samples, [&](const fitting::Sample& each) {
        return std::abs(each.value - middle) < each.tolerance;
      }))
    return {middle};
  for (int i = 1; i <= 10 && port.cutoff > 0; ++i)
    samples.push_back({0.1 * i * port.cutoff / top, reflection(low).real(), 0.4});
  const double omega = 2 * std::numbers::pi * top;
  return fitting::passive_fit(samples, std::min(3.0, fastest / omega)).quickened(omega);
}

}  // namespace

/// Beyond each face lie the sheet and the other cell in parallel. The ghost's force is the share that the two
/// leave of that cell's.
void attach_sheets(const Space& space, const std::vector<SheetFace>& sheets, Problem& problem) {
  Operator& op = problem.op;
  std::map<std::pair<double, double>, std::uint32_t> rows;
  std::map<Index, double> factors;
  for (const auto& [face, own, other, resistance] : sheets) {
    const double factor = 1 / (1 + other / resistance);
    if (resistance < HUGE_VAL) factors[face] = factor;
    const auto [row, added] = rows.try_emplace({own, factor * other}, op.coupling_table.size() / 4);
    if (added)
      append_coupling(op.coupling_table, own / space.scales.impedance(),
                      factor * other / space.scales.impedance());
    op.couplings[op.place_of(face)] = row->second;
  }
  std::set<Index> on_mortars;
  for (MortarTerm& term : problem.mortars) {
    if (!factors.contains(term.to)) continue;
    term.from.force_factor = factors[term.to];
    on_mortars.insert(term.to);
  }
  for (const auto& [face, factor] : factors) {
    const Index beyond = space.mesh.neighbours[face];
    const auto map = static_cast<std::uint32_t>(space.types[cell_of(beyond)] * space.bases.size() +
                                                space.types[cell_of(face)]);
    if (!on_mortars.contains(face)) problem.mortars.push_back({face, {beyond, map, factor}});
  }
  std::ranges::stable_sort(problem.mortars, {}, &MortarTerm::to);
}

std::vector<SheetFace> terminate_ports(const Space& space, std::vector<PortMode>& ports, const Interval& band,
                                       double bound, const std::vector<WallFit>* earlier,
                                       std::vector<WallFit>& fits) {
  std::vector<SheetFace> sheets;
  if (ports.empty()) return sheets;
  for (const auto& [wall, material] : meetings_of(space, earlier, true)) {
    PortMode& port = ports[space.model.walls[wall].port];
    fits.push_back(earlier != nullptr
                       ? (*earlier)[fits.size()]
                       : WallFit{band.last, matched_reflection(port, band, wall_impedance(space, material),
                                                               0.15 * bound / space.scales.time())});
    fits.back().wall = wall;
    fits.back().material = material;
    port.reflections[material] = fits.back().reflection;
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    // Modes that share a surface share the first one's wall.
    for (std::size_t first = 0; first < i && ports[i].reflections.empty(); ++first) {
      if (ports[first].points[0].face == ports[i].points[0].face)
        ports[i].reflections = ports[first].reflections;
    }
    // A wave port's source makes the incoming wave jump, which only the upwind flux keeps from the other
    // side.
    const Port& port = space.model.ports[i];
    if (!ports[i].is_inside) continue;
    const double resistance = port.is_lumped() ? ports[i].wave_impedance(0).real() : HUGE_VAL;
    for (const Index face : faces_of_port(space, port))
      sheets.push_back({face, impedance_at_port(space, face),
                        impedance_at_port(space, space.mesh.neighbours[face]), resistance});
  }
  return sheets;
}

}  // namespace dgwave
