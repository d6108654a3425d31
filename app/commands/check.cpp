#include <set>

#include "app/commands/commands.hpp"
#include "app/commands/fit_tables.hpp"
#include "app/commands/model_table.hpp"
#include "app/console.hpp"
#include "app/port_runs.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "io/result_writer.hpp"
#include "kernels/cpu/cpu.hpp"
#include "solver/observe/responses.hpp"
#include "solver/observe/statistical_decay.hpp"

namespace dgwave {
namespace {

Json point_json(const Point& point, int dim) { return std::vector(point.begin(), point.begin() + dim); }

struct Tally {
  std::size_t count = 0, interior = 0;
  std::set<Index> settings;
};

/// A row for each group, and one, numbered 0, for what is in none.
template <class Describe>
Json group_rows(std::vector<Group> groups, const std::map<int, Tally>& tallies, const Describe& describe) {
  groups.push_back({0, ""});
  Json rows = Json::array();
  for (const Group& group : groups) {
    const auto tally = tallies.find(group.number);
    if (tally == tallies.end()) continue;
    Json row{{"number", group.number}, {"name", group.name}};
    row.update(describe(tally->second));
    rows.push_back(row);
  }
  return rows;
}

void count(std::map<int, Tally>& tallies, const std::vector<int>& groups, Index setting, bool interior) {
  static const std::vector<int> none{0};
  for (const int group : groups.empty() ? none : groups) {
    Tally& tally = tallies[group];
    ++tally.count;
    if (interior) ++tally.interior;
    tally.settings.insert(setting);
  }
}

Json regions(const Space& space, const Json& materials) {
  std::map<int, Tally> tallies;
  for (std::size_t cell = 0; cell < space.mesh.size(); ++cell) {
    if (space.mesh.is_added(cell)) continue;
    count(tallies, space.mesh.groups.labels[space.mesh.cell_labels[cell]], space.assignment.material(cell),
          false);
  }
  return group_rows(space.mesh.groups.regions, tallies, [&](const Tally& tally) {
    Json given = Json::object();
    for (const Index material : tally.settings)
      given[space.model.materials[material].group] = *std::next(materials.begin(), material);
    return Json{{"elements", tally.count}, {"materials", given}};
  });
}

Json boundaries(const Space& space) {
  constexpr Index periodic = no_index - 1;
  std::map<int, Tally> tallies;
  for (std::size_t face = 0; face < space.mesh.neighbours.size(); ++face) {
    const bool interior = space.mesh.face_labels[face] != 0 && space.mesh.neighbours[face] < face;
    const std::vector<int>& groups = space.mesh.groups.labels[space.mesh.face_labels[face]];
    if (space.mesh.face_labels[face] != 0 && space.mesh.is_periodic(face)) {
      count(tallies, groups, periodic, false);
    } else if (interior || space.mesh.is_boundary(face)) {
      count(tallies, groups, space.assignment.wall(face), interior);
    }
  }
  return group_rows(space.mesh.groups.surfaces, tallies, [&](const Tally& tally) {
    const auto types = transformed(tally.settings, [&](Index wall) -> std::string {
      return wall == no_index ? "none" : wall == periodic ? "periodic" : space.model.walls[wall].type;
    });
    return Json{{"faces", tally.count}, {"interior_faces", tally.interior}, {"condition", join(types)}};
  });
}

/// Curved and graded ones may lie in the PML too.
Json special_elements(const Space& space, const Problem& problem) {
  std::size_t curved = 0, graded = 0, pml = 0;
  for (const Block& block : problem.cubature_blocks()) {
    if (block.of.stretches != 0) pml += block.elements.size();
    for (const std::uint32_t cell : block.elements) {
      if (space.mesh.is_curved(cell)) ++curved;
      if (space.media.is_graded(cell)) ++graded;
    }
  }
  return {{"curved", curved}, {"graded", graded}, {"pml", pml}};
}

/// The sides whose layer lies outside the mesh.
Json added_layers(const PmlPlan& pml) {
  Json rows = Json::array();
  for (int side = 0; side < 6; ++side) {
    const SidePlan& plan = pml.sides[side];
    if (!plan.slabs.empty())
      rows.push_back({{"side", side_name(side)}, {"slabs", plan.slabs.size()}, {"reason", plan.reason}});
  }
  return rows;
}

/// What the driver takes for itself on an H100. A run compares its need with what is free beside that.
constexpr long long gpu_context_bytes = 555'000'000;

Json findings(const Case& the_case, const Setup& setup) {
  const Simulation& simulation = setup.simulation;
  const Space& space = simulation.space;
  const Problem& problem = simulation.problem();
  const Schedule& schedule = simulation.time.schedule;
  const SpectralBound& bound = simulation.assembly.bound;
  const int dim = space.mesh.dim;
  const Gain gain = simulation.totals.gain;
  const Estimate seconds = setup.stepping_seconds();
  Json json{
      {"equation", space.traits.name},
      {"dimension", dim},
      {"order", space.highest_order()},
      {"precision", name_of(space.model.precision)},
      {"elements", space.mesh.size()},
      {"nodes", space.nodes()},
      {"blocks", blocks_json(simulation)},
      {"chosen_mesh", setup.mesh_keys},
      {"special_elements", special_elements(space, problem)},
      {"added_elements", std::ranges::count(space.mesh.cell_numbers, 0)},
      {"added_layers", added_layers(simulation.pml_plan)},
      {"measure", setup.simulation.totals.measure},
      {"bounding_box",
       {{"min", point_json(space.mesh.bounds.min, dim)}, {"max", point_json(space.mesh.bounds.max, dim)}}},
      {"regions", regions(space, the_case.values()["materials"])},
      {"boundaries", boundaries(space)},
      {"impedance_walls", impedance_walls(space, simulation.assembly.wall_fits)},
      {"media", media_fits(simulation.assembly.comparisons)},
      {"sources", space.model.sources.size()},
      {"receivers", space.model.receivers.size()},
      {"resolved_frequency", space.resolution.frequency},
      {"time_step", schedule.step()},
      {"polynomial", name_of(schedule.polynomial())},
      {"steps", schedule.steps},
      {"levels", levels_json(simulation)},
      {"predicted_gain", {{"counted", gain.counted}, {"cpu", gain.cpu}, {"gpu", gain.gpu}}},
      {"limiting_element",
       {{"number", space.mesh.cell_numbers[bound.element]},
        {"position", point_json(cell_centre(space.mesh, bound.element), dim)},
        {"step_ratio", bound.rate / bound.typical_rate}}},
      {"memory",
       {{"device_bytes", std::llround(setup.memory.backend)},
        {"gpu_context_bytes", gpu_context_bytes},
        {"gpu_bytes", std::llround(setup.memory.backend) + gpu_context_bytes},
        {"host_bytes", std::llround(setup.memory.host)}}},
      {"output_bytes", std::round(setup.output_bytes)},
      {"estimated_seconds", {{"cpu", seconds.cpu}, {"gpu", seconds.gpu}}},
      {"warnings", Json::array()}};
  if (!space.model.shots.empty()) json["shots"] = space.model.shots.size();
  if (!space.model.ports.empty()) json["ports"] = ports_json(simulation);
  if (space.mesh.groups.model) json["model"] = model_json(space.mesh);
  if (space.model.room) {
    json["room_bands"] = Json::array();
    for (const room::Band& band : bands_of(space)) json["room_bands"].push_back(band.nominal);
    for (const auto& [band, absorption, sabine, eyring] :
         statistical_decays(space, simulation.assembly.wall_fits))
      json["reverberation"].push_back(
          {{"band", band}, {"mean_absorption", absorption}, {"sabine", sabine}, {"eyring", eyring}});
  }
  for (const Warning& warning : simulation.warnings)
    json["warnings"].push_back(the_case.cite(warning.key, warning.message));
  return json;
}

void print_findings(const Json& json, const Simulation& simulation) {
  const Space& space = simulation.space;
  const Schedule& schedule = simulation.time.schedule;
  const auto row = [](const std::string& label, const std::string& text) {
    print_line(fmt::format("{:<14}{}", label, text));
  };
  const auto title = [](const Json& group) {
    const std::string name = group["name"];
    const int number = group["number"];
    return number == 0    ? "in no group"
           : name.empty() ? std::to_string(number)
                          : fmt::format("{} ({})", name, number);
  };
  const int dim = space.mesh.dim;
  row("Problem", fmt::format("{}D {}, {}, {}", dim, space.traits.title(), orders_text(space),
                             name_of(space.model.precision)));
  row("Mesh", fmt::format("{} elements{}, {} nodes, {:.6g} m{}", space.mesh.size(),
                          json["added_elements"] == 0
                              ? ""
                              : fmt::format(" ({} of them added for the PML)", json["added_elements"].dump()),
                          space.nodes(), json["measure"].get<double>(), dim == 3 ? "³" : "²"));
  if (!json["chosen_mesh"].empty())
    row("", std::string(space.model.accuracy ? "`accuracy`" : "`output.room`") + " chose " +
                json["chosen_mesh"].dump());
  if (const Json& special = json["special_elements"]; !simulation.problem().cubature_blocks().empty()) {
    row("", fmt::format("{} are curved, {} have a varying material, {} lie in the PML",
                        special["curved"].dump(), special["graded"].dump(), special["pml"].dump()));
  }
  for (const Json& block : space.bases.size() > 1 ? json["blocks"] : Json::array())
    row("Block",
        fmt::format("{}order {}, {}: {} elements", block["shape"] == "hex" ? "hex, " : "",
                    block["order"].dump(), block["kind"].get<std::string>(), block["elements"].dump()));
  for (const Json& pml : json["added_layers"]) {
    row("PML",
        fmt::format("at {} it lies outside the mesh, in {} added slabs, since {}",
                    pml["side"].get<std::string>(), pml["slabs"].dump(), pml["reason"].get<std::string>()));
  }
  if (json.contains("model")) print_model(json["model"]);
  row("Bounding box", fmt::format("{} to {} m", format_point(space.mesh.bounds.min, dim),
                                  format_point(space.mesh.bounds.max, dim)));
  for (const Json& region : json["regions"]) {
    std::vector<std::string> values;
    for (const Json& material : region["materials"]) {
      for (const auto& entry : material.items())
        values.push_back(
            entry.value().is_number()   ? fmt::format("{} {:g}", entry.key(), entry.value().get<double>())
            : entry.value().is_string() ? fmt::format("{} {}", entry.key(), entry.value().get<std::string>())
            : entry.value().contains("file") ? entry.key() + " from a grid"
                                             : entry.key() + " " + entry.value().dump());
    }
    row("Region", fmt::format("{}: {} elements; {}", title(region), region["elements"].dump(), join(values)));
  }
  for (const Json& boundary : json["boundaries"]) {
    if (boundary["name"] == model_walls_group) continue;
    row("Boundary", fmt::format("{}: {} faces{}; {}", title(boundary), boundary["faces"].dump(),
                                boundary["interior_faces"] == 0
                                    ? ""
                                    : fmt::format(", {} of them interior", boundary["interior_faces"].dump()),
                                boundary["condition"].get<std::string>()));
  }
  for (const Json& wall : json["impedance_walls"]) print_impedance_wall(wall);
  for (const FitComparison& found : simulation.assembly.comparisons) print_media_fit(found);
  for (const Json& port : json.value("ports", Json::array())) {
    row("Port", fmt::format("{}: {}, {:.5g} {}{}", port["surface"].get<std::string>(),
                            port.contains("mode") ? "mode " + port["mode"].dump() : "lumped",
                            port["impedance"].get<double>(),
                            space.model.equation == Equation::acoustics ? "Pa s/m³" : "Ω",
                            port.contains("mode")
                                ? fmt::format(" at {:.5g} Hz; its cut-off is {:.5g} Hz",
                                              port["frequency"].get<double>(), port["cutoff"].get<double>())
                                : ""));
  }
  row("Points",
      fmt::format("sources: {}, receivers: {}{}", space.model.sources.size(), space.model.receivers.size(),
                  json.contains("shots") ? ", shots: " + json["shots"].dump() : ""));
  row("Resolves", fmt::format("up to {:.4g} Hz", json["resolved_frequency"].get<double>()));
  if (const Json bands = json.value("room_bands", Json::array()); !bands.empty())
    row("Room", fmt::format("figures for the bands from {:g} to {:g} Hz", bands.front().get<double>(),
                            bands.back().get<double>()));
  for (const auto& [label, key] : {std::pair("Hz", "band"),
                                   {"absorption", "mean_absorption"},
                                   {"Sabine (s)", "sabine"},
                                   {"Eyring (s)", "eyring"}}) {
    std::string line = fmt::format("{:<11}", label);
    for (const Json& band : json.value("reverberation", Json::array()))
      line += fmt::format(" {:6.4g}", std::round(1e3 * band[key].get<double>()) / 1e3);
    if (json.contains("reverberation")) row("", line);
  }
  row("Time step",
      fmt::format("{:.4g} s, {}{} steps; limited by {}", schedule.step(), space.model.decay ? "at most " : "",
                  schedule.steps, describe_cell(space.mesh, simulation.assembly.bound.element)));
  if (simulation.time.levels.is_local()) {
    for (const Json& level : json["levels"]) {
      row("Level",
          fmt::format("{} x {:.4g} s: {} elements, and {} of finer levels", level["substeps"].dump(),
                      level["time_step"].get<double>(), level["elements"].dump(), level["overlap"].dump()));
    }
    const Json& gain = json["predicted_gain"];
    row("Local steps",
        fmt::format("an estimated {:.3g} times as fast as global ones on a CPU, {:.3g} on an H100",
                    gain["cpu"].get<double>(), gain["gpu"].get<double>()));
    if (const auto advice = advice_for_gpus(simulation.totals.gain)) row("", *advice);
  }
  row("Memory",
      fmt::format("{} on the device, and {} more on the host", format_bytes(json["memory"]["device_bytes"]),
                  format_bytes(json["memory"]["host_bytes"])));
  row("GPU memory",
      fmt::format("{}, with an H100's CUDA context of {}", format_bytes(json["memory"]["gpu_bytes"]),
                  format_bytes(json["memory"]["gpu_context_bytes"])));
  row("Output", "about " + format_bytes(json["output_bytes"]));
  row("Stepping",
      fmt::format("{}an estimated {} on {} CPU threads, {} on an H100",
                  space.model.decay ? "to the cap, " : "", format_duration(json["estimated_seconds"]["cpu"]),
                  cpu::threads(), format_duration(json["estimated_seconds"]["gpu"])));
}

}  // namespace

int check_command(const CaseArguments& arguments, bool json, const Path& mesh_copy) {
  if (!mesh_copy.empty() && lower_case(mesh_copy.extension().string()) != ".msh")
    refuse("", "--save-mesh: the name must end in .msh.");
  return with_case(arguments, [&](const Case& the_case) {
    for (const Path& input : the_case.inputs()) {
      std::error_code absent;
      if (std::filesystem::equivalent(input, mesh_copy, absent))
        refuse("", "--save-mesh: {} is an input of the case. Give another name.", mesh_copy.string());
    }
    const Setup setup(the_case, [] {}, {.copy = mesh_copy, .as_outline = true});
    const Json found = findings(the_case, setup);
    if (json) {
      print_line(json_text(found));
    } else {
      print_findings(found, setup.simulation);
    }
    return exit_done;
  });
}

}  // namespace dgwave
