#include "mesh/editing/improvement.hpp"

#include <optional>

#include "mesh/editing/plane_constraints.hpp"

namespace dgwave {
namespace {

/// Of `excess_of`. The largest cell sets the frequency that a mesh resolves, so more is all but forbidden.
constexpr double most_excess = 0.6;
/// As parts of the tolerance: the inradius beside a feature of that size, and one that nothing justifies.
constexpr double feature_inradius = 0.45, sliver_inradius = 0.25;
/// Of moving a vertex by the tolerance from a wall that is as large as a cell.
constexpr double deviation_price = 30;
constexpr int many_sweeps = 12, few_sweeps = 2;

/// Where a cell's inradius is `below` this, walls may move by `limit`. Both are in metres.
struct Simplification {
  double below = 0, limit = 0, price = deviation_price;
};

class Improver {
 public:
  Improver(SimplexMesh& mesh, const ImprovementGoal& goal)
      : mesh_(mesh), wanted_(goal), spare_(static_cast<Index>(mesh.vertices.size())), is_stale_(spare_ + 1) {
    mesh.vertices.emplace_back();
  }

  /// Takes the vertices of the worst cells first, again and again while any near them changes.
  void run(double goal, int sweeps, const Simplification& simplification = {}) {
    goal_ = goal;
    simplification_ = simplification;
    is_stale_.assign(mesh_.vertices.size(), true);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      std::vector<float> worst(mesh_.vertices.size(), HUGE_VALF);
      for (Index cell = 0; cell < mesh_.cells.size(); ++cell) {
        const Simplex& corners = mesh_.cells[cell].corners;
        if (!mesh_.cells.has(cell) ||
            std::ranges::none_of(corners_of(corners), [&](Index vertex) { return is_stale_[vertex]; }))
          continue;
        const SimplexMeasures measures = measures_of(mesh_, corners);
        const double size = size_of_cell(corners), share = measures.inradius / (goal_ * size);
        if (simplification_.below > 0
                ? measures.inradius > simplification_.below
                : share > (floor_ > 0 ? floor_ / goal_ : 0.92) && excess_of(measures, size) < most_excess)
          continue;
        for (const Index vertex : corners_of(corners))
          worst[vertex] = std::min(worst[vertex], static_cast<float>(share));
      }
      std::vector<std::pair<float, Index>> queue;
      for (Index vertex = 0; vertex < worst.size(); ++vertex) {
        if (is_stale_[vertex] && worst[vertex] < HUGE_VALF) queue.emplace_back(worst[vertex], vertex);
        is_stale_[vertex] = false;
      }
      if (queue.empty()) return;
      std::ranges::sort(queue);
      for (const auto& entry : queue) improve_at(entry.second);
    }
  }

  /// As parts of their sizes, ascending.
  [[nodiscard]] std::vector<std::pair<double, Index>> inradii_below(double share) const {
    std::vector<std::pair<double, Index>> found;
    for (Index cell = 0; cell < mesh_.cells.size(); ++cell) {
      const Simplex& corners = mesh_.cells[cell].corners;
      if (!mesh_.cells.has(cell) || mesh_.cells[cell].is_fixed) continue;
      if (const double own = inradius_of(mesh_, corners) / size_of_cell(corners); own < share)
        found.emplace_back(own, cell);
    }
    std::ranges::sort(found);
    return found;
  }

  [[nodiscard]] double largest_excess() const {
    double largest = 0;
    for (Index cell = 0; cell < mesh_.cells.size(); ++cell) {
      const Simplex& corners = mesh_.cells[cell].corners;
      if (mesh_.cells.has(cell))
        largest = std::max(largest, excess_of(measures_of(mesh_, corners), size_of_cell(corners)));
    }
    return largest;
  }

  /// Those below `floor`, as a part of the size, cost so much that their neighbours give way.
  void run_with_floor(double goal, double floor, const Simplification& simplification) {
    floor_ = floor;
    if (simplification.below > 0) run(goal, many_sweeps / 2, simplification);
    run(goal, many_sweeps / 2);
    floor_ = 0;
  }

