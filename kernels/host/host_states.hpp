// A back end's states in host memory.
#pragma once

#include "kernels/cubature/batches.hpp"
#include "kernels/host/aligned_array.hpp"

namespace dgwave {

/// Fields are [microblock][node][field][lane], a lane being an element, and end with the ghosts.
template <class Real>
class HostStates {
 public:
  HostStates(const Problem& problem, const CubatureBatches& batches, std::size_t lanes)
      : lanes_(lanes),
        element_values_(problem.op.element_values()),
        trace_values_(problem.op.trace_values()) {
    const int fields = problem.op.shape.fields;
    for (const int node : problem.op.matrices.face_nodes) {
      for (int field = 0; field < fields; ++field)
        trace_offsets_.push_back((node * fields + field) * static_cast<int>(lanes));
    }
    for (int i = 0; i < problem.states; ++i) {
      fields_.emplace_back((problem.stored_elements() / lanes + 1) * lanes * element_values_);
      walls_.emplace_back(problem.store_values(Store::walls));
      cubature_.emplace_back(batches.memory_values());
    }
  }

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] Real* fields(int state) const { return fields_[state].data(); }
  [[nodiscard]] Real* walls(int state) const { return walls_[state].data(); }
  /// The memory of the cubature elements, by batch.
  [[nodiscard]] Real* cubature(int state) const { return cubature_[state].data(); }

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
  std::vector<AlignedArray<Real>> fields_, walls_, cubature_;
};

}  // namespace dgwave
