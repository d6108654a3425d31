#pragma once

#include <functional>
#include <numeric>
#include <type_traits>
#include <vector>

namespace dgwave {

/// What a function, or a member, gives for each item, in their order.
template <class Items, class Function>
auto transformed(Items&& items, const Function& function) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (auto&& item : items) results.push_back(std::invoke(function, item));
  return results;
}

/// `count` numbers from `first` on.
template <class Number>
std::vector<Number> sequence(std::size_t count, std::size_t first = 0) {
  std::vector<Number> numbers(count);
  std::iota(numbers.begin(), numbers.end(), static_cast<Number>(first));
  return numbers;
}

/// Those below `count` that pass a test, ascending.
template <class Number, class Test>
std::vector<Number> numbers_where(std::size_t count, const Test& test) {
  std::vector<Number> numbers;
  for (std::size_t number = 0; number < count; ++number) {
    if (test(static_cast<Number>(number))) numbers.push_back(static_cast<Number>(number));
  }
  return numbers;
}

/// In a forest of disjoint sets, whose paths it halves on the way.
template <class Number>
Number root_in(std::vector<Number>& parents, Number item) {
  while (parents[item] != item) item = parents[item] = parents[parents[item]];
  return item;
}

}  // namespace dgwave
