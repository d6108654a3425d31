#include "solver/scene/sizes.hpp"

namespace dgwave {
namespace {

/// The pieces of a straight edge come in turn, and become one.
void add_joined(const Refinement& piece, std::vector<Refinement>& all) {
  const auto before = std::find_if(all.rbegin(), all.rend(), [&](const Refinement& other) {
    const Point a = other.to - other.from, b = piece.to - piece.from;
    return other.to == piece.from && std::abs(other.size / piece.size - 1) < 0.1 &&
           dot(a, b) > (1 - 1e-9) * norm(a) * norm(b);
  });
  if (before == all.rend()) return all.push_back(piece);
  before->to = piece.to;
}

SizeChoice choose(const Scene& scene, const SizeLimits& limits, std::optional<int> free_order,
                  decltype(&SizeLimits::largest) limit) {
  const Mesh& mesh = scene.mesh;
  const std::vector<int> given = orders_by_label(scene.model, mesh);
  const auto order_of = [&](Index label) {
    return given[label] > 0 ? given[label] : free_order.value_or(limits.design_order());
  };
  const Distribution& distribution = mesh.distribution;
  SizeChoice choice{std::vector(scene.model.materials.size(), HUGE_VAL), {}};
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    double& size = choice.sizes[scene.assignment.material(cell)];
    const double for_waves = (limits.*limit)(cell, order_of(mesh.cell_labels[cell]));
    // No size resolves a jump, so the medium may take only so much.
    const double for_medium = limits.largest_for_medium(cell, order_of(mesh.cell_labels[cell]));
    size = std::min(size, std::clamp(for_medium, for_waves / (mesh.dim == 3 ? 4 : 12), for_waves));
  }
  for (double& size : choice.sizes) size = distribution.min(size);
  const auto label_of = [&](std::size_t cell) { return mesh.cell_labels[cell]; };
  const std::vector<double> labels = limits.at_near_fields(Locator(mesh), label_of);
  const Index first_label = distribution.ask(0, label_of);
  for (auto found = labels.begin(); const SizeLimits::NearField& source : limits.near_fields()) {
    // A point may lie outside a coarse mesh of a curved geometry.
    const Index label = *found < 0 ? first_label : static_cast<Index>(*found);
    ++found;
    if (limits.largest_at(source, order_of(label)) > choice.sizes[scene.assignment.material_of_label(label)])
      continue;
    const int order = given[label] > 0 ? given[label] : limits.near_order(source);
    double size = limits.largest_at(source, order);
    if (source.clearance > source.distance) {
      // Refining around the source would put simplices there. Where that is much of the mesh, all bricks
      // shrink.
      const Point extent = mesh.bounds.extent();
      if (16 * std::pow(source.distance, 3) > extent[0] * extent[1] * extent[2]) {
        for (double& each : choice.sizes) each = std::min(each, size);
        continue;
      }
      size *= source.distance / source.clearance;
    }
    const auto serves = [&](const Refinement& other) { return other.size_at(source.position) < 1.2 * size; };
    if (std::ranges::none_of(choice.refinements, serves))
      choice.refinements.push_back({source.position, source.position, size, source.distance});
  }
  struct EdgeRefinement {
    Refinement piece;
    Index cell;
  };
  std::vector<EdgeRefinement> pieces;
  for (const SharpEdge& edge : limits.edges()) {
    const Index cell = edge.cells.front();
    const double size = limits.largest_at(edge, order_of(mesh.cell_labels[cell]));
    if (mesh.owns(cell) && size < choice.sizes[scene.assignment.material(cell)])
      pieces.push_back({{edge.from, edge.to, size, edge.bulge}, distribution.number(cell)});
  }
  pieces = distribution.joined(std::move(pieces));
  std::ranges::stable_sort(pieces, {},
                           [](const EdgeRefinement& each) { return std::pair(each.piece.from, each.cell); });
  for (const EdgeRefinement& each : pieces) add_joined(each.piece, choice.refinements);
  return choice;
}

}  // namespace

SizeChoice choose_sizes(const Scene& scene, const SizeLimits& limits, std::optional<int> free_order) {
  return choose(scene, limits, free_order, &SizeLimits::largest);
}

SizeChoice choose_widths(const Scene& scene, const SizeLimits& limits) {
  return choose(scene, limits, {}, &SizeLimits::widest);
}

}  // namespace dgwave
