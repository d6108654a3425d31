// The DG operator of a model on a mesh, in units that make its numbers of order one. Single precision then
// survives any size of domain, material or source; positions never reach the kernels at all.
#pragma once

#include "solver/element/reference_element.hpp"
#include "solver/scene/media.hpp"

namespace dgwave {

/// The SI value of each scaled unit.
struct Scales {
  double length = 1, speed = 1, inertia = 1;
  double flow = 1;  // set by the sources and the initial fields

  [[nodiscard]] double time() const { return length / speed; }
  [[nodiscard]] double impedance() const { return inertia * speed; }
  [[nodiscard]] double of(const Field& field) const { return field.is_force ? flow * impedance() : flow; }
  [[nodiscard]] Medium of(Medium medium) const {
    medium.inertia /= inertia;
    for (double& each : medium.speeds) each /= speed;
    medium.damping *= time();
    return medium;
  }
  [[nodiscard]] double energy(int dim) const { return inertia * flow * flow * std::pow(length, dim); }
};

Scales choose_scales(const Mesh& mesh, const Media& media);

struct Discretisation;

/// Perfect conductors stand still, and are walls to the others. Curved and graded cells get no response.
Operator assemble(const Discretisation& d);

/// Appends a Coupling between the impedances z and beyond, which may be zero or infinite.
void append_coupling(std::vector<double>& table, double z, double beyond);

/// The gradient of any barycentric coordinate of an element, scaled.
Point gradient_of(const Operator& op, std::size_t element, int vertex);

}  // namespace dgwave
