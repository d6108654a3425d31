// A run's output directory: its file names, its lock, and the rule that results are not lost by accident.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

constexpr std::size_t max_ports = 64;

/// Of every file that dgwave reads back.
constexpr int format_version = 1;

/// The first line of case.yaml.
constexpr const char* case_heading = "# The case as dgwave ran it, with every default filled in.\n";

namespace output_name {
constexpr const char* summary = "summary.json";
constexpr const char* case_file = "case.yaml";
constexpr const char* results = "results.h5";
constexpr const char* checkpoint = "checkpoint.h5";
constexpr const char* receivers = "receivers";
constexpr const char* room = "room";
constexpr const char* ambisonics = "ambix";  // beside the other responses
constexpr const char* room_averages = "room/averages.csv";
constexpr const char* room_metrics = "room/metrics.csv";
constexpr const char* pvd = "fields.pvd";
constexpr const char* vtu_folder = "fields";
constexpr const char* vtkhdf = "fields.vtkhdf";
constexpr const char* spectra = "spectra.pvd";
constexpr const char* spectra_folder = "spectra";
constexpr const char* peak = "peak.vtu";
constexpr const char* flux = "flux.csv";
constexpr const char* flux_spectrum = "flux_spectrum.csv";
constexpr const char* resonances = "resonances.csv";
constexpr const char* far_field = "far_field.csv";
constexpr const char* antenna = "antenna.csv";
constexpr const char* grid = "grid.h5";
constexpr const char* grid_folder = "grid";
constexpr const char* grid_maps = "grid.xdmf";
constexpr const char* grid_series = "grid_snapshots.xdmf";
constexpr const char* ground_motion = "ground_motion.vtu";
constexpr const char* stations = "stations.xml";
constexpr const char* shot_queue = ".shots";
constexpr const char* setup = "setup.vtu";
constexpr const char* paraview_script = "open_in_paraview.py";
constexpr const char* report = "report.html";
}  // namespace output_name

/// Of a series of files, relative to the directory.
std::string series_file(const char* folder, std::size_t number, const char* extension = "vtu");
std::string touchstone_name(std::size_t ports);
/// Of the run that drives a port, from 0, unless that is the case's first run.
std::string port_folder(std::size_t port);

/// Within receivers/ and room/.
std::string shot_folder(std::size_t shot);

/// Beside results.h5.
inline std::vector<std::string> default_trace_formats(bool has_shots) {
  return has_shots ? std::vector<std::string>() : std::vector<std::string>{"csv"};
}

/// What decides which files a run writes.
struct OutputPlan {
  std::vector<std::string> receivers;
  /// Those keys of `output` that the case has, the formats of its snapshots and traces, and `flux_spectrum`.
  std::set<std::string> keys;
  std::size_t ports = 0, shots = 0;
  std::vector<std::string> fields{};  // that may have a file of their own
};

/// Refuses a directory with finished results or a checkpoint unless `overwrite`, and one where a run would
/// replace files that no run wrote, or one of its own `inputs`. Changes nothing.
void require_writable(const Path& directory, bool overwrite, const std::vector<Path>& inputs,
                      const OutputPlan& plan);

/// Bytes free where the directory is or would be.
double free_space(const Path& directory);

/// Whether a run holds the directory now.
bool is_claimed(const Path& directory);

/// Holds a directory against other runs for as long as this process lives.
class DirectoryClaim {
 public:
  /// Creates it if need be. Refuses one that another run holds.
  explicit DirectoryClaim(Path directory);

  /// Removes what an earlier run wrote but for its summary, which the caller has replaced; and what is in the
  /// way of the next.
  void clear(const OutputPlan& next) const;
  /// Removes the runs of an earlier case's other ports.
  void clear_port_folders() const;

 private:
  Path directory_;
  std::unique_ptr<FileLock> lock_;
};

}  // namespace dgwave
