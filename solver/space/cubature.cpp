#include "solver/space/cubature.hpp"

#include "solver/pml/stretch.hpp"
#include "solver/space/hexahedra.hpp"

namespace dgwave {
namespace {

/// Whether its coefficients vary within it.
bool is_special(const Space& space, std::size_t cell) {
  return space.mesh.is_curved(cell) || space.media.is_graded(cell);
}

/// The row of a uniform cell's material, which has its response.
const double* uniform_material(const Space& space, const Operator& op, std::size_t cell) {
  return &op.material_table[std::size_t{space.assignment.material(cell)} * space.shape(cell).coefficients];
}

/// Of a graded or curved cell at one point. Its measure is j.
CellGeometry geometry_at(const Space& space, std::size_t cell, std::size_t point) {
  CellGeometry geometry = space.rule(cell).inside().geometry(cell, point);
  geometry.measure /= space.measures[cell] * std::pow(space.scales.length, space.mesh.dim);
  return geometry;
}

/// j g_f, scaled.
Point metric_on_face(const Space& space, std::size_t cell, int face, std::size_t point) {
  const CellRule& rule = space.rule(cell);
  const CellGeometry geometry =
      rule.on_faces().geometry(cell, face * rule.matrices().face_weights.size() + point);
  return geometry.measure / (space.measures[cell] * std::pow(space.scales.length, space.mesh.dim - 1)) *
         geometry.gradients[face];
}

/// The faces' penalty goes with their area and with the impedance in the couplings, over the mass at a point.
Stiffness stiffness_of(const Space& space, const Operator& op, const std::vector<Material>& materials,
                       std::size_t cell) {
  const PointCounts counts = space.rule(cell).matrices().counts();
  const Medium own = space.stepped(cell);
  const bool right_handed = cell_geometry(space.mesh, cell).right_handed;
  const PointMedia media = space.stepped_at_points(materials, cell);
  Stiffness stiffness{0, 0};
  for (int point = 0; point < counts.points; ++point) {
    const CellGeometry geometry = geometry_at(space, cell, point);
    const Medium& medium = media[point];
    if (geometry.right_handed != right_handed)
      refuse_fold(space.mesh, cell, space.rule(cell).inside().position(cell, point));
    stiffness.speed = std::max(stiffness.speed, penalised_speed(medium, own) / geometry.measure);
    stiffness.include_losses(medium);
    stiffness.contrast = std::max(stiffness.contrast, contrast(medium, own));
  }
  double widening = 1;
  for (int face = 0; face < space.mesh.face_count(cell) && space.mesh.is_curved(cell); ++face) {
    for (int point = 0; point < counts.face_points; ++point)
      widening = std::max(widening,
                          norm(metric_on_face(space, cell, face, point)) / norm(gradient_of(op, cell, face)));
  }
  stiffness.speed *= widening;
  return stiffness;
}

/// Whether its rows of the material table have a loss, anywhere.
bool has_pointwise_loss(const Space& space, Index material) {
  if (!space.fits.has_memory(material) && space.model.materials[material].conducts_unevenly) return true;
  const std::vector<double> row = space.coefficients(space.stepped_row(material));
  const auto losses = std::span(row).subspan(std::size_t{2} * space.bases.front().shape.responses);
  return std::ranges::any_of(losses, [](double each) { return each != 0; });
}

BlockClass class_of(const Space& space, const PmlCoefficients& pml, const CurvedFilters& filters,
                    std::size_t cell, bool lossy) {
  BlockClass of{BlockKind::pml, axes_of(space.pml.sides_of(cell)), 0,
                lossy || pml.damps(space.pml, cell) ? 1 : 0};
  if (is_special(space, cell) || of.damped != 0)
    of.kind = space.mesh.is_curved(cell) ? BlockKind::curved : BlockKind::graded;
  for (int face = 0; face < space.mesh.face_count(cell); ++face) {
    if (const auto filter = filters.find(link_to(cell, face)); filter != filters.end())
      of.sections = std::max(of.sections, static_cast<int>(filter->second.sections));
  }
  return of;
}

/// Fills in one element's data.
struct DataWriter {
  const Space& space;
  const Problem& problem;
  const PmlCoefficients& pml;
  const CurvedFilters& filters;
  const BlockClass& of;
  const ElementLayout& at;
  std::size_t cell;
  double* data;
  const Operator& op = problem.op;
  const Shape& shape = space.shape(cell);
  const CellRule& rule = space.rule(cell);

