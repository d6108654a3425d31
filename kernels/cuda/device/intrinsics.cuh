// Everything that the kernels ask of the hardware. The tests define the same names for the host, and so run
// the kernels' logic without a GPU.
#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave::cuda {

DGWAVE_INLINE unsigned thread_index() { return threadIdx.x; }
DGWAVE_INLINE int block_index() { return blockIdx.x; }
DGWAVE_INLINE int block_count() { return gridDim.x; }

/// `value`, but hidden from the optimiser. Addresses derived from it are worked out where they are used,
/// not before the loop, where they would fill the registers that the products need.
DGWAVE_INLINE unsigned opaque(unsigned value, unsigned limit) {
  asm volatile("" : "+r"(value));
  __builtin_assume(value < limit);
  return value;
}

DGWAVE_INLINE unsigned shared_address(const char* at) {
  return static_cast<unsigned>(__cvta_generic_to_shared(at));
}

DGWAVE_INLINE char* shared_memory() {
  extern __shared__ __align__(16) char memory[];
  return memory;
}

DGWAVE_INLINE void sync_warp() { __syncwarp(); }
DGWAVE_INLINE void sync_block() { __syncthreads(); }
DGWAVE_INLINE void sync_named(int barrier, int threads) {
  asm volatile("barrier.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

template <class Real>
DGWAVE_INLINE Real shuffle_xor(Real value, int mask) {
  return __shfl_xor_sync(0xffffffffU, value, mask);
}

DGWAVE_INLINE unsigned shuffle(unsigned value, unsigned lane) {
  return __shfl_sync(0xffffffffU, value, lane);
}

/// Byte `index` of `word`, or for an index of 4 `other`, which is below 256.
DGWAVE_INLINE unsigned pick_byte(unsigned word, unsigned index, unsigned other = 0) {
  unsigned byte = 0;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(byte) : "r"(word), "r"(other), "r"(index | 0x5550U));
  return byte;
}

DGWAVE_INLINE float inverse_sqrt(float x) { return rsqrtf(x); }
DGWAVE_INLINE double inverse_sqrt(double x) { return rsqrt(x); }

DGWAVE_INLINE float reciprocal(float x) { return __fdividef(1, x); }
DGWAVE_INLINE double reciprocal(double x) { return __drcp_rn(x); }

/// Global to shared memory, from compute capability 8.0.
template <int Bytes>
DGWAVE_INLINE void copy_async(char* to, const char* from) {
  const unsigned address = shared_address(to);
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(Bytes)
                 : "memory");
  }
}
DGWAVE_INLINE void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

