#include "io/lagrange_grid.hpp"

#include <vtkCellType.h>
#include <vtkIdList.h>
#include <vtkLagrangeHexahedron.h>
#include <vtkLagrangeQuadrilateral.h>
#include <vtkLagrangeTetra.h>
#include <vtkLagrangeTriangle.h>
#include <vtkNew.h>
#include <vtkPoints.h>

#include <numeric>

namespace dgwave {
namespace {

/// VTK's points of a cell, in its order.
template <class Cell>
std::vector<CellPoint> points_of(const Shape& shape, bool mirrored) {
  const int count = shape.nodes;
  const vtkNew<Cell> cell;
  cell->GetPointIds()->SetNumberOfIds(count);
  cell->GetPoints()->SetNumberOfPoints(count);
  if constexpr (requires { cell->SetUniformOrderFromNumPoints(count); })
    cell->SetUniformOrderFromNumPoints(count);
  cell->Initialize();
  std::vector<CellPoint> points;
  for (const double* at = cell->GetParametricCoords(); std::ssize(points) < count; at += 3) {
    CellPoint& point =
        points.emplace_back(CellPoint{shape.is_hex() ? 0 : 1 - at[0] - at[1] - at[2], at[0], at[1], at[2]});
    if (mirrored) std::swap(point[1], point[2]);
  }
  return points;
}

std::vector<CellPoint> vtk_points(const Shape& shape, bool mirrored) {
  if (shape.is_hex())
    return shape.dim == 3 ? points_of<vtkLagrangeHexahedron>(shape, mirrored)
                          : points_of<vtkLagrangeQuadrilateral>(shape, mirrored);
  return shape.dim == 3 ? points_of<vtkLagrangeTetra>(shape, mirrored)
                        : points_of<vtkLagrangeTriangle>(shape, mirrored);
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

LagrangeGrid::LagrangeGrid(const Space& space) : space_(space) {
  for (const Basis& basis : space.bases) {
    for (const bool mirrored : {false, true}) {
      const std::vector<CellPoint> places = vtk_points(basis.shape, mirrored);
      layouts_.push_back({places, basis.element->values_at(places), {space.mesh, basis.shape.cell, places}});
    }
  }
  for (Index element = 0; element < space.mesh.size(); ++element) {
    if (space.mesh.is_added(element)) continue;
    elements_.push_back(element);
    layout_numbers_.push_back(2 * space.types[element] +
                              (cell_geometry(space.mesh, element).right_handed ? 0 : 1));
    offsets_.push_back(offsets_.back() + space.shape(element).nodes);
  }
}

std::vector<std::uint8_t> LagrangeGrid::cell_types() const {
  const bool solid = space_.mesh.dim == 3;
  std::vector<std::uint8_t> types(cells(), solid ? VTK_LAGRANGE_TETRAHEDRON : VTK_LAGRANGE_TRIANGLE);
  for (std::size_t cell = 0; cell < cells(); ++cell) {
    if (space_.shape(elements_[cell]).is_hex())
      types[cell] = solid ? VTK_LAGRANGE_HEXAHEDRON : VTK_LAGRANGE_QUADRILATERAL;
  }
  return types;
}

std::vector<double> LagrangeGrid::positions() const {
  std::vector<double> positions;
  positions.reserve(3 * points());
  for_points(
      [&](std::size_t /*point*/, Index /*element*/, const CellPoint& /*place*/, const Point& position) {
        positions.insert(positions.end(), position.begin(), position.end());
      });
  return positions;
}

std::vector<std::int64_t> LagrangeGrid::connectivity() const {
  std::vector<std::int64_t> connectivity(points());
  std::iota(connectivity.begin(), connectivity.end(), 0);
  return connectivity;
}

std::vector<std::int32_t> LagrangeGrid::regions() const {
  std::vector<std::int32_t> regions(cells());
  for (std::size_t cell = 0; cell < cells(); ++cell)
    regions[cell] = space_.assignment.region(elements_[cell]);
  return regions;
}

std::vector<double> LagrangeGrid::values(const PointArray& array, const FieldValues& fields) const {
  std::vector<double> values(points() * array.components);
  std::vector<double> in_cell;
  for (int index = 0; index < space_.fields(); ++index) {
    const Field& field = space_.traits.fields[index];
    if (field.array != array.name) continue;
    const std::vector<double>& coefficients = fields.at(index);
    const double unit = space_.scales.of(field);
    for (std::size_t cell = 0; cell < cells(); ++cell) {
      layouts_[layout_numbers_[cell]].values.apply(&coefficients[space_.node_starts[elements_[cell]]], 1,
                                                   in_cell);
      for (std::size_t i = 0; i < in_cell.size(); ++i) {
        values[(offsets_[cell] + i) * array.components + field.component] = unit * in_cell[i];
      }
    }
  }
  return values;
}

}  // namespace dgwave
