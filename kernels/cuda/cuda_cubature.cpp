#include "kernels/cuda/cuda_cubature.hpp"

#include "kernels/cuda/reals.hpp"

namespace dgwave::cuda {

CudaCubature::CudaCubature(const Problem& problem, std::size_t multiprocessors)
    : problem_(problem), multiprocessors_(multiprocessors), host_(problem, batch_lanes) {
  const Shape& shape = problem.shape();

  if (host_.batches.empty()) return;
  batches_ = DeviceArray(host_.batches);
  elements_ = DeviceArray(host_.elements);
  links_ = DeviceArray(host_.links);
  loads_ = DeviceArray(2 * elements_.size());
  matrices_ = DeviceArray(pack_fragments(shape, problem.type().cubature));
  nodes_above_ = DeviceArray(pack_nodes_above(shape));
  nodes_of_slots_ = DeviceArray(pack_nodes_of_slots(shape));
  data_ = DeviceArray(host_.data_values() * shape.real_bytes);
  host_.pack_data(
      [&](std::size_t first, std::span<const double> piece) { write_reals(data_, first, piece, shape); });
}

void CudaCubature::use(const CubaturePlan& plan, const std::string& image, bool start_early) {
  const Shape& shape = problem_.shape();
  const int threads = plan.warps * warp_size;
  const int bytes = plan.shared_bytes(shape, problem_.type().cubature.counts());
  const auto [first, end] = host_.of_kind(plan.use.kind);
  Kernels& kernels = kernels_[static_cast<int>(plan.use.kind)];
  kernels.stage.emplace(image, "dgwave_cubature", threads, plan.in_shared ? bytes : 0);
  if (start_early) kernels.stage->start_early();
  if (plan.use.kind != BlockKind::pml)
    kernels.energy.emplace(image, "dgwave_cubature_energy", threads,
                           plan.in_shared ? bytes : plan.warps * sizeof(double));
  kernels.blocks = std::min(end - first, multiprocessors_ * plan.blocks);
  kernels.scratch = DeviceArray(plan.in_shared ? 0 : kernels.blocks * bytes);

  CubatureArguments& arguments = kernels.arguments;
  arguments.batches = batches_.data<CubatureBatch>();
  arguments.elements = elements_.data<unsigned>();
  arguments.links = links_.data<unsigned>();
  arguments.loads = loads_.data<unsigned>();
  arguments.data = data_.data();
  arguments.matrices = matrices_.data();
  arguments.nodes_above = nodes_above_.data<unsigned>();
  arguments.nodes_of_slots = nodes_of_slots_.data<unsigned>();
  arguments.scratch = kernels.scratch.data();
  arguments.first_batch = static_cast<int>(first);
  arguments.end_batch = static_cast<int>(end);
  arguments.shift_f64 = problem_.pml_shift;
  arguments.shift_f32 = static_cast<float>(problem_.pml_shift);
}

void CudaCubature::set_loads(const Loads& loads) {
  loads_.write(0, host_.mark_loads(loads).data(), loads_.size());
  batches_.write(0, host_.batches.data(), batches_.size());
}

void CudaCubature::apply(const Stage& stage, const StageArguments& ordinary,
                         const std::vector<DeviceArray>& memories, bool beside) const {
  for (const Kernels& kernels : kernels_) {
    if (kernels.blocks == 0) continue;
    CubatureArguments arguments = kernels.arguments;
    arguments.load_signals = ordinary.load_signals;
    arguments.load_values = ordinary.load_values;
    arguments.signals = ordinary.signals;
    arguments.input = ordinary.input;
    arguments.base = ordinary.base;
    arguments.output = ordinary.output;
    arguments.input_memory = memories[stage.input].data();
    arguments.base_memory = memories[stage.base].data();
    arguments.output_memory = memories[stage.output].data();
    arguments.coefficient_f64 = stage.coefficient;
    arguments.coefficient_f32 = static_cast<float>(stage.coefficient);
    arguments.beside = std::exchange(beside, true);
    kernels.stage.value().launch(kernels.blocks, arguments);
  }
}

std::size_t CudaCubature::energy_blocks() const {
  std::size_t blocks = 0;
  for (const Kernels& kernels : kernels_) blocks += kernels.energy ? kernels.blocks : 0;
  return blocks;
}

void CudaCubature::sum_energy(const char* state, double* partial_sums) const {
  for (const Kernels& kernels : kernels_) {
    if (!kernels.energy || kernels.blocks == 0) continue;
    CubatureArguments arguments = kernels.arguments;
    arguments.input = state;
    arguments.partial_sums = partial_sums;
    kernels.energy->launch(kernels.blocks, arguments);
    partial_sums += kernels.blocks;
  }
}

}  // namespace dgwave::cuda
