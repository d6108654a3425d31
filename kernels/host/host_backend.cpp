#include "kernels/host/host_backend.hpp"

#include <omp.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "kernels/host/subnormals.hpp"
#include "kernels/host/threads.hpp"
#include "kernels/problem/energy.hpp"

namespace dgwave {

template <class Real>
HostBackend<Real>::HostBackend(const Problem& problem, int lanes)
    : problem_(problem),
      lanes_(lanes),
      batches_(problem, lanes),
      monitors_(problem),
      states_(problem, batches_, lanes),
      level_interface_(problem, batches_, states_),
      wall_sections_(problem.walls.sections.begin(), problem.walls.sections.end()) {}

template <class Real>
void HostBackend<Real>::upload(int state, std::size_t first, std::span<const double> values) {
  const std::size_t size = op().element_values();
  for (std::size_t e = 0; e < values.size() / size; ++e) {
    Real* to = states_.element(state, first + e);
    for (std::size_t i = 0; i < size; ++i) to[i * lanes_] = static_cast<Real>(values[e * size + i]);
  }
}

template <class Real>
void HostBackend<Real>::download(int state, std::size_t first, std::span<double> values) {
  const std::size_t size = op().element_values();
  for (std::size_t e = 0; e < values.size() / size; ++e) {
    const Real* from = states_.element(state, first + e);
    for (std::size_t i = 0; i < size; ++i) values[e * size + i] = from[i * lanes_];
  }
}

template <class Real>
void HostBackend<Real>::download_field(int state, int field, std::span<double> values) {
  const std::size_t nodes = op().shape.nodes;
  for (std::size_t e = 0; e < op().elements; ++e) {
    const Real* from = states_.element(state, e);
    for (std::size_t i = 0; i < nodes; ++i)
      values[e * nodes + i] = from[(i * op().shape.fields + field) * lanes_];
  }
}

template <class Real>
void HostBackend<Real>::upload_store(Store store, int state, std::span<const double> values) {
  if (store == Store::walls) {
    std::copy(values.begin(), values.end(), states_.walls(state));
    step_walls({state, state, state, 0, 0});  // fills the ghosts
  } else if (store == Store::cubature) {
    const std::vector<double> packed = batches_.pack_memory(values);
    std::copy(packed.begin(), packed.end(), states_.cubature(state));
  } else {
    monitors_.store(store).assign(values.begin(), values.end());
  }
}

template <class Real>
void HostBackend<Real>::download_store(Store store, int state, std::span<double> values) {
  if (store == Store::walls) {
    std::copy_n(states_.walls(state), values.size(), values.begin());
  } else if (store == Store::cubature) {
    const Real* packed = states_.cubature(state);
    batches_.unpack_memory(std::vector<double>(packed, packed + batches_.memory_values()), values);
  } else {
    std::copy_n(monitors_.store(store).begin(), values.size(), values.begin());
  }
}

template <class Real>
void HostBackend<Real>::begin(std::span<const double> signals, std::size_t /*records*/) {
  signals_.assign(signals.begin(), signals.end());
}

template <class Real>
void HostBackend<Real>::send_traces(int state) {
  const Halo& halo = problem_.halo;
  const std::size_t size = op().trace_values();
  sent_.resize(halo.sent.size() * size);
  received_.resize(halo.received * size);
  for (std::size_t trace = 0; trace < halo.sent.size(); ++trace)
    states_.copy_trace(state, halo.sent[trace], &sent_[trace * size]);
  exchange().start(reinterpret_cast<const char*>(sent_.data()), reinterpret_cast<char*>(received_.data()));
}

template <class Real>
void HostBackend<Real>::receive_traces(int state) {
  exchange().finish();
  for (std::size_t trace = 0; trace < problem_.halo.received; ++trace)
    states_.fill_ghost(state, padded_elements(op().elements) + trace,
                       &received_[trace * op().trace_values()]);
}

template <class Real>
void HostBackend<Real>::transfer(const LevelTransfer& transfer) {
  if (transfer.halo_state >= 0 && !problem_.halo.empty()) {
    send_traces(transfer.halo_state);
    receive_traces(transfer.halo_state);
  }
  level_interface_.transfer(
      transfer, problem_.level_interface.lent.empty() ? nullptr : &coarser<HostBackend>().level_interface_);
}

template <class Real>
void HostBackend<Real>::hand_back(int /*level*/, int state) {
  if (!problem_.level_interface.lent.empty())
    level_interface_.hand_back(state, coarser<HostBackend>().level_interface_);
}

template <class Real>
void HostBackend<Real>::apply(const Stage& stage) {
  const auto apply_to = [&](std::size_t first, std::size_t last) {
    apply_operator(states_.fields(stage.input), states_.fields(stage.base), states_.fields(stage.output),
                   static_cast<Real>(stage.coefficient), first, last);
  };
  const std::size_t ordinary = problem_.ordinary_elements();
  if (problem_.halo.empty()) {
    apply_to(0, ordinary);
  } else {
    const std::size_t border = std::min(problem_.halo.border, ordinary);
    send_traces(stage.input);
    if (border < ordinary) apply_to(border, ordinary);
    receive_traces(stage.input);
    apply_to(0, border);
  }
  const auto arrays = [&](int state) { return Arrays{states_.fields(state), states_.cubature(state)}; };
  if (!batches_.batches.empty())
    apply_cubature(arrays(stage.input), arrays(stage.base), arrays(stage.output),
                   static_cast<Real>(stage.coefficient));
  add_loads(stage);
  step_walls(stage);
}

template <class Real>
void HostBackend<Real>::step_walls(const Stage& stage) {
  const Walls& walls = problem_.walls;
  const std::size_t fields = op().shape.fields;
  const std::size_t face_nodes = op().shape.face_nodes;
  const auto coefficient = static_cast<Real>(stage.coefficient);
  const std::size_t team = cpu::threads_if(problem_.store_values(Store::walls) > 10000);
  cpu::share_out(walls.faces.size(), team, [&](std::size_t number) {
    [[maybe_unused]] const cpu::FlushSubnormals flush;
    const WallFace& face = walls.faces[number];
    const double* waves = &walls.waves[number * 2 * fields];
    const Real* inside = states_.element(stage.input, cell_of(face.link));
    const int* offsets = states_.trace_offsets(face.link);
    std::array<Real, simplex_nodes(2, max_order)> outgoing, reflected;
    for (std::size_t i = 0; i < face_nodes; ++i) {
      double sum = 0;
      for (std::size_t field = 0; field < fields; ++field) sum += waves[field] * inside[*offsets++];
      outgoing[i] = static_cast<Real>(sum);
      reflected[i] = 0;
    }
    for (std::size_t row = 0; row < face.sections; ++row) {
      const auto section = table_row<WallSection<Real>>(wall_sections_, face.first_section + row);
      const std::size_t first = (face.first_memory + row) * face_nodes * 2;
      const Real* input = states_.walls(stage.input) + first;
      const Real* base = states_.walls(stage.base) + first;
      Real* output = states_.walls(stage.output) + first;
#pragma omp simd
      for (std::size_t i = 0; i < face_nodes; ++i) {
        const Array<Real, 2> rate = section.rate({input[2 * i], input[2 * i + 1]}, outgoing[i]);
        const Real one = base[2 * i] + coefficient * rate[0], other = base[2 * i + 1] + coefficient * rate[1];
        output[2 * i] = one;
        output[2 * i + 1] = other;
        reflected[i] += section.c[0] * one + section.c[1] * other;
      }
    }
    Real* ghost = states_.element(stage.output, problem_.first_wall_ghost() + number);
    for (std::size_t i = 0; i < face_nodes; ++i) {
      for (std::size_t field = 0; field < fields; ++field)
        ghost[(i * fields + field) * lanes_] = static_cast<Real>(reflected[i] * waves[fields + field]);
    }
  });
}

template <class Real>
void HostBackend<Real>::add_loads(const Stage& stage) {
  const Loads& loads = problem_.loads;
  const std::size_t size = op().element_values();
  const std::size_t count = loads.elements.size();
  cpu::on_threads(cpu::threads_if(count * size > 50000), [&] {
    for (std::size_t load = 0; load < count; ++load) {
      // An element's loads go to one thread, in order.
      if (static_cast<int>(loads.elements[load] / lanes_ % omp_get_num_threads()) != omp_get_thread_num())
        continue;
      const double factor =
          stage.coefficient * signals_[stage.signal_row * loads.signal_count + loads.signals[load]];
      if (factor == 0) continue;
      Real* to = states_.element(stage.output, loads.elements[load]);
      for (std::size_t i = 0; i < size; ++i)
        to[i * lanes_] += static_cast<Real>(factor * loads.values[load * size + i]);
    }
  });
}

template <class Real>
void HostBackend<Real>::record_probes(int state) {
  const Probes& probes = problem_.probes;
  const std::size_t nodes = op().shape.nodes;
  const std::size_t fields = op().shape.fields;
  const std::size_t first = records_.samples.size();
  records_.samples.resize(first + probes.size() * fields);
  cpu::share_out(probes.size(), cpu::threads_if(probes.size() > 200), [&](std::size_t probe) {
    double* sample = &records_.samples[first + probe * fields];
    for (std::size_t term = probes.starts[probe]; term < probes.starts[probe + 1]; ++term) {
      const Real* from = states_.element(state, probes.elements[term]);
      for (std::size_t i = 0; i < nodes; ++i) {
        for (std::size_t field = 0; field < fields; ++field) {
          sample[field] += probes.weights[term * nodes + i] * from[(i * fields + field) * lanes_];
        }
      }
    }
  });
}

template <class Real>
void HostBackend<Real>::record_energy(int state) {
  // Summed in element order, so that the number of threads does not change a bit.
  std::vector<double> energies(op().elements);
#pragma omp parallel for schedule(static) if (op().nodes() > 5000)
  for (std::size_t e = 0; e < energies.size(); ++e)
    energies[e] = element_energy(op(), e, states_.element(state, e), lanes_);
  for (const Block& group : problem_.cubature.groups) {
    if (group.of.kind == BlockKind::pml) continue;
#pragma omp parallel for schedule(static) if (group.data.size() > 20000)
    for (std::size_t member = 0; member < group.elements.size(); ++member) {
      const std::size_t e = group.elements[member];
      energies[e] += energy_beyond_own(problem_, group, member, states_.element(state, e), lanes_);
    }
  }
  records_.energies.push_back(std::accumulate(energies.begin(), energies.end(), 0.0));
}

template <class Real>
void HostBackend<Real>::record_load_power(int state, std::size_t signal_row) {
  const Loads& loads = problem_.loads;
  const std::size_t size = op().element_values();
  if (mass_.empty()) mass_ = mass_of(op());
  std::vector<double> powers(load_starts_.size() - 1);
  cpu::share_out(powers.size(), cpu::threads_if(loads.values.size() > 50000), [&](std::size_t i) {
    std::vector<double> q(size), rate(size);
    for (std::size_t load = load_starts_[i]; load < load_starts_[i + 1]; ++load) {
      const double signal = signals_[signal_row * loads.signal_count + loads.signals[load]];
      for (std::size_t j = 0; j < size && signal != 0; ++j) rate[j] += signal * loads.values[load * size + j];
    }
    const std::size_t element = loads.elements[load_starts_[i]];
    download(state, element, q);
    powers[i] = element_power(op(), element, mass_, q, rate);
  });
  records_.load_powers.push_back(std::accumulate(powers.begin(), powers.end(), 0.0));
}

template <class Real>
void HostBackend<Real>::monitor(int state, std::size_t phases) {
  monitors_.take([&](std::size_t number, std::span<double> values) { download(state, number, values); },
                 signals_.data() + phases, records_.powers);
}

template <class Real>
Records HostBackend<Real>::collect() {
  return std::exchange(records_, {});
}

template class HostBackend<float>;
template class HostBackend<double>;

}  // namespace dgwave
