// Two ranks in one process, whose threads take turns.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "kernels/subproblems/decomposition.hpp"
#include "tests/solver/local_sample.hpp"

namespace dgwave {

using Copier = void (*)(char* to, const char* from, std::size_t bytes);

/// A rank holds the lock except while it waits for the other's messages.
struct Post {
  std::mutex lock;
  std::condition_variable_any changed;
  std::array<std::vector<Message>, 2> messages;
  int arrived = 0, delivered = 0;
};

class Mailbox final : public Exchange {
 public:
  Mailbox(Post& post, int rank, Copier gpu_copier) : post_(post), rank_(rank), gpu_copier_(gpu_copier) {}
  [[nodiscard]] bool takes_gpu_memory() const override { return gpu_copier_ != nullptr; }
  void start(std::span<const Message> messages, const Hook& await) override {
    for (std::size_t i = 0; i < messages.size(); ++i) await(i);
    post_.messages[rank_].assign(messages.begin(), messages.end());
  }
  void finish(const Hook& arrived) override {
    const std::size_t count = post_.messages[rank_].size();
    deliver();
    for (std::size_t i = 0; i < count; ++i) arrived(i);
  }

 private:
  void deliver() {
    const int round = post_.delivered;
    if (++post_.arrived % 2 == 1)
      return post_.changed.wait(post_.lock, [&] { return post_.delivered > round; });
    for (const int to : {0, 1}) {
      for (const Message& message : post_.messages[to]) {
        const Message& sent =
            *std::ranges::find(post_.messages[1 - to], message.received_tag, &Message::sent_tag);
        if (sent.sent_bytes != message.received_bytes) fail("the sizes of a message differ");
        gpu_copier_ != nullptr ? gpu_copier_(message.received, sent.sent, sent.sent_bytes)
                               : void(std::memcpy(message.received, sent.sent, sent.sent_bytes));
      }
    }
    ++post_.delivered;
    post_.changed.notify_all();
  }

  Post& post_;
  int rank_;
  Copier gpu_copier_;
};

/// The largest relative difference from the reference on one rank. With `gpu_copier`, messages lie on the
/// GPU.
inline double difference_on_two_ranks(const Shape& shape, int other_order, const Device& device,
                                      Copier gpu_copier = nullptr) {
  LocalSample sample(shape, true, other_order);
  const Simulation simulation = make_simulation(sample.model, sample.mesh);
  const Problem& problem = simulation.problem();
  std::vector<int> owners(problem.op.elements);
  for (std::size_t element = 0; element < owners.size(); ++element)
    owners[element] = static_cast<int>(element / 5 % 2);
  Decomposition decomposition(problem, simulation.time.levels, owners, 2);
  Tuning untimed;
  untimed.search = false;
  Post post;
  std::array<std::vector<std::vector<double>>, 2> parts;
  const auto run = [&](int rank) {
    const std::scoped_lock held(post.lock);
    Mailbox mailbox(post, rank, gpu_copier);
    CoupledBackend backend(decomposition.subproblems_of(rank), device, untimed, &mailbox);
    parts[rank] = answers_of(simulation, backend);
  };
  std::thread second(run, 1);
  run(0);
  second.join();

  const auto expected =
      answers_of(simulation,
                 *prepare_serial(*open_device("reference", {}), problem, simulation.time.levels, {}).backend);
  double worst = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    // Each rank leaves the other's values at zero.
    std::vector<double> sum(expected[i].size());
    for (const auto& part : parts)
      std::transform(part[i].begin(), part[i].end(), sum.begin(), sum.begin(), std::plus());
    worst = std::max(worst, relative_difference(sum, expected[i]));
  }
  return worst;
}

}  // namespace dgwave
