// Small cases with several levels, and what a few of their steps give.
#pragma once

#include <random>

#include "core/error.hpp"
#include "kernels/subproblems/coupled.hpp"
#include "mesh/box.hpp"
#include "solver/simulation.hpp"
#include "solver/time/stepper.hpp"

namespace dgwave {

/// A bar whose cells shrink towards xmin. With `lined`, its walls have memory; else it ends in a PML. Every
/// third cell has the other order. In TE the medium has memory.
struct LocalSample {
  LocalSample(const Shape& shape, bool lined, int other_order) {
    const std::size_t cells = (shape.dim == 2 ? 14 : 8) * (shape.is_hex() ? 2 : 1);
    RawMesh raw = box_mesh({shape.dim,
                            {},
                            {1, 0.2, shape.dim == 3 ? 0.2 : 0},
                            {cells, shape.dim == 2 ? 2U : 1U, 1},
                            shape.cell});
    for (Point& vertex : raw.vertices) vertex[0] = (std::pow(30, vertex[0]) - 1) / 29;
    raw.groups.regions.push_back({2, "other"});
    raw.groups.labels.push_back({2});
    for (std::size_t cell = 0; cell < raw.cells.size(); cell += 3)
      raw.cell_labels[cell] = static_cast<Index>(raw.groups.labels.size() - 1);
    model.region_orders = {{"other", other_order}};
    mesh = build_mesh(std::move(raw));
    model.equation = shape.equation;
    model.order = shape.order;
    model.precision = shape.precision;
    model.end = 10;
    model.local = Local::on;
    model.materials = {{default_group, {1, std::vector<double>(shape.waves, 1)}}};
    if (shape.equation == Equation::maxwell_te) {
      model.materials[0].medium.loss = {Loss::Law::constant_q, 0.01, {0.02, 0.02}};
      model.loss_fit = {0.005, 0.02, 0.1, 0.01};
    }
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
    model.peaks = {traits_of(shape.equation, shape.dim).fields.front().name};
    model.snapshot_interval = 1;
    model.sources.push_back({"", ricker_signal(0.01, 100), {{model.receivers[1].position, 0, {1}}}});
  }

  Mesh mesh;
  Model model;
};

/// From seeded noise: the records and all arrays, after one step in place and one to the side.
inline std::vector<std::vector<double>> answers_of(const Simulation& simulation, Backend& backend,
                                                   const Simulation* other_points = nullptr) {
  const Problem& problem = simulation.problem();
  const Simulation& points = other_points != nullptr ? *other_points : simulation;
  backend.set_loads(points.sources.loads);
  backend.set_probes(points.observers.probes);
  std::mt19937 random(1);
  std::vector<double> fields(state_array(ArrayId::fields).size(problem));
  for (double& value : fields) value = std::normal_distribution()(random);
  backend.upload(ArrayId::fields, 0, 0, fields);
  const LocalTimeStepper stepper(simulation.time.levels, widest_polynomial(problem));
  backend.begin(std::vector<double>(stepper.rows() + problem.monitors.phases(), 0.5), 1);
  const double dt = simulation.time.schedule.stable_step / simulation.space.scales.time();
  stepper.step(backend, 0, 0, 1, dt, 0);
  stepper.step(backend, 0, 2, 1, dt / 2, 0);
  for (const Command& command : std::vector<Command>{RecordProbes{2}, RecordEnergy{2}, FeedMonitors{2, 0}})
    backend.enqueue(command);
  const Records records = backend.collect();
  std::vector<std::vector<double>> answers{records.samples, records.energies};
  for (const StateArray& array : state_arrays())
    backend.download(array.id, 2, 0, answers.emplace_back(array.size(problem)));
  backend.download_field(2, 1, answers.emplace_back(problem.nodes()));
  return answers;
}

/// The largest from the reference, relative to each answer's size.
inline double local_difference(const Shape& shape, bool lined, int other_order, const Device& device) {
  LocalSample sample(shape, lined, other_order);
  const Simulation simulation = make_simulation(sample.model, sample.mesh);
  const Levels& levels = simulation.time.levels;
  if (levels.count() < 3) fail("the sample has only {} levels", levels.count());
  Tuning untimed;
  untimed.search = false;
  const auto answers_on = [&](const Device& chosen) {
    return answers_of(simulation, *prepare_serial(chosen, simulation.problem(), levels, untimed).backend);
  };
  const auto expected = answers_on(*open_device("reference", {})), found = answers_on(device);
  double worst = 0;
  for (std::size_t i = 0; i < expected.size(); ++i)
    worst = std::max(worst, relative_difference(found[i], expected[i]));
  return worst;
}

}  // namespace dgwave
