#include "solver/time/runge_kutta.hpp"

#include <numeric>

#include "core/lagrange.hpp"
#include "solver/element/quadrature.hpp"

namespace dgwave {
namespace {

/// Coefficients, lowest power first.
using Quartic = std::array<double, RungeKutta::samples>;

/// base + factor x d(input)/dt.
Quartic add_derivative(Quartic base, double factor, const Quartic& input) {
  for (int power = 1; power < RungeKutta::samples; ++power) base[power - 1] += factor * power * input[power];
  return base;
}

}  // namespace

/// In the order that amplifies rounding errors least: by under 2, wherever they arise.
RungeKutta::Factors RungeKutta::factors_of(Polynomial polynomial) {
  if (polynomial == Polynomial::hex) {
    return {{0.28103658137466647, 0.030699385849637453}, {-0.10741794962734366, 0.016928924791913363},
            {0.14017120459757249, 0.007526974746946271}, {0.23695123437891508, 0.009791881667054393},
            {0.07555538379963449, 0.02510378581970932},  {0.12486769589142704, 0.003915595357422386},
            {0.11464343085803425, 0.010227385162397212}, {0.13419241872709492, 0.005188721117920525}};
  }
  if (polynomial == Polynomial::accurate) {
    return {{0.255098967851821, 0.02478664737625803},    {0.268674191622415, 0.019148254714201483},
            {-0.05956271881005407, 0.02956374711440862}, {0.18944211869491717, 0.010448973530753575},
            {0.17392166098740827, 0.027071492729180198}, {0.1724257796534925, 0.007319250585408592}};
  }
  return {{0.45016647219276024, 0.06471787909506543},  {0.13980258195413506, 0.005692212977249487},
          {0.12524807039478414, 0.013942155834788564}, {0.006364963919243301, 0.0409932162561319},
          {0.13100026439967832, 0.004297211978610826}, {0.14741764713939892, 0.008764943094018717}};
}

RungeKutta::RungeKutta(Polynomial polynomial, bool rate)
    : factors_(factors_of(polynomial)), weights_(stages()) {
  std::copy_n((rate ? lobatto_points(samples - 1) : gauss_legendre(samples).points).begin(), samples,
              sample_times_.begin());
  for (int sample = 0; sample < samples; ++sample) {
    Quartic q = cardinal_coefficients<samples>(sample_times_, sample);
    if (rate) q = add_derivative({}, 1, q);
    int stage = 0;
    for (const auto& [b, c] : factors_) {
      const Quartic u = add_derivative(q, c / b, q);
      weights_[stage++][sample] = q[0];
      weights_[stage++][sample] = u[0];
      q = add_derivative(q, b, u);
    }
  }
}

std::complex<double> RungeKutta::amplification(std::complex<double> z) const {
  std::complex<double> product = 1;
  for (const auto& [b, c] : factors_) product *= 1.0 + z * (b + c * z);
  return product;
}

std::vector<double> RungeKutta::stage_values(const std::array<double, samples>& sampled) const {
  std::vector<double> values(stages());
  for (int stage = 0; stage < stages(); ++stage) {
    values[stage] = std::inner_product(sampled.begin(), sampled.end(), weights_[stage].begin(), 0.0);
  }
  return values;
}

std::vector<Stage> RungeKutta::stages_of(int from, int to, int work, double dt, std::size_t first_row,
                                         int level) const {
  std::vector<Stage> all(stages());
  Stage* next = all.data();
  for (const auto& [b, c] : factors_) {
    *next++ = {from, from, work, c / b * dt, first_row++, level};
    *next++ = {work, from, to, b * dt, first_row++, level};
    from = to;
  }
  return all;
}

void RungeKutta::step(Backend& backend, int from, int to, int work, double dt, std::size_t first_row) const {
  for (const Stage& stage : stages_of(from, to, work, dt, first_row, 0)) backend.enqueue(stage);
}

/// State k is a polynomial of degree k in z, so the weights follow from the highest power down.
std::vector<double> RungeKutta::shorter_step(double part) const {
  const int stages = this->stages();
  using Powers = std::vector<long double>;
  std::vector<Powers> states(stages + 1, Powers(stages + 1));
  states[0][0] = 1;
  for (int k = 1; k <= stages; ++k) {
    const auto& [b, c] = factors_[(k - 1) / 2];
    states[k] = states[k - 2 + k % 2];
    for (int power = 1; power <= k; ++power)
      states[k][power] += (k % 2 == 1 ? c / b : b) * states[k - 1][power - 1];
  }
  Powers rest = states.back();
  for (int power = 0; power <= stages; ++power)
    rest[power] *= std::pow(static_cast<long double>(part), power);
  std::vector<double> weights(stages + 1);
  for (int k = stages; k >= 0; --k) {
    const long double weight = rest[k] / states[k][k];
    for (int power = 0; power <= k; ++power) rest[power] -= weight * states[k][power];
    weights[k] = static_cast<double>(weight);
  }
  return weights;
}

}  // namespace dgwave
