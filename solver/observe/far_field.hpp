// The field far away, from its spectrum on a closed surface. By reciprocity, with W the plane wave that
// leaves along x with a unit polarisation, that polarisation's amplitude is
//
//     A = i k G 2 / (W . A(x) W) integral of W . A(n) q exp(i k x . y) dS(y),
//
// where G is 1 / (4 pi), or in 2D exp(-i pi / 4) / sqrt(8 pi k). In a stack, W exp(i k x . y) becomes the
// whole field of the wave that comes in from x, with time reversed. Over a wall, that adds the image.
#pragma once

#include <complex>

#include "mesh/surface.hpp"
#include "solver/observe/monitoring.hpp"

namespace dgwave {

struct FarFieldRow {
  double frequency, theta, phi, cross_section;
  std::vector<Complex> amplitudes;
  double even_power = 0;  // that a source would radiate, if it did so in all directions as in this one
};

class FarField {
 public:
  /// Refuses a surface that does not enclose all that emits or scatters. The stack's floor may close it.
  explicit FarField(const Space& space);

  /// Those whose spectra it needs, ascending.
  [[nodiscard]] const std::vector<std::uint32_t>& elements() const { return elements_; }
  /// What follows `re` and `im` in the name of each amplitude.
  [[nodiscard]] std::vector<std::string> suffixes() const;

  /// From that Transform's sums at its frequency `number`. Theta varies before phi.
  [[nodiscard]] std::vector<FarFieldRow> rows(const ElementVectors& sums, std::size_t number,
                                              const Spectrum& spectrum, const Incidence& incidence) const;
  /// The mean power that leaves through the surface.
  [[nodiscard]] double power(const ElementVectors& sums, std::size_t number, const Spectrum& spectrum) const;

 private:
  /// A(n) q dS at a point.
  struct Current {
    Point position;
    std::size_t layer;
    ComplexState value;
  };
  [[nodiscard]] std::vector<Current> currents(const ElementVectors& sums, std::size_t number,
                                              const Spectrum& spectrum, const Incidence& incidence) const;
  void radiate(const std::vector<Current>& currents, FarFieldRow& row) const;
  [[nodiscard]] std::vector<bool> cells_outside(const Surface& surface) const;
  void require_nothing_in(const std::vector<bool>& outside) const;

  const Space& space_;
  const FarFieldRequest& request_;
  Surroundings surroundings_;
  std::vector<std::pair<Index, double>> faces_;  // with the sign that makes their normals point outward
  std::vector<std::uint32_t> elements_;
};

}  // namespace dgwave
