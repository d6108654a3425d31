// The part of the operator that is integrated by cubature: curved and graded cells, and the PML.
#pragma once

#include "solver/model/point_physics.hpp"
#include "solver/pml/coefficients.hpp"
#include "solver/space/impedance.hpp"
#include "solver/space/spectral_bound.hpp"

namespace dgwave {

/// Of each row of the material table.
std::vector<Stiffness> stiffness_of_rows(const Space& space, const Operator& op);

/// Without their data.
std::vector<Block> cubature_blocks(const Space& space, const PmlCoefficients& pml,
                                   const CurvedFilters& filters);

/// Of cells that are of a block's class. The operator's couplings and the walls' sections must be final.
std::vector<double> cubature_data(const Space& space, const Problem& problem, const PmlCoefficients& pml,
                                  const CurvedFilters& filters, const Block& block,
                                  const std::vector<Index>& cells);

/// Turns the integrals of forcings against one cell's basis, over its measure, into rates of its fields.
class CellInverse {
 public:
  CellInverse(const Space& space, const Operator& op, std::size_t cell);

  /// Both are [node][field]. A forcing is part of Q q_t, or without `responding` of q_t.
  [[nodiscard]] std::vector<double> rates(const std::vector<double>& moments, bool responding) const;

 private:
  const Space& space_;
  std::size_t cell_;
  PointPhysics physics_;
  const double* material_;
  std::vector<double> volumes_, materials_;  // [point], [point][coefficient]; empty for an ordinary cell
};

}  // namespace dgwave
