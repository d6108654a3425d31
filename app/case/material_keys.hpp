// A material's values: numbers, expressions of the position, or grids.
#pragma once

#include "app/case/equation_keys.hpp"
#include "io/grids/grid_request.hpp"

namespace dgwave {

/// A number's, which then also takes an expression or a grid.
Spec varying(Spec number);

using Quantity = std::function<double(const Point&)>;

/// Of such a key. A grid has `dim` axes, and an expression those `variables`.
Quantity quantity_from(const Json& given, int dim, const char* variables, const std::string& key,
                       const std::string& unit, const GridSite& site);

/// Lets each of an equation's material keys vary.
Spec material_spec(std::vector<Key> keys);

Material read_material(const std::string& group, const Json& given, const MediumKeys& keys,
                       const Shape& shape, const GridSite& site);

Key loss_fit_key();
LossFit read_loss_fit(const Json& given);

}  // namespace dgwave