  /// Halves one of a cell's edges, the longest for a `choice` of 0, whatever that costs.
  void disturb(Index cell, int choice) {
    if (!mesh_.cells.has(cell)) return;
    const Simplex corners = mesh_.cells[cell].corners;
    std::vector<std::pair<double, Simplex>> edges;
    for (int a = 0; a <= mesh_.dim; ++a) {
      for (int b = 0; b < a; ++b)
        edges.emplace_back(-norm(mesh_.vertices[corners[a]].at - mesh_.vertices[corners[b]].at),
                           simplex_of(corners[a], corners[b]));
    }
    std::ranges::sort(edges);
    if (const std::optional<Cavity> edge = cavity_of(edges[choice % edges.size()].second))
      commit({edge->core, spare_, edge->centre});
  }

  /// Puts each vertex back on its largest planes, unless that spoils a cell.
  void settle() {
    for (Index vertex = 0; vertex < mesh_.vertices.size(); ++vertex) {
      SimplexMesh::Vertex& own = mesh_.vertices[vertex];
      if (own.planes.empty() || own.is_pinned || mesh_.cells.at(vertex).empty()) continue;
      const Point from = own.at, to = PlaneConstraints(mesh_, own.planes, from, 0.3).nearest;
      if (norm(to - from) < 1e-13 * own.size ||
          norm(to - from) > std::max(wanted_.tolerance, 1e-6 * own.size))
        continue;
      move_unless_worse(vertex, to, 0.9);
    }
  }

  /// Chords lie to one side of a round surface. This moves their ends to the other, so that the volume is
  /// right.
  void balance() {
    std::vector<std::pair<Index, Point>> moves;
    for (Index vertex = 0; vertex < mesh_.vertices.size(); ++vertex) {
      std::vector<Index> flat = mesh_.vertices[vertex].planes;
      if (std::erase_if(flat, [&](Index plane) { return mesh_.planes[plane].is_round; }) == 0) continue;
      Point sum{};
      double area = 0;
      for (const Index wall : mesh_.walls.at(vertex)) {
        const Simplex& corners = mesh_.walls[wall].corners;
        // The middles of its edges give a parabola's mean.
        for (int corner = 0; corner < mesh_.dim; ++corner) {
          const Point middle = mesh_.centre(without(corners, corner)),
                      lack = wanted_.nearest(middle) - middle;
          const double weight = norm(mesh_.area_vector(corners));
          sum = sum + weight * lack;
          area += weight;
        }
      }
      if (area > 0) moves.emplace_back(vertex, PlaneConstraints(mesh_, flat, {}, 0.3).along(1 / area * sum));
    }
    for (const auto& [vertex, move] : moves)
      move_unless_worse(vertex, mesh_.vertices[vertex].at + move, 0.85);
  }

 private:
  struct Cavity {
    Simplex core;
    std::vector<Index> cells, planes{};
    Point centre{};
    double cost = 0, least = HUGE_VAL;
    Index worst = no_index;
  };
  struct Change {
    Simplex core{};
    Index apex = no_index;
    Point at{};
    double gain = 0;
  };

  [[nodiscard]] double size_of_cell(const Simplex& cell) const {
    double sum = 0;
    for (int i = 0; i <= mesh_.dim; ++i) sum += mesh_.vertices[cell[i]].size;
    return sum / (mesh_.dim + 1);
  }

  [[nodiscard]] double excess_of(const SimplexMeasures& measures, double size) const {
    const double edge = wanted_.size_slack * size / size_of_long_edge(mesh_.dim), cube = edge * edge * edge;
    return std::max(0.0, measures.sixth_power / (cube * cube) - 1);
  }

  [[nodiscard]] double cost_of(const SimplexMeasures& measures, double size) const {
    const double small = std::max(0.0, goal_ * size / std::max(measures.inradius, 1e-14 * size) - 1);
    const double large = excess_of(measures, size), too_large = std::max(0.0, large - most_excess);
    const double too_small = std::max(0.0, floor_ * size / std::max(measures.inradius, 1e-14 * size) - 1);
    return small * small + 100 * too_small * too_small + 8 * large * large + 1000 * too_large * too_large;
  }

  void move_unless_worse(Index vertex, Point to, double least_share) {
    const std::optional<Cavity> before = cavity_of(simplex_of(vertex));
    std::swap(mesh_.vertices[vertex].at, to);
    const std::optional<Cavity> after = cavity_of(simplex_of(vertex));
    if (!before || !after || after->least < least_share * before->least) mesh_.vertices[vertex].at = to;
  }

