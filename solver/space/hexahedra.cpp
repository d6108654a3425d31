#include "solver/space/hexahedra.hpp"

#include "mesh/hexahedra.hpp"
#include "solver/model/point_physics.hpp"
#include "solver/pml/stretch.hpp"

namespace dgwave {
namespace {

HexClass hex_class(const Space& space, const PmlCoefficients& pml, std::size_t cell) {
  HexClass of{map_of(space.mesh, cell), space.media.is_graded(cell), pml.damps(space.pml, cell)};
  for (int axis = 0; axis < space.mesh.dim; ++axis)
    of.stretched |= (space.pml.sides_of(cell) >> 2 * axis & 3) != 0 ? 1 << axis : 0;
  return of;
}

/// Each axis in turn takes differences of the corners.
void write_trilinear_map(const Space& space, std::size_t cell, double* coefficients) {
  const int dim = space.mesh.dim, corners = 1 << dim;
  std::array<Point, 8> values{};
  for (int i = 0; i < corners; ++i) values[i] = space.mesh.corner(cell, i) - space.mesh.corner(cell, 0);
  for (int bit = 1; bit < corners; bit *= 2) {
    for (int i = 0; i < corners; ++i) values[i] = (i & bit) != 0 ? values[i] - values[i ^ bit] : values[i];
  }
  for (int i = 0; i < corners * dim; ++i) coefficients[i] = values[i / dim][i % dim] / space.scales.length;
}

void write_curved_map(const Space& space, std::size_t cell, const HexLayout& at, double* data) {
  const Shape& shape = space.shape(cell);
  const double length = space.scales.length, unit = std::pow(length, shape.dim);
  std::vector<CellGeometry> geometries;
  for (int node = 0; node < shape.nodes; ++node)
    data[at.inverse_volumes + node] =
        unit / geometries.emplace_back(space.rule(cell).inside().geometry(cell, node)).measure;
  for (int axis = 0; axis < shape.dim; ++axis) {
    for (int place = 0; place < shape.nodes; ++place) {
      const int first = first_node(shape, axis, line_index(shape, axis, place % shape.face_nodes));
      const CellGeometry& here = geometries[first + place / shape.face_nodes * node_stride(shape, axis)];
      const auto gradient = [&](int later) {
        return length * here.gradients[2L * ((axis + later) % shape.dim)];
      };
      const auto store = [&](int number, const Point& vector) {
        for (int k = 0; k < shape.dim; ++k)
          data[at.geometry + (number * shape.dim + k) * shape.nodes + place] =
              here.measure / unit * vector[k];
      };
      if (is_covariant(shape)) {
        store(2 * axis, cross(gradient(2), gradient(0)));
        store(2 * axis + 1, cross(gradient(0), gradient(1)));
      } else {
        store(axis, gradient(0));
      }
    }
  }
}

void write_hexahedron(const Space& space, const PmlCoefficients& pml, const std::vector<Material>& materials,
                      const HexClass& of, std::size_t cell, double* data) {
  const Shape& shape = space.shape(cell);
  const HexLayout at = hex_layout(shape, of);
  const CellGeometry geometry = straight_geometry(space.mesh, cell);
  const Stretch stretch = stretch_of(space.mesh, pml.moves, cell, geometry);
  for (int axis = 0; axis < shape.dim; ++axis) {
    data[at.slopes + axis] = geometry.gradients[2L * axis][axis] * space.scales.length;
    data[at.rates + axis] = of.stretches(axis) ? stretch.rows[axis][axis] : 0;
  }
  if (of.map == HexMap::trilinear) write_trilinear_map(space, cell, data + at.geometry);
  if (of.map == HexMap::curved) write_curved_map(space, cell, at, data);
  const PointMedia media = of.graded ? space.stepped_at_points(materials, cell) : PointMedia{};
  for (int node = 0; node < shape.nodes && (of.graded || of.damped); ++node) {
    if (of.damped)
      data[at.decays + node] = pml.decay_at(space.pml, cell, space.rule(cell).inside().position(cell, node));
    if (!of.graded) continue;
    const std::vector<double> row = space.coefficients(media[node]);
    for (int i = 0; i < shape.coefficients; ++i)
      data[at.materials + i * shape.nodes + node] =
          space.is_metal(cell) && i / shape.responses != 1 ? 0 : row[i];
  }
}

}  // namespace

std::vector<Block> hex_blocks(const Space& space, const PmlCoefficients& pml) {
  return grouped_into_blocks(space.mesh.size(), [&](std::uint32_t cell) -> std::optional<Block> {
    if (!space.shape(cell).is_hex()) return std::nullopt;
    const HexClass of = hex_class(space, pml, cell);
    return Block{space.types[cell], {BlockKind::hex, of.stretched_before(3), 0, 0}, {}, {}, of};
  });
}

std::vector<double> hex_data(const Space& space, const PmlCoefficients& pml, const Block& block,
                             const std::vector<Index>& cells) {
  const std::size_t size = hex_layout(space.bases[block.type].shape, block.hex).data;
  std::vector<double> data(cells.size() * size);
  with_materials(space.model, cells.size(), [&](std::size_t member, const std::vector<Material>& materials) {
    write_hexahedron(space, pml, materials, block.hex, cells[member], &data[member * size]);
  });
  return data;
}

/// The faces' penalties go with the impedance in the couplings, over the mass at a node.
Stiffness hex_stiffness(const Space& space, const std::vector<Material>& materials, std::size_t cell) {
  const Medium own = space.stepped(cell);
  const CellSampler& nodes = space.rule(cell).inside();
  const bool curved = space.mesh.is_curved(cell), graded = space.media.is_graded(cell);
  const CellGeometry centre = cell_geometry(space.mesh, cell);
  const auto steepness = [&](const CellGeometry& geometry) {
    double sum = 0;
    for (int face = 0; face < 2 * space.mesh.dim; face += 2) sum += norm(geometry.gradients[face]);
    return sum;
  };
  const PointMedia media = space.stepped_at_points(materials, cell);
  Stiffness stiffness{0, 0};
  for (int node = 0; node < std::ssize(nodes); ++node) {
    const bool is_corner =
        std::ranges::all_of(nodes.place(node), [](double at) { return at == 0 || at == 1; });
    if (!is_corner && !curved && !graded) continue;
    const CellGeometry geometry = nodes.geometry(cell, node);
    if (!geometry.right_handed) refuse_fold(space.mesh, cell, nodes.position(cell, node));
    const double steepening = steepness(geometry) / steepness(centre);
    const Medium& medium = media[node];
    stiffness.speed = std::max(stiffness.speed, steepening * penalised_speed(medium, own));
    stiffness.include_losses(medium);
    stiffness.contrast = std::max(
        {stiffness.contrast, contrast(medium, own), std::abs(std::log(geometry.measure / centre.measure))});
  }
  return stiffness;
}

std::vector<double> hex_rates_from(const Space& space, std::size_t cell, std::vector<double> moments,
                                   bool responding) {
  const Shape& shape = space.shape(cell);
  const PointPhysics physics = physics_of(shape.equation, shape.dim);
  const double measure = space.measures[cell] * std::pow(space.scales.length, shape.dim);
  const PointMedia media = responding ? space.stepped_at_points(space.model.materials, cell) : PointMedia{};
  for (int node = 0; node < shape.nodes; ++node) {
    double* values = &moments[std::size_t{1} * node * shape.fields];
    if (std::all_of(values, values + shape.fields, [](double value) { return value == 0; })) continue;
    PointState q{};
    std::copy_n(values, shape.fields, q.values);
    if (responding) {
      q = space.is_metal(cell)
              ? PointState{}
              : physics.respond(space.coefficients(media[node]).data(), shape.anisotropic, q);
    }
    const double mass =
        space.rule(cell).matrices().weights[node] * space.rule(cell).inside().geometry(cell, node).measure;
    std::copy_n((measure / mass * q).values, shape.fields, values);
  }
  return moments;
}

}  // namespace dgwave
