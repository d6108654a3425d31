// The page is made by the Python package. The program carries a copy, so the two cannot differ in version.
#include <span>

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"

namespace dgwave {

std::span<const EmbeddedFile> python_files();

namespace {

constexpr int lacks_packages = 3;

constexpr const char* report_launcher = R"(import sys
try:
    assert sys.version_info >= (3, 10), "it is older than 3.10"
    import h5py, lz4.block, matplotlib, xarray
except (AssertionError, ImportError) as error:
    sys.stderr.write(str(error))
    sys.exit(3)
from dgwave.reporting import main
sys.exit(main(*sys.argv[1:]))
)";

}  // namespace

int report_command(const Path& directory, const Path& output) {
  const auto has = [&](const char* name) { return std::filesystem::exists(directory / name); };
  if (!std::filesystem::is_directory(directory)) {
    const Path usual = Path(directory).replace_extension(".out");
    refuse("", "{} {}. Name an output directory{}.", directory.string(),
           std::filesystem::exists(directory) ? "is a file" : "does not exist",
           std::filesystem::is_directory(usual) ? ", such as " + usual.string() : "");
  }
  if (!has(output_name::summary) && !has("sweep.json") && !has("sweep.h5"))
    refuse("", "{} holds no run and no sweep. Name an output directory.", directory.string());
  const TemporaryDirectory package;
  for (const EmbeddedFile& file : python_files()) {
    std::filesystem::create_directories((package.path() / file.name).parent_path());
    replace_file(package.path() / file.name, file.text);
  }
  const Path launcher = package.path() / "launch.py";
  replace_file(launcher, report_launcher);

  // apt's packages serve the system's Python, which another on the path often hides.
  const std::string chosen = environment_variable("DGWAVE_PYTHON");
  Words failures;
  for (const std::string& python : chosen.empty() ? Words{"python3", "/usr/bin/python3"} : Words{chosen}) {
    const ProgramEnd end = run_program({python, launcher, directory, output});
    if (end.status == exit_done) {
      print_line(end.output);
      return exit_done;
    }
    if (end.status == exit_bad_input) refuse("", "{}", trim(end.errors));
    if (end.status != lacks_packages && end.status != ProgramEnd::not_found) fail("{}", trim(end.errors));
    failures.push_back(
        fmt::format("{}: {}", python, end.status == lacks_packages ? trim(end.errors) : "not found"));
  }
  fail(
      "a report needs Python with four packages ({}). Install them with `pip install h5py lz4 matplotlib "
      "xarray`, or name a Python that has them in DGWAVE_PYTHON.",
      join(failures, "; "));
}

}  // namespace dgwave
