#pragma once

#include <nlohmann/json.hpp>

namespace dgwave {

using Json = nlohmann::ordered_json;

/// Indented, with a final line break. Names that are not UTF-8 get replacement characters.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace dgwave
