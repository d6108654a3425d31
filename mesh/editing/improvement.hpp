// Enlarges the smallest inradii of a mesh, which set the time step, by moves, collapses, flips and splits.
//
// It descends on the sum over the cells of (goal / inradius - 1)^2 where that is positive, with a penalty on
// cells above their size. Walls keep their shapes exactly, unless a cell is as small as only a feature below
// the tolerance makes it. Then a vertex may leave its planes by up to the tolerance, at a price.
#pragma once

#include "mesh/editing/simplex_mesh.hpp"

namespace dgwave {

struct ImprovementGoal {
  double inradius;   // as a part of the size
  double tolerance;  // in metres
  /// On the surfaces that the walls stand for. It is needed with a tolerance.
  std::function<Point(const Point&)> nearest{};
  /// As a part of the size: how far round walls may move, if they are bent back afterwards.
  double round_slack = 0;
  double size_slack = 1.25;  // a cell may be so much above its size at no cost
};

/// Only the cells that are next to nothing, which leaves the walls all but as they are.
void remove_slivers(SimplexMesh& mesh, const ImprovementGoal& goal);

void improve(SimplexMesh& mesh, const ImprovementGoal& goal);

}  // namespace dgwave
