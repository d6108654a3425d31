#include "kernels/host/host_backend.hpp"

#include <omp.h>

#include <array>
#include <cmath>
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
      storage_(problem, batches_, lanes),
      monitors_(problem),
      states_(problem, storage_, lanes),
      level_interface_(problem, storage_, states_),
      memory_(problem, states_, lanes),
      wall_sections_(problem.walls.sections.begin(), problem.walls.sections.end()) {
  for (const std::vector<double>& map : problem.trace_maps) trace_maps_.emplace_back(map.begin(), map.end());
}

template <class Real>
void HostBackend<Real>::set_loads(const Loads& loads) {
  loads_ = loads;
  load_starts_ = loads.starts_by_element();
}

template <class Real>
void HostBackend<Real>::upload(ArrayId array, int state, std::size_t first, std::span<const double> values) {
  if (array == ArrayId::fields) {
    const std::size_t size = shape().element_values();
    for (std::size_t e = 0; e < values.size() / size; ++e) {
      Real* to = states_.element(state, first / size + e);
      for (std::size_t i = 0; i < size; ++i) to[i * lanes_] = static_cast<Real>(values[e * size + i]);
    }
  } else if (state_array(array).is_stepped()) {
    std::ranges::copy(storage_.pack(state_array(array), values), states_.array(array, state));
  } else {
    std::ranges::copy(values, monitors_.array(array).begin());
  }
  if (array == ArrayId::wall_memory) step_walls({state, state, state, 0, 0});  // fills the ghosts
}

template <class Real>
void HostBackend<Real>::read(int state, std::size_t element, std::span<double> values) const {
  const Real* from = states_.element(state, element);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = from[i * lanes_];
}

template <class Real>
void HostBackend<Real>::download(ArrayId array, int state, std::size_t first, std::span<double> values) {
  if (array == ArrayId::fields) {
    const std::size_t size = shape().element_values();
    for (std::size_t at = 0; at < values.size(); at += size)
      read(state, (first + at) / size, values.subspan(at, size));
  } else if (const StateArray& named = state_array(array); named.is_stepped()) {
    const Real* packed = states_.array(array, state);
    storage_.unpack(named, std::vector<double>(packed, packed + storage_.size(named)), values);
  } else {
    std::ranges::copy(monitors_.array(array), values.begin());
  }
}

template <class Real>
void HostBackend<Real>::download_field(int state, int field, std::span<double> values) {
  const std::size_t nodes = shape().nodes;
  for (std::size_t e = 0; e < problem_.op.elements; ++e) {
    const Real* from = states_.element(state, e);
    for (std::size_t i = 0; i < nodes; ++i)
      values[e * nodes + i] = from[(i * shape().fields + field) * lanes_];
  }
}

template <class Real>
void HostBackend<Real>::begin(std::span<const double> signals, std::size_t /*records*/) {
  signals_.assign(signals.begin(), signals.end());
}

template <class Real>
void HostBackend<Real>::connect(const Neighbours& neighbours) {
  coarser_ = static_cast<HostBackend*>(neighbours.coarser);
  across_ = neighbours.across;
  const std::size_t remote = problem_.halo.ghosts_before() - problem_.halo.ghosts_before(0);
  received_.resize(remote * shape().trace_values());
  for (const Interface& interface : std::span(problem_.halo.interfaces).subspan(across_.size()))
    sent_.resize(sent_.size() + interface.traces() * problem_.types[interface.type].shape.trace_values());
}

template <class Real>
void HostBackend<Real>::add_term(int state, const TraceTerm& term, Real* sum) const {
  const std::vector<Real>& map = trace_maps_[term.map];
  const std::size_t fields = shape().fields, face_nodes = shape().face_nodes;
  std::array<Real, max_trace_values> own, by_field;
  Real* trace = map.empty() ? sum : own.data();  // a copy is the only term
  states_.copy_trace(state, term.link, trace);
  for (std::size_t node = 0; node < face_nodes && term.force_factor != 1; ++node) {
    for (int i = 0; i < shape().forces; ++i) trace[node * fields + i] *= static_cast<Real>(term.force_factor);
  }
  if (map.empty()) return;
  for (std::size_t node = 0; node < face_nodes; ++node) {
    for (std::size_t i = 0; i < fields; ++i) by_field[i * face_nodes + node] = trace[node * fields + i];
  }
  for (const Real* row = map.data(); row != map.data() + map.size(); row += face_nodes) {
    for (const Real* field = by_field.data(); field != by_field.data() + fields * face_nodes;
         field += face_nodes) {
      Real product = 0;
#pragma omp simd reduction(+ : product)
      for (std::size_t node = 0; node < face_nodes; ++node) product += row[node] * field[node];
      *sum++ += product;
    }
  }
}

