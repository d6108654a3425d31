#include "mesh/submesh.hpp"

namespace dgwave {
namespace {

void make_ascending_set(std::vector<Index>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  numbers.shrink_to_fit();
}

Index number_among(const std::vector<Index>& set, Index number) {
  return static_cast<Index>(std::ranges::lower_bound(set, number) - set.begin());
}

}  // namespace

Submesh submesh_of(const Mesh& whole, const std::vector<Index>& chosen,
                   const std::map<Index, std::vector<Index>>& mortars) {
  std::vector<bool> is_chosen(whole.size());
  for (const Index cell : chosen) is_chosen[cell] = true;
  Submesh sub{{}, chosen, {}};
  for (const Index cell : chosen) {
    for (const Index face : whole.faces_of(cell)) {
      const auto pieces = mortars.find(face);
      for (const Index beyond :
           pieces != mortars.end() ? std::span(pieces->second) : std::span(&whole.neighbours[face], 1)) {
        if (beyond != no_index && !is_chosen[cell_of(beyond)]) sub.cells.push_back(cell_of(beyond));
      }
    }
  }
  if (chosen.empty()) sub.cells = {0};
  make_ascending_set(sub.cells);
  for (const Index cell : sub.cells)
    std::ranges::copy(whole.vertices_of(cell), std::back_inserter(sub.vertices));
  make_ascending_set(sub.vertices);

  Mesh& mesh = sub.mesh;
  mesh.dim = whole.dim;
  mesh.groups = whole.groups;
  mesh.bounds = whole.bounds;
  mesh.curvature = {whole.curvature.order, {}, {}, whole.curvature.stride};
  mesh.vertices = gather(whole.vertices, sub.vertices);
  mesh.cell_numbers = gather(whole.cell_numbers, sub.cells);
  mesh.cell_labels = gather(whole.cell_labels, sub.cells);
  mesh.neighbours.assign(face_slots * sub.cells.size(), no_index);
  mesh.face_labels.resize(mesh.neighbours.size());
  mesh.cells.reserve(sub.cells.size());
  for (const Index cell : sub.cells) {
    for (const Index face : whole.faces_of(cell)) {
      const Index own = link_to(mesh.size(), face_of(face)), beyond = whole.neighbours[face];
      const bool is_cut = beyond != no_index && !is_chosen[cell] && !is_chosen[cell_of(beyond)];
      if (beyond != no_index)
        mesh.neighbours[own] =
            is_cut ? own : link_to(number_among(sub.cells, cell_of(beyond)), face_of(beyond));
      if (!is_cut) mesh.face_labels[own] = whole.face_labels[face];
    }
    for (Index& corner : mesh.cells.emplace_back(whole.cells[cell]))
      corner = corner == no_index ? no_index : number_among(sub.vertices, corner);
    if (whole.curvature.places.empty()) continue;
    const Point* offsets = whole.is_curved(cell) ? whole.curvature.of(cell) : nullptr;
    mesh.curvature.places.push_back(
        offsets != nullptr ? static_cast<Index>(mesh.curvature.offsets.size() / mesh.curvature.stride)
                           : no_index);
    if (offsets != nullptr)
      std::copy_n(offsets, mesh.curvature.stride, std::back_inserter(mesh.curvature.offsets));
  }
  return sub;
}

}  // namespace dgwave
