#include "kernels/cuda/cuda_monitors.hpp"

#include <utility>

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/packing.hpp"

namespace dgwave::cuda {

namespace {

std::vector<int> unlit_numbers(const Problem& problem) {
  const Peaks& peaks = problem.monitors.peaks;
  std::vector<int> numbers(peaks.wave_states.empty() ? 0 : problem.op.elements, -1);
  for (int number = 0; number < std::ssize(peaks.unlit.elements); ++number)
    numbers[peaks.unlit.elements[number]] = number;
  return numbers;
}

std::vector<unsigned> elements_by_point(const ElementVectors& places, int dim) {
  std::vector<unsigned> elements;
  for (std::size_t i = 0; i < places.size(); ++i)
    elements.insert(elements.end(), places.at(i).size() / dim, places.elements[i]);
  return elements;
}

}  // namespace

CudaMonitors::CudaMonitors(const Problem& problem, const std::string& observers)
    : problem_(problem),
      shape_(problem.shape()),
      monitors_(problem.monitors),
      host_runs_(runs_of_faces(monitors_.fluxes)),
      elements_{DeviceArray(monitors_.transforms[0].elements), DeviceArray(monitors_.transforms[1].elements)},
      peak_weights_(pack_reals(monitors_.peaks.weights, shape_.precision)),
      peak_values_(pack_peak_values(problem)),
      unlit_numbers_(unlit_numbers(problem)),
      places_(pack_reals(monitors_.peaks.unlit.values, shape_.precision)),
      wave_states_(pack_reals(monitors_.peaks.wave_states, shape_.precision)),
      runs_(host_runs_),
      links_(monitors_.fluxes.faces.elements),
      normals_(pack_reals(monitors_.fluxes.faces.values, shape_.precision)),
      face_values_(pack_reals(problem_.type().cubature.face_values, shape_.precision)),
      face_nodes_(problem.type().matrices.face_nodes),
      grid_elements_(elements_by_point(monitors_.grid.places, shape_.dim)),
      grid_places_(pack_reals(monitors_.grid.places.values, shape_.precision)),
      grid_line_(pack_reals(problem.type().matrices.line_points, shape_.precision)),
      grid_weights_(pack_reals(monitors_.grid.weights, shape_.precision)),
      ground_elements_(elements_by_point(monitors_.ground, shape_.dim)),
      ground_places_(pack_reals(monitors_.ground.values, shape_.precision)),
      transform_kernel_(observers, "dgwave_transform", observer_threads, 0),
      peak_kernel_(observers, "dgwave_peaks", observer_threads, 0),
      grid_kernel_(observers, "dgwave_grid", observer_threads, 0),
      ground_kernel_(observers, "dgwave_ground", observer_threads, 0),
      power_kernel_(observers, "dgwave_power", observer_threads,
                    observer_threads / warp_size * sizeof(double)) {
  for (const StateArray& each : state_arrays())
    arrays_.emplace_back(each.is_stepped() ? 0 : each.size(problem) * shape_.real_bytes);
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
          observer_blocks(transform.elements.size() * shape_.element_values()),
          TransformArguments{state, elements_[i].data<unsigned>(), phases,
                             array(i == 0 ? ArrayId::spectra : ArrayId::surface_spectra).data(),
                             static_cast<unsigned>(transform.elements.size()),
                             static_cast<unsigned>(transform.frequencies)});
    }
    phases += 2 * transform.frequencies * shape_.real_bytes;
  }
  if (const auto maps = static_cast<unsigned>(monitors_.peaks.weights.size() / shape_.fields); maps > 0) {
    peak_kernel_.launch(
        observer_blocks(problem_.nodes()),
        PeakArguments{state, peak_values_.data(), peak_weights_.data(), array(ArrayId::peaks).data(),
                      unlit_numbers_.data<int>(), places_.data(), wave_states_.data(), phases,
                      static_cast<unsigned>(problem_.op.elements), maps,
                      static_cast<unsigned>(monitors_.peaks.wave_states.size() / shape_.fields)});
  }
  phases += monitors_.peaks.wave_samples * shape_.real_bytes;
  if (const auto points = static_cast<unsigned>(monitors_.ground.values.size() / shape_.dim); points > 0) {
    ground_kernel_.launch(
        observer_blocks(points),
        GroundArguments{state, ground_elements_.data<unsigned>(), ground_places_.data(), grid_line_.data(),
                        phases, array(ArrayId::ground_motion).data(), points});
  }
  if (monitors_.has_ground) phases += shape_.real_bytes;
  if (const auto points = static_cast<unsigned>(monitors_.grid.places.values.size() / shape_.dim);
      points > 0) {
    grid_kernel_.launch(observer_blocks(points),
                        GridArguments{state, grid_elements_.data<unsigned>(), grid_places_.data(),
                                      grid_line_.data(), phases, grid_weights_.data(),
                                      array(ArrayId::grid_spectra).data(), array(ArrayId::grid_peaks).data(),
                                      points, static_cast<unsigned>(monitors_.grid.frequencies),
                                      static_cast<unsigned>(monitors_.grid.weights.size() / shape_.fields)});
  }
  if (const std::size_t runs = host_runs_.size() - 1; runs > 0) {
    power_kernel_.launch(
        runs, PowerArguments{
                  state, runs_.data<unsigned>(), links_.data<unsigned>(), normals_.data(),
                  face_values_.data(), face_nodes_.data<int>(), powers_.data<double>() + count_ * runs,
                  static_cast<unsigned>(problem_.type().cubature.face_values.size() / shape_.face_nodes)});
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
