#include <deque>

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/setup.hpp"
#include "kernels/cpu/cpu.hpp"
#include "solver/standing_wave.hpp"

namespace dgwave {
namespace {

struct Report {
  std::string line;
  int passed = 0, failed = 0;

  void add(const std::string& what, double error, double limit) {
    const bool good = error <= limit;
    ++(good ? passed : failed);
    line +=
        fmt::format("  {} {:.0e}{}", what, error, good ? "" : fmt::format(" FAILED (limit {:.0e})", limit));
  }
};

/// A few times the reference's error for the standing wave on three cells a side. Each order gains a digit,
/// until the time step's error or rounding shows.
double exact_limit(const Shape& shape) {
  return std::max(4 * std::pow(0.115, shape.order), shape.precision == Precision::f64 ? 3e-7 : 2e-5);
}

Report examine(const Device& device, const Shape& shape) {
  Report report{fmt::format("{} {}D{} order {} {}:", traits_of(shape.equation, shape.dim).title(), shape.dim,
                            shape.is_hex() ? " hex" : "", shape.order, name_of(shape.precision))};
  const std::unique_ptr<ReferenceElement> element = element_of(shape);
  const auto put_through = [&](const Trial& trial, const std::string& prefix) {
    for (const Verdict& verdict : device.verify(trial))
      report.add(prefix + verdict.kernel, verdict.error, trial.tolerance());
  };
  put_through({{shape, element->matrices()}, 2}, "");
  if (shape.is_hex()) {
    put_through({{shape, element->matrices()}, 2, {}, every_use}, "general ");
  } else {
    put_through({{shape, element->matrices(), element->cubature_matrices()}, 2, Trial::all_classes(shape)},
                "cubature ");
  }
  const Shape tilted = make_shape(shape.equation, shape.dim, shape.order, shape.precision, shape.cell, true);
  put_through({{tilted, element->matrices()}, 2, {}, shape.is_hex() ? every_use : memory_use}, "media ");
  if (!shape.is_hex())
    put_through({{tilted, element->matrices(), element->cubature_matrices()}, 2, Trial::all_classes(shape)},
                "media cubature ");
  Model model = standing_wave(shape.equation, shape.dim, shape.order, shape.precision);
  Tuning first_plan;
  first_plan.search = false;
  report.add("exact",
             solve(model, build_mesh(box_mesh(unit_box(shape.dim, 3, shape.cell))), device, first_plan)
                 .relative_error,
             exact_limit(shape));
  return report;
}

}  // namespace

int verify_command(const DeviceArguments& device_arguments, const Selection& selection) {
  const Tuning tuning = apply(device_arguments, false);
  const std::unique_ptr<Device> device = open_device(device_arguments.device, tuning.inform);
  print_line("Device: " + device->name());
  print_line(
      "Relative L2 differences: of each kernel from the reference in one stage, and of a standing wave from "
      "the exact one.");

  // Compiling takes a GPU most of the time, so it examines several shapes at once.
  const std::size_t ahead = device->own_memory() ? std::max(1, cpu::threads() / 2) : 1;
  std::deque<std::future<Report>> running;
  Report total;
  const auto finish_oldest = [&] {
    const Report report = running.front().get();
    running.pop_front();
    print_line(report.line);
    total.passed += report.passed;
    total.failed += report.failed;
  };
  for (const Shape& shape : shapes_of(selection)) {
    running.push_back(std::async(ahead > 1 ? std::launch::async : std::launch::deferred, examine,
                                 std::cref(*device), shape));
    if (running.size() >= ahead) finish_oldest();
  }
  while (!running.empty()) finish_oldest();
  print_line(fmt::format("{} passed, {} failed", total.passed, total.failed));
  return total.failed == 0 ? exit_done : exit_failed;
}

}  // namespace dgwave
