// A model made ready to step: everything that `check` reports and that `run` hands to a device.
#pragma once

#include "solver/element/cell_rule.hpp"
#include "solver/pml/arrangement.hpp"
#include "solver/pml/coefficients.hpp"
#include "solver/scene/band.hpp"
#include "solver/sources/incidence.hpp"
#include "solver/space/assembly.hpp"
#include "solver/space/spectral_bound.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

/// One column of the signal table.
struct Excitation {
  const Drive* drive;
  double delay = 0;
  double load_norm = 0;  // at least sqrt(2 x energy) of its loads, scaled

  /// Scaled to a peak of about one.
  [[nodiscard]] double at(double time) const { return drive->signal.at(time - delay) / unit(); }
  [[nodiscard]] double unit() const { return drive->analysis.peak > 1e-200 ? drive->analysis.peak : 1; }
};

/// How an impedance wall reflects in one material.
struct WallFit {
  double top = 0;  // of the band that it was fitted in, in Hz
  room::Rational reflection{};
  Index wall = no_index, material = no_index;
  std::optional<room::Target> target{};
};

/// The memory of an impedance wall's face: its rows of the sections, and the scaled impedance of its fluid.
struct WallFilter {
  std::uint32_t first_section, sections;
  double impedance;
};

/// What a resumed run keeps of the discretisation that it stopped in.
struct Continuation {
  Schedule schedule;
  std::size_t step = 0;              // reached, and not past the model's end
  double flow = 1;                   // of the Scales
  std::vector<WallFit> wall_fits{};  // their bands and reflections, which the walls' memory belongs to
  Levels levels{};
  double global_step = 0;  // with levels; else it is the schedule's stable one
  double first_end = 0;    // of the run as it was started
  std::optional<PmlCoefficients> pml{};
};

/// It refers to the model and the mesh, which must outlive it.
struct Discretisation {
  /// Refuses a model that cannot be solved on this mesh. It rearranges the mesh; see arrangement.hpp.
  Discretisation(const Model& the_model, Mesh& the_mesh, const Continuation* earlier = nullptr);
  Discretisation(const Discretisation&) = delete;
  Discretisation& operator=(const Discretisation&) = delete;

  [[nodiscard]] const Shape& shape() const { return problem.op.shape; }
  [[nodiscard]] const Medium& medium(std::size_t cell) const { return media.of_cell(cell); }
  [[nodiscard]] bool is_perfect(std::size_t cell) const {
    return perfect_conductors[assignment.material(cell)];
  }

  [[nodiscard]] Scene scene() const { return {model, mesh, pml, assignment, media}; }
  /// The equation's fields, then the displacement if the model asks for it.
  [[nodiscard]] std::vector<Field> recorded_fields() const;

  const Model& model;
  const Mesh& mesh;
  EquationTraits traits;
  std::vector<Warning> warnings;
  std::vector<Drive> drives;
  Arrangement arrangement;
  Locator locator;
  PmlRegion pml;
  Assignment assignment;
  Media media;
  ReferenceElement element;
  std::optional<CellRule> rule;  // where anything needs it
  Scales scales;
  /// The end that the run was started with, which the models of its materials are chosen for.
  double first_end;
  std::vector<bool> perfect_conductors;  // by material
  Resolution resolution;
  InitialBand initial_frequencies;
  Problem problem;
  SpectralBound limit{};
  /// The most that a wave's speed or impedance at a point of a graded or curved cell is off that at its
  /// centre.
  double unevenness = 1;
  std::vector<WallFit> wall_fits;
  std::map<std::uint32_t, WallFilter>
      curved_filters;  // by link: curved cells keep their walls' memory themselves
  PmlCoefficients pml_coefficients;
  double global_step = 0;          // the largest known to be stable for all elements
  double global_steps_a_step = 1;  // of the automatic ones, in one of the coarsest level
  Schedule schedule;               // of the coarsest level
  Incidence incidence;
  std::vector<double> unlit_shares;  // by receiver: how much of the plane waves its probe lacks
  std::vector<Excitation> excitations;
};

}  // namespace dgwave