  /// None if something there is fixed.
  [[nodiscard]] std::optional<Cavity> cavity_of(const Simplex& core) const {
    if (core[1] == no_index && mesh_.vertices[core[0]].is_pinned) return std::nullopt;
    Cavity cavity{core, mesh_.cells.star(core)};
    bool on_wall = false;
    for (const Index wall : mesh_.walls.at(core[0])) {
      if (!has_all(mesh_.walls[wall].corners, core)) continue;
      if (mesh_.walls[wall].is_fixed) return std::nullopt;
      on_wall = true;
    }
    double most = -1;
    for (const Index cell : cavity.cells) {
      if (mesh_.cells[cell].is_fixed) return std::nullopt;
      const Simplex& corners = mesh_.cells[cell].corners;
      const SimplexMeasures measures = measures_of(mesh_, corners);
      const double cost = cost_of(measures, size_of_cell(corners));
      cavity.cost += cost;
      cavity.least = std::min(cavity.least, measures.inradius);
      if (cost > most) std::tie(most, cavity.worst) = std::pair(cost, cell);
    }
    cavity.centre = mesh_.centre(core);
    for (const Index plane : on_wall ? mesh_.vertices[core[0]].planes : cavity.planes) {
      if (std::ranges::all_of(corners_of(core).subspan(1), [&](Index vertex) {
            return std::ranges::count(mesh_.vertices[vertex].planes, plane) > 0;
          }))
        cavity.planes.push_back(plane);
    }
    if (on_wall && (cavity.planes.empty() || is_loose_crease(cavity))) return std::nullopt;
    return cavity;
  }

  /// An edge that has become a crease or a border by simplifying, so that no two planes hold it.
  [[nodiscard]] bool is_loose_crease(const Cavity& cavity) const {
    if (mesh_.dim == 2 || cavity.core[1] == no_index ||
        PlaneConstraints(mesh_, cavity.planes, cavity.centre, 0.1).count > 1)
      return false;
    const std::vector<Index> meeting = mesh_.walls.star(cavity.core);
    if (meeting.size() != 2 || mesh_.walls[meeting[0]].tag != mesh_.walls[meeting[1]].tag) return true;
    const Point along = mesh_.vertices[cavity.core[0]].at - cavity.centre;
    const Point one = cross(along, mesh_.centre(mesh_.walls[meeting[0]].corners) - cavity.centre),
                other = cross(along, mesh_.centre(mesh_.walls[meeting[1]].corners) - cavity.centre);
    return dot(one, other) > -0.7 * norm(one) * norm(other);
  }

  /// Whether a new wall would lie farther from the surfaces than the tolerance, and than the old ones. Planes
  /// alone cannot tell, since they have no ends.
  [[nodiscard]] bool leaves_surfaces(const Cavity& cavity, Index apex) const {
    if (cavity.planes.empty()) return false;
    const auto distance_of = [&](const Point& point) { return norm(wanted_.nearest(point) - point); };
    const auto farthest = [&](bool is_new) {
      double most = distance_of(is_new ? mesh_.vertices[apex].at : cavity.centre);
      for (const Index wall : mesh_.walls.star(cavity.core)) {
        const Simplex& old = mesh_.walls[wall].corners;
        for (const Index vertex : corners_of(cavity.core)) {
          if (!is_new || !has_corner(old, apex))
            most = std::max(most, distance_of(mesh_.centre(is_new ? replaced(old, vertex, apex) : old)));
        }
      }
      return most;
    };
    const double distance = farthest(true);
    return distance > std::max({wanted_.tolerance, simplification_.limit,
                                wanted_.round_slack * mesh_.vertices[apex].size / 2}) /
                          2 &&
           distance > farthest(false);
  }

  /// Infinite if it is not allowed.
  [[nodiscard]] double price_of(const Cavity& cavity, const Point& to) const {
    const double size = mesh_.vertices[cavity.core[0]].size,
                 rounding = std::max(0.03 * wanted_.tolerance, 1e-9 * size);
    const double round_tolerance = std::max(wanted_.tolerance, wanted_.round_slack * size);
    double price = 0;
    for (const Index number : cavity.planes) {
      const Plane& plane = mesh_.planes[number];
      const double before = std::abs(plane.height(cavity.centre)), after = std::abs(plane.height(to));
      const double weight = std::min(1.0, plane.area / (mesh_.dim == 3 ? size * size : size));
      // A chord lies four times nearer to a curve than its ends do to each other's tangents.
      const double allowed =
          std::max({cavity.least < simplification_.below ? simplification_.limit : 0, rounding,
                    plane.is_round ? round_tolerance : (1 - 4 * weight) * wanted_.tolerance / 2});
      if (after > std::max(allowed, before + 1e-9 * size)) return HUGE_VAL;
      price += (plane.is_round ? 0.1 * wanted_.tolerance / round_tolerance : 1) * weight * (after - before);
    }
    return wanted_.tolerance > 0 ? simplification_.price * price / wanted_.tolerance : 0;
  }

