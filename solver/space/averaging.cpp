#include "solver/space/averaging.hpp"

#include <numbers>
#include <numeric>

#include "solver/model/lamination.hpp"

namespace dgwave {
namespace {

using Numbers = Lamination::Numbers;

/// Of the mean around a point. A lower compliance there would shorten the step.
constexpr double least_share = 0.6;

/// A point of a line, and the stretch of it that the point stands for.
struct LinePoint {
  double at, from, to;

  [[nodiscard]] double share_of(double start, double end) const {
    return std::max(0.0, std::min(end, to) - std::max(start, from)) / (to - from);
  }
};

/// Legendre's polynomials on [0, 1], up to a degree.
Array<double, max_order + 2> legendre_at(double at, int degree) {
  Array<double, max_order + 2> values{1, 2 * at - 1};
  for (int n = 1; n < degree; ++n)
    values[n + 1] = ((2 * n + 1) * values[1] * values[n] - n * values[n - 1]) / (n + 1);
  return values;
}

/// Losses go with the compliance that they are a share of.
void take_mean_loss(const Lamination& lamination, const std::vector<Step>& steps, const LinePoint& line_point,
                    Medium& medium) {
  std::array<double, 2> weights{}, sizes{};
  double from = 0, along = 0, across = 0, modulus = 0, share = 0;
  for (const auto& [end, here] : steps) {
    const double length = line_point.share_of(std::exchange(from, end), end);
    if (length <= 0) continue;
    medium.loss = here.loss;
    const double weight = length / here.modulus(0);
    for (int i = 0; i < 2; ++i) {
      const double own =
          i == 1 && here.has_shear() ? weight * std::pow(here.speeds[0] / here.speeds[1], 2) : weight;
      weights[i] += own;
      sizes[i] += own * here.loss.sizes[i];
    }
    along += weight * here.damping;
    across += length * length / weight * here.damping;
    modulus += length * length / weight;
    share += weight * here.loss.shear_share;
  }
  medium.loss.sizes = {sizes[0] / weights[0], sizes[1] / weights[1]};
  medium.loss.shear_share = share / weights[0];
  medium.damping = along * medium.modulus(0);
  for (int axis = 0; axis < 3 && along > 0; ++axis)
    medium.insulation[axis] =
        lamination.normal()[axis] * std::sqrt(std::max(0.0, 1 - across / (modulus * modulus * along)));
}

/// At the points of Lobatto's rule.
std::vector<Medium> with_equal_moments(const Lamination& lamination, const std::vector<Step>& steps,
                                       const std::vector<LinePoint>& line_points) {
  if (steps.size() == 1) return {line_points.size(), steps[0].medium};
  const int order = static_cast<int>(line_points.size()) - 1;
  std::vector<Numbers> modes(order + 1), means(line_points.size()), values(line_points.size());
  double from = 0;
  Array<double, max_order + 2> before = legendre_at(0, order + 1);
  for (const auto& [end, medium] : steps) {
    const Numbers numbers = lamination.numbers_of(medium);
    const Array<double, max_order + 2> after = legendre_at(end, order + 1);
    for (int n = 0; n <= order; ++n) {
      const double weight =
          n == 0 ? end - from : (after[n + 1] - after[n - 1] - before[n + 1] + before[n - 1]) / 2;
      modes[n] = modes[n] + weight * numbers;
    }
    for (std::size_t i = 0; i < line_points.size(); ++i) {
      if (const double share = line_points[i].share_of(from, end); share > 0)
        means[i] = means[i] + share * numbers;
    }
    from = end;
    before = after;
  }
  // Lobatto's rule overrates the square of the highest mode.
  modes[order] = order / (2.0 * order + 1) * modes[order];
  int tenths = 10;
  const auto blended = [&](std::size_t i) { return means[i] + tenths / 10.0 * (values[i] - means[i]); };
  for (std::size_t i = 0; i < line_points.size(); ++i) {
    const Array<double, max_order + 2> polynomials = legendre_at(line_points[i].at, order);
    for (int n = 0; n <= order; ++n) values[i] = values[i] + polynomials[n] * modes[n];
    while (tenths > 0 && !lamination.are_positive(blended(i) - least_share * means[i], steps[0].medium))
      --tenths;
  }
  std::vector<Medium> media;
  for (std::size_t i = 0; i < line_points.size(); ++i) {
    take_mean_loss(lamination, steps, line_points[i],
                   media.emplace_back(lamination.medium_of(blended(i), steps[0].medium)));
  }
  return media;
}

/// The steps along a path through a cell.
using Profile = std::function<std::vector<Step>(const std::function<CellPoint(double)>&)>;

/// `heights` are those of its corners along the normal. Polynomials resolve equal angles on a half circle
/// over those, and each mean reaches `half` to both sides.
std::vector<Medium> on_simplex(const Lamination& lamination, const Profile& profile,
                               const CellSampler& points, double half, const Topology& topology,
                               std::span<const double> heights) {
  const auto [lowest, highest] = std::minmax_element(heights.begin(), heights.end());
  std::vector<Medium> media;
  for (std::size_t point = 0; point < points.size(); ++point) {
    const CellPoint& place = points.place(point);
    const double at = (std::inner_product(heights.begin(), heights.end(), place.begin(), 0.0) - *lowest) /
                      (*highest - *lowest);
    const double angle = std::acos(1 - 2 * at), from = (1 - std::cos(std::max(0.0, angle - half))) / 2,
                 to = (1 - std::cos(std::min(std::numbers::pi, angle + half))) / 2;
    // A path from the lowest corner to the highest crosses every layer of the cell, as no straight line does.
    const std::vector<Step> steps = profile([&, lowest = lowest, highest = highest](double part) {
      const double height = std::lerp(from, to, part);
      const bool below = height < at;
      return between(place, topology.corners[(below ? lowest : highest) - heights.begin()],
                     (height - at) / (below ? -at : 1 - at));
    });
    // Smooth weights leave less of regular layers than even ones.
    const auto weight_to = [](double part) { return part * part * (3 - 2 * part); };
    Numbers mean{};
    double start = 0;
    for (const auto& [end, medium] : steps)
      mean = mean + (weight_to(end) - weight_to(std::exchange(start, end))) * lamination.numbers_of(medium);
    Medium& medium =
        media.emplace_back(steps.size() == 1 ? steps[0].medium : lamination.medium_of(mean, steps[0].medium));
    take_mean_loss(lamination, steps, {0.5, 0.15, 0.85}, medium);
  }
  return media;
}

std::vector<Medium> on_hexahedron(const Lamination& lamination, const Profile& profile,
                                  const CellSampler& nodes, int order, int axis, const CellPoint& centre) {
  std::vector<LinePoint> line_points;
  const LineRule rule = gauss_lobatto(order);
  for (int i = 0; i <= order; ++i) {
    const double from = i > 0 ? line_points.back().to : 0;
    line_points.push_back({rule.points[i], from, from + rule.weights[i]});
  }
  std::size_t stride = 1;
  while (nodes.place(stride)[1 + axis] == 0) ++stride;
  std::vector<Medium> media(nodes.size());
  for (std::size_t first = 0; first < nodes.size(); ++first) {
    if (nodes.place(first)[1 + axis] != 0) continue;
    // A line on a face takes the medium on its own side of it.
    const std::vector<Step> steps = profile([&](double part) {
      return between(between(nodes.place(first), nodes.place(first + order * stride), part), centre, 1e-7);
    });
    std::size_t node = first;
    for (Medium& medium : with_equal_moments(lamination, steps, line_points))
      media[std::exchange(node, node + stride)] = std::move(medium);
  }
  return media;
}

}  // namespace

std::vector<Medium> averaged_media(const Scene& scene, const std::vector<Material>& materials,
                                   std::size_t cell, const CellSampler& points, int order) {
  const Mesh& mesh = scene.mesh;
  const Jump& jump = *scene.media.jump_in(cell);
  const Lamination lamination(scene.model.equation, mesh.dim,
                              jump.is_directional ? std::optional(jump.normal) : std::nullopt);
  const MediumField field = scene.media.field_in(materials, cell);
  const Material& material = materials[scene.assignment.material(cell)];
  const double size = mean_edge(mesh, cell);
  const Profile profile = [&](const std::function<CellPoint(double)>& path) {
    return steps_along(
        [&](double part) { return field(material.voxel_at(position_of(mesh, cell, path(part)), size)); },
        jump.layers);
  };
  const CellGeometry geometry = straight_geometry(mesh, cell);
  if (mesh.shape(cell) == CellShape::simplex) {
    std::vector<double> heights;
    for (const Index vertex : mesh.vertices_of(cell))
      heights.push_back(dot(mesh.vertices[vertex] - mesh.corner(cell, 0), jump.normal));
    // A narrow mean keeps one jump sharp, and a wide one keeps many from beating with the points.
    const double half = (jump.layers > 2 ? 1.7 : 0.9) * std::numbers::pi / (2 * order + 1);
    return on_simplex(lamination, profile, points, half, mesh.topology(cell), heights);
  }
  // The axis whose lines cross the most of it.
  const auto rise = [&](int axis) {
    const Point& gradient = geometry.gradients[2L * axis];
    return std::abs(dot(gradient, jump.normal)) / dot(gradient, gradient);
  };
  int axis = 0;
  for (int each = 1; each < mesh.dim; ++each) axis = rise(each) > rise(axis) ? each : axis;
  return on_hexahedron(lamination, profile, points, order, axis, mesh.topology(cell).centre);
}

}  // namespace dgwave
