#include "solver/scene/band.hpp"

#include <numbers>

#include "core/lists.hpp"
#include "solver/element/quadrature.hpp"
#include "solver/scene/wavenumber_bounds.hpp"

namespace dgwave {
namespace {

constexpr double radians = 2 * std::numbers::pi;

double carried_frequency(const Scene& scene, int order, std::size_t cell) {
  return resolving_edge(scene.mesh.shape(cell), order, scene.media.of_cell(cell).slowest()) /
         typical_edge(scene.mesh, cell);
}

/// A flat cell carries more than its width allows, where waves cross it steeply.
double carried_frequency(const Scene& scene, const WavenumberBounds& bounds, int order, std::size_t cell) {
  const double any_way = carried_frequency(scene, order, cell);
  const double flatness = bounds.empty() ? 1 : flatness_of(scene.mesh, cell);
  if (flatness < 1.01) return any_way;
  const double wavenumber = radians * any_way / scene.medium(cell).slowest();
  return std::clamp(bounds.omega(scene.assignment.material(cell), wavenumber) / radians, any_way,
                    flatness * any_way);
}

/// A field's means over a cell.
struct Moments {
  double value = 0, square = 0, slope = 0, bend = 0;  // the last two of the squared gradient and Laplacian
};

std::vector<Moments> moments_of(const Mesh& mesh, int order, const Expression& field) {
  // Many cells stand in for many points in each.
  const std::array rules{mesh.whole_size() > 20'000
                             ? PointRule{{topology_of(CellShape::simplex, mesh.dim).centre}, {1}}
                             : compact_rule(mesh.dim, std::min(order, mesh.whole_size() > 1000 ? 2 : 8)),
                         gauss_rule(CellShape::hex, mesh.dim,
                                    mesh.whole_size() > 20'000 ? 2
                                    : mesh.whole_size() > 1000 ? 3
                                                               : order + 1)};
  const std::array samplers{CellSampler(mesh, CellShape::simplex, rules[0].points),
                            CellSampler(mesh, CellShape::hex, rules[1].points)};
  std::vector<Moments> all(mesh.size());
#pragma omp parallel if (mesh.size() > 1000)
  {
    const Expression own = field;  // NOLINT(performance-unnecessary-copy-initialization): one a thread
#pragma omp for schedule(static)
    for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
      const double distance = 0.01 * mean_edge(mesh, cell);
      const PointRule& rule = rules[static_cast<int>(mesh.shape(cell))];
      const CellSampler& sampler = samplers[static_cast<int>(mesh.shape(cell))];
      for (std::size_t point = 0; point < sampler.size() && !mesh.is_added(cell); ++point) {
        const Point position = sampler.position(cell, point);
        const double value = own(position, 0), weight = rule.weights[point];
        double slope = 0, laplacian = 0;
        for (int axis = 0; axis < mesh.dim; ++axis) {
          Point step{};
          step[axis] = distance;
          const double ahead = own(position + step, 0), behind = own(position - step, 0);
          slope += std::pow((ahead - behind) / (2 * distance), 2);
          double bend = ahead + behind - 2 * value;
          // A kink between the samples would seem sharper on each finer mesh.
          if (std::abs(bend) > 0.05 * std::abs(ahead - behind)) {
            const double beside = own(position + 3 * step, 0) + ahead - 2 * own(position + 2 * step, 0);
            if (std::abs(beside) < 0.5 * std::abs(bend)) bend = beside;
          }
          laplacian += bend / (distance * distance);
        }
        if (!std::isfinite(laplacian)) continue;
        all[cell].value += weight * value;
        all[cell].square += weight * value * value;
        all[cell].slope += weight * slope;
        all[cell].bend += weight * laplacian * laplacian;
      }
    }
  }
  return all;
}

/// The largest jump to a neighbour where the field is flat on both sides, as one given by region is.
double jump_from(const Mesh& mesh, const std::vector<Moments>& all, std::size_t cell) {
  double largest = 0;
  for (const Index face : mesh.faces_of(cell)) {
    if (mesh.neighbours[face] == no_index) continue;
    const std::size_t beyond = cell_of(mesh.neighbours[face]);
    const double jump = std::abs(all[beyond].value - all[cell].value);
    if (jump <= largest || mesh.is_added(beyond)) continue;
    if (jump > 3 * mean_edge(mesh, cell) * (std::sqrt(all[cell].slope) + std::sqrt(all[beyond].slope)))
      largest = jump;
  }
  return largest;
}

/// The frequency at which a medium's poles swing by themselves, in Hz. One that dies well within a period of
/// `top`, or of its own, leaves no mark on a trace.
double own_frequency(const Medium& medium, double top) {
  fitting::PassiveSum lasting;
  double turn = 0;
  for (const fitting::Section& pole : medium.loss.poles) {
    const double plasma = fitting::PassiveSum{1, 0, {pole}}.rates().turning;
    if (plasma == 0 || pole.decay > std::min(2 * std::hypot(plasma, pole.turn), 10 * radians * top)) continue;
    lasting.sections.push_back(pole);
    turn = std::max(turn, pole.turn);
  }
  return std::hypot(turn, lasting.rates().turning) / radians;
}

/// `energies` are the cells' own. Without `accuracy`, a pole that is too fast for the mesh is not followed.
InitialBand with_ringing(InitialBand band, const Scene& scene, const std::vector<double>& energies) {
  const Model& model = scene.model;
  const std::vector<double> by_row = transformed(scene.media.rows(), [&](const Medium& medium) {
    return own_frequency(medium, band.top > 0 ? medium.index * band.top : 1 / model.end);
  });
  const double negligible = std::pow(model.allowance(3e-3), 2) * band.energy;
  double energy = 0;
  for (std::size_t cell = 0; cell < energies.size(); ++cell) {
    const Medium& medium = scene.medium(cell);
    const double own = by_row[scene.media.row(cell)];
    if (own == 0 || energies[cell] == 0) continue;
    if (own > (model.accuracy ? model.accuracy->max_frequency.value_or(HUGE_VAL)
                              : 2 * medium.index * carried_frequency(scene, model.order, cell)))
      continue;
    energy += energies[cell];
    band.ringing = std::max(band.ringing, std::hypot(own, medium.index * band.erring()));
  }
  energy = scene.mesh.distribution.sum(energy);
  band.ringing = energy > negligible ? scene.mesh.distribution.max(band.ringing) : 0;
  band.ringing_share = energy > negligible ? energy / band.energy : 0;
  return band;
}

InitialBand band_of(const Scene& scene, const Orders* orders, int number, const Expression& field) {
  const Mesh& mesh = scene.mesh;
  const int order = orders == nullptr ? scene.model.order
                                      : static_cast<int>(mesh.distribution.max(std::ranges::max(*orders)));
  const std::vector<Moments> all = moments_of(mesh, order, field);
  std::vector<double> energies(mesh.size());
  double volume = 0, sum = 0, squares = 0, slopes = 0, bends = 0, energy = 0;
  PointState unit{};
  unit[number] = 1;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.is_added(cell) || !mesh.owns(cell)) continue;
    const Moments& here = all[cell];
    const double measure = straight_geometry(mesh, cell).measure, speed = scene.media.of_cell(cell).speeds[0];
    const double jump = orders == nullptr ? 0 : jump_from(mesh, all, cell) / 2;
    const double fastest = jump > 0 ? radians * carried_frequency(scene, (*orders)[cell], cell) : 0;
    volume += measure;
    sum += measure * here.value;
    squares += measure * here.square;
    energy += energies[cell] = measure * here.square * scene.energy_in(cell, unit);
    slopes += measure * (speed * speed * here.slope + std::pow(fastest * jump, 2));
    bends += measure * (std::pow(speed, 4) * here.bend + std::pow(fastest * fastest * jump, 2));
  }
  mesh.distribution.add_up({&volume, &sum, &squares, &slopes, &bends, &energy});
  const double ratio = slopes / (squares - sum * sum / volume);
  if (!std::isnormal(ratio) || ratio < 0)
    return with_ringing({.energy = energy, .volume = volume}, scene, energies);
  const double mean = std::sqrt(ratio) / radians, high = std::max(mean, std::sqrt(bends / slopes) / radians);
  // The two are one for a standing wave, and a Gaussian pulse's band ends at 1.9 times the second.
  return with_ringing({mean, high * std::min(1.9, 3 * high / mean - 2), high, energy, volume}, scene,
                      energies);
}

}  // namespace

