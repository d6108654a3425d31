#include "solver/scene/lowering.hpp"

#include <numeric>
#include <set>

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

class Lowering {
 public:
  Lowering(const Scene& scene, const OrderRange& range, const Excess& excess)
      : mesh_(scene.mesh), dim_(scene.mesh.dim), range_(range), excess_(excess) {
    for (std::size_t cell = 0; cell < scene.mesh.size(); ++cell) {
      const CellGeometry geometry = straight_geometry(scene.mesh, cell);
      double squares = 0;
      for (int face = 0; face < scene.mesh.face_count(cell); ++face)
        squares += dot(geometry.gradients[face], geometry.gradients[face]);
      crossings_.push_back(scene.medium(cell).speeds[0] * std::sqrt(squares));
      measures_.push_back(geometry.measure);
    }
    stiffest_.resize(measures_.size());
    std::iota(stiffest_.begin(), stiffest_.end(), 0);
    std::ranges::stable_sort(stiffest_, std::greater(),
                             [&](Index cell) { return rate(cell, range_.highest[cell]); });
  }

  /// The rate that this share of the volume exceeds.
  [[nodiscard]] double rate_above(double share) const {
    double left = share * std::accumulate(measures_.begin(), measures_.end(), 0.0);
    const auto cell =
        std::ranges::find_if(stiffest_, [&](Index each) { return (left -= measures_[each]) < 0; });
    return rate(*cell, range_.highest[*cell]);
  }

  /// Brings the rates as near to `target` as the errors allow.
  [[nodiscard]] Orders lowered(double target, double volume) const {
    Orders orders = range_.highest;
    double left = added_excess * volume;
    for (const Index cell : stiffest_) {
      for (int lower = orders[cell] - 2; lower >= range_.lowest[cell]; lower -= 2) {
        const double excess = excess_(cell, lower),
                     added = measures_[cell] * (excess - excess_(cell, orders[cell]));
        if (excess > free_excess) {
          if (rate(cell, orders[cell]) <= target || excess > most_excess || added > left) break;
          left -= added;
        }
        orders[cell] = static_cast<std::uint8_t>(lower);
      }
    }
    return orders;
  }

  /// Raises each order to the next where that costs no time.
  [[nodiscard]] Orders merged(Orders orders) const {
    const std::set<int> present(orders.begin(), orders.end());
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

  [[nodiscard]] double cost(const Orders& orders) const {
    double nodes = 0, updates = 0, most = 0;
    for (Index cell = 0; cell < orders.size(); ++cell) {
      nodes += node_count(mesh_.shape(cell), dim_, orders[cell]);
      updates += node_count(mesh_.shape(cell), dim_, orders[cell]) * rate(cell, orders[cell]);
      most = std::max(most, rate(cell, orders[cell]));
    }
    const auto kinds = static_cast<double>(std::set(orders.begin(), orders.end()).size());
    return std::min(nodes * most * (1 + cost_of_an_order * (kinds - 1)),
                    local_overhead * updates * (1 + cost_of_a_local_order * (kinds - 1)));
  }

 private:
  /// It goes as the steps a second that the cell needs.
  [[nodiscard]] double rate(Index cell, int order) const {
    return crossings_[cell] * (order + 1) *
           (mesh_.shape(cell) == CellShape::hex ? 0.5 * order : order + dim_);
  }

  const Mesh& mesh_;
  int dim_;
  const OrderRange& range_;
  const Excess& excess_;
  std::vector<double> crossings_, measures_;  // [cell]
  std::vector<Index> stiffest_;               // all cells, by falling rate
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
