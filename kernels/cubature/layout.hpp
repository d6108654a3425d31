// Where things lie for the elements that are integrated by cubature. Shared by host and device.
#pragma once

#include "kernels/physics/wall.hpp"
#include "kernels/problem/shape.hpp"

namespace dgwave {

/// Which kernel steps an element. Graded and curved ones may lie in the PML as well.
enum class BlockKind {
  pml,     // straight, uniform and lossless; its coefficients are constant, so it needs no points
  graded,  // straight, with a material or a decay that varies, or lossy in the PML
  curved,
  plain,  // straight and uniform: the ordinary stage's
  hex     // any quadrilateral or hexahedron, with a HexClass; the others are simplices
};
constexpr int cubature_kinds = 3;  // all before `plain`

/// Of the rules that are exact to twice the order.
struct PointCounts {
  int points, face_points;
};

/// What the elements of one block share.
struct BlockClass {
  BlockKind kind;
  int stretches;  // how many axes the PML stretches
  int sections;   // curved only: the most that the filter of any face's impedance wall has
  int damped;     // 1 if the material has losses or the PML damps plainly

  constexpr bool operator==(const BlockClass&) const = default;
};

/// What the classes of one kind ask of its kernel.
struct CubatureUse {
  BlockKind kind;
  bool stretched;  // whether any has a PML or decays
  bool filtered;   // whether any has sections
};

/// Offsets into the geometry of one of an element's terms, which are the T_k of pml.hpp. With j the
/// volume at a point over the element's mean, and g_f the gradient of barycentric coordinate f, those of T_0
/// are:
struct TermLayout {
  int gradients;     // straight only: [dim][dim], g_1 ... g_dim
  int metrics;       // curved only: [dim][dim][point], j g_1 ... j g_dim
  int face_metrics;  // curved only: [face][dim][face point], j g_f
};

/// Offsets into one element's data, and into its memory. What the PML needs comes last in both.
struct ElementLayout {
  int sites;       // where the PML's memory lies: the nodes in a layer, else the points
  int terms;       // their number
  int couplings;   // [face][wave][4]
  int splits;      // [face], as in PmlFace
  int materials;   // one row in a layer; else [coefficient][point], as block.hpp says
  int decays;      // [point]
  int impedances;  // [face], that its filter is relative to
  int filters;     // [face][section][section_values]
  int geometry;    // [term], each of `term_values`
  int term_values, before_face_metrics;
  int swellings;  // [stretched axis][point of a curved element], the j_k of pml.hpp
  int data;
  int pml_memory;  // [stretched axis][field][site], after the walls' [face][section][force][2][face point]
  int memory;

  [[nodiscard]] constexpr TermLayout term(int number) const {
    const int first = geometry + number * term_values;
    return {first, first, first + before_face_metrics};
  }
};

constexpr ElementLayout element_layout(const Shape& shape, PointCounts counts, const BlockClass& of) {
  const bool pml = of.kind == BlockKind::pml, curved = of.kind == BlockKind::curved;
  const int points = counts.points;
  ElementLayout at{};
  at.sites = pml ? shape.nodes : points;
  at.terms = of.stretches < shape.dim ? of.stretches + 1 : shape.dim;
  at.splits = at.couplings + 4 * shape.faces * shape.waves;
  at.materials = at.splits + shape.faces;
  at.decays = at.materials + shape.coefficients * (pml ? 1 : points);
  at.impedances = at.decays + of.damped * points;
  at.filters = at.impedances + (of.sections > 0 ? shape.faces : 0);
  at.geometry = at.filters + shape.faces * of.sections * section_values;
  at.before_face_metrics = shape.dim * shape.dim * (curved ? points : 1);
  at.term_values = at.before_face_metrics + (curved ? shape.faces * shape.dim * counts.face_points : 0);
  at.swellings = at.geometry + at.terms * at.term_values;
  at.data = at.swellings + of.stretches * (curved ? points : 1);
  at.pml_memory = 2 * shape.faces * of.sections * shape.forces * counts.face_points;
  at.memory = at.pml_memory + of.stretches * shape.fields * at.sites;
  return at;
}

constexpr int product_rows = 16, product_depth = 4;

/// A matrix among the packed ones: [column][row], padded with zeros to whole tiles.
struct PackedMatrix {
  int first, rows, columns;

