// Every fast kernel against the reference.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/device.hpp"
#include "kernels/reference/reference.hpp"
#include "kernels/tuning/cubature_planner.hpp"
#include "kernels/tuning/planner.hpp"
#include "solver/element/reference_element.hpp"
#include "tests/kernels/cards.hpp"
#ifdef DGWAVE_CUDA
#include "kernels/cuda/compiler.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#endif

namespace dgwave::cuda {
namespace {

Trial trial_for(const Shape& shape) { return {{shape, element_of(shape)->matrices()}, 7}; }

Trial hex_trial_for(const Shape& shape) { return {{shape, element_of(shape)->matrices()}, 7, {}, every_use}; }

Trial cubature_trial_for(const Shape& shape) {
  const auto element = element_of(shape);
  return {{shape, element->matrices(), element->cubature_matrices()}, 7, Trial::all_classes(shape)};
}

/// Anisotropic, and with memory in every kind of element.
Trial media_trial_for(const Shape& given) {
  const Shape shape = make_shape(given.equation, given.dim, given.order, given.precision, given.cell, true);
  const auto element = element_of(shape);
  if (shape.is_hex()) return hex_trial_for(shape);
  if (shape.order % 2 == 0) return {{shape, element->matrices()}, 7, {}, memory_use};
  return cubature_trial_for(shape);
}

std::vector<Shape> shapes_of_orders(int lowest, int highest) {
  std::vector<Shape> shapes = all_shapes();
  std::ranges::copy(all_shapes(CellShape::hex), std::back_inserter(shapes));
  std::erase_if(shapes, [&](const Shape& shape) { return shape.order < lowest || shape.order > highest; });
  return shapes;
}

void expect_agreement(const std::string& device_name, const std::vector<Shape>& shapes,
                      Trial (*make_trial)(const Shape&) = trial_for) {
  const auto device = open_device(device_name, [](const std::string&) {});
  for (const Shape& shape : shapes) {
    const Trial trial = make_trial(shape);
    const std::vector<Verdict> verdicts = device->verify(trial);
    EXPECT_FALSE(verdicts.empty());
    for (const Verdict& verdict : verdicts)
      EXPECT_LE(verdict.error, trial.tolerance()) << describe(shape) << ", " << verdict.kernel;
  }
}

TEST(Cpu, EveryInstructionSetAgreesWithTheReference) { expect_agreement("cpu", all_shapes()); }

TEST(Cpu, EveryInstructionSetAgreesOnCubatureElements) {
  std::vector<Shape> shapes = all_shapes();
  std::erase_if(shapes, [](const Shape& shape) {
    return shape.dim == 3 && shape.order > 4 && (shape.order < 8 || shape.equation != Equation::acoustics);
  });
  expect_agreement("cpu", shapes, cubature_trial_for);
}

TEST(Cpu, EveryInstructionSetAgreesOnHexahedra) {
  std::vector<Shape> shapes = all_shapes(CellShape::hex);
  std::erase_if(shapes, [](const Shape& shape) {
    return shape.dim == 3 && shape.order > 4 && shape.equation != all_equations()[shape.order % 3];
  });
  expect_agreement("cpu", shapes, hex_trial_for);
}

TEST(Cpu, EveryInstructionSetAgreesOnMedia) {
  expect_agreement("cpu", shapes_of_orders(2, 3), media_trial_for);
}

TEST(Trial, CatchesOneWrongOperatorEntry) {
  const Trial trial = trial_for(make_shape(Equation::acoustics, 3, 2, Precision::f64));
  Problem spoilt = trial.problem();
  spoilt.types[0].matrices.lift[17] += 1e-7;
  EXPECT_GT(trial.error_of(*make_reference_backend(spoilt, Precision::f64)), trial.tolerance());
}

TEST(Trial, CatchesNaN) {
  const Trial trial = trial_for(make_shape(Equation::acoustics, 2, 1, Precision::f64));
  Problem spoilt = trial.problem();
  spoilt.op.gradients.back() = NAN;
  EXPECT_TRUE(std::isinf(trial.error_of(*make_reference_backend(spoilt, Precision::f64))));
}

#ifdef DGWAVE_CUDA

Compiled first_stage(const Shape& shape, const DeviceDescription& device, const StageUse& use = {}) {
  return compile(stage_program(shape, first_plan(shape, device, newest_instructions(device), use)),
                 device.capability);
}

/// For each real card, taking the shapes in turn.
TEST(Compiler, KernelsCompileForEveryArchitecture) {
  const std::vector<Shape> shapes = all_shapes();
  std::size_t turn = 0;
  for (const DeviceDescription& device : real_cards()) {
    const Shape& shape = shapes[(turn += 17) % shapes.size()];
    const std::string image = first_stage(shape, device).image;
    EXPECT_FALSE(image.empty());
    EXPECT_EQ(image.find("__cuda_syscall"), std::string::npos) << device.name;
    EXPECT_FALSE(compile(observer_program(shape), device.capability).image.empty());
    const int instructions = has_tensor_cores(device, Precision::f64) ? newest_instructions(device) : 70;
    EXPECT_FALSE(compile(ceiling_program(Precision::f64, instructions), device.capability).image.empty());
  }
}

TEST(Compiler, SinglePrecisionKernelsHaveNoDoubles) {
  const auto has_doubles = [](const Shape& shape) {
    return first_stage(shape, card("H100", 90, 2048, 32, 228)).ptx.find(".f64") != std::string::npos;
  };
  for (const Equation equation : all_equations()) {
    for (const int dim : {2, 3}) EXPECT_FALSE(has_doubles(make_shape(equation, dim, 2, Precision::f32)));
  }
  EXPECT_TRUE(has_doubles(make_shape(Equation::acoustics, 2, 1, Precision::f64)));
}

TEST(Compiler, HexKernelsCompileWithNoStrayDoubles) {
  int turn = 0;
  for (const DeviceDescription& device : {real_cards()[0], real_cards()[1], real_cards()[4]}) {
    const Shape shape =
        make_shape(all_equations()[2 - turn], turn == 0 ? 2 : 3, 1 + turn, Precision::f32, CellShape::hex);
    const std::string ptx = first_stage(shape, device, every_use).ptx;
    EXPECT_NE(ptx.find("dgwave_stage"), std::string::npos);
    EXPECT_EQ(ptx.find(".f64"), std::string::npos) << device.name;
    if (turn++ == 0) {
      EXPECT_FALSE(compile(observer_program(shape), device.capability).image.empty());
    }
  }
}

TEST(Compiler, CubatureKernelsCompileWithNoStrayDoubles) {
  int turn = 0;
  for (const DeviceDescription& device :
       {real_cards()[0], real_cards()[1], card("H100", 90, 2048, 32, 228)}) {
    const Shape shape = make_shape(all_equations()[2 - turn], turn == 0 ? 2 : 3, 2, Precision::f32);
    const PointCounts counts = element_of(shape)->cubature_matrices().counts();
    const Family family = has_tensor_cores(device, shape.precision) ? Family::tensor : Family::fma;
    const CubaturePlan plan = plan_cubature(shape, counts, {BlockKind(turn++), true, true}, family, device);
    const std::string ptx = compile(cubature_program(shape, counts, plan), device.capability).ptx;
    const std::string stage = ptx.substr(0, ptx.find("dgwave_cubature_energy("));
    EXPECT_EQ(stage.find("mma.sync") != std::string::npos, family == Family::tensor) << device.name;
    EXPECT_NE(stage.find("bar"), std::string::npos);
    EXPECT_EQ(stage.find(".f64"), std::string::npos) << device.name;
  }
}

TEST(Compiler, TheStageHasOneSmallParameterAndNoAtomics) {
  const Shape shape = make_shape(Equation::acoustics, 3, 1, Precision::f64);
  const std::string ptx = first_stage(shape, real_cards()[1]).ptx;
  EXPECT_NE(ptx.find("dgwave_stage_param_0[" + std::to_string(sizeof(StageArguments)) + "]"),
            std::string::npos);
  EXPECT_EQ(ptx.find("dgwave_stage_param_1"), std::string::npos);
  EXPECT_LE(sizeof(StageArguments), 256);
  EXPECT_EQ(ptx.find("atom."), std::string::npos);
}

TEST(Compiler, OnlyAStageThatMayRunBesideAnotherHasTheCodeForIt) {
  const auto waits_twice = [](const StageUse& use) {
    const std::string ptx = first_stage(make_shape(Equation::acoustics, 2, 1, Precision::f32),
                                        card("H100", 90, 2048, 32, 228), use)
                                .ptx;
    return ptx.find("griddepcontrol.wait") != ptx.rfind("griddepcontrol.wait");
  };
  EXPECT_FALSE(waits_twice({}));
  EXPECT_TRUE(waits_twice({.beside = true}));
}

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    const GpuInventory inventory = find_gpus();
    if (inventory.gpus.empty()) GTEST_SKIP() << "no GPU: " << inventory.absence;
    device = inventory.gpus.front();
    select_device(0);
  }

