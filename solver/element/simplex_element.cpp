// The operators are assembled here as dense matrices, from their definitions; kernels/simplex/bernstein.hpp
// has their sparse forms. The basis is far from orthogonal, so the algebra is done in long double.
//
// Functions are interpolated at the recursive points of T. Isaac, SIAM J. Sci. Comput. 42 (2020): symmetric,
// Gauss-Lobatto on the edges, and on each face those of the dimension below.
#include "solver/element/reference_element.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include <numeric>

#include "core/lists.hpp"
#include "kernels/simplex/bernstein.hpp"
#include "mesh/lattice.hpp"

namespace dgwave {
namespace {

using bernstein::Exponents;
using Wide = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

CellPoint node_position(const std::vector<int>& exponents) {
  const int parts = static_cast<int>(exponents.size());
  if (parts == 1) return {1, 0, 0, 0};
  const int total = std::accumulate(exponents.begin(), exponents.end(), 0);
  const std::vector<double> line = lobatto_points(total);
  CellPoint position{};
  double sum = 0;
  for (int i = 0; i < parts; ++i) {
    std::vector<int> others = exponents;
    others.erase(others.begin() + i);
    const CellPoint on_face = node_position(others);
    const double weight = line[total - exponents[i]];
    for (int j = 0; j < parts - 1; ++j) position[j < i ? j : j + 1] += weight * on_face[j];
    sum += weight;
  }
  for (double& weight : position) weight /= sum;
  return position;
}

long double factorial(int n) {
  long double product = 1;
  for (int k = 2; k <= n; ++k) product *= k;
  return product;
}

/// x^a / a!, which is Bernstein's polynomial over N!. Lowering an exponent differentiates it.
long double mode(const Exponents& exponents, const CellPoint& point) {
  long double product = 1;
  for (int i = 0; i < 4; ++i) {
    if (exponents[i] < 0) return 0;
    for (int k = 1; k <= exponents[i]; ++k) product *= static_cast<long double>(point[i]) / k;
  }
  return product;
}

std::vector<Exponents> all_exponents(int dim, int order) {
  std::vector<Exponents> all(simplex_nodes(dim, order));
  for (int node = 0; node < std::ssize(all); ++node) all[node] = bernstein::exponents_of(dim, order, node);
  return all;
}

/// Eigen's blocked product, instantiated once.
Wide times(const Wide& a, const Wide& b) { return a * b; }
Wide inverse(const Wide& matrix) { return matrix.partialPivLu().inverse(); }

void append_rows(std::vector<double>& to, const Wide& matrix) {
  for (const long double entry : matrix.reshaped<Eigen::RowMajor>()) to.push_back(static_cast<double>(entry));
}

std::vector<double> rows_of(const Wide& matrix) {
  std::vector<double> rows;
  append_rows(rows, matrix);
  return rows;
}

/// [point][node]: Bernstein's polynomials, or their derivatives by coordinate `by` from 1 on.
Wide basis_matrix(int dim, int order, std::span<const CellPoint> points, int by = 0) {
  const std::vector<Exponents> exponents = all_exponents(dim, order);
  return Wide::NullaryExpr(points.size(), exponents.size(), [&](Eigen::Index i, Eigen::Index j) {
    if (by == 0) return factorial(order) * mode(exponents[j], points[i]);
    Exponents ahead = exponents[j], behind = exponents[j];
    --ahead[by];
    --behind[0];
    return factorial(order) * (mode(ahead, points[i]) - mode(behind, points[i]));
  });
}

/// [node][point]: from values at a rule's points to their integrals against those polynomials.
Wide integrals(const Wide& basis, const PointRule& rule, long double factor) {
  Wide matrix = basis.transpose();
  for (Eigen::Index j = 0; j < matrix.cols(); ++j) matrix.col(j) *= factor * rule.weights[j];
  return matrix;
}

/// For unit measure.
Wide mass_matrix(int dim, int order) {
  const std::vector<Exponents> exponents = all_exponents(dim, order);
  const long double scale = factorial(order) * factorial(order) * factorial(dim) / factorial(2 * order + dim);
  return Wide::NullaryExpr(exponents.size(), exponents.size(), [&](Eigen::Index i, Eigen::Index j) {
    return scale * bernstein::factorial(exponents[i] + exponents[j]) / bernstein::factorial(exponents[i]) /
           bernstein::factorial(exponents[j]);
  });
}

class SimplexElement final : public ReferenceElement {
 public:
  SimplexElement(int dim, int order);
  [[nodiscard]] std::vector<double> basis_at(const CellPoint& point) const override;
  [[nodiscard]] ElementMap values_at(std::span<const CellPoint> points) const override {
    return ElementMap({{points.size(), rows_of(basis_matrix(dim_, order_, points).transpose())}});
  }
  [[nodiscard]] std::vector<double> lattice_values() const override {
    return rows_of(basis_matrix(dim_, order_, Lattice(CellShape::simplex, dim_, order_).points()));
  }
  [[nodiscard]] CubatureMatrices cubature_matrices() const override;
  [[nodiscard]] std::vector<double> trace_map(int order) const override;