  void write(const std::vector<Material>& materials) const {
    const std::size_t coupling = std::size_t{4} * shape.waves;
    if (of.kind != BlockKind::curved) write_geometry(cell_geometry(space.mesh, cell), 1, 0, 1);
    for (int face = 0; face < shape.faces; ++face) {
      std::copy_n(&op.coupling_table[op.couplings[cell * op.faces + face] * coupling], coupling,
                  data + at.couplings + face * coupling);
      if (is_split(face)) split(face);
      if (of.kind == BlockKind::curved) write_curved_face(face);
    }
    if (of.kind == BlockKind::pml)
      std::copy_n(uniform_material(space, op, cell), shape.coefficients, data + at.materials);
    if (of.kind == BlockKind::pml) return;
    const PointMedia media = space.stepped_at_points(materials, cell);
    for (int point = 0; point < rule.matrices().counts().points; ++point) write_weights(media[point], point);
  }

  /// Only where every field is continuous.
  [[nodiscard]] bool is_split(int face) const {
    const std::size_t beyond = cell_of(op.links[cell * op.faces + face]);
    return of.stretches > 0 && beyond < op.elements && !space.shape(beyond).is_hex() &&
           space.pml.sides_of(beyond) != 0 &&
           (space.media.is_graded(cell)
                ? space.assignment.material(beyond) == space.assignment.material(cell) &&
                      contrast(space.medium(beyond), space.medium(cell)) < 1
                : !space.media.is_graded(beyond) && space.medium(beyond) == space.medium(cell));
  }

  /// The split penalty is weaker on a slanted face. These factors give the longest steps on Gmsh's meshes.
  void split(int face) const {
    const auto factor = [&](bool force) {
      if (shape.fed_fields > 1) return 1.2;
      return force == (shape.equation != Equation::maxwell_te) ? 1
                                                               : 1.4;  // a lone field has the full penalty
    };
    data[at.splits + face] = 1;
    for (int wave = 0; wave < shape.waves; ++wave) {
      double* coupling = data + at.couplings + 4 * (face * shape.waves + wave);
      coupling[1] *= factor(false);
      coupling[2] *= factor(true);
    }
  }

  void write_weights(const Medium& medium, int point) const {
    const int points = rule.matrices().counts().points;
    const CellGeometry geometry = geometry_at(space, cell, point);
    const std::vector<double> row = space.coefficients(medium);
    const double* own = &op.material_table[std::size_t{op.materials[cell]} * shape.coefficients];
    const int responses = shape.responses;
    const double weight = rule.matrices().weights[point] * op.measures[cell];
    for (int i = 0; i < 2 * responses; ++i) {
      data[at.materials + i * points + point] = i < responses
                                                    ? (space.is_metal(cell) ? 0 : row[i] / geometry.measure)
                                                    : weight * (geometry.measure * row[i] - own[i]);
    }
    if (of.damped != 0 && !space.is_metal(cell)) {
      for (int i = 2 * responses; i < shape.coefficients; ++i)
        data[at.materials + i * points + point] = row[i];
      data[at.decays + point] = pml.decay_at(space.pml, cell, rule.inside().position(cell, point));
    }
    if (of.kind == BlockKind::curved) write_geometry(geometry, geometry.measure, point, points);
  }

  void write_geometry(const CellGeometry& geometry, double volume, int point, int points) const {
    const int dim = space.mesh.dim;
    const Stretch stretch = stretch_of(space.mesh, pml.moves, cell, geometry);
    for (int k = 0; k < of.stretches; ++k) data[at.swellings + k * points + point] = stretch.swelling(k + 1);
    for (int term = 0; term < at.terms; ++term) {
      for (int r = 0; r < dim; ++r) {
        const Point moved = stretch.moved(term, volume * space.scales.length * geometry.gradients[1 + r]);
        for (int axis = 0; axis < dim; ++axis)
          data[at.term(term).metrics + (r * dim + axis) * points + point] = moved[axis];
      }
    }
  }