  DeviceDescription device;
};

/// `dgwave verify` covers every order; these are few enough for compute-sanitizer.
TEST_F(Gpu, TheStageAgreesWithTheReference) {
  std::vector<Shape> shapes = all_shapes();
  std::erase_if(shapes, [](const Shape& shape) {
    return shape.dim != 3 || shape.order != (shape.precision == Precision::f64 ? 4 : 3);
  });
  expect_agreement("cuda", shapes);
}

TEST_F(Gpu, CubatureElementsAgreeWithTheReference) {
  expect_agreement("cuda",
                   {make_shape(Equation::acoustics, 3, 4, Precision::f64),
                    make_shape(Equation::maxwell, 3, 2, Precision::f32),
                    make_shape(Equation::elastic, 2, 3, Precision::f64)},
                   cubature_trial_for);
}

TEST_F(Gpu, HexahedraAgreeWithTheReference) {
  expect_agreement("cuda",
                   {make_shape(Equation::acoustics, 3, 4, Precision::f64, CellShape::hex),
                    make_shape(Equation::elastic, 3, 3, Precision::f32, CellShape::hex),
                    make_shape(Equation::maxwell_te, 2, 5, Precision::f64, CellShape::hex)},
                   hex_trial_for);
}

TEST_F(Gpu, MediaAgreeWithTheReference) {
  expect_agreement("cuda",
                   {make_shape(Equation::acoustics, 3, 4, Precision::f64),
                    make_shape(Equation::elastic, 3, 3, Precision::f32),
                    make_shape(Equation::elastic, 3, 2, Precision::f64),
                    make_shape(Equation::maxwell, 3, 2, Precision::f32, CellShape::hex)},
                   media_trial_for);
}

