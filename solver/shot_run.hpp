// One shot of a survey, from rest to its results.
#pragma once

#include <mutex>

#include "solver/observe/responses.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {

struct ShotResult {
  std::size_t shot = 0, steps = 0;
  std::vector<double> times{};
  std::vector<std::vector<double>>
      traces{};  // [field][receiver][time]; empty for a field that is not written
  std::vector<double> energy_times{}, energies{};
  std::vector<Response> responses{};  // by receiver, in a room
  std::vector<Warning> warnings{};
};

/// Several threads may run shots at once, each on a back end of its own. It refers to the simulation.
class ShotRunner {
 public:
  explicit ShotRunner(const Simulation& simulation);

  /// The first of those whose sources end last. With a decay, it decides how long all are.
  [[nodiscard]] std::size_t leading_shot() const;

  /// Hears the steps of each batch, and the seconds that they took. False abandons the shot.
  using Watcher = std::function<bool(std::size_t steps, double seconds)>;

  /// With a decay in the model, the shot takes `steps` if those are known, and otherwise ends when it has
  /// decayed. Refuses one that those steps leave over 10 dB short. Nothing if it was abandoned. Throws if the
  /// solution blows up.
  std::optional<ShotResult> run(std::size_t shot, Backend& backend, std::size_t steps, const Watcher& watch);

 private:
  const Simulation& simulation_;
  std::vector<Drive> drives_;
  std::mutex materials_;  // one thread at a time may evaluate them
};

}  // namespace dgwave
