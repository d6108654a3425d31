// A model on a mesh: what each cell and face is, before anything is discretised.
#pragma once

#include "solver/scene/media.hpp"

namespace dgwave {

/// It refers to all of its parts.
struct Scene {
  const Model& model;
  const Mesh& mesh;
  const PmlRegion& pml;
  const Assignment& assignment;
  const Media& media;

  /// Whether waves leave through a face for good.
  [[nodiscard]] bool is_open(std::size_t face) const {
    if (!mesh.is_boundary(face)) return false;
    const Wall& wall = model.walls[assignment.wall(face)];
    return (wall.exterior == Exterior::matched && !wall.surface) || pml.is_behind(face);
  }

  /// Those that close one side of the layer.
  [[nodiscard]] std::vector<Index> faces_behind(int side) const {
    std::vector<Index> faces;
    for (Index face = 0; face < mesh.neighbours.size(); ++face) {
      if (mesh.is_boundary(face) && pml.is_behind(face, side)) faces.push_back(face);
    }
    return faces;
  }
};

}  // namespace dgwave