  void try_apex(const Cavity& cavity, Index apex, Change& best) const {
    double gain = cavity.cost - price_of(cavity, mesh_.vertices[apex].at);
    for (const Index cell : cavity.cells) {
      const Simplex& old = mesh_.cells[cell].corners;
      if (has_corner(old, apex)) continue;
      for (const Index vertex : corners_of(cavity.core)) {
        if (gain <= best.gain) return;
        const Simplex corners = replaced(old, vertex, apex);
        const SimplexMeasures measures = measures_of(mesh_, corners);
        if (measures.inradius <= 1e-13 * mesh_.vertices[apex].size) return;
        gain -= cost_of(measures, size_of_cell(corners));
      }
    }
    if (gain > best.gain && (apex == spare_ || !folds(cavity, apex)) && !leaves_surfaces(cavity, apex))
      best = {cavity.core, apex, mesh_.vertices[apex].at, gain};
  }

  /// Whether a new cell would lie on the same side of a face as an old one. Only moving a wall can do that.
  [[nodiscard]] bool folds(const Cavity& cavity, Index apex) const {
    if (cavity.planes.empty()) return false;
    for (const Index cell : cavity.cells) {
      if (has_corner(mesh_.cells[cell].corners, apex)) continue;
      for (const Index vertex : corners_of(cavity.core)) {
        const Simplex added = replaced(mesh_.cells[cell].corners, vertex, apex);
        for (const Index other : mesh_.cells.at(apex)) {
          const Simplex& old = mesh_.cells[other].corners;
          int shared = 0;
          Index lone = no_index;
          for (int i = 0; i <= mesh_.dim; ++i) {
            if (has_corner(added, old[i]))
              ++shared;
            else
              lone = old[i];
          }
          if (shared < mesh_.dim || has_all(old, cavity.core)) continue;
          if (lone == no_index) return true;
          const Index own = *std::ranges::find_if(added, [&](Index each) { return !has_corner(old, each); });
          if (mesh_.measure(replaced(old, lone, own)) >= 0) return true;
        }
      }
    }
    return false;
  }

  void try_place(const Cavity& cavity, const Point& at, Change& best) {
    mesh_.vertices[spare_].at = at;
    mesh_.vertices[spare_].size = mesh_.vertices[cavity.core[0]].size;
    try_apex(cavity, spare_, best);
  }

  [[nodiscard]] std::vector<Index> ring_of(const Cavity& cavity) const {
    std::vector<Index> ring;
    for (const Index cell : cavity.cells) {
      for (const Index vertex : corners_of(mesh_.cells[cell].corners)) {
        if (!has_corner(cavity.core, vertex) && std::ranges::count(ring, vertex) == 0) ring.push_back(vertex);
      }
    }
    return ring;
  }

  [[nodiscard]] Point mean_of(const std::vector<Index>& ring) const {
    Point sum{};
    for (const Index vertex : ring) sum = sum + mesh_.vertices[vertex].at;
    return 1 / static_cast<double>(ring.size()) * sum;
  }

  /// Away from the opposite faces, each weighed by how fast its cell's cost falls that way.
  [[nodiscard]] Point descent(const Cavity& cavity) const {
    Point way{};
    for (const Index cell : cavity.cells) {
      const Simplex& corners = mesh_.cells[cell].corners;
      const double inradius = inradius_of(mesh_, corners), ratio = goal_ * size_of_cell(corners) / inradius;
      if (ratio < 1) continue;
      const Simplex face =
          without(corners, static_cast<int>(std::ranges::find(corners, cavity.core[0]) - corners.begin()));
      const Point normal = mesh_.area_vector(face);
      const double height = dot(normal, cavity.centre - mesh_.vertices[face[0]].at);
      if (height != 0) way = way + ratio * (ratio - 1) / height * normal;
    }
    return way;
  }