  [[nodiscard]] constexpr int end() const { return first + rows * columns; }
};

/// Channels of a batch's scratch space. A slot holds one value for each element of the batch.
struct Slots {
  int first, stride;
};

/// The products of a stage, and the scratch space between them. The fields part into the two groups that
/// drive each other: u, which curved elements differentiate, and w.
struct StageLayout {
  int nodes, lower_nodes, face_nodes, points, face_points;
  int padded_points, padded_face_points;

  PackedMatrix values, projection;  // nodes to points, and back
  PackedMatrix straight,
      nodal;  // to points or nodes, from a polynomial of one order less and the faces' nodes
  PackedMatrix lower_values, face_values;
  PackedMatrix strong, weak;  // to points, from the fluxes at points and face points

  Slots fields, fluxes;  // the two take turns in one place
  Slots strong_fluxes, weak_fluxes;
  Slots ws, slopes, traces;
  Slots sums;
  int slots;
};

/// Without `layered`, no element has a PML or decays. A layer holds its first `fused` terms at once.
constexpr StageLayout stage_layout(const Shape& shape, PointCounts counts, BlockKind kind, bool stretched,
                                   int fused = 1) {
  const auto padded = [](int count) { return round_up(count, product_depth); };
  const int us = shape.fed_fields, ws = shape.fields - us;
  StageLayout at{};
  at.nodes = shape.nodes;
  at.lower_nodes = shape.nodes - shape.face_nodes;
  at.face_nodes = shape.face_nodes;
  at.points = counts.points;
  at.face_points = counts.face_points;
  at.padded_points = padded(at.points);
  at.padded_face_points = padded(at.face_points);
  const int on_faces = shape.faces * at.padded_face_points;

  int end = 0;
  const auto matrix = [&](int rows, int columns) {
    const PackedMatrix packed{end, round_up(rows, product_rows), padded(columns)};
    end = packed.end();
    return packed;
  };
  at.values = matrix(at.points, at.nodes);
  at.projection = matrix(at.nodes, at.points);
  at.straight = matrix(at.points, at.lower_nodes + shape.faces * at.face_nodes);
  at.nodal = matrix(at.nodes, at.lower_nodes + shape.faces * at.face_nodes);
  at.lower_values = matrix(at.points, at.lower_nodes);
  at.face_values = matrix(at.face_points, at.face_nodes);
  at.strong = matrix(at.points, at.padded_points + on_faces);
  at.weak = matrix(at.points, shape.dim * at.padded_points + on_faces);

  const auto place = [&](int first, int channels, int stride) {
    end = first + channels * stride;
    at.slots = end > at.slots ? end : at.slots;
    return Slots{first, stride};
  };
  at.fields = place(0, shape.fields, at.values.columns);
  if (kind != BlockKind::curved) {
    at.fluxes = place(0, fused * shape.fields, at.straight.columns);
    if (kind == BlockKind::graded) at.sums = place(at.slots, shape.fields, at.padded_points);
    return at;
  }
  at.strong_fluxes = place(0, ws, at.strong.columns);
  at.weak_fluxes = place(end, us, at.weak.columns);
  at.ws = place(end, ws, at.values.columns);
  at.slopes = place(end, shape.dim * us, at.lower_values.columns);
  at.traces = place(end, shape.faces * (shape.fields + ws), at.face_values.columns);
  at.sums = place(stretched ? end : at.ws.first, shape.fields, at.padded_points);
  return at;
}

/// Elements of one class that are stepped together, one in each lane. Their data and memory are
/// [value][lane].
struct CubatureBatch {
  unsigned long long data, memory;  // the first of each, in lanes' worth
  BlockClass of;
  int count;   // of lanes in use
  int loaded;  // 1 if any of them has a load
};

}  // namespace dgwave
