// What the host knows of each equation, beside its physics header: names, units and materials.
#pragma once

#include <string>
#include <vector>

#include "kernels/problem/shape.hpp"
#include "solver/model/medium.hpp"

namespace dgwave {

struct Field {
  std::string name, unit;
  bool is_force;      // else a flow; see riemann.hpp
  std::string array;  // the snapshot's point array that holds it
  int component;      // of that array
  int components;     // that the array has

  [[nodiscard]] bool is_called(const std::string& given) const { return given == name || given == array; }
  /// A shear stress stands for two entries of its tensor.
  [[nodiscard]] double multiplicity() const { return components == 6 && component >= 3 ? 2 : 1; }
};

/// Followed by so many components of the displacement.
inline std::vector<Field> with_displacement(std::vector<Field> fields, int components) {
  for (int axis = 0; axis < components; ++axis)
    fields.push_back({std::string("u") + "xyz"[axis], "m", false, "u", axis, 3});
  return fields;
}

struct EquationTraits {
  Equation equation;
  std::string name;
  std::string variant;  // empty, or the polarization after a blank
  std::vector<Field> fields;
  /// A row of the material table.
  std::vector<double> (*coefficients)(const Medium& medium, int dim);

  [[nodiscard]] std::string title() const { return name + variant; }
  [[nodiscard]] std::vector<std::string> field_names() const;
};

/// Those that a case can name.
const std::vector<Equation>& all_equations();
/// Those, and in 2D Maxwell's second polarization.
std::vector<Equation> equations_in(int dim);
EquationTraits traits_of(Equation equation, int dim);

}  // namespace dgwave
