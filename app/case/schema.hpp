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
    number,
    integer,
    choice,
    flag,
    text,
    path,     // made absolute
    list,     // of keys[0]
    record,   // of keys
    map,      // from users' names to keys[0]
    variant,  // a record that its `type` picks from keys; the bare type stands for it
  };

  Kind kind;
  std::vector<Key> keys;
  std::vector<std::string> choices{};
  double min = -HUGE_VAL, max = HUGE_VAL;  // of a number, or of a list's length
  std::string name{};                      // of a spec that several keys share, and that is documented once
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
};

/// The document as typed values, with defaults. Paths are relative to `base`. Refuses by key.
Json validate(const Node& node, const Spec& spec, const Path& base);

std::string to_yaml(const Json& value);

/// A line of a Markdown table for every key: its path, values, unit, default and meaning.
std::vector<std::string> reference_rows(const Spec& spec);

}  // namespace dgwave
