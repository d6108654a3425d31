#include "kernels/cuda/cuda_halo.hpp"

#include "kernels/cuda/packing.hpp"

namespace dgwave::cuda {

CudaHalo::CudaHalo(const Problem& problem, const std::vector<Ghosts>& across, bool gpu_messages,
                   const std::string& observers)
    : problem_(problem),
      face_nodes_(problem.type().matrices.face_nodes),
      received_(static_cast<unsigned>(problem.halo.ghosts_before() - problem.halo.ghosts_before(0))),
      send_kernel_(observers, "dgwave_send", observer_threads,
                   observer_threads * staged_node_bytes(problem.shape())),
      receive_kernel_(observers, "dgwave_receive", observer_threads, 0) {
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
    if (within_rank) traces_within_rank_ = static_cast<unsigned>(numbers.size());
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
    messages_.push_back(
        {bytes, values * shape.real_bytes, 0, interface.ghosts * shape.trace_values() * shape.real_bytes});
    bytes += messages_.back().sent_bytes;
  }
  for (MessagePlace& message : messages_)
    message.received = std::exchange(bytes, bytes + message.received_bytes);
  device_buffer_ = DeviceArray(bytes);
  if (bytes > 0 && !gpu_messages) host_buffer_ = allocate_pinned(bytes);
}

void CudaHalo::pack(const char* fields, int state, unsigned first, unsigned end) const {
  if (first == end) return;
  send_kernel_.launch(
      observer_blocks(std::size_t{end - first} * warp_size),
      SendArguments{fields, starts_.data<unsigned>(), terms_.data<SentTerm>(), interfaces_.data<unsigned>(),
                    targets_.data<TraceTarget>(), face_nodes_.data<int>(), state, first, end});
}

void CudaHalo::send(const char* fields, int state) {
  static const bool first_stream = std::getenv("PACK_FIRST") != nullptr;  // EXPERIMENT
  const auto all = static_cast<unsigned>(interfaces_.size() / sizeof(unsigned));
  if (!messages_.empty()) {
    if (first_stream) pack(fields, state, traces_within_rank_, all);
    input_ready_.record();
    on_second_stream([&] {
      input_ready_.hold_stream();
      if (!first_stream) pack(fields, state, traces_within_rank_, all);
      for (const MessagePlace& message : messages_) {
        if (host_buffer_)
          queue_copy(host_buffer_.get() + message.sent, device_buffer_.data() + message.sent,
                     message.sent_bytes);
        message.ready.record();
      }
    });
  }
  pack(fields, state, 0, traces_within_rank_);
}

SubproblemBackend::MessageBuffers CudaHalo::messages() const {
  char* buffer = host_buffer_ ? host_buffer_.get() : device_buffer_.data();
  return {buffer, buffer + messages_.front().received};
}

void CudaHalo::take(std::size_t message) const {
  if (!host_buffer_) return;
  const MessagePlace& place = messages_[message];
  on_second_stream([&] {
    queue_copy(device_buffer_.data() + place.received, host_buffer_.get() + place.received,
               place.received_bytes);
  });
}

void CudaHalo::receive(char* fields) const {
  if (messages_.empty()) return;
  const Shape& shape = problem_.shape();
  const std::size_t first = padded_elements(problem_.op.elements) + problem_.halo.ghosts_before(0);
  on_second_stream([&] {
    receive_kernel_.launch(observer_blocks(received_ * shape.trace_values()),
                           ReceiveArguments{fields + first * shape.element_values() * shape.real_bytes,
                                            device_buffer_.data() + messages_.front().received, received_});
    unpacked_.record();
  });
  unpacked_.hold_stream();
}

}  // namespace dgwave::cuda
