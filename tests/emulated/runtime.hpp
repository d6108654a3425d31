// kernels/cuda/runtime.hpp on the host, so that the GPU's back end runs without one. Work is done at once.
#pragma once

#include <map>

#include "kernels/cuda/runtime.hpp"

namespace dgwave::cuda {

/// By name; each takes the address of its arguments.
using EntryPoints = std::map<std::string, std::function<void(const void*)>>;

/// What stands for the compiled image of these.
std::string emulated_image(EntryPoints entries);

}  // namespace dgwave::cuda
