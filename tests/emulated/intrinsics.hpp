// intrinsics.cuh for the host. Each thread of a block is a fibre that runs until it must wait, so a missing
// barrier shows as a wrong answer.
#pragma once

#include <cmath>
#include <cstring>
#include <functional>

#include "kernels/physics/array.hpp"

namespace dgwave::cuda {

/// Shared memory starts as NaN. Throws on deadlock.
void emulate(int blocks, int threads, int shared_bytes, const std::function<void()>& kernel);

unsigned thread_index();
int block_index();
int block_count();
char* shared_memory();
void sync_named(int barrier, int threads);
void sync_warp();
void sync_block();
void wait_until(const std::function<bool()>& ready);

/// What every lane of this warp passed.
using LaneValues = Array<double, 3>;
const Array<LaneValues, 32>& exchange(const LaneValues& mine);

inline unsigned opaque(unsigned value, unsigned /*limit*/) { return value; }

template <class Real>
Real shuffle_xor(Real value, int mask) {
  return static_cast<Real>(exchange({value, 0, 0})[static_cast<int>(thread_index() % 32) ^ mask][0]);
}

inline unsigned shuffle(unsigned value, unsigned lane) {
  return static_cast<unsigned>(exchange({static_cast<double>(value), 0, 0})[static_cast<int>(lane % 32)][0]);
}

inline unsigned pick_byte(unsigned word, unsigned index, unsigned other = 0) {
  return index == 4 ? other : word >> 8 * index & 0xffU;
}

template <class Real>
Real inverse_sqrt(Real x) {
  return 1 / std::sqrt(x);
}

template <class Real>
Real reciprocal(Real x) {
  return 1 / x;
}

template <int Bytes>
void copy_async(char* to, const char* from) {
  std::memcpy(to, from, Bytes);
}
template <class Real, int Count>
Array<Real, Count> read_fresh(const char* from) {
  Array<Real, Count> values{};
  std::memcpy(&values, from, sizeof values);
  return values;
}
template <class Real, int Count>
Array<Real, Count> read_unchanging(const char* from) {
  return read_fresh<Real, Count>(from);
}
template <class Real, int Count>
Array<Real, Count> read_streaming(const char* from) {
  return read_fresh<Real, Count>(from);
}
template <class Real, int Count>
void write_streaming(char* to, const Array<Real, Count>& values) {
  std::memcpy(to, &values, sizeof values);
}
template <class T>
T read_only(const T* from) {
  return *from;
}
template <class Real>
void add_unseen(Real* to, Real value) {
  *to += value;
}
inline void wait_for_copies() {}
inline void prefetch_line(const char* /*at*/) {}
inline void prefetch_range(const char* /*at*/, int /*bytes*/) {}

void open_mailbox(char* mailbox);
void expect_bytes(char* mailbox, int bytes);
void wait_for_mailbox(char* mailbox, int parity);
void bulk_load(char* to, const char* from, int bytes, char* mailbox);

/// Bulk stores happen as late as they may.
void defer(std::function<void()> store);
void wait_for_bulk_stores();
inline void fence_for_bulk() {}
inline void bulk_store(char* to, const char* from, int bytes) {
  defer([=] { std::memcpy(to, from, bytes); });
}
inline void bulk_store_streaming(char* to, const char* from, int bytes) { bulk_store(to, from, bytes); }
template <class Real>
void bulk_add(char* to, const char* from, int bytes) {
  defer([=] {
    for (std::size_t i = 0; i < bytes / sizeof(Real); ++i)
      reinterpret_cast<Real*>(to)[i] += reinterpret_cast<const Real*>(from)[i];
  });
}

inline float leading_bits(float x) {
  return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, x) & 0xffffe000U);
}

template <class Real>
void mma_16x8x4(Real& c0, Real& c1, Real& c2, Real& c3, Real top, Real bottom, Real b) {
  const auto seen = [](Real x) {
    return sizeof(Real) == 4 ? leading_bits(static_cast<float>(x)) : static_cast<double>(x);
  };
  const LaneValues own{seen(top), seen(bottom), seen(b)};
  const Array<LaneValues, 32>& lanes = exchange(own);
  const int lane = static_cast<int>(thread_index() % 32);
  const auto product = [&](int half, int column) {
    double sum = 0;
    for (int k = 0; k < 4; ++k)
      sum += lanes[lane / 4 * 4 + k][half] * lanes[4 * (2 * (lane % 4) + column) + k][2];
    return static_cast<Real>(sum);
  };
  c0 += product(0, 0);
  c1 += product(0, 1);
  c2 += product(1, 0);
  c3 += product(1, 1);
}

inline void mma_8x8x4(double& c0, double& c1, double top, double b) {
  double unused = 0;
  mma_16x8x4(c0, c1, unused, unused, top, 0.0, b);
}

inline void mma_16x8x8(float& c0, float& c1, float& c2, float& c3, float top, float bottom, float b,
                       float top2, float bottom2, float b2) {
  mma_16x8x4(c0, c1, c2, c3, top, bottom, b);
  mma_16x8x4(c0, c1, c2, c3, top2, bottom2, b2);
}

}  // namespace dgwave::cuda
