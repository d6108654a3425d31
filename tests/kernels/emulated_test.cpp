// The CUDA kernels' own source, run on the host. It checks their logic where there is no GPU; only the Gpu
// tests check them on one.
#include <gtest/gtest.h>

#include "tests/kernels/emulated_intrinsics.hpp"

#include "kernels/cuda/device/observers.cuh"
#include "kernels/cuda/device/stage.cuh"
#include "kernels/cuda/device/walls.cuh"
#include "kernels/cuda/packing.hpp"
#include "kernels/reference/trial.hpp"
#include "solver/reference_element.hpp"

namespace dgwave::cuda {
namespace {

struct HostKernels {
  Shape shape;
  Plan plan;
  void (*stage)(const StageArguments&);
  void (*walls)(const WallArguments&);
  void (*probes)(const ProbeArguments&);
  void (*field)(const FieldArguments&);
  void (*energy)(const EnergyArguments&);
};

class EmulatedBackend final : public Backend {
 public:
  EmulatedBackend(const Problem& problem, const HostKernels& kernels)
      : problem_(problem),
        op_(problem.op),
        kernels_(kernels),
        states_(problem.states,
                Bytes(problem.stored_elements() * op_.element_values() * op_.shape.real_bytes)),
        memories_(problem.states, Bytes(problem.memory_values() * op_.shape.real_bytes)) {}

  void upload(int state, std::size_t /*first*/, std::span<const double> values) override {
    const Bytes bytes = pack_reals(values, op_.shape.precision);
    std::copy(bytes.begin(), bytes.end(), states_[state].begin());
  }
  void download(int state, std::size_t /*first*/, std::span<double> values) override {
    unpack_reals(states_[state], op_.shape.precision, values);
  }
  void download_field(int state, int field, std::span<double> values) override {
    const FieldArguments arguments{&states_[state][std::size_t{1} * field * op_.shape.real_bytes],
                                   values.data(), static_cast<int>(values.size())};
    emulate(divide_up(arguments.nodes, observer_threads), observer_threads, 0,
            [&] { kernels_.field(arguments); });
  }
  void upload_walls(int state, std::span<const double> values) override {
    memories_[state] = pack_reals(values, op_.shape.precision);
    step_walls({state, state, state, 0, 0});
  }
  void download_walls(int state, std::span<double> values) override {
    unpack_reals(memories_[state], op_.shape.precision, values);
  }
  void begin(std::span<const double> signals, std::size_t /*records*/) override {
    signals_ = pack_reals(signals, op_.shape.precision);
  }

  void apply(const Stage& stage) override {
    const Plan& plan = kernels_.plan;
    const Loads& loads = problem_.loads;
    const Layout layout = layout_of(op_.shape, plan);
    const Bytes operators = pack_operators(op_, plan);
    const Bytes face_table = pack_face_table(op_, plan);
    ASSERT_EQ(operators.size(), layout.operator_bytes);
    const std::vector<std::uint32_t> starts = load_starts(problem_);
    const StageArguments arguments{states_[stage.input].data(),
                                   states_[stage.base].data(),
                                   states_[stage.output].data(),
                                   records_.data(),
                                   reals(op_.coupling_table),
                                   reals(op_.material_table),
                                   operators.data(),
                                   face_table.data(),
                                   starts.data(),
                                   loads.signals.data(),
                                   reals(loads.values),
                                   &signals_[stage.signal_row * loads.signal_count * op_.shape.real_bytes],
                                   0,
                                   divide_up(static_cast<int>(op_.elements), plan.elements),
                                   static_cast<float>(stage.coefficient),
                                   stage.coefficient};
    emulate(2, layout.threads, layout.shared_bytes, [&] { kernels_.stage(arguments); });
    step_walls(stage);
  }

  void record_probes(int state) override {
    const Probes& probes = problem_.probes;
    const std::size_t count = probes.size() * op_.shape.fields;
    Bytes samples(count * op_.shape.real_bytes);
    const ProbeArguments arguments{states_[state].data(),  probes.starts.data(),
                                   probes.elements.data(), reals(probes.weights),
                                   samples.data(),         static_cast<int>(probes.size())};
    emulate(divide_up(arguments.probes, observer_threads / warp_size), observer_threads, 0,
            [&] { kernels_.probes(arguments); });
    recorded_.samples.resize(recorded_.samples.size() + count);
    unpack_reals(samples, op_.shape.precision, std::span(recorded_.samples).last(count));
  }

