// Media that depend on direction, as the set-up sees them.
#pragma once

#include "kernels/problem/shape.hpp"
#include "mesh/point.hpp"
#include "solver/model/medium.hpp"

namespace dgwave {

/// Q^-1 of any medium.
struct MediumResponse {
  std::vector<double> matrix;  // on the equation's directional fields, packed
  double scalar;               // on the others
};

/// What the set-up does with the anisotropic media of one equation.
class Anisotropy {
 public:
  Anisotropy(Equation equation, int dim);

  /// The count of the directional fields.
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_on_forces() const { return on_forces_; }

  [[nodiscard]] MediumResponse response_of(const Medium& medium) const;
  /// The medium that has that response, which must give no energy.
  [[nodiscard]] Medium medium_of(const MediumResponse& response) const;
  /// A row of the material table of an anisotropic problem.
  [[nodiscard]] std::vector<double> coefficients(const Medium& medium) const;

  /// The isotropic medium with the impedances that waves along a unit vector meet.
  [[nodiscard]] Medium along(const Medium& medium, const Point& direction) const;
  /// The most that any wave's slowness and its group velocity oppose each other along an axis: minus the
  /// least product of the two components. A PML on that axis amplifies such a wave at this share of its rate.
  [[nodiscard]] double backwardness(const Medium& medium, int axis) const;

 private:
  /// The phase speeds along a vector, times its length, the fastest first. There are as many as waves that
  /// travel.
  [[nodiscard]] std::array<double, 3> speeds_along(const MediumResponse& response,
                                                   const Point& direction) const;
  [[nodiscard]] int branches() const {
    return equation_ == Equation::elastic ? dim_ : size_ == 3 && on_forces_ ? 2 : 1;
  }

  Equation equation_;
  int dim_, size_ = 0, first_ = 0, fields_ = 0;
  bool on_forces_ = false;
};

/// Of a packed symmetric matrix. The eigenvalues ascend.
std::vector<double> symmetric_eigenvalues(const std::vector<double>& matrix, int size);
/// It is zero on whatever the matrix takes to zero, as a fluid's stiffness does shear.
std::vector<double> symmetric_inverse(const std::vector<double>& matrix, int size);

/// The stress of a unit strain along every axis, and a solid's mean shear modulus.
std::vector<double> swelling_of(const std::vector<double>& stiffness, int dim);
double mean_shear_of(const std::vector<double>& stiffness, int dim);

}  // namespace dgwave
