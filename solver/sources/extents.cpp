#include "solver/sources/extents.hpp"

#include <numbers>

#include "mesh/parts.hpp"
#include "solver/element/quadrature.hpp"
#include "solver/space/points.hpp"

namespace dgwave {

namespace {

/// With its added cells as its own, so that points are found in them.
Mesh with_added_cells(Mesh mesh) {
  std::ranges::fill(mesh.cell_numbers, 1);
  for (const Point& vertex : mesh.vertices) mesh.bounds.include(vertex);
  mesh.bounds = merged_bounds(mesh.distribution, mesh.bounds);
  return mesh;
}

Extent continued(Extent extent, const Bounds& own, const Bounds& whole) {
  for (Point& edge : extent.edges) {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(edge[axis]) < (1 - 1e-12) * norm(edge)) continue;
      const double margin = 1e-6 * own.extent()[axis];
      const auto [low, high] = std::minmax({extent.origin[axis], extent.origin[axis] + edge[axis]});
      extent.origin[axis] = low < own.min[axis] + margin ? whole.min[axis] : low;
      edge[axis] = (high > own.max[axis] - margin ? whole.max[axis] : high) - extent.origin[axis];
    }
  }
  return extent;
}

/// The length of the panels for a line or a sheet, from the cells that `is_near`.
double panel_for(const Mesh& mesh, bool is_line, const std::function<bool(const Point&, double)>& is_near) {
  constexpr double most_grading = 8;
  double least = HUGE_VAL, most = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (!is_near(cell_centre(mesh, cell), norm(cell_bounds(mesh, cell).extent()))) continue;
    double edge = HUGE_VAL;
    for (const auto& [from, to] : mesh.topology(cell).edges)
      edge = std::min(edge, norm(mesh.corner(cell, to) - mesh.corner(cell, from)));
    least = std::min(least, edge);
    most = std::max(most, edge);
  }
  least = mesh.distribution.min(least);
  return std::max(least, mesh.distribution.max(most) / most_grading) / (is_line ? 4 : 1.5);
}

/// From 0 to 1, with weights that sum to the length.
LineRule panelled_rule(const Space& space, double length, double panel) {
  constexpr double most_panels = 1e6;
  const LineRule one = gauss_legendre(space.highest_order() + 1);
  const int panels = static_cast<int>(std::clamp(std::ceil(length / panel), 1.0, most_panels));
  LineRule rule;
  for (int i = 0; i < panels; ++i) {
    for (std::size_t k = 0; k < one.points.size(); ++k) {
      rule.points.push_back((i + one.points[k]) / panels);
      rule.weights.push_back(length * one.weights[k] / panels);
    }
  }
  return rule;
}

void limit_points(const std::array<LineRule, 2>& rules, std::size_t copies, const std::string& key) {
  constexpr double most_points = 2e7;
  const double count =
      static_cast<double>(copies * rules[0].points.size()) * static_cast<double>(rules[1].points.size());
  if (count > most_points)
    refuse(key,
           "it crosses so many elements that it takes {:.2g} points; the limit is {:.0e}. Check its size, or "
           "mesh it as a surface.",
           count, most_points);
}

/// Lengths along the surface from an element's middle, and the area that each point stands for.
std::vector<std::array<double, 3>> points_on(const Transducer& transducer, const Space& space, double panel,
                                             const std::string& key) {
  const auto [width, height] = transducer.half_size;
  const bool is_polar = transducer.is_round && space.mesh.dim == 3;
  const std::array rules{panelled_rule(space, is_polar ? width : 2 * width, panel),
                         space.mesh.dim == 2
                             ? LineRule{{0.5}, {1}}
                             : panelled_rule(space, (is_polar ? std::numbers::pi : 2) * height, panel)};
  limit_points(rules, transducer.elements.size(), key);
  std::vector<std::array<double, 3>> points;
  for (std::size_t i = 0; i < rules[0].points.size(); ++i) {
    const double part = rules[0].points[i], radius = part * width, angle = transducer.curvature * radius;
    const std::size_t count =
        is_polar ? 4 * static_cast<std::size_t>(2 + part * static_cast<double>(rules[1].points.size()) / 2)
                 : rules[1].points.size();
    for (std::size_t j = 0; j < count; ++j) {
      const double turn = 2 * std::numbers::pi / static_cast<double>(count),
                   around = turn * (static_cast<double>(j) + 0.5);
      points.push_back(is_polar
                           ? std::array{radius * std::cos(around), radius * std::sin(around),
                                        rules[0].weights[i] * turn *
                                            (angle > 0 ? std::sin(angle) / transducer.curvature : radius)}
                           : std::array{(2 * part - 1) * width, (2 * rules[1].points[j] - 1) * height,
                                        rules[0].weights[i] * rules[1].weights[j]});
    }
  }
  return points;
}

