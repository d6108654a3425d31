// The semi-discrete problem q_t = L q + sum_i s_i(t) load_i as plain arrays, in scaled units.
// States are [element][node][field]; bernstein.hpp says what a node is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "kernels/problem/block.hpp"
#include "kernels/problem/levels.hpp"
#include "kernels/problem/monitors.hpp"

namespace dgwave {

inline Shape make_shape(Equation equation, int dim, int order, Precision precision) {
  return with_physics(equation, dim,
                      [&]<class Physics>(Physics) { return shape_of<Physics>(equation, order, precision); });
}

/// Matrices of the reference simplex, row-major.
struct ElementMatrices {
  std::vector<double> derivative;  // [dim][node][node], by barycentric coordinates 1 ... dim
  std::vector<double> lift;        // [face][node][face node], for a unit gradient across the face
  std::vector<double>
      mass_root;                // [node][node]: the upper triangular R with R^T R the mass, for unit measure
  std::vector<int> face_nodes;  // [face][face node]; both sides of a face list its nodes alike
};

struct Operator {
  Shape shape{};
  ElementMatrices matrices;
  std::size_t elements = 0;
  std::vector<double> gradients;         // [element][dim][dim], of barycentric coordinates 1 ... dim
  std::vector<double> measures;          // [element]
  std::vector<std::uint32_t> materials;  // [element], rows of material_table
  std::vector<std::uint32_t> couplings;  // [element][face], rows of coupling_table
  /// [element][face]: the face beyond. Plain walls link to a ghost, element number `elements`, which is zero.
  std::vector<std::uint32_t> links;
  std::vector<double> material_table;  // [row][coefficient]
  std::vector<double> coupling_table;  // [row][wave][4], as in Coupling

  [[nodiscard]] std::size_t element_values() const { return std::size_t{1} * shape.nodes * shape.fields; }
  [[nodiscard]] std::size_t trace_values() const { return std::size_t{1} * shape.face_nodes * shape.fields; }
  [[nodiscard]] std::size_t values() const { return elements * element_values(); }
  [[nodiscard]] std::size_t nodes() const { return elements * shape.nodes; }
};

/// The operator on some elements of `whole`. Their links are as they were.
inline Operator selection_of(const Operator& whole, const std::vector<std::uint32_t>& elements) {
  const Shape& shape = whole.shape;
  Operator op;
  op.shape = shape;
  op.matrices = whole.matrices;
  op.material_table = whole.material_table;
  op.coupling_table = whole.coupling_table;
  op.elements = elements.size();
  for (const std::size_t element : elements) {
    const auto append = [&](auto& to, const auto& from, std::size_t count) {
      to.insert(to.end(), &from[element * count], &from[element * count] + count);
    };
    append(op.gradients, whole.gradients, shape.dim * shape.dim);
    append(op.measures, whole.measures, 1);
    append(op.materials, whole.materials, 1);
    append(op.couplings, whole.couplings, shape.faces);
    append(op.links, whole.links, shape.faces);
  }
  return op;
}

/// States reach the host in pieces, so that it never holds a whole one.
constexpr std::size_t piece_values = std::size_t{1} << 20;
inline std::size_t piece_elements(const Operator& op) { return piece_values / op.element_values(); }

/// One row of an Operator's table, as the physics type that has its layout.
template <class Row, class Real>
Row table_row(const std::vector<Real>& table, std::size_t row) {
  Row values;
  std::memcpy(&values, &table[row * (sizeof(Row) / sizeof(Real))], sizeof values);
  return values;
}

/// Point sources and driven walls: each adds a signal times a fixed vector to one element's rate.
struct Loads {
  std::size_t signal_count = 0;
  std::vector<std::uint32_t> elements;  // [load], ascending
  std::vector<std::uint32_t> signals;   // [load]
  std::vector<double> values;           // [load][node][field]

