#include "fitting/harmonic_inversion.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/lists.hpp"

namespace dgwave::fitting {
namespace {

/// In thinned samples.
constexpr std::size_t filter_reach = 32;
/// Of the signals' peak: weaker harmonics are not reported.
constexpr double least_amplitude = 1e-4;
constexpr double full_turn = 2 * std::numbers::pi;

double inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Moves `centre` to a quarter of the thinned rate. It passes an eighth of that rate to each side, and lets
/// nothing fold into that. An exponential stays one, so only its amplitude needs correcting.
class BandFilter {
 public:
  BandFilter(double centre, std::size_t stride) : centre_(centre), stride_(stride) {
    constexpr double kaiser_beta = 12;
    const double half = 0.5 * static_cast<double>(filter_reach * stride);
    for (std::size_t k = 0; k <= filter_reach * stride; ++k) {
      const double place = static_cast<double>(k) - half, angle = full_turn * place / (4 * rate_ratio());
      taps_.push_back((place == 0 ? 1 : std::sin(angle) / angle) / (2 * rate_ratio()) *
                      std::cyl_bessel_i(0, kaiser_beta * std::sqrt(1 - place * place / (half * half))) /
                      std::cyl_bessel_i(0, kaiser_beta) *
                      std::polar(1.0, -full_turn * centre * static_cast<double>(k)));
    }
  }

  [[nodiscard]] Vector apply(const Vector& signal) const {
    Vector thinned;
    for (std::size_t first = 0; first + taps_.size() <= signal.size(); first += stride_) {
      const double turns = static_cast<double>(first) * (0.25 / rate_ratio() - centre_);
      thinned.push_back(std::real(std::polar(1.0, full_turn * turns) *
                                  std::inner_product(taps_.begin(), taps_.end(), &signal[first], Complex())));
    }
    return thinned;
  }

  /// The harmonic that gave a thinned one, which has that factor a sample and that amplitude.
  [[nodiscard]] Harmonic origin_of(Complex factor, double amplitude) const {
    const Complex exponent =
        std::log(factor) / rate_ratio() + Complex(0, full_turn * (centre_ - 0.25 / rate_ratio()));
    Complex gain = 0, power = 1;
    for (const Complex tap : taps_) gain += tap * std::exchange(power, power * std::exp(exponent));
    return {exponent.imag() / full_turn, -exponent.real(), 2 * amplitude / std::abs(gain)};
  }

 private:
  [[nodiscard]] double rate_ratio() const { return static_cast<double>(stride_); }

