#include <gtest/gtest.h>

#include <numeric>

#include "kernels/simplex/bernstein.hpp"
#include "solver/element/quadrature.hpp"
#include "solver/element/reference_element.hpp"

namespace dgwave {
namespace {

class Element : public testing::TestWithParam<std::tuple<int, int>> {
 protected:
  int dim = std::get<0>(GetParam());
  int order = std::get<1>(GetParam());
  std::unique_ptr<ReferenceElement> owner = simplex_element(dim, order);
  const ReferenceElement& element = *owner;
  std::size_t nodes = element.points().size();

  static double linear(const CellPoint& x) { return 0.3 + 0.9 * x[1] - 0.7 * x[2] + 0.4 * x[3]; }
  /// The coefficients of linear^degree: the products of its values at the vertices.
  [[nodiscard]] std::vector<double> coefficients(int degree) const {
    std::vector<double> products(simplex_nodes(dim, degree), 1);
    for (int node = 0; node < std::ssize(products); ++node) {
      for (int vertex = 0; vertex <= dim; ++vertex) {
        CellPoint at{};
        at[vertex] = 1;
        products[node] *= std::pow(linear(at), bernstein::exponents_of(dim, degree, node)[vertex]);
      }
    }
    return products;
  }
  [[nodiscard]] double apply(const double* row) const {
    return std::inner_product(polynomial.begin(), polynomial.end(), row, 0.0);
  }

  std::vector<double> polynomial = coefficients(order);
};

TEST_P(Element, InterpolatesAndDifferentiatesPolynomials) {
  const CellPoint point = dim == 3 ? CellPoint{0.1, 0.2, 0.3, 0.4} : CellPoint{0.5, 0.2, 0.3, 0};
  const std::vector<double> basis = element.basis_at(point);
  EXPECT_NEAR(apply(basis.data()), std::pow(linear(point), order), 1e-14);
  std::vector<double> values;
  for (const CellPoint& each : element.points()) values.push_back(std::pow(linear(each), order));
  std::vector<double> interpolant;
  element.interpolation().apply(values.data(), 1, interpolant);
  EXPECT_NEAR(std::inner_product(basis.begin(), basis.end(), interpolant.begin(), 0.0),
              std::pow(linear(point), order), 1e-14);

  const std::array slopes{0.9, -0.7, 0.4};
  for (int direction = 0; direction < dim; ++direction) {
    double slope = 0;
    for (std::size_t node = 0; node < nodes; ++node)
      slope += basis[node] * apply(&element.matrices().derivative[(direction * nodes + node) * nodes]);
    EXPECT_NEAR(slope, order * slopes[direction] * std::pow(linear(point), order - 1), 1e-12);
  }
}

TEST_P(Element, MassAgreesWithQuadrature) {
  const PointRule rule = simplex_rule(dim, order + 2);
  double expected = 0;
  for (std::size_t i = 0; i < rule.points.size(); ++i)
    expected += rule.weights[i] * std::pow(linear(rule.points[i]), 2 * order);
  double found = 0;
  for (std::size_t i = 0; i < nodes; ++i)
    found += std::pow(apply(&element.matrices().mass_root[i * nodes]), 2);
  EXPECT_NEAR(found, expected, 1e-14);
}

TEST_P(Element, OneFaceHasTheTraceConstantOfWarburtonAndHesthaven) {
  EXPECT_NEAR(element.trace_constants()[0], (order + 1) * (order + dim), 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Orders, Element,
                         testing::Combine(testing::Values(2, 3), testing::Range(1, max_simplex_order + 1)));

}  // namespace
}  // namespace dgwave
