// Nodes are the recursive ones of T. Isaac, SIAM J. Sci. Comput. 42 (2020): symmetric, Gauss-Lobatto on the
// edges, and on each face those of the dimension below. The modal basis is Bernstein's, whose products
// integrate in closed form; it is not orthogonal, so the algebra is done in long double.
#include "solver/reference_element.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <numeric>

#include "solver/quadrature.hpp"

namespace dgwave {
namespace {

using Exponents = std::vector<int>;
using Wide = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

/// All ways to write `total` as `parts` numbers, in lexicographic order.
std::vector<Exponents> compositions(int parts, int total) {
  if (parts == 1) return {{total}};
  std::vector<Exponents> all;
  for (int first = 0; first <= total; ++first) {
    for (Exponents& rest : compositions(parts - 1, total - first)) {
      rest.insert(rest.begin(), first);
      all.push_back(std::move(rest));
    }
  }
  return all;
}

Barycentric node_position(const Exponents& exponents) {
  const int parts = static_cast<int>(exponents.size());
  if (parts == 1) return {1, 0, 0, 0};
  const int total = std::accumulate(exponents.begin(), exponents.end(), 0);
  const std::vector<double> line = lobatto_points(total);
  Barycentric position{};
  double sum = 0;
  for (int i = 0; i < parts; ++i) {
    Exponents others = exponents;
    others.erase(others.begin() + i);
    const Barycentric on_face = node_position(others);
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

/// The product of x^a / a!, which is Bernstein's polynomial over n!. Lowering an exponent differentiates it.
long double mode(const Exponents& exponents, const Barycentric& point) {
  long double product = 1;
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    if (exponents[i] < 0) return 0;
    for (int k = 1; k <= exponents[i]; ++k) product *= static_cast<long double>(point[i]) / k;
  }
  return product;
}

template <class Entry>
Wide tabulate(std::size_t size, const Entry& entry) {
  Wide matrix(size, size);
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) matrix(i, j) = entry(i, j);
  }
  return matrix;
}

/// Eigen's blocked product, instantiated once.
Wide times(const Wide& a, const Wide& b) { return a * b; }
Wide inverse(const Wide& matrix) { return matrix.partialPivLu().inverse(); }

void append_rows(std::vector<double>& to, const Wide& matrix) {
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) to.push_back(static_cast<double>(matrix(i, j)));
  }
}

struct NodalBasis {
  std::vector<Exponents> exponents;
  std::vector<Barycentric> nodes;
  Wide inverse_vandermonde;  // (mode, node)
  Wide mass;                 // for unit measure

  NodalBasis(int dim, int order) : exponents(compositions(dim + 1, order)) {
    for (const Exponents& each : exponents) nodes.push_back(node_position(each));
    inverse_vandermonde =
        inverse(tabulate(nodes.size(), [&](auto i, auto j) { return mode(exponents[j], nodes[i]); }));
    std::vector<long double> factorials(2 * order + dim + 1);
    for (int n = 0; n < std::ssize(factorials); ++n) factorials[n] = factorial(n);
    const Wide gram = tabulate(nodes.size(), [&](auto i, auto j) {
      long double integral = factorials[dim] / factorials.back();
      for (int k = 0; k <= dim; ++k) {
        const int a = exponents[i][k];
        const int b = exponents[j][k];
        integral *= factorials[a + b] / (factorials[a] * factorials[b]);
      }
      return integral;
    });
    mass = times(inverse_vandermonde.transpose(), times(gram, inverse_vandermonde));
  }

  /// Along the edge from vertex 0 to `vertex`.
  [[nodiscard]] Wide derivative(int vertex) const {
    const auto partial = [&](Eigen::Index node, Exponents lowered, int by) {
      --lowered[by];
      return mode(lowered, nodes[node]);
    };
    return times(tabulate(nodes.size(),
                          [&](auto i, auto j) {
                            return partial(i, exponents[j], vertex) - partial(i, exponents[j], 0);
                          }),
                 inverse_vandermonde);
  }
};

}  // namespace

ReferenceElement::ReferenceElement(int dim, int order) {
  const NodalBasis cell(dim, order);
  const NodalBasis facet(dim - 1, order);
  exponents_ = cell.exponents;
  nodes_ = cell.nodes;
  to_nodal_.assign(cell.inverse_vandermonde.data(),
                   cell.inverse_vandermonde.data() + cell.inverse_vandermonde.size());
  append_rows(matrices_.mass, cell.mass);
  const Wide inverse_mass = inverse(cell.mass);
  append_rows(inverse_mass_, inverse_mass);
  for (int vertex = 1; vertex <= dim; ++vertex) append_rows(matrices_.derivative, cell.derivative(vertex));

  // A face's measure over its cell's is dim times the gradient across it.
  const Wide face_mass = static_cast<long double>(dim) * facet.mass;
  const Eigen::MatrixXd mass = cell.mass.cast<double>();
  Eigen::MatrixXd traces = Eigen::MatrixXd::Zero(mass.rows(), mass.cols());
  for (int face = 0; face <= dim; ++face) {
    std::vector<int> on_face;
    for (int node = 0; node < std::ssize(exponents_); ++node) {
      if (exponents_[node][face] == 0) on_face.push_back(node);
    }
    matrices_.face_nodes.insert(matrices_.face_nodes.end(), on_face.begin(), on_face.end());
    append_rows(matrices_.lift, times(inverse_mass(Eigen::all, on_face), face_mass));
    traces(on_face, on_face) += face_mass.cast<double>();
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> solver(traces, mass,
                                                                           Eigen::EigenvaluesOnly);
    trace_constants_.push_back(solver.eigenvalues().maxCoeff());
  }
}

std::vector<double> ReferenceElement::basis_at(const Barycentric& point) const {
  std::vector<long double> modes;
  modes.reserve(exponents_.size());
  for (const Exponents& each : exponents_) modes.push_back(mode(each, point));
  std::vector<double> basis(nodes_.size());
  for (std::size_t node = 0; node < basis.size(); ++node) {
    basis[node] = static_cast<double>(
        std::inner_product(modes.begin(), modes.end(), &to_nodal_[node * modes.size()], 0.0L));
  }
  return basis;
}

Interpolation ReferenceElement::interpolation_to(std::span<const Barycentric> points) const {
  std::vector<double> weights(nodes_.size() * points.size());
  for (std::size_t point = 0; point < points.size(); ++point) {
    const std::vector<double> basis = basis_at(points[point]);
    for (std::size_t node = 0; node < basis.size(); ++node)
      weights[node * points.size() + point] = basis[node];
  }
  return {points.size(), std::move(weights)};
}

std::vector<double> ReferenceElement::solve_mass(std::span<const double> moments) const {
  std::vector<double> values(moments.size());
  for (std::size_t node = 0; node < values.size(); ++node) {
    values[node] =
        std::inner_product(moments.begin(), moments.end(), &inverse_mass_[node * values.size()], 0.0);
  }
  return values;
}

void Interpolation::apply(const double* values, int fields, int field, std::vector<double>& result) const {
  result.assign(points_, 0);
  for (std::size_t node = 0; node < weights_.size() / points_; ++node) {
    const double value = values[node * fields + field];
    const double* column = &weights_[node * points_];
    for (std::size_t point = 0; point < points_; ++point) result[point] += value * column[point];
  }
}

}  // namespace dgwave
