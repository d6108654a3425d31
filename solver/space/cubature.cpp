#include "solver/space/cubature.hpp"

#include <map>

#include "solver/pml/stretch.hpp"

namespace dgwave {
namespace {

/// Whether its coefficients vary within it.
bool is_special(const Discretisation& d, std::size_t cell) {
  return d.mesh.is_curved(cell) || d.media.is_graded(cell);
}

/// The row of a uniform cell's material, which has its response.
const double* uniform_material(const Discretisation& d, std::size_t cell) {
  return &d.problem.op.material_table[std::size_t{d.assignment.material(cell)} * d.shape().coefficients];
}

/// A graded or curved cell at one point, scaled.
struct Sample {
  CellGeometry geometry;  // whose measure is j
  Medium medium;
};

Sample sample(const Discretisation& d, const std::vector<Material>& materials, std::size_t cell,
              std::size_t point) {
  const CellSampler& inside = d.rule.value().inside();
  const Point position = inside.position(cell, point);
  Sample found{inside.geometry(cell, point), d.scales.of(d.media.at(materials, cell, position))};
  found.geometry.measure /= d.problem.op.measures[cell] * std::pow(d.scales.length, d.mesh.dim);
  return found;
}

/// j g_f, scaled.
Point metric_on_face(const Discretisation& d, std::size_t cell, int face, std::size_t point) {
  const CellRule& rule = d.rule.value();
  const CellGeometry geometry =
      rule.on_faces().geometry(cell, face * rule.matrices().face_weights.size() + point);
  return geometry.measure / (d.problem.op.measures[cell] * std::pow(d.scales.length, d.mesh.dim - 1)) *
         geometry.gradients[face];
}

/// The faces' penalty goes with their area and with the impedance in the couplings, over the mass at a point.
Stiffness stiffness_of(const Discretisation& d, const std::vector<Material>& materials, std::size_t cell) {
  const PointCounts counts = d.rule.value().matrices().counts();
  const Medium own = d.scales.of(d.medium(cell));
  const bool right_handed = cell_geometry(d.mesh, cell).right_handed;
  Stiffness stiffness{0, 0};
  for (int point = 0; point < counts.points; ++point) {
    const auto [geometry, medium] = sample(d, materials, cell, point);
    if (geometry.right_handed != right_handed)
      refuse_fold(d.mesh, cell, d.rule.value().inside().position(cell, point));
    for (std::size_t wave = 0; wave < own.speeds.size() && own.speeds[wave] > 0; ++wave) {
      const double ratio = medium.inertia * medium.speeds[wave] / (own.inertia * own.speeds[wave]);
      stiffness.speed =
          std::max(stiffness.speed, medium.speeds[wave] * std::max(ratio, 1 / ratio) / geometry.measure);
    }
    stiffness.damping = std::max(stiffness.damping, medium.damping);
    stiffness.contrast = std::max(stiffness.contrast, contrast(medium, own));
  }
  double widening = 1;
  for (int face = 0; face <= d.mesh.dim && d.mesh.is_curved(cell); ++face) {
    for (int point = 0; point < counts.face_points; ++point)
      widening = std::max(
          widening, norm(metric_on_face(d, cell, face, point)) / norm(gradient_of(d.problem.op, cell, face)));
  }
  stiffness.speed *= widening;
  return stiffness;
}

BlockClass class_of(const Discretisation& d, std::size_t cell) {
  const int sides = d.pml.sides_of(cell);
  BlockClass of{BlockKind::pml, axes_of(sides), 0, 0};
  for (int side = 0; side < 6; ++side) {
    if ((sides >> side & 1) != 0 && d.pml_coefficients.decays[side] > 0) of.damped = 1;
  }
  if (!d.pml_coefficients.guide_decays.empty() && d.pml_coefficients.guide_decays[cell] > 0) of.damped = 1;
  if (d.model.materials[d.assignment.material(cell)].conducts_unevenly || d.medium(cell).damping > 0)
    of.damped = 1;
  if (is_special(d, cell) || of.damped != 0)
    of.kind = d.mesh.is_curved(cell) ? BlockKind::curved : BlockKind::graded;
  for (int face = 0; face <= d.mesh.dim; ++face) {
    if (const auto filter = d.curved_filters.find(link_to(cell, face)); filter != d.curved_filters.end())
      of.sections = std::max(of.sections, static_cast<int>(filter->second.sections));
  }
  return of;
}

/// Fills in one element's data.
class DataWriter {
 public:
  DataWriter(const Discretisation& d, const BlockClass& of, const ElementLayout& at, std::size_t cell,
             double* data)
      : d_(d), op_(d.problem.op), rule_(d.rule.value()), of_(of), at_(at), cell_(cell), data_(data) {}

