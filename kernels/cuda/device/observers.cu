// The observers' entry points. The compiler's options define DGWAVE_SPECIALISATION.
#include "kernels/cuda/device/intrinsics.cuh"

#include "kernels/cuda/device/observers.cuh"

namespace dgwave::cuda {

using Chosen = Specialisation<DGWAVE_SPECIALISATION>;

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_probes(const ProbeArguments arguments) {
  sample_probes<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_field(const FieldArguments arguments) {
  pick_field<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads) dgwave_halo(const HaloArguments arguments) {
  move_traces<Chosen>(arguments);
}

extern "C" __global__ void __launch_bounds__(observer_threads)
    dgwave_energy(const EnergyArguments arguments) {
  sum_energy<Chosen>(arguments);
}

}  // namespace dgwave::cuda
