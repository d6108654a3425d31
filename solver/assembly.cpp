#include "solver/assembly.hpp"

#include <unordered_map>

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

 private:
  [[nodiscard]] double impedance(Index material, std::size_t wave) const {
    return media_[material].inertia * media_[material].speeds[wave];
  }

  template <class Beyond>
  Index row(Index material, Index beyond_code, const Beyond& beyond) {
    const auto [entry, added] = rows_.try_emplace(std::uint64_t{material} << 32 | beyond_code, rows_.size());
    for (std::size_t wave = 0; added && wave < media_[material].speeds.size(); ++wave) {
      append_coupling(table_, impedance(material, wave), beyond(wave));
    }
    return entry->second;
  }

  const std::vector<Medium>& media_;
  std::vector<double>& table_;
  std::unordered_map<std::uint64_t, Index> rows_;
};

/// Scaling by a power of two rounds nothing, so results do not depend on the choice.
double power_of_two_near(double value) { return std::ldexp(1.0, std::ilogb(value)); }

}  // namespace

void append_coupling(std::vector<double>& table, double z, double beyond) {
  const double by_force = z + beyond > 0 ? 1 / (z + beyond) : 0;
  const double by_flow = std::isinf(beyond) ? -1 : -beyond * by_force;
  table.insert(table.end(), {-z * by_force, -z * by_flow, by_force, by_flow});
}

Scales choose_scales(const Model& model, const Mesh& mesh, const Assignment& assignment) {
  const std::size_t typical = mesh.size() / 2;
  const Medium& medium = model.materials[assignment.material(typical)].medium;
  return {power_of_two_near(mean_edge(mesh, typical)), power_of_two_near(medium.speeds[0]),
          power_of_two_near(medium.inertia)};
}

Operator assemble(const Model& model, const Mesh& mesh, const Assignment& assignment,
                  const std::vector<bool>& perfect, const ReferenceElement& element, const Scales& scales) {
  Operator op;
  op.shape = make_shape(model.equation, mesh.dim, model.order, model.precision);
  op.matrices = element.matrices();
  op.elements = mesh.size();

  const EquationTraits traits = traits_of(model.equation, mesh.dim);
  std::vector<Medium> media;
  for (const Material& material : model.materials) {
    Medium& medium = media.emplace_back(material.medium);
    medium.inertia /= scales.inertia;
    for (double& speed : medium.speeds) speed /= scales.speed;
    medium.damping *= scales.time();
    std::vector<double> row = traits.coefficients(medium, mesh.dim);
    if (perfect[media.size() - 1])
      row[Maxwell::inverse_permittivity] = row[Maxwell::inverse_permeability] = row[Maxwell::damping] = 0;
    op.material_table.insert(op.material_table.end(), row.begin(), row.end());
  }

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
    op.measures.push_back(geometry.measure / unit_measure);
    const Index material = assignment.material(cell);
    op.materials.push_back(material);
    for (std::size_t face = 4 * cell; face <= 4 * cell + mesh.dim; ++face) {
      const Index wall = assignment.wall(face);
      const Index beyond = mesh.neighbours[face];
      const bool open = wall == no_index && !perfect[material] && !perfect[assignment.material(beyond / 4)];
      op.links.push_back(open ? beyond : link_to(op.elements, 0));
      op.couplings.push_back(open ? couplings.between(material, assignment.material(beyond / 4))
                                  : couplings.at_wall(material, wall == no_index
                                                                    ? Exterior::no_force
                                                                    : model.walls[wall].exterior));
    }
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