  void write(const std::vector<Material>& materials) const {
    const Shape& shape = op_.shape;
    const std::size_t coupling = std::size_t{4} * shape.waves;
    if (of_.kind != BlockKind::curved) write_geometry(cell_geometry(d_.mesh, cell_), 1, 0, 1);
    for (int face = 0; face < shape.faces; ++face) {
      std::copy_n(&op_.coupling_table[op_.couplings[cell_ * shape.faces + face] * coupling], coupling,
                  data_ + at_.couplings + face * coupling);
      if (is_split(face)) split(face);
      if (of_.kind == BlockKind::curved) write_curved_face(face);
    }
    if (of_.kind == BlockKind::pml)
      std::copy_n(uniform_material(d_, cell_), shape.coefficients, data_ + at_.materials);
    for (int point = 0; point < rule_.matrices().counts().points; ++point) {
      if (of_.kind != BlockKind::pml) write_weights(materials, point);
    }
  }

 private:
  /// Only where every field is continuous.
  [[nodiscard]] bool is_split(int face) const {
    const std::size_t beyond = cell_of(op_.links[cell_ * op_.shape.faces + face]);
    return of_.stretches > 0 && beyond < op_.elements && d_.pml.sides_of(beyond) != 0 &&
           (d_.media.is_graded(cell_) ? d_.assignment.material(beyond) == d_.assignment.material(cell_)
                                      : !d_.media.is_graded(beyond) && d_.medium(beyond) == d_.medium(cell_));
  }

  /// The split penalty is weaker on a slanted face. These factors give the longest steps on Gmsh's meshes.
  void split(int face) const {
    const Shape& shape = op_.shape;
    const auto factor = [&](bool force) {
      if (shape.fed_fields > 1) return 1.2;
      return force == (shape.equation != Equation::maxwell_te) ? 1
                                                               : 1.4;  // a lone field has the full penalty
    };
    data_[at_.splits + face] = 1;
    for (int wave = 0; wave < shape.waves; ++wave) {
      double* coupling = data_ + at_.couplings + 4 * (face * shape.waves + wave);
      coupling[1] *= factor(false);
      coupling[2] *= factor(true);
    }
  }

  [[nodiscard]] const double* own_material() const {
    return &op_.material_table[std::size_t{op_.materials[cell_]} * op_.shape.coefficients];
  }

  void write_weights(const std::vector<Material>& materials, int point) const {
    const int dim = d_.mesh.dim;
    const int points = rule_.matrices().counts().points;
    const auto [geometry, medium] = sample(d_, materials, cell_, point);
    const std::vector<double> row = d_.traits.coefficients(medium, dim);
    const int responses = physics_of(d_.model.equation, dim).responses;
    const double weight = rule_.matrices().weights[point] * op_.measures[cell_];
    for (int i = 0; i < 2 * responses; ++i) {
      data_[at_.materials + i * points + point] =
          i < responses ? (d_.is_perfect(cell_) ? 0 : row[i] / geometry.measure)
                        : weight * (geometry.measure * row[i] - own_material()[i]);
    }
    if (of_.damped != 0 && !d_.is_perfect(cell_))
      data_[at_.decays + point] =
          medium.damping + d_.pml_coefficients.decay_at(d_.pml, cell_, rule_.inside().position(cell_, point));
    if (of_.kind == BlockKind::curved) write_geometry(geometry, geometry.measure, point, points);
  }

  void write_geometry(const CellGeometry& geometry, double volume, int point, int points) const {
    const int dim = d_.mesh.dim;
    const Stretch stretch = stretch_of(d_.mesh, d_.pml_coefficients.moves, cell_, geometry);
    for (int k = 0; k < of_.stretches; ++k)
      data_[at_.swellings + k * points + point] = stretch.swelling(k + 1);
    for (int term = 0; term < at_.terms; ++term) {
      for (int r = 0; r < dim; ++r) {
        const Point moved = stretch.moved(term, volume * d_.scales.length * geometry.gradients[1 + r]);
        for (int axis = 0; axis < dim; ++axis)
          data_[at_.term(term).metrics + (r * dim + axis) * points + point] = moved[axis];
      }
    }
  }

