// A problem's arrays as the bytes that the kernels read. Needs no CUDA.
#pragma once

#include <span>
#include <vector>

#include "kernels/cuda/device/layout.hpp"
#include "kernels/hex/elements.hpp"
#include "kernels/problem/loads.hpp"
#include "kernels/problem/problem.hpp"

namespace dgwave::cuda {

using Bytes = std::vector<char>;

static_assert(element_alignment % max_microblock == 0);

Bytes pack_reals(std::span<const double> values, Precision precision);

/// Of some of the padded elements. `hexes` are from hex_elements.
Bytes pack_records(const Problem& problem, const std::vector<HexElement>& hexes, std::size_t first,
                   std::size_t count, bool near_load);
/// A byte for each face: the node of each slot on it, then the slot of each node. Of hexahedra, the
/// points of a line.
Bytes pack_face_table(const ElementType& type);
/// For each padded element, and one more, the number of loads on earlier elements before `end`.
std::vector<std::uint32_t> load_starts(const Problem& problem, const Loads& loads, std::size_t end);

/// Those of pack_matrices, each entry at its fragment_place.
Bytes pack_fragments(const Shape& shape, const CubatureMatrices& matrices);
/// As CubatureArguments has them.
std::vector<std::uint32_t> pack_nodes_above(const Shape& shape);
std::vector<std::uint32_t> pack_nodes_of_slots(const Shape& shape);

/// [node][point]
Bytes pack_peak_values(const Problem& problem);

/// Where the runs of faces start that blocks take, and where the last ends. No run straddles two surfaces.
std::vector<std::uint32_t> runs_of_faces(const Fluxes& fluxes);
/// From [record][run] to [record][surface].
std::vector<double> sum_by_surface(const Fluxes& fluxes, const std::vector<std::uint32_t>& runs,
                                   const std::vector<double>& by_run, std::size_t records);

}  // namespace dgwave::cuda
