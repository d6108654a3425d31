#pragma once

#include "core/files.hpp"
#include "solver/model/signal.hpp"

namespace dgwave {

/// A mono WAV file from t = 0, full scale being 1, or a table of `t` and `value`.
Signal read_signal(const Path& file, const std::string& key);

}  // namespace dgwave
