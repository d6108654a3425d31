// The vectors of a file that is compiled for one width. Nothing in such a file may call a shared inline
// function that is not DGWAVE_INLINE: the linker could keep its copy for processors that lack its
// instructions.
#pragma once

namespace dgwave::cpu {

template <class Real, int Bytes>
struct Simd {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on a dependent alias
  typedef Real Vector __attribute__((vector_size(Bytes)));
  static constexpr int lanes = Bytes / sizeof(Real);
};

}  // namespace dgwave::cpu
