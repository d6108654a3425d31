#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace dgwave::cpu {

/// Fields fade through the subnormal numbers ahead of every wavefront, and those are slow.
class FlushSubnormals {
#ifdef __x86_64__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | flush_results_and_inputs); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  static constexpr unsigned flush_results_and_inputs = 0x8040;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace dgwave::cpu
