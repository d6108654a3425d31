#include "solver/scene/jumps.hpp"

#include <utility>

#include "core/bisection.hpp"
#include "solver/model/lamination.hpp"

namespace dgwave {
namespace {

/// Of the way from a cell's centre to its edges, so that a jump which the mesh follows does not count.
constexpr double inner_part = 0.9;
/// As a contrast. Sampling at points does no harm to less.
constexpr double least_jump = 0.03;

/// What a loss that comes or goes counts for, as a contrast.
constexpr double loss_weight = 0.1;

double loss_of(const Medium& medium) {
  const Loss& loss = medium.loss;
  return medium.damping + loss.sizes[0] + (loss.law == Loss::Law::power ? 0 : loss.sizes[1]);
}

double difference(const Medium& a, const Medium& b) {
  const double one = loss_of(a), other = loss_of(b);
  return contrast(a, b) + (one != other ? loss_weight * std::abs(one - other) / std::max(one, other) : 0);
}

std::array<Point, 2> inner_edge(const Mesh& mesh, std::size_t cell, const std::array<int, 2>& edge) {
  const Topology& topology = mesh.topology(cell);
  return {position_of(mesh, cell, between(topology.centre, topology.corners[edge[0]], inner_part)),
          position_of(mesh, cell, between(topology.centre, topology.corners[edge[1]], inner_part))};
}

/// A chord of a curved cell may leave it, so lines are straight in the reference cell.
std::function<Point(double)> inner_line(const Mesh& mesh, std::size_t cell, const std::array<int, 2>& edge) {
  if (!mesh.is_curved(cell))
    return
        [ends = inner_edge(mesh, cell, edge)](double part) { return ends[0] + part * (ends[1] - ends[0]); };
  return [&mesh, cell, edge](double part) {
    const Topology& topology = mesh.topology(cell);
    const CellPoint place = between(topology.corners[edge[0]], topology.corners[edge[1]], part);
    return position_of(mesh, cell, between(topology.centre, place, inner_part));
  };
}

/// The largest fourth difference of so many evenly spaced samples.
double fourth_difference(const std::function<Medium(double)>& medium, int count, bool with_loss = true) {
  std::vector<std::array<double, 4>> values(count);
  double greatest_loss = 1e-300;
  for (int i = 0; i < count; ++i) {
    const Medium here = medium(i / (count - 1.0));
    values[i] = {std::log(here.inertia), std::log(here.speeds[0]), std::log(here.slowest()), loss_of(here)};
    greatest_loss = std::max(greatest_loss, values[i][3]);
  }
  for (std::array<double, 4>& value : values) value[3] *= with_loss ? loss_weight / greatest_loss : 0;
  double most = 0;
  for (int i = 4; i < count; ++i) {
    for (int k = 0; k < 4; ++k)
      most = std::max(most, std::abs(values[i][k] + values[i - 4][k] + 6 * values[i - 2][k] -
                                     4 * (values[i - 1][k] + values[i - 3][k])));
  }
  return most;
}

/// The two counts keep regular layers from hiding between the samples.
bool jumps_along(const std::function<Medium(double)>& medium) {
  return (fourth_difference(medium, 5) > least_jump ||
          fourth_difference([&](double part) { return medium(0.07 + 0.857 * part); }, 5) > least_jump) &&
         fourth_difference(medium, 42) > least_jump;
}

/// A grid's ramp that lies across a face is still rising there, and stands for a jump at that face.
bool jumps_before_corner(const std::function<Medium(double)>& outwards) {
  const Medium corner = outwards(0.998), inner = outwards(inner_part);
  const double change = difference(corner, inner);
  return change > least_jump && change > 4 * difference(inner, outwards(2 * inner_part - 1)) &&
         difference(corner, outwards(0.996)) < 0.002 * change;
}

/// From where the jump lies on lines along a rough normal, within the unit ball. Fine layers need that, since
/// a degree's tilt of them all changes the speeds of waves by a percent.
Point sharpened(const Point& normal, int dim, const std::function<bool(const Point&)>& is_beyond) {
  const auto height_at = [&](const Point& foot) {
    return bisect(-0.6, 0.6, 2e-4, [&](double height) { return !is_beyond(foot + height * normal); });
  };
  Point tangent = cross(normal, dim == 2 || std::abs(normal[2]) < 0.7 ? Point{0, 0, 1} : Point{1, 0, 0}),
        found = normal;
  for (int i = 1; i < dim; ++i, tangent = cross(normal, tangent)) {
    tangent = normalised(tangent);
    const double slope = (height_at(0.6 * tangent) - height_at(-0.6 * tangent)) / 1.2;
    if (std::abs(slope) < 0.25) found = found - slope * tangent;
  }
  return normalised(found);
}

/// The direction in which the medium changes at a jump, from a ball of samples around it. The ball is as
/// large as it can be and hold one jump only, so that it smooths a grid's staircase. Zero if none does.
Point normal_at(const Point& centre, double radius, int dim, const MediumField& medium,
                const Medium& one_side) {
  const int reach = dim == 2 ? 5 : 2, side = 2 * reach + 1;
  for (int attempt = 0; attempt < 6; ++attempt, radius *= 0.4) {
    std::vector<std::pair<Point, double>> samples;
    Point sum{};
    double mean = 0;
    for (int i = 0; i < (dim == 2 ? side : side * side) * side; ++i) {
      const std::array digits{i % side - reach, i / side % side - reach,
                              dim == 2 ? 0 : i / (side * side) - reach};
      const Point offset = 1 / (reach + 0.5) * Point{1.0 * digits[0], 1.0 * digits[1], 1.0 * digits[2]};
      if (norm(offset) >= 1) continue;
      const double value =
          samples.emplace_back(offset, difference(medium(centre + radius * offset), one_side)).second;
      sum = sum + value * offset;
      mean += value;
    }
    mean /= static_cast<double>(samples.size());
    double astray = 0, all = 0;
    for (const auto& [offset, value] : samples) {
      const double agreement = (value - mean) * dot(offset, sum);
      all += std::abs(agreement);
      astray += std::max(0.0, -agreement);
    }
    if (astray < 0.01 * all && norm(sum) > 1e-9)
      return sharpened(normalised(sum), dim, [&](const Point& offset) {
        return difference(medium(centre + radius * offset), one_side) > mean;
      });
  }
  return {};
}

double distance_to_faces(const Mesh& mesh, std::size_t cell, const Point& point) {
  const CellPoint place = place_of(mesh, cell, point);
  const CellGeometry geometry = straight_geometry(mesh, cell, place);
  double least = HUGE_VAL;
  for (int face = 0; face < mesh.face_count(cell); ++face)
    least = std::min(least, mesh.topology(cell).height(place, face) / norm(geometry.gradients[face]));
  return std::max(least, 0.0);
}

/// Of the line's largest jump, times that jump's contrast.
Point normal_along(const Mesh& mesh, std::size_t cell, const std::function<Point(double)>& line,
                   const std::vector<Step>& steps, const MediumField& medium) {
  // The steepest change, and the stretch around it in which the medium goes on changing that way.
  std::size_t at = 1;
  double steepest = 0;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const double slope =
        difference(steps[i - 1].medium, steps[i].medium) / (steps[i].end - (i > 1 ? steps[i - 2].end : 0));
    if (slope > steepest) std::tie(steepest, at) = std::pair(slope, i);
  }
  const auto goes_on = [&](std::size_t next, std::size_t last, std::size_t other) {
    return difference(steps[next].medium, steps[other].medium) >=
           0.98 * difference(steps[last].medium, steps[other].medium);
  };
  std::size_t first = at - 1, last = at;
  while (first > 0 && goes_on(first - 1, first, last)) --first;
  while (last + 1 < steps.size() && goes_on(last + 1, last, first)) ++last;
  const double change = difference(steps[first].medium, steps[last].medium);
  std::size_t middle = first;
  while (difference(steps[first].medium, steps[middle + 1].medium) < change / 2) ++middle;
  const Point centre = line(steps[middle].end);
  return change *
         normal_at(centre, distance_to_faces(mesh, cell, centre), mesh.dim, medium, steps[first].medium);
}

/// How often the medium turns back towards what it was.
int layers_among(const std::vector<Step>& steps) {
  int turns = 0;
  const Medium *before = &steps[0].medium, *last = before;
  for (const Step& step : steps) {
    const double change = difference(step.medium, *last);
    if (change < 2 * least_jump) continue;
    if (difference(step.medium, *before) < difference(*last, *before)) ++turns;
    before = std::exchange(last, &step.medium);
  }
  return turns;
}

void refine(const std::function<Medium(double)>& medium, const Step& to, std::vector<Step>& samples) {
  // Of the line's length times the contrast.
  constexpr double tolerance = 6e-4;
  const double from = samples.back().end;
  if (difference(samples.back().medium, to.medium) * (to.end - from) < tolerance || to.end - from < 1e-5)
    return samples.push_back(to);
  refine(medium, {(from + to.end) / 2, medium((from + to.end) / 2)}, samples);
  refine(medium, to, samples);
}

}  // namespace