  /// [loaded element + 1]: where the loads of each start.
  [[nodiscard]] std::vector<std::uint32_t> starts_by_element() const {
    std::vector<std::uint32_t> starts{0};
    for (std::uint32_t load = 1; load <= elements.size(); ++load) {
      if (load == elements.size() || elements[load] != elements[load - 1]) starts.push_back(load);
    }
    return starts;
  }
};

/// Receivers: each is a weighted sum over the nodes of one or more elements.
struct Probes {
  std::vector<std::uint32_t> starts{0};  // [probe + 1], into the terms
  std::vector<std::uint32_t> elements;   // [term]
  std::vector<double> weights;           // [term][node]

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
};

/// No back end's microblock straddles a multiple of this.
constexpr std::size_t element_alignment = 256;

constexpr std::size_t aligned_elements(std::size_t elements) {
  return (elements + element_alignment - 1) / element_alignment * element_alignment;
}

/// Elements in state arrays before the halo's: whole microblocks, and the zero ghost.
constexpr std::size_t padded_elements(std::size_t elements) { return aligned_elements(elements + 1); }

/// The traces that one part of a mesh trades with the others at every stage. Those received are face 0 of
/// ghost elements, from padded_elements on.
struct Halo {
  std::vector<std::uint32_t> sent;  // links to the part's own faces
  std::size_t received = 0;
  std::size_t border = 0;  // no ordinary element from it on links to those ghosts; aligned

  [[nodiscard]] bool empty() const { return sent.empty() && received == 0; }
};

/// Walls with memory. Each face links to face 0 of a ghost of its own, which holds what its filter reflects.
/// The memory is part of a state: [section of each face in turn][face node][2].
struct Walls {
  std::vector<WallFace> faces;
  /// [face][2][field]: the weights that give the outgoing wave, and the ghost's state for a unit reflection.
  std::vector<double> waves;
  std::vector<double> sections;  // [row], as in WallSection

  [[nodiscard]] std::uint32_t memories() const {
    return faces.empty() ? 0 : faces.back().first_memory + faces.back().sections;
  }
};

/// What a back end holds beside the fields. The first two are part of each state.
enum class Store { walls, cubature, spectra, far_field, peaks };
inline constexpr std::array<Store, 5> all_stores{Store::walls, Store::cubature, Store::spectra,
                                                 Store::far_field, Store::peaks};

struct Problem {
  Operator op;
  Loads loads;
  Probes probes;
  int states = 2;  // state arrays to hold
  Halo halo{};
  Walls walls{};
  Cubature cubature{};
  Monitors monitors{};
  Levels levels{};
  LevelInterface level_interface{};  // of a problem that is one level of another

  [[nodiscard]] std::size_t ordinary_elements() const { return op.elements - cubature.elements(); }
  /// About, in ordinary elements; empty if all are that.
  [[nodiscard]] std::vector<int> element_costs() const {
    std::vector<int> costs(cubature.groups.empty() ? 0 : op.elements, 1);
    for (const Block& group : cubature.groups) {
      for (const std::uint32_t element : group.elements)
        costs[element] = group.of.kind == BlockKind::curved ? 4 : 3;
    }
    return costs;
  }
  [[nodiscard]] std::size_t first_level_ghost() const { return padded_elements(op.elements) + halo.received; }
  [[nodiscard]] std::size_t first_wall_ghost() const {
    return first_level_ghost() + level_interface.ghosts + level_interface.edges.size();
  }
  [[nodiscard]] std::size_t stored_elements() const { return first_wall_ghost() + walls.faces.size(); }
  [[nodiscard]] std::size_t store_values(Store store) const {
    if (store == Store::walls) return std::size_t{2} * op.shape.face_nodes * walls.memories();
    if (store == Store::cubature) return cubature.memory_values(op.shape);
    if (store == Store::peaks) return 3 * op.nodes() * monitors.peaks.weights.size() / op.shape.fields;
    const Transform& transform = monitors.transforms[store == Store::spectra ? 0 : 1];
    return 2 * transform.frequencies * transform.elements.size() * op.element_values();
  }

  /// Gives a face a memory, and links it to its ghost. The halo and the level_interface must be complete.
  void add_wall(std::size_t element, int face, std::uint32_t first_section, std::uint32_t sections,
                const double* waves) {
    op.links[element * op.shape.faces + face] = link_to(stored_elements(), 0);
    walls.faces.push_back({link_to(element, face), first_section, sections, walls.memories()});
    walls.waves.insert(walls.waves.end(), waves, waves + std::ptrdiff_t{2} * op.shape.fields);
  }
};

/// The arithmetic of a node-stage in the sparse form: for each face and channel the sweep's derivative, lift
/// and sum; and about as much again for each field, to project and combine them.
inline double flops_per_node(const Shape& shape) {
  return shape.faces * (shape.channels * (3.0 * shape.dim + 3) + 2.0 * shape.dim * shape.fields);
}

/// The least that a node-stage moves, geometry aside: stages alternate between two and three passes.
inline double bytes_per_node(const Shape& shape) { return 2.5 * shape.fields * shape.real_bytes; }

}  // namespace dgwave
