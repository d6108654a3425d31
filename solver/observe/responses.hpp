// The impulse responses of `output.room`, from the receivers' traces.
#pragma once

#include "room/decay.hpp"
#include "solver/observe/resampler.hpp"
#include "solver/sources/sources.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

struct Response {
  /// The pressure's; with ambisonics, then those of Y, Z and X.
  std::vector<std::vector<double>> channels;
  std::vector<room::Decay> decays;  // by band
};

/// Those that the room asks for and the mesh resolves.
std::vector<room::Band> bands_of(const Space& space);

/// Refuses a source whose signal cannot be removed from the traces.
void vet_room_source(const Space& space, const Sources& sources, const Schedule& schedule,
                     std::vector<Warning>& warnings);

class Responses {
 public:
  /// The model must have a room.
  Responses(const Space& space, const Sources& sources, const Schedule& schedule);

  /// From the run's first step on, even if that is before t = 0.
  void record(const Traces& traces);

  /// Whether every band at every receiver has so far fallen by this much.
  [[nodiscard]] bool have_decayed(double decibels) const;

  /// Hands over each receiver's in turn. Gives the warnings about them.
  std::vector<Warning> finish(const std::function<void(std::size_t receiver, const Response&)>& take) const;

 private:
  [[nodiscard]] room::TimeFunction trace(std::size_t receiver, std::size_t field) const;
  [[nodiscard]] Response response_at(std::size_t receiver, const room::Deconvolution& deconvolution) const;

  const Space& space_;
  const Sources& sources_;
  const Schedule& schedule_;
  room::Options options_;
  std::vector<room::Band> bands_;
  std::size_t fields_;
  std::vector<double> times_;
  std::vector<std::vector<double>> values_;  // [receiver][field]
};

}  // namespace dgwave
