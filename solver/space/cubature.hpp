// The part of the operator that is integrated by cubature: curved and graded cells, and the PML.
#pragma once

#include "solver/discretisation.hpp"
#include "solver/model/point_physics.hpp"

namespace dgwave {

/// Of each row of the material table.
std::vector<Stiffness> stiffness_of_rows(const Discretisation& d);

/// The operator's couplings and the walls' sections must be final.
Cubature assemble_cubature(const Discretisation& d);

/// Turns the integrals of forcings against one cell's basis, over its measure, into rates of its fields.
class CellInverse {
 public:
  CellInverse(const Discretisation& d, std::size_t cell);

  /// Both are [node][field]. A forcing is part of Q q_t, or without `responding` of q_t.
  [[nodiscard]] std::vector<double> rates(const std::vector<double>& moments, bool responding) const;

 private:
  const Discretisation& d_;
  PointPhysics physics_;
  const double* material_;
  std::vector<double> volumes_, materials_;  // [point], [point][coefficient]; empty for an ordinary cell
};

}  // namespace dgwave
