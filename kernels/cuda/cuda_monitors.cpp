#include "kernels/cuda/cuda_monitors.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/packing.hpp"

namespace dgwave::cuda {

namespace {

std::vector<int> unlit_numbers(const Problem& problem) {
  const Peaks& peaks = problem.monitors.peaks;
  std::vector<int> numbers(peaks.wave_states.empty() ? 0 : problem.op.elements, -1);
  for (int number = 0; number < std::ssize(peaks.unlit); ++number) numbers[peaks.unlit[number]] = number;
  return numbers;
}

}  // namespace

CudaMonitors::CudaMonitors(const Problem& problem, const std::string& observers)
    : op_(problem.op),
      monitors_(problem.monitors),
      host_runs_(runs_of_faces(monitors_.fluxes)),
      elements_{DeviceArray(monitors_.transforms[0].elements), DeviceArray(monitors_.transforms[1].elements)},
      peak_weights_(pack_reals(monitors_.peaks.weights, op_.shape.precision)),
      peak_values_(pack_peak_values(problem)),
      unlit_numbers_(unlit_numbers(problem)),
      places_(pack_reals(monitors_.peaks.places, op_.shape.precision)),
      wave_states_(pack_reals(monitors_.peaks.wave_states, op_.shape.precision)),
      runs_(host_runs_),
      links_(monitors_.fluxes.links),
      normals_(pack_reals(monitors_.fluxes.normals, op_.shape.precision)),
      face_values_(pack_reals(monitors_.fluxes.values, op_.shape.precision)),
      face_nodes_(op_.matrices.face_nodes),
      transform_kernel_(observers, "dgwave_transform", observer_threads, 0),
      peak_kernel_(observers, "dgwave_peaks", observer_threads, 0),
      power_kernel_(observers, "dgwave_power", observer_threads,
                    observer_threads / warp_size * sizeof(double)) {
  for (const Store which : {Store::spectra, Store::far_field, Store::peaks})
    store(which) = DeviceArray(problem.store_values(which) * op_.shape.real_bytes);
}

void CudaMonitors::begin(std::size_t records) {
  powers_.reserve(records * (host_runs_.size() - 1) * sizeof(double));
  count_ = 0;
}

void CudaMonitors::take(const char* state, const char* phases) {
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    const Transform& transform = monitors_.transforms[i];
    if (!transform.elements.empty()) {
      transform_kernel_.launch(
          observer_blocks(transform.elements.size() * op_.element_values()),
          TransformArguments{state, elements_[i].data<unsigned>(), phases, stores_[i].data(),
                             static_cast<unsigned>(transform.elements.size()),
                             static_cast<unsigned>(transform.frequencies)});
    }
    phases += 2 * transform.frequencies * op_.shape.real_bytes;
  }
  if (const auto maps = static_cast<unsigned>(monitors_.peaks.weights.size() / op_.shape.fields); maps > 0) {
    peak_kernel_.launch(
        observer_blocks(op_.nodes()),
        PeakArguments{state, peak_values_.data(), peak_weights_.data(), store(Store::peaks).data(),
                      unlit_numbers_.data<int>(), places_.data(), wave_states_.data(), phases,
                      static_cast<unsigned>(op_.elements), maps,
                      static_cast<unsigned>(monitors_.peaks.wave_states.size() / op_.shape.fields)});
  }
  if (const std::size_t runs = host_runs_.size() - 1; runs > 0) {
    power_kernel_.launch(
        runs,
        PowerArguments{state, runs_.data<unsigned>(), links_.data<unsigned>(), normals_.data(),
                       face_values_.data(), face_nodes_.data<int>(), powers_.data<double>() + count_ * runs,
                       static_cast<unsigned>(monitors_.fluxes.values.size() / op_.shape.face_nodes)});
  }
  ++count_;
}

std::vector<double> CudaMonitors::collect() {
  const std::size_t records = std::exchange(count_, 0);
  std::vector<double> partial_sums(records * (host_runs_.size() - 1));
  powers_.read(0, partial_sums.data(), partial_sums.size() * sizeof(double));
  return sum_by_surface(monitors_.fluxes, host_runs_, partial_sums, records);
}

}  // namespace dgwave::cuda
