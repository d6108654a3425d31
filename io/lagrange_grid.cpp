#include "io/lagrange_grid.hpp"

#include <vtkCellType.h>
#include <vtkIdList.h>
#include <vtkLagrangeHexahedron.h>
#include <vtkLagrangeQuadrilateral.h>
#include <vtkLagrangeTetra.h>
#include <vtkLagrangeTriangle.h>
#include <vtkNew.h>
#include <vtkPoints.h>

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
  if (shape.dim == 1) {
    std::vector<CellPoint> points;
    for (int i = 0; i <= shape.order; ++i) {
      const double along = i < 2 ? i : (i - 1.0) / shape.order;
      points.push_back({shape.is_hex() ? 0 : 1 - along, along});
    }
    return points;
  }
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

LagrangeGrid::LagrangeGrid(const Space& space, const std::vector<std::string>& surfaces,
                           const std::vector<std::uint8_t>& left_out)
    : space_(space), dim_(space.mesh.dim - (surfaces.empty() ? 0 : 1)) {
  const Mesh& mesh = space.mesh;
  std::map<std::array<int, 3>, std::uint8_t> known;
  const auto add = [&](Index element, int face) {
    if (!mesh.is_added(element) && (left_out.empty() || left_out[element] == 0))
      add_cell(element, face, known);
  };
  std::vector<int> groups;
  for (const std::string& name : surfaces)
    std::ranges::copy(surface_groups(mesh, name, "output.snapshots.surfaces"), std::back_inserter(groups));
  for (const Index face : surfaces.empty() ? std::vector<Index>() : faces_in(mesh, groups)) {
    // Between two cells it has the values that a receiver would.
    const auto rank = [&](Index of) {
      return std::tuple(mesh.is_added(cell_of(of)), space.assignment.region(cell_of(of)), of);
    };
    const Index beyond = mesh.neighbours[face];
    if (beyond == no_index || mesh.is_periodic(face) || rank(face) < rank(beyond))
      add(cell_of(face), face_of(face));
  }
  for (Index element = 0; element < mesh.size() && surfaces.empty(); ++element) add(element, -1);
}

void LagrangeGrid::add_cell(Index element, int face, std::map<std::array<int, 3>, std::uint8_t>& known) {
  // VTK wants right-handed cells, so the others are mirrored.
  const bool mirrored = face < 0 && !cell_geometry(space_.mesh, element).right_handed;
  const auto [entry, added] =
      known.try_emplace({space_.types[element], face, mirrored ? 1 : 0}, layouts_.size());
  if (added) {
    Shape shape = space_.shape(element);
    if (face >= 0) shape.nodes = shape.face_nodes;
    shape.dim = dim_;
    std::vector<CellPoint> places = vtk_points(shape, mirrored);
    for (CellPoint& place : places)
      place = face < 0 ? place : space_.mesh.topology(element).on_face(face, place);
    layouts_.push_back(
        {places, space_.element(element).values_at(places), {space_.mesh, shape.cell, places}});
  }
  elements_.push_back(element);
  layout_numbers_.push_back(entry->second);
  offsets_.push_back(offsets_.back() + std::ssize(layouts_[entry->second].places));
}

std::vector<std::uint8_t> LagrangeGrid::cell_types() const {
  constexpr std::array<std::uint8_t, 3> simplices{VTK_LAGRANGE_CURVE, VTK_LAGRANGE_TRIANGLE,
                                                  VTK_LAGRANGE_TETRAHEDRON},
      hexahedra{VTK_LAGRANGE_CURVE, VTK_LAGRANGE_QUADRILATERAL, VTK_LAGRANGE_HEXAHEDRON};
  std::vector<std::uint8_t> types(cells());
  for (std::size_t cell = 0; cell < cells(); ++cell)
    types[cell] = (space_.shape(elements_[cell]).is_hex() ? hexahedra : simplices)[dim_ - 1];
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
