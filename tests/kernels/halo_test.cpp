// A problem whose halo leads back to itself must give what it gives without one.
#include <gtest/gtest.h>

#include <cstring>

#include "kernels/device.hpp"
#include "solver/element/reference_element.hpp"
#ifdef DGWAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace dgwave {
namespace {

class Loopback final : public Exchange {
 public:
  Loopback(std::size_t bytes, bool on_gpu) : bytes_(bytes), on_gpu_(on_gpu) {}

  [[nodiscard]] bool takes_gpu_memory() const override { return on_gpu_; }
  void start(const char* sent, char* received) override {
    sent_ = sent;
    received_ = received;
  }
  void finish() override {
#ifdef DGWAVE_CUDA
    if (on_gpu_) {
      ASSERT_EQ(cudaMemcpy(received_, sent_, bytes_, cudaMemcpyDeviceToDevice), cudaSuccess);
      return;
    }
#endif
    std::memcpy(received_, sent_, bytes_);
  }

 private:
  std::size_t bytes_;
  bool on_gpu_;
  const char* sent_ = nullptr;
  char* received_ = nullptr;
};

void expect_no_trace_of_a_halo(const std::string& choice, bool on_gpu) {
  const auto device = open_device(choice, [](const std::string& /*news*/) {});
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const Trial trial(make_shape(Equation::acoustics, 3, 3, precision), ReferenceElement(3, 3).matrices(), 4);
    Problem problem = trial.problem();
    Operator& op = problem.op;
    problem.halo.border = element_alignment;
    for (std::size_t face = 0; face < element_alignment * op.shape.faces; face += 3) {
      if (cell_of(op.links[face]) > op.elements) continue;
      problem.halo.sent.push_back(op.links[face]);
      op.links[face] = link_to(padded_elements(op.elements) + problem.halo.received++, 0);
    }
    for (std::size_t wall = 0; const WallFace& face : problem.walls.faces)
      op.links[cell_of(face.link) * op.shape.faces + face_of(face.link)] =
          link_to(problem.first_wall_ghost() + wall++, 0);
    Tuning first_plan;
    first_plan.search = false;
    const Prepared prepared = device->prepare(problem, first_plan);
    Loopback loopback(problem.halo.received * op.trace_values() * op.shape.real_bytes, on_gpu);
    prepared.backend->connect(loopback);
    EXPECT_LE(trial.error_of(*prepared.backend), trial.tolerance());
  }
}

TEST(Halo, OnTheHost) {
  for (const char* choice : {"cpu", "reference"}) expect_no_trace_of_a_halo(choice, false);
}

TEST(GpuHalo, ThroughPinnedAndDeviceMemory) {
  const GpuInventory inventory = find_gpus();
  if (inventory.gpus.empty()) GTEST_SKIP() << "no GPU: " << inventory.absence;
  for (const bool on_gpu : {false, true}) expect_no_trace_of_a_halo("cuda", on_gpu);
}

}  // namespace
}  // namespace dgwave
