#include "solver/media.hpp"

namespace dgwave {

namespace {

/// Added cells go on as the mesh ends.
Medium given_at(const Material& material, const Mesh& mesh, std::size_t cell, const Point& point) {
  const Point margin = 1e-9 * mesh.bounds.extent();
  return material.at(mesh.is_added(cell)
                         ? Bounds{mesh.bounds.min + margin, mesh.bounds.max - margin}.nearest(point)
                         : point);
}

}  // namespace

Media::Media(const Model& model, const Mesh& mesh, const Assignment& assignment, const Layer& layer)
    : model_(model), mesh_(mesh), assignment_(assignment) {
  for (const Material& material : model.materials) rows_.push_back(material.medium);
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.is_curved(cell) || is_graded(cell)) special_cells_.push_back(cell);
  }
  if (special_cells_.empty() && layer.empty()) return;

  const std::size_t first = rows_.size();
  rows_.resize(first + special_cells_.size());
  with_materials(model, special_cells_.size(), [&](std::size_t i, const std::vector<Material>& materials) {
    const Index cell = special_cells_[i];
    rows_[first + i] = given_at(materials[assignment.material(cell)], mesh, cell, cell_centre(mesh, cell));
  });
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) cell_rows_.push_back(assignment.material(cell));
  for (std::size_t i = special_cells_.size(); i-- > 0;) {
    Index& row = cell_rows_[special_cells_[i]];
    rows_[row] = rows_[first + i];
    row = static_cast<Index>(first + i);
  }
  if (layer.empty()) return;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (cell_rows_[cell] < first && layer.sides_of(cell) != 0)
      cell_rows_[cell] += static_cast<Index>(rows_.size());
  }
  for (std::size_t i = 0; i < first; ++i) rows_.push_back(rows_[i]);
}

Medium Media::at(const std::vector<Material>& materials, std::size_t cell, const Point& point) const {
  const Material& material = materials[assignment_.material(cell)];
  for (const double inwards : {0.0, 0.125, 0.25, 0.5}) {
    Medium medium = given_at(material, mesh_, cell,
                             inwards == 0 ? point : point + inwards * (cell_centre(mesh_, cell) - point));
    if (medium.is_fluid() == of_cell(cell).is_fluid()) return medium;
  }
  return of_cell(cell);
}

}  // namespace dgwave
