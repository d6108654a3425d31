// Maxwell's equations:
//
//     eps E_t = curl H - sigma E,      mu H_t = -curl E.
//
// On a face the force is the tangential E and the flow is H x n. The energy density is
// (eps |E|^2 + mu |H|^2) / 2. In 2D the fields part into two sets, TM and TE.
#pragma once

#include "kernels/physics/products.hpp"
#include "kernels/physics/riemann.hpp"

namespace dgwave {

/// The material, for Electric components of E followed by Magnetic ones of H.
template <int Electric, int Magnetic>
struct MaxwellMedium {
  static constexpr int fields = Electric + Magnetic;
  static constexpr int waves = 1;
  static constexpr int first_force = 0, forces = Electric;
  static constexpr int first_directional = Electric > 1 ? 0 : 1,
                       directionals = Electric + Magnetic == 6 ? 3 : 2;
  static constexpr bool lossy = true, has_filters = true, is_electric = true, is_solid = false;
  static constexpr int responses = 2;
  enum Coefficient {
    inverse_permittivity,
    inverse_permeability,
    permittivity,
    permeability,
    damping,
    unused,
    coefficients
  };

  static DGWAVE_INLINE constexpr bool is_force(int field) { return field < Electric; }

  template <class T>
  static DGWAVE_INLINE Array<T, fields> respond(const Array<T, coefficients>& material,
                                                const Array<T, fields>& t) {
    return concatenate(material[inverse_permittivity] * slice<0, Electric>(t),
                       material[inverse_permeability] * slice<Electric, Magnetic>(t));
  }

  /// What -q_t gains at a point: (sigma / eps) E.
  template <class T>
  static DGWAVE_INLINE Array<T, fields> loss(const Array<T, coefficients>& material,
                                             const Array<T, fields>& q) {
    return concatenate(material[damping] * slice<0, Electric>(q), Array<T, Magnetic>{});
  }

  template <class T>
  static DGWAVE_INLINE T inner(const Array<T, coefficients>& material, const Array<T, fields>& a,
                               const Array<T, fields>& b) {
    return material[permittivity] * dot(slice<0, Electric>(a), slice<0, Electric>(b)) +
           material[permeability] * dot(slice<Electric, Magnetic>(a), slice<Electric, Magnetic>(b));
  }
};

/// q = (E, H).
struct Maxwell : MaxwellMedium<3, 3> {
  static constexpr int dim = 3;
  using Products = CurlProducts;

  static DGWAVE_INLINE constexpr int wave_along(int axis, int field) { return field % 3 == axis ? -1 : 0; }

  template <class T>
  static DGWAVE_INLINE constexpr Array<T, 6> flux(const Array<T, 3>& n, const Array<T, 6>& q) {
    return concatenate(cross(slice<3, 3>(q), n), cross(n, slice<0, 3>(q)));
  }

  /// The normal components are left as they fall, since A(n) ignores them.
  template <class T>
  static DGWAVE_INLINE Array<T, 6> upwind(const Array<Coupling<T>, waves>& coupling, const Array<T, 3>& n,
                                          const Array<T, 6>& jump) {
    const Array<T, 3> e = slice<0, 3>(jump);
    const Array<T, 3> h = slice<3, 3>(jump);
    return concatenate(coupling[0].force_by_force * e + coupling[0].force_by_flow * cross(h, n),
                       coupling[0].flow_by_force * cross(n, e) + coupling[0].flow_by_flow * h);
  }
};

/// n x z, in the plane.
template <class T>
DGWAVE_INLINE constexpr Array<T, 2> turned(const Array<T, 2>& n) {
  return {n[1], -n[0]};
}

/// q = (Ez, Hx, Hy).
struct MaxwellTm : MaxwellMedium<1, 2> {
  static constexpr int dim = 2;
  using Products = GradientProducts<MaxwellTm, 0, 1>;

  static DGWAVE_INLINE constexpr int wave_along(int axis, int field) { return field == 1 + axis ? -1 : 0; }

  template <class T>
  static DGWAVE_INLINE constexpr Array<T, 3> flux(const Array<T, 2>& n, const Array<T, 3>& q) {
    return concatenate(Array<T, 1>{dot(turned(n), slice<1, 2>(q))}, q[0] * turned(n));
  }

  template <class T>
  static DGWAVE_INLINE Array<T, 3> upwind(const Array<Coupling<T>, waves>& coupling, const Array<T, 2>& n,
                                          const Array<T, 3>& jump) {
    const T flow = dot(turned(n), slice<1, 2>(jump));
    return concatenate(Array<T, 1>{coupling[0].force(jump[0], flow)},
                       coupling[0].flow(jump[0], flow) * turned(n));
  }
};

/// q = (Ex, Ey, Hz).
struct MaxwellTe : MaxwellMedium<2, 1> {
  static constexpr int dim = 2;
  using Products = GradientProducts<MaxwellTe, 2, 1>;

  static DGWAVE_INLINE constexpr int wave_along(int axis, int field) { return field == axis ? -1 : 0; }

  template <class T>
  static DGWAVE_INLINE constexpr Array<T, 3> flux(const Array<T, 2>& n, const Array<T, 3>& q) {
    return concatenate(q[2] * -turned(n), Array<T, 1>{dot(-turned(n), slice<0, 2>(q))});
  }

  template <class T>
  static DGWAVE_INLINE Array<T, 3> upwind(const Array<Coupling<T>, waves>& coupling, const Array<T, 2>& n,
                                          const Array<T, 3>& jump) {
    const T force = dot(-turned(n), slice<0, 2>(jump));
    return concatenate(coupling[0].force(force, jump[2]) * -turned(n),
                       Array<T, 1>{coupling[0].flow(force, jump[2])});
  }
};

}  // namespace dgwave
