#include "solver/space/operator.hpp"

#include <unordered_map>

#include <numbers>
#include "mesh/hexahedra.hpp"
#include "mesh/mortars.hpp"
#include "solver/model/point_physics.hpp"

namespace dgwave {
namespace {

/// The distinct pairs of a material and what lies beyond its face.
class CouplingTable {
 public:
  CouplingTable(const std::vector<Medium>& media, const Penalties& between_hexahedra,
                std::vector<double>& table)
      : media_(media), penalties_(between_hexahedra), table_(table) {}

  /// With `hex`, both sides are hexahedra.
  Index between(Index material, Index other, bool hex) {
    return row(material, other, hex, [&](std::size_t wave) { return impedance(other, wave); });
  }

  Index at_wall(Index material, Exterior exterior, bool hex) {
    return row(material, no_index - static_cast<Index>(exterior), hex && exterior != Exterior::matched,
               [&](std::size_t wave) { return impedance_beyond(exterior, impedance(material, wave)); });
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
  Index row(Index material, Index beyond_code, bool hex, const Beyond& beyond) {
    const auto [entry, added] =
        rows_[hex ? 1 : 0].try_emplace(std::uint64_t{material} << 32 | beyond_code, count_);
    if (added) ++count_;
    for (std::size_t wave = 0; added && wave < media_[material].speeds.size(); ++wave) {
      append_coupling(table_, impedance(material, wave), beyond(wave), hex ? penalties_ : Penalties{});
    }
    return entry->second;
  }

  const std::vector<Medium>& media_;
  Penalties penalties_;
  std::vector<double>& table_;
  std::array<std::unordered_map<std::uint64_t, Index>, 2> rows_;
  Index count_ = 0;
};

void append_material(const Space& space, const Medium& medium, bool responds, Operator& op) {
  std::vector<double> row = space.coefficients(medium);
  const int responses = space.bases.front().shape.responses;
  // Only the part for the energy stays.
  for (int i = 0; i < std::ssize(row) && !responds; ++i) row[i] = i / responses == 1 ? row[i] : 0;
  op.material_table.insert(op.material_table.end(), row.begin(), row.end());
}

/// The medium with the mean impedances of a face that a jump may cross. Flows are continuous across it in a
/// solid, and in a fluid the force, which makes it the mean of the admittances.
Medium mean_on_face(const Space& space, Index face) {
  const std::size_t cell = cell_of(face);
  const Topology& topology = space.mesh.topology(cell);
  if (space.media.jump_in(cell)->layers > 2) {
    // Waves meet the layers' average, which the innermost point has best.
    const CellSampler& points = space.rule(cell).inside();
    std::size_t inmost = 0;
    for (std::size_t i = 1; i < points.size(); ++i)
      inmost = topology.depth(points.place(i)) > topology.depth(points.place(inmost)) ? i : inmost;
    return space.media_at_points(space.model.materials, cell)[inmost];
  }
  const MediumField field = space.media.field_in(space.model.materials, cell);
  const PointRule rule = gauss_rule(topology.shape, space.mesh.dim - 1, space.mesh.dim == 2 ? 40 : 8);
  Medium mean = space.medium(cell);
  const double power = mean.has_shear() ? 1 : -1;
  std::vector<double> sums(mean.speeds.size());
  for (std::size_t i = 0; i < rule.points.size(); ++i) {
    const Medium here = field(position_of(
        space.mesh, cell, between(topology.on_face(face_of(face), rule.points[i]), topology.centre, 1e-6)));
    for (std::size_t wave = 0; wave < sums.size(); ++wave)
      sums[wave] += rule.weights[i] * std::pow(here.inertia * here.speeds[wave], power);
  }
  for (std::size_t wave = 0; wave < sums.size(); ++wave)
    mean.speeds[wave] = std::pow(sums[wave], power) / mean.inertia;
  return mean;
}

/// What a wave meets that leaves head-on through a face, scaled. Where that depends on the frequency, it is
/// taken for the band's strongest part.
Medium matched_medium(const Space& space, Index face) {
  const std::size_t cell = cell_of(face);
  const Point centre = face_centre(space.mesh, face), inward = inward_at(space.mesh, face);
  const Medium given = space.media.jump_in(cell) != nullptr ? mean_on_face(space, face)
                       : space.media.is_graded(cell)
                           ? space.media.at(space.model.materials, cell,
                                            centre + 1e-6 * (cell_centre(space.mesh, cell) - centre))
                           : space.medium(cell);
  Medium medium = given.tensor.empty()
                      ? given
                      : Anisotropy(space.model.equation, space.mesh.dim).along(given, normalised(inward));
  const double omega =
      2 * std::numbers::pi * std::max(0.4 * space.band.high, (space.band.low + space.band.high) / 2.2);
  for (int wave = 0;
       wave < std::ssize(medium.speeds) && space.fits.has_memory(space.assignment.material(cell)); ++wave)
    medium.speeds[wave] *= given.index / std::sqrt(std::abs(given.compliance(wave, omega)));
  return space.scales.of(medium);
}

/// `mortars` has the pieces of each whole face.
void append_faces(const Space& space, std::size_t cell, const std::map<Index, std::vector<Index>>& mortars,
                  CouplingTable& couplings, Operator& op) {
  // The pieces of a face all couple as the first does.
  const auto medium_of = [&](Index face, Index beyond) {
    const std::size_t of = cell_of(mortars.contains(beyond) ? space.mesh.neighbours[beyond] : face);
    return space.media.is_graded(of) ? space.media.row(of) : space.assignment.material(of);
  };
  const bool hex = space.shape(cell).is_hex();
  for (const Index face : space.mesh.faces_of(cell)) {
    const Index wall = space.assignment.wall(face);
    const Index beyond = space.beyond(face);
    const bool open = beyond != no_index;
    const Exterior exterior = wall == no_index ? Exterior::no_force : space.model.walls[wall].exterior;
    op.links.push_back(open ? beyond : link_to(op.elements, 0));
    const bool whole = open && hex && !mortars.contains(face) && !mortars.contains(beyond);
    op.turns.push_back(static_cast<std::uint8_t>(whole ? turn_of(space.mesh, face) : 0));
    if (open) {
      op.couplings.push_back(couplings.between(medium_of(face, beyond), medium_of(beyond, face),
                                               hex && space.shape(cell_of(beyond)).is_hex()));
    } else if (exterior == Exterior::matched &&
               (space.media.is_graded(cell) || !space.medium(cell).tensor.empty() ||
                space.fits.has_memory(space.assignment.material(cell)))) {
      op.couplings.push_back(couplings.matching(medium_of(face, beyond), matched_medium(space, face)));
    } else {
      op.couplings.push_back(couplings.at_wall(medium_of(face, beyond), exterior, hex));
    }
  }
  op.links.resize((cell + 1) * op.faces, link_to(op.elements, 0));
  op.couplings.resize(op.links.size());
  op.turns.resize(op.links.size());
}

}  // namespace

void append_coupling(std::vector<double>& table, double z, double beyond, const Penalties& penalties) {
  const Coupling<double> plain = coupling_of(z, beyond);
  table.insert(table.end(), {plain.force_by_force, plain.force_by_flow * penalties.flow,
                             plain.flow_by_force * penalties.force, plain.flow_by_flow});
}

Operator assemble_operator(const Space& space) {
  const Mesh& mesh = space.mesh;
  const Scales& scales = space.scales;
  Operator op;
  op.dim = mesh.dim;
  for (const Basis& basis : space.bases) {
    op.shapes.push_back(basis.shape.cell);
    op.faces = std::max<std::size_t>(op.faces, basis.shape.faces);
  }
  op.types = space.types;
  op.measures = space.measures;
  op.elements = mesh.size();

  std::vector<Medium> media;
  media.reserve(space.media.rows().size());
  for (std::size_t row = 0; row < space.media.rows().size(); ++row) media.push_back(space.stepped_row(row));
  std::vector<bool> responds(media.size());
  for (Index i = 0; i < space.model.materials.size(); ++i) responds[i] = !space.fits.is_metal(i);
  for (const Index cell : space.media.special_cells())
    responds[space.media.row(cell)] = space.shape(cell).is_hex() && !space.is_metal(cell);
  for (std::size_t i = 0; i < media.size(); ++i) append_material(space, media[i], responds[i], op);
  CouplingTable couplings(media, hex_penalties(space.model.equation, mesh.dim), op.coupling_table);
  const std::map<Index, std::vector<Index>> mortars = mortars_of(mesh);
  op.gradients.resize(op.elements * mesh.dim * mesh.dim);
  for_cells(mesh, [&](std::size_t cell) {
    const CellGeometry geometry = cell_geometry(mesh, cell);
    for (int row = 0; row < mesh.dim; ++row) {
      const int face = space.shape(cell).is_hex() ? 2 * row : 1 + row;
      for (int axis = 0; axis < mesh.dim; ++axis)
        op.gradients[(cell * mesh.dim + row) * mesh.dim + axis] =
            geometry.gradients[face][axis] * scales.length;
    }
  });
  op.links.reserve(op.elements * op.faces);
  op.couplings.reserve(op.elements * op.faces);
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    op.materials.push_back(space.media.row(cell));
    append_faces(space, cell, mortars, couplings, op);
  }
  return op;
}

Point gradient_of(const Operator& op, std::size_t element, int face) {
  const bool hex = op.shape_of(element) == CellShape::hex;
  const int dim = static_cast<int>(op.dim);
  Point gradient{};
  for (int row = 0; row < dim; ++row) {
    const double weight = hex               ? (face / 2 != row ? 0 : 1 - 2 * (face % 2))
                          : face == 0       ? -1
                          : face == row + 1 ? 1
                                            : 0;
    for (int axis = 0; axis < dim; ++axis)
      gradient[axis] += weight * op.gradients[(element * dim + row) * dim + axis];
  }
  return gradient;
}

}  // namespace dgwave
