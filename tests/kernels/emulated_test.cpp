// The CUDA kernels' own source, run on the host. It checks their logic where there is no GPU; only the Gpu
// tests check them on one.
#include <gtest/gtest.h>

#include <map>

#include "tests/kernels/emulated_intrinsics.hpp"

#include "kernels/cubature/batches.hpp"
#include "kernels/cuda/device/cubature.cuh"
#include "kernels/cuda/device/monitors.cuh"
#include "kernels/cuda/device/stage.cuh"
#include "kernels/cuda/device/walls.cuh"
#include "kernels/cuda/packing.hpp"
#include "kernels/reference/trial.hpp"
#include "solver/cubature_table.hpp"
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
  void (*transform)(const TransformArguments&);
  void (*peaks)(const PeakArguments&);
  void (*power)(const PowerArguments&);
  CubaturePlan cubature_plan{};
  void (*cubature)(const CubatureArguments&, bool energy) = nullptr;
};

class EmulatedBackend final : public Backend {
 public:
  EmulatedBackend(const Problem& problem, const HostKernels& kernels)
      : problem_(problem),
        op_(problem.op),
        kernels_(kernels),
        states_(problem.states,
                Bytes(problem.stored_elements() * op_.element_values() * op_.shape.real_bytes)),
        memories_(problem.states, Bytes(problem.store_values(Store::walls) * op_.shape.real_bytes)),
        batches_(problem, batch_lanes),
        cubature_memories_(problem.states, Bytes(batches_.memory_values() * op_.shape.real_bytes)) {}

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
  void upload_store(Store store, int state, std::span<const double> values) override {
    if (store == Store::cubature) {
      cubature_memories_[state] = pack_reals(batches_.pack_memory(values), op_.shape.precision);
    } else {
      (store == Store::walls ? memories_[state] : monitors_[store]) = pack_reals(values, op_.shape.precision);
    }
    if (store == Store::walls) step_walls({state, state, state, 0, 0});
  }
  void download_store(Store store, int state, std::span<double> values) override {
    if (store != Store::cubature)
      return unpack_reals(store == Store::walls ? memories_[state] : monitors_[store], op_.shape.precision,
                          values);
    std::vector<double> packed(batches_.memory_values());
    unpack_reals(cubature_memories_[state], op_.shape.precision, packed);
    batches_.unpack_memory(packed, values);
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
                                   divide_up(static_cast<int>(problem_.ordinary_elements()), plan.elements),
                                   static_cast<float>(stage.coefficient),
                                   stage.coefficient};
    emulate(2, layout.threads, layout.shared_bytes, [&] { kernels_.stage(arguments); });
    step_cubature(stage, nullptr);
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
    double beyond_own = 0;
    if (kernels_.cubature_plan.kind != CubatureKind::layer)
      step_cubature({state, state, state, 0, 0}, &beyond_own);
    recorded_.energies.push_back(parts[0] + parts[1] + beyond_own);
  }

  void monitor(int state, std::size_t phases) override {
    const auto& [transforms, peaks, fluxes] = problem_.monitors;
    const char* fields = states_[state].data();
    const auto run = [](std::size_t threads, const std::function<void()>& kernel) {
      emulate(divide_up(static_cast<int>(threads), observer_threads), observer_threads, 64, kernel);
    };
    for (const Store store : {Store::spectra, Store::far_field}) {
      const Transform& transform = transforms[store == Store::spectra ? 0 : 1];
      const TransformArguments arguments{fields,
                                         transform.elements.data(),
                                         &signals_[phases * op_.shape.real_bytes],
                                         monitors_[store].data(),
                                         static_cast<unsigned>(transform.elements.size()),
                                         static_cast<unsigned>(transform.frequencies)};
      run(transform.elements.size() * op_.element_values(), [&] { kernels_.transform(arguments); });
      phases += 2 * transform.frequencies;
    }
    const Bytes values = pack_peak_values(problem_);
    const PeakArguments for_peaks{fields,
                                  values.data(),
                                  reals(peaks.weights),
                                  monitors_[Store::peaks].data(),
                                  static_cast<unsigned>(op_.elements),
                                  static_cast<unsigned>(peaks.weights.size() / op_.shape.fields)};
    run(op_.nodes(), [&] { kernels_.peaks(for_peaks); });
    const std::vector<std::uint32_t> runs = runs_of_faces(fluxes);
    std::vector<double> by_run(runs.size() - 1);
    const PowerArguments for_power{fields,
                                   runs.data(),
                                   fluxes.links.data(),
                                   reals(fluxes.normals),
                                   reals(fluxes.values),
                                   op_.matrices.face_nodes.data(),
                                   by_run.data(),
                                   static_cast<unsigned>(fluxes.values.size() / op_.shape.face_nodes)};
    run(by_run.size() * observer_threads, [&] { kernels_.power(for_power); });
    for (const double power : sum_by_surface(fluxes, runs, by_run, 1)) recorded_.powers.push_back(power);
  }

  Records collect() override { return recorded_; }

 private:
  /// With `energy`, that is summed instead.
  void step_cubature(const Stage& stage, double* energy) {
    if (kernels_.cubature == nullptr) return;
    const Cubature& cubature = problem_.cubature;
    const CubaturePlan& plan = kernels_.cubature_plan;
    std::vector<double> data;
    batches_.pack_data([&](std::size_t /*first*/, std::span<const double> piece) {
      data.assign(piece.begin(), piece.end());
    });
    const std::vector<int> above = nodes_above(op_.shape);
    const int bytes =
        stage_layout(op_.shape, cubature.matrices.counts(), plan.kind, plan.layered, plan.fused).slots *
        batch_lanes * op_.shape.real_bytes;
    Bytes scratch(bytes, -1);
    const CubatureArguments arguments{
        batches_.batches.data(),
        batches_.elements.data(),
        batches_.links.data(),
        reals(data),
        held_.emplace_back(pack_fragments(op_.shape, cubature.matrices)).data(),
        above.data(),
        op_.matrices.face_nodes.data(),
        batches_.loads.data(),
        problem_.loads.signals.data(),
        reals(problem_.loads.values),
        &signals_[stage.signal_row * problem_.loads.signal_count * op_.shape.real_bytes],
        states_[stage.input].data(),
        states_[stage.base].data(),
        states_[stage.output].data(),
        cubature_memories_[stage.input].data(),
        cubature_memories_[stage.base].data(),
        cubature_memories_[stage.output].data(),
        scratch.data(),
        energy,
        0,
        static_cast<int>(batches_.batches.size()),
        static_cast<float>(stage.coefficient),
        static_cast<float>(cubature.shift),
        stage.coefficient,
        cubature.shift};
    emulate(1, plan.warps * warp_size, bytes, [&] { kernels_.cubature(arguments, energy != nullptr); });
  }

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
  CubatureBatches batches_;
  std::vector<Bytes> cubature_memories_;
  std::map<Store, Bytes> monitors_;
  Bytes records_ = pack_records(problem_);
  Bytes signals_;
  Records recorded_;
};

