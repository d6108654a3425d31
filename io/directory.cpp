#include "io/directory.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include <yaml-cpp/yaml.h>
#include "core/error.hpp"
#include "io/hdf5.hpp"
#include "io/stored_run.hpp"

namespace dgwave {
namespace {

namespace fs = std::filesystem;
const char* const directory_key = "output.directory";

/// Whether `dgwave report` wrote it, whose pages have always begun so.
bool is_report(const Path& file) {
  std::string start(300, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start.find("default-src 'none'; img-src data:; style-src 'unsafe-inline'") != std::string::npos;
}

/// The files there that such a run writes, but for the summary. The checkpoint is first, since it needs the
/// rest.
std::vector<Path> files_of(const Path& directory, const OutputPlan& plan) {
  using namespace output_name;
  std::vector<Path> files;
  const auto add = [&](const Path& name) {
    const bool exists = fs::exists(fs::symlink_status(directory / name));
    if (exists) files.push_back(directory / name);
    return exists;
  };
  const auto add_series = [&](const char* list, const char* folder, const char* extension = "vtu") {
    add(list);
    for (std::size_t number = 0; add(series_file(folder, number, extension));) ++number;
  };
  for (const char* name : {checkpoint, case_file, results, setup, paraview_script}) add(name);
  if (is_report(directory / report)) add(report);
  for (std::size_t shot = 0; shot < std::max<std::size_t>(plan.shots, 1); ++shot) {
    const Path own = plan.shots > 0 ? shot_folder(shot) : "", traces = receivers / own,
               responses = output_name::room / own;
    if (!fs::exists(directory / traces) && !fs::exists(directory / responses)) continue;
    for (const std::string& name : plan.receivers) {
      if (plan.keys.contains("csv")) add(traces / (name + ".csv"));
      if (plan.keys.contains("room")) add(responses / (name + ".wav"));
      if (plan.keys.contains("room")) add(responses / ambisonics / (name + ".wav"));
    }
    for (const char* name : {"v.mseed", "u.mseed", "p.mseed", stations}) {
      if (plan.keys.contains("mseed")) add(traces / name);
    }
  }
  for (const std::string& field : plan.fields) {
    if (plan.keys.contains("segy")) add(Path(receivers) / (field + ".sgy"));
  }
  if (plan.keys.contains("snapshots")) add_series(pvd, vtu_folder);
  if (plan.keys.contains("spectra")) add_series(spectra, spectra_folder);
  if (plan.keys.contains("grid")) add_series(grid_series, grid_folder, "h5");
  if (plan.keys.contains("s_parameters")) add(touchstone_name(plan.ports));
  if (plan.keys.contains("s_parameters") && plan.keys.contains("far_field")) add(antenna);
  for (const auto& [key, name] : {std::pair("vtkhdf", vtkhdf),
                                  {"room", room_metrics},
                                  {"room", room_averages},
                                  {"peak", peak},
                                  {"ground_motion", ground_motion},
                                  {"grid", grid},
                                  {"grid", grid_maps},
                                  {"flux", flux},
                                  {"flux_spectrum", flux_spectrum},
                                  {"resonances", resonances},
                                  {"far_field", far_field}}) {
    if (plan.keys.contains(key)) add(name);
  }
  return files;
}

/// Of the run that a directory holds, from its case.yaml and its results.h5. Nothing if those are lost.
std::optional<OutputPlan> stored_plan(const Path& directory) {
  OutputPlan plan;
  try {
    const YAML::Node stored = YAML::Load(read_file(directory / output_name::case_file)),
                     output = stored["output"];
    plan.ports = stored["ports"] ? stored["ports"].size() : 0;
    for (const auto& entry : output) plan.keys.insert(entry.first.as<std::string>());
    if (plan.keys.contains("snapshots")) plan.keys.insert(output["snapshots"]["format"].as<std::string>(""));
    if (plan.keys.contains("flux") && output["flux"]["frequencies"]) plan.keys.insert("flux_spectrum");
    const YAML::Node formats =
        output["receivers"] ? output["receivers"]["formats"] : YAML::Node(YAML::NodeType::Undefined);
    for (const std::string& format : formats ? formats.as<std::vector<std::string>>()
                                             : default_trace_formats(stored["shots"].IsDefined()))
      plan.keys.insert(format);
    const hdf5::Object results = hdf5::Object::open_file(directory / output_name::results);
    plan.receivers = results.open("receivers/name").read_texts();
    plan.fields = results.open("receivers").members();
    if (results.has("shots")) plan.shots = results.open("shots/completed").extent().at(0);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  return plan;
}

/// Those that a run of the plan replaces: an earlier run's, and any others of its own names.
std::vector<Path> replaced_files(const Path& directory, const OutputPlan& plan) {
  std::vector<Path> files = files_of(directory, stored_plan(directory).value_or(OutputPlan{}));
  const std::set<Path> earlier(files.begin(), files.end());
  for (const Path& file : files_of(directory, plan)) {
    if (!earlier.contains(file)) files.push_back(file);
  }
  return files;
}

Path nearest_existing(Path path) {
  std::error_code ignored;
  while (!fs::exists(path, ignored) && path != path.parent_path()) path = path.parent_path();
  return path;
}

}  // namespace

std::string series_file(const char* folder, std::size_t number, const char* extension) {
  return fmt::format("{}/{:06}.{}", folder, number, extension);
}

std::string touchstone_name(std::size_t ports) { return fmt::format("ports.s{}p", ports); }

std::string port_folder(std::size_t port) { return fmt::format("port_{}", port + 1); }

std::string shot_folder(std::size_t shot) { return fmt::format("shot_{}", shot); }

void require_writable(const Path& directory, bool overwrite, const std::vector<Path>& inputs,
                      const OutputPlan& plan) {
  const Path existing = nearest_existing(directory);
  if (!fs::is_directory(existing))
    refuse(directory_key, "{} is a file. Choose another directory with --output.", existing.string());
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    refuse(directory_key, "cannot write in {}: {}. Choose another directory with --output.",
           existing.string(), std::strerror(errno));
  }
  if (existing != directory) return;

  const StoredStatus stored = stored_status(directory);
  std::set<Path> wanted;
  for (const Path& input : inputs) wanted.insert(fs::weakly_canonical(input));
  std::vector<Path> files = replaced_files(directory, plan);
  const std::vector<Path> earlier = files_of(directory, stored_plan(directory).value_or(plan));
  const std::set<Path> written(earlier.begin(), earlier.end());
  if (fs::exists(directory / output_name::summary)) files.push_back(directory / output_name::summary);
  for (const Path& file : files) {
    if (fs::is_directory(fs::symlink_status(file)))
      refuse(directory_key,
             "{} is a folder, where the results need a file. Move it, or choose another directory with "
             "--output.",
             file.string());
    // A run's own case.yaml may be run again in place, since it is written back.
    const bool rewritten =
        file.filename() == output_name::case_file && read_file(file).starts_with(case_heading);
    if (wanted.contains(fs::weakly_canonical(file)) && !rewritten) {
      refuse(directory_key, "the results would replace the input {}. Choose another directory with --output.",
             file.string());
    }
    if (!overwrite &&
        !(stored.exists && (written.contains(file) || file.filename() == output_name::summary))) {
      refuse(directory_key,
             "the results would replace {}, which belongs to no run. Choose another directory with --output, "
             "or pass --overwrite.",
             file.string());
    }
  }
  if (stored.is_completed && !overwrite) {
    refuse(directory_key,
           "{} holds finished results. Pass --overwrite to replace them, or choose another directory with "
           "--output.",
           directory.string());
  }
  if (fs::exists(directory / output_name::checkpoint) && !overwrite) {
    refuse(directory_key,
           "{} holds a checkpoint. Pass --resume to go on from it, or --overwrite to start afresh.",
           directory.string());
  }
}

double free_space(const Path& directory) {
  auto bytes = static_cast<double>(fs::space(nearest_existing(directory)).available);
  std::error_code not_a_file;
  for (const Path& file : replaced_files(directory, {})) {
    if (const std::uintmax_t size = fs::file_size(file, not_a_file); !not_a_file)
      bytes += static_cast<double>(size);
  }
  return bytes;
}

bool is_claimed(const Path& directory) {
  return access((directory / ".lock").c_str(), W_OK) == 0 &&
         !FileLock(directory / ".lock", FileLock::Wait::no).held();
}

DirectoryClaim::DirectoryClaim(Path directory) : directory_(std::move(directory)) {
  std::error_code error;
  fs::create_directories(directory_, error);
  if (error) refuse(directory_key, "cannot create {}: {}.", directory_.string(), error.message());
  try {
    // is_claimed holds it for an instant, and a killed run for a moment more.
    for (int tries = 0; tries < 20 && !(lock_ && lock_->held()); ++tries) {
      if (tries > 0) usleep(10'000);
      lock_ = std::make_unique<FileLock>(directory_ / ".lock", FileLock::Wait::no);
    }
  } catch (const std::runtime_error& failure) {
    refuse(directory_key, "{}.", failure.what());
  }
  if (!lock_->held()) {
    refuse(directory_key,
           "another run is writing to {}. Wait for it, or choose another directory with --output.",
           directory_.string());
  }
  remove_drafts(directory_);
  for (const char* folder : {output_name::vtu_folder, output_name::spectra_folder, output_name::grid_folder,
                             output_name::room, output_name::receivers})
    remove_drafts(directory_ / folder);
  remove_drafts(directory_ / output_name::room / output_name::ambisonics);
}

void DirectoryClaim::clear(const OutputPlan& next) const {
  std::error_code not_empty;
  for (const Path& file : replaced_files(directory_, next)) {
    fs::remove(file);
    for (Path folder = file.parent_path();
         !fs::equivalent(folder, directory_) && !fs::is_symlink(folder) && fs::remove(folder, not_empty);)
      folder = folder.parent_path();
  }
  for (const char* folder : {output_name::receivers, output_name::vtu_folder, output_name::spectra_folder,
                             output_name::grid_folder, output_name::room})
    fs::remove(directory_ / folder, not_empty);
  fs::remove_all(directory_ / output_name::shot_queue);
}

void DirectoryClaim::clear_port_folders() const {
  for (std::size_t port = 0; port < max_ports; ++port) {
    const Path folder = directory_ / port_folder(port);
    if (fs::is_symlink(folder) || !stored_status(folder).is_port_folder) continue;
    DirectoryClaim(folder).clear({});
    std::error_code not_empty;
    for (const Path& file : {folder / output_name::summary, folder / ".lock", folder})
      fs::remove(file, not_empty);
  }
}

}  // namespace dgwave
