#include "kernels/host/host_monitors.hpp"

#include <cmath>
#include <numeric>

#include "kernels/physics/equations.hpp"
#include "kernels/physics/ground_motion.hpp"
#include "kernels/problem/point_value.hpp"

namespace dgwave {
namespace {

/// Calls `work(item, its element's values)` on several threads.
template <class ElementOf, class Work>
void over_elements(const Shape& shape, const HostMonitors::Reader& read, std::size_t count,
                   const ElementOf& element_of, const Work& work) {
#pragma omp parallel if (count * shape.element_values() > 20000)
  {
    std::vector<double> values(shape.element_values());
#pragma omp for schedule(static)
    for (std::size_t item = 0; item < count; ++item) {
      read(element_of(item), values);
      work(item, values);
    }
  }
}

/// Calls `work(point, its fields)` likewise.
template <class Work>
void over_points(const Problem& problem, const HostMonitors::Reader& read, const ElementVectors& places,
                 const Work& work) {
  const Shape& shape = problem.shape();
  const std::size_t fields = shape.fields;
  over_elements(
      shape, read, places.size(), [&](std::size_t member) { return places.elements[member]; },
      [&](std::size_t member, const std::vector<double>& values) {
        for (std::size_t point = places.starts[member] / shape.dim;
             point < places.starts[member + 1] / shape.dim; ++point) {
          std::array<double, max_fields> q{};
          for_basis_at<max_order>(shape.dim, shape.order, shape.is_hex(),
                                  problem.type().matrices.line_points.data(),
                                  &places.values[point * shape.dim], [&](std::size_t node, double weight) {
                                    for (std::size_t i = 0; i < fields; ++i)
                                      q[i] += weight * values[node * fields + i];
                                  });
          work(point, q);
        }
      });
}

template <class Physics>
double power_through(const ElementType& type, const Fluxes& fluxes, std::size_t face,
                     const std::vector<double>& values) {
  const std::size_t face_nodes = type.shape.face_nodes;
  const std::size_t points = type.cubature.face_values.size() / face_nodes;
  const int* nodes = &type.matrices.face_nodes[face_of(fluxes.faces.elements[face]) * face_nodes];
  using State = Array<double, Physics::fields>;
  double power = 0;
  for (std::size_t point = 0; point < points; ++point) {
    State q{};
    for (std::size_t i = 0; i < face_nodes; ++i)
      q = q + type.cubature.face_values[point * face_nodes + i] * table_row<State>(values, nodes[i]);
    const auto normal = table_row<Array<double, Physics::dim>>(fluxes.faces.values, face * points + point);
    power += dot(q, Physics::flux(normal, q)) / 2;
  }
  return power;
}

/// One field of [node][field], at the points. A hexahedron's matrix acts along each axis in turn.
std::vector<double> on_lattice(const ElementType& type, const std::vector<double>& q, std::size_t field) {
  const std::size_t nodes = type.shape.nodes, count = type.shape.is_hex() ? type.shape.order + 1 : nodes;
  std::vector<double> values(nodes), next(nodes);
  for (std::size_t node = 0; node < nodes; ++node) values[node] = q[node * type.shape.fields + field];
  // Each pass takes the last index, and puts it first.
  for (std::size_t done = 1; done < nodes; done *= count, values.swap(next)) {
    for (std::size_t point = 0, at = 0; point < count; ++point) {
      const double* row = &type.lattice_values[point * count];
      for (std::size_t first = 0; first < nodes; first += count)
        next[at++] = std::inner_product(row, row + count, &values[first], 0.0);
    }
  }
  return values;
}

}  // namespace

HostMonitors::HostMonitors(const Problem& problem) : problem_(problem), monitors_(problem.monitors) {
  for (const StateArray& each : state_arrays())
    arrays_.emplace_back(each.is_stepped() ? 0 : each.size(problem));
}

void HostMonitors::take(const Reader& read, const double* phases, std::vector<double>& powers) {
  const auto& [whole, far] = monitors_.transforms;
  transform(read, whole, phases, array(ArrayId::spectra));
  transform(read, far, phases + 2 * whole.frequencies, array(ArrayId::surface_spectra));
  if (!monitors_.peaks.weights.empty())
    follow_peaks(read, phases + 2 * (whole.frequencies + far.frequencies));
  phases += monitors_.phases() - 2 * monitors_.grid.frequencies;
  sample_grid(read, phases);
  if (monitors_.has_ground) follow_ground(read, phases[-1]);

  const Fluxes& fluxes = monitors_.fluxes;
  std::vector<double> by_face(fluxes.faces.elements.size());
  over_elements(
      problem_.shape(), read, by_face.size(),
      [&](std::size_t face) { return cell_of(fluxes.faces.elements[face]); },
      [&](std::size_t face, const std::vector<double>& values) {
        by_face[face] =
            with_physics(problem_.shape().equation, problem_.shape().dim, [&]<class Physics>(Physics) {
              return power_through<Physics>(problem_.type(), fluxes, face, values);
            });
      });
  for (std::size_t surface = 0; surface < fluxes.surfaces(); ++surface) {
    powers.push_back(std::accumulate(by_face.data() + fluxes.starts[surface],
                                     by_face.data() + fluxes.starts[surface + 1], 0.0));
  }
}

void HostMonitors::transform(const Reader& read, const Transform& of, const double* phases,
                             std::vector<double>& sums) const {
  const std::size_t size = problem_.shape().element_values();
  over_elements(
      problem_.shape(), read, of.elements.size(), [&](std::size_t member) { return of.elements[member]; },
      [&](std::size_t member, const std::vector<double>& values) {
        for (std::size_t part = 0; part < 2 * of.frequencies; ++part) {
          double* to = &sums[(member * 2 * of.frequencies + part) * size];
          const double phase = phases[part];
#pragma omp simd
          for (std::size_t i = 0; i < size; ++i) to[i] += phase * values[i];
        }
      });
}

void HostMonitors::sample_grid(const Reader& read, const double* phases) {
  const GridPoints& grid = monitors_.grid;
  const std::size_t fields = problem_.shape().fields, maps = grid.weights.size() / fields;
  over_points(problem_, read, grid.places, [&](std::size_t point, const std::array<double, max_fields>& q) {
    for (std::size_t i = 0; i < 2 * grid.frequencies * fields; ++i)
      array(ArrayId::grid_spectra)[2 * point * grid.frequencies * fields + i] +=
          phases[i / fields] * q[i % fields];
    for (std::size_t map = 0; map < maps; ++map) {
      double square = 0;
      for (std::size_t i = 0; i < fields; ++i) square += grid.weights[map * fields + i] * q[i] * q[i];
      double* held = &array(ArrayId::grid_peaks)[3 * (point * maps + map)];
      std::copy_n(follow_peak<double>({held[0], held[1], held[2]}, std::sqrt(square)).values, 3, held);
    }
  });
}

void HostMonitors::follow_ground(const Reader& read, double steps_a_time) {
  const int dim = problem_.shape().dim;
  over_points(problem_, read, monitors_.ground,
              [&](std::size_t point, const std::array<double, max_fields>& q) {
                follow_ground_motion<double>(&array(ArrayId::ground_motion)[point * ground_values],
                                             {q[0], dim == 3 ? q[1] : 0, q[dim - 1]}, steps_a_time,
                                             [](double square) { return std::sqrt(square); });
              });
}

void HostMonitors::follow_peaks(const Reader& read, const double* wave_samples) {
  const Peaks& peaks = monitors_.peaks;
  const std::size_t nodes = problem_.shape().nodes;
  const std::size_t fields = problem_.shape().fields;
  const std::size_t maps = peaks.weights.size() / fields;
  over_elements(problem_.shape(), read, problem_.op.elements, std::identity(),
                [&](std::size_t element, const std::vector<double>& q) {
                  const auto unlit = std::ranges::lower_bound(peaks.unlit.elements, element);
                  const std::size_t waves = unlit != peaks.unlit.elements.end() && *unlit == element
                                                ? peaks.wave_states.size() / fields
                                                : 0;
                  const double* places =
                      peaks.unlit.values.data() + (unlit - peaks.unlit.elements.begin()) * waves * nodes;
                  std::array<std::vector<double>, max_fields> at_points;
                  for (std::size_t map = 0; map < maps; ++map) {
                    double* held = &array(ArrayId::peaks)[(element * maps + map) * 3 * nodes];
                    for (std::size_t point = 0; point < nodes; ++point) {
                      double square = 0;
                      for (std::size_t field = 0; field < fields; ++field) {
                        if (peaks.weights[map * fields + field] == 0) continue;
                        if (at_points[field].empty())
                          at_points[field] = on_lattice(problem_.type(), q, field);
                        double value = at_points[field][point];
                        for (std::size_t wave = 0; wave < waves; ++wave)
                          value += sample_at(wave_samples, places[wave * nodes + point]) *
                                   peaks.wave_states[wave * fields + field];
                        square += peaks.weights[map * fields + field] * value * value;
                      }
                      const Array<double, 3> next = follow_peak<double>(
                          {held[point], held[nodes + point], held[2 * nodes + point]}, std::sqrt(square));
                      for (int i = 0; i < 3; ++i) held[i * nodes + point] = next[i];
                    }
                  }
                });
}

}  // namespace dgwave
