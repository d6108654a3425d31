#pragma once

#include "kernels/cubature/batches.hpp"

namespace dgwave {

/// All that a state holds of `elements`, which ascend, in an order that every level shares. `lanes` elements'
/// fields are interleaved.
std::vector<Slice> slices_of(const Problem& problem, const std::vector<std::uint32_t>& elements,
                             const CubatureBatches& batches, std::size_t lanes);

}  // namespace dgwave
