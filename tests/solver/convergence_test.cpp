// Cavity modes of every equation: how fast their error falls, and what becomes of their energy.
#include <gtest/gtest.h>

#include <numbers>
#include <random>
#include <ranges>

#include "core/files.hpp"
#include "kernels/subproblems/coupled.hpp"
#include "mesh/generation.hpp"
#include "mesh/geometry.hpp"
#include "solver/sources/fields.hpp"
#include "solver/standing_wave.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {
namespace {

/// Of the slowest waves in standing_wave.
constexpr double speed = 3;

struct Cavity {
  const char* name;
  Equation equation;
  int dim;

  /// Until a wave has come so far.
  [[nodiscard]] Model mode(int order, double distance, double cfl = 1) const {
    Model model = standing_wave(equation, dim, order, Precision::f64);
    model.end = distance / speed;
    model.cfl = cfl;
    return model;
  }
};

constexpr std::array cavities{
    Cavity{"acoustics2", Equation::acoustics, 2}, Cavity{"acoustics3", Equation::acoustics, 3},
    Cavity{"tm", Equation::maxwell, 2},           Cavity{"te", Equation::maxwell_te, 2},
    Cavity{"maxwell3", Equation::maxwell, 3},     Cavity{"elastic2", Equation::elastic, 2},
    Cavity{"elastic3", Equation::elastic, 3}};

struct CavityRun final : RunListener {
  CavityRun(const Model& model, Mesh mesh, const std::string& device = "cpu") : elements(mesh.size()) {
    const Simulation simulation = make_simulation(model, mesh);
    Tuning untimed;
    untimed.search = false;
    const auto prepared =
        prepare_serial(*open_device(device, {}), simulation.problem(), simulation.time.levels, untimed);
    TimeLoop(simulation, *prepared.backend, *this).run();
    const ErrorNorms norms = measure_error(simulation.space, nullptr, simulation.sources.flow,
                                           *prepared.backend, TimeLoop::solution, model.end);
    error = norms.difference / norms.exact;
    schedule = simulation.time.schedule;
    types = simulation.problem().types.size();
  }
  void record(Recording recording) override {
    std::ranges::copy(recording.energies, std::back_inserter(energies));
  }
  bool proceed(std::size_t /*step*/) override { return true; }

  std::size_t elements, types = 0;
  double error = 0;
  Schedule schedule{};
  std::vector<double> energies;
};

double rate_between(const CavityRun& coarse, const CavityRun& fine, int dim) {
  return dim * std::log(coarse.error / fine.error) /
         std::log(static_cast<double>(fine.elements) / static_cast<double>(coarse.elements));
}

/// Gmsh's mesh of a square or cube that is so many half waves wide. `size` is a part of its side.
const Mesh& unstructured(int dim, double size, int waves = 1) {
  static std::map<std::tuple<int, double, int>, Mesh> meshes;
  const auto [entry, is_new] = meshes.try_emplace({dim, size, waves});
  if (!is_new) return entry->second;
  const TemporaryDirectory folder;
  const Path script = folder.path() / "unit.geo";
  replace_file(script, std::string("SetFactory(\"OpenCASCADE\");\n") +
                           (dim == 3 ? "Box(1) = {0, 0, 0, 1, 1, 1};" : "Rectangle(1) = {0, 0, 0, 1, 1};") +
                           "\nMeshSize{:} = 1;\n");
  return entry->second = mesh_of_file({script, waves * size, {}, 1.0 * waves}, [](int, double) {});
}

/// Bent and jittered cells, each numbered from a corner and along axes of its own.
Mesh distorted_hexahedra(int dim, std::size_t cells) {
  std::mt19937 random(cells);
  RawMesh raw = box_mesh(unit_box(dim, cells, CellShape::hex));
  for (Point& vertex : raw.vertices) {
    const Point before = std::numbers::pi * vertex;
    for (int axis = 0; axis < dim; ++axis)
      vertex[axis] += std::sin(before[axis]) *
                      (0.07 * std::sin(2 * before[(axis + dim - 1) % dim] + 1) +
                       std::uniform_real_distribution(-0.1, 0.1)(random) / static_cast<double>(cells));
  }
  const std::vector<CellPoint>& places = topology_of(CellShape::hex, dim).corners;
  for (Corners& cell : raw.cells) {
    std::array axes{1, 2, 3};
    std::shuffle(axes.begin(), axes.begin() + dim, random);
    const Corners before = cell;
    const auto flips = random();
    for (std::size_t corner = 0; corner < places.size(); ++corner) {
      cell[corner] =
          before[std::ranges::find_if(places,
                                      [&](const CellPoint& place) {
                                        return std::ranges::all_of(std::views::iota(0, dim), [&](int i) {
                                          return (place[i + 1] == places[corner][axes[i]]) ==
                                                 ((flips >> i & 1) == 0);
                                        });
                                      }) -
                 places.begin()];
    }
  }
  return build_mesh(std::move(raw));
}

/// With a slanted half called `core`, whose border is ragged.
Mesh with_a_core(Mesh mesh) {
  mesh.groups.regions.push_back({99, "core"});
  mesh.groups.labels.push_back({99});
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const Point centre = cell_centre(mesh, cell);
    if (centre[0] + 0.3 * centre[1] > 0.65)
      mesh.cell_labels[cell] = static_cast<Index>(mesh.groups.labels.size() - 1);
  }
  return mesh;
}

