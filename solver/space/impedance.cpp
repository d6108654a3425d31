#include "solver/space/impedance.hpp"

#include <numbers>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "mesh/hexahedra.hpp"
#include "solver/model/point_physics.hpp"

namespace dgwave {
namespace {

/// Poles stay within this part of the operator's bound, where they leave the step as it is.
constexpr double fastest_pole = 0.1;
/// Nor do they need to go further above the band than this, so on a fine mesh the fit does not depend on the
/// mesh.
constexpr double pole_reach = 3;
/// The fit goes this far past the frequency at which the signals have faded.
constexpr double band_reach = 1.25;

/// Of any length: one for a face whose normal is constant, and else one for each of its nodes.
std::vector<Point> inward_normals(const Space& space, const Operator& op, Index face) {
  const std::size_t cell = cell_of(face);
  if (!space.shape(cell).is_hex() || map_of(space.mesh, cell) == HexMap::brick)
    return {gradient_of(op, cell, face_of(face))};
  return transformed(space.rule(cell).points_of(face),
                     [](const FacePoint& point) { return -1 * point.normal; });
}

/// The highest frequency that matters: what the sources emit, as far as the mesh carries it.
double band_of(const Space& space, double signal_top) {
  const Model& model = space.model;
  const double resolved = space.resolution.frequency;
  if (model.room) return std::min(model.room->max_frequency, 2 * resolved);
  const double band = std::max(model.initial.empty() ? 0 : resolved, signal_top);
  return band > 0 ? std::min(band, 2 * resolved) : resolved;
}

WallComparison compared_at(const WallFit& fit, std::vector<double> frequencies) {
  WallComparison comparison{std::move(frequencies), {}, {}};
  for (const double frequency : comparison.frequencies) {
    comparison.target.push_back(fit.target.value().reflection(frequency));
    if (frequency <= fit.top)
      comparison.fit.push_back(fit.reflection.at({0, 2 * std::numbers::pi * frequency}));
  }
  return comparison;
}

void advise_on_bands(const WallFit& fit, const room::Absorption& table, const std::string& key,
                     std::vector<Warning>& warnings) {
  const WallComparison comparison = compare_at_given(fit);
  std::vector<std::string> clipped;
  std::vector<std::string> missed;
  for (std::size_t i = 0; const auto& [frequency, wanted] : table) {
    if (wanted > room::most_absorption) clipped.push_back(fmt::format("{:g} at {:g} Hz", wanted, frequency));
    if (i == comparison.fit.size()) continue;
    const double found = room::diffuse_absorption(room::cayley(comparison.fit[i++]));
    if (std::abs(found - std::min(wanted, room::most_absorption)) > 0.03)
      missed.push_back(fmt::format("{:.2f} for {:g} at {:g} Hz", found, wanted, frequency));
  }
  if (!clipped.empty()) {
    warnings.push_back(
        {key,
         fmt::format("a locally reacting wall absorbs at most {} of a diffuse field. Clipped to that: {}.",
                     room::most_absorption, join(clipped))});
  }
  if (!missed.empty()) {
    warnings.push_back(
        {key, fmt::format("the fitted wall absorbs {}. Smooth the table; or, if the mesh is too coarse for "
                          "those bands, refine it.",
                          join(missed))});
  }
}

void advise_on_table(const WallFit& fit, const room::ImpedanceTable& table, const Medium& medium,
                     const std::string& key, std::vector<Warning>& warnings) {
  const double band = fit.top / band_reach;
  const double first = table.begin()->first;
  const double last = table.rbegin()->first;
  if (last < 0.8 * band || first > band / 4) {
    warnings.push_back(
        {key, fmt::format("the table covers {:g} to {:g} Hz, but the run has sound from near 0 to {:.4g} Hz. "
                          "Outside it the wall is a guess.",
                          first, last, band)});
  }
  const double own = medium.inertia * medium.speeds[0];
  const auto active = std::find_if(table.begin(), table.end(), [&](const auto& row) {
    return std::abs(row.second - own) > 1.01 * std::abs(row.second + own);
  });
  if (active != table.end()) {
    warnings.push_back(
        {key, fmt::format("the real part is negative, first at {:g} Hz. Such a wall would give energy, so it "
                          "is taken as 0 there.",
                          active->first)});
  }
  if (std::all_of(table.begin(), table.end(),
                  [&](const auto& row) { return std::abs(row.second) < own / 10; })) {
    warnings.push_back(
        {key,
         fmt::format("every value is far below the fluid's {:.4g} Pa s/m. If the table is relative to that, "
                     "multiply it by that.",
                     own)});
  }
}

void advise_on_fit(const Space& space, const WallFit& fit, const room::Surface& surface,
                   std::vector<Warning>& warnings) {
  const std::string key = "boundaries." + space.model.walls[fit.wall].group;
  if (const auto* bands = std::get_if<room::Absorption>(&surface))
    return advise_on_bands(fit, *bands, key, warnings);
  const auto* table = std::get_if<room::ImpedanceTable>(&surface);
  if (table != nullptr) advise_on_table(fit, *table, space.media.rows()[fit.material], key, warnings);
  const double error = compare_at_given(fit).largest_error();
  if (error <= 0.02) return;
  warnings.push_back(
      {key,
       fmt::format(
           "the fit misses the reflection coefficient by up to {:.2g}; `dgwave check` shows where. {}The "
           "fit's "
           "poles are held to what the time step allows, so a mesh that is too coarse for the signal can "
           "cause this.",
           error,
           table != nullptr
               ? "The table may be noisy, or not causal: if it is for exp(-i omega t), negate `imag`. "
               : "")});
}

}  // namespace

double WallComparison::largest_error() const {
  double largest = 0;
  for (std::size_t i = 0; i < fit.size(); ++i) largest = std::max(largest, std::abs(fit[i] - target[i]));
  return largest;
}

WallComparison compare_at_given(const WallFit& fit) {
  return compared_at(fit, fit.target.value().known_frequencies(fit.top));
}

WallComparison compare_over_band(const WallFit& fit) { return compared_at(fit, room::grid_to(fit.top)); }

void for_walls_with_memory(const Space& space, const std::function<void(Index, Index, Index)>& visit) {
  const std::vector<Wall>& walls = space.model.walls;
  if (space.band.high == 0 && std::ranges::none_of(walls, &Wall::has_memory)) return;
  for (std::size_t cell = 0; cell < space.mesh.size(); ++cell) {
    for (const Index face : space.mesh.faces_of(cell)) {
      const Index wall = space.assignment.wall(face), own = space.assignment.material(cell);
      if (space.is_metal(cell)) continue;
      if (wall != no_index) {
        if (walls[wall].has_memory()) visit(face, wall, own);
      } else if (const Index other = space.assignment.material(cell_of(space.mesh.neighbours[face]));
                 space.fits.kind(other) == MaterialFit::Kind::metal) {
        visit(face, static_cast<Index>(walls.size()) + other, own);
      }
    }
  }
}

Meetings meetings_of(const Space& space, const std::vector<WallFit>* earlier, bool of_ports) {
  std::set<std::array<Index, 2>> own;
  for_walls_with_memory(space, [&](Index /*face*/, Index wall, Index material) {
    own.insert({wall, material});
  });
  Meetings meetings;
  for (const auto& [wall, material] : space.mesh.distribution.united(own)) meetings.emplace(wall, material);
  if (earlier != nullptr && earlier->size() != meetings.size())
    fail("the checkpoint's walls are not those of the case");
  const std::vector<Wall>& walls = space.model.walls;
  std::erase_if(meetings, [&](const auto& each) {
    return of_ports != (each.first < walls.size() && walls[each.first].is_port());
  });
  return meetings;
}

std::vector<WallFit> fit_walls(const Space& space, double signal_top, double bound,
                               const std::vector<WallFit>* earlier, std::vector<Warning>& warnings) {
  const Meetings meetings = meetings_of(space, earlier);
  if (meetings.empty()) return {};

  const double top = band_reach * band_of(space, signal_top);
  const double fastest =
      std::min(fastest_pole * bound / space.scales.time(), pole_reach * 2 * std::numbers::pi * top);
  constexpr std::size_t most_compared = 200;
  std::vector<std::size_t> distinct;
  std::vector<WallFit> fits;
  for (const auto& [wall, material] : meetings) {
    const room::Surface& surface = space.model.walls[wall].surface.value();
    const Medium& medium = space.media.rows()[material];
    // A modeller's file may give hundreds of groups one surface.
    const auto alike = std::ranges::find_if(distinct, [&, material = material](std::size_t i) {
      return fits[i].material == material && space.model.walls[fits[i].wall].surface == surface;
    });
    const bool is_new = alike == distinct.end();
    const room::Target target =
        is_new ? room::Target(surface, {medium.inertia, medium.speeds[0]}) : fits[*alike].target.value();
    WallFit fit = earlier != nullptr ? (*earlier)[fits.size()]
                  : is_new           ? WallFit{top, target.fit(top, fastest)}
                                     : fits[*alike];
    if (is_new && distinct.size() < most_compared) distinct.push_back(fits.size());
    fit.wall = wall;
    fit.material = material;
    fit.target = target;
    advise_on_fit(space, fit, surface, warnings);
    fits.push_back(std::move(fit));
  }
  return fits;
}

double wall_impedance(const Space& space, Index material) {
  const Medium& given = space.media.rows()[material];
  // A table's target is relative to the fluid as it is given.
  const Medium medium =
      space.model.equation == Equation::acoustics ? given : space.fits.stepped(material, given);
  return medium.inertia * medium.speeds[0];
}

CurvedFilters attach_walls(const Space& space, const std::vector<WallReflection>& walls, Problem& problem) {
  CurvedFilters curved;
  Operator& op = problem.op;
  struct Rows {
    std::uint32_t coupling;
    WallFilter filter;
  };
  std::map<std::pair<Index, Index>, Rows> rows;
  for (const WallReflection& fit : walls) {
    const double impedance = fit.impedance / space.scales.impedance();
    std::vector<double>& sections = problem.walls.sections;
    rows[{fit.wall, fit.material}] = {static_cast<std::uint32_t>(op.coupling_table.size() / 4),
                                      {static_cast<std::uint32_t>(sections.size() / section_values),
                                       static_cast<std::uint32_t>(fit.reflection.pairs.size()), impedance}};
    const double constant = fit.reflection.constant;
    append_coupling(op.coupling_table, impedance,
                    constant < 1 ? impedance * (1 + constant) / (1 - constant) : HUGE_VAL);
    const fitting::Rational scaled = fit.reflection.quickened(space.scales.time());
    for (const fitting::PolePair& pair : scaled.pairs) pair.append_to(sections);
  }
  const PointPhysics physics = physics_of(space.model.equation, space.mesh.dim);
  for_walls_with_memory(space, [&](Index link, Index wall, Index material) {
    const std::size_t cell = cell_of(link);
    const auto& [coupling, row] = rows[{wall, material}];
    op.couplings[op.place_of(link)] = coupling;
    if (row.sections == 0) return;
    if (space.mesh.is_curved(cell) && !space.shape(cell).is_hex()) {
      curved[link] = row;
      return;
    }
    // The ghost is a wave that comes in, which any coupling lets through whole.
    std::vector<double> waves;
    for (const Point& inward : inward_normals(space, op, link)) {
      for (int force = 0; force < space.shape(cell).forces; ++force) {
        PointState unit{};
        unit[force] = 1;
        // A(n) is symmetric, so this also weighs the flows in that force's part of A(n) q.
        const PointState flows = physics.flux(-1 / norm(inward) * inward, unit);
        for (const PointState& weights :
             {unit + row.impedance * flows, 0.5 * (unit - (1 / row.impedance) * flows)})
          waves.insert(waves.end(), weights.values, weights.values + space.fields());
      }
    }
    problem.add_wall(link, row.first_section, row.sections, waves);
  });
  return curved;
}

}  // namespace dgwave