  void record_energy(int state) override {
    std::array<double, 2> parts{};
    const EnergyArguments arguments{
        states_[state].data(), records_.data(), reals(op_.material_table),     reals(op_.matrices.mass_root),
        reals(op_.measures),   parts.data(),    static_cast<int>(op_.elements)};
    emulate(2, observer_threads, observer_threads / warp_size * sizeof(double),
            [&] { kernels_.energy(arguments); });
    recorded_.energies.push_back(parts[0] + parts[1]);
  }

  Records collect() override { return recorded_; }

 private:
  void step_walls(const Stage& stage) {
    const Walls& walls = problem_.walls;
    const WallArguments arguments{
        states_[stage.input].data(),
        &states_[stage.output][problem_.first_wall_ghost() * op_.element_values() * op_.shape.real_bytes],
        memories_[stage.input].data(),
        memories_[stage.base].data(),
        memories_[stage.output].data(),
        walls.faces.data(),
        reals(walls.waves),
        reals(walls.sections),
        op_.matrices.face_nodes.data(),
        static_cast<unsigned>(walls.faces.size()),
        static_cast<float>(stage.coefficient),
        stage.coefficient};
    emulate(divide_up(static_cast<int>(arguments.count) * op_.shape.face_nodes, observer_threads),
            observer_threads, 0, [&] { kernels_.walls(arguments); });
  }

  const char* reals(const std::vector<double>& values) {
    return held_.emplace_back(pack_reals(values, op_.shape.precision)).data();
  }

  const Problem& problem_;
  const Operator& op_;
  HostKernels kernels_;
  std::vector<Bytes> states_, memories_, held_;
  Bytes records_ = pack_records(problem_);
  Bytes signals_;
  Records recorded_;
};

void expect_agreement(const HostKernels& kernels) {
  const Trial trial(kernels.shape, ReferenceElement(kernels.shape.dim, kernels.shape.order).matrices(), 3);
  EmulatedBackend backend(trial.problem(), kernels);
  EXPECT_LE(trial.error_of(backend), trial.tolerance());
}

template <Equation Which, int Dim, int Order, class Real, Plan ThePlan>
void expect_agreement() {
  using S = Specialisation<Which, Dim, Order, Real>;
  expect_agreement({S::shape, ThePlan,
                    [](const StageArguments& arguments) { run_stage<Config<S, ThePlan>>(arguments); },
                    [](const WallArguments& arguments) { step_walls<S>(arguments); },
                    [](const ProbeArguments& arguments) { sample_probes<S>(arguments); },
                    [](const FieldArguments& arguments) { pick_field<S>(arguments); },
                    [](const EnergyArguments& arguments) { sum_energy<S>(arguments); }});
}

using enum Equation;
using enum Family;
using enum Copies;

TEST(EmulatedKernel, TensorWithBulkCopies) {
  expect_agreement<acoustics, 3, 4, double,
                   Plan{tensor, 90, 16, 3, 1, 4, 16, true, true, true, bulk_adding, 2, 1}>();
}
TEST(EmulatedKernel, TensorForAmpere) {
  expect_agreement<maxwell_te, 2, 4, double,
                   Plan{tensor, 80, 32, 1, 2, 2, 8, true, false, true, threads, 1, 1}>();
}
TEST(EmulatedKernel, SplitTf32) {
  expect_agreement<maxwell, 3, 1, float, Plan{tensor, 90, 16, 1, 1, 1, 16, false, true, true, bulk, 3, 1}>();
}
TEST(EmulatedKernel, OddFields) {
  expect_agreement<elastic, 3, 2, double, Plan{tensor, 90, 16, 2, 2, 4, 0, true, false, false, bulk, 1, 1}>();
}
TEST(EmulatedKernel, NarrowFaceValues) {
  expect_agreement<acoustics, 3, 2, float, Plan{tensor, 90, 16, 2, 2, 4, 0, true, false, true, bulk, 1, 1}>();
}
TEST(EmulatedKernel, FmaInOneWarp) {
  expect_agreement<acoustics, 3, 4, double,
                   Plan{fma, 90, 8, 1, 1, 32, 16, true, false, true, bulk_adding, 2, 1}>();
}
TEST(EmulatedKernel, FmaWithIdleThreads) {
  expect_agreement<elastic, 2, 3, float, Plan{fma, 70, 16, 3, 1, 16, 4, true, false, false, threads, 2, 1}>();
}
TEST(EmulatedKernel, FmaByColumns) {
  expect_agreement<maxwell, 3, 2, double, Plan{fma, 80, 4, 4, 2, 8, 16, true, false, true, threads, 1, 1}>();
}
TEST(EmulatedKernel, FmaWithTracesInRegisters) {
  expect_agreement<elastic, 3, 2, float, Plan{fma, 90, 4, 3, 3, 1, 0, true, false, true, bulk, 2, 1}>();
}

}  // namespace
}  // namespace dgwave::cuda
