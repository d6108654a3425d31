// What the host knows of each equation, beside its physics header: names, units and materials.
#pragma once

#include <string>
#include <vector>

#include "kernels/shape.hpp"

namespace dgwave {

/// Every equation's medium is an inertia and a speed for each kind of wave; impedance is their product.
struct Medium {
  double inertia;              // density
  std::vector<double> speeds;  // the fastest first

  bool operator==(const Medium&) const = default;
};

struct Field {
  std::string name, unit;
  bool is_force;      // else a flow; see riemann.hpp
  std::string array;  // the snapshot's point array that holds it
  int component;      // of that array
  int components;     // that the array has
};

struct EquationTraits {
  Equation equation;
  std::string name;
  std::vector<Field> fields;
  /// A row of the material table.
  std::vector<double> (*coefficients)(const Medium& medium);

  [[nodiscard]] std::vector<std::string> field_names() const;
};

const std::vector<Equation>& all_equations();
EquationTraits traits_of(Equation equation, int dim);

}  // namespace dgwave
