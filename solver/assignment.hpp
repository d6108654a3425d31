// Which material each cell has, and which wall each face is.
#pragma once

#include "core/error.hpp"
#include "mesh/locator.hpp"
#include "solver/model.hpp"

namespace dgwave {

class Assignment {
 public:
  /// Refuses unknown groups, conflicts, cracks, and cells or boundary faces that are left with nothing.
  Assignment(const Model& model, const Mesh& mesh, const Locator& locator, std::vector<Warning>& warnings);

  /// Of the model's materials.
  [[nodiscard]] Index material(std::size_t cell) const { return materials_[mesh_.cell_labels[cell]]; }
  /// The number of the group that gave the cell its material; 0 if it is in none.
  [[nodiscard]] int region(std::size_t cell) const { return regions_[mesh_.cell_labels[cell]]; }
  /// Of the model's walls; no_index if waves pass. `face` is 4 x cell + face.
  [[nodiscard]] Index wall(std::size_t face) const {
    const Index named = walls_[mesh_.face_labels[face]];
    return named == no_index && mesh_.is_boundary(face) ? default_wall_ : named;
  }

 private:
  void assign_materials(const Model& model);
  void assign_walls(const Model& model);
  void check_cracks(const Locator& locator, std::vector<Warning>& warnings) const;
  void require_walls() const;

  const Mesh& mesh_;
  // By label.
  std::vector<Index> materials_, walls_;
  std::vector<int> regions_;
  Index default_wall_ = no_index;
};

}  // namespace dgwave
