#include "solver/scene/media.hpp"

#include "mesh/hexahedra.hpp"

namespace dgwave {

namespace {

/// Added cells go on as the mesh ends.
Medium given_at(const Material& material, const Mesh& mesh, std::size_t cell, const Point& point) {
  const Point margin = 1e-9 * mesh.bounds.extent();
  Medium medium = material.at(mesh.is_added(cell)
                                  ? Bounds{mesh.bounds.min + margin, mesh.bounds.max - margin}.nearest(point)
                                  : point);
  // The tail of a smooth step from rock to water is no solid.
  if (material.varying && medium.speeds.back() < 1e-4 * medium.speeds.front()) medium.speeds.back() = 0;
  return medium;
}

}  // namespace

double contrast(const Medium& a, const Medium& b) {
  if (a.is_fluid() != b.is_fluid()) return HUGE_VAL;
  const double inertia = std::log(a.inertia / b.inertia);
  double most = std::abs(inertia);
  for (std::size_t wave = 0; wave < a.speeds.size() && a.speeds[wave] > 0; ++wave)
    most = std::max(most, std::abs(inertia + 2 * std::log(a.speeds[wave] / b.speeds[wave])));
  return most;
}

double penalised_speed(const Medium& here, const Medium& own) {
  double speed = 0;
  for (std::size_t wave = 0; wave < own.speeds.size() && own.speeds[wave] > 0; ++wave) {
    const double ratio = here.inertia * here.speeds[wave] / (own.inertia * own.speeds[wave]);
    speed = std::max(speed, here.speeds[wave] * std::max(ratio, 1 / ratio));
  }
  return speed;
}

Media::Media(const Model& model, const Mesh& mesh, const Assignment& assignment, const PmlRegion& pml)
    : model_(model), mesh_(mesh), assignment_(assignment) {
  for (const Material& material : model.materials) rows_.push_back(material.medium);
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    const bool uneven = mesh.shape(cell) == CellShape::hex && map_of(mesh, cell) != HexMap::brick;
    if (uneven || mesh.is_curved(cell) || is_graded(cell)) special_cells_.push_back(cell);
  }
  if (special_cells_.empty() && pml.empty()) return;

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
  if (pml.empty()) return;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (cell_rows_[cell] < first && mesh.shape(cell) == CellShape::simplex && pml.sides_of(cell) != 0)
      cell_rows_[cell] += static_cast<Index>(rows_.size());
  }
  for (std::size_t i = 0; i < first; ++i) rows_.push_back(rows_[i]);
}

Medium Media::at(const std::vector<Material>& materials, std::size_t cell, const Point& point,
                 std::optional<CellPoint> place) const {
  // As logarithms. Beyond the second, weight-adjusted masses fail and the step shrinks for nothing.
  constexpr double slight = 0.05, most = 3.4;
  const Material& material = materials[assignment_.material(cell)];
  const Medium& own = of_cell(cell);
  Medium here = given_at(material, mesh_, cell, point);
  if (contrast(here, own) <= slight) return here;

  const Point centre = cell_centre(mesh_, cell);
  const auto towards_point = [&](double part) {
    return given_at(material, mesh_, cell, centre + part * (point - centre));
  };
  // From 0 at the centre to 1 on the faces.
  const Topology& topology = mesh_.topology(cell);
  const double reach =
      1 - topology.depth(place ? *place : place_of(mesh_, cell, point)) / topology.depth(topology.centre);
  if (reach > 0.75) {
    const double smooth = slight + 8 * std::max(2 * contrast(towards_point(0.25 / reach), own),
                                                contrast(towards_point(0.5 / reach), own));
    for (const double nearer : {0.875, 0.75}) {
      if (nearer >= reach || contrast(here, own) <= smooth) continue;
      if (Medium inner = towards_point(nearer / reach); contrast(inner, own) <= std::min(smooth, most))
        return inner;
    }
  }
  for (const double part : {0.875, 0.75, 0.5}) {
    if (contrast(here, own) > most) here = towards_point(part);
  }
  return contrast(here, own) <= most ? here : own;
}

}  // namespace dgwave
