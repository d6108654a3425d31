#include <CLI/CLI.hpp>

#include "app/commands/commands.hpp"
#include "app/completion.hpp"
#include "app/console.hpp"
#include "app/parts.hpp"
#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "ranks/launch.hpp"
#include "solver/model/equation.hpp"

namespace dgwave {
namespace {

class CommandLine {
 public:
  explicit CommandLine(World* world) : world_(world) {
    app_.set_version_flag("--version", "dgwave " DGWAVE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Start with `dgwave init wave` and `dgwave run wave.yaml`; `dgwave COMMAND --help` says more.\n"
        "Exit status: 0 done, 1 the run failed, 2 bad input or usage, 75 stopped, and resumable.\n"
        "DGWAVE_CACHE moves the tuning cache from ~/.cache/dgwave; DGWAVE_TUNING_SECONDS (15) limits the "
        "search.");
    add_case_commands();
    add_sweep_command();
    add_device_commands();
    add_result_commands();
    add_editing_commands();
  }

  int execute(int count, char** words) {
    if (count > 1 && std::string_view(words[1]) == "complete") {
      for (const std::string& word : completions(app_, offers_, {words + 2, words + count})) print_line(word);
      return exit_done;
    }
    const auto names = transformed(app_.get_subcommands({}), &CLI::App::get_name);
    if (count > 1 && words[1][0] != '-' && std::count(names.begin(), names.end(), words[1]) == 0) {
      refuse("", "unknown command '{}'. {}", words[1], suggest(words[1], names));
    }
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const std::string command =
          app_.get_subcommands().empty() ? "" : app_.get_subcommands().front()->get_name() + " ";
      refuse("", "{}. See `dgwave {}--help`.", error.what(), command);
    }
    if (app_.get_subcommands().empty()) refuse("", "name a command.\n{}", app_.help());
    return actions_.at(app_.get_subcommands().front())();
  }

 private:
  CLI::App& command(const char* name, const char* description, const char* footer,
                    std::function<int()> action) {
    CLI::App* added = app_.add_subcommand(name, description)->footer(footer);
    actions_[added] = std::move(action);
    return *added;
  }

  CLI::Option* one_of(CLI::Option* option, const Words& choices) {
    offers_[option] = [choices] { return choices; };
    return option->transform(CLI::IsMember(choices, CLI::ignore_case));
  }

  void take_case(CLI::App& command) {
    command.add_option("CASE", case_.file, "The case file, in YAML")->required()->type_name("");
    command
        .add_option("--set", case_.settings,
                    "Changes a key, by its dotted path; the value is YAML, and null removes it. Repeatable")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    offers_[command.get_option("--set")] = settable_keys;
  }

  void take_device(CLI::App& command, bool tuned) {
    command
        .add_option("--device", device_.device,
                    "auto (a GPU if there is one), cpu, cuda, cuda:N or reference")
        ->type_name("DEVICE");
    offers_[command.get_option("--device")] = [] { return Words{"auto", "cpu", "cuda", "reference"}; };
    command.add_option("--threads", device_.threads, "CPU threads; by default, all cores")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    if (!tuned) return;
    one_of(command.add_option("--kernels", device_.kernels,
                              "What steps curved, graded and PML elements on a GPU; by default, tensor cores "
                              "where there are any"),
           {"auto", "tensor", "fma"})
        ->type_name("");
  }

  void take_selection(CLI::App& command, const std::string& dimensions, const std::string& shapes) {
    std::vector<std::string> equations;
    for (const Equation equation : all_equations()) equations.push_back(traits_of(equation, 3).name);
    one_of(command.add_option("--equation", selection_.equations, "Only these"), equations)->delimiter(',');
    command.add_option("--dimension", selection_.dimensions, dimensions)
        ->check(CLI::Range(2, 3))
        ->delimiter(',');
    one_of(command.add_option("--shape", selection_.shapes, shapes), {"simplex", "hex"})->delimiter(',');
    command.add_option("--order", selection_.orders, "Only these")
        ->check(CLI::Range(1, max_order))
        ->delimiter(',');
    one_of(command.add_option("--precision", selection_.precisions, "Only these"), {"double", "single"})
        ->delimiter(',');
  }

