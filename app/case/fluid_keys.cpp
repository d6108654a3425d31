// The materials of acoustics.
#include <numbers>

#include "app/case/material_entry.hpp"
#include "app/case/spec_builders.hpp"

namespace dgwave {
namespace {

using namespace specs;

MediumMaker read_fluid(const MaterialEntry& entry) {
  entry.refuse_with("attenuation", {"q"});
  entry.require_with("power", "attenuation", "the loss at `frequency`, in dB/m");
  for (const char* name : {"attenuation", "q"})
    entry.require_with(name, "frequency", "where it and `speed` hold, in Hz");
  return [density = entry["density"], speed = entry["speed"], attenuation = entry["attenuation"],
          power = entry["power"], q = entry["q"], frequency = entry["frequency"],
          key = entry.key](std::span<const double> values) {
    Medium medium{values[density], {values[speed]}};
    if (q != 0) medium.loss = {Loss::Law::constant_q, values[frequency], {1 / values[q]}};
    if (attenuation == 0) return medium;
    const double size = values[attenuation] / (20 * std::numbers::log10e) * values[speed] /
                        (2 * std::numbers::pi * values[frequency]);
    if (size > 0.5)
      refuse(key + ".attenuation",
             "a wave would lose {:.3g} dB in a wavelength; the limit is 27. Check that it is in dB/m, and "
             "`frequency` in Hz.",
             values[attenuation] * values[speed] / values[frequency]);
    medium.loss = {Loss::Law::power, values[frequency], {size, power != 0 ? values[power] : 1}};
    return medium;
  };
}

}  // namespace

MediumKeys fluid_keys() {
  return {{required({"density", positive(), "the density", "kg/m³"}),
           required({"speed", positive(), "the speed of sound; with a loss, its phase speed at `frequency`",
                     "m/s"}),
           {"attenuation", number(0), "the loss at `frequency`", "dB/m"},
           optional({"power", number(0, 2.5), "the attenuation goes as this power of the frequency"}, "1"),
           {"q", number(1), "or a constant quality factor"},
           {"frequency", positive(), "at which the speed and the loss hold", "Hz"}},
          read_fluid};
}

}  // namespace dgwave
