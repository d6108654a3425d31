// The keys of open domains: the PML, periodic pairs and plane waves.
#pragma once

#include "app/case/equation_keys.hpp"

namespace dgwave {

Key pml_key(Equation equation);
std::optional<Pml> read_pml(const Json& values);

/// One type of a boundary.
Key periodic_key();

SourceType plane_wave_type(Equation equation);

}  // namespace dgwave
