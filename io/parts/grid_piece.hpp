// The piece of a LagrangeGrid of the whole mesh that one rank writes. It is a run of consecutive cells, so
// files list their cells alike on any number of ranks. Values are computed where they are stepped, and
// traded.
#pragma once

#include "io/lagrange_grid.hpp"
#include "io/parts/writers.hpp"
#include "solver/part.hpp"

namespace dgwave {

/// All writers make one together, and call `traded` and `positions` together.
class GridPiece {
 public:
  GridPiece(const Part& part, const Writers& writers, const std::vector<std::string>& surfaces = {});

  /// The cells that the part owns.
  [[nodiscard]] const LagrangeGrid& own() const { return own_; }
  /// From the values at their points, those at the piece's.
  [[nodiscard]] std::vector<double> traded(std::vector<double> values, std::size_t components) const;
  [[nodiscard]] std::vector<double> positions() const { return traded(own_.positions(), 3); }

  struct Counts {
    std::size_t cells = 0, points = 0;
  };
  Counts before{}, all{};  // in the earlier pieces, and in all of them
  std::vector<std::uint8_t> types;
  std::vector<std::int32_t> regions;
  std::vector<std::int64_t> offsets;  // as a LagrangeGrid's, from zero

  [[nodiscard]] std::size_t points() const { return offsets.back(); }
  /// The numbers of its points, from `first` on.
  [[nodiscard]] std::vector<std::int64_t> connectivity(std::size_t first = 0) const;

 private:
  void trade_cells(const Part& part);

  LagrangeGrid own_;
  Writers writers_;
  std::vector<std::uint64_t> points_going_;  // [rank]
  std::vector<std::size_t> origins_;         // [cell]: where its points start among those that come
};

}  // namespace dgwave
