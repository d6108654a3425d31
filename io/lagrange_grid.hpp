// The solution as VTK sees it: a Lagrange cell for each element of the user's mesh, with equispaced points of
// its own.
#pragma once

#include <map>

#include "solver/space/space.hpp"

namespace dgwave {

struct PointArray {
  std::string name;
  int components;
};

/// The point arrays that an equation's fields make.
std::vector<PointArray> point_arrays(const EquationTraits& traits);

/// By field, [element][node], in the space's units.
using FieldValues = std::map<int, std::vector<double>>;

class LagrangeGrid {
 public:
  /// With `surfaces`, its cells are the faces of those groups. Refuses one that the mesh lacks. It lacks the
  /// elements that `left_out` flags.
  LagrangeGrid(const Space& space, const std::vector<std::string>& surfaces,
               const std::vector<std::uint8_t>& left_out = {});

  [[nodiscard]] Index element_of(std::size_t cell) const { return elements_[cell]; }
  [[nodiscard]] std::size_t cells() const { return elements_.size(); }
  [[nodiscard]] std::size_t points() const { return offsets_.back(); }
  [[nodiscard]] std::vector<std::uint8_t> cell_types() const;

  /// Calls `visit(point, element, place in the element, position)` for each point in turn.
  template <class Visit>
  void for_points(const Visit& visit) const {
    for (std::size_t cell = 0, point = 0; cell < cells(); ++cell) {
      const CellPoints& own = layouts_[layout_numbers_[cell]];
      for (std::size_t i = 0; i < own.places.size(); ++i)
        visit(point++, elements_[cell], own.places[i], own.sampler.position(elements_[cell], i));
    }
  }

  /// [point][3]
  [[nodiscard]] std::vector<double> positions() const;
  /// Where each cell's points start, and where the last one's end.
  [[nodiscard]] const std::vector<std::int64_t>& offsets() const { return offsets_; }
  [[nodiscard]] std::vector<std::int32_t> regions() const;
  /// [point][component] in SI units.
  [[nodiscard]] std::vector<double> values(const PointArray& array, const FieldValues& fields) const;

 private:
  struct CellPoints {
    std::vector<CellPoint> places;
    ElementMap values;
    CellSampler sampler;
  };

  /// `face` is the cell's, or else -1.
  void add_cell(Index element, int face, std::map<std::array<int, 3>, std::uint8_t>& known);

  const Space& space_;
  int dim_;  // of its cells
  std::vector<CellPoints> layouts_;
  std::vector<Index> elements_;               // [cell]
  std::vector<std::uint8_t> layout_numbers_;  // [cell]
  std::vector<std::int64_t> offsets_{0};
};

}  // namespace dgwave
