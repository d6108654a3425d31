// The field far away, from its spectrum on a closed surface. By reciprocity, with W the plane wave that
// leaves along x with a unit polarisation, that polarisation's amplitude is
//
//     A = i k G 2 / (W . A(x) W) integral of W . A(n) q exp(i k x . y) dS(y),
//
// where G is 1 / (4 pi), or in 2D exp(-i pi / 4) / sqrt(8 pi k).
#pragma once

#include <complex>
#include <span>

#include "solver/observe/monitoring.hpp"

namespace dgwave {

struct FarFieldRow {
  double frequency, theta, phi, cross_section;
  std::vector<std::complex<double>> amplitudes;
};

class FarField {
 public:
  /// Refuses a surface that is open, or that does not lie in the medium that the waves leave through.
  /// It must also enclose all that emits or scatters.
  explicit FarField(const Space& space);

  /// Those whose spectra it needs, ascending.
  [[nodiscard]] const std::vector<std::uint32_t>& elements() const { return elements_; }
  /// What follows `re` and `im` in the name of each amplitude.
  [[nodiscard]] std::vector<std::string> suffixes() const;

  /// From that Transform's sums at its frequency `number`. Theta varies before phi.
  [[nodiscard]] std::vector<FarFieldRow> rows(const ElementVectors& sums, std::size_t number,
                                              const Spectrum& spectrum, const Incidence& incidence) const;

 private:
  /// A(n) q dS at a point, as its real and imaginary parts.
  struct Current {
    Point position;
    PointState real, imaginary;
  };
  [[nodiscard]] std::vector<Current> currents(const ElementVectors& sums, std::size_t number,
                                              const Spectrum& spectrum, const Incidence& incidence) const;
  void radiate(const std::vector<Current>& currents, FarFieldRow& row) const;
  void require_nothing_outside() const;

  const Space& space_;
  const FarFieldRequest& request_;
  Medium medium_;
  std::vector<std::pair<Index, double>> faces_;  // with the sign that makes their normals point outward
  std::vector<std::uint32_t> elements_;
};

}  // namespace dgwave
