#include "kernels/cubature/batches.hpp"

#include <algorithm>

#include "kernels/simplex/bernstein.hpp"

namespace dgwave {

CubatureBatches::CubatureBatches(const Problem& problem, int lanes) : lanes_(lanes) {
  const Operator& op = problem.op;

  for (const Block& block : problem.cubature_blocks()) {
    const ElementLayout layout = problem.layout_of(block);
    const std::size_t size = block.elements.size();
    for (std::size_t first = 0; first < size; first += lanes_) {
      const std::size_t count = std::min(lanes_, size - first);
      batches.push_back({data_slots_, memory_slots_, block.of, static_cast<int>(count), 0});
      origins_.emplace_back(&block.data[first * layout.data], layout.data);
      data_slots_ += layout.data;
      memory_slots_ += layout.memory;
      const std::uint32_t* members = &block.elements[first];
      elements.insert(elements.end(), members, members + count);
      elements.insert(elements.end(), lanes_ - count, static_cast<std::uint32_t>(op.elements));
      for (std::size_t face = 0; face < op.faces; ++face) {
        for (std::size_t lane = 0; lane < lanes_; ++lane) {
          links.push_back(lane < count ? op.links[std::size_t{members[lane]} * op.faces + face]
                                       : link_to(op.elements, 0));
        }
      }
    }
  }
}

std::vector<std::uint32_t> CubatureBatches::mark_loads(const Loads& all) {
  const std::vector<std::uint32_t>& loaded = all.vectors.elements;
  std::vector<std::uint32_t> loads;
  for (CubatureBatch& batch : batches) batch.loaded = 0;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const auto [first, end] = std::equal_range(loaded.begin(), loaded.end(), elements[i]);
    loads.insert(loads.end(), {static_cast<std::uint32_t>(first - loaded.begin()),
                               static_cast<std::uint32_t>(end - loaded.begin())});
    if (first != end) batches[i / lanes_].loaded = 1;
  }
  return loads;
}

std::pair<std::size_t, std::size_t> CubatureBatches::of_kind(BlockKind kind) const {
  const auto [first, last] =
      std::equal_range(batches.begin(), batches.end(), CubatureBatch{0, 0, {kind, 0, 0, 0}, 0, 0},
                       [](const CubatureBatch& a, const CubatureBatch& b) { return a.of.kind < b.of.kind; });
  return {first - batches.begin(), last - batches.begin()};
}

void CubatureBatches::pack_data(const std::function<void(std::size_t, std::span<const double>)>& take) const {
  std::vector<double> piece;
  std::size_t taken = 0;
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const std::size_t size = origins_[batch].size();
    const std::size_t first = piece.size();
    piece.resize(first + size * lanes_);
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      const double* from =
          origins_[batch].data() + std::min<std::size_t>(lane, batches[batch].count - 1) * size;
      for (std::size_t i = 0; i < size; ++i) piece[first + i * lanes_ + lane] = from[i];
    }
    if (piece.size() < piece_values && batch + 1 < batches.size()) continue;
    take(taken, piece);
    taken += piece.size();
    piece.clear();
  }
}

CubatureUse use_of(const Problem& problem, BlockKind kind) {
  CubatureUse use{kind, false, false};
  for (const Block& block : problem.blocks) {
    if (block.of.kind != kind) continue;
    use.stretched |= block.of.stretches != 0 || block.of.damped != 0;
    use.filtered |= block.of.sections != 0;
  }
  return use;
}

std::vector<double> pack_matrices(const Shape& shape, const CubatureMatrices& matrices) {
  const StageLayout at = stage_layout(shape, matrices.counts(), BlockKind::curved, true);
  std::vector<double> packed(at.weak.end());
  // `from` is [row][block][column], and its blocks start `stride` columns apart.
  const auto copy = [&](const PackedMatrix& to, int first, const std::vector<double>& from, int blocks,
                        int columns, int stride) {
    for (int i = 0; i < std::ssize(from); ++i) {
      const int column = first + i / columns % blocks * stride + i % columns;
      packed[to.first + column * to.rows + i / columns / blocks] = from[i];
    }
  };
  copy(at.values, 0, matrices.values, 1, at.nodes, 0);
  copy(at.projection, 0, matrices.projection, 1, at.points, 0);
  copy(at.straight, 0, matrices.lower_values, 1, at.lower_nodes, 0);
  copy(at.straight, at.lower_nodes, matrices.lift, shape.faces, at.face_nodes, at.face_nodes);
  for (int node = 0; node < at.nodes; ++node) {
    for (int column = 0; column < at.nodal.columns; ++column) {
      double& entry = packed[at.nodal.first + column * at.nodal.rows + node];
      for (int point = 0; point < at.points; ++point)
        entry += matrices.projection[node * at.points + point] *
                 packed[at.straight.first + column * at.straight.rows + point];
    }
  }
  copy(at.lower_values, 0, matrices.lower_values, 1, at.lower_nodes, 0);
  copy(at.face_values, 0, matrices.face_values, 1, at.face_nodes, 0);
  copy(at.strong, 0, matrices.strong, 1, at.points, 0);
  copy(at.strong, at.padded_points, matrices.face_lift, shape.faces, at.face_points, at.padded_face_points);
  copy(at.weak, 0, matrices.weak, shape.dim, at.points, at.padded_points);
  copy(at.weak, shape.dim * at.padded_points, matrices.face_lift, shape.faces, at.face_points,
       at.padded_face_points);
  return packed;
}

std::vector<int> nodes_above(const Shape& shape) {
  std::vector<int> above;
  for (int node = 0; node < shape.nodes - shape.face_nodes; ++node) {
    for (int vertex = 0; vertex < 4; ++vertex)
      above.push_back(vertex <= shape.dim ? bernstein::above(shape.dim, shape.order - 1, node, vertex) : 0);
  }
  return above;
}

}  // namespace dgwave
