// The DG operator of a space: all of a problem but its monitors.
#pragma once

#include "solver/losses/comparison.hpp"
#include "solver/pml/coefficients.hpp"
#include "solver/ports/termination.hpp"
#include "solver/signals/drives.hpp"
#include "solver/space/impedance.hpp"
#include "solver/space/spectral_bound.hpp"

namespace dgwave {

/// What depends on the whole mesh, and is so decided once for all its parts.
struct OperatorPlan {
  PmlCoefficients pml;
  std::vector<WallReflection> walls{};
  std::vector<SheetFace> sheets{};
};

struct Assembly {
  /// An outline, until its blocks are given their data: the values at each point, which are most of its size.
  Problem problem;
  OperatorPlan plan;
  CurvedFilters filters;
  SpectralBound bound;
  /// The most that a wave's speed or impedance at a point of a graded or curved cell is off that at its
  /// centre.
  double unevenness;
  std::vector<WallFit> wall_fits;
  std::vector<FitComparison> comparisons;  // of the media with memory, and the metals
  std::vector<PortMode> ports;
};

/// `earlier_fits` are those of the run that this one continues.
Assembly assemble(const Space& space, PmlCoefficients pml, const std::vector<Drive>& drives,
                  const std::vector<WallFit>* earlier_fits, std::vector<Warning>& warnings);

void add_block_data(const Space& space, Assembly& assembly);

/// Frees all but what says which elements there are, how they link, and what state they have. That is enough
/// to divide a problem and to lead its run.
void keep_only_layout(Assembly& assembly);

/// As isolated_part, with the blocks' data even where the whole is an outline.
Problem assembled_patch(const Space& space, const Assembly& assembly, const std::vector<Index>& cells);

/// Of a part of the mesh, with the blocks' data.
Problem assemble(const Space& part, const OperatorPlan& plan);

}  // namespace dgwave
