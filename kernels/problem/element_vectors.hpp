#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace dgwave {

/// A vector of numbers for each of a list of elements or faces. Its length goes with the element's type.
struct ElementVectors {
  std::vector<std::uint32_t> elements{};
  std::vector<std::size_t> starts{0};  // [item + 1], into the values
  std::vector<double> values{};

  [[nodiscard]] std::size_t size() const { return elements.size(); }
  [[nodiscard]] std::span<const double> at(std::size_t item) const {
    return {values.data() + starts[item], values.data() + starts[item + 1]};
  }
  void append(std::size_t element, std::span<const double> vector) {
    elements.push_back(static_cast<std::uint32_t>(element));
    values.insert(values.end(), vector.begin(), vector.end());
    starts.push_back(values.size());
  }
};

}  // namespace dgwave
