// Sources from CMTSOLUTION and SRF files.
#include <numeric>

#include "app/case/equation_keys.hpp"
#include "app/case/site.hpp"
#include "app/case/spec_builders.hpp"
#include "io/seismic/cmt_file.hpp"
#include "io/seismic/srf_file.hpp"
#include "solver/model/moment_tensor.hpp"

namespace dgwave {
namespace {

/// Until then, an emitter's position is the file's longitude, latitude and depth, and its strength is along
/// east, north and up.
void place_emitters(const Site& site, Site::Datum datum, Source& source) {
  const std::string key = source.key + ".file";
  if (site.dim == 2)
    refuse(source.key + ".type", "such a file places its source on a map, so it needs a 3D mesh.");
  const bool in_metres = std::ranges::any_of(source.emitters, [](const Emitter& each) {
    return exceeds_degrees({each.position[0], each.position[1]});
  });
  for (Emitter& emitter : source.emitters) {
    const auto [longitude, latitude, depth] = static_cast<std::array<double, 3>>(emitter.position);
    emitter.position = site.require_depth(site.place_of({longitude, latitude}, in_metres, key), depth, key,
                                          fmt::format("the source on line {}", emitter.line), datum);
    if (datum == Site::Datum::surface) emitter.depth = depth;
    MomentTensor tensor{};
    std::copy_n(&emitter.strength[3], tensor.size(), tensor.begin());
    std::ranges::copy(turned(tensor, site.north_at(emitter.position)), &emitter.strength[3]);
  }
}

Emitter& add_buried(const LongLat& place, double depth, std::size_t line, const MomentTensor& tensor,
                    Source& source) {
  Emitter& emitter =
      source.emitters.emplace_back(Emitter{{place.longitude, place.latitude, depth}, 0, {}, line});
  std::ranges::copy(tensor, &emitter.strength[3]);
  return emitter;
}

/// The Gaussian that SPECFEM puts in the place of a triangle of that half duration.
double width_for(double half_duration) { return half_duration / (1.628 * std::numbers::sqrt2); }

void give_gaussian_rate(double width, Emitter& emitter) {
  constexpr int a_width = 32, reach = 6 * a_width;
  SampledRate rate{width / a_width, {}};
  for (int i = -reach; i <= reach; ++i)
    rate.samples.push_back(static_cast<float>(std::exp(-std::pow(1.0 * i / a_width, 2) / 2) /
                                              (width * std::sqrt(2 * std::numbers::pi))));
  emitter.delay -= reach * rate.interval;
  emitter.rate = std::make_shared<SampledRate>(std::move(rate));
}

void read_cmt(const Json& entry, const Site& site, Source& source, Model& model) {
  const Path file = entry["file"].get<std::string>();
  std::vector<CmtEvent> events = read_cmt_file(file, source.key + ".file");
  for (CmtEvent& event : events) event.half_duration = entry.value("half_duration", event.half_duration);
  const auto [shortest, longest] = std::ranges::minmax(events, {}, &CmtEvent::half_duration);
  if (shortest.half_duration < 1e-9)
    refuse(source.key + ".half_duration",
           "{}:{}: the event has no half duration, and a sudden step holds frequencies that no mesh carries. "
           "Add "
           "this key, in s: about the shortest period that you need.",
           file.string(), shortest.line);
  if (!model.origin_time) model.origin_time = events.front().origin_time;
  source.is_moment = true;
  source.signal = step_signal(width_for(shortest.half_duration), 0);
  for (const CmtEvent& event : events) {
    Emitter& emitter =
        add_buried({event.longitude, event.latitude}, event.depth, event.line, event.moment, source);
    emitter.delay = event.time_shift +
                    (event.origin_time && model.origin_time ? *event.origin_time - *model.origin_time : 0);
    if (std::abs(emitter.delay) > std::max(1e4, model.end))
      refuse(source.key + ".file",
             "{}:{}: the event lies {:.6g} s from t = 0, far outside the run. Keep the events of one "
             "earthquake.",
             file.string(), event.line, emitter.delay);
    if (longest.half_duration > shortest.half_duration)
      give_gaussian_rate(width_for(event.half_duration), emitter);
  }
  place_emitters(site, Site::Datum::surface, source);
}

/// The mean of the emitters' histories by their strengths, as if all began at t = 0.
Signal typical_history(const std::vector<Emitter>& emitters) {
  constexpr double most_samples = 4000;
  double interval = HUGE_VAL, longest = 0;
  for (const Emitter& emitter : emitters) {
    // A handful of samples is a sketch of straight lines, and more are those of a smooth curve.
    interval = std::min(interval, emitter.rate->interval / (emitter.rate->samples.size() < 16 ? 32 : 1));
    longest =
        std::max(longest, emitter.rate->interval * static_cast<double>(emitter.rate->samples.size() + 1));
  }
  interval = std::max(interval, longest / most_samples);
  std::vector<double> values(static_cast<std::size_t>(longest / interval) + 8), times(values.size());
  for (const Emitter& emitter : emitters) {
    const auto& [own, samples] = *emitter.rate;
    const double weight = std::sqrt(dot(emitter.strength, emitter.strength));
    const auto sample = [&, &all = samples](double i) {
      return i >= 1 && i <= static_cast<double>(all.size()) ? all[static_cast<std::size_t>(i) - 1] : 0.0;
    };
    for (std::size_t i = 0;
         static_cast<double>(i) * interval <= own * static_cast<double>(samples.size() + 1); ++i) {
      const double place = static_cast<double>(i) * interval / own, before = std::floor(place);
      values[i + 3] += weight * std::abs(std::lerp(sample(before), sample(before + 1), place - before));
    }
  }
  std::partial_sum(values.begin(), values.end(), values.begin());
  for (std::size_t i = 0; i < values.size(); ++i) {
    times[i] = (static_cast<double>(i) - 3.5) * interval;
    values[i] /= std::max(values.back(), 1e-300);
  }
  Signal signal = sampled_signal(times, values);
  signal.at = [at = std::move(signal.at), last = times.back()](double time) {
    return at(std::min(time, last));
  };
  return signal;
}

void read_srf(const Json& entry, const Site& site, Source& source, Model& /*model*/) {
  const Path file = entry["file"].get<std::string>();
  source.is_moment = true;
  read_srf_file(file, source.key + ".file", [&](const SrfPoint& point) {
    for (int part = 0; part < 3; ++part) {
      const std::vector<double>& rates = point.rates[part];
      const double path =
          point.interval * std::accumulate(rates.begin(), rates.end(), 0.0,
                                           [](double sum, double rate) { return sum + std::abs(rate); });
      if (path * point.area < 1e-30) continue;
      FaultAxes axes = FaultAxes::of(point.strike, point.dip, point.rake + 90 * part).east_north_up();
      if (part == 2) axes.slip = axes.normal;
      const bool is_potency = part == 2 || point.rigidity == 0;
      Emitter& emitter =
          add_buried({point.longitude, point.latitude}, point.depth, point.line,
                     axes.tensor(point.area * path * (is_potency ? 0.5 : point.rigidity)), source);
      emitter.is_potency = is_potency;
      emitter.delay = point.start;
      SampledRate rate{point.interval, std::vector<float>(rates.size())};
      std::ranges::transform(rates, rate.samples.begin(),
                             [&](double each) { return static_cast<float>(each / path); });
      emitter.rate = std::make_shared<SampledRate>(std::move(rate));
    }
  });
  if (source.emitters.empty()) refuse(source.key + ".file", "no point of {} slips.", file.string());
  place_emitters(site, Site::Datum::ground, source);
  source.signal = typical_history(source.emitters);
}

}  // namespace

SourceType cmt_type() {
  using namespace specs;
  return {"cmt",
          "the moment tensors of a CMTSOLUTION; t = 0 is its origin time",
          {required({"file", path(), "one event or more"}),
           optional({"half_duration", positive(), "of every event", "s"}, "the file's")},
          nullptr,
          read_cmt};
}

SourceType srf_type() {
  using namespace specs;
  return {"srf",
          "a rupture whose points have their own slip rates",
          {required({"file", path(), "in the Standard Rupture Format, 1.0 or 2.0"})},
          nullptr,
          read_srf};
}

}  // namespace dgwave
