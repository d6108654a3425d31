#include <gtest/gtest.h>

#include "solver/quadrature.hpp"
#include "solver/reference_element.hpp"

namespace dgwave {
namespace {

class Element : public testing::TestWithParam<std::tuple<int, int>> {
 protected:
  int dim = std::get<0>(GetParam());
  int order = std::get<1>(GetParam());
  ReferenceElement element{dim, order};
  std::size_t nodes = element.nodes().size();

  static double linear(const Barycentric& x) { return 0.3 + 0.9 * x[1] - 0.7 * x[2] + 0.4 * x[3]; }
  [[nodiscard]] double apply(const double* row) const {
    double sum = 0;
    for (std::size_t j = 0; j < nodes; ++j) sum += row[j] * std::pow(linear(element.nodes()[j]), order);
    return sum;
  }
};

TEST_P(Element, InterpolatesAndDifferentiatesPolynomials) {
  const Barycentric point = dim == 3 ? Barycentric{0.1, 0.2, 0.3, 0.4} : Barycentric{0.5, 0.2, 0.3, 0};
  EXPECT_NEAR(apply(element.basis_at(point).data()), std::pow(linear(point), order), 1e-14);
  const std::array slopes{0.9, -0.7, 0.4};
  for (std::size_t row = 0; row < dim * nodes; ++row) {
    EXPECT_NEAR(apply(&element.matrices().derivative[row * nodes]),
                order * slopes[row / nodes] * std::pow(linear(element.nodes()[row % nodes]), order - 1),
                1e-12);
  }
}

TEST_P(Element, MassAgreesWithQuadrature) {
  const SimplexRule rule = simplex_rule(dim, order + 2);
  double expected = 0;
  for (std::size_t i = 0; i < rule.points.size(); ++i)
    expected += rule.weights[i] * std::pow(linear(rule.points[i]), 2 * order);
  std::vector<double> weighted(nodes);
  for (std::size_t i = 0; i < nodes; ++i) weighted[i] = apply(&element.matrices().mass[i * nodes]);
  EXPECT_NEAR(apply(weighted.data()), expected, 1e-14);
}

TEST_P(Element, OneFaceHasTheTraceConstantOfWarburtonAndHesthaven) {
  EXPECT_NEAR(element.trace_constants()[0], (order + 1) * (order + dim), 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Orders, Element,
                         testing::Combine(testing::Values(2, 3), testing::Range(1, max_order + 1)));

}  // namespace
}  // namespace dgwave
