// What ranks tell each other, and its form as bytes. All run the same program, so plain values go as they
// lie.
#pragma once

#include <string>
#include <tuple>

#include "kernels/device.hpp"
#include "ranks/part.hpp"

namespace dgwave::ranks {

/// One of a back end's queued calls.
struct Call {
  enum class Kind { apply, transfer, hand_back, record_probes, record_energy, record_load_power, monitor };
  Kind kind;
  Stage stage;  // the others read its input and level; its row is the place of the phases or the transfer
};

/// From rank 0 to all.
struct Order {
  enum class Kind { leave, prepare, batch, upload, download, download_field, upload_store, download_store };
  Kind kind;
  int number = 0;                    // the state; to leave, the exit status
  int field = 0;                     // or the store
  std::size_t first = 0, count = 0;  // elements of the whole; for a batch, `count` is its records
  std::vector<double> values{};      // to upload; a batch's signals
  std::vector<Call> calls{};
  std::vector<LevelTransfer> stitches{};
};

/// How to prepare; each rank gets one with its part.
struct DeviceChoice {
  std::string device;  // as `--device` spells it
  int threads = 0;     // 0 for a share of the machine
  std::string plan;    // rank 0's
};

struct Reply {
  std::vector<double> values;
  Records records;
  bool stop = false;  // the rank has had a signal
  bool refused = false;
  std::string error_key, error;
};

inline auto members(Order& o) {
  return std::tie(o.kind, o.number, o.field, o.first, o.count, o.values, o.calls, o.stitches);
}
inline auto members(DeviceChoice& b) { return std::tie(b.device, b.threads, b.plan); }
inline auto members(Reply& r) {
  return std::tie(r.values, r.records.samples, r.records.energies, r.records.powers, r.records.load_powers,
                  r.stop, r.refused, r.error_key, r.error);
}
inline auto members(Part& part) {
  auto& [op, loads, probes, states, halo, walls, cubature, monitors, levels, level_interface] = part.problem;
  auto& [derivative, lift, mass_root, face_nodes] = op.matrices;
  return std::tie(op.shape, derivative, lift, mass_root, face_nodes, op.elements, op.gradients, op.measures,
                  op.materials, op.couplings, op.links, op.material_table, op.coupling_table,
                  loads.signal_count, loads.elements, loads.signals, loads.values, probes.starts,
                  probes.elements, probes.weights, states, halo.sent, halo.received, halo.border, walls.faces,
                  walls.waves, walls.sections, cubature, monitors, levels.ratios, levels.spans, levels.sent,
                  levels.received, part.placement.shape, part.placement.elements, part.placement.border,
                  part.placement.probes, part.placement.stores, part.neighbours);
}
inline auto members(Cubature& c) {
  auto& [weights, face_weights, values, lower_values, face_values, inverse_mass, projection, lift, strong,
         weak, face_lift] = c.matrices;
  return std::tie(weights, face_weights, values, lower_values, face_values, inverse_mass, projection, lift,
                  strong, weak, face_lift, c.shift, c.groups);
}
inline auto members(Block& g) { return std::tie(g.of, g.elements, g.data); }
inline auto members(Monitors& m) {
  auto& [starts, links, normals, values] = m.fluxes;
  return std::tie(m.transforms, m.peaks, starts, links, normals, values);
}
inline auto members(Peaks& p) {
  return std::tie(p.weights, p.values, p.wave_samples, p.wave_states, p.unlit, p.places);
}
inline auto members(Transform& t) { return std::tie(t.frequencies, t.elements); }

/// Calls `carry(bytes, size)` with each stretch of a value's memory. A sequence's size comes before its
/// items.
template <class T, class Carry>
void traverse(T& value, const Carry& carry) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    carry(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = value.size();
    traverse(size, carry);
    if constexpr (requires { value.resize(size); }) value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      if (size > 0) carry(reinterpret_cast<char*>(value.data()), size * sizeof value[0]);
    } else {
      for (auto& item : value) traverse(item, carry);
    }
  } else {
    std::apply([&](auto&... all) { (traverse(all, carry), ...); }, members(value));
  }
}

template <class Message>
std::string to_bytes(Message& message) {
  std::string bytes;
  traverse(message, [&](const char* from, std::size_t size) { bytes.append(from, size); });
  return bytes;
}

template <class Message>
Message from_bytes(std::string_view bytes) {
  Message message{};
  traverse(message, [&](char* to, std::size_t size) { bytes.remove_prefix(bytes.copy(to, size)); });
  return message;
}

}  // namespace dgwave::ranks
