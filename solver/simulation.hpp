// A model made ready to step: everything that `check` reports and that `run` hands to a device.
#pragma once

#include "solver/observe/monitoring.hpp"
#include "solver/pml/arrangement.hpp"
#include "solver/totals.hpp"

namespace dgwave {

/// What a resumed run keeps of the simulation that it stopped in.
struct Continuation {
  TimePlan time;
  std::size_t step = 0;              // reached, and not past the model's end
  double flow = 1;                   // of the Sources
  double first_end = 0;              // of the run as it was started
  std::vector<WallFit> wall_fits{};  // their bands and reflections, which the walls' memory belongs to
  std::optional<PmlCoefficients> pml{};
  Orders orders{};         // else as the model gives them
  Orders point_degrees{};  // else the orders
  std::optional<FitPlan> fits{};
  bool point_samples = false;  // see Media
  bool total_field = false;    // see Incidence
};

/// It refers to the model and the mesh, which must outlive it. On a rank's part of a mesh, all ranks make
/// theirs together, and have the same plans and totals.
struct Simulation {
  PmlPlan pml_plan;
  std::unique_ptr<const Space> held_space;  // which stays where it is, since the sources refer to it
  const Space& space;
  Assembly assembly;
  Sources sources;
  TimePlan time;
  Observers observers;
  Totals totals;
  /// The end that the run was started with, which the models of its materials are chosen for.
  double first_end;
  std::vector<Warning> warnings;

  [[nodiscard]] const Problem& problem() const { return assembly.problem; }
};

Continuation continuation_of(const Simulation& simulation, std::size_t step);

/// Refuses a model that cannot be solved on this mesh. It rearranges the mesh; see arrangement.hpp.
/// With `as_outline`, its blocks get no data.
Simulation make_simulation(const Model& model, Mesh& mesh, const Continuation* earlier = nullptr,
                           bool as_outline = false);

/// `drives` are the model's. One thread at a time may call it.
Sources sources_of_shot(const Simulation& simulation, const std::vector<Drive>& drives, std::size_t shot);

/// Gives a simulation the steps of its next port's run, from the start or from where that stopped.
void plan_next_run(Simulation& simulation, const Continuation* earlier);

}  // namespace dgwave
