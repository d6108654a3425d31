// The size at which cells follow a surface of layers.hpp.
#include "core/error.hpp"
#include "mesh/layer_rows.hpp"

namespace dgwave {
namespace {

/// Between the nodes of cells that have so many columns, along one axis.
double misfit_along(const Layers& layers, const Elevation& surface, const std::array<double, 2>& columns,
                    int axis) {
  const int order = layers.order;
  const auto height = [&](double along, double across) {
    Point point{};
    point[axis] = std::lerp(layers.min[axis], layers.max[axis], along / columns[axis]);
    point[1 - axis] = std::lerp(layers.min[1 - axis], layers.max[1 - axis], across / columns[1 - axis]);
    return surface(point);
  };
  double most = 0, squares = 0, count = 0;
  std::vector<double> nodes(order + 1);
  for (int line = 0; line <= (layers.dim == 3 ? order * columns[1 - axis] : 0); ++line) {
    for (int cell = 0; cell < columns[axis]; ++cell) {
      for (int i = 0; i <= order; ++i) nodes[i] = height(cell + 1.0 * i / order, 1.0 * line / order);
      for (int gap = 0; gap < order; ++gap, ++count) {
        double error = height(cell + (gap + 0.5) / order, 1.0 * line / order);
        for (int i = 0; i <= order; ++i) {
          double weight = 1;
          for (int k = 0; k <= order; ++k) weight *= k == i ? 1 : (gap + 0.5 - k) / (i - k);
          error -= weight * nodes[i];
        }
        most = std::max(most, std::abs(error));
        squares += error * error;
      }
    }
  }
  return std::max(most / 5, std::sqrt(squares / count));
}

}  // namespace

double size_following(const Layers& layers, const Elevation& surface, double size, double tolerance) {
  constexpr int most_cuts = 16;
  for (int cut = 0; cut <= most_cuts; ++cut, size *= 0.8) {
    const std::array columns{layering::count_for(layers.max[0] - layers.min[0], size),
                             layering::count_for(layers.max[1] - layers.min[1], size)};
    if (columns[0] * columns[1] > 1e6) {
      if (cut == 0) return size;  // the limit on the mesh's size will speak
      break;
    }
    if (misfit_along(layers, surface, columns, 0) <= tolerance &&
        (layers.dim == 2 || misfit_along(layers, surface, columns, 1) <= tolerance))
      return size;
  }
  refuse("mesh.layers",
         "a surface is too rough for `accuracy`: even cells of {:.3g} m stray from it by over {:.3g} m. "
         "Give its grid a `smoothing`, or give `mesh.size`.",
         size / 0.8, tolerance);
}

}  // namespace dgwave
