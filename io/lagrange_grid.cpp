#include "io/lagrange_grid.hpp"

#include <vtkCellType.h>
#include <vtkIdList.h>
#include <vtkLagrangeTetra.h>
#include <vtkLagrangeTriangle.h>
#include <vtkNew.h>
#include <vtkPoints.h>

#include <numeric>

namespace dgwave {
namespace {

/// VTK's points of a cell, in its order.
template <class Cell>
std::vector<Barycentric> points_of(int count, bool mirrored) {
  const vtkNew<Cell> cell;
  cell->GetPointIds()->SetNumberOfIds(count);
  cell->GetPoints()->SetNumberOfPoints(count);
  cell->Initialize();
  std::vector<Barycentric> points;
  for (const double* at = cell->GetParametricCoords(); std::ssize(points) < count; at += 3) {
    Barycentric& point = points.emplace_back(Barycentric{1 - at[0] - at[1] - at[2], at[0], at[1], at[2]});
    if (mirrored) std::swap(point[1], point[2]);
  }
  return points;
}

std::vector<Barycentric> points_of(const Shape& shape, bool mirrored) {
  return shape.dim == 3 ? points_of<vtkLagrangeTetra>(shape.nodes, mirrored)
                        : points_of<vtkLagrangeTriangle>(shape.nodes, mirrored);
}

}  // namespace

std::vector<PointArray> point_arrays(const EquationTraits& traits) {
  std::vector<PointArray> arrays;
  for (const Field& field : traits.fields) {
    if (arrays.empty() || arrays.back().name != field.array)
      arrays.push_back({field.array, field.components});
  }
  return arrays;
}

LagrangeGrid::LagrangeGrid(const Discretisation& d)
    : d_(d),
      points_{points_of(d.shape(), false), points_of(d.shape(), true)},
      interpolations_{d.element.values_at(points_[0]), d.element.values_at(points_[1])},
      samplers_{CellSampler(d.mesh, points_[0]), CellSampler(d.mesh, points_[1])} {
  for (Index element = 0; element < d.mesh.size(); ++element) {
    if (d.mesh.is_added(element)) continue;
    elements_.push_back(element);
    mirrored_.push_back(!cell_geometry(d.mesh, element).right_handed);
  }
}

std::uint8_t LagrangeGrid::cell_type() const {
  return d_.mesh.dim == 3 ? VTK_LAGRANGE_TETRAHEDRON : VTK_LAGRANGE_TRIANGLE;
}

std::vector<double> LagrangeGrid::positions() const {
  std::vector<double> positions;
  positions.reserve(3 * points());
  for (std::size_t point = 0; point < points(); ++point) {
    for (const double coordinate : position(point)) positions.push_back(coordinate);
  }
  return positions;
}

std::vector<std::int64_t> LagrangeGrid::connectivity() const {
  std::vector<std::int64_t> connectivity(points());
  std::iota(connectivity.begin(), connectivity.end(), 0);
  return connectivity;
}

std::vector<std::int64_t> LagrangeGrid::offsets() const {
  std::vector<std::int64_t> offsets(cells() + 1);
  for (std::int64_t cell = 0; cell < std::ssize(offsets); ++cell) offsets[cell] = cell * d_.shape().nodes;
  return offsets;
}

std::vector<std::int32_t> LagrangeGrid::regions() const {
  std::vector<std::int32_t> regions(cells());
  for (std::size_t cell = 0; cell < cells(); ++cell) regions[cell] = d_.assignment.region(elements_[cell]);
  return regions;
}

std::vector<double> LagrangeGrid::values(const PointArray& array, const FieldValues& fields) const {
  const Operator& op = d_.problem.op;
  std::vector<double> values(points() * array.components);
  std::vector<double> in_cell;
  for (int index = 0; index < op.shape.fields; ++index) {
    const Field& field = d_.traits.fields[index];
    if (field.array != array.name) continue;
    const std::vector<double>& coefficients = fields.at(index);
    const double unit = d_.scales.of(field);
    for (std::size_t cell = 0; cell < cells(); ++cell) {
      interpolations_[mirrored_[cell] ? 1 : 0].apply(
          &coefficients[std::size_t{elements_[cell]} * op.shape.nodes], 1, in_cell);
      for (std::size_t i = 0; i < in_cell.size(); ++i) {
        values[(cell * in_cell.size() + i) * array.components + field.component] = unit * in_cell[i];
      }
    }
  }
  return values;
}

}  // namespace dgwave
