// The entry points of all kernels but the stages. The compiler's options define DGWAVE_SPECIALISATION.
#include "kernels/cuda/device/intrinsics.cuh"

#include "kernels/cuda/device/halo.cuh"
#include "kernels/cuda/device/level_interface.cuh"
#include "kernels/cuda/device/memory.cuh"
#include "kernels/cuda/device/monitors.cuh"
#include "kernels/cuda/device/walls.cuh"

namespace dgwave::cuda {

using Chosen = Specialisation<DGWAVE_SPECIALISATION>;

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_probes(const ProbeArguments arguments) {
  sample_probes<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_field(const FieldArguments arguments) {
  pick_field<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_send(const SendArguments arguments) {
  in_turn(arguments.beside, [&]() DGWAVE_LAMBDA { send_traces<Chosen>(arguments); });
}

extern "C" __global__ void __launch_bounds__(observer_threads)
    dgwave_energy(const EnergyArguments arguments) {
  sum_energy<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads)
    dgwave_load_power(const LoadPowerArguments arguments) {
  sum_load_power<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads)
    dgwave_transform(const TransformArguments arguments) {
  add_to_transform<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_peaks(const PeakArguments arguments) {
  follow_peaks<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_grid(const GridArguments arguments) {
  sample_grid<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads)
    dgwave_ground(const GroundArguments arguments) {
  follow_ground<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_power(const PowerArguments arguments) {
  sum_power<Chosen>(arguments);
}

/// Like the walls' kernel below, but for the blocks that need the kernel before. It may let the next one
/// start before it waits, since that is never one which reads at once.
extern "C" __global__ void __launch_bounds__(observer_threads)
    dgwave_level_transfer(const LevelTransferArguments arguments) {
  let_next_kernel_start();
  if (!arguments.beside_stage || reaches_edges<Chosen>(arguments)) wait_for_previous_kernel();
  transfer_traces<Chosen>(arguments);
  if (block_index() == block_count() - 1 && thread_index() == 0) wait_for_previous_kernel();
}

extern "C" __global__ void __launch_bounds__(observer_threads)
    dgwave_slices(const __grid_constant__ SliceArguments arguments) {
  copy_slices<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(memory_threads)
    dgwave_memory(const __grid_constant__ CubatureMemoryArguments arguments) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if constexpr (!Chosen::shape.is_hex()) relax_cubature_elements<Chosen>(arguments);
}

/// It shares no output with the stage kernel before it, so it fills the multiprocessors that the stage
/// leaves. Unlike in_turn it reads past L1, which the stage thus keeps.
extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_walls(const WallArguments arguments) {
  let_next_kernel_start();
  step_walls<Chosen>(arguments);
  if (block_index() == block_count() - 1 && thread_index() == 0) wait_for_previous_kernel();
}

}  // namespace dgwave::cuda
