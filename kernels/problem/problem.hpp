// The semi-discrete problem q_t = L q + sum_i s_i(t) load_i as plain arrays, in scaled units. It is a list of
// blocks. A subproblem is a Problem too: some elements of another, all of one type, which is what a device's
// back end steps. Its blocks share one array of fields, [element][node][field], and so read each other's
// traces in place. Whatever lies beyond the subproblem is a ghost, at the end of that array.
#pragma once

#include <algorithm>
#include <climits>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include "kernels/problem/block.hpp"
#include "kernels/problem/levels.hpp"
#include "kernels/problem/medium_memory.hpp"
#include "kernels/problem/monitors.hpp"

namespace dgwave {

/// What does not depend on the elements' orders.
struct Operator {
  std::size_t dim = 0, elements = 0;
  std::size_t faces = 0;                 // the most that an element has; spare ones link to the zero ghost
  std::vector<CellShape> shapes;         // [type]
  std::vector<std::uint8_t> types;       // [element]
  std::vector<double> gradients;         // [element][dim][dim], of coordinates 1 ... dim at the centre
  std::vector<double> measures;          // [element]
  std::vector<std::uint32_t> materials;  // [element], rows of material_table
  std::vector<std::uint32_t> couplings;  // [element][face], rows of coupling_table
  /// [element][face]: the face beyond. Plain walls link to a ghost, element number `elements`, which is zero.
  std::vector<std::uint32_t> links;
  std::vector<std::uint8_t> turns;     // [element][face], as in cell_shape.hpp
  std::vector<double> material_table;  // [row][coefficient]
  std::vector<double> coupling_table;  // [row][wave][4], as in Coupling

  /// A face's place in `couplings` and `links`.
  [[nodiscard]] std::size_t place_of(std::uint32_t link) const {
    return cell_of(link) * faces + face_of(link);
  }
  [[nodiscard]] CellShape shape_of(std::size_t element) const { return shapes[types[element]]; }
  [[nodiscard]] std::span<const std::uint32_t> links_of(std::size_t element) const {
    return {&links[element * faces],
            static_cast<std::size_t>(face_count(shape_of(element), static_cast<int>(dim)))};
  }
};

/// The operator on some elements of `whole`. Their links are as they were.
inline Operator selection_of(const Operator& whole, const std::vector<std::uint32_t>& elements) {
  Operator op;
  op.dim = whole.dim;
  op.shapes = whole.shapes;
  for (const std::size_t element : elements) op.faces = std::max(op.faces, whole.links_of(element).size());
  op.elements = elements.size();
  op.material_table = whole.material_table;
  op.coupling_table = whole.coupling_table;
  for (const std::size_t element : elements) {
    const auto append = [&](auto& to, const auto& from, std::size_t count) {
      to.insert(to.end(), &from[element * count], &from[element * count] + count);
    };
    append(op.types, whole.types, 1);
    append(op.gradients, whole.gradients, op.dim * op.dim);
    append(op.measures, whole.measures, 1);
    append(op.materials, whole.materials, 1);
    const auto append_faces = [&](auto& to, const auto& from) {
      to.insert(to.end(), &from[element * whole.faces], &from[element * whole.faces] + op.faces);
    };
    append_faces(op.couplings, whole.couplings);
    append_faces(op.links, whole.links);
    append_faces(op.turns, whole.turns);
  }
  return op;
}

/// One row of an Operator's table, as the physics type that has its layout.
template <class Row, class Real>
Row table_row(const std::vector<Real>& table, std::size_t row) {
  Row values;
  std::memcpy(&values, &table[row * (sizeof(Row) / sizeof(Real))], sizeof values);
  return values;
}

/// No back end's microblock straddles a multiple of this.
constexpr std::size_t element_alignment = 256;

constexpr std::size_t aligned_elements(std::size_t elements) {
  return (elements + element_alignment - 1) / element_alignment * element_alignment;
}

/// Elements in state arrays before the halo's: whole microblocks, and the zero ghost.
constexpr std::size_t padded_elements(std::size_t elements) { return aligned_elements(elements + 1); }

/// A face's trace times one of the problem's `trace_maps`.
struct TraceTerm {
  std::uint32_t link, map;
  double force_factor = 1;  // less across a resistive sheet
};

/// What one face adds to the ghost of another, across a mortar or a resistive sheet. The whole face of a
/// mortar has a term for each of its pieces, and any other has one.
struct MortarTerm {
  std::uint32_t to;
  TraceTerm from;
};

/// Where a subproblem meets one of another type or rank, or across mortars itself. Each side has a ghost for
/// each of its faces there, whose face 0 holds what the other side sends.
struct Interface {
  static constexpr int same_rank = -1;
  int rank, type;  // of the other
  std::size_t ghosts = 0;
  // What it sends: a sum of terms for each of the other's ghosts.
  std::vector<std::uint32_t> starts{0};
  std::vector<TraceTerm> terms{};

  [[nodiscard]] std::size_t traces() const { return starts.size() - 1; }
};

struct Halo {
  std::vector<Interface>
      interfaces;          // by rank, then type. Their ghosts follow in turn, from padded_elements on
  std::size_t border = 0;  // no plain element from it on meets another rank; aligned