  double centre_;
  std::size_t stride_;
  std::vector<Complex> taps_;
};

/// Orthonormal vectors that span the columns, down to a remainder whose entries are about `floor`.
Rows basis_of(Rows columns, double floor) {
  const std::size_t length = columns.front().size();
  Rows basis;
  while (basis.size() < 3 * length / 4) {
    Vector next =
        *std::ranges::max_element(columns, {}, [](const Vector& each) { return inner(each, each); });
    if (inner(next, next) <= floor * floor * static_cast<double>(length)) break;
    const auto remove = [](const Vector& unit, Vector& from) {
      const double part = inner(unit, from);
      for (std::size_t i = 0; i < unit.size(); ++i) from[i] -= part * unit[i];
    };
    for (const Vector& unit : basis) remove(unit, next);  // what rounding has left
    const double size = std::sqrt(inner(next, next));
    for (double& value : next) value /= size;
    for (Vector& column : columns) remove(next, column);
    basis.push_back(std::move(next));
  }
  return basis;
}

/// By which the exponentials in the first `count` samples change at each: the eigenvalues of a shift by one
/// sample, within the span of all stretches of half that length.
std::vector<Complex> factors_in(const Rows& signals, std::size_t count, double floor) {
  const auto length = static_cast<std::ptrdiff_t>(count / 2);
  Rows stretches;
  for (const Vector& signal : signals) {
    for (auto first = signal.begin(); first <= signal.begin() + length; ++first)
      stretches.emplace_back(first, first + length);
  }
  const Rows basis = basis_of(std::move(stretches), floor);
  Rows shift(basis.size(), Vector(basis.size()));
  const Vector last = transformed(basis, [](const Vector& unit) { return unit.back(); });
  for (std::size_t j = 0; j < basis.size(); ++j) {
    Vector& row = shift[j];
    for (std::size_t i = 0; i < basis.size(); ++i)
      row[i] = std::inner_product(basis[i].begin(), basis[i].end() - 1, basis[j].begin() + 1, 0.0);
    // Without their last entries the vectors are not quite orthonormal.
    const double part = inner(last, row) / std::max(1 - inner(last, last), 1e-14);
    for (std::size_t i = 0; i < basis.size(); ++i) row[i] += part * last[i];
  }
  std::vector<Complex> factors = basis.empty() ? std::vector<Complex>() : eigenvalues(shift);
  std::erase_if(factors, [](Complex each) { return each.imag() < 0 || !(std::abs(each) > 1e-3); });
  return factors;
}

/// The norms over the signals, at their first sample.
Vector amplitudes_of(const std::vector<Complex>& factors, const Rows& signals) {
  Vector squares(factors.size());
  for (const Vector& signal : signals) {
    // One that grows is noise. It is counted from the end, where it cannot overflow.
    const auto last = static_cast<double>(signal.size() - 1);
    Rows rows(signal.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const Complex factor : factors) {
        const Complex power = std::pow(factor, static_cast<double>(i) - (std::abs(factor) > 1 ? last : 0));
        rows[i].push_back(power.real());
        if (factor.imag() > 0) rows[i].push_back(power.imag());
      }
      rows[i].push_back(signal[i]);
    }
    const Vector parts = least_squares(rows);
    for (std::size_t k = 0, at = 0; k < factors.size(); ++k) {
      for (int part = 0; part < (factors[k].imag() > 0 ? 2 : 1); ++part)
        squares[k] += std::pow(parts[at++], 2);
    }
  }
  for (double& each : squares) each = std::sqrt(each);
  return squares;
}

/// Each band is thinned to about `band_samples`.
Inversion invert_bands(const Rows& signals, double from, double to, double noise, double band_samples) {
  const auto samples = static_cast<double>(signals.front().size());
  const auto stride = static_cast<std::size_t>(std::ceil(samples / (band_samples + filter_reach)));
  double peak = 0;
  for (const Vector& signal : signals) {
    for (const double value : signal) peak = std::max(peak, std::abs(value));
  }
  // The bands overlap a little, so that a harmonic on a border is not lost.
  const int bands = static_cast<int>(std::ceil((to - from) * 4.2 * static_cast<double>(stride)));
  const double width = (to - from) / bands, overlap = 0.1 / samples;
  Inversion found;
  for (int band = 0; band < bands && peak > 0; ++band) {
    const double centre = from + (band + 0.5) * width;
    const BandFilter filter(centre, stride);
    const Rows thinned = transformed(signals, [&](const Vector& each) { return filter.apply(each); });
    const std::size_t count = thinned.front().size();
    const std::vector<Complex> factors = factors_in(thinned, count, noise * peak);
    if (factors.empty()) continue;
    // What noise makes up changes with the stretch that is looked at.
    const std::vector<Complex> again = factors_in(thinned, count * 5 / 6, noise * peak);
    const Vector amplitudes = amplitudes_of(factors, thinned);
    const std::vector<Harmonic> before = found.harmonics;
    for (std::size_t k = 0; k < factors.size(); ++k) {
      const Harmonic own = filter.origin_of(factors[k], amplitudes[k]);
      const auto is_listed = [&](const Harmonic& other) {
        return std::abs(other.frequency - own.frequency) < overlap;
      };
      // One that dies within a period is no resonance.
      if (std::abs(own.frequency - centre) > width / 2 + overlap || own.frequency < from ||
          own.frequency > to || own.decay > own.frequency || !(amplitudes[k] > least_amplitude * peak / 2) ||
          std::ranges::any_of(before, is_listed))
        continue;
      const double allowed =
          0.05 * (std::abs(std::log(std::abs(factors[k]))) + 1.0 / static_cast<double>(count));
      const bool is_steady = own.decay * samples > -0.05 && std::ranges::any_of(again, [&](Complex other) {
                               return std::abs(std::log(other / factors[k])) < allowed;
                             });
      if (is_steady) found.harmonics.push_back(own);
      // By its root mean square, since close ones that die fast may start large and cancel.
      const double share = 1 / std::sqrt(1 + 2 * std::abs(own.decay) * samples);
      found.is_crowded = found.is_crowded || (!is_steady && share * amplitudes[k] > 0.005 * peak);
    }
  }
  std::ranges::sort(found.harmonics, {}, &Harmonic::frequency);
  return found;
}

}  // namespace

Inversion harmonic_inversion(const Rows& signals, double from, double to, double noise) {
  Inversion best = invert_bands(signals, from, to, noise, 240);
  // Narrower bands keep out a crowd beside them, but their filters use up more of the signal.
  for (const double band_samples : {110, 56}) {
    if (!best.is_crowded) break;
    Inversion narrower = invert_bands(signals, from, to, noise, band_samples);
    if (narrower.harmonics.size() > best.harmonics.size()) best = std::move(narrower);
  }
  return best;
}

}  // namespace dgwave::fitting
