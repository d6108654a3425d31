// How a medium depends on the frequency, as a case states it. Fields go as exp(+i omega t).
#pragma once

#include <map>
#include <memory>

#include <algorithm>
#include "fitting/passive_sum.hpp"

namespace dgwave {

using fitting::Complex;

/// n - i k, by Hz.
using IndexTable = std::map<double, Complex>;

/// In Hz.
struct LossBand {
  double low = 0, high = 0;

  /// In even ratios, and in rad/s.
  [[nodiscard]] std::vector<double> omegas(int count) const;
};

struct Loss {
  enum class Law {
    none,
    constant_q,  // Kjartansson's; `sizes` are 1 / Q by wave
    shear_q,     // the same for a solid whose bulk modulus has no loss
    power,       // `sizes` are the attenuation over the wavenumber, and the power
    tangent,     // a constant loss tangent, which is the first of `sizes`
    table
  };

  Law law = Law::none;
  double frequency = 0;  // at which the sizes and the medium's speeds hold
  std::array<double, 2> sizes{};
  double shear_share = 0;  // of a solid's modulus for P waves
  /// Debye's, Drude's and Lorentz's, beside the law. They are in rad/s, and relative to the medium's
  /// permittivity.
  std::vector<fitting::Section> poles{};
  std::shared_ptr<const IndexTable> table{};

  auto operator<=>(const Loss&) const = default;  // NOLINT(modernize-use-nullptr)
  [[nodiscard]] bool empty() const { return law == Law::none && poles.empty(); }
  /// False where a medium that varies has none of its loss.
  [[nodiscard]] bool acts() const {
    return table || sizes[0] > 0 || (law != Law::power && sizes[1] > 0) ||
           std::ranges::any_of(
               poles, [](const fitting::Section& pole) { return pole.strengths != std::array<double, 3>{}; });
  }
  /// The compliance or permittivity that a wave meets, over the medium's own. Wave 1 is a solid's S wave.
  [[nodiscard]] Complex compliance(int wave, double omega) const;
};

}  // namespace dgwave
