// What goes into a problem and what is read from it. Both are vectors on elements: a point's load is the
// inverse mass matrix times its probe's weights. A back end takes new ones at any time between batches.
#pragma once

#include "kernels/problem/element_vectors.hpp"

namespace dgwave {

/// Each adds a signal times a fixed vector to one element's rate.
struct Loads {
  std::size_t signal_count = 0;
  ElementVectors vectors{};              // [load][node][field], by ascending element
  std::vector<std::uint32_t> signals{};  // [load]

  /// [loaded element + 1]: where the loads of each start.
  [[nodiscard]] std::vector<std::uint32_t> starts_by_element() const {
    std::vector<std::uint32_t> starts{0};
    for (std::uint32_t load = 1; load <= vectors.size(); ++load) {
      if (load == vectors.size() || vectors.elements[load] != vectors.elements[load - 1])
        starts.push_back(load);
    }
    return starts;
  }
};

/// Each gives, for every field, a weighted sum over the nodes of one or more elements.
struct Probes {
  std::vector<std::uint32_t> starts{0};  // [probe + 1], into the terms
  ElementVectors terms{};                // [term][node]

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
};

}  // namespace dgwave
