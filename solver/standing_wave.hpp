// A built-in case with an exact solution, for `verify` and `bench`.
#pragma once

#include "kernels/device.hpp"
#include "mesh/box.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

/// The unit square or cube.
Box unit_box(int dim, std::size_t cells, CellShape shape = CellShape::simplex);

/// A low mode of the unit box, with `initial` and `exact` set.
Model standing_wave(Equation equation, int dim, int order, Precision precision);

struct Outcome {
  double relative_error;  // zero if the model has no `exact`
  double node_stages_per_second;
  Facts plan;
};

/// Runs a model to its end, or for about `seconds` of wall time, and writes nothing. With a `network`, in
/// bytes a second, it steps the inside of a box as one rank; see network_bench.hpp.
Outcome solve(const Model& model, Mesh mesh, const Device& device, const Tuning& tuning,
              double seconds = HUGE_VAL, double network = 0);

}  // namespace dgwave
