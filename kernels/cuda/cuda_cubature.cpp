#include "kernels/cuda/cuda_cubature.hpp"

#include "kernels/cuda/reals.hpp"

namespace dgwave::cuda {

CudaCubature::CudaCubature(const Problem& problem, std::size_t multiprocessors)
    : problem_(problem), multiprocessors_(multiprocessors), host_(problem, batch_lanes) {
  const Shape& shape = problem.op.shape;
  for (int i = 0; i < problem.states; ++i) memories_.emplace_back(host_.memory_values() * shape.real_bytes);
  if (host_.batches.empty()) return;
  batches_ = DeviceArray(host_.batches);
  elements_ = DeviceArray(host_.elements);
  links_ = DeviceArray(host_.links);
  loads_ = DeviceArray(host_.loads);
  matrices_ = DeviceArray(pack_fragments(shape, problem.cubature.matrices));
  nodes_above_ = DeviceArray(pack_nodes_above(shape));
  nodes_of_slots_ = DeviceArray(pack_nodes_of_slots(shape));
  data_ = DeviceArray(host_.data_values() * shape.real_bytes);
  host_.pack_data(
      [&](std::size_t first, std::span<const double> piece) { write_reals(data_, first, piece, shape); });
}

void CudaCubature::use(const CubaturePlan& plan, const std::string& image, bool start_early) {
  const Shape& shape = problem_.op.shape;
  const int threads = plan.warps * warp_size;
  const int bytes = plan.shared_bytes(shape, problem_.cubature.matrices.counts());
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
  arguments.shift_f64 = problem_.cubature.shift;
  arguments.shift_f32 = static_cast<float>(problem_.cubature.shift);
}

void CudaCubature::upload(int state, std::span<const double> values) {
  write_reals(memories_[state], 0, host_.pack_memory(values), problem_.op.shape);
}

void CudaCubature::download(int state, std::span<double> values) const {
  std::vector<double> packed(host_.memory_values());
  read_reals(memories_[state], 0, packed, problem_.op.shape);
  host_.unpack_memory(packed, values);
}

void CudaCubature::apply(const Stage& stage, const StageArguments& ordinary) const {
  for (const Kernels& kernels : kernels_) {
    if (kernels.blocks == 0) continue;
    CubatureArguments arguments = kernels.arguments;
    arguments.load_signals = ordinary.load_signals;
    arguments.load_values = ordinary.load_values;
    arguments.signals = ordinary.signals;
    arguments.input = ordinary.input;
    arguments.base = ordinary.base;
    arguments.output = ordinary.output;
    arguments.input_memory = memories_[stage.input].data();
    arguments.base_memory = memories_[stage.base].data();
    arguments.output_memory = memories_[stage.output].data();
    arguments.coefficient_f64 = stage.coefficient;
    arguments.coefficient_f32 = static_cast<float>(stage.coefficient);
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
