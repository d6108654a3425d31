// Maxwell's sources: a current at a point, along a line or over a sheet.
#pragma once

#include "app/case/equation_keys.hpp"

namespace dgwave {

SourceType dipole_type();
SourceType current_type();

}  // namespace dgwave