template <class Real>
void HostBackend<Real>::send_traces(int state, bool /*beside*/) {
  Real* message = sent_.data();
  for (std::size_t number = 0; const Interface& interface : problem_.halo.interfaces) {
    const auto* other =
        number < across_.size() ? static_cast<const HostBackend*>(across_[number++]) : nullptr;
    const std::size_t first_ghost =
        other == nullptr
            ? 0
            : padded_elements(other->problem_.op.elements) +
                  other->problem_.halo.ghosts_before(Interface::same_rank, problem_.op.types.front());

    const std::size_t size = problem_.types[interface.type].shape.trace_values();
    cpu::share_out(
        interface.traces(), cpu::threads_if(interface.traces() * size > 5000), [&](std::size_t face) {
          [[maybe_unused]] const cpu::FlushSubnormals flush;
          std::array<Real, max_trace_values> mapped;
          std::fill_n(mapped.begin(), size, 0);
          for (std::size_t term = interface.starts[face]; term < interface.starts[face + 1]; ++term)
            add_term(state, interface.terms[term], mapped.data());
          if (other != nullptr) {
            other->states_.fill_ghost(state, first_ghost + face, mapped.data());
          } else {
            std::copy_n(mapped.begin(), size, message + face * size);
          }
        });
    if (other == nullptr) message += interface.traces() * size;
  }
}

template <class Real>
SubproblemBackend::MessageBuffers HostBackend<Real>::messages() {
  return {reinterpret_cast<char*>(sent_.data()), reinterpret_cast<char*>(received_.data())};
}

template <class Real>
void HostBackend<Real>::receive_traces(int state) {
  std::size_t ghost = padded_elements(problem_.op.elements) + problem_.halo.ghosts_before(0);
  for (std::size_t at = 0; at < received_.size(); at += shape().trace_values())
    states_.fill_ghost(state, ghost++, &received_[at]);
}

template <class Real>
void HostBackend<Real>::run(const LevelTransfer& transfer) {
  level_interface_.transfer(transfer, coarser_ != nullptr ? &coarser_->level_interface_ : nullptr);
}

template <class Real>
void HostBackend<Real>::run(const HandBack& command) {
  if (coarser_ != nullptr) level_interface_.hand_back(command.state, coarser_->level_interface_);
}

template <class Real>
void HostBackend<Real>::apply(const Stage& stage, Reach reach, bool /*beside*/) {
  const std::size_t plain = problem_.plain_elements(), border = std::min(problem_.halo.border, plain);
  const std::size_t first = reach == Reach::interior ? border : 0,
                    last = reach == Reach::border ? border : plain;
  const auto coefficient = static_cast<Real>(stage.coefficient);
  const auto arrays = [&](ArrayId memory) {
    const auto of = [&](int state) { return Arrays{states_.fields(state), states_.array(memory, state)}; };
    return std::array{of(stage.input), of(stage.base), of(stage.output)};
  };
  if (const auto [input, base, output] = arrays(ArrayId::hex_memory); first < last)
    apply_operator(input, base, output, coefficient, first, last);
  if (reach == Reach::interior) return;
  if (const auto [input, base, output] = arrays(ArrayId::cubature_memory); !batches_.batches.empty())
    apply_cubature(input, base, output, coefficient);
  add_loads(stage);
  memory_.step(stage, loads_, std::span(signals_).subspan(stage.signal_row * loads_.signal_count));
  step_walls(stage);
}

template <class Real>
void HostBackend<Real>::step_walls(const Stage& stage) {
  const Walls& walls = problem_.walls;
  const std::size_t fields = shape().fields;
  const std::size_t face_nodes = shape().face_nodes, forces = shape().forces;
  const auto coefficient = static_cast<Real>(stage.coefficient);
  const std::size_t team = cpu::threads_if(2 * forces * face_nodes * walls.memories() > 10000);
  cpu::share_out(walls.faces.size(), team, [&](std::size_t number) {
    [[maybe_unused]] const cpu::FlushSubnormals flush;
    const WallFace& face = walls.faces[number];
    const Real* inside = states_.element(stage.input, cell_of(face.link));
    Real* ghost = states_.element(stage.output, problem_.first_wall_ghost() + number);
    for (std::size_t force = 0; force < forces; ++force) {
      const auto waves = [&](std::size_t node) {
        return &walls.waves[((face.first_wave + node * face.wave_step) * forces + force) * 2 * fields];
      };
      const int* offsets = states_.trace_offsets(face.link);
      std::array<Real, max_face_nodes> outgoing, reflected;
      for (std::size_t i = 0; i < face_nodes; ++i) {
        double sum = 0;
        for (std::size_t field = 0; field < fields; ++field) sum += waves(i)[field] * inside[*offsets++];
        outgoing[i] = static_cast<Real>(sum);
        reflected[i] = 0;
      }
      for (std::size_t row = 0; row < face.sections; ++row) {
        const auto section = table_row<WallSection<Real>>(wall_sections_, face.first_section + row);
        const std::size_t first = ((face.first_memory + row) * forces + force) * face_nodes * 2;
        const Real* input = states_.array(ArrayId::wall_memory, stage.input) + first;
        const Real* base = states_.array(ArrayId::wall_memory, stage.base) + first;
        Real* output = states_.array(ArrayId::wall_memory, stage.output) + first;
#pragma omp simd
        for (std::size_t i = 0; i < face_nodes; ++i) {
          const Array<Real, 2> rate = section.rate({input[2 * i], input[2 * i + 1]}, outgoing[i]);
          const Real one = base[2 * i] + coefficient * rate[0],
                     other = base[2 * i + 1] + coefficient * rate[1];
          output[2 * i] = one;
          output[2 * i + 1] = other;
          reflected[i] += section.c[0] * one + section.c[1] * other;
        }
      }
      for (std::size_t i = 0; i < face_nodes; ++i) {
        for (std::size_t field = 0; field < fields; ++field) {
          Real& value = ghost[(i * fields + field) * lanes_];
          value = (force > 0 ? value : 0) + static_cast<Real>(reflected[i] * waves(i)[fields + field]);
        }
      }
    }
  });
}

