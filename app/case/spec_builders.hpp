// Short ways to write specs and keys.
#pragma once

#include "app/case/schema.hpp"

namespace dgwave::specs {

/// Far beyond any physical value, yet their products stay finite.
constexpr double largest = 1e30, smallest = 1e-30;

inline Spec number(double min = -largest, double max = largest) {
  return {Spec::Kind::number, {}, {}, min, max};
}
inline Spec positive() { return number(smallest); }
inline Spec integer(double min, double max) { return {Spec::Kind::integer, {}, {}, min, max}; }
inline Spec choice(std::vector<std::string> choices) { return {Spec::Kind::choice, {}, std::move(choices)}; }
inline Spec flag() { return {Spec::Kind::flag, {}}; }
inline Spec text() { return {Spec::Kind::text, {}}; }
inline Spec path() { return {Spec::Kind::path, {}}; }
inline Spec record(std::vector<Key> keys) { return {Spec::Kind::record, std::move(keys)}; }
inline Spec variant(std::vector<Key> types) { return {Spec::Kind::variant, std::move(types)}; }
inline Spec map(Key entry) { return {Spec::Kind::map, {std::move(entry)}}; }
inline Spec list(Spec item, double min = 0, double max = HUGE_VAL) {
  return {Spec::Kind::list, {{"", std::move(item)}}, {}, min, max};
}
/// Two or three numbers, as the mesh has dimensions.
inline Spec vector() { return list(number(), 2, 3); }

inline Key required(Key key) {
  key.required = true;
  return key;
}

/// Validation fills in nothing for it. The words tell users what holds without it.
inline Key optional(Key key, std::string words) {
  key.fallback_text = std::move(words);
  return key;
}

inline Key defaulting(Key key, std::string words, std::function<Json(const Json&)> fallback) {
  key.fallback = std::move(fallback);
  return optional(std::move(key), std::move(words));
}

inline Key defaulting(Key key, const Json& value) {
  return defaulting(std::move(key), value.is_string() ? value.get<std::string>() : value.dump(),
                    [value](const Json& /*record*/) { return value; });
}

/// A list, or evenly spaced values.
inline Spec series(const Spec& item, double most) {
  Spec spec = list(item, 1, most);
  spec.keys.push_back({"", record({required({"from", item, "or evenly spaced values: the first"}),
                                   required({"to", item, "the last"}),
                                   required({"count", integer(1, most), "their number"})})});
  return spec;
}

inline Spec one_or_by_region(Spec value, const char* unit = "") {
  Spec spec = map({"GROUP", std::move(value),
                   "one region's; `default` takes the rest. One value may stand for all", unit});
  spec.takes_one_value = true;
  return spec;
}

}  // namespace dgwave::specs
