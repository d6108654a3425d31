// Which rank owns each cell of a mesh that is held in parts, and how the ranks agree on what depends on all
// of them.
//
// A rank holds its own cells and a ring of others' around them, in the order of the whole. All ranks plan
// with the same code, and so call the functions that are no queries together. On a whole mesh those return at
// once.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "core/bytes.hpp"
#include "core/world.hpp"

namespace dgwave {

/// All ranks throw it together, for a case that only a whole mesh can plan. It says why, as a clause.
struct NeedsWholeMesh : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// It serves vertices as well as cells.
struct Distribution {
  using Numbers = std::vector<std::uint32_t>;
  using Key = std::array<double, 4>;

  World* world = nullptr;  // null for a whole
  int rank = 0, ranks = 1;
  std::vector<int> owners{};    // [cell]
  Numbers numbers{};            // [cell], in the whole
  std::size_t whole_count = 0;  // above all numbers
  /// [rank]: the own cells in its ring, and its cells in this ring. Both ranks list them alike.
  std::vector<Numbers> sent{}, received{};

  // Queries.

  [[nodiscard]] bool is_whole() const { return world == nullptr; }
  [[nodiscard]] bool owns(std::size_t cell) const { return is_whole() || owners[cell] == rank; }
  [[nodiscard]] std::uint32_t number(std::size_t cell) const {
    return is_whole() ? static_cast<std::uint32_t>(cell) : numbers[cell];
  }
  /// Of the cells that this rank holds, which are so many.
  [[nodiscard]] std::size_t own_count(std::size_t held) const {
    return is_whole() ? held : static_cast<std::size_t>(std::ranges::count(owners, rank));
  }
  /// The cell with that number, if this rank owns it.
  [[nodiscard]] std::optional<std::size_t> own_cell(std::size_t whole_number) const;
  /// That of those cells alone, in their order. All ranks that hold a cell must agree on listing it.
  [[nodiscard]] Distribution of_cells(const Numbers& cells) const;

  // Values of the whole, from each rank's.

  /// `merge(earlier, later)` changes its first argument.
  template <class T, class Merge>
  [[nodiscard]] T merged(T own, const Merge& merge) const {
    if (is_whole()) return own;
    return from_bytes<T>(world->merged(to_bytes(own), [&](std::string& earlier, const std::string& later) {
      T both = from_bytes<T>(earlier);
      merge(both, from_bytes<T>(later));
      earlier = to_bytes(both);
    }));
  }
  [[nodiscard]] std::vector<double> sums(std::vector<double> own) const;
  [[nodiscard]] std::vector<double> maxima(std::vector<double> own) const;
  [[nodiscard]] double sum(double own) const { return sums({own})[0]; }
  [[nodiscard]] double max(double own) const { return maxima({own})[0]; }
  [[nodiscard]] double min(double own) const { return -max(-own); }
  [[nodiscard]] bool any(bool own) const { return max(own ? 1 : 0) > 0; }
  [[nodiscard]] std::size_t count(std::size_t own) const {
    return static_cast<std::size_t>(sum(static_cast<double>(own)));
  }
  /// Replaces each by its sum.
  void add_up(std::initializer_list<double*> values) const;
  /// The bits that any rank has set.
  [[nodiscard]] std::uint64_t bits(std::uint64_t own) const;

  /// All ranks' items, in the order of the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> joined(std::vector<T> own) const {
    return merged(std::move(own), [](std::vector<T>& earlier, const std::vector<T>& later) {
      earlier.insert(earlier.end(), later.begin(), later.end());
    });
  }