template <class Real>
void HostBackend<Real>::add_loads(const Stage& stage) {
  const std::size_t size = shape().element_values();
  const std::size_t count = loads_.vectors.elements.size();
  cpu::on_threads(cpu::threads_if(count * size > 50000), [&] {
    for (std::size_t load = 0; load < count; ++load) {
      // An element's loads go to one thread, in order.
      if (static_cast<int>(loads_.vectors.elements[load] / lanes_ % omp_get_num_threads()) !=
          omp_get_thread_num())
        continue;
      const double factor =
          stage.coefficient * signals_[stage.signal_row * loads_.signal_count + loads_.signals[load]];
      if (factor == 0) continue;
      Real* to = states_.element(stage.output, loads_.vectors.elements[load]);
      for (std::size_t i = 0; i < size; ++i)
        to[i * lanes_] += static_cast<Real>(factor * loads_.vectors.values[load * size + i]);
    }
  });
}

template <class Real>
void HostBackend<Real>::run(const RecordProbes& command) {
  const int state = command.state;

  const std::size_t nodes = shape().nodes;
  const std::size_t fields = shape().fields;
  const std::size_t first = records_.samples.size();
  records_.samples.resize(first + probes_.size() * fields);
  cpu::share_out(probes_.size(), cpu::threads_if(probes_.size() > 200), [&](std::size_t probe) {
    double* sample = &records_.samples[first + probe * fields];
    for (std::size_t term = probes_.starts[probe]; term < probes_.starts[probe + 1]; ++term) {
      const Real* from = states_.element(state, probes_.terms.elements[term]);
      for (std::size_t i = 0; i < nodes; ++i) {
        for (std::size_t field = 0; field < fields; ++field) {
          sample[field] += probes_.terms.values[term * nodes + i] * from[(i * fields + field) * lanes_];
        }
      }
    }
  });
}

template <class Real>
void HostBackend<Real>::run(const RecordEnergy& command) {
  const int state = command.state;
  // Summed in element order, so that the number of threads does not change a bit.
  std::vector<double> energies(problem_.op.elements);
  for (const Block& block : problem_.blocks) {
#pragma omp parallel for schedule(static) if (block.elements.size() * shape().nodes > 5000)
    for (std::size_t member = 0; member < block.elements.size(); ++member) {
      const std::size_t e = block.elements[member];
      const Real* values = states_.element(state, e);
      energies[e] = block.is_hex() ? hex_energy(problem_, block, member, values)
                                   : element_energy(problem_, e, values, lanes_);
      if (block.is_cubature() && block.of.kind != BlockKind::pml)
        energies[e] += energy_beyond_own(problem_, block, member, values, lanes_);
    }
  }
  records_.energies.push_back(std::accumulate(energies.begin(), energies.end(), 0.0));
}

template <class Real>
void HostBackend<Real>::run(const RecordLoadPower& command) {
  const std::size_t size = shape().element_values();
  if (mass_.empty()) mass_ = mass_of(problem_.type());
  std::vector<double> powers(load_starts_.size() - 1);
  cpu::share_out(powers.size(), cpu::threads_if(loads_.vectors.values.size() > 50000), [&](std::size_t i) {
    std::vector<double> q(size), rate(size);
    for (std::size_t load = load_starts_[i]; load < load_starts_[i + 1]; ++load) {
      const double signal = signals_[command.signal_row * loads_.signal_count + loads_.signals[load]];
      for (std::size_t j = 0; j < size && signal != 0; ++j)
        rate[j] += signal * loads_.vectors.values[load * size + j];
    }
    const std::size_t element = loads_.vectors.elements[load_starts_[i]];
    read(command.state, element, q);
    powers[i] = element_power(problem_, element, mass_, q, rate);
  });
  records_.load_powers.push_back(std::accumulate(powers.begin(), powers.end(), 0.0));
}

template <class Real>
void HostBackend<Real>::run(const FeedMonitors& command) {
  monitors_.take([&](std::size_t number, std::span<double> values) { read(command.state, number, values); },
                 signals_.data() + command.phases, records_.powers);
}

template <class Real>
Records HostBackend<Real>::collect() {
  return std::exchange(records_, {});
}

template class HostBackend<float>;
template class HostBackend<double>;

}  // namespace dgwave
