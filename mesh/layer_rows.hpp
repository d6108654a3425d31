// The rows and columns that layers are divided into, before any cell is made.
#pragma once

#include "mesh/layers.hpp"

namespace dgwave::layering {

/// A sum of the given surfaces, of which the top is number 0, and a constant.
struct Sheet {
  std::size_t region = 0;  // between its top and its bottom
  double top = 0, bottom = 0, level = 0;
  double water = 0;  // a share of the sea's depth

  bool operator==(const Sheet&) const = default;
  [[nodiscard]] bool is_level() const { return top == 0 && bottom == 0 && water == 0; }
  [[nodiscard]] Sheet towards(const Sheet& other, double part) const {
    return {region, std::lerp(top, other.top, part), std::lerp(bottom, other.bottom, part),
            std::lerp(level, other.level, part)};
  }
};

/// One cell thick.
struct Row {
  Sheet upper, lower;
  int doublings = 0;  // of the finest width
};

/// The finest columns, and the rows from the top down.
struct RowLayout {
  std::array<double, 2> columns{1, 1};
  std::vector<Row> rows;

  [[nodiscard]] double cells(int dim) const {
    double count = 0;
    for (const Row& row : rows) count += columns[0] * columns[1] / std::exp2((dim - 1) * row.doublings);
    return count;
  }
};

/// A column's place along the two horizontal axes.
using Pair = std::array<std::size_t, 2>;

/// Of parts no longer than `size`. A count that is whole but for rounding stays.
double count_for(double length, double size);
void require_few(double cells, const std::string& key = "mesh.size");
double finest_size(const Layers& layers);
Point point_at(const Layers& layers, const Pair& at, const Pair& counts);
/// A region's top and bottom. Refuses ones that touch.
std::pair<double, double> surfaces_at(const Layers& layers, std::size_t region, const Point& point);

/// The one with the fewest cells. `vet` hears a lower bound on those.
RowLayout cheapest_stack(const Layers& layers, const std::function<void(double)>& vet);

}  // namespace dgwave::layering
