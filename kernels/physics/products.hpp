// How the fast kernels turn an equation into few matrix products.
//
// With g_f the gradient of barycentric coordinate f, face f opposite vertex f, and d_f = q* - q on it,
//
//     -Q q_t = sum_{f >= 1} A(g_f) (D_f q - lift_f d_f) - A(g_0) lift_0 d_0,      g_0 = -sum_{f >= 1} g_f.
//
// A(g_f) is constant in an element, so it may act before the product or after it. A `Products` type
// makes that choice:
//
//     project   the `channels` values at a node that D_f or lift_f acts on
//     target    which of the `sums` accumulates a channel of direction f - 1
//     spread    the sums that face 0 starts, from its lifted channels
//     combine   -Q q_t, from the finished sums
//
// The two field groups drive each other, so the first half of the channels feeds only the `fed_fields` fields
// from `first_fed` on, and the second half only the others.
#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave {

/// g_f followed by the next gradients in cyclic order, for f = direction + 1.
/// `gradients` holds g_1 ... g_dim.
template <class T, int Dim>
DGWAVE_INLINE Matrix<T, Dim> frame_along(const Matrix<T, Dim>& gradients, int direction) {
  Matrix<T, Dim> frame;
  DGWAVE_UNROLL
  for (int i = 0; i < Dim; ++i)
    frame[i] = gradients[direction + i < Dim ? direction + i : direction + i - Dim];
  return frame;
}

/// The same for any face: face 0 has g_0 in the place of g_1.
template <class T, int Dim>
DGWAVE_INLINE Matrix<T, Dim> frame_of_face(const Matrix<T, Dim>& gradients, int face) {
  if (face > 0) return frame_along(gradients, face - 1);
  Matrix<T, Dim> frame = gradients;
  frame[0] = -frame[0];
  DGWAVE_UNROLL
  for (int i = 1; i < Dim; ++i) frame[0] = frame[0] - gradients[i];
  return frame;
}

template <class Products, class T>
DGWAVE_INLINE void accumulate(Array<T, Products::sums>& sums, int direction,
                              const Array<T, Products::channels>& channels) {
  DGWAVE_UNROLL
  for (int channel = 0; channel < Products::channels; ++channel)
    sums[Products::target(direction, channel)] += channels[channel];
}

/// For a pair of a gradient and a divergence. The Count fields from First on are differentiated as they
/// are; the others are contracted with g_f first. That takes 2 Count products a direction.
template <class Physics, int First, int Count>
struct GradientProducts {
  static constexpr int dim = Physics::dim;
  static constexpr int fields = Physics::fields;
  static constexpr int channels = 2 * Count, first_fed = First, fed_fields = Count;
  static constexpr int sums = (dim + 1) * Count;  // the divergences, then the derivatives by direction

  static DGWAVE_INLINE constexpr int target(int direction, int channel) {
    return channel < Count ? channel : direction * Count + channel;
  }

  template <class T>
  static DGWAVE_INLINE Array<T, channels> project(const Matrix<T, dim>& frame, const Array<T, fields>& q) {
    return concatenate(slice<First, Count>(Physics::flux(frame[0], q)), slice<First, Count>(q));
  }

  template <class T>
  static DGWAVE_INLINE Array<T, sums> spread(const Array<T, channels>& lifted) {
    Array<T, sums> sum;
    DGWAVE_UNROLL
    for (int i = 0; i < sums; ++i) sum[i] = i < Count ? lifted[i] : -lifted[Count + i % Count];
    return sum;
  }

  template <class T>
  static DGWAVE_INLINE Array<T, fields> combine(const Matrix<T, dim>& gradients, const Array<T, sums>& sum) {
    Array<T, fields> total;
    DGWAVE_UNROLL
    for (int direction = 0; direction < dim; ++direction) {
      Array<T, fields> derivative{};
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i) derivative[First + i] = sum[target(direction, Count + i)];
      const Array<T, fields> term = Physics::flux(gradients[direction], derivative);
      total = direction == 0 ? term : total + term;
    }
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) total[First + i] = sum[i];
    return total;
  }
};

/// For q = (E, H) in 3D, whose flux along g is (H x g, g x E). Neither has a part along g, so a direction
/// feeds only the components along the other two gradients: four products, where a gradient and a divergence
/// take six.
struct CurlProducts {
  static constexpr int channels = 4, first_fed = 0, fed_fields = 3;
  static constexpr int sums = 6;  // each curl's dot products with g_1, g_2, g_3

  static DGWAVE_INLINE constexpr int target(int direction, int channel) {
    return channel / 2 * 3 + (direction + 1 + channel % 2) % 3;
  }

  template <class T>
  static DGWAVE_INLINE Array<T, channels> project(const Matrix<T, 3>& frame, const Array<T, 6>& q) {
    const Array<T, 3> ahead = cross(frame[0], frame[1]);
    const Array<T, 3> behind = cross(frame[2], frame[0]);
    const Array<T, 3> e = slice<0, 3>(q);
    const Array<T, 3> h = slice<3, 3>(q);
    return {dot(h, ahead), -dot(h, behind), -dot(e, ahead), dot(e, behind)};
  }

  template <class T>
  static DGWAVE_INLINE Array<T, sums> spread(const Array<T, channels>& lifted) {
    return {-lifted[0] - lifted[1], lifted[0], lifted[1], -lifted[2] - lifted[3], lifted[2], lifted[3]};
  }

  template <class T>
  static DGWAVE_INLINE Array<T, 6> combine(const Matrix<T, 3>& g, const Array<T, sums>& sum) {
    const T scale = 1 / dot(g[0], cross(g[1], g[2]));
    const Matrix<T, 3> edges{scale * cross(g[1], g[2]), scale * cross(g[2], g[0]), scale * cross(g[0], g[1])};
    return concatenate(sum[0] * edges[0] + sum[1] * edges[1] + sum[2] * edges[2],
                       sum[3] * edges[0] + sum[4] * edges[1] + sum[5] * edges[2]);
  }
};

}  // namespace dgwave
