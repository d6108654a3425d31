// Cubature elements in batches of a back end's width, as the fast stages read them.
#pragma once

#include <functional>
#include <span>

#include "kernels/problem/problem.hpp"

namespace dgwave {

class CubatureBatches {
 public:
  /// It refers to `problem`, which must outlive it.
  CubatureBatches(const Problem& problem, int lanes);

  std::vector<CubatureBatch> batches;
  /// Spare lanes are the zero ghost, and see only that.
  std::vector<std::uint32_t> elements;  // [batch][lane]
  std::vector<std::uint32_t> links;     // [batch][face][lane]
  std::vector<std::uint32_t> loads;     // [batch][lane][first, end]

  [[nodiscard]] std::size_t data_values() const { return data_slots_ * lanes_; }
  [[nodiscard]] std::size_t memory_values() const { return memory_slots_ * lanes_; }
  /// Of each element of a batch.
  [[nodiscard]] std::size_t memory_slots(std::size_t batch) const { return origins_[batch].layout.memory; }
  /// The range of the batches of one kind.
  [[nodiscard]] std::pair<std::size_t, std::size_t> of_kind(BlockKind kind) const;

  /// Hands over the data in pieces. Spare lanes copy the last element.
  void pack_data(const std::function<void(std::size_t first, std::span<const double> piece)>& take) const;
  /// From the problem's order of the memory, and back.
  [[nodiscard]] std::vector<double> pack_memory(std::span<const double> values) const;
  void unpack_memory(std::span<const double> packed, std::span<double> values) const;

 private:
  struct Origin {
    const double* data;
    std::size_t memory;
    ElementLayout layout;
  };
  /// Calls `pair(place in the problem's order, place here)` for all of the memory.
  template <class Pair>
  void pair_memory(const Pair& pair) const;

  std::size_t lanes_, data_slots_ = 0, memory_slots_ = 0;
  std::vector<Origin> origins_;
};

CubatureUse use_of(const Cubature& cubature, BlockKind kind);

/// As StageLayout has them.
std::vector<double> pack_matrices(const Shape& shape, const CubatureMatrices& matrices);

/// [node of one order less][4]: the node that has one more of each vertex.
std::vector<int> nodes_above(const Shape& shape);

}  // namespace dgwave
