// A model on a mesh: what each cell and face is, before anything is discretised.
#pragma once

#include "core/lists.hpp"
#include "solver/model/point_physics.hpp"
#include "solver/scene/media.hpp"

namespace dgwave {

/// [cell]
using Orders = std::vector<std::uint8_t>;

/// It refers to the model and the mesh.
struct Scene {
  /// `translations` are those of the periodic pairs. A part of a mesh has the `whole`'s PML.
  Scene(const Model& the_model, const Mesh& the_mesh, std::vector<Point> translations, bool point_samples,
        const PmlExtent* whole = nullptr)
      : model(the_model),
        mesh(the_mesh),
        traits(traits_of(model.equation, mesh.dim)),
        periods(std::move(translations)),
        pml(whole != nullptr ? PmlRegion(mesh, *whole) : PmlRegion(model, mesh, periods)),
        assignment(model, mesh, pml),
        media(model, mesh, assignment, pml, point_samples) {}

  const Model& model;
  const Mesh& mesh;
  EquationTraits traits;
  std::vector<Point> periods;
  PmlRegion pml;
  Assignment assignment;
  Media media;
  LossBand band{};  // over which losses matter; see make_scene.hpp

  [[nodiscard]] const Medium& medium(std::size_t cell) const { return media.of_cell(cell); }
  [[nodiscard]] int fields() const { return static_cast<int>(traits.fields.size()); }
  /// The equation's fields, then the displacement if the model asks for it.
  [[nodiscard]] std::vector<Field> recorded_fields() const {
    return with_displacement(traits.fields, model.displacement ? mesh.dim : 0);
  }
  /// Twice a state's energy density, if its waves are the fastest ones. Zero unless that is finite.
  [[nodiscard]] double energy_in(std::size_t cell, const PointState& q) const {
    double sum = 0;
    for (int i = 0; i < fields(); ++i)
      sum += q[i] * q[i] * (traits.fields[i].is_force ? 1 / medium(cell).modulus(0) : medium(cell).inertia);
    return std::isfinite(sum) ? sum : 0;
  }
  /// Of a scalar wave. Its fields are the least singular.
  [[nodiscard]] bool is_monopole(const Source& source, const Emitter& emitter) const {
    for (int field = 0; field < fields(); ++field) {
      if (emitter.strength[field] != 0 && !traits.fields[field].is_force) return false;
    }
    return std::ranges::count(traits.fields, true, &Field::is_force) == 1 && !source.is_moment;
  }
  /// Whether waves leave through a face for good.
  [[nodiscard]] bool is_open(std::size_t face) const {
    if (!mesh.is_boundary(face)) return false;
    const Wall& wall = model.walls[assignment.wall(face)];
    return (wall.exterior == Exterior::matched && !wall.surface) || pml.is_behind(face);
  }

  /// Those of the rank's own cells that close one side of the layer.
  [[nodiscard]] std::vector<Index> faces_behind(int side) const {
    return numbers_where<Index>(mesh.neighbours.size(), [&](Index face) {
      return mesh.is_boundary(face) && mesh.owns(cell_of(face)) && pml.is_behind(face, side);
    });
  }
};

}  // namespace dgwave
