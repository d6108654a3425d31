#include "mesh/editing/widening.hpp"

#include <map>

#include "mesh/editing/improvement.hpp"

namespace dgwave {
namespace {

/// By vertex: how fast the area of each label's knife edges grows as the vertex moves. That is zero within a
/// plane, and at a knife edge it points outwards in the panel's own plane.
std::map<Index, std::pair<Index, Point>> growth_at_knife_edges(const SimplexMesh& mesh) {
  std::map<Index, std::pair<Index, Point>> growth;
  for (Index vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
    const std::span walls = mesh.walls.at(vertex);
    if (walls.empty() || mesh.vertices[vertex].is_pinned) continue;
    Point sum{};
    double all = 0;
    for (const Index wall : walls) {
      const auto& [corners, label, is_fixed] = mesh.walls[wall];
      const Simplex ridge =
          without(corners, static_cast<int>(std::ranges::find(corners, vertex) - corners.begin()));
      const Point along =
          mesh.dim == 2 ? Point{0, 0, 1} : mesh.vertices[ridge[1]].at - mesh.vertices[ridge[0]].at;
      const Point away = cross(cross(along, mesh.vertices[vertex].at - mesh.vertices[ridge[0]].at), along);
      const double rate = static_cast<double>(mesh.cells.star(corners).size()) * norm(along) / (mesh.dim - 1);
      sum = sum + rate / norm(away) * away;
      all += label == mesh.walls[walls.front()].tag ? rate : HUGE_VAL;
    }
    // At the edge of something thick, the pull lies far from the planes of the faces.
    const auto is_flat = [&](Index wall) {
      const Point normal = mesh.area_vector(mesh.walls[wall].corners);
      return std::abs(dot(normal, sum)) < 0.75 * norm(normal) * norm(sum);
    };
    if (norm(sum) > 0.15 * all && std::ranges::all_of(walls, is_flat))
      growth[vertex] = {mesh.walls[walls.front()].tag, sum};
  }
  return growth;
}

double least_inradius(const SimplexMesh& mesh, Index vertex) {
  double least = HUGE_VAL;
  for (const Index cell : mesh.cells.at(vertex))
    least = std::min(least, inradius_of(mesh, mesh.cells[cell].corners));
  return least;
}

}  // namespace

void widen_thin_walls(SimplexMesh& mesh, const std::vector<double>& areas, double limit) {
  constexpr int rounds = 4;
  const std::map<Index, std::pair<Index, Point>> growth = growth_at_knife_edges(mesh);
  std::map<Index, double> rates, floors;
  for (const auto& [vertex, own] : growth) {
    rates[own.first] += norm(own.second);
    floors[vertex] = std::min(0.85 * least_inradius(mesh, vertex), 0.1 * mesh.vertices[vertex].size);
  }
  for (int round = 0; round < rounds; ++round) {
    const std::vector<double> now = wall_areas(mesh);
    for (const auto& [vertex, own] : growth) {
      const auto& [label, way] = own;
      const double lack = areas[label] - now[label];
      if (lack < 0.005 * areas[label]) continue;
      const Point from = mesh.vertices[vertex].at;
      mesh.vertices[vertex].at = from + std::min(lack / rates[label], limit / rounds) / norm(way) * way;
      if (least_inradius(mesh, vertex) < floors[vertex]) mesh.vertices[vertex].at = from;
    }
  }
}

}  // namespace dgwave
