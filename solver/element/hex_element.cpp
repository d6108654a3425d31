// Products of the Lagrange polynomials at Gauss-Lobatto points. scripts/hexahedra.py finds the constants.
#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/lagrange.hpp"
#include "solver/element/reference_element.hpp"

namespace dgwave {
namespace {

/// [order][stiff axes]: RungeKutta::real_radius over the stable step of unit bricks, over order x (order +
/// 1).
using Rates = std::array<std::array<double, 3>, max_order>;
constexpr Rates acoustic_rates{{{2.023, 2.474, 2.847},
                                {1.547, 1.889, 2.174},
                                {1.270, 1.656, 1.957},
                                {1.240, 1.476, 1.755},
                                {1.223, 1.382, 1.575},
                                {1.211, 1.382, 1.453},
                                {1.204, 1.382, 1.382},
                                {1.198, 1.382, 1.382},
                                {1.195, 1.382, 1.382},
                                {1.192, 1.382, 1.382}}};
constexpr Rates maxwell_rates{{{1.563, 2.721, 3.281},
                               {1.185, 1.991, 2.468},
                               {1.113, 1.699, 2.174},
                               {0.993, 1.597, 2.040},
                               {0.886, 1.509, 1.965},
                               {0.795, 1.448, 1.920},
                               {0.718, 1.435, 1.890},
                               {0.661, 1.425, 1.870},
                               {0.621, 1.418, 1.856},
                               {0.596, 1.412, 1.846}}};
constexpr Rates elastic_rates{{{1.676, 2.286, 3.062},
                               {1.225, 1.708, 2.229},
                               {1.133, 1.587, 1.976},
                               {1.022, 1.422, 1.783},
                               {0.920, 1.273, 1.636},
                               {0.829, 1.142, 1.568},
                               {0.765, 1.032, 1.521},
                               {0.765, 1.032, 1.521},
                               {0.765, 1.032, 1.521},
                               {0.765, 1.032, 1.521}}};

class LobattoElement final : public ReferenceElement {
 public:
  explicit LobattoElement(const Shape& shape)
      : dim_(shape.dim), count_(shape.order + 1), line_(gauss_lobatto(shape.order)) {
    const PointRule rule = product_rule(dim_, line_);
    points_ = rule.points;
    interpolation_ = values_at(points_);
    matrices_.line_points = line_.points;
    matrices_.line_weights = line_.weights;
    matrices_.node_weights = rule.weights;
    for (int i = 0; i < count_; ++i) add_derivatives(i);
    const Topology& topology = topology_of(CellShape::hex, dim_);
    for (int face = 0; face < shape.faces; ++face) {
      for (int node = 0; node < shape.nodes; ++node) {
        if (topology.height(points_[node], face) == 0) matrices_.face_nodes.push_back(node);
      }
    }
    const Rates& rates = shape.equation == Equation::elastic ? elastic_rates
                         : shape.fields == dim_ + 1          ? acoustic_rates
                                                             : maxwell_rates;
    // stable_step.cpp takes 0.95 of this where elements are alike, and other phases than the script's reach
    // 3% further.
    constexpr double margin = 1 / 0.9;
    for (int axes = 0; axes < dim_; ++axes)
      trace_constants_.push_back(margin * rates[shape.order - 1][axes] * shape.order * count_);
  }

  [[nodiscard]] std::vector<double> basis_at(const CellPoint& point) const override {
    return smoothed_at(point, {max_order, max_order, max_order});
  }

  [[nodiscard]] std::vector<double> smoothed_at(const CellPoint& point, Degrees degrees) const override {
    const int order = count_ - 1;
    const auto legendre = [](int n, double x) { return std::legendre(n, std::clamp(2 * x - 1, -1.0, 1.0)); };
    std::vector<double> basis{1};
    for (int axis = 1; axis <= dim_; ++axis) {
      std::vector<double> line = lagrange_weights(line_.points, point[axis]);
      for (int n = order; n > degrees[axis - 1]; --n) {
        const int inverse_norm = n == order ? n : 2 * n + 1;  // in Lobatto's rule
        for (int i = 0; i < count_; ++i)
          line[i] -=
              inverse_norm * line_.weights[i] * legendre(n, line_.points[i]) * legendre(n, point[axis]);
      }
      basis = kronecker(basis, 1, line, 1);
    }
    return basis;
  }

