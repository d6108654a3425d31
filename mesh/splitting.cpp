#include "mesh/splitting.hpp"

#include "core/lists.hpp"

namespace dgwave {
namespace {

/// Of a face's corners in turn, with one more vertex or with no_index.
void add_fan(std::vector<Index> loop, Index apex, std::vector<Corners>& pieces) {
  std::rotate(loop.begin(), std::ranges::min_element(loop), loop.end());
  for (std::size_t i = 2; i < loop.size(); ++i)
    pieces.push_back(corners_from(std::array{loop[0], loop[i - 1], loop[i], apex}));
}

}  // namespace

/// The lowest vertex is joined to every face that lacks it.
void Splitter::split_cell(const Corners& cell, std::vector<Corners>& pieces) {
  static const std::vector<std::vector<int>> prism{
      {0, 1, 2}, {3, 4, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}},
      pyramid{{0, 1, 2, 3}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}},
      hexahedron{{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};
  if (size_of(cell) == 4) return add_fan({cell.begin(), cell.begin() + 4}, no_index, pieces);
  const Index lowest = std::ranges::min(cell);
  for (const std::vector<int>& face : size_of(cell) == 8   ? hexahedron
                                      : size_of(cell) == 6 ? prism
                                                           : pyramid) {
    const std::vector<Index> loop = transformed(face, [&](int corner) { return cell[corner]; });
    if (loop.size() == 4) quadrilaterals_.insert(ascending(corners_from(loop)));
    if (std::ranges::count(loop, lowest) == 0) add_fan(loop, lowest, pieces);
  }
}

void Splitter::split_face(const Corners& face, std::vector<Corners>& pieces) const {
  if (size_of(face) < 4 || !quadrilaterals_.contains(ascending(face))) return pieces.push_back(face);
  add_fan({face.begin(), face.begin() + 4}, no_index, pieces);
}

}  // namespace dgwave
