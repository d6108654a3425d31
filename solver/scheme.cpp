#include "solver/scheme.hpp"

#include <numeric>

#include "solver/quadrature.hpp"

namespace dgwave {
namespace {

struct Factor {
  double b, c;
};

/// Those that amplify the stiffest modes come first, so that the others damp their rounding errors.
constexpr std::array<Factor, Scheme::stages / 2> factors{{{0.0005580885014241962, 0.06190233518958836},
                                                          {0.5062673980103259, 0.08475827036622371},
                                                          {0.23355731907049185, 0.024461532526681894},
                                                          {0.2596171944177595, 0.018006411257337783}}};

/// Coefficients, lowest power first.
using Quartic = std::array<double, Scheme::samples>;

/// base + factor x d(input)/dt.
Quartic add_derivative(Quartic base, double factor, const Quartic& input) {
  for (int power = 1; power < Scheme::samples; ++power) base[power - 1] += factor * power * input[power];
  return base;
}

Quartic cardinal_polynomial(const Quartic& times, int one_at) {
  Quartic polynomial{1};
  for (int other = 0; other < Scheme::samples; ++other) {
    if (other == one_at) continue;
    for (int power = Scheme::samples - 1; power >= 0; --power) {
      const double shifted = power > 0 ? polynomial[power - 1] : 0;
      polynomial[power] = (shifted - times[other] * polynomial[power]) / (times[one_at] - times[other]);
    }
  }
  return polynomial;
}

}  // namespace

Scheme::Scheme(bool rate) {
  std::copy_n((rate ? lobatto_points(samples - 1) : gauss_legendre(samples).points).begin(), samples,
              sample_times_.begin());
  for (int sample = 0; sample < samples; ++sample) {
    Quartic q = cardinal_polynomial(sample_times_, sample);
    if (rate) q = add_derivative({}, 1, q);
    int stage = 0;
    for (const auto& [b, c] : factors) {
      const Quartic u = add_derivative(q, c / b, q);
      weights_[stage++][sample] = q[0];
      weights_[stage++][sample] = u[0];
      q = add_derivative(q, b, u);
    }
  }
}

std::complex<double> Scheme::amplification(std::complex<double> z) {
  std::complex<double> product = 1;
  for (const auto& [b, c] : factors) product *= 1.0 + z * (b + c * z);
  return product;
}

std::array<double, Scheme::stages> Scheme::stage_values(const std::array<double, samples>& sampled) const {
  std::array<double, stages> values{};
  for (int stage = 0; stage < stages; ++stage) {
    values[stage] = std::inner_product(sampled.begin(), sampled.end(), weights_[stage].begin(), 0.0);
  }
  return values;
}

void Scheme::step(Backend& backend, int from, int to, int work, double dt, std::size_t first_row) {
  for (const auto& [b, c] : factors) {
    backend.apply({from, from, work, c / b * dt, first_row++});
    backend.apply({work, from, to, b * dt, first_row++});
    from = to;
  }
}

}  // namespace dgwave