  /// The points should be most of a grid, which is evaluated whole.
  [[nodiscard]] ElementMap values_at(std::span<const CellPoint> points) const final {
    std::vector<ElementMap::Factor> factors;
    std::vector<std::size_t> picks(points.size());
    for (int axis = 1; axis <= dim_; ++axis) {
      std::vector<double> places;
      for (const CellPoint& point : points) {
        if (std::ranges::find(places, point[axis]) == places.end()) places.push_back(point[axis]);
      }
      for (std::size_t i = 0; i < points.size(); ++i)
        picks[i] = picks[i] * places.size() + (std::ranges::find(places, points[i][axis]) - places.begin());
      ElementMap::Factor& factor = factors.emplace_back(
          ElementMap::Factor{places.size(), std::vector<double>(count_ * places.size())});
      for (std::size_t place = 0; place < places.size(); ++place) {
        for (std::size_t node = 0; const double value : lagrange_weights(line_.points, places[place]))
          factor.weights[node++ * places.size() + place] = value;
      }
    }
    return ElementMap(std::move(factors), std::move(picks));
  }

  [[nodiscard]] std::vector<double> lattice_values() const override {
    std::vector<double> values;
    for (int point = 0; point < count_; ++point) {
      for (const double value : lagrange_weights(line_.points, point / (count_ - 1.0)))
        values.push_back(value);
    }
    return values;
  }

  [[nodiscard]] CubatureMatrices cubature_matrices() const override {
    CubatureMatrices matrices;
    matrices.weights = matrices_.node_weights;
    matrices.face_weights = product_rule(dim_ - 1, line_).weights;
    const std::size_t size = matrices.face_weights.size();
    matrices.face_values.resize(size * size);
    for (std::size_t i = 0; i < size; ++i) matrices.face_values[i * size + i] = 1;
    return matrices;
  }

  /// Exact integrals, over the other's own weights. The two directions are then adjoint.
  [[nodiscard]] std::vector<double> trace_map(int order) const override {
    const LineRule other = gauss_lobatto(order), exact = gauss_legendre(std::max(order + 1, count_));
    std::vector<double> map(other.points.size() * count_);
    for (std::size_t point = 0; point < exact.points.size(); ++point) {
      const std::vector<double> products = kronecker(lagrange_weights(other.points, exact.points[point]), 1,
                                                     lagrange_weights(line_.points, exact.points[point]), 1);
      for (std::size_t i = 0; i < map.size(); ++i)
        map[i] += exact.weights[point] * products[i] / other.weights[i / count_];
    }
    return dim_ == 2 ? map : kronecker(map, count_, map, count_);
  }

 private:
  /// Of row-major matrices, each with so many columns.
  static std::vector<double> kronecker(const std::vector<double>& a, std::size_t a_columns,
                                       const std::vector<double>& b, std::size_t b_columns) {
    std::vector<double> product(a.size() * b.size());
    const std::size_t b_rows = b.size() / b_columns;
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j < b.size(); ++j)
        product[((i / a_columns * b_rows + j / b_columns) * a_columns + i % a_columns) * b_columns +
                j % b_columns] = a[i] * b[j];
    }
    return product;
  }

  /// Of all polynomials at one node. They sum to zero.
  void add_derivatives(int at) {
    const auto scale = [&](int node) {
      double product = 1;
      for (int k = 0; k < count_; ++k) product *= k == node ? 1 : line_.points[node] - line_.points[k];
      return product;
    };
    std::vector<double> row(count_);
    for (int node = 0; node < count_; ++node)
      row[node] = node == at ? 0 : scale(at) / (scale(node) * (line_.points[at] - line_.points[node]));
    row[at] = -std::accumulate(row.begin(), row.end(), 0.0);
    matrices_.derivative.insert(matrices_.derivative.end(), row.begin(), row.end());
  }

  int dim_, count_;
  LineRule line_;
};

}  // namespace

std::unique_ptr<ReferenceElement> hex_element(const Shape& shape) {
  return std::make_unique<LobattoElement>(shape);
}

/// A field that travels along every axis has their penalties summed at a corner, and so takes the least.
Penalties hex_penalties(Equation equation, int dim) {
  if (equation == Equation::elastic) return {1.15, 0.9};
  if (equation == Equation::maxwell && dim == 3) return {1, 1};
  return equation == Equation::maxwell_te ? Penalties{1.6, 0.6} : Penalties{0.6, 1.6};
}

/// With less shear the penalties on the normal stresses add up, and with more those on the velocity.
double hex_rate_factor(double shear_ratio) {
  return std::max(0.6 * (3 - 4 * shear_ratio * shear_ratio), 1 + 2 * (shear_ratio - std::numbers::inv_sqrt3));
}

}  // namespace dgwave
