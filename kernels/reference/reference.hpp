// The plain back end, which every fast kernel answers to.
#pragma once

#include <memory>

#include "kernels/problem/backend.hpp"

namespace dgwave {

/// Computes in double, on one thread, and stores states in `storage` precision.
std::unique_ptr<SubproblemBackend> make_reference_backend(const Problem& problem, Precision storage);

}  // namespace dgwave
