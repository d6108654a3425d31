#include "solver/space/assembly.hpp"

#include <unordered_map>

#include "solver/discretisation.hpp"

namespace dgwave {
namespace {

/// The distinct pairs of a material and what lies beyond its face.
class CouplingTable {
 public:
  CouplingTable(const std::vector<Medium>& media, std::vector<double>& table)
      : media_(media), table_(table) {}

  Index between(Index material, Index other) {
    return row(material, other, [&](std::size_t wave) { return impedance(other, wave); });
  }

  Index at_wall(Index material, Exterior exterior) {
    return row(material, no_index - static_cast<Index>(exterior), [&](std::size_t wave) {
      return exterior == Exterior::no_flow   ? HUGE_VAL
             : exterior == Exterior::matched ? impedance(material, wave)
                                             : 0;
    });
  }

  /// A row of its own, for a wall that matches another medium than the cell's.
  Index matching(Index material, const Medium& other) {
    for (std::size_t wave = 0; wave < other.speeds.size(); ++wave)
      append_coupling(table_, impedance(material, wave), other.inertia * other.speeds[wave]);
    return count_++;
  }

 private:
  [[nodiscard]] double impedance(Index material, std::size_t wave) const {
    return media_[material].inertia * media_[material].speeds[wave];
  }

  template <class Beyond>
  Index row(Index material, Index beyond_code, const Beyond& beyond) {
    const auto [entry, added] = rows_.try_emplace(std::uint64_t{material} << 32 | beyond_code, count_);
    if (added) ++count_;
    for (std::size_t wave = 0; added && wave < media_[material].speeds.size(); ++wave) {
      append_coupling(table_, impedance(material, wave), beyond(wave));
    }
    return entry->second;
  }

  const std::vector<Medium>& media_;
  std::vector<double>& table_;
  std::unordered_map<std::uint64_t, Index> rows_;
  Index count_ = 0;
};

/// Scaling by a power of two rounds nothing, so results do not depend on the choice.
double power_of_two_near(double value) { return std::ldexp(1.0, std::ilogb(value)); }

void append_material(const Discretisation& d, const Medium& medium, bool responds, Operator& op) {
  std::vector<double> row = d.traits.coefficients(medium, d.mesh.dim);
  if (!responds) std::fill_n(row.begin(), physics_of(d.model.equation, d.mesh.dim).responses, 0);
  if (!responds && medium.damping > 0) row[Maxwell::damping] = 0;
  op.material_table.insert(op.material_table.end(), row.begin(), row.end());
}

void append_faces(const Discretisation& d, std::size_t cell, CouplingTable& couplings, Operator& op) {
  const auto medium_of = [&](std::size_t of) {
    return d.media.is_graded(of) ? d.media.row(of) : d.assignment.material(of);
  };
  for (const Index face : d.mesh.faces_of(cell)) {
    const Index wall = d.assignment.wall(face);
    const Index beyond = d.mesh.neighbours[face];
    const bool open = wall == no_index && !d.is_perfect(cell) && !d.is_perfect(cell_of(beyond));
    const Exterior exterior = wall == no_index ? Exterior::no_force : d.model.walls[wall].exterior;
    op.links.push_back(open ? beyond : link_to(op.elements, 0));
    if (open) {
      op.couplings.push_back(couplings.between(medium_of(cell), medium_of(cell_of(beyond))));
    } else if (exterior == Exterior::matched && d.media.is_graded(cell)) {
      const Point near =
          face_centre(d.mesh, face) + 1e-6 * (cell_centre(d.mesh, cell) - face_centre(d.mesh, face));
      op.couplings.push_back(
          couplings.matching(medium_of(cell), d.scales.of(d.media.at(d.model.materials, cell, near))));
    } else {
      op.couplings.push_back(couplings.at_wall(medium_of(cell), exterior));
    }
  }
}

}  // namespace

void append_coupling(std::vector<double>& table, double z, double beyond) {
  const double by_force = z + beyond > 0 ? 1 / (z + beyond) : 0;
  const double by_flow = std::isinf(beyond) ? -1 : -beyond * by_force;
  table.insert(table.end(), {-z * by_force, -z * by_flow, by_force, by_flow});
}

Scales choose_scales(const Mesh& mesh, const Media& media) {
  const std::size_t typical = mesh.size() / 2;
  const Medium& medium = media.of_cell(typical);
  return {power_of_two_near(mean_edge(mesh, typical)), power_of_two_near(medium.speeds[0]),
          power_of_two_near(medium.inertia)};
}

Operator assemble(const Discretisation& d) {
  const Mesh& mesh = d.mesh;
  const Scales& scales = d.scales;
  Operator op;
  op.shape = make_shape(d.model.equation, mesh.dim, d.model.order, d.model.precision);
  op.matrices = d.element.matrices();
  op.elements = mesh.size();

  std::vector<Medium> media;
  for (const Medium& medium : d.media.rows()) media.push_back(scales.of(medium));
  for (std::size_t i = 0; i < media.size(); ++i)
    append_material(d, media[i], i < d.model.materials.size() && !d.perfect_conductors[i], op);

  CouplingTable couplings(media, op.coupling_table);
  const double unit_measure = std::pow(scales.length, mesh.dim);
  op.gradients.reserve(op.elements * mesh.dim * mesh.dim);
  op.links.reserve(op.elements * op.shape.faces);
  op.couplings.reserve(op.elements * op.shape.faces);
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const CellGeometry geometry = cell_geometry(mesh, cell);
    for (int vertex = 1; vertex <= mesh.dim; ++vertex) {
      for (int axis = 0; axis < mesh.dim; ++axis)
        op.gradients.push_back(geometry.gradients[vertex][axis] * scales.length);
    }
    op.measures.push_back((mesh.is_curved(cell) ? d.rule.value().measure(cell) : geometry.measure) /
                          unit_measure);
    op.materials.push_back(d.media.row(cell));
    append_faces(d, cell, couplings, op);
  }
  return op;
}

Point gradient_of(const Operator& op, std::size_t element, int vertex) {
  const int dim = op.shape.dim;
  Point gradient{};
  for (int row = 0; row < dim; ++row) {
    const double weight = vertex == 0 ? -1 : vertex == row + 1 ? 1 : 0;
    for (int axis = 0; axis < dim; ++axis)
      gradient[axis] += weight * op.gradients[(element * dim + row) * dim + axis];
  }
  return gradient;
}

}  // namespace dgwave
