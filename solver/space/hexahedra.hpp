// The part of the operator that belongs to quadrilaterals and hexahedra.
#pragma once

#include "solver/pml/coefficients.hpp"
#include "solver/space/spectral_bound.hpp"

namespace dgwave {

/// Without their data.
std::vector<Block> hex_blocks(const Space& space, const PmlCoefficients& pml);

/// Of cells that are of a block's class.
std::vector<double> hex_data(const Space& space, const PmlCoefficients& pml, const Block& block,
                             const std::vector<Index>& cells);

/// Of a graded cell or one that is no brick, for the gradients at its centre. Refuses one that folds.
Stiffness hex_stiffness(const Space& space, const std::vector<Material>& materials, std::size_t cell);

/// As CellInverse::rates.
std::vector<double> hex_rates_from(const Space& space, std::size_t cell, std::vector<double> moments,
                                   bool responding);

}  // namespace dgwave
