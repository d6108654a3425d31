#include "solver/observe/responses.hpp"

#include <fmt/ranges.h>
#include <omp.h>

#include <future>
#include <set>
#include <utility>

#include "core/lists.hpp"
#include "solver/time/step_accuracy.hpp"

namespace dgwave {
namespace {

/// The first source, as the monopole that is as loud as it is on its axis. Its time counts from `start`.
room::Emission emission_of(const Space& space, const Sources& sources, double start) {
  const Source& source = sources.shot.sources.front();
  const Emitter& emitter = source.emitters.front();
  const room::Fluid fluid = sources.fluids.front();
  const Array<double, 9>& strength = emitter.strength;
  const double force = std::hypot(strength[1], strength[2], strength[3]);
  const double amplitude =
      source.is_cardioid ? 2 * strength[0] : strength[0] + force / (fluid.density * fluid.speed);
  return {[amplitude, start, &signal = sources.drives.front().signal](double time) {
            return amplitude * signal.at(start + time);
          },
          space.mesh.dim, fluid};
}

/// Enough for the bands, and quick.
room::Options thinned(room::Options options) {
  options.rate = static_cast<int>(std::min<double>(options.rate, std::ceil(8 * options.max_frequency)));
  return options;
}

/// Which bands something was found in, and at how many receivers.
class Finding {
 public:
  void note(const Receiver& receiver, const room::Band& band) {
    bands_.insert(band.nominal);
    if (receivers_ == 0) first_ = receiver.name;
    if (std::exchange(last_, &receiver) != &receiver) ++receivers_;
  }
  explicit operator bool() const { return receivers_ > 0; }
  [[nodiscard]] std::string where() const {
    return fmt::format("at {:g} Hz, at receiver '{}'{}", fmt::join(bands_, ", "), first_,
                       receivers_ > 1 ? fmt::format(" and {} more", receivers_ - 1) : "");
  }

