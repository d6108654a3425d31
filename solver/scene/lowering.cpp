#include "solver/scene/lowering.hpp"

#include <bit>
#include <numeric>
#include <set>

#include "core/lists.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

/// Any cell may have the first excess. Those that limit the step may have the second, if together they add no
/// more than the third to the mean.
constexpr double free_excess = 0.3, most_excess = 10, added_excess = 0.2;
/// Each order has kernels and launches of its own, so orders go down by two, and each must repay this part of
/// the time.
constexpr double cost_of_an_order = 0.15;
/// With local steps, every level has those launches.
constexpr double cost_of_a_local_order = 0.3;
/// What local steps take, over the count of each element's own updates.
constexpr double local_overhead = 2;
/// An H100 steps about so many values in the time of a launch. A mesh of over five times that is a GPU's job.
constexpr double launch_values = 4e5;

/// A cell's wish to go down by some steps of two orders, each of which adds to the mean error.
struct Claim {
  double rate;
  Index number, cell;  // in the whole, and on its rank
  int rank, steps = 0;
  std::array<double, max_order / 2> errors{};
};

/// By rank, with the steps that `left` allows. The stiffest come first.
std::vector<std::vector<Claim>> granted(std::vector<Claim> claims, double left, int ranks) {
  std::ranges::sort(claims, {}, [](const Claim& each) { return std::pair(-each.rate, each.number); });
  std::vector<std::vector<Claim>> by_rank(ranks);
  for (Claim& claim : claims) {
    int steps = 0;
    while (steps < claim.steps && claim.errors[steps] <= left) left -= claim.errors[steps++];
    claim.steps = steps;
    if (steps > 0) by_rank[claim.rank].push_back(claim);
  }
  return by_rank;
}

class Lowering {
 public:
  Lowering(const Scene& scene, const OrderRange& range, const Excess& excess)
      : mesh_(scene.mesh), dim_(scene.mesh.dim), range_(range), excess_(excess) {
    double nodes = 0;
    for (std::size_t cell = 0; cell < scene.mesh.size(); ++cell) {
      const CellGeometry geometry = straight_geometry(scene.mesh, cell);
      double squares = 0;
      for (int face = 0; face < scene.mesh.face_count(cell); ++face)
        squares += dot(geometry.gradients[face], geometry.gradients[face]);
      crossings_.push_back(scene.medium(cell).speeds[0] * std::sqrt(squares));
      measures_.push_back(geometry.measure);
      nodes += mesh_.owns(cell) ? node_count(mesh_.shape(cell), dim_, range.highest[cell]) : 0;
    }
    const double launch = launch_values / scene.fields();
    if (mesh_.distribution.sum(nodes) > 5 * launch) launch_nodes_ = launch;
    stiffest_ = sequence<Index>(measures_.size());
    std::erase_if(stiffest_, [&](Index cell) { return !mesh_.owns(cell); });
    std::ranges::stable_sort(stiffest_, std::greater(),
                             [&](Index cell) { return rate(cell, range_.highest[cell]); });
  }

  /// The rate that this share of the volume exceeds.
  [[nodiscard]] double rate_above(double share) const {
    const Distribution& distribution = mesh_.distribution;
    std::vector<double> volumes{0};  // of so many of the stiffest
    for (const Index cell : stiffest_) volumes.push_back(volumes.back() + measures_[cell]);
    const double wanted = share * distribution.sum(volumes.back());
    // Positive numbers ascend as their bits do, so this ends on a cell's own rate.
    std::uint64_t low = 0, high = std::bit_cast<std::uint64_t>(HUGE_VAL);
    while (high - low > 1) {
      const std::uint64_t middle = std::midpoint(low, high);
      const auto end = std::ranges::partition_point(stiffest_, [&](Index cell) {
        return rate(cell, range_.highest[cell]) >= std::bit_cast<double>(middle);
      });
      (distribution.sum(volumes[end - stiffest_.begin()]) > wanted ? low : high) = middle;
    }
    return std::bit_cast<double>(low);
  }

