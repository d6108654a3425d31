// Where the points of `output.grid` lie in the mesh, and what a sine does at them.
#pragma once

#include "solver/space/space.hpp"

namespace dgwave {

/// Those in the mesh, by ascending cell.
struct GridPlaces {
  ElementVectors places;       // as GridPoints has them
  std::vector<Index> numbers;  // [point]: among all of the grid's

  /// Calls `visit(point, cell)` for each, on several threads if that is allowed.
  template <class Visit>
  void for_points(int dim, bool on_threads, const Visit& visit) const {
#pragma omp parallel for schedule(dynamic, 16) if (on_threads && numbers.size() > 10000)
    for (std::size_t i = 0; i < places.size(); ++i) {
      for (std::size_t point = places.starts[i] / dim; point < places.starts[i + 1] / dim; ++point)
        visit(point, places.elements[i]);
    }
  }
};

/// A point on an interface goes to the lower-numbered region, as a receiver does. Refuses a grid that misses
/// the mesh.
GridPlaces locate_grid(const Space& space);

/// Of one field at a place of a cell, as GridPoints has it. Its coefficients are `stride` apart.
double value_at(const Space& space, Index cell, const double* place, const double* coefficients, int stride);

/// The mean power that a medium takes from a sine with these amplitudes, in W/m³. NaN if it is lossy and
/// anisotropic.
double heating_of(const Space& space, const Medium& medium, double frequency, const ComplexState& amplitudes);

}  // namespace dgwave
