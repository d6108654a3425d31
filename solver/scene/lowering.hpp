// Small elements take a lower order, which saves their work and, above all, lengthens their step.
#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

struct OrderRange {
  Orders lowest, highest;
};

/// The error of a mesh of such cells at that order, over what is allowed.
using Excess = std::function<double(std::size_t cell, int order)>;

/// `volume` is that which the waves fill, and over which errors average.
Orders cheapest_orders(const Scene& scene, const OrderRange& range, double volume, const Excess& excess);

}  // namespace dgwave
