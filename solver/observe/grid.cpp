#include "solver/observe/grid.hpp"

#include <numbers>
#include <numeric>

#include "core/lists.hpp"
#include "kernels/problem/point_value.hpp"

namespace dgwave {
namespace {

struct GridHit {
  Index number;
  bool is_within;  // and not merely near a curved face
  std::array<double, 3> place;
};

std::vector<GridHit> hits_in(const Mesh& mesh, const OutputGrid& grid, std::size_t cell) {
  const Bounds bounds = cell_bounds(mesh, cell);
  const double margin = Locator::tolerance * norm(bounds.extent());
  std::array<std::size_t, 3> first{}, end{1, 1, 1};
  for (int axis = 0; axis < mesh.dim; ++axis) {
    const auto clamped = [&](double place) {
      return static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(grid.counts[axis])));
    };
    first[axis] = clamped(std::ceil((bounds.min[axis] - margin - grid.min[axis]) / grid.spacing));
    end[axis] = clamped(std::floor((bounds.max[axis] + margin - grid.min[axis]) / grid.spacing) + 1);
  }
  std::vector<GridHit> hits;
  for (std::size_t z = first[2]; z < end[2]; ++z) {
    for (std::size_t y = first[1]; y < end[1]; ++y) {
      for (std::size_t x = first[0]; x < end[0]; ++x) {
        const std::size_t number = (z * grid.counts[1] + y) * grid.counts[0] + x;
        const CellPoint place = place_of(mesh, cell, grid.point(number));
        const double depth = mesh.topology(cell).depth(place);
        if (depth > -(mesh.is_curved(cell) ? Locator::curved_tolerance : Locator::tolerance))
          hits.push_back(
              {static_cast<Index>(number), depth > -Locator::tolerance, {place[1], place[2], place[3]}});
      }
    }
  }
  return hits;
}

}  // namespace

GridPlaces locate_grid(const Space& space) {
  if (!space.model.grid) return {};
  const Mesh& mesh = space.mesh;
  const OutputGrid& grid = *space.model.grid;
  std::vector<std::vector<GridHit>> hits(mesh.size());
#pragma omp parallel for schedule(dynamic, 16) if (grid.size() > 10000)
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (!mesh.is_added(cell)) hits[cell] = hits_in(mesh, grid, cell);
  }
  std::vector<Index> cells = sequence<Index>(mesh.size()), owners(grid.size(), no_index);
  std::ranges::stable_sort(cells, {}, [&](Index cell) { return space.assignment.region(cell); });
  for (const bool is_within : {true, false}) {
    for (const Index cell : cells) {
      for (const GridHit& hit : hits[cell]) {
        if (hit.is_within == is_within && owners[hit.number] == no_index) owners[hit.number] = cell;
      }
    }
  }
  GridPlaces found;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    std::vector<double> places;
    for (const GridHit& hit : std::exchange(hits[cell], {})) {
      if (owners[hit.number] != cell || !mesh.owns(cell)) continue;
      found.numbers.push_back(hit.number);
      places.insert(places.end(), hit.place.begin(), hit.place.begin() + mesh.dim);
    }
    if (!places.empty()) found.places.append(cell, places);
  }
  if (!mesh.distribution.any(!found.numbers.empty()))
    refuse("output.grid",
           "none of its points lies in the mesh, whose bounding box is {} to {}. Positions are in metres, "
           "after `mesh.scale`.",
           format_point(mesh.bounds.min, mesh.dim), format_point(mesh.bounds.max, mesh.dim));
  return found;
}

double value_at(const Space& space, Index cell, const double* place, const double* coefficients, int stride) {
  const Shape& shape = space.shape(cell);
  double sum = 0;
  for_basis_at<max_order>(
      shape.dim, shape.order, shape.is_hex(), space.element(cell).matrices().line_points.data(), place,
      [&](int node, double weight) { sum += weight * coefficients[std::size_t{1} * node * stride]; });
  return sum;
}

Absorptions absorptions_of(const Medium& medium, int dim, double frequency) {
  if (medium.damping == 0 && !medium.loss.acts()) return {0, 0};
  if (!medium.tensor.empty()) return {NAN, NAN};
  const double omega = 2 * std::numbers::pi * frequency;
  const Complex shear = medium.has_shear() ? medium.modulus(1, omega) : 0,
                bulk = medium.modulus(0, omega) - (2 - 2.0 / dim) * shear;
  return {-omega / 2 * (1.0 / bulk).imag(), medium.has_shear() ? -omega / 4 * (1.0 / shear).imag() : 0};
}

double heating_of(const Space& space, const Absorptions& absorptions, const ComplexState& amplitudes) {
  const int dim = space.mesh.dim;
  const bool is_solid = space.model.equation == Equation::elastic;
  const Complex mean =
      is_solid ? std::accumulate(&amplitudes[dim], &amplitudes[dim] + dim, Complex()) / (1.0 * dim) : 0;
  double squares = 0;  // of the force, or of a stress's deviator
  for (int i = 0; i < space.fields(); ++i) {
    const Field& field = space.traits.fields[i];
    if (field.is_force) squares += field.multiplicity() * std::norm(amplitudes[i] - (i < 2 * dim ? mean : 0));
  }
  return absorptions.bulk * (is_solid ? std::norm(mean) : squares) + absorptions.shear * squares;
}

}  // namespace dgwave
