// Any equation in a medium that depends on direction. Q is then a full symmetric matrix on the equation's
// `directionals`, which are the stresses, E or the velocity of a fluid, and a scalar on the other fields.
//
// The flux stays that of an isotropic medium. It is consistent and removes energy for any positive
// impedances, because Q has no part in the energy that crosses a face.
#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave {

template <class Isotropic>
struct Anisotropic : Isotropic {
  static constexpr int fields = Isotropic::fields, first = Isotropic::first_directional,
                       count = Isotropic::directionals;
  /// A material's row is the matrix and the scalar of Q^-1, and then those of Q.
  static constexpr int entries = count * (count + 1) / 2, responses = entries + 1,
                       coefficients = 2 * responses;
  static constexpr bool lossy = false;

  template <class T, int Given>
  static DGWAVE_INLINE Array<T, fields> respond(const Array<T, Given>& material, Array<T, fields> t) {
    const Array<T, count> turned = symmetric_times(material, slice<first, count>(t));
    t = material[entries] * t;
    DGWAVE_UNROLL
    for (int i = 0; i < count; ++i) t[first + i] = turned[i];
    return t;
  }

  template <class T>
  static DGWAVE_INLINE T inner(const Array<T, coefficients>& material, const Array<T, fields>& a,
                               const Array<T, fields>& b) {
    return dot(a, respond(slice<responses, responses>(material), b));
  }
};

template <class Physics, bool IsAnisotropic>
struct MediumOf {
  using Type = Physics;
};
template <class Physics>
struct MediumOf<Physics, true> {
  using Type = Anisotropic<Physics>;
};

/// A material's row on the host, which compiles each equation once for both kinds of medium.
template <class Physics>
struct MaterialRow {
  using State = Array<double, Physics::fields>;

  const double* values;
  bool anisotropic;
  long stride = 1;

  [[nodiscard]] DGWAVE_INLINE State respond(const State& t) const {
    return anisotropic ? Anisotropic<Physics>::respond(read<Anisotropic<Physics>::responses>(), t)
                       : Physics::respond(read<Physics::coefficients>(), t);
  }
  [[nodiscard]] DGWAVE_INLINE double inner(const State& a, const State& b) const {
    return anisotropic ? Anisotropic<Physics>::inner(read<Anisotropic<Physics>::coefficients>(), a, b)
                       : Physics::inner(read<Physics::coefficients>(), a, b);
  }
  [[nodiscard]] DGWAVE_INLINE State loss(const State& q) const {
    if constexpr (Physics::lossy) {
      if (!anisotropic) return Physics::loss(read<Physics::coefficients>(), q);
    }
    return {};
  }

 private:
  template <int Count>
  [[nodiscard]] DGWAVE_INLINE Array<double, Count> read() const {
    Array<double, Count> row;
    for (int i = 0; i < Count; ++i) row[i] = values[i * stride];
    return row;
  }
};

}  // namespace dgwave