  /// Brings the rates as near to `target` as the errors allow.
  [[nodiscard]] Orders lowered(double target, double volume) const {
    const Distribution& distribution = mesh_.distribution;
    Orders orders = range_.highest;
    std::vector<Claim> claims;
    for (const Index cell : stiffest_) {
      Claim claim{rate(cell, orders[cell]), distribution.number(cell), cell, distribution.rank};
      bool is_free = true;
      for (int order = orders[cell]; order - 2 >= range_.lowest[cell]; order -= 2) {
        const double excess = excess_(cell, order - 2);
        if (excess > free_excess) {
          if (rate(cell, order) <= target || excess > most_excess) break;
          claim.errors[claim.steps] = measures_[cell] * (excess - excess_(cell, order));
          is_free = false;
        }
        ++claim.steps;
      }
      if (is_free) orders[cell] -= 2 * claim.steps;
      if (!is_free) claims.push_back(claim);
    }
    for (const std::vector<Claim>& own : distribution.trade(
             granted(distribution.gathered(std::move(claims)), added_excess * volume, distribution.ranks))) {
      for (const Claim& claim : own) orders[claim.cell] -= 2 * claim.steps;
    }
    distribution.update_ring(orders);
    return orders;
  }

  /// Raises each order to the next where that costs no time.
  [[nodiscard]] Orders merged(Orders orders) const {
    const std::vector<int> present = orders_among(orders);
    for (auto order = present.begin(); std::next(order) != present.end(); ++order) {
      Orders raised = orders;
      for (std::size_t cell = 0; cell < orders.size(); ++cell) {
        if (orders[cell] == *order && range_.lowest[cell] < range_.highest[cell])
          raised[cell] = static_cast<std::uint8_t>(*std::next(order));
      }
      if (cost(raised) <= cost(orders)) orders = std::move(raised);
    }
    return orders;
  }

  /// On a CPU or, as for levels, the geometric mean of that and the cost on a GPU.
  [[nodiscard]] double cost(const Orders& orders) const {
    double nodes = 0, updates = 0, most = 0;
    std::set<int> own_types;
    for (Index cell = 0; cell < orders.size(); ++cell) {
      if (!mesh_.owns(cell)) continue;
      nodes += node_count(mesh_.shape(cell), dim_, orders[cell]);
      updates += node_count(mesh_.shape(cell), dim_, orders[cell]) * rate(cell, orders[cell]);
      most = std::max(most, rate(cell, orders[cell]));
      own_types.insert(2 * orders[cell] + (mesh_.shape(cell) == CellShape::hex ? 1 : 0));
    }
    mesh_.distribution.add_up({&nodes, &updates});
    most = mesh_.distribution.max(most);
    const auto kinds = static_cast<double>(orders_among(orders).size());
    const double on_cpu = std::min(nodes * most * (1 + cost_of_an_order * (kinds - 1)),
                                   local_overhead * updates * (1 + cost_of_a_local_order * (kinds - 1)));
    if (launch_nodes_ == 0) return on_cpu;
    // Each type launches its stage, the traces for other types, and with local steps two kernels more.
    const auto types = static_cast<double>(mesh_.distribution.united(own_types).size());
    const double launches = types > 1 ? 2 * types : 1, launch = launch_nodes_ * most;
    return std::sqrt(on_cpu * std::min(nodes * most + launches * launch,
                                       local_overhead * updates + (launches + 2 * types) * launch));
  }

 private:
  [[nodiscard]] std::vector<int> orders_among(const Orders& orders) const {
    return mesh_.distribution.united(std::set<int>(orders.begin(), orders.end()));
  }

  /// It goes as the steps a second that the cell needs.
  [[nodiscard]] double rate(Index cell, int order) const {
    return crossings_[cell] * (order + 1) *
           (mesh_.shape(cell) == CellShape::hex ? 0.5 * order : order + dim_);
  }

  const Mesh& mesh_;
  int dim_;
  double launch_nodes_ = 0;  // none for a small mesh, which is planned for a CPU
  const OrderRange& range_;
  const Excess& excess_;
  std::vector<double> crossings_, measures_;  // [cell]
  std::vector<Index> stiffest_;               // the own cells, by falling rate
};

}  // namespace

Orders cheapest_orders(const Scene& scene, const OrderRange& range, double volume, const Excess& excess) {
  const Lowering lowering(scene, range, excess);
  Orders best = lowering.merged(range.highest);
  for (const double share : {0.001, 0.01, 0.1}) {
    Orders orders = lowering.merged(lowering.lowered(lowering.rate_above(share), volume));
    if (lowering.cost(orders) < lowering.cost(best)) best = std::move(orders);
  }
  return best;
}

}  // namespace dgwave
