#include "io/parts/grid_piece.hpp"

#include "core/lists.hpp"

namespace dgwave {

GridPiece::GridPiece(const Part& part, const Writers& writers, const std::vector<std::string>& surfaces)
    : own_(part.space, surfaces, part.placement.borrowed), writers_(writers) {
  types = own_.cell_types();
  regions = own_.regions();
  offsets = own_.offsets();
  all = {own_.cells(), own_.points()};
  if (writers.are_several()) trade_cells(part);
}

void GridPiece::trade_cells(const Part& part) {
  struct Cell {
    std::size_t element, points, first;
    std::int32_t region, type;
  };
  World& world = writers_.world();
  const std::size_t ranks = world.info().ranks;
  std::vector<Cell> cells(own_.cells());
  std::vector<std::uint64_t> going(ranks);
  points_going_.resize(ranks);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = {part.placement.elements[own_.element_of(i)],
                static_cast<std::size_t>(offsets[i + 1] - offsets[i]), 0, regions[i], types[i]};
    const std::size_t to = cells[i].element * ranks / part.outputs.whole_cells;
    ++going[to];
    points_going_[to] += cells[i].points;
  }
  cells = world.trade(cells, going);
  for (std::size_t next = 0; Cell & cell : cells) cell.first = std::exchange(next, next + cell.points);
  std::ranges::stable_sort(cells, {}, &Cell::element);
  types.clear();
  regions.clear();
  offsets = {0};
  for (const Cell& cell : cells) {
    types.push_back(static_cast<std::uint8_t>(cell.type));
    regions.push_back(cell.region);
    offsets.push_back(offsets.back() + static_cast<std::int64_t>(cell.points));
    origins_.push_back(cell.first);
  }
  const auto count = [&](std::size_t own, std::size_t Counts::*which) {
    const std::vector<std::uint64_t> each = world.share(own);
    before.*which = std::accumulate(each.begin(), each.begin() + world.info().rank, std::size_t{0});
    all.*which = std::accumulate(each.begin(), each.end(), std::size_t{0});
  };
  count(cells.size(), &Counts::cells);
  count(points(), &Counts::points);
}

std::vector<double> GridPiece::traded(std::vector<double> values, std::size_t components) const {
  if (!writers_.are_several()) return values;
  std::vector<std::uint64_t> going = points_going_;
  for (std::uint64_t& count : going) count *= components;
  values = writers_.world().trade(values, going);
  std::vector<double> ordered(values.size());
  for (std::size_t cell = 0; cell < origins_.size(); ++cell)
    std::copy_n(&values[origins_[cell] * components], (offsets[cell + 1] - offsets[cell]) * components,
                &ordered[offsets[cell] * components]);
  return ordered;
}

std::vector<std::int64_t> GridPiece::connectivity(std::size_t first) const {
  return sequence<std::int64_t>(points(), first);
}

}  // namespace dgwave