class SimplexConvergence : public testing::TestWithParam<std::tuple<Cavity, int>> {};

TEST_P(SimplexConvergence, IsOfTheOrderOnUnstructuredMeshes) {
  const auto [cavity, order] = GetParam();
  const int dim = cavity.dim, waves = order < 5 ? 1 : 2;
  if (dim == 3 && order > (cavity.equation == Equation::acoustics ? 5 : 3) &&
      std::getenv("DGWAVE_LONG_TESTS") == nullptr)
    GTEST_SKIP() << "`make test-long` runs it";
  const Model model = cavity.mode(order, order < 5 ? 0.1 : 0.06, order < 6 ? 1 : dim == 2 ? 0.2 : 0.7);
  // Below some 700 tetrahedra, the constant of a high order's error varies severalfold from mesh to mesh.
  const double size = dim == 2 || order < 4 ? 0.25 : 0.2;
  const double rate =
      rate_between({model, unstructured(dim, size, waves)}, {model, unstructured(dim, size / 2, waves)}, dim);
  RecordProperty("rate", std::to_string(rate));
  EXPECT_GE(rate, order + 0.5);
}

INSTANTIATE_TEST_SUITE_P(, SimplexConvergence,
                         testing::Combine(testing::ValuesIn(cavities), testing::Range(1, 9)),
                         [](const auto& test) {
                           return std::get<0>(test.param).name +
                                  ("_" + std::to_string(std::get<1>(test.param)));
                         });

class Convergence : public testing::TestWithParam<std::tuple<Cavity, std::string>> {
 protected:
  void SetUp() override {
    if (device_ == "cuda" && find_gpus().gpus.empty()) GTEST_SKIP() << "no GPU";
  }
  const Cavity& cavity_ = std::get<0>(GetParam());
  const std::string& device_ = std::get<1>(GetParam());
};

TEST_P(Convergence, IsOfTheOrderOnDistortedHexahedra) {
  const int dim = cavity_.dim;
  for (const int order : dim == 2 ? std::vector{2, 5} : std::vector{3}) {
    const Model model = cavity_.mode(order, 0.3, 0.5);
    EXPECT_GE(rate_between({model, distorted_hexahedra(dim, 12 / dim), device_},
                           {model, distorted_hexahedra(dim, 24 / dim), device_}, dim),
              order + 0.5);
  }
}

TEST_P(Convergence, IsOfTheLowerOrderWhereTwoMeet) {
  const int dim = cavity_.dim;
  for (const auto& [low, high] :
       dim == 2 ? std::vector{std::pair(2, 6), {3, 4}, {4, 7}} : std::vector{std::pair(2, 4)}) {
    Model model = cavity_.mode(high, 0.3, 0.5);
    model.region_orders = {{"core", low}};
    const CavityRun fine(model, with_a_core(unstructured(dim, 0.125)), device_);
    EXPECT_EQ(fine.types, 2U);
    EXPECT_GE(rate_between({model, with_a_core(unstructured(dim, 0.25)), device_}, fine, dim), low + 0.5);
  }
}

TEST_P(Convergence, KeepsNearlyAllEnergyAndAddsNone) {
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    Model model = cavity_.mode(4, 3);
    model.precision = precision;
    const std::vector<double> energies =
        CavityRun(model, build_mesh(box_mesh(unit_box(cavity_.dim, 2))), device_).energies;
    EXPECT_LE(std::ranges::max(energies),
              energies.front() * (1 + (precision == Precision::f64 ? 1e-13 : 1e-6)));
    EXPECT_LT(energies.back(), energies.front());
    EXPECT_GT(energies.back(), 0.95 * energies.front());
  }
}

INSTANTIATE_TEST_SUITE_P(, Convergence,
                         testing::Combine(testing::ValuesIn(cavities), testing::Values("cpu", "cuda")),
                         [](const auto& test) {
                           return std::get<0>(test.param).name + ("_" + std::get<1>(test.param));
                         });

TEST(TimeConvergence, TheAutomaticStepAddsUnderATenthToTheError) {
  using enum Polynomial;
  for (const auto& [order, waves, periods, polynomial] :
       {std::tuple(2, 1, 10, longest), {4, 2, 1, longest}, {3, 1, 10, accurate}, {6, 2, 10, accurate}}) {
    const double distance = (periods + 0.125) * 2 / std::numbers::sqrt3;
    const Cavity cavity{"", Equation::acoustics, 3};
    const CavityRun automatic(cavity.mode(order, distance), unstructured(3, 0.25, waves)),
        shorter(cavity.mode(order, distance, 0.5), unstructured(3, 0.25, waves));
    EXPECT_EQ(automatic.schedule.polynomial(), polynomial) << order;
    EXPECT_EQ(shorter.schedule.polynomial(), accurate) << order;
    RecordProperty("added_at_" + std::to_string(order), std::to_string(automatic.error / shorter.error - 1));
    EXPECT_LT(automatic.error, 1.1 * shorter.error) << order;
    EXPECT_NEAR(automatic.schedule.step() / shorter.schedule.step(), 2, 0.1) << order;
  }
}

}  // namespace
}  // namespace dgwave