void expect_agreement(const HostKernels& kernels) {
  const ReferenceElement element(kernels.shape.dim, kernels.shape.order);
  const CubaturePlan& plan = kernels.cubature_plan;
  const Trial trial(kernels.shape, element.matrices(), 3, element.cubature_matrices(),
                    kernels.cubature != nullptr ? Trial::classes_of(kernels.shape, plan.kind, plan.layered)
                                                : std::vector<CubatureClass>());
  EmulatedBackend backend(trial.problem(), kernels);
  EXPECT_LE(trial.error_of(backend), trial.tolerance());
}

template <class S, Plan ThePlan>
HostKernels kernels_for() {
  return {S::shape,
          ThePlan,
          [](const StageArguments& arguments) { run_stage<Config<S, ThePlan>>(arguments); },
          [](const WallArguments& arguments) { step_walls<S>(arguments); },
          [](const ProbeArguments& arguments) { sample_probes<S>(arguments); },
          [](const FieldArguments& arguments) { pick_field<S>(arguments); },
          [](const EnergyArguments& arguments) { sum_energy<S>(arguments); },
          [](const TransformArguments& arguments) { add_to_transform<S>(arguments); },
          [](const PeakArguments& arguments) { follow_peaks<S>(arguments); },
          [](const PowerArguments& arguments) { sum_power<S>(arguments); }};
}

template <Equation Which, int Dim, int Order, class Real, Plan ThePlan>
void expect_agreement() {
  expect_agreement(kernels_for<Specialisation<Which, Dim, Order, Real>, ThePlan>());
}

/// Then once more, with cubature elements of one kind.
template <Equation Which, int Dim, int Order, class Real, Plan ThePlan, CubaturePlan Second>
void expect_agreement() {
  using S = Specialisation<Which, Dim, Order, Real>;
  constexpr auto count = [](int dim) {
    return static_cast<int>(
        std::count_if(std::begin(cubature_table), std::end(cubature_table),
                      [&](const CubaturePoint& point) { return point.dim == dim && point.order == Order; }));
  };
  static constexpr PointCounts counts{count(Dim), Dim == 3 ? count(2) : Order + 1};
  HostKernels kernels = kernels_for<S, ThePlan>();
  expect_agreement(kernels);
  kernels.cubature_plan = Second;
  kernels.cubature = [](const CubatureArguments& arguments, bool energy) {
    BlockTeam<S, counts, Second> team(arguments);
    energy ? team.sum_energy() : team.run();
  };
  expect_agreement(kernels);
}

using enum CubatureKind;
using enum Equation;
using enum Family;
using enum Copies;

TEST(EmulatedKernel, TensorWithBulkCopies) {
  expect_agreement<acoustics, 3, 4, double,
                   Plan{tensor, 90, 16, 3, 1, 4, 16, true, true, true, bulk_adding, 2, 1},
                   CubaturePlan{curved, false, 90, 4, 1, true}>();
}
TEST(EmulatedKernel, TensorForAmpere) {
  expect_agreement<maxwell_te, 2, 4, double,
                   Plan{tensor, 80, 32, 1, 2, 2, 8, true, false, true, threads, 1, 1},
                   CubaturePlan{layer, true, 80, 2, 1, true, 2}>();
}
TEST(EmulatedKernel, SplitTf32) {
  expect_agreement<maxwell, 3, 1, float, Plan{tensor, 90, 16, 1, 1, 1, 16, false, true, true, bulk, 3, 1},
                   CubaturePlan{graded, true, 90, 2, 1, false}>();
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
  expect_agreement<elastic, 2, 3, float, Plan{fma, 70, 16, 3, 1, 16, 4, true, false, false, threads, 2, 1},
                   CubaturePlan{curved, true, 70, 3, 1, true}>();
}
TEST(EmulatedKernel, FmaByColumns) {
  expect_agreement<maxwell, 3, 2, double, Plan{fma, 80, 4, 4, 2, 8, 16, true, false, true, threads, 1, 1}>();
}
TEST(EmulatedKernel, FmaWithTracesInRegisters) {
  expect_agreement<elastic, 3, 2, float, Plan{fma, 90, 4, 3, 3, 1, 0, true, false, true, bulk, 2, 1}>();
}

}  // namespace
}  // namespace dgwave::cuda