double typical_edge(const Mesh& mesh, std::size_t cell) {
  if (mesh.shape(cell) == CellShape::simplex) return mean_edge(mesh, cell);
  double longest = 0;
  for (const auto& [from, to] : mesh.topology(cell).edges)
    longest = std::max(longest, norm(mesh.corner(cell, to) - mesh.corner(cell, from)));
  return longest;
}

double flatness_of(const Mesh& mesh, std::size_t cell) {
  return typical_edge(mesh, cell) / cell_bounds(mesh, cell).extent()[mesh.dim - 1];
}

Resolution resolution_of(const Scene& scene, const Orders& orders,
                         const std::function<bool(std::size_t)>& left_out) {
  const Distribution& distribution = scene.mesh.distribution;
  const WavenumberBounds bounds(scene, 0.01);
  Resolution worst{HUGE_VAL, 0, 0};
  for (std::size_t cell = 0; cell < scene.mesh.size(); ++cell) {
    if (scene.mesh.is_added(cell) || (left_out && left_out(cell))) continue;
    const double frequency = carried_frequency(scene, bounds, orders[cell], cell);
    if (frequency < worst.frequency)
      worst = {frequency, distribution.number(cell), typical_edge(scene.mesh, cell), worst.highest};
    const Medium& medium = scene.media.of_cell(cell);
    worst.highest = std::max(worst.highest, frequency * medium.speeds[0] / medium.slowest());
  }
  worst.highest = distribution.max(worst.highest);
  return distribution.least({worst.frequency, static_cast<double>(worst.element)}, worst);
}

