// Elasticity, plane strain in 2D. q = (v, normal stresses, shear stresses xy, xz, yz):
//
//     rho v_t = div stress,      stress_t = lambda (div v) I + mu (grad v + grad v^T).
//
// On a face the force is minus the traction and the flow is v; their normal parts travel as the P wave, the
// rest as the S wave. A fluid has mu = 0 and no shear impedance, which makes its faces slip.
#pragma once

#include "kernels/physics/products.hpp"
#include "kernels/physics/riemann.hpp"

namespace dgwave {

template <int Dim>
struct Elastic {
  static constexpr int dim = Dim;
  static constexpr int shears = Dim == 3 ? 3 : 1;
  static constexpr int stresses = Dim + shears;
  static constexpr int fields = Dim + stresses;
  static constexpr int waves = 2;
  static constexpr int first_force = Dim, forces = stresses, first_directional = Dim, directionals = stresses;
  static constexpr bool lossy = false, has_filters = false, is_electric = false, is_solid = true;
  static constexpr int responses = 3;
  /// The compliances multiply the square of the stress's trace, and of its deviator.
  enum Coefficient { lambda, mu, inverse_density, density, bulk_compliance, shear_compliance, coefficients };
  using Products = GradientProducts<Elastic, 0, Dim>;

  /// The field that holds stress(i, j).
  static DGWAVE_INLINE constexpr int stress(int i, int j) { return i == j ? Dim + i : 2 * Dim + i + j - 1; }

  static DGWAVE_INLINE constexpr bool is_force(int field) { return field >= Dim; }
  static DGWAVE_INLINE constexpr int wave_along(int axis, int field) {
    for (int i = 0; i < Dim; ++i) {
      if (field == i || field == stress(axis, i)) return i == axis ? 0 : 1;
    }
    return -1;
  }

  template <class T>
  static DGWAVE_INLINE constexpr Array<T, Dim> traction(const Array<T, Dim>& n, const Array<T, fields>& q) {
    Array<T, Dim> t;
    DGWAVE_UNROLL
    for (int i = 0; i < Dim; ++i) {
      t[i] = q[stress(i, 0)] * n[0];
      DGWAVE_UNROLL
      for (int j = 1; j < Dim; ++j) t[i] += q[stress(i, j)] * n[j];
    }
    return t;
  }

  /// a_i b_i in the normal stresses' places, and a_i b_j + a_j b_i in the shear stresses'.
  template <class T>
  static DGWAVE_INLINE constexpr Array<T, stresses> strain(const Array<T, Dim>& a, const Array<T, Dim>& b) {
    Array<T, stresses> e;
    DGWAVE_UNROLL
    for (int i = 0; i < Dim; ++i) {
      e[i] = a[i] * b[i];
      DGWAVE_UNROLL
      for (int j = 0; j < i; ++j) e[stress(i, j) - Dim] = a[i] * b[j] + a[j] * b[i];
    }
    return e;
  }

  template <class T>
  static DGWAVE_INLINE constexpr Array<T, fields> flux(const Array<T, Dim>& n, const Array<T, fields>& q) {
    return concatenate(traction(-n, q), strain(-n, slice<0, Dim>(q)));
  }

  /// Of the stress, only the traction matters to A(n).
  template <class T>
  static DGWAVE_INLINE Array<T, fields> upwind(const Array<Coupling<T>, waves>& coupling,
                                               const Array<T, Dim>& n, const Array<T, fields>& jump) {
    const Coupling<T>& p = coupling[0];
    const Coupling<T>& s = coupling[1];
    const Array<T, Dim> force = traction(-n, jump);
    const Array<T, Dim> flow = slice<0, Dim>(jump);
    const T normal_force = dot(n, force);
    const T normal_flow = dot(n, flow);
    // The S wave's answer for the whole vector, with its normal part exchanged for the P wave's.
    const Array<T, Dim> velocity =
        s.flow_by_force * force + s.flow_by_flow * flow +
        (p.flow(normal_force, normal_flow) - s.flow(normal_force, normal_flow)) * n;
    // With half of its normal part, a vector t makes a stress t n + n t whose traction is t.
    const T half = p.force(normal_force, normal_flow) / 2 - s.force(normal_force, normal_flow);
    Array<T, stresses> change = strain(-n, s.force_by_force * force + s.force_by_flow * flow + half * n);
    DGWAVE_UNROLL
    for (int i = 0; i < Dim; ++i) change[i] += change[i];
    return concatenate(velocity, change);
  }

  template <class T>
  static DGWAVE_INLINE T trace(const Array<T, fields>& q) {
    T sum = q[Dim];
    DGWAVE_UNROLL
    for (int i = 1; i < Dim; ++i) sum += q[Dim + i];
    return sum;
  }

  template <class T>
  static DGWAVE_INLINE Array<T, fields> respond(const Array<T, coefficients>& material,
                                                const Array<T, fields>& t) {
    Array<T, Dim> normal = (material[mu] + material[mu]) * slice<Dim, Dim>(t);
    const T swelling = material[lambda] * trace(t);
    DGWAVE_UNROLL
    for (int i = 0; i < Dim; ++i) normal[i] += swelling;
    return concatenate(concatenate(material[inverse_density] * slice<0, Dim>(t), normal),
                       material[mu] * slice<2 * Dim, shears>(t));
  }

  template <class T>
  static DGWAVE_INLINE T inner(const Array<T, coefficients>& material, const Array<T, fields>& a,
                               const Array<T, fields>& b) {
    T deviator = 2 * dot(slice<2 * Dim, shears>(a), slice<2 * Dim, shears>(b));
    DGWAVE_UNROLL
    for (int i = Dim; i < 2 * Dim; ++i) deviator += (a[i] - trace(a) / Dim) * (b[i] - trace(b) / Dim);
    return material[density] * dot(slice<0, Dim>(a), slice<0, Dim>(b)) +
           material[bulk_compliance] * trace(a) * trace(b) + material[shear_compliance] * deviator;
  }
};

}  // namespace dgwave
