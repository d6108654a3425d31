// The CPU's back end for quadrilaterals and hexahedra.
#pragma once

#include "kernels/cpu/simd_hex.hpp"
#include "kernels/hex/elements.hpp"
#include "kernels/host/host_backend.hpp"
#include "kernels/host/subnormals.hpp"
#include "kernels/host/threads.hpp"

namespace dgwave::cpu {

inline std::vector<int> face_offsets_of(const Shape& shape) {
  std::vector<int> offsets;
  for (int axis = 0; axis < shape.dim; ++axis) {
    for (int way = 0; way < shape.faces * face_turns; ++way) {
      for (int line = 0; line < shape.face_nodes + most_lanes; ++line) {
        const FaceIndex own = line_index(shape, axis, std::min(line, shape.face_nodes - 1));
        offsets.push_back(shape.fields *
                          node_beyond(shape, own, link_to(0, way / face_turns), way % face_turns));
      }
    }
  }
  return offsets;
}

template <class Real>
class HexBackend final : public HostBackend<Real> {
 public:
  HexBackend(const Problem& problem, decltype(&simd_hex<16, Real>) stage)
      : HostBackend<Real>(problem, 1),
        stage_(stage),
        elements_(hex_elements(problem)),
        face_offsets_(face_offsets_of(problem.shape())),
        points_(problem.type().matrices.line_points.begin(), problem.type().matrices.line_points.end()),
        coupling_table_(problem.op.coupling_table.begin(), problem.op.coupling_table.end()),
        material_table_(problem.op.material_table.begin(), problem.op.material_table.end()) {
    data_.reserve(hex_data_values(problem));
    for (const Block& block : problem.blocks) data_.insert(data_.end(), block.data.begin(), block.data.end());
    // A thread is worth waking for some ten microseconds of work.
    const std::size_t values = problem.shape().element_values();
    const std::size_t team =
        std::clamp<std::size_t>(elements_.size() * values / 3000, 1, omp_get_max_threads());
    for (std::size_t i = 0; i < team; ++i) sums_.emplace_back(values);
  }

 private:
  using Arrays = typename HostBackend<Real>::Arrays;

  void apply_operator(Arrays input, Arrays base, Arrays output, Real coefficient, std::size_t first,
                      std::size_t last) override {
    const Operator& op = this->problem().op;
    on_threads(sums_.size(), [&] {
      [[maybe_unused]] const FlushSubnormals flush;
      HexData<Real> data{this->shape(),          points_.data(), face_offsets_.data(),
                         coupling_table_.data(), coefficient,    static_cast<Real>(this->problem().pml_shift),
                         input.fields,           base.fields,    output.fields};
#pragma omp for schedule(static) nowait
      for (std::size_t element = first; element < last; ++element) {
        const HexElement& own = elements_[element];
        data.element = element;
        data.of = own.of;
        data.links = &op.links[element * op.faces];
        data.couplings = &op.couplings[element * op.faces];
        data.turns = &op.turns[element * op.faces];
        data.material = &material_table_[std::size_t{op.materials[element]} * data.shape.coefficients];
        data.data = &data_[own.data];
        data.input_memory = input.memory + own.memory;
        data.base_memory = base.memory + own.memory;
        data.output_memory = output.memory + own.memory;
        stage_(data, sums_[omp_get_thread_num()].data());
      }
    });
  }

  decltype(&simd_hex<16, Real>) stage_;
  std::vector<HexElement> elements_;
  std::vector<int> face_offsets_;
  std::vector<Real> points_, coupling_table_, material_table_, data_;
  std::vector<AlignedArray<Real>> sums_;  // one a thread
};

}  // namespace dgwave::cpu
