// The solution as VTK sees it: a Lagrange cell for each element of the user's mesh, with equispaced points of
// its own.
#pragma once

#include <map>

#include "solver/discretisation.hpp"

namespace dgwave {

struct PointArray {
  std::string name;
  int components;
};

/// The point arrays that an equation's fields make.
std::vector<PointArray> point_arrays(const EquationTraits& traits);

/// By field, [element][node], scaled.
using FieldValues = std::map<int, std::vector<double>>;

class LagrangeGrid {
 public:
  explicit LagrangeGrid(const Discretisation& d);

  [[nodiscard]] std::size_t cells() const { return elements_.size(); }
  [[nodiscard]] std::size_t points() const { return cells() * d_.shape().nodes; }
  [[nodiscard]] std::size_t element_of(std::size_t point) const {
    return elements_[point / d_.shape().nodes];
  }
  [[nodiscard]] std::uint8_t cell_type() const;

  [[nodiscard]] const Barycentric& place_in_cell(std::size_t point) const {
    return points_[mirrored_[point / d_.shape().nodes] ? 1 : 0][point % d_.shape().nodes];
  }
  [[nodiscard]] Point position(std::size_t point) const {
    const std::size_t cell = point / d_.shape().nodes;
    return samplers_[mirrored_[cell] ? 1 : 0].position(elements_[cell], point % d_.shape().nodes);
  }
  /// [point][3]
  [[nodiscard]] std::vector<double> positions() const;
  [[nodiscard]] std::vector<std::int64_t> connectivity() const;
  /// Where each cell's points start, and where the last one's end.
  [[nodiscard]] std::vector<std::int64_t> offsets() const;
  [[nodiscard]] std::vector<std::int32_t> regions() const;
  /// [point][component] in SI units.
  [[nodiscard]] std::vector<double> values(const PointArray& array, const FieldValues& fields) const;

 private:
  const Discretisation& d_;
  std::vector<Index> elements_;  // [cell]
  /// VTK wants right-handed cells, so the others are mirrored: entry 1 of each pair serves them.
  std::vector<bool> mirrored_;
  std::array<std::vector<Barycentric>, 2> points_;
  std::array<ElementMap, 2> interpolations_;
  std::array<CellSampler, 2> samplers_;
};

}  // namespace dgwave
