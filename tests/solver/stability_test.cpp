// The automatic step on seeded random meshes: stretched, graded, with wild materials and every wall.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/process.hpp"
#include "kernels/cpu/cpu.hpp"
#include "kernels/subproblems/coupled.hpp"
#include "solver/simulation.hpp"
#include "solver/sources/fields.hpp"
#include "solver/time/stepper.hpp"
#include "tests/mesh/random_mesh.hpp"
#include "tests/room/random_surface.hpp"

namespace dgwave {
namespace {

struct Sample {
  Mesh mesh;
  Model model;
};

/// Hexahedra may meet finer ones, or simplices.
enum class Cells { simplices, hexahedra, refined, mixed };

/// A `long_one` is graded, and has room for levels.
Sample random_sample(Equation equation, unsigned seed, bool long_one = false,
                     Cells cells = Cells::simplices) {
  std::mt19937 random(seed);
  const auto decades = [&](double count) {
    return std::pow(10, std::uniform_real_distribution(-count, count)(random));
  };
  const int dim = 2 + static_cast<int>(seed % 2);
  Model model;
  model.equation = equation == Equation::maxwell && seed % 4 == 2 ? Equation::maxwell_te : equation;
  model.order = 1 + static_cast<int>(seed / 2 % (dim == 2 ? 8 : 5));
  model.end = 1e3;

  const double stretch = random() % 2 == 0 ? 0 : 1.2;
  const std::size_t most = dim == 2 ? 4 : 2;
  const Box box{dim,
                {},
                {decades(stretch), decades(stretch), dim == 3 ? 1.0 : 0.0},
                {long_one ? 14 : most, 1 + random() % most, 1 + random() % most},
                cells == Cells::simplices ? CellShape::simplex : CellShape::hex};
  const bool graded = random() % 3 == 0 || long_one;
  RawMesh raw = jittered_box(
      box, graded || (cells > Cells::hexahedra && dim == 3) ? 0 : 0.2 * static_cast<double>(random() % 2),
      random);
  for (Point& vertex : raw.vertices)
    vertex[0] = graded ? box.max[0] * std::pow(vertex[0] / box.max[0], long_one ? 2.5 : 5) : vertex[0];

  const int regions = 1 + static_cast<int>(random() % 3);
  const int waves = make_shape(equation, dim, 1, Precision::f64).waves;
  raw.groups.regions.clear();
  for (int region = 1; region <= regions; ++region) {
    raw.groups.regions.push_back({region, ""});
    Medium medium{decades(2), {decades(0.3)}};
    if (waves > 1) medium.speeds.push_back(medium.speeds[0] * 0.28 * static_cast<double>(random() % 4));
    if (equation == Equation::maxwell && random() % 2 == 0) medium.damping = 30 * decades(1);
    model.materials.push_back({std::to_string(region), medium});
  }
  for (Index& label : raw.cell_labels) label = 1 + random() % regions;
  const bool split = cells == Cells::refined || cells == Cells::mixed;
  if (split) split_some(raw, cells == Cells::mixed, random);
  const auto exterior = static_cast<Exterior>(random() % 3);
  model.walls = {{default_group, "", exterior},
                 {"xmin", "", random() % 2 == 0 ? exterior : static_cast<Exterior>(random() % 3)}};
  if (split) model.walls.pop_back();
  return {build_mesh(std::move(raw)), std::move(model)};
}

constexpr std::array polynomials{Polynomial::longest, Polynomial::accurate};

/// Of random fields, every fourth step, with `factor` times the automatic step.
std::vector<double> energies(const Sample& sample, double factor, int steps, Local local = Local::off,
                             Polynomial polynomial = Polynomial::longest) {
  Mesh mesh = sample.mesh;
  Model model = sample.model;
  model.local = local;
  const Simulation simulation = make_simulation(model, mesh);
  const Space& space = simulation.space;
  const TimePlan& time = simulation.time;
  if (local == Local::on && !time.levels.is_local()) return {};
  const auto backend = prepare_serial(*open_device("cpu", {}), simulation.problem(), time.levels, {}).backend;
  if (mesh.has_hexahedra()) polynomial = Polynomial::hex;
  const LocalTimeStepper stepper(time.levels, polynomial);
  const double dt =
      (polynomial == Polynomial::accurate ? RungeKutta::accurate_share : 1) * time.schedule.stable_step;
  std::mt19937 random(5);
  for_pieces(space, [&](Piece& piece) {
    for (double& value : piece.values) value = std::normal_distribution()(random);
    drop_impossible_fields(space, piece);
    backend->upload(ArrayId::fields, 0, piece.first_value, piece.values);
  });
  for (int step = 0; step <= steps; ++step) {
    if (step % 4 == 0) backend->enqueue(RecordEnergy{0});
    stepper.step(*backend, 0, 0, 1, factor * dt / space.scales.time(), 0);
  }
  return backend->collect().energies;
}

/// All of them under `make test-long`.
unsigned seeds_of(unsigned all) {
  return environment_variable("DGWAVE_LONG_TESTS").empty() ? (2 * all + 4) / 5 : all;
}

TEST(AutomaticStep, EnergyNeverGrowsAndAFifthMoreNearlyAlwaysBlowsUp) {
  cpu::set_threads(1);
  int samples = 0;
  int blown_up = 0;
  for (const Equation equation : all_equations()) {
    for (unsigned seed = 0; seed < seeds_of(48); ++seed) {
      const Sample sample = random_sample(equation, seed);
      for (const Polynomial polynomial : polynomials) {
        const std::vector<double> stable = energies(sample, 1, 160, Local::off, polynomial);
        for (std::size_t i = 1; i < stable.size(); ++i)
          ASSERT_LE(stable[i], stable[i - 1] * (1 + 1e-12)) << "seed " << seed << ", " << name_of(polynomial);
      }
      const std::vector<double> unstable = energies(sample, 1.2, 60);
      ++samples;
      if (!(unstable.back() <= unstable.front())) ++blown_up;
    }
  }
  EXPECT_GT(blown_up, 0.9 * samples);
}

/// Each region's order is another, and the regions are scattered over the elements.
Sample with_mixed_orders(Sample sample, unsigned seed) {
  for (const Material& material : sample.model.materials)
    sample.model.region_orders.push_back({material.group, 1 + static_cast<int>((seed += 3) % 5)});
  return sample;
}

TEST(MixedOrders, EnergyNeverGrows) {
  cpu::set_threads(1);
  for (const Equation equation : all_equations()) {
    for (unsigned seed = 0; seed < seeds_of(12); ++seed) {
      const std::vector<double> found =
          energies(with_mixed_orders(random_sample(equation, seed), seed), 1, 80);
      for (std::size_t i = 1; i < found.size(); ++i)
        ASSERT_LE(found[i], found[i - 1] * (1 + 1e-12)) << "seed " << seed;
      if (seed >= 4) continue;
      const std::vector<double> local =
          energies(with_mixed_orders(random_sample(equation, seed, true), seed), 1, 40, Local::on);
      for (std::size_t i = 2; i < local.size(); ++i)
        ASSERT_LE(local[i], local[i / 2] * (1 + 1e-12)) << "seed " << seed;
    }
  }
}

TEST(Hexahedra, EnergyNeverGrowsAndAFifthMoreNearlyAlwaysBlowsUp) {
  cpu::set_threads(1);
  int samples = 0, blown_up = 0;
  for (const Equation equation : all_equations()) {
    for (const Cells cells : {Cells::hexahedra, Cells::refined, Cells::mixed}) {
      for (unsigned seed = 0; seed < seeds_of(10); ++seed) {
        SCOPED_TRACE(fmt::format("equation {}, cells {}, seed {}", static_cast<int>(equation),
                                 static_cast<int>(cells), seed));
        Sample sample = random_sample(equation, seed, false, cells);
        if (seed % 3 == 0) sample = with_mixed_orders(std::move(sample), seed);
        const std::vector<double> stable = energies(sample, 1, 60);
        for (std::size_t i = 1; i < stable.size(); ++i) ASSERT_LE(stable[i], stable[i - 1] * (1 + 1e-12));
        const std::vector<double> unstable = energies(sample, 1.2, 40);
        ++samples;
        if (!(unstable.back() <= unstable.front())) ++blown_up;
        if (seed >= 4) continue;
        const std::vector<double> local =
            energies(random_sample(equation, seed, true, cells), 1, 40, Local::on);
        for (std::size_t i = 2; i < local.size(); ++i) ASSERT_LE(local[i], local[i / 2] * (1 + 1e-12));
      }
    }
  }
  EXPECT_GT(blown_up, 0.9 * samples);
}

/// The walls give back some of what they store, so the energy may rise, but never above its start.
TEST(AutomaticStep, EnergyStaysBelowItsStartWithImpedanceWalls) {
  cpu::set_threads(1);
  std::vector<unsigned> seeds{146, 480};  // whose fits are ill-conditioned
  for (unsigned seed = 0; seed < seeds_of(20); ++seed) seeds.push_back(seed);
  for (const unsigned seed : seeds) {
    Sample sample = random_sample(Equation::acoustics, seed);
    std::mt19937 random(seed);
    const Medium& medium = sample.model.materials[0].medium;
    for (Wall& wall : sample.model.walls)
      wall.surface = random_surface(random, medium.speeds[0] * sample.model.order / 3,
                                    {medium.inertia, medium.speeds[0]});
    for (const Polynomial polynomial : polynomials) {
      const std::vector<double> found = energies(sample, 1, 400, Local::off, polynomial);
      EXPECT_TRUE(std::all_of(found.begin(), found.end(), [&](double energy) { return energy <= found[0]; }))
          << "seed " << seed << ", " << name_of(polynomial);
    }
  }
}

/// Near a border a step may add a little of what the next ones take.
TEST(LocalSteps, EnergyDoesNotGrow) {
  cpu::set_threads(1);
  int local = 0;
  for (const Equation equation : all_equations()) {
    for (unsigned seed = 0; seed < 6; ++seed) {
      for (const Polynomial polynomial : polynomials) {
        const std::vector<double> found =
            energies(random_sample(equation, seed, true), 1, 80, Local::on, polynomial);
        if (!found.empty()) ++local;
        for (std::size_t i = 2; i < found.size(); ++i)
          ASSERT_LE(found[i], found[i / 2] * (1 + 1e-12)) << "seed " << seed << ", " << name_of(polynomial);
      }
    }
  }
  EXPECT_GT(local, 24);
}

/// Too large to be measured whole: a regular grid beside a jittered one, which holds the highest bounds.
TEST(AutomaticStep, HoldsWhereTheMeshIsOnlySampled) {
  for (const double jitter : {0.0, 0.1, 0.2}) {
    std::mt19937 random(3);
    const Box box{2, {}, {1, 1, 0}, {90, 90, 1}};
    RawMesh raw = jittered_box(box, jitter, random);
    for (Point& vertex : raw.vertices) {
      if (vertex[0] < 0.305) vertex = {std::round(90 * vertex[0]) / 90, std::round(90 * vertex[1]) / 90, 0};
    }
    Model model;
    model.end = 1e3;
    model.materials = {{default_group, {1, {1}}}};
    model.walls = {{default_group, "", Exterior::no_flow}};
    const Sample sample{build_mesh(std::move(raw)), model};
    const std::vector<double> stable = energies(sample, 1, 32);
    EXPECT_TRUE(std::is_sorted(stable.rbegin(), stable.rend())) << jitter;
  }
}

}  // namespace
}  // namespace dgwave
