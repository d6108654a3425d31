// All that a back end holds and a run needs to go on, as a list of named arrays. Whatever stores, sends,
// overlaps or checks state loops over that list.
#pragma once

#include <functional>

#include "kernels/problem/problem.hpp"
#include "kernels/problem/slice.hpp"

namespace dgwave {

enum class ArrayId {
  fields,
  wall_memory,
  cubature_memory,
  hex_memory,
  medium_memory,
  spectra,  // the first that is not stepped
  surface_spectra,
  peaks,
  grid_spectra,
  grid_peaks,
  ground_motion
};
static_assert(static_cast<int>(ArrayId::spectra) == stepped_arrays);

/// Takes an element, and the number of values that it has next in an array.
using EntryVisitor = std::function<void(std::uint32_t element, std::size_t values)>;

struct StateArray {
  ArrayId id;
  const char* name;  // in a checkpoint
  /// In the array's order. An element has at most one entry.
  void (*for_entries)(const Problem& problem, const EntryVisitor& visit);
  bool is_by_block = false;   // else the elements ascend
  bool is_transform = false;  // which starts afresh when a steady run moves its window

  [[nodiscard]] std::size_t number() const { return static_cast<std::size_t>(id); }
  /// Whether each state has its own, which stages write. The others accumulate over a run.
  [[nodiscard]] bool is_stepped() const { return number() < stepped_arrays; }
  [[nodiscard]] std::size_t size(const Problem& problem) const;
};

/// By id.
std::span<const StateArray> state_arrays();
inline const StateArray& state_array(ArrayId id) { return state_arrays()[static_cast<int>(id)]; }

/// Fields reach the host in pieces of about this size, so that it never holds them whole.
constexpr std::size_t piece_values = std::size_t{1} << 20;

}  // namespace dgwave
