// A spec as JSON Schema, draft 7, from which editors complete and check keys. It describes the documented
// spellings: the program also takes other letter cases, and checks more.
#pragma once

#include "app/case/schema.hpp"

namespace dgwave {

/// Specs with a name go to `definitions`, and are referred to.
Json json_schema(const Spec& spec, Json& definitions);

/// Holds for an object whose `key` is `value`, or that lacks the key if that is its default.
Json schema_where(const std::string& key, const std::string& value, bool is_default = false);

}  // namespace dgwave
