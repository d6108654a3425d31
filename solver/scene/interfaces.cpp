#include "solver/scene/interfaces.hpp"

#include "mesh/following.hpp"
#include "mesh/mortars.hpp"

namespace dgwave {
namespace {

/// The part of the way at which it lies.
std::optional<double> severe_jump_between(const Point& from, const Point& to, const MediumField& medium) {
  const auto at = [&](double part) { return medium(from + part * (to - from)); };
  // An interface that only touches the ends does not count.
  constexpr double margin = 1e-6;
  const Medium first = at(margin), last = at(1 - margin);
  if (contrast(first, last) <= severe_contrast) return std::nullopt;
  // A grid's ramp is even in the values, not in their logarithms.
  const auto distance = [&](const Medium& a, const Medium& b) {
    return std::abs(a.inertia - b.inertia) / (first.inertia + last.inertia) +
           std::abs(a.speeds.back() - b.speeds.back()) / (first.speeds.back() + last.speeds.back());
  };
  double low = margin, high = 1 - margin;
  while (high - low > 1e-13) {
    const Medium here = at((low + high) / 2);
    (distance(here, first) < distance(here, last) ? low : high) = (low + high) / 2;
  }
  // A ramp that is still rising at the nearer end lies across that vertex already.
  const bool on_ramp = low < 0.5 ? distance(first, at(1e-3)) > 1e-3 * distance(first, last)
                                 : distance(last, at(1 - 1e-3)) > 1e-3 * distance(first, last);
  const bool abrupt =
      !on_ramp && distance(at(std::max(margin, low - 0.15)), at(std::min(1 - margin, high + 0.15))) >
                      0.7 * distance(first, last);
  return abrupt ? std::optional(low) : std::nullopt;
}

}  // namespace

std::optional<Mesh> mesh_following_jumps(const Model& model, const Mesh& mesh,
                                         const std::vector<Point>& periods) {
  if (std::ranges::none_of(model.materials, [](const Material& each) { return each.varying != nullptr; }) ||
      !mesh.curvature.places.empty() || !mortars_of(mesh).empty())
    return std::nullopt;
  const PmlRegion pml(model, mesh, periods);
  const Assignment assignment(model, mesh, pml);
  const std::vector<Bounds> known = sampled_bounds(model, mesh, pml);
  const auto cross = [&](const Mesh& of) {
    Crossings crossings;
    with_materials(model, of.size(), [&](std::size_t cell, const std::vector<Material>& materials) {
      const Index material = assignment.material_of_label(of.cell_labels[cell]);
      if (!materials[material].varying) return;
      const MediumField field = [&, size = mean_edge(of, cell)](const Point& point) {
        return materials[material].at(materials[material].voxel_at(known[material].nearest(point), size));
      };
      // Just inside, since a medium may be anything on the faces that it is meshed with.
      const Point centre = cell_centre(of, cell);
      std::vector<Medium> corners;
      for (const Index vertex : of.vertices_of(cell))
        corners.push_back(field(of.vertices[vertex] + 1e-6 * (centre - of.vertices[vertex])));
      for (const auto& [a, b] : of.topology(cell).edges) {
        if (contrast(corners[a], corners[b]) <= severe_contrast) continue;
        const auto [low, high] = std::minmax(of.cells[cell][a], of.cells[cell][b]);
        const std::optional<double> part = severe_jump_between(of.vertices[low], of.vertices[high], field);
#pragma omp critical
        if (part) {
          // Two materials may place it differently.
          double& kept = crossings.try_emplace({low, high}, *part).first->second;
          kept = std::min(kept, *part);
        }
      }
    });
    return crossings;
  };
  int order = model.order;
  for (const int each : orders_by_label(model, mesh)) order = std::max(order, each);
  // A solid's PML can grow where the two shapes meet in it.
  const bool one_shape = model.pml && model.equation == Equation::elastic;
  return following_interface(mesh, cross,
                             order > max_simplex_order ? Splitting::none
                             : one_shape               ? Splitting::all
                                                       : Splitting::near_interface);
}

}  // namespace dgwave
