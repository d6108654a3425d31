// The poles come from vector fitting (Gustavsen and Semlyen, 1999). For given poles, |R| <= 1 is a convex
// limit on the residues: tangents to it are added where rational.hpp finds it broken, until it finds no such
// place.
#include "fitting/passive_fit.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/lists.hpp"

namespace dgwave::fitting {
namespace {

constexpr std::size_t most_pairs = 12;

/// Each state's size is about that of the wave, so large coefficients could only cancel each other. This much
/// of one counts as a missed tolerance.
constexpr double large_coefficient = 10;

/// Pairs with these poles, made stable and no faster than the limit.
std::vector<PolePair> pairs_from(std::vector<Complex> poles, double fastest) {
  constexpr double slowest = 1e-4, least_damping = 1e-3;
  std::sort(poles.begin(), poles.end(), [](Complex a, Complex b) { return std::abs(a) > std::abs(b); });
  std::vector<PolePair> pairs;
  std::vector<double> real;
  for (const Complex& pole : poles) {
    if (pole.imag() < 0) continue;
    double size = std::max(std::abs(pole), slowest);
    if (size > fastest) {
      size = fastest;
      fastest *= 0.8;  // so that two do not meet
    }
    if (pole.imag() == 0) {
      real.push_back(size);
      continue;
    }
    const double damping = size * std::max(std::abs(pole.real()) / std::abs(pole), least_damping);
    // The second state is scaled to stay as large as the first, however near the poles come to each other.
    const double coupling = std::max(size * size - damping * damping, 0.0) / size;
    pairs.push_back({{-damping, coupling, -size, -damping}, {damping, 0}, {}});
  }
  for (std::size_t i = 1; i < real.size(); i += 2)
    pairs.push_back({{-real[i - 1], 0, 0, -real[i]}, {real[i - 1], real[i]}, {}});
  return pairs;
}

/// What each coefficient of a fit multiplies: the constant's 1, then the states.
std::vector<Complex> terms_at(const Rational& fit, double omega) {
  std::vector<Complex> terms{1};
  for (const PolePair& pair : fit.pairs) {
    for (const Complex& state : pair.states({0, omega})) terms.push_back(state);
  }
  return terms;
}

Rational with_coefficients(Rational fit, const double* coefficients) {
  fit.constant = *coefficients++;
  for (PolePair& pair : fit.pairs) {
    for (double& entry : pair.c) entry = *coefficients++;
  }
  return fit;
}

Vector real_parts(const std::vector<Complex>& terms, Complex factor) {
  return transformed(terms, [&](Complex term) { return (factor * term).real(); });
}

/// The equations for the coefficients. With `relocating` they are followed by those of a second function with
/// the same poles and the constant 1, which multiplies the samples; its zeros are better poles.
Rows equations(const Rational& fit, const std::vector<Sample>& samples, bool relocating) {
  Rows rows;
  for (const Sample& sample : samples) {
    std::vector<Complex> terms = terms_at(fit, sample.omega);
    for (std::size_t i = 1; relocating && i <= 2 * fit.pairs.size(); ++i)
      terms.push_back(-sample.value * terms[i]);
    terms.push_back(sample.value);
    for (const Complex part : {Complex(1), Complex(0, 1)})
      rows.push_back(real_parts(terms, part / sample.tolerance));
  }
  for (std::size_t i = 0, width = rows.front().size(); i + 1 < width; ++i)
    rows.emplace_back(width)[i] = 1 / large_coefficient;
  return rows;
}

Rational relocated(const Rational& fit, const std::vector<Sample>& samples, double fastest) {
  const Vector solution = least_squares(equations(fit, samples, true));
  const std::vector<Complex> zeros =
      eigenvalues(with_coefficients(fit, &solution[2 * fit.pairs.size()]).fed_back(-1));
  return zeros.empty() ? fit : Rational{0, pairs_from(zeros, fastest)};
}

bool is_passive(const Rational& fit) {
  return std::abs(fit.constant) < 1 - passive_margin && where_above(fit, 1 - passive_margin).empty();
}

Rational with_passive_coefficients(Rational fit, const std::vector<Sample>& samples) {
  constexpr int rounds = 30;
  constexpr double aim = 1 - 2 * passive_margin;
  const Rows rows = equations(fit, samples, false);
  Rows limits(2, Vector(rows.front().size()));
  limits[0][0] = 1;
  limits[1][0] = -1;
  limits[0].back() = limits[1].back() = aim;
  for (int round = 0; round < rounds; ++round) {
    const Vector solution = least_squares(rows, limits);
    if (!std::isfinite(std::reduce(solution.begin(), solution.end()))) break;
    fit = with_coefficients(fit, solution.data());
    fit.constant = std::clamp(fit.constant, -aim, aim);
    const std::vector<double> active = where_above(fit, 1 - passive_margin);
    if (active.empty()) return fit;
    for (const double omega : active) {
      const Complex turn = std::polar(1.0, -std::arg(fit.at({0, omega})));
      limits.emplace_back(real_parts(terms_at(fit, omega), turn)).push_back(aim);
    }
  }
  // What the tangents have left, a smaller reflection at every frequency removes.
  double cut = passive_margin;
  for (; cut < 1 && !is_passive(fit.scaled(1 - cut)); cut *= 1.5) {
  }
  return cut < 1 ? fit.scaled(1 - cut) : Rational{};
}

/// Whether single precision's rounding of the coefficients stays within the margin.
bool survives_rounding(const Rational& fit) {
  double sum = 0;
  for (const PolePair& pair : fit.pairs) sum += std::abs(pair.c[0]) + std::abs(pair.c[1]);
  return sum * std::numeric_limits<float>::epsilon() < passive_margin;
}

/// In tolerances.
struct Misfit {
  double largest = 0, typical = 0;
};

Misfit misfit_of(const Rational& fit, const std::vector<Sample>& samples) {
  Misfit misfit;
  for (const Sample& sample : samples) {
    const double error = std::abs(fit.at({0, sample.omega}) - sample.value) / sample.tolerance;
    misfit.largest = std::max(misfit.largest, error);
    misfit.typical += error * error / static_cast<double>(samples.size());
  }
  misfit.typical = std::sqrt(misfit.typical);
  return misfit;
}

/// Relocation need not converge, nor keep the fit passive, so the best of several rounds is taken.
Rational best_with(std::size_t pairs, const std::vector<Sample>& samples, double fastest) {
  std::vector<Complex> start;
  start.reserve(pairs);
  for (std::size_t i = 0; i < pairs; ++i)
    start.push_back(Complex(-0.7, 1) * std::pow(0.02, static_cast<double>(i) / static_cast<double>(pairs)));
  Rational poles{0, pairs_from(start, fastest)};
  Rational best;
  for (int round = 0; round <= (pairs > 0 ? 12 : 0); ++round) {
    if (round > 0) poles = relocated(poles, samples, fastest);
    if (round % 3 != 0) continue;
    const Rational fit = with_passive_coefficients(poles, samples);
    if (survives_rounding(fit) && misfit_of(fit, samples).typical < misfit_of(best, samples).typical)
      best = fit;
  }
  return best;
}

}  // namespace

Rational passive_fit(const std::vector<Sample>& samples, double fastest) {
  constexpr double worth_a_pair = 0.8;
  constexpr std::size_t patience = 3;
  Rational chosen;
  double typical = HUGE_VAL;
  for (std::size_t pairs = 0; pairs <= std::min(most_pairs, chosen.pairs.size() + patience); ++pairs) {
    Rational fit = best_with(pairs, samples, fastest);
    const Misfit misfit = misfit_of(fit, samples);
    if (misfit.largest <= 1) return fit;
    if (misfit.typical > worth_a_pair * typical) continue;
    typical = misfit.typical;
    chosen = std::move(fit);
  }
  return chosen;
}

/// The impedance is a filter on the flow, and the wave closes a loop around it. That loop's poles are the
/// reflection's, and samples then give its residues exactly.
Rational reflection_of(const PassiveSum& sum) {
  std::vector<MemoryVariable> variables;
  std::vector<std::size_t> partners;
  double instant = sum.conduction;
  for (const Section& section : sum.sections) {
    for (std::size_t first = variables.size(); const MemoryVariable& variable : section.variables()) {
      partners.push_back(2 * first + section.poles() - 1 - variables.size());
      variables.push_back(variable);
      instant += variable.on_rate * variable.drive;
    }
  }
  Rational fit{(instant - 1) / (instant + 1)};
  if (variables.empty()) return fit;
  Rows loop(variables.size(), Vector(variables.size()));
  for (std::size_t j = 0; j < variables.size(); ++j) {
    const MemoryVariable &own = variables[j], &partner = variables[partners[j]];
    const double output = own.extra - own.on_rate * own.decay + partner.on_rate * partner.coupling;
    for (std::size_t i = 0; i < variables.size(); ++i)
      loop[i][j] -= variables[i].drive * output / (1 + instant);
    loop[j][j] -= own.decay;
    loop[j][partners[j]] += own.coupling;
  }
  std::vector<Complex> poles = eigenvalues(loop);
  if (poles.size() % 2 == 1) poles.emplace_back(-0.37);  // real poles go by twos; this one gets no residue
  fit.pairs = pairs_from(poles, HUGE_VAL);
  Rows rows;
  for (int i = 0; i <= 100; ++i) {
    const double omega = 1e-4 * std::pow(1e6, i / 100.0);
    const Complex impedance = Complex(0, omega) * sum.at({0, omega});
    std::vector<Complex> terms = terms_at(fit, omega);
    terms.push_back(2.0 * (impedance - instant) / ((impedance + 1.0) * (instant + 1)));
    terms.erase(terms.begin());
    for (const Complex part : {Complex(1), Complex(0, 1)}) rows.push_back(real_parts(terms, part));
  }
  for (std::size_t i = 0; i < 2 * fit.pairs.size(); ++i)
    rows.emplace_back(2 * fit.pairs.size() + 1)[i] = 1e-7;  // for poles that meet
  Vector coefficients = least_squares(rows);
  coefficients.insert(coefficients.begin(), fit.constant);
  return with_coefficients(fit, coefficients.data());
}

}  // namespace dgwave::fitting