  void add_case_commands() {
    CLI::App& run =
        command("run", "Solves a case",
                "Example: dgwave run wave.yaml --set order=5 --set sources.0.amplitude=2e-3 --output fine",
                [&] { return run_command(case_, device_, run_, world_); });
    take_case(run);
    run.add_option("--output", case_.output,
                   "Where results go; by default, output.directory or CASE's name + .out")
        ->type_name("DIR");
    take_device(run, true);
    run.add_flag("--resume", run_.resume, "Goes on from the checkpoint, if there is one");
    run.add_flag("--overwrite", run_.overwrite,
                 "Replaces finished results or a checkpoint; with --resume, only those of another case");
    run.add_option("--plan", run_.plan,
                   "Uses the GPU kernels of an earlier run, which then repeats to the bit: its summary's "
                   "plan.description")
        ->type_name("TEXT");
    run.add_flag("--quiet", run_.quiet, "Prints only warnings and errors");
    run.add_flag("--json", run_.json, "Ends with one line of JSON: the summary, and the `directory`");
    // What a sweep tells its members.
    run.add_option("--meshes", run_.meshes)->group("");
    run.add_option("--turn", run_.turn)->group("");
    run.add_option("--members", run_.members)->group("");
    run.add_flag("--take-shots", run_.helps)->group("");

    CLI::App& check = command(
        "check", "Does everything but step: groups, size, resolved frequency, time step, memory, time",
        "Needs no GPU, and writes nothing unless asked.",
        [&] { return check_command(case_, json_, mesh_copy_); });
    take_case(check);
    check.add_flag("--json", json_, "Prints JSON");
    check.add_option("--save-mesh", mesh_copy_, "Writes the mesh to a .msh file")->type_name("FILE");

    CLI::App& tune = command("tune", "Finds and caches the fastest GPU kernel for a case",
                             "`run` does this by itself the first time.",
                             [&] { return tune_command(case_, device_, explain_, exhaustive_); });
    take_case(tune);
    take_device(tune, true);
    tune.add_flag("--explain", explain_,
                  "Tunes afresh, and prints each plan with its time or why it was rejected");
    tune.add_flag("--exhaustive", exhaustive_, "Tunes afresh, and times every plan, which takes minutes");
  }

  void add_sweep_command() {
    CLI::App& sweep =
        command("sweep", "Runs a case for many values of its keys, here or under Slurm",
                "Running it again does only what is unfinished or changed. Exit status 1 if a member failed.",
                [&] { return sweep_command(sweep_, device_); });
    sweep
        .add_option("FILE", sweep_.file,
                    "The sweep file; for --status and --collect, its output directory will do")
        ->required()
        ->type_name("");
    sweep.add_option("--output", sweep_.output, "Where results go; by default, FILE's name + .out")
        ->type_name("DIR");
    sweep.add_flag("--overwrite", sweep_.overwrite,
                   "Replaces the finished results of members that have changed");
    CLI::Option* jobs =
        sweep
            .add_option("--jobs", sweep_.jobs, "Members at a time; by default one a GPU, or else one a core")
            ->check(CLI::Range(1, 4096).description(""))
            ->type_name("N");
    take_device(sweep, true);
    CLI::Option* slurm =
        sweep.add_flag("--slurm", sweep_.slurm, "Submits a job array, and a job that collects")
            ->excludes(jobs);
    CLI::Option* dry_run = sweep.add_flag("--dry-run", sweep_.dry_run,
                                          "Checks the members and shows what would run, but changes nothing");
    CLI::Option* status =
        sweep.add_flag("--status", sweep_.status, "Shows how far the members are")->excludes(dry_run);
    sweep.add_flag("--collect", sweep_.collect, "Writes sweep.csv and sweep.h5 from the results so far")
        ->excludes(slurm)
        ->excludes(dry_run)
        ->excludes(status);
    sweep.add_flag("--quiet", sweep_.quiet, "Prints only warnings and errors");
  }

  void add_device_commands() {
    command("devices", "Lists the devices, and the limits that the planner reads from them", "", [&] {
      return devices_command(json_);
    }).add_flag("--json", json_, "Prints JSON");

    CLI::App& verify = command(
        "verify", "Checks every kernel family on this device against the reference and exact solutions",
        "Run it after changing the card, driver or toolkit. Exit status 1 if a check fails.",
        [&] { return verify_command(device_, selection_); });
    take_device(verify, false);
    take_selection(verify, "Only these", "Only these");

    CLI::App& bench = command("bench", "Measures throughput, beside the device's ceilings",
                              "Example: dgwave bench --order 3,4,5 --precision single", [&] {
                                if (selection_.dimensions.empty()) selection_.dimensions = {3};
                                if (selection_.shapes.empty()) selection_.shapes = {"simplex"};
                                return bench_command(device_, selection_, nodes_, network_, json_);
                              });
    take_device(bench, true);
    take_selection(bench, "By default, 3", "By default, simplex");
    bench.add_option("--nodes", nodes_, "The size of the box; by default 2e7 on a GPU, 3e5 on a CPU")
        ->check(CLI::Range(1.0, 2e9).description(""))
        ->type_name("N");
    bench
        .add_option("--network", network_,
                    "Times one rank of a large run, whose halos cross a modelled network of this speed")
        ->check(CLI::Range(0.01, 1e6).description(""))
        ->type_name("GB/s");
    bench.add_flag("--json", json_, "Prints JSON");
  }

