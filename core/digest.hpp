#pragma once

#include <fmt/core.h>
#include <xxhash.h>

#include <string>
#include <string_view>

namespace dgwave {

/// Sixteen hexadecimal digits that tell contents apart; no defence against forgery.
inline std::string digest(std::string_view content) {
  return fmt::format("{:016x}", XXH3_64bits(content.data(), content.size()));
}

}  // namespace dgwave
