#include "solver/pml/demand.hpp"

#include <numbers>

#include "mesh/parts.hpp"

namespace dgwave {
namespace {

double mean_octave(const std::vector<SpectralLine>& lines) {
  double all = 0, sum = 0;
  for (const auto& [frequency, energy] : lines) {
    all += energy;
    sum += energy * std::log2(frequency);
  }
  return sum / all;
}

/// The widest distance between walls across an axis, if they close the mesh on both sides.
double duct_width(const Scene& scene, int axis) {
  std::uint64_t open = 0;  // a bit for each axis
  for (Index face = 0; face < scene.mesh.neighbours.size(); ++face) {
    if (!scene.is_open(face)) continue;
    const Point inward = cell_geometry(scene.mesh, cell_of(face)).gradients[face_of(face)];
    for (int i = 0; i < 3; ++i) open |= std::abs(inward[i]) > 0.7 * norm(inward) ? 1 << i : 0;
  }
  open = scene.mesh.distribution.bits(open);
  double width = 0;
  for (int i = 0; i < scene.mesh.dim; ++i)
    width = std::max(width, i == axis || (open >> i & 1) != 0 ? 0 : scene.mesh.bounds.extent()[i]);
  return width;
}

/// Between two planes across an axis. Waves that cross slower layers steeply meet the side at a more grazing
/// angle, so each layer counts by its share of the `speed` there.
double apparent_distance(const Scene& scene, int axis, double from, double to, double speed) {
  if (scene.media.speeds().slowest >= speed) return std::abs(to - from);
  const Mesh& mesh = scene.mesh;
  const auto [low, high] = std::minmax(from, to);
  double volume = 0, shares = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const Bounds bounds = cell_bounds(mesh, cell);
    const double overlap = std::min(high, bounds.max[axis]) - std::max(low, bounds.min[axis]);
    if (overlap <= 0 || !mesh.owns(cell)) continue;
    const double part = straight_geometry(mesh, cell).measure * overlap / bounds.extent()[axis];
    volume += part;
    shares += part * std::min(1.0, scene.medium(cell).slowest() / speed);
  }
  mesh.distribution.add_up({&volume, &shares});
  // In coarse steps, so that neither a small body nor the order of the sums changes the layer.
  return (high - low) * (volume > 0 ? std::ceil(16 * shares / volume - 0.1) / 16 : 1);
}

/// Whether a side of the mesh has a wall that turns over the sign of grazing waves, as the sea's surface
/// does. A solid's surface waves outweigh that.
bool has_cancelling_wall(const Scene& scene, int side) {
  const Mesh& mesh = scene.mesh;
  if (scene.pml.has_side(side) || scene.model.receivers.empty() || scene.model.source_points().empty())
    return false;
  bool found = false;
  for (Index face = 0; face < mesh.neighbours.size() && !found; ++face) {
    if (!mesh.is_boundary(face) || scene.is_open(face) || scene.medium(cell_of(face)).has_shear()) continue;
    const Wall& wall = scene.model.walls[scene.assignment.wall(face)];
    const bool is_rigid =
        wall.exterior == Exterior::no_flow && !wall.surface &&
        (scene.model.equation == Equation::acoustics || scene.model.equation == Equation::elastic);
    found = !is_rigid && std::abs(face_centre(mesh, face)[side / 2] - mesh.bounds.side(side)) <
                             0.1 * mean_edge(mesh, cell_of(face));
  }
  return mesh.distribution.any(found);
}

}  // namespace

double duration_of(const Scene& scene, const std::vector<Drive>& drives, const InitialBand& initial) {
  constexpr double crossings = 4, periods = 25;
  double lowest = initial.top > 0 ? initial.top : HUGE_VAL;
  for (const Drive& drive : drives)
    lowest = std::min(lowest, drive.analysis.peak > 0 ? drive.analysis.top_frequency : HUGE_VAL);
  return crossings * norm(scene.mesh.bounds.extent()) / scene.media.speeds().slowest +
         (lowest > 0 ? periods / lowest : 0);
}

std::vector<std::vector<SpectralLine>> spectra_of(const Scene& scene, const std::vector<Drive>& drives,
                                                  const InitialBand& initial, double resolved,
                                                  double duration) {
  const Model& model = scene.model;
  std::vector<std::vector<SpectralLine>> spectra;
  const auto add = [&](std::vector<SpectralLine> lines, int power) {
    for (SpectralLine& line : lines)
      line.energy *= std::pow(std::hypot(line.frequency * duration, 0.16), power);
    std::erase_if(lines, [&](const SpectralLine& line) { return line.frequency > resolved; });
    if (!lines.empty()) spectra.push_back(std::move(lines));
  };
  // A point's field holds at least the root of the frequency times its signal, and a moment's its slope's.
  for (const Drive& drive : drives) {
    add(drive.analysis.lines, drive.is_rate ? 3 : 1);
    if (model.displacement) add(drive.analysis.lines, drive.is_rate ? 1 : -1);
  }
  add(initial.lines(), 1);
  // The others lie between the lowest and the highest.
  std::ranges::stable_sort(spectra, {}, mean_octave);
  if (spectra.size() > 1)
    spectra.erase(spectra.begin() + 1,
                  spectra.end() - (mean_octave(spectra.back()) > mean_octave(spectra.front()) + 0.1 ? 1 : 0));
  const std::vector<double> monitored = model.monitored_frequencies();
  if (!monitored.empty()) {
    add({{std::max(*std::ranges::min_element(monitored), 1 / duration), 1}}, 0);
    add({{*std::ranges::max_element(monitored), 1}}, 0);
  }
  return spectra;
}

