// Cubature elements in batches of a back end's width, as the fast stages read them.
#pragma once

#include <functional>
#include <span>

#include "kernels/problem/loads.hpp"
#include "kernels/problem/state.hpp"

namespace dgwave {

class CubatureBatches {
 public:
  /// It refers to `problem`, which must outlive it.
  CubatureBatches(const Problem& problem, int lanes);

  std::vector<CubatureBatch> batches;
  /// Spare lanes are the zero ghost, and see only that.
  std::vector<std::uint32_t> elements;  // [batch][lane]
  std::vector<std::uint32_t> links;     // [batch][face][lane]

  /// Marks the batches that have any. Gives [batch][lane][first, end], among the loads.
  std::vector<std::uint32_t> mark_loads(const Loads& all);

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] std::size_t data_values() const { return data_slots_ * lanes_; }
  [[nodiscard]] std::size_t memory_values() const { return memory_slots_ * lanes_; }
  /// The range of the batches of one kind.
  [[nodiscard]] std::pair<std::size_t, std::size_t> of_kind(BlockKind kind) const;

  /// Hands over the data in pieces. Spare lanes copy the last element.
  void pack_data(const std::function<void(std::size_t first, std::span<const double> piece)>& take) const;

 private:
  std::size_t lanes_, data_slots_ = 0, memory_slots_ = 0;
  std::vector<std::span<const double>> origins_;  // [batch]: its first element's data
};

CubatureUse use_of(const Problem& problem, BlockKind kind);

/// As StageLayout has them.
std::vector<double> pack_matrices(const Shape& shape, const CubatureMatrices& matrices);

/// [node of one order less][4]: the node that has one more of each vertex.
std::vector<int> nodes_above(const Shape& shape);

}  // namespace dgwave