 private:
  std::set<double> bands_;
  std::string first_;
  const Receiver* last_ = nullptr;
  std::size_t receivers_ = 0;
};

}  // namespace

std::vector<room::Band> bands_of(const Space& space) {
  const room::Options& options = space.model.room.value();
  return room::bands_up_to(std::min(options.max_frequency, space.resolution.frequency),
                           options.bands_an_octave);
}

void vet_room_source(const Space& space, const Sources& sources, const Schedule& schedule,
                     std::vector<Warning>& warnings) {
  const room::Options& options = space.model.room.value();
  const std::string key = sources.shot.sources.front().key;
  const double start = std::min(0.0, schedule.start);
  const room::Deconvolution deconvolution(thinned(options), emission_of(space, sources, start),
                                          space.model.end - start);
  if (deconvolution.weakest() == 0) refuse(key, "the first source is silent, so there is no response to it.");
  if (deconvolution.sound_samples() == 0) {
    refuse("time.end",
           "the source emits until {:.3g} s, which leaves no time for a response. Lengthen the run.",
           start + deconvolution.emission_end());
  }
  if (deconvolution.weakest() < 1e-3) {
    warnings.push_back(
        {sources.drives.front().signal_key,
         fmt::format(
             "somewhere below {:g} Hz its spectrum is only {:.0e} of its peak, and the responses may be "
             "noise there. Omit the signal, and `output.room` chooses one.",
             options.max_frequency, deconvolution.weakest())});
  }
  if (sources.shot.sources.size() > 1) {
    warnings.push_back(
        {"sources",
         "the responses are of all sources together, relative to the first. For one response a "
         "source, set `shots: each_source`."});
  }
  if (const Point extent = space.mesh.bounds.extent();
      space.mesh.groups.model && !options.is_up_given &&
      extent[3 - options.up] < 0.8 * std::min(extent[0], extent[options.up])) {
    warnings.push_back(
        {"output.room",
         fmt::format(
             "the model is lowest along {}, but the lateral fraction and ambisonics take {} as vertical. "
             "Set `up` to say which is.",
             "xyz"[3 - options.up], "xyz"[options.up])});
  }
  if (bands_of(space).empty()) {
    warnings.push_back({"output.room.max_frequency",
                        "no whole band lies below this and within what the mesh resolves, "
                        "so there will be no figures."});
  }
}

Responses::Responses(const Space& space, const Sources& sources, const Schedule& schedule)
    : space_(space),
      sources_(sources),
      schedule_(schedule),
      options_(space.model.room.value()),
      bands_(bands_of(space)),
      fields_(space.fields()),
      values_(space.model.receivers.size() * fields_) {}

void Responses::record(const Traces& traces) {
  times_.insert(times_.end(), traces.times.begin(), traces.times.end());
  for (std::size_t i = 0; i < traces.values.size(); ++i)
    values_[i % values_.size()].push_back(traces.values[i]);
}

room::TimeFunction Responses::trace(std::size_t receiver, std::size_t field) const {
  return [signal = sampled_signal(times_, values_[receiver * fields_ + field]), first = times_.front(),
          last = times_.back()](double time) { return signal.at(std::min(first + time, last)); };
}

bool Responses::have_decayed(double decibels) const {
  if (times_.size() < 2 || times_.back() <= 0 || bands_.empty()) return false;
  const room::Options options = thinned(options_);
  const room::Deconvolution deconvolution(options, emission_of(space_, sources_, times_.front()),
                                          times_.back() - times_.front());
  for (std::size_t receiver = 0; receiver < space_.model.receivers.size(); ++receiver) {
    const std::vector<double> response = deconvolution.response(trace(receiver, 0));
    for (const room::Band& band : bands_) {
      if (!(room::decay_range(band, std::span(response).first(deconvolution.sound_samples()), options.rate) >=
            decibels))
        return false;
    }
  }
  return true;
}

Response Responses::response_at(std::size_t receiver, const room::Deconvolution& deconvolution) const {
  Response response{{deconvolution.response(trace(receiver, 0))}, {}};
  // Sound comes from where its velocity points away from.
  const Point position = (*sources_.shot.receivers)[receiver];
  const room::Fluid fluid = sources_.fluids[1 + receiver];
  Point up{};
  up[space_.mesh.dim == 2 ? 2 : options_.up] = 1;
  const Point side = cross(up, position - sources_.shot.sources.front().emitters.front().position);
  std::vector<room::TimeFunction> velocity(space_.mesh.dim);
  for (int axis = 0; axis < space_.mesh.dim; ++axis) velocity[axis] = trace(receiver, 1 + axis);
  const auto heard_along = [&](const Point& way) {
    return deconvolution.response([&](double time) {
      double sum = 0;
      for (int axis = 0; axis < space_.mesh.dim; ++axis)
        sum += way[axis] == 0 ? 0 : way[axis] * velocity[axis](time);
      return -fluid.density * fluid.speed * sum;
    });
  };
  // Straight above the source, no direction is lateral.
  const std::vector<double> lateral = norm(side) == 0 ? std::vector<double>() : heard_along(normalised(side));
  const std::span sound = std::span(response.channels[0]).first(deconvolution.sound_samples());
  for (const room::Band& band : bands_) {
    room::Decay& decay =
        response.decays.emplace_back(room::decay_in(band, sound, options_.rate, space_.mesh.dim));
    if (!lateral.empty())
      decay.figures[room::lateral_fraction] = room::lateral_fraction_in(band, sound, lateral, options_.rate);
  }
  if (!options_.ambisonics) return response;
  const Point front = up[0] == 0 ? Point{1, 0, 0} : Point{0, 1, 0};
  for (const Point& way : {cross(up, front), up, front}) response.channels.push_back(heard_along(way));
  return response;
}

std::vector<Warning> Responses::finish(
    const std::function<void(std::size_t receiver, const Response&)>& take) const {
  const std::vector<Receiver>& receivers = space_.model.receivers;
  const room::Deconvolution deconvolution(options_, emission_of(space_, sources_, times_.front()),
                                          times_.back() - times_.front());
  const std::vector<double> own_decays = transformed(bands_, [&](const room::Band& band) {
    return numerical_decay(space_, schedule_, std::sqrt(band.lower * band.upper));
  });
  Finding cut_short, too_fast, damped;
  double least_range = HUGE_VAL;

  const std::size_t at_once = std::min(omp_get_max_threads(), 8);
  for (std::size_t first = 0; first < receivers.size(); first += at_once) {
    std::vector<std::future<Response>> found;
    for (std::size_t i = first; i < std::min(first + at_once, receivers.size()); ++i)
      found.push_back(std::async(std::launch::async, [&, i] { return response_at(i, deconvolution); }));
    for (std::size_t i = 0; i < found.size(); ++i) {
      Response response = found[i].get();
      for (std::size_t band = 0; band < bands_.size(); ++band) {
        room::Decay& decay = response.decays[band];
        least_range = std::min(least_range, decay.range);
        if (decay.ends_too_soon) cut_short.note(receivers[first + i], bands_[band]);
        if (decay.dies_too_fast) too_fast.note(receivers[first + i], bands_[band]);
        if (own_decays[band] * decay.figures[room::t20] > 0.1 * 60) {
          damped.note(receivers[first + i], bands_[band]);
          decay.figures.fill(NAN);
        }
      }
      take(first + i, response);
    }
  }

  std::vector<Warning> warnings;
  const bool capped = space_.model.decay && least_range < *space_.model.decay - 1;
  if (cut_short) {
    const char* remedy = capped               ? "The run reached this cap: raise it."
                         : space_.model.decay ? "Raise `time.decay`."
                                              : "Lengthen the run, or set `time.decay`.";
    warnings.push_back(
        {"time.end",
         fmt::format("the decay is too short for some figures {}, so those are left out. It falls by as "
                     "little as {:.0f} dB, where EDT needs 20, T20 35 and T30 45. {}",
                     cut_short.where(), std::abs(least_range), remedy)});
  } else if (capped) {
    warnings.push_back(
        {"time.end",
         fmt::format("the run reached this cap when a band had fallen by only {:.0f} dB.", least_range)});
  }
  if (too_fast) {
    warnings.push_back(
        {"output.room", fmt::format("{}, the sound dies too fast for so narrow a band, so some decay "
                                    "times are left out.",
                                    too_fast.where())});
  }
  if (damped) {
    warnings.push_back(
        {"mesh",
         fmt::format("{}, the mesh's own damping may shorten the decay times by over 10%, so the figures "
                     "are left out. Use smaller elements or a higher order.",
                     damped.where())});
  }
  return warnings;
}

}  // namespace dgwave
