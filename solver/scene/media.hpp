// One medium for each row of the material table: those of the model's materials, then one for each cell
// whose medium or map varies, then with a PML the materials' once more, for its other simplices.
#pragma once

#include <exception>

#include "solver/scene/assignment.hpp"

namespace dgwave {

/// The logarithm of the largest factor between their inertias or their moduli. It is infinite between a fluid
/// and a solid.
double contrast(const Medium& a, const Medium& b);

/// The fastest wave's speed at a point, raised by how far its impedance is from the cell's own, which the
/// faces' penalties go with.
double penalised_speed(const Medium& here, const Medium& own);

class Media {
 public:
  Media(const Model& model, const Mesh& mesh, const Assignment& assignment, const PmlRegion& pml);

  /// A graded cell's is that at its centre, and a graded material's that of its first cell.
  [[nodiscard]] const std::vector<Medium>& rows() const { return rows_; }
  [[nodiscard]] Index row(std::size_t cell) const {
    return cell_rows_.empty() ? assignment_.material(cell) : cell_rows_[cell];
  }
  [[nodiscard]] const Medium& of_cell(std::size_t cell) const { return rows_[row(cell)]; }
  /// At a point of a cell, from the model's materials or a copy of them. A jump just inside a face is moved
  /// onto it. No point differs from the centre by more than a factor of 30, so a cell is fluid or solid
  /// throughout.
  [[nodiscard]] Medium at(const std::vector<Material>& materials, std::size_t cell, const Point& point,
                          std::optional<CellPoint> place = {}) const;
  [[nodiscard]] bool is_graded(std::size_t cell) const {
    return static_cast<bool>(model_.materials[assignment_.material(cell)].varying);
  }
  [[nodiscard]] bool needs_cubature(std::size_t cell) const {
    return mesh_.shape(cell) == CellShape::simplex && row(cell) >= model_.materials.size();
  }
  /// Those with a row of their own, ascending.
  [[nodiscard]] const std::vector<Index>& special_cells() const { return special_cells_; }

 private:
  const Model& model_;
  const Mesh& mesh_;
  Assignment assignment_;
  std::vector<Medium> rows_;
  std::vector<Index> cell_rows_, special_cells_;
};

/// Calls `work(item, materials)` on several threads, each with a copy of the model's materials. Throws what
/// the lowest item threw.
template <class Work>
void with_materials(const Model& model, std::size_t count, const Work& work) {
  std::exception_ptr failure;
  std::size_t failed = count;
#pragma omp parallel if (count > 200)
  {
    const std::vector<Material> own = model.materials;  // NOLINT(performance-unnecessary-copy-initialization)
    bool stopped = false;
#pragma omp for schedule(static)
    for (std::size_t item = 0; item < count; ++item) {
      try {
        if (!stopped) work(item, own);
      } catch (...) {
        stopped = true;
#pragma omp critical
        if (item < failed) std::tie(failed, failure) = std::pair(item, std::current_exception());
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace dgwave
