// The keys of `output` for spectra, peaks, fluxes and far fields.
#pragma once

#include "app/case/schema.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

/// `names` are those of the equation's arrays and fields.
std::vector<Key> monitor_keys(const std::vector<std::string>& names);

void read_monitors(const Json& output, const EquationTraits& traits, int dim, Model& model);

/// Of a validated `series`, without repeats.
std::vector<double> ascending_series(const Json& given);
Key ground_motion_key();

}  // namespace dgwave
