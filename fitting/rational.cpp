#include "fitting/rational.hpp"

#include <algorithm>

namespace dgwave::fitting {
namespace {

/// The same function, with each pair's b as large as its c. Eigenvalues of a lopsided matrix are inaccurate.
Rational balanced(Rational function) {
  for (PolePair& pair : function.pairs) {
    const bool apart = pair.a[1] == 0 && pair.a[2] == 0;
    const PolePair given = pair;
    for (int i = 0; i < 2; ++i) {
      const double ratio = apart ? std::abs(given.c[i] / given.b[i])
                                 : std::hypot(given.c[0], given.c[1]) / std::hypot(given.b[0], given.b[1]);
      if (!std::isnormal(ratio)) continue;
      pair.b[i] *= std::sqrt(ratio);
      pair.c[i] /= std::sqrt(ratio);
    }
  }
  return function;
}

}  // namespace

std::array<Complex, 2> PolePair::states(Complex s) const {
  const Complex inverse = 1.0 / ((s - a[0]) * (s - a[3]) - a[1] * a[2]);
  return {((s - a[3]) * b[0] + a[1] * b[1]) * inverse, (a[2] * b[0] + (s - a[0]) * b[1]) * inverse};
}

Complex Rational::at(Complex s) const {
  Complex sum = constant;
  for (const PolePair& pair : pairs) {
    const auto [first, second] = pair.states(s);
    sum += pair.c[0] * first + pair.c[1] * second;
  }
  return sum;
}

Rational Rational::quickened(double factor) const {
  Rational result = *this;
  for (PolePair& pair : result.pairs) {
    for (double& entry : pair.a) entry *= factor;
    for (double& entry : pair.b) entry *= factor;
  }
  return result;
}

Rational Rational::scaled(double factor) const {
  Rational result = *this;
  result.constant *= factor;
  for (PolePair& pair : result.pairs) {
    for (double& entry : pair.c) entry *= factor;
  }
  return result;
}

Rows Rational::fed_back(double gain) const {
  const std::size_t size = 2 * pairs.size();
  Rows matrix(size, Vector(size));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      matrix[i][j] = (i / 2 == j / 2 ? pairs[i / 2].a[i % 2 * 2 + j % 2] : 0) +
                     gain * pairs[i / 2].b[i % 2] * pairs[j / 2].c[j % 2];
    }
  }
  return matrix;
}

/// |R(i omega)| = level exactly where i omega is an eigenvalue of a Hamiltonian matrix (Boyd, Balakrishnan
/// and Kabamba, 1989). Between those, |R| stays on one side of the level. Every eigenvalue's imaginary part
/// is taken for such a crossing, so that none is lost to rounding.
std::vector<double> where_above(const Rational& reflection, double level) {
  const Rational unit = balanced(reflection.scaled(1 / level));
  const std::size_t size = 2 * unit.pairs.size();
  if (size == 0) return {};
  const double weight = 1 / (1 - unit.constant * unit.constant);
  const Rows closed = unit.fed_back(weight * unit.constant);
  Rows hamiltonian(2 * size, Vector(2 * size));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      const PolePair& row = unit.pairs[i / 2];
      const PolePair& column = unit.pairs[j / 2];
      hamiltonian[i][j] = closed[i][j];
      hamiltonian[i][size + j] = weight * row.b[i % 2] * column.b[j % 2];
      hamiltonian[size + i][j] = -weight * row.c[i % 2] * column.c[j % 2];
      hamiltonian[size + i][size + j] = -closed[j][i];
    }
  }
  const std::vector<Complex> spectrum = eigenvalues(hamiltonian);
  if (spectrum.empty()) return {0};  // nothing is proved
  std::vector<double> crossings{0};
  for (const Complex& eigenvalue : spectrum) {
    if (eigenvalue.imag() > 0) crossings.push_back(eigenvalue.imag());
  }
  std::sort(crossings.begin(), crossings.end());
  crossings.push_back(2 * crossings.back());

  constexpr int probes = 8;  // one would prove it; more find the peak
  std::vector<double> above;
  for (std::size_t i = 1; i < crossings.size(); ++i) {
    std::pair<double, double> peak{0, 0};
    for (int probe = i == 1 ? 0 : 1; probe < probes; ++probe) {
      const double omega = std::lerp(crossings[i - 1], crossings[i], static_cast<double>(probe) / probes);
      peak = std::max(peak, {std::abs(unit.at({0, omega})), omega});
    }
    if (peak.first > 1) above.push_back(peak.second);
  }
  return above;
}

}  // namespace dgwave::fitting