 private:
  int dim_, order_;
  std::vector<Exponents> exponents_;
};

SimplexElement::SimplexElement(int dim, int order)
    : dim_(dim), order_(order), exponents_(all_exponents(dim, order)) {
  for (const Exponents& each : exponents_)
    points_.push_back(node_position({each.values, each.values + dim + 1}));
  const Wide to_coefficients = inverse(basis_matrix(dim, order, points_));
  interpolation_ = ElementMap({{points_.size(), rows_of(to_coefficients.transpose())}});
  for (int vertex = 1; vertex <= dim; ++vertex)
    append_rows(matrices_.derivative, times(to_coefficients, basis_matrix(dim, order, points_, vertex)));

  const Wide mass = mass_matrix(dim, order);
  const Wide inverse_mass = inverse(mass);
  append_rows(inverse_mass_, inverse_mass);
  const Eigen::MatrixXd root = Eigen::LLT<Eigen::MatrixXd>(mass.cast<double>()).matrixU();
  append_rows(matrices_.mass_root, root.cast<long double>());

  // A face's measure over its cell's is dim times the gradient across it.
  const Wide face_mass = static_cast<long double>(dim) * mass_matrix(dim - 1, order);
  Eigen::MatrixXd traces = Eigen::MatrixXd::Zero(mass.rows(), mass.cols());
  for (int face = 0; face <= dim; ++face) {
    const auto on_face =
        numbers_where<int>(std::ssize(exponents_), [&](int node) { return exponents_[node][face] == 0; });
    matrices_.face_nodes.insert(matrices_.face_nodes.end(), on_face.begin(), on_face.end());
    append_rows(matrices_.lift, times(inverse_mass(Eigen::seqN(0, inverse_mass.rows()), on_face), face_mass));
    traces(on_face, on_face) += face_mass.cast<double>();
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> solver(traces, mass.cast<double>(),
                                                                           Eigen::EigenvaluesOnly);
    trace_constants_.push_back(solver.eigenvalues().maxCoeff());
  }
}

std::vector<double> SimplexElement::basis_at(const CellPoint& point) const {
  const long double scale = factorial(order_);
  std::vector<double> basis(exponents_.size());
  for (std::size_t node = 0; node < basis.size(); ++node)
    basis[node] = static_cast<double>(scale * mode(exponents_[node], point));
  return basis;
}

CubatureMatrices SimplexElement::cubature_matrices() const {
  const PointRule rule = compact_rule(dim_, order_);
  const PointRule face_rule = compact_rule(dim_ - 1, order_);
  const Wide values = basis_matrix(dim_, order_, rule.points);
  const Wide face_values = basis_matrix(dim_ - 1, order_, face_rule.points);
  const Wide inverse_mass = inverse(mass_matrix(dim_, order_));
  const Wide from_moments = times(values, inverse_mass);
  const Wide projection = times(inverse_mass, integrals(values, rule, 1));

  const Eigen::Index points = values.rows(), face_points = face_values.rows(),
                     face_nodes = face_values.cols();
  Wide weak(points, dim_ * points), face_lift(points, (dim_ + 1) * face_points),
      lift(points, (dim_ + 1) * face_nodes);
  for (int face = 0; face <= dim_; ++face) {
    const std::span<const int> on_face(&matrices_.face_nodes[face * face_nodes], face_nodes);
    const Wide own = times(from_moments(Eigen::seqN(0, points), std::vector(on_face.begin(), on_face.end())),
                           integrals(face_values, face_rule, dim_));
    face_lift.middleCols(face * face_points, face_points) = own;
    lift.middleCols(face * face_nodes, face_nodes) = times(own, face_values);
    if (face > 0) {
      weak.middleCols((face - 1) * points, points) =
          times(from_moments, integrals(basis_matrix(dim_, order_, rule.points, face), rule, -1));
    }
  }
  return {rule.weights,
          face_rule.weights,
          rows_of(values),
          rows_of(static_cast<long double>(order_) * basis_matrix(dim_, order_ - 1, rule.points)),
          rows_of(face_values),
          inverse_mass_,
          rows_of(projection),
          rows_of(lift),
          rows_of(times(values, projection)),
          rows_of(weak),
          rows_of(face_lift)};
}

std::vector<double> SimplexElement::trace_map(int order) const {
  const PointRule rule = simplex_rule(dim_ - 1, std::max(order, order_) + 1);
  const Wide other = basis_matrix(dim_ - 1, order, rule.points);
  const Wide moments = integrals(other, rule, 1);
  std::vector<double> map = rows_of(
      times(inverse(times(moments, other)), times(moments, basis_matrix(dim_ - 1, order_, rule.points))));
  // Raising an order takes few terms.
  for (double& weight : map) weight = std::abs(weight) < 1e-13 ? 0 : weight;
  return map;
}

}  // namespace

std::unique_ptr<ReferenceElement> simplex_element(int dim, int order) {
  return std::make_unique<SimplexElement>(dim, order);
}

}  // namespace dgwave
