// What a document may hold. A key is declared once; validation, defaults, case.yaml and the reference page
// all come from that.
#pragma once

#include <cmath>
#include <functional>

#include "app/case/document.hpp"
#include "app/json.hpp"

namespace dgwave {

struct Key;

struct Spec {
  enum class Kind {
    number,  // with keys, also an expression of the position, or keys[0]; if there is a keys[1], also that
             // record
    integer,
    choice,
    flag,
    text,
    path,     // made absolute
    list,     // of keys[0]; if there is a keys[1], that record may stand in its place, as may any choices
    record,   // of keys; any choices may stand in its place
    map,      // from users' names to keys[0]
    variant,  // a record that its `type` picks from keys; the bare type stands for it
  };

  Kind kind;
  std::vector<Key> keys;
  std::vector<std::string> choices{};
  double min = -HUGE_VAL, max = HUGE_VAL;  // of a number, or of a list's length
  std::string name{};                      // of a spec that several keys share, and that is documented once

  bool takes_one_value = false;  // a map for which one value may stand

  /// Such a key may be left empty.
  [[nodiscard]] bool is_section() const {
    return kind == Kind::list || (kind == Kind::map && !takes_one_value) || kind == Kind::record;
  }
};

struct Key {
  std::string name;
  Spec spec;
  std::string meaning{};
  std::string unit{};
  bool required = false;
  /// The default, from the record's earlier keys; and the same in words.
  std::function<Json(const Json& record)> fallback{};
  std::string fallback_text{};
  std::string unless{};  // the key beside it that spares a required one
};

/// The document as typed values, with defaults. Paths are relative to `base`. Refuses by key.
Json validate(const Node& node, const Spec& spec, const Path& base);

/// Of a dotted key, in a document that `validate` made `value`; empty if it has none.
std::string unit_of(const Spec& spec, const Json& value, const std::string& key);

std::string to_yaml(const Json& value);

/// A line of a Markdown table for every key: its path, values, unit, default and meaning.
std::vector<std::string> reference_rows(const Spec& spec);

}  // namespace dgwave
