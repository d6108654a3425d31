#include "mesh/soup/enclosures.hpp"

#include "core/lists.hpp"

namespace dgwave {
namespace {

struct Passage {
  float clearance;
  Index link, beyond;  // a cell's face, and the other cell or the outside
};

/// The least distance from the obstacles along a line whose ends have those. It is rough above `enough`.
double clearance_along(const FacetTree& obstacles, const Point& from, double at_from, const Point& to,
                       double at_to, double enough, int halvings) {
  const double least = std::min(at_from, at_to), assured = (at_from + at_to - norm(to - from)) / 2;
  if (halvings == 0 || assured > std::min(enough, 0.6 * least)) return least;
  const Point middle = 0.5 * (from + to);
  const double here = obstacles.nearest(middle).distance;
  return std::min(clearance_along(obstacles, from, at_from, middle, here, enough, halvings - 1),
                  clearance_along(obstacles, middle, here, to, at_to, enough, halvings - 1));
}

std::vector<Passage> passages_of(const SimplexMesh& mesh, const FacetTree& facets, const FacetTree& obstacles,
                                 const std::vector<double>& clearances, double gap) {
  const Index count = mesh.cells.size(), faces = mesh.dim + 1;
  std::vector<Passage> passages(std::size_t{faces} * count, {-1, 0, 0});
#pragma omp parallel for schedule(dynamic, 1024)
  for (Index cell = 0; cell < count; ++cell) {
    for (int corner = 0; mesh.cells.has(cell) && corner <= mesh.dim; ++corner) {
      const Simplex face = without(mesh.cells[cell].corners, corner);
      const Index beyond = std::min(mesh.cells.find(face, cell), count);
      if (beyond < cell || mesh.walls.find(face) != no_index) continue;
      double clearance = std::min(clearances[cell], clearances[beyond]);
      for (const Index end : {cell, beyond}) {
        if (end == count) continue;
        const Point from = mesh.centre(mesh.cells[end].corners), middle = mesh.centre(face);
        if (facets.blocks(mesh.dim, from, middle)) clearance = -1;
        if (gap > 0 && clearances[end] - norm(middle - from) < gap)
          clearance = std::min(clearance, clearance_along(obstacles, from, clearances[end], middle,
                                                          obstacles.nearest(middle).distance, gap, 4));
      }
      passages[std::size_t{faces} * cell + corner] = {static_cast<float>(std::min(clearance, 1e30)),
                                                      link_to(cell, corner), beyond};
    }
  }
  std::erase_if(passages, [](const Passage& each) { return each.clearance < 0; });
  std::ranges::stable_sort(passages, std::greater(), &Passage::clearance);
  return passages;
}

}  // namespace

Enclosures enclosures_of(const SimplexMesh& mesh, const FacetTree& facets, const FacetTree& obstacles,
                         double gap) {
  const Index outside = mesh.cells.size();
  std::vector<double> peaks(outside + 1, HUGE_VAL), volumes(outside + 1);
#pragma omp parallel for schedule(dynamic, 1024)
  for (Index cell = 0; cell < outside; ++cell) {
    if (!mesh.cells.has(cell)) continue;
    peaks[cell] = obstacles.nearest(mesh.centre(mesh.cells[cell].corners)).distance;
    volumes[cell] = mesh.measure(mesh.cells[cell].corners);
  }
  Enclosures found{sequence<Index>(outside + 1), outside, std::nullopt};
  std::vector<Index>& parents = found.of_cell;
  double largest = 0;
  std::vector<Passage> closed;
  for (const Passage& passage : passages_of(mesh, facets, obstacles, peaks, gap)) {
    const Index here = root_in(parents, cell_of(passage.link)), there = root_in(parents, passage.beyond);
    const Index one = std::min(here, there), other = std::max(here, there);
    if (one == other) continue;
    if (passage.clearance < gap / 2 && std::min(peaks[one], peaks[other]) > 2 * passage.clearance) {
      closed.push_back(passage);
      continue;
    }
    if (other == outside && volumes[one] > largest && peaks[one] > 1.05 * passage.clearance) {
      largest = volumes[one];
      found.opening = mesh.centre(without(mesh.cells[cell_of(passage.link)].corners, face_of(passage.link)));
    }
    parents[one] = other;
    peaks[other] = std::max(peaks[one], peaks[other]);
    volumes[other] += volumes[one];
  }
  // A few flat cells along an edge can look like a space too, but walls do not enclose them.
  std::vector<double> walled(outside + 1);
  for (Index wall = 0; wall < mesh.walls.size() && !closed.empty(); ++wall) {
    for (const Index cell : mesh.cells.star(mesh.walls[wall].corners))
      walled[root_in(parents, cell)] += norm(mesh.area_vector(mesh.walls[wall].corners));
  }
  walled[outside] = HUGE_VAL;
  for (const Passage& passage : closed) {
    const double area =
        norm(mesh.area_vector(without(mesh.cells[cell_of(passage.link)].corners, face_of(passage.link))));
    for (const Index cell : {Index{cell_of(passage.link)}, passage.beyond})
      walled[root_in(parents, cell)] -=
          root_in(parents, cell_of(passage.link)) != root_in(parents, passage.beyond) ? 2 * area : 0;
  }
  for (const Passage& passage : closed) {
    const Index here = root_in(parents, cell_of(passage.link)), there = root_in(parents, passage.beyond);
    if (here != there && std::min(walled[here], walled[there]) < 0)
      parents[walled[here] < walled[there] ? here : there] = walled[here] < walled[there] ? there : here;
  }
  for (Index cell = 0; cell < outside; ++cell) parents[cell] = root_in(parents, cell);
  return found;
}

}  // namespace dgwave
