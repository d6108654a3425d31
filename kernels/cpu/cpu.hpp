// The CPU back end: SIMD of the width that the processor has, on OpenMP threads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/ceilings.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave::cpu {

struct InstructionSet {
  const char* name;
  int vector_bytes;
};

/// Those that this processor runs, widest first.
std::vector<InstructionSet> instruction_sets();

std::string processor_name();
int threads();
void set_threads(int count);

std::unique_ptr<SubproblemBackend> make_backend(const Problem& problem, const InstructionSet& instructions);

Ceilings measure_ceilings(Precision precision);

}  // namespace dgwave::cpu