  void try_moves(const Cavity& cavity, const std::vector<Index>& ring, Change& best) {
    const Point down = descent(cavity), to_mean = mean_of(ring) - cavity.centre;
    const double size = mesh_.vertices[cavity.core[0]].size;
    int tried = -1;
    for (const double least_sine : {1e-3, 0.3}) {
      const PlaneConstraints constraints(mesh_, cavity.planes, cavity.centre, least_sine);
      if (std::exchange(tried, constraints.count) == constraints.count) continue;
      if (norm(constraints.nearest - cavity.centre) > 1e-9 * size)
        try_place(cavity, constraints.nearest, best);
      if (constraints.count == mesh_.dim) continue;
      try_place(cavity, constraints.nearest + 0.7 * constraints.along(to_mean), best);
      const Point way = constraints.along(down);
      for (const double step : {0.25, 0.1, 0.03}) {
        if (norm(way) > 0) try_place(cavity, constraints.nearest + step * size / norm(way) * way, best);
      }
    }
  }

  /// A vertex that simplifying has left between its planes may still slide along one of them, or a crease of
  /// two.
  void try_slides(const Cavity& cavity, Change& best) {
    const Point down = descent(cavity);
    const double size = mesh_.vertices[cavity.core[0]].size;
    const std::size_t count = std::min<std::size_t>(cavity.planes.size(), 6);
    for (std::size_t one = 0; one < count; ++one) {
      for (std::size_t other = 0; other <= one; ++other) {
        const Point way =
            PlaneConstraints(mesh_, {cavity.planes[one], cavity.planes[other]}, cavity.centre, 1e-3)
                .along(down);
        for (const double step : {0.25, 0.08}) {
          if (norm(way) > 0) try_place(cavity, cavity.centre + step * size / norm(way) * way, best);
        }
      }
    }
  }

  /// Of the edges and faces that the worst cell has at the vertex.
  void try_flips(const Cavity& around, Change& best) {
    const Simplex worst = mesh_.cells[around.worst].corners;
    for (int i = 0; i <= mesh_.dim; ++i) {
      if (worst[i] == around.core[0]) continue;
      if (const std::optional<Cavity> edge = cavity_of(simplex_of(around.core[0], worst[i]))) {
        const std::vector<Index> ring = ring_of(*edge);
        for (const Index vertex : ring) try_apex(*edge, vertex, best);
        const PlaneConstraints constraints(mesh_, edge->planes, edge->centre, 1e-3);
        try_place(*edge, edge->centre + 0.5 * constraints.along(mean_of(ring) - edge->centre), best);
      }
      if (mesh_.dim == 2 || mesh_.walls.find(without(worst, i)) != no_index) continue;
      if (const std::optional<Cavity> face = cavity_of(without(worst, i)); face && face->cells.size() == 2)
        try_apex(*face, worst[i], best);
    }
  }

  void improve_at(Index vertex) {
    if (mesh_.cells.at(vertex).empty()) return;
    const std::optional<Cavity> cavity = cavity_of(simplex_of(vertex));
    Cavity around{simplex_of(vertex), {}};
    for (const Index cell : cavity ? std::span<const Index>() : mesh_.cells.at(vertex)) {
      if (const double inradius = inradius_of(mesh_, mesh_.cells[cell].corners); inradius < around.least)
        std::tie(around.least, around.worst) = std::pair(inradius, cell);
    }
    Change best;
    best.gain = 0.01 + (cavity ? 0.01 * std::min(cavity->cost, 100.0) : 0);
    if (cavity) {
      if (cavity->cost < best.gain) return;
      const std::vector<Index> ring = ring_of(*cavity);
      for (const Index other : ring) try_apex(*cavity, other, best);
      if (best.gain < 0.9 * cavity->cost) try_moves(*cavity, ring, best);
      if (floor_ > 0) try_slides(*cavity, best);
    }
    if (!cavity || best.gain < 0.5 * cavity->cost) try_flips(cavity ? *cavity : around, best);
    if (best.apex != no_index) commit(best);
  }

