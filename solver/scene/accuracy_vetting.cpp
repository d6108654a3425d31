#include "solver/scene/accuracy_vetting.hpp"

#include "solver/scene/cell_sizes.hpp"

namespace dgwave {
namespace {

/// The first of all ranks' findings.
struct FirstFinding {
  Distribution::Key place{HUGE_VAL};
  std::string text{};

  [[nodiscard]] std::string of_all(const Mesh& mesh) const { return mesh.distribution.least(place, text); }
  void refuse_if_any(const Mesh& mesh) const {
    if (const std::string first = of_all(mesh); !first.empty()) refuse("accuracy", "{}", first);
  }
};

void vet_media(const Mesh& mesh, const SizeLimits& limits, const std::vector<double>& sizes,
               const std::vector<bool>& between, const Orders& orders, std::vector<Warning>& warnings) {
  FirstFinding fatal, other;
  for (std::size_t cell = 0; cell < mesh.size() && fatal.text.empty(); ++cell) {
    FirstFinding& first = between[cell] ? fatal : other;
    if (!mesh.owns(cell) || !first.text.empty() ||
        sizes[cell] < 2.2 * limits.largest_for_medium(cell, orders[cell]))
      continue;
    first = {{1.0 * mesh.distribution.number(cell)},
             fmt::format("the medium changes too abruptly within {} for this error. Let the mesh follow the "
                         "interface, smooth the medium, or give a smaller `mesh.size`.",
                         describe_cell(mesh, cell))};
  }
  fatal.refuse_if_any(mesh);
  if (const std::string text = other.of_all(mesh);
      !text.empty() && (warnings.empty() || warnings.back().key != "accuracy"))
    warnings.push_back({"accuracy", text});
}

void vet_edges(const Mesh& mesh, const SizeLimits& limits, const Orders& orders) {
  FirstFinding first;
  for (const SharpEdge& edge : limits.edges()) {
    const double largest = limits.largest_at(edge, orders[edge.cells.front()]);
    if (!mesh.owns(edge.cells.front()) || size_at(edge, mesh) < 2 * edge_slack * largest) continue;
    first = {{edge.from[0], edge.from[1], edge.from[2], 1.0 * mesh.distribution.number(edge.cells.front())},
             fmt::format(
                 "waves bend around a sharp edge at {}, so the elements there may measure only {:.3g} m, and "
                 "they have {:.3g} m. Refine the mesh there, or allow a larger error.",
                 format_point(edge.from, mesh.dim), largest, size_at(edge, mesh))};
    break;
  }
  first.refuse_if_any(mesh);
}

void vet_near_fields(const Mesh& mesh, const SizeLimits& limits, const std::vector<double>& sizes,
                     const Orders& orders) {
  const Locator locator(mesh);
  FirstFinding first;
  for (std::size_t i = 0; i < limits.near_fields().size() && first.text.empty(); ++i) {
    const SizeLimits::NearField& source = limits.near_fields()[i];
    for (const Location& at : locator.locate(source.position)) {
      const double largest = limits.largest_at(source, orders[at.cell]);
      if (!mesh.owns(at.cell) || sizes[at.cell] < 1.4 * largest) continue;
      first = {{static_cast<double>(i), 1.0 * mesh.distribution.number(at.cell)},
               fmt::format(
                   "a receiver lies {:.3g} m from the source at {}, so the elements there may measure only "
                   "{:.3g} m, and they have {:.3g} m. Refine the mesh there, or move the receiver.",
                   source.distance, format_point(source.position, mesh.dim), largest, sizes[at.cell])};
      break;
    }
  }
  first.refuse_if_any(mesh);
}

}  // namespace

void vet_accuracy(const Scene& scene, const std::vector<Drive>& drives, const Orders& orders,
                  std::vector<Warning>& warnings) {
  const Mesh& mesh = scene.mesh;
  const SizeLimits limits(scene, drives);
  const std::vector<double> sizes = smoothed_sizes(mesh);
  const auto excess = [&](std::size_t cell) { return limits.excess(cell, orders[cell], sizes[cell]); };
  const std::vector<bool> between = cells_between(scene, limits, sizes);
  const auto is_between = [&](std::size_t cell) { return between[cell]; };
  const auto finding = [&](const auto& counts) {
    std::size_t worst = 0;
    double most = 0;
    for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
      if (!mesh.is_added(cell) && mesh.owns(cell) && counts(cell) && excess(cell) > most)
        std::tie(most, worst) = std::pair(excess(cell), cell);
    }
    return mesh.distribution.least(
        {-most, 1.0 * mesh.distribution.number(worst)},
        fmt::format("{} has a size of {:.3g} m, where order {} allows {:.3g} m", describe_cell(mesh, worst),
                    sizes[worst], int{orders[worst]}, limits.largest_like(worst, orders[worst])));
  };
  const auto all = [](std::size_t /*cell*/) { return true; };
  if (mean_over(mesh, is_between, excess) > 2 * mesh_slack)
    refuse("accuracy",
           "the mesh is too coarse for this error: {}. Refine it, leave its size and order to `accuracy`, or "
           "allow a larger error.",
           finding(is_between));
  if (mean_over(mesh, all, excess) > 2 * mesh_slack)
    warnings.push_back(
        {"accuracy",
         fmt::format("waves that pass away from the sources and receivers will miss this error: {}.",
                     finding(all))});
  vet_media(mesh, limits, sizes, between, orders, warnings);
  vet_edges(mesh, limits, orders);
  vet_near_fields(mesh, limits, sizes, orders);
}

}  // namespace dgwave
