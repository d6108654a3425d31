#include "mesh/editing/widening.hpp"

#include <map>
#include <optional>

namespace dgwave {
namespace {

/// How fast the area of a label grows as a vertex moves. That is zero within a surface; at a knife edge or at
/// a border with another label it points outwards. None if moving would bend the walls instead.
std::optional<Point> growth_at(const SimplexMesh& mesh, Index vertex, Index label) {
  Point sum{};
  double all = 0;
  const std::span walls = mesh.walls.at(vertex);
  for (const Index wall : walls) {
    const Simplex& corners = mesh.walls[wall].corners;
    if (mesh.walls[wall].tag != label) continue;
    const Simplex ridge =
        without(corners, static_cast<int>(std::ranges::find(corners, vertex) - corners.begin()));
    const Point along =
        mesh.dim == 2 ? Point{0, 0, 1} : mesh.vertices[ridge[1]].at - mesh.vertices[ridge[0]].at;
    const Point away = cross(cross(along, mesh.vertices[vertex].at - mesh.vertices[ridge[0]].at), along);
    const double rate = static_cast<double>(mesh.cells.star(corners).size()) * norm(along) / (mesh.dim - 1);
    sum = sum + rate / norm(away) * away;
    all += rate;
  }
  const auto tilt = [&](Index wall) {
    const Point normal = mesh.area_vector(mesh.walls[wall].corners);
    return dot(normal, sum) / dot(normal, normal) * normal;
  };
  for (const Index wall : walls) sum = sum - (mesh.walls[wall].tag != label ? tilt(wall) : Point{});
  // At the edge of something thick, the pull lies far from the planes of the faces.
  const auto stays_flat = [&](Index wall) {
    return norm(tilt(wall)) < (mesh.walls[wall].tag == label ? 0.75 : 0.02) * norm(sum);
  };
  return norm(sum) > 0.15 * all && std::ranges::all_of(walls, stays_flat) ? std::optional(sum) : std::nullopt;
}

double least_inradius(const SimplexMesh& mesh, Index vertex) {
  double least = HUGE_VAL;
  for (const Index cell : mesh.cells.at(vertex))
    least = std::min(least, inradius_of(mesh, mesh.cells[cell].corners));
  return least;
}

}  // namespace

void restore_areas(SimplexMesh& mesh, const std::vector<double>& areas, double limit) {
  constexpr int rounds = 4;
  constexpr double negligible = 0.01;
  std::map<Index, double> floors;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> lacks = wall_areas(mesh), rates(areas.size());
    lacks.resize(areas.size());
    for (std::size_t label = 0; label < areas.size(); ++label)
      lacks[label] = areas[label] > 0 ? 1 - lacks[label] / areas[label] : 0;
    std::vector<std::tuple<Index, Index, Point>> moves;
    for (Index vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
      const std::span walls = mesh.walls.at(vertex);
      if (walls.empty() || mesh.vertices[vertex].is_pinned) continue;
      const Index label =
          mesh.walls[std::ranges::max(walls, {}, [&](Index wall) { return lacks[mesh.walls[wall].tag]; })]
              .tag;
      const std::optional<Point> way =
          lacks[label] > negligible ? growth_at(mesh, vertex, label) : std::nullopt;
      if (!way) continue;
      moves.emplace_back(vertex, label, *way);
      rates[label] += norm(*way);
      floors.try_emplace(vertex,
                         std::min(0.9 * least_inradius(mesh, vertex), 0.2 * mesh.vertices[vertex].size));
    }
    for (const auto& [vertex, label, way] : moves) {
      const Point from = mesh.vertices[vertex].at;
      mesh.vertices[vertex].at =
          from + std::min(lacks[label] * areas[label] / rates[label], limit / rounds) / norm(way) * way;
      if (least_inradius(mesh, vertex) < floors[vertex]) mesh.vertices[vertex].at = from;
    }
  }
}

}  // namespace dgwave
