// A table's heading, as a name and a unit.
#pragma once

#include <string>

namespace dgwave {

struct Heading {
  std::string name;  // in lower case
  std::string unit;  // as written; empty if there is none
  /// Whether brackets or a slash set the unit off. A last word may as well be part of the name.
  bool is_marked = false;
};

/// Takes `t (ms)`, `t [ms]`, `t/ms`, `t_ms`, `t ms` and `t in ms`, after an optional #.
Heading read_heading(const std::string& cell);

}  // namespace dgwave
