// Hexahedra between surfaces that lie one above the other. The last axis is up.
#pragma once

#include "mesh/parts.hpp"

namespace dgwave {

/// Of a point's horizontal coordinates.
using Elevation = std::function<double(const Point&)>;

struct Layers {
  struct Region {
    std::string name;
    Elevation bottom;
    double size;  // of its largest edges
    double row_height = HUGE_VAL;

    [[nodiscard]] double height() const { return std::min(size, row_height); }
  };

  int dim = 3;
  Point min{}, max{};  // horizontal
  Elevation top;
  std::vector<Region> regions;  // from the top down
  int order = 4;                // of the cells at surfaces that bend

  /// Water over the first region, wherever `top` lies below its level.
  struct Sea {
    double level, size;
    double least_share;  // of its size, that the water is deep wherever there is any
  };
  std::optional<Sea> sea{};
};

/// The sea's region, and the group of faces that are land or sea floor.
inline const std::string sea_region = "sea", ground_group = "ground";

/// [label]: whether cells with it are the sea of such layers.
std::vector<bool> sea_labels(const Grouping& groups);

/// Cells are as wide as their region's size allows, by factors of two. Those of different widths meet in
/// mortars, and only on level planes within a region; away from a bent surface they are bricks. The sides are
/// named as a box's, and regions of one name are one group. `vet` hears a lower bound on the cells while the
/// rows are chosen, and may refuse it.
Generator generator_of(const Layers& layers, const std::function<void(double)>& vet);

/// The largest size, up to `size`, at which the cells follow a surface to within `tolerance`: on average, and
/// to five times that everywhere. Refuses a surface that is too rough for any.
double size_following(const Layers& layers, const Elevation& surface, double size, double tolerance);

}  // namespace dgwave
