#include "app/case/decay_keys.hpp"

#include "app/case/monitor_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {
namespace {

constexpr double room_cap = 10, cap_in_periods = 500, ports_cap_in_periods = 2000;

/// Zero for a signal that does not say how long it is.
double cap_for(const Json& signal) {
  const double delay = std::max(0.0, signal.value("delay", 0.0));
  if (signal.contains("width")) return delay + cap_in_periods * 6 * signal["width"].get<double>();
  return signal.contains("frequency")
             ? delay + (cap_in_periods + signal.value("cycles", 0.0)) / signal["frequency"].get<double>()
             : 0;
}

}  // namespace

Key decay_key() {
  return {"decay", specs::number(1, 100),
          fmt::format(
              "stop when the sources have ended and the energy has fallen this far, or when a `sine` changes "
              "by no more. `end` is then a cap, by "
              "default {:g} of the signals' periods. With `output.room` every band must fall, and the cap is "
              "{:g} s",
              cap_in_periods, room_cap),
          "dB"};
}

void complete_end(Json& values) {
  Json& time = values["time"];
  if (time.contains("end")) return;
  if (!time.contains("decay"))
    refuse("time.end",
           "the key is missing. Add it: the time at which the run ends, in s. Or add `time.decay`, in dB.");
  double cap = 0;
  for (const char* section : {"sources", "boundaries"}) {
    for (const Json& entry : values.value(section, Json::object())) {
      if (!entry.contains("signal")) continue;
      const double own = cap_for(entry["signal"]);
      cap = std::max(cap, own > 0 ? own : HUGE_VAL);
    }
  }
  if (values["output"].contains("s_parameters")) {
    const std::vector<double> band = ascending_series(values["output"]["s_parameters"]["frequencies"]);
    cap = std::max(cap, ports_cap_in_periods * 2 / (band.front() + band.back()));
  }
  if (values["output"].contains("room")) cap = room_cap;
  if (!std::isnormal(cap))
    refuse("time.end",
           "the key is missing. With `time.decay` it is a cap, which dgwave can choose only from signals "
           "that have a "
           "`frequency` or a `width`. Add it, in s.");
  time["end"] = cap;
}

}  // namespace dgwave
