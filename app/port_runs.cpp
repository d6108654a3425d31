#include "app/port_runs.hpp"

#include "app/case/port_keys.hpp"
#include "app/console.hpp"
#include "io/port_files.hpp"
#include "io/stored_run.hpp"

namespace dgwave {

namespace {

std::vector<PortRun> port_runs(const Case& the_case) {
  const Json& values = the_case.values();
  const Path directory = the_case.output_directory();
  std::vector<PortRun> runs;
  if (!values["output"].contains("s_parameters") || has_sources(values))
    runs.push_back({no_index, directory});
  for (Index port = 0; values["output"].contains("s_parameters") && port < values["ports"].size(); ++port)
    runs.push_back({port, runs.empty() ? directory : directory / port_folder(port)});
  return runs;
}

}  // namespace

RemainingRuns remaining_runs(const Case& the_case, const std::string& digest, const RunArguments& arguments) {
  const Path directory = the_case.output_directory();
  const StoredStatus stored = stored_status(directory);
  RemainingRuns found{port_runs(the_case), arguments.resume && stored.holds_own_run(digest)};
  // With a checkpoint of its first run, a case can be extended.
  const bool extends = arguments.resume && std::filesystem::exists(directory / output_name::checkpoint);
  if (stored.has_port_runs && !stored.is_completed && !found.has_begun && !extends && !arguments.overwrite)
    refuse("output.directory",
           "{} holds the finished runs of some ports. {}, or --overwrite to start afresh.",
           directory.string(),
           arguments.resume ? "They are of another case, or had another `time`. Undo the change to go on"
                            : "Pass --resume to go on from them");
  // The last is run again if all are there, since the S-parameters need a set-up anyway.
  std::vector<PortRun>& runs = found.runs;
  runs.erase(std::remove_if(runs.begin(), runs.end() - 1,
                            [&](const PortRun& each) {
                              return found.has_begun && stored_status(each.directory).holds_own_run(digest);
                            }),
             runs.end() - 1);
  return found;
}

void note_failure(const Case& the_case, const PortRun& run, const std::string& message) {
  const Path file = the_case.output_directory() / output_name::summary;
  if (run.directory == the_case.output_directory()) return;
  Json summary = Json::parse(read_file(file));
  summary.update({{"status", "failed"}, {"failure", fmt::format("port {}: {}", run.port + 1, message)}});
  replace_file(file, json_text(summary));
}

void finish_port_runs(const Case& the_case, const Simulation& simulation, bool quiet) {
  const Path directory = the_case.output_directory();
  const std::vector<PortMode>& ports = simulation.assembly.ports;
  Json summary = Json::parse(read_file(directory / output_name::summary));
  Json& warnings = summary["warnings"];
  std::vector<PortRecord> records;
  Json rows = Json::array();
  for (const PortRun& run : port_runs(the_case)) {
    if (run.port == no_index) continue;
    records.push_back(read_port_record(run.directory, ports));
    const Json own = Json::parse(read_file(run.directory / output_name::summary));
    rows.push_back({{"port", run.port + 1},
                    {"directory", run.directory.lexically_relative(directory).string()},
                    {"steps", own["steps"]},
                    {"time", own["time"]},
                    {"stepping_seconds", own["seconds"]["stepping"]}});
    for (const Json& warning : own["warnings"]) {
      if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(warning);
    }
  }
  const std::vector<fitting::ComplexRows> matrices =
      s_matrices(ports, records, simulation.space.model.port_frequencies);
  write_touchstone(simulation.space.model, ports, matrices, directory);
  for (const Warning& warning : advise_on_s(simulation.space, ports, matrices))
    print_warning(warnings.emplace_back(the_case.cite(warning.key, warning.message)).get<std::string>());
  summary["port_runs"] = rows;
  summary["status"] = "completed";
  summary.erase("failure");
  replace_file(directory / output_name::summary, json_text(summary));
  if (!quiet)
    print_line(fmt::format("Results are in {}, with the S-parameters in {}", directory.string(),
                           touchstone_name(ports.size())));
}

Json ports_json(const Simulation& simulation) {
  const Model& model = simulation.space.model;
  const Interval band = band_of_ports(model, simulation.sources.drives);
  Json rows = Json::array();
  for (std::size_t i = 0; i < model.ports.size(); ++i) {
    const Port& port = model.ports[i];
    const PortMode& mode = simulation.assembly.ports[i];
    const double frequency = (std::max(band.first, mode.cutoff) + band.last) / 2;
    Json& row = rows.emplace_back(Json{{"surface", port.surface},
                                       {"type", port.is_lumped() ? "lumped" : "wave"},
                                       {"impedance", mode.impedance(frequency).real()},
                                       {"frequency", frequency}});
    if (!port.is_lumped()) row.update({{"mode", port.mode}, {"cutoff", mode.cutoff}});
  }
  return rows;
}

}  // namespace dgwave
