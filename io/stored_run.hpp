// Reads a run's output directory back.
#pragma once

#include "io/snapshots.hpp"

namespace dgwave {

/// What a directory's summary says of its run.
struct StoredStatus {
  bool exists = false;  // whether a run wrote one
  bool is_completed = false;
  bool has_port_runs = false;   // it has ports, and its own run is complete
  bool is_port_folder = false;  // of another run
  std::string case_digest{};

  [[nodiscard]] bool holds_finished(const std::string& digest) const {
    return is_completed && case_digest == digest;
  }
  /// The same, though the runs of the case's other ports may be missing.
  [[nodiscard]] bool holds_own_run(const std::string& digest) const {
    return (is_completed || has_port_runs) && case_digest == digest;
  }
};

StoredStatus stored_status(const Path& directory);

struct StoredSeries {
  std::vector<double> times, values;
};

struct StoredRun {
  /// Refuses a directory that holds no run, or one of a newer format.
  explicit StoredRun(Path its_directory);

  [[nodiscard]] StoredSnapshot snapshot(std::size_t number) const;
  [[nodiscard]] StoredSnapshot spectrum(std::size_t number) const;
  /// Empty if the run has none.
  [[nodiscard]] StoredSnapshot peaks() const;

  /// The arrays of its grid, NaN outside the mesh; "Points" holds the axes, frequencies and times.
  [[nodiscard]] StoredSnapshot grid() const;

  Path directory;
  std::map<std::string, std::string> summary;  // by dotted key, as JSON text
  std::vector<std::string> receivers;
  std::vector<double> times;
  std::map<std::string, std::vector<double>> traces;  // by field: [receiver][time]
  StoredSeries energy;
  std::vector<double> snapshot_times, spectra_frequencies;
  std::vector<double> far_places, far_amplitudes;  // [row][frequency, theta, phi], and the columns after rcs
  std::vector<std::string> flux_surfaces;
  StoredSeries s_parameters;  // over the frequency: [frequency][pair], as Touchstone has them
  StoredSeries flux;          // [surface][time]
};

}  // namespace dgwave
