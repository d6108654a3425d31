// The numbers of a medium that average linearly across fine layers.
//
// Fields that are continuous across the layers meet the mean of their compliance, and the others that of
// their stiffness: Backus's average for solids (Journal of Geophysical Research 67, 1962), and its like for
// any equation.
#pragma once

#include <optional>

#include "solver/model/anisotropy.hpp"

namespace dgwave {

class Lamination {
 public:
  /// An inertia or a compliance, then a matrix of at most 6 by 6.
  using Numbers = Array<double, 37>;

  /// Without a normal they are the inertia and each wave's compliance, and the mean is isotropic.
  Lamination(Equation equation, int dim, const std::optional<Point>& normal);

  /// Zero if there is none.
  [[nodiscard]] const Point& normal() const { return normal_; }
  [[nodiscard]] Numbers numbers_of(const Medium& medium) const;
  /// It has no loss, and as many waves as `like`.
  [[nodiscard]] Medium medium_of(const Numbers& given, const Medium& like) const;
  /// Whether they are those of a medium that gives no energy.
  [[nodiscard]] bool are_positive(Numbers numbers, const Medium& like) const;

 private:
  Anisotropy anisotropy_;
  Point normal_;
  int size_ = 0, continuous_ = 0;
  /// Orthonormal combinations of the directional fields, the continuous ones first.
  std::vector<std::array<double, 6>> frame_;
};

/// Whether layers of these two make a medium that depends on the direction by more than 0.2%.
bool laminate_is_anisotropic(Equation equation, int dim, const Medium& a, const Medium& b);

}  // namespace dgwave
