// A back end's states in host memory.
#pragma once

#include <array>
#include "kernels/cubature/storage.hpp"
#include "kernels/host/aligned_array.hpp"

namespace dgwave {

/// Fields are [microblock][node][field][lane], a lane being an element, and end with the ghosts.
template <class Real>
class HostStates {
 public:
  HostStates(const Problem& problem, const Storage& storage, std::size_t lanes)
      : lanes_(lanes),
        element_values_(problem.shape().element_values()),
        trace_values_(problem.shape().trace_values()) {
    const int fields = problem.shape().fields;
    for (const int node : problem.type().matrices.face_nodes) {
      for (int field = 0; field < fields; ++field)
        trace_offsets_.push_back((node * fields + field) * static_cast<int>(lanes));
    }
    for (const StateArray& array : state_arrays().first(stepped_arrays)) {
      for (int i = 0; i < problem.states; ++i) arrays_[array.number()].emplace_back(storage.size(array));
    }
  }

  [[nodiscard]] Real* array(ArrayId id, int state) const {
    return arrays_[static_cast<int>(id)][state].data();
  }
  [[nodiscard]] Real* fields(int state) const { return array(ArrayId::fields, state); }

  /// The first value of an element; its others follow `lanes` apart.
  [[nodiscard]] Real* element(int state, std::size_t number) const {
    return fields(state) + number / lanes_ * lanes_ * element_values_ + number % lanes_;
  }
  /// [face node][field], within the element of a link.
  [[nodiscard]] const int* trace_offsets(std::uint32_t link) const {
    return &trace_offsets_[face_of(link) * trace_values_];
  }

  void copy_trace(int state, std::uint32_t link, Real* to) const {
    const Real* from = element(state, cell_of(link));
    const int* offsets = trace_offsets(link);
    for (std::size_t i = 0; i < trace_values_; ++i) to[i] = from[offsets[i]];
  }
  void fill_ghost(int state, std::size_t number, const Real* trace) const {
    Real* to = element(state, number);
    for (std::size_t i = 0; i < trace_values_; ++i) to[i * lanes_] = trace[i];
  }

 private:
  std::size_t lanes_, element_values_, trace_values_;
  std::vector<int> trace_offsets_;
  std::array<std::vector<AlignedArray<Real>>, stepped_arrays> arrays_;  // [array][state]
};

}  // namespace dgwave
