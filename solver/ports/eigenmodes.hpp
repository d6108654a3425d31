// The modes exp(-i beta z) of a guide's cross-section, by linear finite elements. A scalar wave has
//
//     -div(a grad f) - k^2 b f = -beta^2 a f,
//
// with a = 1 / density and b = 1 / modulus, or their electric counterparts. In 3D, Maxwell's equations have
// edge elements for the transverse field and nodal ones for the axial (Lee, Sun and Cendes, IEEE Trans. MTT
// 39, 1991). With E = k u - grad w, and w the axial field but for a factor, they make stationary
//
//     a |curl u|^2 - b |k u - grad w|^2 + beta^2 (a |u|^2 - b w^2),
//
// which keeps its accuracy as k goes to zero.
#pragma once

#include "solver/ports/section.hpp"

namespace dgwave {

/// Lengths are in the section's width, and media relative to any one.
struct GuideMedium {
  double a, b;
};

/// By piece. The vectors of a scalar wave have it as their first component.
struct Eigenmode {
  double beta_squared;
  /// The force, with a mean square of one; and the flow along the guide, over beta / k.
  std::vector<Point> force, flow;
  /// Of a mode without a cut-off: the whole flow along a duct or a conductor, over beta / k. Else zero.
  double current = 0;
};

/// At least `count` if there are so many, by falling beta^2. Those that share a beta are turned towards the
/// axes.
std::vector<Eigenmode> eigenmodes(const PortSection& section, Equation equation, int dim,
                                  const std::vector<GuideMedium>& media, double k, int count);

/// +1 or -1: what makes a field's largest component positive. Where its two signs are about even, its first
/// moment that is not zero decides, so that all sections of a straight guide agree.
double sign_of_mode(const PortSection& section, const std::vector<Point>& field);

}  // namespace dgwave
