// The polynomials on each cell of a scene, in units that make their numbers of order one. Single precision
// then survives any size of domain, material or source; positions never reach the kernels at all.
#pragma once

#include "solver/element/cell_rule.hpp"
#include "solver/losses/fits.hpp"
#include "solver/model/point_physics.hpp"
#include "solver/scene/band.hpp"

namespace dgwave {

/// The SI value of each scaled unit. Fields and energies are also in units of the sources' `flow`.
struct Scales {
  double length = 1, speed = 1, inertia = 1;

  [[nodiscard]] double time() const { return length / speed; }
  [[nodiscard]] double impedance() const { return inertia * speed; }
  [[nodiscard]] double of(const Field& field) const { return field.is_force ? impedance() : 1; }
  [[nodiscard]] Medium of(Medium medium) const {
    medium.inertia /= inertia;
    for (double& each : medium.speeds) each /= speed;
    for (double* rate :
         {&medium.damping, &medium.memory.damping, &medium.memory.turning, &medium.memory.reach})
      *rate *= time();
    return medium;
  }
  [[nodiscard]] double energy(int dim) const { return inertia * std::pow(length, dim); }
};

/// What the cells of one type share.
struct Basis {
  Shape shape;
  std::shared_ptr<const ReferenceElement> element;
  std::optional<CellRule> rule;  // where anything needs it
};

struct PointMedia {
  std::vector<Medium> media;

  const Medium& operator[](std::size_t point) const { return media[media.size() > 1 ? point : 0]; }
};

/// The user's elements of one order, with sizes in wavelengths at 1 Hz.
struct OrderSummary {
  CellShape shape;
  int order;
  double share = 0;         // of the volume
  double typical_size = 0;  // for the slowest wave
  double small_size = 0;  // of the median element for its fastest wave, which is the one with the least error
};

struct Space : Scene {
  Locator locator;
  Scales scales;
  MediaFits fits;
  Resolution resolution;
  InitialBand initial_frequencies;
  std::vector<Basis> bases;                     // [type], simplices first, each by ascending order
  std::vector<std::uint8_t> types;              // [cell]
  Orders point_degrees;                         // [cell], the highest that a source or a receiver uses
  std::vector<OrderSummary> order_summaries{};  // of the whole
  std::vector<std::size_t> node_starts{};       // [cell + 1]
  std::vector<double> measures{};               // [cell], scaled

  [[nodiscard]] const Shape& shape(std::size_t cell) const { return bases[types[cell]].shape; }
  [[nodiscard]] const ReferenceElement& element(std::size_t cell) const {
    return *bases[types[cell]].element;
  }
  [[nodiscard]] const CellRule& rule(std::size_t cell) const { return bases[types[cell]].rule.value(); }
  [[nodiscard]] std::size_t nodes() const { return node_starts.back(); }
  /// In the array of fields.
  [[nodiscard]] std::size_t first_value(std::size_t cell) const { return node_starts[cell] * fields(); }
  [[nodiscard]] int highest_order() const {
    return std::ranges::max_element(bases, {}, [](const Basis& each) { return each.shape.order; })
        ->shape.order;
  }
  [[nodiscard]] bool has_hexahedra() const { return bases.back().shape.is_hex(); }
  [[nodiscard]] double unit_of(int field) const { return scales.of(traits.fields[field]); }
  [[nodiscard]] PointState scaled(PointState state) const {
    for (int field = 0; field < fields(); ++field) state[field] /= unit_of(field);
    return state;
  }

  /// The state whose forces, or else whose flows, are a vector's components. A stress is no vector.
  [[nodiscard]] PointState state_of(const Point& vector, bool as_force) const {
    PointState state{};
    for (int i = 0; i < fields(); ++i) {
      if (traits.fields[i].is_force == as_force) state[i] = vector[traits.fields[i].component];
    }
    return state;
  }
  [[nodiscard]] bool is_metal(std::size_t cell) const { return fits.is_metal(assignment.material(cell)); }
  /// Scaled, and as the operator has it.
  [[nodiscard]] Medium stepped(std::size_t cell, Medium given) const {
    return scales.of(fits.stepped(assignment.material(cell), std::move(given)));
  }
  [[nodiscard]] Medium stepped(std::size_t cell) const { return stepped(cell, medium(cell)); }
  [[nodiscard]] Medium stepped_row(std::size_t row) const {
    return scales.of(fits.stepped(media.material_of_row(row), media.rows()[row]));
  }
  /// At the points of a cell's rule, from the model's materials or a copy of them. A node on a face takes the
  /// medium on its own side of it.
  [[nodiscard]] std::vector<Medium> media_at_points(const std::vector<Material>& materials,
                                                    std::size_t cell) const;
  /// The same as they are stepped. A uniform cell has just one.
  [[nodiscard]] PointMedia stepped_at_points(const std::vector<Material>& materials, std::size_t cell) const;
  /// A row of the material table.
  [[nodiscard]] std::vector<double> coefficients(const Medium& stepped) const;
  /// The face that waves pass to; no_index at a wall or a metal.
  [[nodiscard]] Index beyond(Index face) const {
    const bool open = assignment.wall(face) == no_index && !is_metal(cell_of(face)) &&
                      !is_metal(cell_of(mesh.neighbours[face]));
    return open ? mesh.neighbours[face] : no_index;
  }
  /// [cell]: whether waves come to it from `cells`, over the faces that they may cross.
  [[nodiscard]] std::vector<bool> reached_from(std::vector<Index> cells,
                                               const std::function<bool(Index face)>& may_enter) const;
  /// The same from the open boundaries.
  [[nodiscard]] std::vector<bool> reached_from_outside(
      const std::function<bool(Index face)>& may_enter) const;
};

/// A resumed run has its `earlier` fits. Refuses cracks, and boundary faces without a condition.
Space make_space(Scene scene, const Orders& orders, const Orders& point_degrees,
                 const std::optional<FitPlan>& earlier, std::vector<Warning>& warnings);

/// What a part of the mesh needs to know of the whole's space, as plain values.
struct SpacePlan {
  std::vector<Point> periods;
  PmlExtent pml;
  bool point_samples;
  LossBand band;
  std::vector<bool> opaque;  // [material]
  Scales scales;
  FitPlan fits;
  bool has_moments;
  struct {
    Resolution resolution;
    InitialBand initial;
    std::vector<OrderSummary> summaries;
  } whole;
  std::vector<Shape> shapes{};        // [type]
  std::vector<bool> have_rules{};     // [type]
  std::vector<std::uint8_t> types{};  // [cell of the part]
  Orders point_degrees{};             // likewise
};

SpacePlan plan_of_space(const Space& whole, const std::vector<Index>& cells);
/// Its cells are just what they are in the whole.
Space make_space(const Model& model, const Mesh& part, const SpacePlan& plan);

}  // namespace dgwave