  void commit(const Change& change) {
    const Cavity cavity = cavity_of(change.core).value();
    for (const Index vertex : ring_of(cavity)) is_stale_[vertex] = true;
    for (const Index vertex : corners_of(change.core)) is_stale_[vertex] = true;
    if (change.apex == spare_ && change.core[1] == no_index) {
      mesh_.vertices[change.core[0]].at = change.at;
      return;
    }
    if (change.apex == spare_) {
      mesh_.vertices[spare_] = {change.at, mesh_.vertices[change.core[0]].size};
      is_stale_[spare_++] = true;
      mesh_.vertices.emplace_back();
      is_stale_.push_back(false);
    }
    mesh_.cone(change.core, change.apex);
    for (const Index plane : cavity.planes) mesh_.add_plane(change.apex, plane);
  }

  SimplexMesh& mesh_;
  const ImprovementGoal& wanted_;
  double goal_ = 0;   // as a part of the size: the inradius that this run aims at
  double floor_ = 0;  // as a part of the size: an inradius below which the cost rises steeply
  Simplification simplification_;
  Index spare_;  // a vertex of no cell, for trying places
  std::vector<bool> is_stale_;
};

/// The one worst cell sets the step. Descent leaves it in a local optimum, so the worst few are disturbed,
/// and the outcome is kept if it is better.
void raise_worst(SimplexMesh& mesh, const ImprovementGoal& goal) {
  const int attempts = mesh.cells.size() < 100'000 ? 24 : 10;  // each copies the mesh
  constexpr std::size_t most_disturbed = 30;
  const double enough = 0.75 * goal.inradius;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    SimplexMesh trial = mesh;
    Improver improver(trial, goal);
    const auto before = improver.inradii_below(enough);
    if (before.empty()) return;
    const double allowed_excess = std::max(improver.largest_excess(), 1.2 * most_excess);
    const double least = before.front().first, floor = std::min(1.4 * least, 1.1 * enough);
    for (std::size_t i = 0; attempt > 0 && i < std::min(before.size(), most_disturbed); ++i) {
      for (int split = 0; split <= attempt / 7 && before[i].first < 1.15 * least; ++split)
        improver.disturb(before[i].second, attempt - 1 + 2 * split);
    }
    improver.run_with_floor(goal.inradius, floor,
                            {.below = attempt < 4 ? 0 : 0.7 * goal.tolerance, .limit = goal.tolerance});
    if (improver.inradii_below(1.001 * least).empty() && improver.largest_excess() <= allowed_excess)
      mesh = std::move(trial);
  }
}

}  // namespace

void remove_slivers(SimplexMesh& mesh, const ImprovementGoal& goal) {
  constexpr double share = 0.02;
  Improver improver(mesh, goal);
  for (int round = 0; round < 2; ++round) {
    improver.run(share * goal.inradius, many_sweeps);
    improver.run(share * goal.inradius, many_sweeps,
                 {.below = share * goal.tolerance, .limit = goal.tolerance});
    if (!mesh.peel_flat_cells(share * goal.tolerance)) break;
  }
}

void improve(SimplexMesh& mesh, const ImprovementGoal& goal) {
  const double tolerance = goal.tolerance;
  Improver improver(mesh, goal);
  // The smallest cells go first, while the rest cost nothing and so give way.
  for (const double share : {0.15, 0.45, 1.0}) {
    improver.run(share * goal.inradius, share < 1 ? many_sweeps : many_sweeps / 2);
    if (tolerance > 0)
      improver.run(share * goal.inradius, many_sweeps,
                   {.below = std::min(feature_inradius, share) * tolerance, .limit = tolerance});
  }
  // What is still that small sets the step, and is worth more.
  for (int round = 0; round < 2 && tolerance > 0; ++round) {
    improver.run(
        goal.inradius, many_sweeps,
        {.below = feature_inradius * tolerance, .limit = 1.25 * tolerance, .price = deviation_price / 10});
    improver.run(goal.inradius, few_sweeps);
  }
  for (int round = 0; round < 4 && tolerance > 0; ++round) {
    improver.run(goal.inradius, many_sweeps,
                 {.below = sliver_inradius * tolerance,
                  .limit = (2 + round) * tolerance,
                  .price = deviation_price / 30});
    if (mesh.peel_flat_cells(sliver_inradius * tolerance)) improver.run(goal.inradius, few_sweeps);
  }
  improver.settle();
  improver.run(goal.inradius, many_sweeps);
  raise_worst(mesh, goal);
  for (int round = 0; round < 2 && goal.round_slack == 0; ++round) Improver(mesh, goal).balance();
}

}  // namespace dgwave
