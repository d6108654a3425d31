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
  enum class Kind { apply, record_probes, record_energy };
  Kind kind;
  Stage stage;  // the others record its input
};

/// From rank 0 to all.
struct Order {
  enum class Kind { leave, prepare, batch, upload, download, download_field, upload_walls, download_walls };
  Kind kind;
  int number = 0;  // the state; to leave, the exit status
  int field = 0;
  std::size_t first = 0, count = 0;  // elements of the whole; for a batch, `count` is its records
  std::vector<double> values{};      // to upload; a batch's signals
  std::vector<Call> calls{};
};

/// How to prepare; each rank gets one with its part.
struct Briefing {
  std::string device;  // as `--device` spells it
  int threads = 0;     // 0 for a share of the machine
  std::string plan;    // rank 0's
};

struct Reply {
  std::vector<double> values, energies;
  bool stop = false;  // the rank has had a signal
  bool refused = false;
  std::string error_key, error;
};

inline auto members(Order& o) {
  return std::tie(o.kind, o.number, o.field, o.first, o.count, o.values, o.calls);
}
inline auto members(Briefing& b) { return std::tie(b.device, b.threads, b.plan); }
inline auto members(Reply& r) {
  return std::tie(r.values, r.energies, r.stop, r.refused, r.error_key, r.error);
}
inline auto members(Part& part) {
  auto& [op, loads, probes, states, halo, walls] = part.problem;
  auto& [derivative, lift, mass_root, face_nodes] = op.matrices;
  return std::tie(op.shape, derivative, lift, mass_root, face_nodes, op.elements, op.gradients, op.measures,
                  op.materials, op.couplings, op.links, op.material_table, op.coupling_table,
                  loads.signal_count, loads.elements, loads.signals, loads.values, probes.starts,
                  probes.elements, probes.weights, states, halo.sent, halo.received, halo.border, walls.faces,
                  walls.waves, walls.sections, part.holding.elements, part.holding.border,
                  part.holding.probes, part.holding.memories, part.neighbours);
}

/// Calls `carry(bytes, size)` with each stretch of a message's memory. A sequence's size comes before its
/// items.
template <class Message, class Carry>
void traverse(Message& message, const Carry& carry) {
  const auto each = [&]<class T>(T& member) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      carry(reinterpret_cast<char*>(&member), sizeof member);
    } else {
      std::size_t size = member.size();
      carry(reinterpret_cast<char*>(&size), sizeof size);
      member.resize(size);
      if (size > 0) carry(reinterpret_cast<char*>(member.data()), size * sizeof member[0]);
    }
  };
  std::apply([&](auto&... all) { (each(all), ...); }, members(message));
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