double contrast(const Medium& a, const Medium& b) {
  if (a.is_fluid() != b.is_fluid()) return HUGE_VAL;
  if (a.inertia == b.inertia && a.speeds == b.speeds) return 0;
  const double inertia = std::log(a.inertia / b.inertia);
  double most = std::abs(inertia);
  for (std::size_t wave = 0; wave < a.speeds.size() && a.speeds[wave] > 0; ++wave)
    most = std::max(most, std::abs(inertia + 2 * std::log(a.speeds[wave] / b.speeds[wave])));
  return most;
}

std::vector<Step> steps_along(const std::function<Medium(double)>& medium, int layers) {
  constexpr double margin = 1e-6;
  constexpr int most_samples = 600;
  std::vector<Step> steps;
  for (int count = std::clamp(3 * layers, 23, most_samples); count <= most_samples; count = 3 * count + 1) {
    steps = {{margin, medium(margin)}};
    for (int i = 1; i <= count; ++i) {
      // Unevenly, so that regular layers cannot hide between the samples.
      const double part = i == count ? 1 - margin : (i + 0.45 * std::sin(2.4 * i * i)) / count;
      refine(medium, {part, medium(part)}, steps);
    }
    if (layers > 0 || 4 * layers_among(steps) < count) break;
  }
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i].end = i + 1 < steps.size() ? (steps[i].end + steps[i + 1].end) / 2 : 1;
  const auto kept = std::unique(steps.rbegin(), steps.rend(),
                                [](const Step& a, const Step& b) { return a.medium == b.medium; });
  steps.erase(steps.begin(), kept.base());
  return steps;
}