std::vector<SpectralLine> InitialBand::lines() const {
  std::vector<SpectralLine> lines;
  for (double part = 1.0 / 256; part < 1.01 && top > 0; part *= std::numbers::sqrt2)
    lines.push_back({part * top, part * std::pow(0.03, 2 * part * part)});
  return lines;
}

PointState initial_state(const Model& model, const Point& point) {
  PointState q{};
  for (const auto& [field, value] : model.initial) q[field] = value(point, 0);
  return q;
}

std::vector<Index> cells_holding(const Mesh& mesh, const Expression& field) {
  std::vector<double> values(mesh.size());
  // A hexahedron may be wider than a pulse.
  const std::array samplers{
      CellSampler(mesh, CellShape::simplex, {topology_of(CellShape::simplex, mesh.dim).centre}),
      CellSampler(mesh, CellShape::hex, gauss_rule(CellShape::hex, mesh.dim, 3).points)};
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    const CellSampler& sampler = samplers[static_cast<int>(mesh.shape(cell))];
    for (std::size_t i = 0; i < sampler.size() && !mesh.is_added(cell); ++i)
      values[cell] = std::max(values[cell], std::abs(field(sampler.position(cell, i), 0)));
  }
  const double largest = mesh.distribution.max(std::ranges::max(values));
  return numbers_where<Index>(mesh.size(), [&](Index cell) { return values[cell] > 3e-3 * largest; });
}

InitialBand initial_band(const Scene& scene, const Orders* orders) {
  InitialBand band;
  for (const auto& entry : scene.model.initial) {
    const InitialBand own = band_of(scene, orders, entry.first, entry.second);
    band = {std::max(band.mean, own.mean),
            std::max(band.top, own.top),
            std::max(band.high, own.high),
            band.energy + own.energy,
            own.volume,
            std::max(band.ringing, own.ringing),
            std::max(band.ringing_share, own.ringing_share)};
  }
  return band;
}

}  // namespace dgwave