void add_paths(const Scene& scene, int side, double front, PmlDemand& demand) {
  const Bounds& whole = scene.mesh.bounds;
  Bounds sources, receivers;
  for (const Point& point : scene.model.source_points()) sources.include(point);
  for (const Source& source : scene.model.sources) {
    if (!source.has_surface()) continue;
    for (const Index face : faces_in(scene.mesh, surface_groups(scene.mesh, source)))
      sources.include(face_centre(scene.mesh, face));
  }
  for (const Port& port : scene.model.ports) {
    for (const Index face : faces_in(scene.mesh, surface_groups(scene.mesh, port.surface, port.key)))
      sources.include(face_centre(scene.mesh, face));
  }
  sources = merged_bounds(scene.mesh.distribution, sources);
  for (const Point& point : scene.model.receiver_points()) receivers.include(point);
  for (Bounds* bounds : {&sources, &receivers}) {
    if (bounds->min[0] == HUGE_VAL) bounds->include(0.5 * (whole.min + whole.max));
    demand.distance += apparent_distance(scene, side / 2, bounds->side(side), front, demand.slowest);
  }
  for (int axis = 0; axis < scene.mesh.dim; ++axis) {
    if (axis == side / 2) continue;
    demand.offset = std::hypot(demand.offset, std::max(sources.max[axis] - receivers.min[axis],
                                                       receivers.max[axis] - sources.min[axis]));
  }
  if (has_cancelling_wall(scene, side ^ 1)) {
    const double wall = whole.side(side ^ 1), least = 1e-3 * demand.cell;
    demand.depths = {std::max(least, std::abs(sources.side(side ^ 1) - wall)),
                     std::max(least, std::abs(receivers.side(side ^ 1) - wall))};
  }
  demand.cutoff = demand.slowest / (2 * duct_width(scene, side / 2));
}

Ringing ringing_of(const Scene& scene, const std::vector<GuideFace>& guides) {
  // Ringing has died once it is down to exp(-decays), and a guide that leaks more never rings for long.
  constexpr double decays = 4, most_leak = 0.2;
  Ringing ringing;
  if (scene.model.equation != Equation::elastic) return ringing;
  for (const auto& [face, guide] : guides) {
    if (guide.leak > most_leak) continue;
    const Medium& medium = scene.medium(cell_of(face));
    const double cutoff = 1 / (4 * guide.crossing_time), omega = 4 * std::numbers::pi * cutoff;
    const double decay =
        guide.leak / guide.crossing_time + omega * std::abs(std::sqrt(medium.compliance(1, omega)).imag());
    // The spectral line that holds the lowest resonance may lie half an octave below it.
    ringing.cutoff = std::min(ringing.cutoff, cutoff / std::numbers::sqrt2);
    const double vp = medium.speeds[0], vs = medium.slowest();
    ringing.speed = std::max({ringing.speed, std::sqrt(vp * vs), std::min(vp, 2 * vs)});
    ringing.seconds = std::max(ringing.seconds, decays / decay);
    ringing.bending = std::min(ringing.bending, guide.bending);
  }
  const Model& model = scene.model;
  const bool is_heard = !model.receivers.empty() || model.snapshot_interval || model.ground_motion ||
                        !model.peaks.empty() || !model.monitored_frequencies().empty();
  const Distribution& all = scene.mesh.distribution;
  return {all.min(ringing.cutoff), all.max(ringing.speed),
          is_heard ? std::min(model.end, all.max(ringing.seconds)) : 0, all.min(ringing.bending)};
}

void vet_ringing(const Scene& scene, const std::vector<Drive>& drives, double room_until,
                 std::vector<Warning>& warnings) {
  constexpr double margin = 1.2;
  if (!scene.model.pml || scene.model.pml->damping || scene.model.end < margin * room_until) return;
  for (int side = 0; side < 6; ++side) {
    const Ringing ringing =
        scene.pml.has_side(side) ? ringing_of(scene, find_guides(scene, side)) : Ringing();
    if (ringing.seconds < margin * room_until || highest_frequency(drives) < ringing.cutoff) continue;
    return warnings.push_back(
        {"time.end",
         fmt::format(
             "a plate or a soft layer rings at '{}', and the PML has room for that only until {:.3g} s. "
             "Later traces may hold its echo. A fresh run with `accuracy` makes room to its end.",
             side_name(side), room_until)});
  }
}

}  // namespace dgwave
