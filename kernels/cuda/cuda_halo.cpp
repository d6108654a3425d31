#include "kernels/cuda/cuda_halo.hpp"

#include "kernels/cuda/packing.hpp"

namespace dgwave::cuda {

CudaHalo::CudaHalo(const Problem& problem, const std::vector<Ghosts>& across, bool gpu_messages,
                   const std::string& observers)
    : problem_(problem),
      face_nodes_(problem.type().matrices.face_nodes),
      send_kernel_(observers, "dgwave_send", observer_threads,
                   observer_threads * staged_node_bytes(problem.shape())) {
  const Shape& shape = problem.shape();
  place_messages(std::span(problem.halo.interfaces).subspan(across.size()), gpu_messages);
  std::vector<double> weights;
  std::vector<std::size_t> firsts;
  for (const std::vector<double>& map : problem.trace_maps) {
    firsts.push_back(weights.size() * shape.real_bytes);
    std::ranges::copy(transposed(map, shape.face_nodes), std::back_inserter(weights));
  }
  maps_ = DeviceArray(pack_reals(weights, shape.precision));
  std::vector<unsigned> starts{0}, numbers;
  std::vector<SentTerm> terms;
  std::vector<TraceTarget> targets;
  char* message = device_buffer_.data();
  for (const Interface& interface : problem.halo.interfaces) {
    const auto values = static_cast<unsigned>(problem.types[interface.type].shape.trace_values());
    const bool within_rank = targets.size() < across.size();
    const Ghosts to =
        within_rank ? across[targets.size()] : Ghosts{{message, message, message}, values * shape.real_bytes};
    if (!within_rank) message += interface.traces() * to.stride;
    const unsigned nodes = values / shape.fields, first_trace = static_cast<unsigned>(numbers.size());
    numbers.insert(numbers.end(), interface.traces(), static_cast<unsigned>(targets.size()));
    targets.push_back({to.first, first_trace, to.stride, nodes});
    for (const std::uint32_t end : std::span(interface.starts).subspan(1))
      starts.push_back(static_cast<unsigned>(terms.size()) + end);
    for (const TraceTerm& term : interface.terms)
      terms.push_back({problem.trace_maps[term.map].empty() ? nullptr : maps_.data() + firsts[term.map],
                       term.link, static_cast<float>(term.force_factor), term.force_factor});
  }
  starts_ = DeviceArray(starts);
  terms_ = DeviceArray(terms);
  interfaces_ = DeviceArray(numbers);
  targets_ = DeviceArray(targets);
}

void CudaHalo::place_messages(std::span<const Interface> interfaces, bool gpu_messages) {
  const Shape& shape = problem_.shape();
  std::size_t bytes = 0;
  for (const Interface& interface : interfaces) {
    const std::size_t values = interface.traces() * problem_.types[interface.type].shape.trace_values();
    messages_.push_back({bytes, values * shape.real_bytes, 0,
                         interface.ghosts * shape.trace_values() * shape.real_bytes,
                         padded_elements(problem_.op.elements) +
                             problem_.halo.ghosts_before(interface.rank, interface.type)});
    bytes += messages_.back().sent_bytes;
  }
  for (MessagePlace& message : messages_)
    message.received = std::exchange(bytes, bytes + message.received_bytes);
  device_buffer_ = DeviceArray(gpu_messages || messages_.empty() ? bytes : messages_.front().received);
  if (bytes > 0 && !gpu_messages) host_buffer_ = allocate_pinned(bytes);
}

/// The packing stays on the first stream. On the second it finds no multiprocessor free until the interior is
/// done, which on an H100 costs 40% of the rate.
void CudaHalo::send(char* fields, int state, bool beside) {
  const std::size_t count = interfaces_.size() / sizeof(unsigned);
  send_kernel_.launch(observer_blocks(count * warp_size),
                      SendArguments{fields, starts_.data<unsigned>(), terms_.data<SentTerm>(),
                                    interfaces_.data<unsigned>(), targets_.data<TraceTarget>(),
                                    face_nodes_.data<int>(), state, static_cast<unsigned>(count), beside});
  if (messages_.empty()) return;
  fields_ = fields;
  packed_.record();
  on_second_stream([&] {
    packed_.hold_stream();
    for (const MessagePlace& message : messages_) {
      if (host_buffer_)
        queue_copy(host_buffer_.get() + message.sent, device_buffer_.data() + message.sent,
                   message.sent_bytes);
      message.ready.record();
    }
  });
}

SubproblemBackend::MessageBuffers CudaHalo::messages() const {
  char* buffer = host_buffer_ ? host_buffer_.get() : device_buffer_.data();
  return {buffer, buffer + messages_.front().received};
}

void CudaHalo::take(std::size_t message) const {
  const Shape& shape = problem_.shape();
  const MessagePlace& place = messages_[message];
  const std::size_t element = shape.element_values() * shape.real_bytes,
                    trace = shape.trace_values() * shape.real_bytes;
  on_second_stream([&] {
    queue_copy(fields_ + place.first_ghost * element, messages().sent + place.received, trace,
               place.received_bytes / trace, element);
  });
}

void CudaHalo::receive() const {
  if (messages_.empty()) return;
  on_second_stream([&] { received_.record(); });
  received_.hold_stream();
}

}  // namespace dgwave::cuda
