#include "mesh/editing/peeling.hpp"

namespace dgwave {

bool peel_flat_cells(SimplexMesh& mesh, double inradius) {
  bool peeled = false;
  for (Index cell = 0; cell < mesh.cells.size(); ++cell) {
    const auto [corners, region, is_fixed] = mesh.cells[cell];
    if (!mesh.cells.has(cell) || is_fixed ||
        inradius_of(mesh, corners) > std::min(inradius, 0.06 * mesh.vertices[corners[0]].size))
      continue;
    double open = 0;  // less the area of its walls
    std::pair<double, Index> largest{0, 0};
    for (int corner = 0; corner <= mesh.dim; ++corner) {
      const Simplex face = without(corners, corner);
      const Index wall = mesh.walls.find(face), beyond = mesh.cells.find(face, cell);
      const double area = norm(mesh.area_vector(face));
      open += wall == no_index ? area : -1.2 * area;
      if (wall == no_index) continue;
      largest = std::max(largest, {area, mesh.walls[wall].tag});
      // Between two regions, or where waves may pass a group's faces, it would leave a hole.
      if (mesh.walls[wall].is_fixed || (beyond != no_index && !mesh.walls_are_closed)) open = HUGE_VAL;
    }
    if (open > 0) continue;
    mesh.cells.remove(cell);
    peeled = true;
    for (int corner = 0; corner <= mesh.dim; ++corner) {
      const Simplex face = without(corners, corner);
      const Index wall = mesh.walls.find(face);
      if (wall == no_index) mesh.walls.add({face, largest.second});
      if (wall != no_index && mesh.cells.find(face) == no_index) mesh.walls.remove(wall);
    }
  }
  return peeled;
}

}  // namespace dgwave
