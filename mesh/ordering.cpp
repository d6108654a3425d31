#include "mesh/ordering.hpp"

#include <bit>
#include <span>
#include <tuple>

#include "core/lists.hpp"

namespace dgwave {
namespace {

struct Item {
  Point point;
  Index number;
};

void bisect(std::span<Item> items) {
  if (items.size() < 2) return;
  Bounds bounds;
  for (const Item& item : items) bounds.include(item.point);
  const Point extent = bounds.extent();
  const auto axis = std::max_element(extent.begin(), extent.end()) - extent.begin();
  const std::size_t cut = std::bit_floor(items.size() - 1);
  // Ties go by the other axes, which keeps the halves of a regular grid whole.
  std::nth_element(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(cut), items.end(),
                   [axis](const Item& a, const Item& b) {
                     if (a.point[axis] != b.point[axis]) return a.point[axis] < b.point[axis];
                     return std::tie(a.point[0], a.point[1], a.point[2], a.number) <
                            std::tie(b.point[0], b.point[1], b.point[2], b.number);
                   });
#pragma omp task if (cut > 10000)
  bisect(items.first(cut));
  bisect(items.subspan(cut));
}

}  // namespace

std::vector<Index> spatial_order(const std::vector<Point>& points) {
  std::vector<Item> items(points.size());
  for (Index i = 0; i < items.size(); ++i) items[i] = {points[i], i};
#pragma omp parallel if (items.size() > 20000)
#pragma omp single
  bisect(items);
  return transformed(items, &Item::number);
}

}  // namespace dgwave
