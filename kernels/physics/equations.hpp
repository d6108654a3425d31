// The list of equations: from a run-time choice to a physics type.
#pragma once

#include "kernels/physics/acoustics.hpp"

namespace dgwave {

enum class Equation { acoustics };

template <Equation Which, int Dim>
struct PhysicsOf;

template <int Dim>
struct PhysicsOf<Equation::acoustics, Dim> : Acoustics<Dim> {};

/// Calls `visit` with a value of the physics type.
template <class Visitor>
DGWAVE_INLINE auto with_physics(Equation equation, int dim, Visitor&& visit) {
  switch (equation) {
    case Equation::acoustics:
    default:
      return dim == 2 ? visit(PhysicsOf<Equation::acoustics, 2>())
                      : visit(PhysicsOf<Equation::acoustics, 3>());
  }
}

}  // namespace dgwave
