#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/setup.hpp"
#include "app/versions.hpp"
#include "solver/standing_wave.hpp"

namespace dgwave {
namespace {

/// A whole run's time loop on a box: fields that are nowhere zero, a source, receivers and the energy.
Json measure(const Shape& shape, double nodes, double network, const Device& device, const Tuning& tuning,
             const Ceilings& ceilings) {
  const double cells =
      std::pow(nodes / shape.nodes / unit_box(shape.dim, 1, shape.cell).elements(), 1.0 / shape.dim);
  const Box stepped = unit_box(shape.dim, std::max(1L, std::lround(cells)), shape.cell);
  Mesh mesh = build_mesh(box_mesh(unit_box(shape.dim, stepped.cells[0] + (network > 0 ? 2 : 0), shape.cell)));
  Model model = standing_wave(shape.equation, shape.dim, shape.order, shape.precision);
  model.exact.clear();
  model.end = 100;
  const auto along = [&](double part) { return part * mesh.bounds.max; };
  model.sources.push_back({"source", burst_signal(1, 100), {{along(0.43), 0, {1e-6}}}});
  for (int i = 1; i <= 8; ++i) model.receivers.push_back({"receiver", std::to_string(i), along(i / 9.1)});

  const std::size_t elements = std::llround(stepped.elements());
  const Outcome outcome = solve(model, std::move(mesh), device, tuning, 1.0, 1e9 * network);
  const double by_memory = ceilings.bytes_per_second / bytes_per_node(shape);
  const double by_arithmetic = ceilings.flops_per_second / flops_per_node(shape);
  const double ceiling = std::min(by_memory, by_arithmetic);
  return {{"equation", traits_of(shape.equation, shape.dim).name},
          {"fields", traits_of(shape.equation, shape.dim).field_names()},
          {"dimension", shape.dim},
          {"shape", name_of(shape.cell)},
          {"order", shape.order},
          {"precision", name_of(shape.precision)},
          {"nodes", elements * shape.nodes},
          {"node_stages_per_second", outcome.node_stages_per_second},
          {"bytes_a_node_stage", bytes_per_node(shape)},
          {"flops_a_node_stage", flops_per_node(shape)},
          {"ceiling", ceiling},
          {"share", outcome.node_stages_per_second / ceiling},
          {"limit", by_memory < by_arithmetic ? "memory" : "arithmetic"},
          {"plan", facts_json(outcome.plan)}};
}

}  // namespace

int bench_command(const DeviceArguments& device_arguments, const Selection& selection, double nodes,
                  double network, bool json) {
  const Tuning tuning = apply(device_arguments, true);
  const auto say = [&](const std::string& line) {
    if (!json) print_line(line);
  };
  const std::unique_ptr<Device> device = open_device(device_arguments.device, say);
  say("Device: " + device->name());
  if (nodes == 0) nodes = device->own_memory() ? 2e7 : 3e5;

  Json all{{"device", device->name()},
           {"versions", facts_json(versions(*device))},
           {"ceilings", Json::object()},
           {"results", Json::array()}};
  const std::vector<Shape> shapes = shapes_of(selection);
  std::map<Precision, Ceilings> ceilings;
  for (const Shape& shape : shapes) {
    if (ceilings.contains(shape.precision)) continue;
    const Ceilings& found = ceilings[shape.precision] = device->ceilings(shape.precision);
    all["ceilings"][name_of(shape.precision)] = {{"bytes_per_second", found.bytes_per_second},
                                                 {"flops_per_second", found.flops_per_second}};
    say(fmt::format("Ceilings in {}: {:.4g} GB/s copied, {:.5g} GFLOP/s", name_of(shape.precision),
                    found.bytes_per_second / 1e9, found.flops_per_second / 1e9));
  }
  say("equation    dim shape   order precision     nodes  Gnode-stages/s  ceiling  share  limit       "
      "kernels");
  for (const Shape& shape : shapes) {
    const Json row = measure(shape, nodes, network, *device, tuning, ceilings[shape.precision]);
    say(fmt::format("{:<12}{}D  {:<7} {:>5} {:<9} {:>9} {:>15.4g} {:>8.3g} {:>5.0f}%  {:<11} {}",
                    traits_of(shape.equation, shape.dim).title(), shape.dim, name_of(shape.cell), shape.order,
                    name_of(shape.precision), row["nodes"].dump(),
                    row["node_stages_per_second"].get<double>() / 1e9, row["ceiling"].get<double>() / 1e9,
                    100 * row["share"].get<double>(), row["limit"].get<std::string>(),
                    row["plan"]["family"].get<std::string>()));
    all["results"].push_back(row);
  }
  if (json) print_line(json_text(all));
  return exit_done;
}

}  // namespace dgwave