  void write_curved_face(int face) const {
    const int dim = space.mesh.dim;
    const int count = rule.matrices().counts().face_points;
    for (int point = 0; point < count; ++point) {
      const Point metric = metric_on_face(space, cell, face, point);
      const Stretch stretch =
          of.stretches == 0
              ? Stretch()
              : stretch_of(space.mesh, pml.moves, cell, rule.on_faces().geometry(cell, face * count + point));
      for (int term = 0; term < at.terms; ++term) {
        const Point moved = stretch.moved(term, metric);
        for (int axis = 0; axis < dim; ++axis)
          data[at.term(term).face_metrics + (face * dim + axis) * count + point] = moved[axis];
      }
    }
    if (of.sections == 0) return;
    const auto found = filters.find(link_to(cell, face));
    const WallFilter filter = found == filters.end() ? WallFilter{0, 0, 1} : found->second;
    data[at.impedances + face] = filter.impedance;
    std::copy_n(&problem.walls.sections[std::size_t{filter.first_section} * section_values],
                filter.sections * section_values, &data[at.filters + face * of.sections * section_values]);
  }
};

/// `matrix` is row-major, and `values` are [column][field].
std::vector<double> times_fields(const std::vector<double>& matrix, const std::vector<double>& values,
                                 std::size_t fields) {
  const std::size_t columns = values.size() / fields;
  std::vector<double> product(matrix.size() / columns * fields);
  for (std::size_t row = 0, at = 0; at < matrix.size(); ++row) {
    for (std::size_t column = 0; column < columns; ++column, ++at) {
      for (std::size_t i = 0; i < fields; ++i)
        product[row * fields + i] += matrix[at] * values[column * fields + i];
    }
  }
  return product;
}

}  // namespace

std::vector<Stiffness> stiffness_of_rows(const Space& space, const Operator& op) {
  std::vector<Stiffness> rows(space.media.rows().size());
  const std::vector<Index>& cells = space.media.special_cells();
  const std::size_t count = space.model.materials.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (!space.fits.is_metal(static_cast<Index>(i))) {
      const Medium medium = space.stepped_row(i);
      rows[i].speed = medium.speeds[0];
      rows[i].include_losses(medium);
    }
    if (!space.pml.empty()) rows[count + cells.size() + i] = rows[i];
  }
  with_materials(space.model, cells.size(), [&](std::size_t i, const std::vector<Material>& materials) {
    if (!space.is_metal(cells[i]))
      rows[space.media.row(cells[i])] = space.shape(cells[i]).is_hex()
                                            ? hex_stiffness(space, materials, cells[i])
                                            : stiffness_of(space, op, materials, cells[i]);
  });
  for (std::size_t i = 0; i < rows.size() && space.model.equation == Equation::elastic; ++i)
    rows[i].hex_factor = hex_rate_factor(space.media.rows()[i].speeds[1] / space.media.rows()[i].speeds[0]);
  return rows;
}

std::vector<Block> cubature_blocks(const Space& space, const PmlCoefficients& pml,
                                   const CurvedFilters& filters) {
  std::vector<bool> lossy(space.model.materials.size());
  for (Index material = 0; material < lossy.size(); ++material)
    lossy[material] = has_pointwise_loss(space, material);
  return grouped_into_blocks(space.mesh.size(), [&](std::uint32_t cell) -> std::optional<Block> {
    if (!space.media.needs_cubature(cell)) return std::nullopt;
    return Block{space.types[cell],
                 class_of(space, pml, filters, cell, lossy[space.assignment.material(cell)])};
  });
}

std::vector<double> cubature_data(const Space& space, const Problem& problem, const PmlCoefficients& pml,
                                  const CurvedFilters& filters, const Block& block,
                                  const std::vector<Index>& cells) {
  const ElementLayout at = problem.layout_of(block);
  std::vector<double> data(cells.size() * at.data);
  with_materials(space.model, cells.size(), [&](std::size_t member, const std::vector<Material>& materials) {
    DataWriter{space, problem, pml, filters, block.of, at, cells[member], &data[member * at.data]}.write(
        materials);
  });
  return data;
}

CellInverse::CellInverse(const Space& space, const Operator& op, std::size_t cell)
    : space_(space),
      cell_(cell),
      physics_(physics_of(space.model.equation, space.mesh.dim)),
      material_(uniform_material(space, op, cell)) {
  if (space.shape(cell).is_hex() || !is_special(space, cell) || space.is_metal(cell)) return;
  const PointMedia media = space.stepped_at_points(space.model.materials, cell);
  for (std::size_t point = 0; point < space.rule(cell).inside().size(); ++point) {
    volumes_.push_back(geometry_at(space, cell, point).measure);
    for (const double value : space.coefficients(media[point])) materials_.push_back(value);
  }
}

std::vector<double> CellInverse::rates(const std::vector<double>& moments, bool responding) const {
  const Shape& shape = space_.shape(cell_);
  if (shape.is_hex()) return hex_rates_from(space_, cell_, moments, responding);
  const std::size_t fields = shape.fields;
  const bool ordinary = volumes_.empty();
  std::vector<double> values = times_fields(space_.element(cell_).inverse_mass(), moments, fields);
  if (!ordinary) values = times_fields(space_.rule(cell_).matrices().values, values, fields);
  for (std::size_t i = 0; i < values.size() / fields; ++i) {
    PointState q{};
    std::copy_n(&values[i * fields], fields, q.values);
    if (responding)
      q = physics_.respond(ordinary ? material_ : &materials_[i * shape.coefficients], shape.anisotropic, q);
    std::copy_n((ordinary ? q : 1 / volumes_[i] * q).values, fields, &values[i * fields]);
  }
  return ordinary ? values : times_fields(space_.rule(cell_).matrices().projection, values, fields);
}

}  // namespace dgwave