DGWAVE_INLINE void prefetch_line(const char* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// From compute capability 9.0 a kernel may start before the last has ended, which hides the latency of a
// launch.

#if __CUDA_ARCH__ >= 900
DGWAVE_INLINE void wait_for_previous_kernel() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
DGWAVE_INLINE void let_next_kernel_start() { asm volatile("griddepcontrol.launch_dependents;" ::: "memory"); }
#else
DGWAVE_INLINE void wait_for_previous_kernel() {}
DGWAVE_INLINE void let_next_kernel_start() {}
#endif

/// A kernel `beside` the last one needs nothing from it, and so does not wait before its `work`. On an H100
/// that takes 21 to 35% off a small mesh of two or three orders. One thread waits afterwards, so that
/// whatever waits for this kernel has waited for both.
template <class Work>
DGWAVE_INLINE void in_turn(bool beside, const Work& work) {
  // In this order, since a kernel beside this one reads what the earlier ones wrote.
  if (beside) {
    __threadfence();  // drops what L1 holds of earlier stages, as the wait does
  } else {
    wait_for_previous_kernel();
  }
  let_next_kernel_start();
  work();
  if (beside && block_index() == block_count() - 1 && thread_index() == 0) wait_for_previous_kernel();
}

/// In the widest words that suit, each through `load`.
template <class Real, int Count, class Load>
DGWAVE_INLINE Array<Real, Count> read_by(const char* from, const Load& load) {
  constexpr int bytes = Count * sizeof(Real);
  Array<Real, Count> values;
  const auto read_as = [&]<class Word>(const Word* words) {
    DGWAVE_UNROLL
    for (int i = 0; i < bytes / sizeof(Word); ++i) {
      const Word word = load(words + i);
      memcpy(&values[i * sizeof(Word) / sizeof(Real)], &word, sizeof word);
    }
  };
  // Doubles put together from integers would each cost two moves.
  if constexpr (sizeof(Real) == 8 && Count % 2 == 0) {
    read_as(reinterpret_cast<const double2*>(from));
  } else if constexpr (sizeof(Real) == 8) {
    read_as(reinterpret_cast<const double*>(from));
  } else if constexpr (bytes % 16 == 0) {
    read_as(reinterpret_cast<const uint4*>(from));
  } else if constexpr (bytes % 8 == 0) {
    read_as(reinterpret_cast<const uint2*>(from));
  } else {
    read_as(reinterpret_cast<const unsigned*>(from));
  }
  return values;
}

/// Past L1, which may be stale in a kernel that has not waited for the previous one.
template <class Real, int Count>
DGWAVE_INLINE Array<Real, Count> read_fresh(const char* from) {
  return read_by<Real, Count>(from, [](const auto* word) { return __ldcg(word); });
}

/// These may be moved ahead of any write.
template <class T>
DGWAVE_INLINE T read_only(const T* from) {
  return __ldg(from);
}
template <class Real, int Count>
DGWAVE_INLINE Array<Real, Count> read_unchanging(const char* from) {
  return read_by<Real, Count>(from, [](const auto* word) { return __ldg(word); });
}

/// For what this kernel will not touch again, which L2 then drops first.
template <class Real, int Count>
DGWAVE_INLINE Array<Real, Count> read_streaming(const char* from) {
  return read_by<Real, Count>(from, [](const auto* word) { return __ldcs(word); });
}
template <class Real, int Count>
DGWAVE_INLINE void write_streaming(char* to, const Array<Real, Count>& values) {
  if constexpr (Count == 1) {
    __stcs(reinterpret_cast<Real*>(to), values[0]);
  } else if constexpr (sizeof values == 8) {
    __stcs(reinterpret_cast<uint2*>(to), __builtin_bit_cast(uint2, values));
  } else {
    __stcs(reinterpret_cast<uint4*>(to), __builtin_bit_cast(uint4, values));
  }
}

/// To global memory, without waiting for the value there.
template <class Real>
DGWAVE_INLINE void add_unseen(Real* to, Real value) {
  __builtin_assume(__isGlobal(to));
  atomicAdd(to, value);
}

// The bulk copy engine, from compute capability 9.0. Addresses and sizes are multiples of 16. Loads report
// to a mailbox: 8 bytes of shared memory, which flip their parity when the expected bytes have arrived.

DGWAVE_INLINE void open_mailbox(char* mailbox) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(mailbox)) : "memory");
}
DGWAVE_INLINE void expect_bytes(char* mailbox, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(mailbox)),
               "r"(bytes)
               : "memory");
}
DGWAVE_INLINE void wait_for_mailbox(char* mailbox, int parity) {
  for (int arrived = 0; arrived == 0;) {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
        : "=r"(arrived)
        : "r"(shared_address(mailbox)), "r"(parity)
        : "memory");
  }
}
DGWAVE_INLINE void bulk_load(char* to, const char* from, int bytes, char* mailbox) {
  // From 12.0 on the cluster's form is a call into the driver. Older compilers know no other.
  asm volatile(
#if __CUDA_ARCH__ >= 1200
      "cp.async.bulk.shared::cta"
#else
      "cp.async.bulk.shared::cluster"
#endif
      ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      :
      : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(mailbox))
      : "memory");
}
DGWAVE_INLINE void bulk_store(char* to, const char* from, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
               :
               : "l"(to), "r"(shared_address(from)), "r"(bytes)
               : "memory");
}
DGWAVE_INLINE void bulk_store_streaming(char* to, const char* from, int bytes) {
  asm volatile(
      "{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;"
      "cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, policy; }"
      :
      : "l"(to), "r"(shared_address(from)), "r"(bytes)
      : "memory");
}
template <class Real>
DGWAVE_INLINE void bulk_add(char* to, const char* from, int bytes) {
  if constexpr (sizeof(Real) == 8) {
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f64 [%0], [%1], %2;"
                 :
                 : "l"(to), "r"(shared_address(from)), "r"(bytes)
                 : "memory");
  } else {
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], %2;"
                 :
                 : "l"(to), "r"(shared_address(from)), "r"(bytes)
                 : "memory");
  }
}
/// Until this thread's stores have read their shared memory.
DGWAVE_INLINE void wait_for_bulk_stores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
}
/// Orders this thread's accesses to shared memory before those of the engine.
DGWAVE_INLINE void fence_for_bulk() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

DGWAVE_INLINE void prefetch_range(const char* at, int bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at), "r"(bytes));
}

// Warp-wide products c += a b. Lane 4 g + t holds a(g, t) in `top`, a(g + 8, t) in `bottom`, b(t, g), and
// columns 2 t and 2 t + 1 of c: row g in c0 and c1, row g + 8 in c2 and c3.

DGWAVE_INLINE void mma_8x8x4(double& c0, double& c1, double top, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
               : "+d"(c0), "+d"(c1)
               : "d"(top), "d"(b));
}

DGWAVE_INLINE void mma_16x8x4(double& c0, double& c1, double& c2, double& c3, double top, double bottom,
                              double b) {
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
               : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
               : "d"(top), "d"(bottom), "d"(b));
}

/// The leading 11 bits of x, which are all that a TF32 product reads.
DGWAVE_INLINE float leading_bits(float x) { return __uint_as_float(__float_as_uint(x) & 0xffffe000U); }

DGWAVE_INLINE void mma_16x8x4(float& c0, float& c1, float& c2, float& c3, float top, float bottom, float b) {
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
               : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
               : "r"(__float_as_uint(top)), "r"(__float_as_uint(bottom)), "r"(__float_as_uint(b)));
}

/// Two of those in one instruction.
DGWAVE_INLINE void mma_16x8x8(float& c0, float& c1, float& c2, float& c3, float top, float bottom, float b,
                              float top2, float bottom2, float b2) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
      : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
      : "r"(__float_as_uint(top)), "r"(__float_as_uint(bottom)), "r"(__float_as_uint(top2)),
        "r"(__float_as_uint(bottom2)), "r"(__float_as_uint(b)), "r"(__float_as_uint(b2)));
}

}  // namespace dgwave::cuda