TEST_F(Gpu, AWrongOperatorFailsTheTrial) {
  const Shape shape = make_shape(Equation::acoustics, 3, 2, Precision::f32);
  const Trial trial = trial_for(shape);
  const Plan plan = first_plan(shape, device, newest_instructions(device));
  Problem spoilt = trial.problem();
  spoilt.op.gradients[11] += 0.01;
  CudaBackend backend(spoilt, 1, compile(observer_program(shape), device.capability).image);
  backend.use(plan, compile(stage_program(shape, plan), device.capability).image);
  EXPECT_GT(trial.error_of(backend), trial.tolerance());
}

#endif

/// Two of this one's random magnitudes differ by 2e-7, and a GPU rounds them the other way round.
TEST(Trial, TakesEitherSideOfATiedCrest) {
  const Shape shape = make_shape(Equation::acoustics, 2, 9, Precision::f32, CellShape::hex, true);
  const Trial trial({shape, element_of(shape)->matrices()}, 2, {}, every_use);
  const auto error_with = [&](double change) {
    Problem changed = trial.problem();
    for (double& weight : changed.monitors.peaks.weights) weight *= 1 + change;
    return trial.error_of(*make_reference_backend(changed, Precision::f64));
  };
  EXPECT_LE(error_with(4e-6), trial.tolerance());
  EXPECT_LE(error_with(-4e-6), trial.tolerance());
  EXPECT_GT(error_with(1e-4), trial.tolerance());
}

}  // namespace
}  // namespace dgwave::cuda
