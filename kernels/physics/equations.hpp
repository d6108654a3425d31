// The list of equations: from a run-time choice to a physics type.
#pragma once

#include "kernels/physics/acoustics.hpp"
#include "kernels/physics/anisotropy.hpp"
#include "kernels/physics/elastic.hpp"
#include "kernels/physics/equation_id.hpp"
#include "kernels/physics/maxwell.hpp"

namespace dgwave {

template <Equation Which, int Dim>
struct PhysicsOf;

template <int Dim>
struct PhysicsOf<Equation::acoustics, Dim> : Acoustics<Dim> {};
template <>
struct PhysicsOf<Equation::maxwell, 3> : Maxwell {};
template <>
struct PhysicsOf<Equation::maxwell, 2> : MaxwellTm {};
template <>
struct PhysicsOf<Equation::maxwell_te, 2> : MaxwellTe {};
template <int Dim>
struct PhysicsOf<Equation::elastic, Dim> : Elastic<Dim> {};

/// Calls `visit` with a value of the physics type.
template <class Visitor>
DGWAVE_INLINE auto with_physics(Equation equation, int dim, Visitor&& visit) {
  switch (equation) {
    case Equation::maxwell:
      return dim == 2 ? visit(PhysicsOf<Equation::maxwell, 2>()) : visit(PhysicsOf<Equation::maxwell, 3>());
    case Equation::maxwell_te:
      return visit(PhysicsOf<Equation::maxwell_te, 2>());
    case Equation::elastic:
      return dim == 2 ? visit(PhysicsOf<Equation::elastic, 2>()) : visit(PhysicsOf<Equation::elastic, 3>());
    default:
      return dim == 2 ? visit(PhysicsOf<Equation::acoustics, 2>())
                      : visit(PhysicsOf<Equation::acoustics, 3>());
  }
}

}  // namespace dgwave
