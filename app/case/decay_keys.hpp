// `time.decay`, and the cap that `time.end` then is.
#pragma once

#include "app/case/schema.hpp"

namespace dgwave {

Key decay_key();

/// Gives `time.end` its default, or refuses a case that has none.
void complete_end(Json& values);

}  // namespace dgwave
