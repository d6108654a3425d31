// Finds where a varying medium jumps by more than an element can average, in any division of one mesh.
#pragma once

#include "mesh/following.hpp"
#include "solver/scene/scene.hpp"

namespace dgwave {

class SevereJumps {
 public:
  /// The cells of the meshes that the other functions take have the numbers and labels of this one's.
  SevereJumps(const Model& model, const Mesh& mesh, const std::vector<Point>& periods);

  [[nodiscard]] bool empty() const { return sizes_.empty(); }
  /// Of the cells near a jump: the least speed at their centres, and the largest size.
  [[nodiscard]] double slowest() const { return slowest_; }
  [[nodiscard]] double size() const { return size_; }

  [[nodiscard]] const Material& material_of(const Mesh& mesh, std::size_t cell) const {
    return model_.materials[assignment_.material_of_label(mesh.cell_labels[cell])];
  }

  /// On edges whose ends differ.
  [[nodiscard]] Crossings crossings(const Mesh& mesh) const;
  /// The middles of the layers and pockets that are thinner than an edge.
  [[nodiscard]] Crossings middles(const Mesh& mesh) const;

  /// By cell: a point of another medium than its centre's, which lies deeper in it than its `tolerance`.
  [[nodiscard]] std::map<std::size_t, Point> strays(
      const Mesh& mesh, const std::function<double(std::size_t)>& tolerance) const;

 private:
  class Sampler;

  /// Calls `work(cell, sampler)` on several threads, for the cells near a jump.
  template <class Work>
  void for_cells(const Mesh& mesh, const Work& work) const;

  const Model& model_;
  PmlRegion pml_;
  Assignment assignment_;
  std::vector<Bounds> sampled_;
  std::optional<Locator> locator_;
  std::map<std::uint64_t, double> sizes_;  // of the cells near a jump, by their numbers
  double slowest_ = HUGE_VAL, size_ = 0;
};

}  // namespace dgwave