  void add_editing_commands() {
    CLI::App& init = command("init", "Writes a commented case that runs; lists the examples when given none",
                             "", [&] { return init_command(example_, directory_); });
    offers_[init.add_option("EXAMPLE", example_, "Its name")->type_name("")] = example_names;
    init.add_option("DIR", directory_, "Where to write it; by default, here")->type_name("");

    command("keys", "Prints every key of a case file, with its unit, default and meaning", "", keys_command);

    CLI::App& schema = command("schema", "Prints the JSON Schema from which editors complete keys",
                               "`init` writes it beside a case.", [&] { return schema_command(kind_); });
    one_of(schema.add_option("KIND", kind_, "By default, case"), {"case", "sweep"})->type_name("");

    CLI::App& completion = command("completion", "Prints the script that completes commands in a shell",
                                   "Example: source <(dgwave completion bash)", [&] {
                                     print_line(std::string(completion_script(shell_)));
                                     return exit_done;
                                   });
    one_of(completion.add_option("SHELL", shell_), {"bash", "zsh", "fish"})->required()->type_name("");
  }

  void add_result_commands() {
    CLI::App& report =
        command("report", "Makes one HTML page of plots from a run or a sweep",
                "It needs Python with h5py, lz4, matplotlib and xarray; DGWAVE_PYTHON may name it.",
                [&] { return report_command(directory_, page_); });
    report.add_option("DIR", directory_, "An output directory")->required()->type_name("");
    report.add_option("--output", page_, "By default, report.html in DIR")->type_name("FILE");

    CLI::App& compare =
        command("compare", "Finds the largest differences between two runs' results and provenance",
                "Exit status 1 above the tolerance, or if the runs are not alike.",
                [&] { return compare_command(runs_[0], runs_[1], tolerance_); });
    compare.add_option("DIR", runs_, "Two output directories")->required()->expected(2)->type_name("");
    compare.add_option("--tolerance", tolerance_, "Relative to each quantity's peak; by default 1e-6")
        ->check(CLI::Range(0.0, 1e300).description(""));
  }

  World* world_;
  CLI::App app_{"dgwave: a discontinuous Galerkin wave solver for GPUs", "dgwave"};
  std::map<const CLI::App*, std::function<int()>> actions_;
  Offers offers_;
  CaseArguments case_;
  Path mesh_copy_;
  DeviceArguments device_;
  Selection selection_;
  RunArguments run_;
  SweepArguments sweep_;
  bool json_ = false, explain_ = false, exhaustive_ = false;
  double nodes_ = 0, network_ = 0, tolerance_ = 1e-6;
  std::string example_, kind_ = "case", shell_;
  Path directory_ = ".", page_;
  std::vector<std::string> runs_;
};

int reporting_errors(const std::function<int()>& work) {
  try {
    return work();
  } catch (const InputError& error) {
    print_error(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    print_error("out of memory. `dgwave check` tells what a case needs.");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return exit_failed;
}

/// Under MPI rank 0 alone reads the command line and speaks; the others wait for its orders.
int run_on_all_ranks(int count, char** words) {
  const bool running = count > 1 && std::string_view(words[1]) == "run";
  if (running) hdf5::start();
  const std::unique_ptr<World> world = running ? ranks::join_world() : nullptr;
  if (world) catch_stop_signals();
  std::string arguments;
  for (int i = 1; i < count; ++i) arguments.append(words[i]).append(1, '\0');
  const std::optional<int> unlike = world ? ranks::first_rank_unlike(*world, arguments) : std::nullopt;
  if (world && world->info().rank > 0)
    return ranks::serve(*world, *make_part_holder(*world), [&] {
      reporting_errors([&] { return CommandLine(world.get()).execute(count, words); });
    });
  const int status = reporting_errors([&] {
    if (unlike) {
      refuse("",
             "rank {} was given other arguments than rank 0, but all ranks solve one case together. Give "
             "them the same; for several cases, use `dgwave sweep`.",
             *unlike);
    }
    return CommandLine(world.get()).execute(count, words);
  });
  if (world) ranks::dismiss(*world, status);
  return status;
}

}  // namespace
}  // namespace dgwave

int main(int count, char** words) {
  return dgwave::reporting_errors([&] { return dgwave::run_on_all_ranks(count, words); });
}
