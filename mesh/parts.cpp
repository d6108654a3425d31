#include "mesh/parts.hpp"

#include <bit>
#include <map>

#include "core/lists.hpp"
#include "mesh/geometry.hpp"
#include "mesh/mortars.hpp"
#include "mesh/ordering.hpp"

namespace dgwave {
namespace {

/// Of things at those points, without their numbers. Ranks find the same point for a thing, to the bit.
Distribution distribution_of(const std::vector<Point>& points, const Tiling& tiling, World& world) {
  Distribution found{&world, world.info().rank, world.info().ranks};
  found.sent.resize(found.ranks);
  found.received.resize(found.ranks);
  std::vector<std::vector<Point>> asked(found.ranks);
  std::vector<Index> own;
  for (Index i = 0; i < points.size(); ++i) {
    const int owner = found.owners.emplace_back(tiling.owners[tiling.tile_of(points[i])]);
    (owner == found.rank ? own : found.received[owner]).push_back(i);
    if (owner != found.rank) asked[owner].push_back(points[i]);
  }
  const auto point_of = [&](Index i) -> const std::array<double, 3>& { return points[i]; };
  std::ranges::sort(own, {}, point_of);
  for (int other = 0; const std::vector<Point>& list : found.trade(std::move(asked))) {
    for (const std::array<double, 3>& point : list) {
      const auto match = std::ranges::lower_bound(own, point, {}, point_of);
      if (match == own.end() || point_of(*match) != point)
        fail("the ranks generated different meshes. Check that all see the same input files");
      found.sent[other].push_back(*match);
    }
    ++other;
  }
  found.whole_count = found.count(own.size());
  return found;
}

/// Cells that follow each other in the whole.
struct CellRun {
  std::size_t first, count;
  std::vector<Index> own;
};

/// Halves each as spatial_order does.
std::vector<CellRun> halves_of(const std::vector<CellRun>& runs, const std::vector<Point>& centres,
                               const Distribution& distribution) {
  std::vector<Bounds> bounds(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const Index cell : runs[i].own) bounds[i].include(centres[cell]);
  }
  bounds = distribution.merged(std::move(bounds),
                               [](std::vector<Bounds>& earlier, const std::vector<Bounds>& later) {
                                 for (std::size_t i = 0; i < earlier.size(); ++i) earlier[i].unite(later[i]);
                               });
  const auto key_of = [&](std::size_t run, Index cell) {
    const Point extent = bounds[run].extent(), &centre = centres[cell];
    return Distribution::Key{centre[std::ranges::max_element(extent) - extent.begin()], centre[0], centre[1],
                             centre[2]};
  };
  std::vector<std::vector<Distribution::Key>> keys(runs.size());
  std::vector<std::size_t> cuts;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const Index cell : runs[i].own) keys[i].push_back(key_of(i, cell));
    cuts.push_back(std::bit_floor(runs[i].count - 1));
  }
  const std::vector<Distribution::Key> pivots = distribution.nth_of_each(std::move(keys), cuts);
  std::vector<CellRun> halves;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    halves.push_back({runs[i].first, cuts[i], {}});
    halves.push_back({runs[i].first + cuts[i], runs[i].count - cuts[i], {}});
    for (const Index cell : runs[i].own)
      halves[2 * i + (key_of(i, cell) < pivots[i] ? 0 : 1)].own.push_back(cell);
  }
  return halves;
}

/// Gives the own cells their places in the spatial_order of all. The ranks halve the mesh together until a
/// run is no longer than a part, and then one rank orders each.
void number_cells(const std::vector<Point>& centres, Distribution& distribution) {
  std::vector<CellRun> runs{{0, distribution.whole_count, {}}}, short_runs;
  for (Index cell = 0; cell < centres.size(); ++cell) {
    if (distribution.owns(cell)) runs[0].own.push_back(cell);
  }
  while (!runs.empty()) {
    for (CellRun& half : halves_of(std::exchange(runs, {}), centres, distribution))
      (half.count * distribution.ranks > distribution.whole_count ? runs : short_runs)
          .push_back(std::move(half));
  }
  struct Item {
    Point centre;
    std::size_t number;  // of its run's first, and then its own
    Index cell;
  };
  std::vector<std::vector<Item>> items(distribution.ranks);
  for (const CellRun& run : short_runs) {
    for (const Index cell : run.own)
      items[distribution.slice_holding(run.first)].push_back({centres[cell], run.first, cell});
  }
  items = distribution.trade(std::move(items));
  std::map<std::size_t, std::vector<Item*>> by_run;
  for (std::vector<Item>& list : items) {
    for (Item& item : list) by_run[item.number].push_back(&item);
  }
  for (const auto& [first, members] : by_run) {
    const std::vector<Point> points = transformed(members, &Item::centre);
    for (std::size_t number = first; const Index member : spatial_order(points))
      members[member]->number = number++;
  }
  distribution.numbers.resize(centres.size());
  for (const std::vector<Item>& list : distribution.trade(std::move(items))) {
    for (const Item& item : list) distribution.numbers[item.cell] = static_cast<Index>(item.number);
  }
}

/// By rank. Only a stored mesh needs their numbers.
void number_vertices(Distribution& distribution) {
  const std::vector<std::uint64_t> counts =
      distribution.world->share(std::ranges::count(distribution.owners, distribution.rank));
  auto next = static_cast<Index>(std::reduce(counts.begin(), counts.begin() + distribution.rank));
  for (const int owner : distribution.owners)
    distribution.numbers.push_back(owner == distribution.rank ? next++ : 0);
}

}  // namespace

Bounds merged_bounds(const Distribution& distribution, const Bounds& own) {
  return distribution.merged(own, [](Bounds& earlier, const Bounds& later) { earlier.unite(later); });
}

void distribute(Mesh& mesh, const Tiling& tiling, World& world) {
  for (Index face = 0; face < mesh.neighbours.size(); ++face) {
    if (mesh.is_boundary(face) && mesh.face_labels[face] == 0) mesh.neighbours[face] = face;
  }
  std::vector<Point> centres(mesh.size());
  for_cells(mesh, [&](std::size_t cell) { centres[cell] = cell_centre(mesh, cell); });
  mesh.tiling = tiling;
  mesh.distribution = distribution_of(centres, tiling, world);
  if (mesh.whole_size() > max_cells)
    refuse("mesh", "the mesh has {} elements; the limit is {}.", mesh.whole_size(), max_cells);
  mesh.vertex_distribution = distribution_of(mesh.vertices, tiling, world);
  number_cells(centres, mesh.distribution);
  number_vertices(mesh.vertex_distribution);
  for (Distribution* each : {&mesh.distribution, &mesh.vertex_distribution}) each->update_ring(each->numbers);
  sort_by_numbers(mesh);
  for (const auto& [whole, pieces] : mortars_of(mesh)) mesh.neighbours[whole] = pieces.front();
  mesh.bounds = merged_bounds(mesh.distribution, mesh.bounds);
  if (!mesh.distribution.any(!mesh.curvature.offsets.empty())) mesh.curvature = {};
}

Mesh generate_part(const Generator& generator, const Tiling& tiling, World& world) {
  Mesh mesh = build_mesh(generator.generate({tiling.held_by(world.info().rank)}));
  distribute(mesh, tiling, world);
  return mesh;
}

}  // namespace dgwave
