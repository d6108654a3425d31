// Linear acoustics, q = (p, v):
//
//     p_t / (rho c^2) + div v = 0,      rho v_t + grad p = 0,
//
// which is Q q_t + sum_d A_d dq/dx_d = 0. The energy density is (p^2 / (rho c^2) + rho |v|^2) / 2.
#pragma once

#include "kernels/physics/products.hpp"
#include "kernels/physics/riemann.hpp"

namespace dgwave {

template <int Dim>
struct Acoustics {
  static constexpr int dim = Dim;
  static constexpr int fields = Dim + 1;
  static constexpr int waves = 1;
  static constexpr int first_force = 0, forces = 1, first_directional = 1, directionals = Dim;
  static constexpr bool lossy = false, has_filters = true, is_electric = false, is_solid = false;
  /// So many give the response, and as many after them the energy.
  static constexpr int responses = 2;
  enum Coefficient { bulk_modulus, inverse_density, compliance, density, coefficients };
  using Products = GradientProducts<Acoustics, 0, 1>;

  static DGWAVE_INLINE constexpr bool is_force(int field) { return field == 0; }
  /// The wave along an axis that carries a field, or -1.
  static DGWAVE_INLINE constexpr int wave_along(int axis, int field) {
    return field == 0 || field == 1 + axis ? 0 : -1;
  }

  /// A(n) q, for a vector n of any length.
  template <class T>
  static DGWAVE_INLINE constexpr Array<T, fields> flux(const Array<T, Dim>& n, const Array<T, fields>& q) {
    return concatenate(Array<T, 1>{dot(n, slice<1, Dim>(q))}, q[0] * n);
  }

  /// q* - q on a face with the outward unit normal n, from the jump q(here) - q(beyond).
  template <class T>
  static DGWAVE_INLINE Array<T, fields> upwind(const Array<Coupling<T>, waves>& coupling,
                                               const Array<T, Dim>& n, const Array<T, fields>& jump) {
    const T flow = dot(n, slice<1, Dim>(jump));
    return concatenate(Array<T, 1>{coupling[0].force(jump[0], flow)}, coupling[0].flow(jump[0], flow) * n);
  }

  /// Q^-1 t.
  template <class T>
  static DGWAVE_INLINE Array<T, fields> respond(const Array<T, coefficients>& material,
                                                const Array<T, fields>& t) {
    return concatenate(material[bulk_modulus] * slice<0, 1>(t), material[inverse_density] * slice<1, Dim>(t));
  }

  /// a . Q b.
  template <class T>
  static DGWAVE_INLINE T inner(const Array<T, coefficients>& material, const Array<T, fields>& a,
                               const Array<T, fields>& b) {
    return material[compliance] * a[0] * b[0] + material[density] * dot(slice<1, Dim>(a), slice<1, Dim>(b));
  }
};

}  // namespace dgwave