  /// Those of the interfaces before the one with that rank and type; by default, of all.
  [[nodiscard]] std::size_t ghosts_before(int rank = INT_MAX, int type = 0) const {
    std::size_t count = 0;
    for (const Interface& each : interfaces)
      count += std::pair(each.rank, each.type) < std::pair(rank, type) ? each.ghosts : 0;
    return count;
  }
};

/// Walls with memory. Each face links to face 0 of a ghost of its own, which holds what its filter reflects.
/// The faces ascend. The memory is [section of each face in turn][force][face node][2].
struct Walls {
  std::vector<WallFace> faces;
  /// [face][force][2][field], or for a bent face [face node][force][2][field]: the weights that give the
  /// outgoing wave, and the ghost's state for a unit reflection.
  std::vector<double> waves;
  std::vector<double> sections;  // [row], as in WallSection

  [[nodiscard]] std::uint32_t memories() const {
    return faces.empty() ? 0 : faces.back().first_memory + faces.back().sections;
  }
};

struct Problem {
  std::vector<ElementType> types;
  Operator op;
  std::vector<Block> blocks;  // the cubature blocks come last, by kind
  double pml_shift = 0;
  Walls walls{};
  MediumMemory memory{};
  Monitors monitors{};
  int states = 2;  // to hold
  /// [other's face node][face node]; an empty one copies. The first are [type][other type], for two of one
  /// shape that share a whole face.
  std::vector<std::vector<double>> trace_maps{};
  std::vector<MortarTerm> mortars{};  // by the face that they go to. All pieces of a face have one type

  // Of a subproblem.
  Halo halo{};
  LevelInterface level_interface{};

  [[nodiscard]] const ElementType& type_of(std::size_t element) const { return types[op.types[element]]; }
  /// A subproblem's one. In other problems, only the equation's sizes hold for all elements.
  [[nodiscard]] const ElementType& type() const { return type_of(0); }
  [[nodiscard]] const Shape& shape() const { return type().shape; }

  [[nodiscard]] ElementLayout layout_of(const Block& block) const {
    return element_layout(types[block.type].shape, types[block.type].cubature.counts(), block.of);
  }
  /// That each of a block's elements has in its data.
  [[nodiscard]] std::size_t data_values(const Block& block) const {
    return block.is_plain() ? 0
           : block.is_hex() ? hex_layout(types[block.type].shape, block.hex).data
                            : layout_of(block).data;
  }
  [[nodiscard]] std::span<const Block> cubature_blocks() const {
    return {std::ranges::find_if(blocks, &Block::is_cubature), blocks.end()};
  }
  [[nodiscard]] bool has(BlockKind kind) const {
    return std::ranges::any_of(blocks, [&](const Block& block) { return block.of.kind == kind; });
  }
  /// All but the cubature elements.
  [[nodiscard]] std::size_t plain_elements() const {
    std::size_t count = op.elements;
    for (const Block& block : cubature_blocks()) count -= block.elements.size();
    return count;
  }
  [[nodiscard]] bool has_hexahedra() const {
    return std::ranges::any_of(types, [](const ElementType& each) { return each.shape.is_hex(); });
  }
  [[nodiscard]] std::size_t nodes() const {
    std::size_t count = 0;
    for (const Block& block : blocks) count += block.elements.size() * types[block.type].shape.nodes;
    return count;
  }

  [[nodiscard]] std::size_t first_level_ghost() const {
    return padded_elements(op.elements) + halo.ghosts_before();
  }
  [[nodiscard]] std::size_t first_wall_ghost() const {
    return first_level_ghost() + level_interface.ghosts + level_interface.edges.size();
  }
  [[nodiscard]] std::size_t stored_elements() const { return first_wall_ghost() + walls.faces.size(); }

  /// Gives all pieces of each mortar what `choose` picks of their elements' values.
  template <class Values, class Choose>
  void level_pieces(Values& values, const Choose& choose) const {
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t i = 1; i < mortars.size(); ++i) {
        const std::size_t one = cell_of(mortars[i - 1].from.link), other = cell_of(mortars[i].from.link);
        if (mortars[i - 1].to != mortars[i].to || values[one] == values[other]) continue;
        values[one] = values[other] = choose(values[one], values[other]);
        changed = true;
      }
    }
  }

  /// Gives a face a memory, and links it to its ghost. The other ghosts must be complete.
  void add_wall(std::uint32_t link, std::uint32_t first_section, std::uint32_t sections,
                std::span<const double> waves) {
    op.links[op.place_of(link)] = link_to(stored_elements(), 0);
    const auto pair = static_cast<unsigned>(2 * shape().forces * shape().fields);
    walls.faces.push_back({link, first_section, sections, walls.memories(),
                           static_cast<unsigned>(walls.waves.size() / pair), waves.size() > pair ? 1U : 0U});
    walls.waves.insert(walls.waves.end(), waves.begin(), waves.end());
  }
};

/// Makes a block of each type's simplices before `end`.
inline std::vector<Block> plain_blocks(const Operator& op, std::size_t end) {
  return grouped_into_blocks(end, [&](std::uint32_t element) {
    return op.shape_of(element) == CellShape::hex ? std::nullopt : std::optional(Block{op.types[element]});
  });
}

/// The arithmetic of a node-stage in the sparse form: for each face and channel the sweep's derivative, lift
/// and sum; and about as much again for each field, to project and combine them.
inline double flops_per_node(const Shape& shape) {
  if (shape.is_hex())
    return shape.dim * shape.channels * (shape.order + 6.0) + 4 * shape.fields;  // of a brick
  return shape.faces * (shape.channels * (3.0 * shape.dim + 3) + 2.0 * shape.dim * shape.fields);
}

/// The least that a node-stage moves, geometry aside: stages alternate between two and three passes.
inline double bytes_per_node(const Shape& shape) { return 2.5 * shape.fields * shape.real_bytes; }

}  // namespace dgwave