double roughness_in(const Mesh& mesh, std::size_t cell, const MediumField& medium) {
  double worst = 0;
  for (const std::array<int, 2>& edge : mesh.topology(cell).edges) {
    const std::function<Point(double)> line = inner_line(mesh, cell, edge);
    worst =
        std::max(worst, fourth_difference([&](double part) { return medium(line(part)); }, 5, false) / 16);
  }
  return worst;
}

std::optional<Jump> find_jump(Equation equation, const Mesh& mesh, std::size_t cell,
                              const MediumField& medium, Medium& middle) {
  const Topology& topology = mesh.topology(cell);
  std::vector<std::function<Point(double)>> lines;
  std::vector<std::array<int, 2>> edges = topology.edges;
  // A hexahedron is wide enough for a body that no edge meets.
  const int corners = static_cast<int>(topology.corners.size());
  for (int i = 0; i < corners / 2 && topology.shape == CellShape::hex; ++i)
    edges.push_back({i, corners - 1 - i});
  for (const std::array<int, 2>& edge : edges) {
    std::function<Point(double)> line = inner_line(mesh, cell, edge);
    if (jumps_along([&](double part) { return medium(line(part)); })) lines.push_back(std::move(line));
  }
  for (int i = 0; i < corners && lines.size() < 2; ++i) {
    const auto line = [&, i](double part) {
      return position_of(mesh, cell, between(topology.centre, topology.corners[i], part));
    };
    if (jumps_before_corner([&](double part) { return medium(line(part)); })) lines.emplace_back(line);
  }
  if (lines.empty()) return std::nullopt;

  Jump jump{{}, 0, middle.slowest(), 0, false, middle};
  Medium softest = middle, hardest = middle;
  const auto hardness = [](const Medium& of) { return of.inertia * of.speeds[0] * of.slowest(); };
  for (const std::function<Point(double)>& line : lines) {
    const std::vector<Step> steps = steps_along([&](double part) { return medium(line(part)); });
    for (const Step& step : steps) {
      const Medium& here = step.medium;
      if (hardness(here) < hardness(softest)) softest = here;
      if (hardness(here) > hardness(hardest)) hardest = here;
      if (loss_of(here) > loss_of(jump.lossiest)) jump.lossiest = here;
      middle.damping = std::min(middle.damping, here.damping);
      jump.slowest = std::min(jump.slowest, here.slowest());
      jump.contrast = std::max({jump.contrast, contrast(here, softest), contrast(here, hardest)});
    }
    jump.layers = std::max(jump.layers, layers_among(steps));
    if (steps.size() < 2) continue;
    const Point normal = normal_along(mesh, cell, line, steps, medium);
    jump.normal = jump.normal + (dot(normal, jump.normal) < 0 ? -norm(normal) : norm(normal)) * normal;
  }
  const bool has_normal = norm(jump.normal) > 0;
  jump.is_directional =
      !middle.tensor.empty() || (has_normal && laminate_is_anisotropic(equation, mesh.dim, softest, hardest));
  jump.normal = has_normal ? normalised(jump.normal) : Point{1, 0, 0};
  if (!middle.tensor.empty()) return jump;
  middle.inertia = std::sqrt(softest.inertia * hardest.inertia);
  for (std::size_t wave = 0; wave < middle.speeds.size(); ++wave)
    middle.speeds[wave] = std::sqrt(softest.speeds[wave] * hardest.speeds[wave]);
  return jump;
}

}  // namespace dgwave
