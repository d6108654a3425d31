#include "kernels/cuda/packing.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/cubature/batches.hpp"
#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/device/cubature_plan.hpp"
#include "kernels/simplex/bernstein.hpp"

namespace dgwave::cuda {
namespace {

template <CellShape Cell, class Real, int Dim>
Bytes pack_records_as(const Problem& problem, const std::vector<HexElement>& hexes, std::size_t first,
                      std::size_t count, bool near_load) {
  using Record = typename RecordOf<Cell, Real, Dim>::Type;
  const Operator& op = problem.op;
  Bytes bytes(count * sizeof(Record));
  for (std::size_t e = first; e < first + count; ++e) {
    // Spare elements copy the last one and see only the zero ghost, so they stay zero.
    const std::size_t model = std::min(e, op.elements - 1);
    Record record{};
    if constexpr (Cell == CellShape::hex) {
      const HexElement& own = hexes[model];
      const HexLayout at = hex_layout(problem.shape(), own.of);
      std::copy_n(own.values + at.slopes, Dim, record.slopes.values);
      std::copy_n(own.values + at.rates, Dim, record.rates.values);
      for (int face = 0; face < 2 * Dim; ++face)
        record.turns |= op.turns[model * op.faces + face] << 3 * face;
      record.data = own.data;
      record.memory = own.memory;
      record.of = own.of;
      if (e != model) record.of.stretched = 0;  // the memory is the last one's alone
    } else {
      for (int i = 0; i < Dim * Dim; ++i)
        record.gradients[i / Dim][i % Dim] = static_cast<Real>(op.gradients[model * Dim * Dim + i]);
    }
    for (int face = 0; face < face_count(Cell, Dim); ++face) {
      record.links[face] = e == model ? op.links[e * op.faces + face] : link_to(op.elements, 0);
      record.couplings[face] = op.couplings[model * op.faces + face];
    }
    record.material = op.materials[model];
    record.near_load[0] = near_load ? 1 : 0;
    std::memcpy(&bytes[(e - first) * sizeof record], &record, sizeof record);
  }
  return bytes;
}

template <CellShape Cell>
auto packer_for(const Shape& shape) {
  const bool single = shape.precision == Precision::f32;
  return shape.dim == 2 ? (single ? pack_records_as<Cell, float, 2> : pack_records_as<Cell, double, 2>)
                        : (single ? pack_records_as<Cell, float, 3> : pack_records_as<Cell, double, 3>);
}

}  // namespace

Bytes pack_reals(std::span<const double> values, Precision precision) {
  if (precision == Precision::f64) {
    const auto* first = reinterpret_cast<const char*>(values.data());
    return {first, first + values.size_bytes()};
  }
  Bytes bytes(values.size() * sizeof(float));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<float>(values[i]);
    std::memcpy(&bytes[i * sizeof value], &value, sizeof value);
  }
  return bytes;
}

Bytes pack_records(const Problem& problem, const std::vector<HexElement>& hexes, std::size_t first,
                   std::size_t count, bool near_load) {
  const Shape& shape = problem.shape();
  const auto pack =
      shape.is_hex() ? packer_for<CellShape::hex>(shape) : packer_for<CellShape::simplex>(shape);
  return pack(problem, hexes, first, count, near_load);
}

Bytes pack_face_table(const ElementType& type) {
  const Shape& shape = type.shape;
  if (shape.is_hex()) return pack_reals(type.matrices.line_points, shape.precision);
  Bytes bytes(std::size_t{4} * (shape.face_nodes + shape.nodes));
  for (int face = 0; face < shape.faces; ++face) {
    for (int slot = 0; slot < shape.nodes; ++slot) {
      const int node = bernstein::node_of_slot(shape.dim, shape.order, face, slot);
      if (slot < shape.face_nodes) bytes[4 * slot + face] = static_cast<char>(node);
      bytes[4 * (shape.face_nodes + node) + face] = static_cast<char>(slot);
    }
  }
  return bytes;
}

std::vector<std::uint32_t> load_starts(const Problem& problem, const Loads& loads, std::size_t end) {
  std::vector<std::uint32_t> starts(padded_elements(problem.op.elements) + 1);
  for (const std::uint32_t element : loads.vectors.elements) starts[element + 1] += element < end ? 1 : 0;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

Bytes pack_fragments(const Shape& shape, const CubatureMatrices& matrices) {
  const std::vector<double> plain = pack_matrices(shape, matrices);
  const StageLayout at = stage_layout(shape, matrices.counts(), BlockKind::curved, true);
  std::vector<double> packed(plain.size());
  for (const PackedMatrix& matrix : {at.values, at.projection, at.straight, at.nodal, at.lower_values,
                                     at.face_values, at.strong, at.weak}) {
    for (int i = 0; i < matrix.rows * matrix.columns; ++i)
      packed[fragment_place(matrix, i % matrix.rows, i / matrix.rows)] = plain[matrix.first + i];
  }
  return pack_reals(packed, shape.precision);
}

std::vector<std::uint32_t> pack_nodes_above(const Shape& shape) {
  const std::vector<int> above = nodes_above(shape);
  std::vector<std::uint32_t> words(above.size() / 4);
  for (std::size_t i = 0; i < above.size(); ++i)
    words[i / 4] |= static_cast<std::uint32_t>(above[i]) << i % 4 * 8;
  return words;
}

std::vector<std::uint32_t> pack_nodes_of_slots(const Shape& shape) {
  std::vector<std::uint32_t> words(shape.face_nodes);
  for (int slot = 0; slot < shape.face_nodes; ++slot)
    words[slot] = bernstein::nodes_of_slot(shape.dim, shape.order, slot);
  return words;
}

Bytes pack_peak_values(const Problem& problem) {
  const Shape& shape = problem.shape();
  return pack_reals(transposed(problem.type().lattice_values, shape.is_hex() ? shape.order + 1 : shape.nodes),
                    shape.precision);
}

std::vector<std::uint32_t> runs_of_faces(const Fluxes& fluxes) {
  constexpr std::uint32_t longest = 32;
  std::vector<std::uint32_t> runs{0};
  for (const std::uint32_t end : fluxes.starts) {
    while (runs.back() < end) runs.push_back(std::min(end, runs.back() + longest));
  }
  return runs;
}

std::vector<double> sum_by_surface(const Fluxes& fluxes, const std::vector<std::uint32_t>& runs,
                                   const std::vector<double>& by_run, std::size_t records) {
  std::vector<double> sums(records * fluxes.surfaces());
  for (std::size_t i = 0, at = 0, run = 0; i < sums.size(); ++i) {
    if (i % fluxes.surfaces() == 0) run = 0;
    for (; runs[run] < fluxes.starts[i % fluxes.surfaces() + 1]; ++run) sums[i] += by_run[at++];
  }
  return sums;
}

}  // namespace dgwave::cuda
