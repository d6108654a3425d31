// Jumps of a medium within cells. A slight one is averaged, and the mesh is made to follow a severe one.
#pragma once

#include <functional>
#include <optional>

#include "kernels/physics/equation_id.hpp"
#include "mesh/geometry.hpp"
#include "solver/model/medium.hpp"

namespace dgwave {

using MediumField = std::function<Medium(const Point&)>;

/// The most contrast within a cell, a factor of 30. Beyond it weight-adjusted masses fail, and the step
/// shrinks for nothing.
constexpr double severe_contrast = 3.4;

/// The logarithm of the largest factor between their inertias or their moduli. It is infinite between a fluid
/// and a solid.
double contrast(const Medium& a, const Medium& b);

/// The medium along a line, as steps that are short wherever it changes.
struct Step {
  double end;  // of the way from 0 to 1
  Medium medium;
};
/// `layers` is about how many it crosses, if that is known.
std::vector<Step> steps_along(const std::function<Medium(double)>& medium, int layers = 0);

/// What a cubic misses of a medium along a cell's edges, relative to its speed or inertia.
double roughness_in(const Mesh& mesh, std::size_t cell, const MediumField& medium);

struct Jump {
  Point normal;  // a unit vector across it, or across most of several
  double contrast;
  double slowest;       // speed in the cell
  int layers;           // that lie wholly within the cell
  bool is_directional;  // whether its average depends on the direction
  Medium lossiest;
};

/// None if the medium is smooth, or jumps only at the cell's faces. `middle` becomes the medium halfway
/// between the cell's extremes, with its least conduction: the penalties that suit a conductor would be far
/// too stiff for the rest.
std::optional<Jump> find_jump(Equation equation, const Mesh& mesh, std::size_t cell,
                              const MediumField& medium, Medium& middle);

}  // namespace dgwave
