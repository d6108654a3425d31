// The little that the physics needs of a standard library, which NVRTC does not have.
#pragma once

#ifdef __CUDACC__
#define DGWAVE_INLINE __device__ __forceinline__
#define DGWAVE_LAMBDA __attribute__((always_inline))
#define DGWAVE_PRAGMA(text) _Pragma(#text)
#define DGWAVE_UNROLL _Pragma("unroll")
#define DGWAVE_UNROLL_BY(count) DGWAVE_PRAGMA(unroll(count))
#define DGWAVE_UNROLL_LINE DGWAVE_UNROLL  // whose length only a GPU knows when it is compiled
#else
// Always inlined, so that no copy built for AVX-512 can be linked into code for an older processor.
#define DGWAVE_INLINE inline __attribute__((always_inline))
#define DGWAVE_LAMBDA
#ifdef DGWAVE_VECTOR_BYTES  // the SIMD stage
#define DGWAVE_UNROLL _Pragma("GCC unroll 12")
#else
#define DGWAVE_UNROLL
#endif
#define DGWAVE_UNROLL_BY(count)
#define DGWAVE_UNROLL_LINE
#endif

namespace dgwave {

/// T is float, double, or a SIMD vector of either.
template <class T, int N>
struct Array {
  T values[N];
  DGWAVE_INLINE constexpr T& operator[](int i) { return values[i]; }
  DGWAVE_INLINE constexpr const T& operator[](int i) const { return values[i]; }
};

template <class T, int Rows, int Columns = Rows>
using Matrix = Array<Array<T, Columns>, Rows>;

template <class T, int N>
DGWAVE_INLINE constexpr T dot(const Array<T, N>& a, const Array<T, N>& b) {
  T sum = a[0] * b[0];
  DGWAVE_UNROLL
  for (int i = 1; i < N; ++i) sum += a[i] * b[i];
  return sum;
}

template <class T, int N>
DGWAVE_INLINE constexpr Array<T, N> operator+(Array<T, N> a, const Array<T, N>& b) {
  DGWAVE_UNROLL
  for (int i = 0; i < N; ++i) a[i] += b[i];
  return a;
}

template <class T, int N>
DGWAVE_INLINE constexpr Array<T, N> operator-(Array<T, N> a, const Array<T, N>& b) {
  DGWAVE_UNROLL
  for (int i = 0; i < N; ++i) a[i] -= b[i];
  return a;
}

template <class T, int N>
DGWAVE_INLINE constexpr Array<T, N> operator-(Array<T, N> a) {
  DGWAVE_UNROLL
  for (int i = 0; i < N; ++i) a[i] = -a[i];
  return a;
}

template <class T, int N>
DGWAVE_INLINE constexpr Array<T, N> operator*(const T& factor, Array<T, N> a) {
  DGWAVE_UNROLL
  for (int i = 0; i < N; ++i) a[i] *= factor;
  return a;
}

template <class T>
DGWAVE_INLINE constexpr Array<T, 3> cross(const Array<T, 3>& a, const Array<T, 3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The place of entry (i, j) in a symmetric matrix of that size, which is stored as its upper triangle, by
/// rows.
DGWAVE_INLINE constexpr int symmetric_place(int size, int i, int j) {
  const int row = i < j ? i : j;
  return row * (2 * size - row - 1) / 2 + (i < j ? j : i);
}

template <class T, int N, int Entries>
DGWAVE_INLINE constexpr Array<T, N> symmetric_times(const Array<T, Entries>& matrix, const Array<T, N>& a) {
  Array<T, N> product;
  DGWAVE_UNROLL
  for (int i = 0; i < N; ++i) {
    product[i] = matrix[i] * a[0];
    DGWAVE_UNROLL
    for (int j = 1; j < N; ++j) product[i] += matrix[symmetric_place(N, i, j)] * a[j];
  }
  return product;
}

/// Count entries of `a`, from First on.
template <int First, int Count, class T, int N>
DGWAVE_INLINE constexpr Array<T, Count> slice(const Array<T, N>& a) {
  Array<T, Count> part;
  DGWAVE_UNROLL
  for (int i = 0; i < Count; ++i) part[i] = a[First + i];
  return part;
}

template <class T, int N, int M>
DGWAVE_INLINE constexpr Array<T, N + M> concatenate(const Array<T, N>& a, const Array<T, M>& b) {
  Array<T, N + M> both;
  DGWAVE_UNROLL
  for (int i = 0; i < N; ++i) both[i] = a[i];
  DGWAVE_UNROLL
  for (int i = 0; i < M; ++i) both[N + i] = b[i];
  return both;
}

}  // namespace dgwave