  /// All ranks' values, ascending and each once.
  template <class Values>
  [[nodiscard]] auto united(const Values& own) const {
    auto all = joined(std::vector<typename Values::value_type>(own.begin(), own.end()));
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  /// The value of the rank whose key is least.
  template <class T>
  [[nodiscard]] T least(const Key& key, T value) const {
    struct Keyed {
      Key key;
      T value;
    };
    return merged(Keyed{key, std::move(value)},
                  [](Keyed& earlier, const Keyed& later) {
                    if (later.key < earlier.key) earlier = later;
                  })
        .value;
  }

  /// What `find(cell)` gives on the rank that owns the cell with that number.
  template <class Find>
  [[nodiscard]] auto ask(std::size_t whole_number, const Find& find) const {
    const std::optional<std::size_t> cell = own_cell(whole_number);
    return cell ? least({0}, find(*cell)) : least({1}, decltype(find(0)){});
  }

  /// Of each list of all ranks' keys, the one at that place in ascending order.
  [[nodiscard]] std::vector<Key> nth_of_each(std::vector<std::vector<Key>> own,
                                             std::vector<std::size_t> places) const;
  [[nodiscard]] double nth(std::vector<double> own, std::size_t place) const;
  /// The upper one; zero if there are no values.
  [[nodiscard]] double median(std::vector<double> own) const;

  // Values by cell.

  /// Gives the ring its owners' values.
  template <class T>
  void update_ring(std::vector<T>& values) const {
    if (is_whole()) return;
    std::vector<std::vector<T>> going(ranks);
    for (int other = 0; other < ranks; ++other) {
      for (const std::uint32_t cell : sent[other]) going[other].push_back(values[cell]);
    }
    for (int other = 0; const std::vector<T>& came : trade(std::move(going))) {
      for (std::size_t i = 0; i < came.size(); ++i) values[received[other][i]] = came[i];
      ++other;
    }
  }

  /// For each cell, the sum over those before it in the whole. With `classes`, a lower class comes first.
  [[nodiscard]] std::vector<std::size_t> sums_before(const std::vector<std::size_t>& values,
                                                     const Numbers& classes = {}) const;

  /// This rank's run of the whole's array, which has `width` values a cell. The runs follow in the order of
  /// the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> slice_of(const std::vector<T>& values, std::size_t width = 1) const {
    std::vector<Numbers> places(ranks);
    std::vector<std::vector<T>> rows(ranks);
    for (std::size_t cell = 0; cell < values.size() / width; ++cell) {
      if (!owns(cell)) continue;
      const int holder = slice_holding(numbers[cell]);
      places[holder].push_back(numbers[cell]);
      std::copy_n(&values[cell * width], width, std::back_inserter(rows[holder]));
    }
    places = trade(std::move(places));
    rows = trade(std::move(rows));
    std::size_t size = 0;
    for (const std::vector<T>& came : rows) size += came.size();
    std::vector<T> slice(size);
    const std::size_t first = (rank * whole_count + ranks - 1) / ranks;
    for (int other = 0; other < ranks; ++other) {
      for (std::size_t i = 0; i < places[other].size(); ++i)
        std::copy_n(&rows[other][i * width], width, &slice[(places[other][i] - first) * width]);
    }
    return slice;
  }

  // Messages.

  /// A list for each rank; gives that from each.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> trade(std::vector<std::vector<T>> lists) const {
    if (is_whole()) return lists;
    std::vector<std::string> bytes(ranks);
    for (int other = 0; other < ranks; ++other) {
      if (!lists[other].empty()) bytes[other] = to_bytes(lists[other]);
      lists[other] = std::vector<T>();  // frees it, which assigning {} does not
    }
    bytes = world->trade(bytes);
    for (int other = 0; other < ranks; ++other) lists[other] = from_bytes<std::vector<T>>(bytes[other]);
    return lists;
  }

  /// Rank 0 gets all ranks' items, and the others none.
  template <class T>
  [[nodiscard]] std::vector<T> gathered(std::vector<T> own) const {
    if (is_whole()) return own;
    std::vector<T> all;
    world->gather(to_bytes(own), [&](const std::string& bytes) {
      for (T& item : from_bytes<std::vector<T>>(bytes)) all.push_back(std::move(item));
    });
    return all;
  }

  /// Throws NeedsWholeMesh if a part of any rank has that reason.
  void require_whole_if(bool own, const char* reason) const {
    if (!is_whole() && any(own)) throw NeedsWholeMesh(reason);
  }

  /// The rank whose run of the whole's arrays holds that number.
  [[nodiscard]] int slice_holding(std::size_t whole_number) const {
    return is_whole() ? 0 : static_cast<int>(whole_number * ranks / whole_count);
  }
};

}  // namespace dgwave
