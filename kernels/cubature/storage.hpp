// Where a subproblem's back end keeps the values of the state's arrays.
#pragma once

#include "kernels/cubature/batches.hpp"

namespace dgwave {

/// The fields of `lanes` elements are interleaved, as is the memory of a batch of cubature elements. Any
/// other array lies as the problem has it.
class Storage {
 public:
  /// It refers to `problem` and `batches`.
  Storage(const Problem& problem, const CubatureBatches& batches, std::size_t lanes)
      : problem_(problem), batches_(batches), lanes_(lanes) {}

  /// With ghosts and spare lanes.
  [[nodiscard]] std::size_t size(const StateArray& array) const;
  /// Between the problem's order of a whole array and this one.
  [[nodiscard]] std::vector<double> pack(const StateArray& array, std::span<const double> values) const;
  void unpack(const StateArray& array, std::span<const double> packed, std::span<double> values) const;
  /// All that a state holds of `elements`, which ascend, in an order that every level shares.
  [[nodiscard]] std::vector<Slice> slices_of(const std::vector<std::uint32_t>& elements) const;

 private:
  /// Calls `visit(element, slice)` for each of the array's entries.
  template <class Visit>
  void for_slices(const StateArray& array, const Visit& visit) const;
  [[nodiscard]] Slice fields_of(std::size_t element, std::size_t count) const;

  const Problem& problem_;
  const CubatureBatches& batches_;
  std::size_t lanes_;
};

}  // namespace dgwave
