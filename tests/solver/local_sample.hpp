// Small cases with several levels, and what a few of their steps give.
#pragma once

#include <random>

#include "core/error.hpp"
#include "kernels/subproblems/coupled.hpp"
#include "mesh/box.hpp"
#include "solver/discretisation.hpp"
#include "solver/time/stepper.hpp"

namespace dgwave {

/// A bar whose cells shrink towards xmin. With `lined`, its walls have memory; else it ends in a PML.
struct LocalSample {
  LocalSample(const Shape& shape, bool lined) {
    const std::size_t cells = shape.dim == 2 ? 14 : 8;
    RawMesh raw =
        box_mesh({shape.dim, {}, {1, 0.2, shape.dim == 3 ? 0.2 : 0}, {cells, shape.dim == 2 ? 2U : 1U, 1}});
    for (Point& vertex : raw.vertices) vertex[0] = (std::pow(30, vertex[0]) - 1) / 29;
    mesh = build_mesh(std::move(raw));
    model.equation = shape.equation;
    model.order = shape.order;
    model.precision = shape.precision;
    model.end = 10;
    model.local = Local::on;
    model.materials = {{default_group, {1, std::vector<double>(shape.waves, 1)}}};
    model.walls = {{default_group, "", Exterior::no_flow}};
    if (lined) {
      model.walls[0].surface = room::Porous{20, 0.3, 0};
    } else {
      model.pml = Pml{0.5, {0}};
      model.walls.push_back({behind_pml, "", Exterior::matched});
    }
    for (const double x : {0.01, 0.2, 0.9})
      model.receivers.push_back({"", "", {x, 0.07, shape.dim == 3 ? 0.12 : 0}});
    model.spectra = {0.01};
  }

  Mesh mesh;
  Model model;
};

/// From seeded noise: the fields and the stores after one step in place and one to the side, then the
/// records.
inline std::vector<std::vector<double>> local_answers(const Discretisation& d, const Device& device) {
  Problem problem = d.problem;
  problem.states = 3;
  Tuning first_plan;
  first_plan.search = false;
  const Prepared prepared = prepare_levels(device, problem, first_plan);
  Backend& backend = *prepared.backend;
  std::mt19937 random(1);
  std::vector<double> fields(problem.op.values());
  for (double& value : fields) value = std::normal_distribution()(random);
  backend.upload(0, 0, fields);
  backend.begin(std::vector<double>(problem.monitors.phases(), 0.5), 1);
  const LocalTimeStepper stepper(problem.levels, Polynomial::longest);
  const double dt = d.schedule.stable_step / d.scales.time();
  stepper.step(backend, 0, 0, 1, dt, 0);
  stepper.step(backend, 0, 2, 1, dt / 2, 0);
  backend.record_probes(2);
  backend.record_energy(2);
  backend.monitor(2, 0);
  const Records records = backend.collect();
  backend.download(2, 0, fields);
  std::vector<std::vector<double>> answers{fields, records.samples, records.energies};
  for (const Store store : all_stores)
    backend.download_store(store, 2, answers.emplace_back(problem.store_values(store)));
  return answers;
}

/// The largest, relative to each answer's size.
inline double local_difference(const Shape& shape, bool lined, const Device& device) {
  LocalSample sample(shape, lined);
  const Discretisation d(sample.model, sample.mesh);
  if (d.problem.levels.count() < 3) fail("the sample has only {} levels", d.problem.levels.count());
  const auto expected = local_answers(d, *open_device("reference", {}));
  const auto found = local_answers(d, device);
  double worst = 0;
  for (std::size_t i = 0; i < expected.size(); ++i)
    worst = std::max(worst, relative_difference(found[i], expected[i]));
  return worst;
}

}  // namespace dgwave
