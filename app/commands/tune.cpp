#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/setup.hpp"
#include "core/text.hpp"
#include "kernels/subproblems/coupled.hpp"

namespace dgwave {

int tune_command(const CaseArguments& arguments, const DeviceArguments& device_arguments, bool explain,
                 bool exhaustive) {
  Tuning tuning = apply(device_arguments, false);
  tuning.afresh = explain || exhaustive;
  tuning.exhaustive = exhaustive;
  if (explain) tuning.explain = print_line;
  return with_case(arguments, [&](const Case& the_case) {
    std::future<std::unique_ptr<Device>> opening;
    const Setup setup(the_case, [&] { opening = open_in_background(device_arguments, tuning); });
    const std::unique_ptr<Device> device = opening.get();
    setup.require_memory(*device);
    print_line("Device: " + device->name());
    const Prepared<Backend> prepared =
        prepare_serial(*device, setup.simulation.problem(), setup.simulation.time.levels, tuning);
    if (device->own_memory()) {
      print_line(fmt::format("Plan, after {}: {}", format_duration(prepared.tuning_seconds),
                             description_of(prepared.plan)));
    } else {
      print_line("Only GPUs need tuning. The plan here is " + facts_json(prepared.plan).dump());
    }
    return exit_done;
  });
}

}  // namespace dgwave