/// The unit normal into the mesh of a wall that a sheet lies on; else zero.
Point wall_beneath(const Space& space, const Location& at, const Point& normal) {
  for (const Index face : space.mesh.faces_of(at.cell)) {
    if (!space.mesh.is_boundary(face) || space.is_open(face) ||
        space.mesh.topology(at.cell).height(at.place, face_of(face)) > Locator::tolerance)
      continue;
    const Point inward = inward_at(space.mesh, face);
    if (std::abs(dot(inward, normal)) > 0.99 * norm(inward)) return normalised(inward);
  }
  return {};
}

}  // namespace

void for_points_of(Extent extent, const Space& space, const std::string& key, const ExtentVisitor& visit) {
  std::optional<Mesh> whole;
  std::optional<Locator> in_whole;
  if (space.mesh.distribution.any(std::ranges::count(space.mesh.cell_numbers, 0) > 0))
    in_whole.emplace(whole.emplace(with_added_cells(space.mesh)));
  const Mesh& mesh = whole ? *whole : space.mesh;
  extent = continued(std::move(extent), space.mesh.bounds, mesh.bounds);
  const bool is_line = extent.edges.size() == 1;
  const double panel = panel_for(mesh, is_line, [&](const Point& centre, double size) {
    return norm(extent.nearest(centre) - centre) <= size;
  });
  const std::array rules{
      panelled_rule(space, norm(extent.edges.front()), panel),
      is_line ? LineRule{{0}, {1}} : panelled_rule(space, norm(extent.edges.back()), panel)};
  limit_points(rules, 1, key);
  for (std::size_t i = 0; i < rules[0].points.size(); ++i) {
    for (std::size_t j = 0; j < rules[1].points.size(); ++j) {
      const std::vector<Location> touching =
          (in_whole ? *in_whole : space.locator)
              .locate(extent.origin + rules[0].points[i] * extent.edges.front() +
                      rules[1].points[j] * extent.edges.back());
      for (const Location& at : touching)
        visit(at, rules[0].weights[i] * rules[1].weights[j] / static_cast<double>(touching.size()));
    }
  }
}

void for_points_of(const Transducer& transducer, const Space& space, const std::string& key,
                   const TransducerVisitor& visit) {
  const Mesh& mesh = space.mesh;
  Bounds middles;
  for (const Transducer::Element& element : transducer.elements) middles.include(element.position);
  const double reach = std::hypot(transducer.half_size[0], transducer.half_size[1]);
  const double panel = panel_for(mesh, mesh.dim == 2, [&](const Point& centre, double size) {
    return norm(middles.nearest(centre) - centre) <= reach + size;
  });
  const std::vector<std::array<double, 3>> points = points_on(transducer, space, panel, key);
  const auto position_of_point = [&](std::size_t i) {
    const auto& [u, v, area] = points[i % points.size()];
    const auto [position, normal] = transducer.point_at(transducer.elements[i / points.size()], u, v);
    return position;
  };
  const auto refuse_point = [&](std::size_t i) {
    const auto line = transducer.elements[i / points.size()].line;
    refuse(key, "a part of the transducer{} at {} lies outside the mesh. Move it, or enlarge the mesh.",
           line > 0 ? fmt::format(" on line {}", line) : "", format_point(position_of_point(i), mesh.dim));
  };
  const bool is_whole = mesh.distribution.is_whole();
  if (const auto lost = first_outside(
          mesh, space.locator, is_whole ? 0 : transducer.elements.size() * points.size(), position_of_point))
    refuse_point(*lost);
  for (std::size_t number = 0; const Transducer::Element& element : transducer.elements) {
    for (const auto& [u, v, area] : points) {
      const auto [position, normal] = transducer.point_at(element, u, v);
      const std::vector<Location> touching = space.locator.locate(position);
      if (touching.empty() && is_whole) refuse_point(number);
      ++number;
      for (const Location& at : touching) {
        const Medium medium = space.media.at(space.model.materials, at.cell, position);
        // On a wall, half the volume and a force send the wave forwards, whatever the wall reflects.
        const Point inward = wall_beneath(space, at, normal);
        const double force = area * element.pressure / static_cast<double>(touching.size());
        visit(
            element, at,
            {normal, (inward == Point{} ? 2 : 1) * force / (medium.inertia * medium.speeds[0] * medium.index),
             force * inward});
      }
    }
  }
}

}  // namespace dgwave