  void write_curved_face(int face) const {
    const int dim = d_.mesh.dim;
    const int count = rule_.matrices().counts().face_points;
    for (int point = 0; point < count; ++point) {
      const Point metric = metric_on_face(d_, cell_, face, point);
      const Stretch stretch = of_.stretches == 0
                                  ? Stretch()
                                  : stretch_of(d_.mesh, d_.pml_coefficients.moves, cell_,
                                               rule_.on_faces().geometry(cell_, face * count + point));
      for (int term = 0; term < at_.terms; ++term) {
        const Point moved = stretch.moved(term, metric);
        for (int axis = 0; axis < dim; ++axis)
          data_[at_.term(term).face_metrics + (face * dim + axis) * count + point] = moved[axis];
      }
    }
    if (of_.sections == 0) return;
    const auto found = d_.curved_filters.find(link_to(cell_, face));
    const WallFilter filter = found == d_.curved_filters.end() ? WallFilter{0, 0, 1} : found->second;
    data_[at_.impedances + face] = filter.impedance;
    std::copy_n(&d_.problem.walls.sections[std::size_t{filter.first_section} * section_values],
                filter.sections * section_values, &data_[at_.filters + face * of_.sections * section_values]);
  }

  const Discretisation& d_;
  const Operator& op_;
  const CellRule& rule_;
  BlockClass of_;
  ElementLayout at_;
  std::size_t cell_;
  double* data_;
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

std::vector<Stiffness> stiffness_of_rows(const Discretisation& d) {
  std::vector<Stiffness> rows(d.media.rows().size());
  const std::vector<Index>& cells = d.media.special_cells();
  const std::size_t count = d.model.materials.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Medium medium = d.scales.of(d.media.rows()[i]);
    if (!d.perfect_conductors[i]) rows[i] = {medium.speeds[0], medium.damping};
    if (!d.pml.empty()) rows[count + cells.size() + i] = rows[i];
  }
  with_materials(d.model, cells.size(), [&](std::size_t i, const std::vector<Material>& materials) {
    if (!d.is_perfect(cells[i])) rows[d.media.row(cells[i])] = stiffness_of(d, materials, cells[i]);
  });
  return rows;
}

Cubature assemble_cubature(const Discretisation& d) {
  if (d.media.rows().size() == d.model.materials.size()) return {};
  std::map<std::tuple<BlockKind, int, int, int>, std::vector<std::uint32_t>> classes;
  for (std::uint32_t cell = 0; cell < d.mesh.size(); ++cell) {
    if (!d.media.needs_cubature(cell)) continue;
    const BlockClass of = class_of(d, cell);
    classes[{of.kind, of.stretches, of.sections, of.damped}].push_back(cell);
  }
  Cubature cubature{d.rule.value().matrices(), d.pml_coefficients.shift, {}};
  for (auto& entry : classes) {
    const auto [kind, stretches, sections, damped] = entry.first;
    Block& group =
        cubature.groups.emplace_back(Block{{kind, stretches, sections, damped}, std::move(entry.second), {}});
    const ElementLayout at = cubature.layout_of(d.shape(), group);
    group.data.resize(group.elements.size() * at.data);
    with_materials(d.model, group.elements.size(),
                   [&](std::size_t member, const std::vector<Material>& materials) {
                     const std::size_t cell = group.elements[member];
                     DataWriter(d, group.of, at, cell, &group.data[member * at.data]).write(materials);
                   });
  }
  return cubature;
}

CellInverse::CellInverse(const Discretisation& d, std::size_t cell)
    : d_(d), physics_(physics_of(d.model.equation, d.mesh.dim)), material_(uniform_material(d, cell)) {
  for (std::size_t point = 0;
       is_special(d, cell) && !d.is_perfect(cell) && point < d.rule.value().inside().size(); ++point) {
    const auto [geometry, medium] = sample(d, d.model.materials, cell, point);
    volumes_.push_back(geometry.measure);
    for (const double value : d.traits.coefficients(medium, d.mesh.dim)) materials_.push_back(value);
  }
}

std::vector<double> CellInverse::rates(const std::vector<double>& moments, bool responding) const {
  const Shape& shape = d_.shape();
  const std::size_t fields = shape.fields;
  const bool ordinary = volumes_.empty();
  std::vector<double> values = times_fields(d_.element.inverse_mass(), moments, fields);
  if (!ordinary) values = times_fields(d_.rule.value().matrices().values, values, fields);
  for (std::size_t i = 0; i < values.size() / fields; ++i) {
    PointState q{};
    std::copy_n(&values[i * fields], fields, q.values);
    if (responding) q = physics_.respond(ordinary ? material_ : &materials_[i * shape.coefficients], q);
    std::copy_n((ordinary ? q : 1 / volumes_[i] * q).values, fields, &values[i * fields]);
  }
  return ordinary ? values : times_fields(d_.rule.value().matrices().projection, values, fields);
}

}  // namespace dgwave
