// Compiles the embedded kernels with NVRTC, which needs no GPU.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "kernels/cuda/device/cubature_plan.hpp"
#include "kernels/cuda/device/layout.hpp"

namespace dgwave::cuda {

/// An entry file of kernels/cuda/device and the macros that specialise it.
struct Program {
  std::string file;
  std::vector<std::string> definitions;
};

Program stage_program(const Shape& shape, const Plan& plan);
Program cubature_program(const Shape& shape, PointCounts counts, const CubaturePlan& plan);
Program observer_program(const Shape& shape);
Program ceiling_program(Precision precision, int instructions);

struct Compiled {
  std::string image;  // machine code, or PTX for a card newer than the compiler
  std::string ptx;
};

/// Throws with the compiler's log. Threads may call it at once.
Compiled compile(const Program& program, int capability);

/// The image, from a thread of its own.
inline std::future<std::string> compile_later(const Program& program, int capability) {
  return std::async(std::launch::async, [=] { return compile(program, capability).image; });
}

std::string compiler_version();

/// Changes with the kernels' source, the options and the compiler.
std::string compiler_fingerprint();

}  // namespace dgwave::cuda
