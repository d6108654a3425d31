// Sources from CMTSOLUTION and SRF files.
#pragma once

#include "app/case/equation_keys.hpp"

namespace dgwave {

SourceType cmt_type();
SourceType srf_type();

}  // namespace dgwave
