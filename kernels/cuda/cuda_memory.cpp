#include "kernels/cuda/cuda_memory.hpp"

#include "kernels/cuda/packing.hpp"

namespace dgwave::cuda {

CudaMemory::CudaMemory(const Problem& problem, const std::string& observers)
    : problem_(problem),
      site_rows_(problem.memory.site_rows),
      table_(pack_reals(problem.memory.table, problem.shape().precision)),
      load_starts_(load_starts(problem, {}, 0)),
      plain_elements_(static_cast<unsigned>(problem.plain_elements())) {
  const MediumMemory& memory = problem.memory;
  const Shape& shape = problem.shape();
  std::vector<MemoryRecord> records(problem.op.elements);
  for (std::size_t i = 0; i < memory.elements.size(); ++i) records[memory.elements[i]] = memory.records[i];
  records_.assign(records);
  if (memory.elements.back() < plain_elements_) return;

  first_ = *std::ranges::lower_bound(memory.elements, plain_elements_);
  end_ = memory.elements.back() + 1;
  const CubatureMatrices& matrices = problem.type().cubature;
  values_.assign(pack_reals(transposed(matrices.values, shape.nodes), shape.precision));
  projection_ =
      DeviceArray(pack_reals(transposed(matrices.projection, matrices.weights.size()), shape.precision));
  const int points = memory.site_rows.empty() ? 0 : matrices.counts().points;
  kernel_.emplace(observers, "dgwave_memory", memory_threads,
                  memory_threads / warp_size * points * shape.forces * shape.real_bytes);
}

void CudaMemory::set_loads(const Loads& loads) {
  load_starts_.assign(load_starts(problem_, loads, problem_.op.elements));
}

MemoryArguments CudaMemory::arguments_for(const Stage& stage, const std::vector<DeviceArray>& states) const {
  return {records_.data<MemoryRecord>(),
          site_rows_.data<unsigned>(),
          table_.data(),
          load_starts_.data<unsigned>(),
          states[stage.input].data(),
          states[stage.base].data(),
          states[stage.output].data(),
          plain_elements_};
}

void CudaMemory::apply(const StageArguments& arguments) const {
  if (kernel_)
    kernel_->launch(divide_up(static_cast<int>(end_ - first_), memory_threads / warp_size),
                    CubatureMemoryArguments{arguments, values_.data(), projection_.data(), first_, end_});
}

}  // namespace dgwave::cuda
