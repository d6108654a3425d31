// A material's values: numbers, expressions of the position, or grids.
#pragma once

#include "app/case/equation_keys.hpp"

namespace dgwave {

/// Lets each of an equation's material keys vary.
Spec material_spec(std::vector<Key> keys);

Material read_material(const std::string& group, const Json& entry, const EquationKeys& keys, int dim);

}  // namespace dgwave
