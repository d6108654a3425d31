// A survey's results.h5, and the files beside it. Every dataset has its full size from the first shot on, so
// shots may come in any order, and a kill loses none that is marked as completed.
#pragma once

#include "io/trace_files.hpp"
#include "mesh/top_surface.hpp"
#include "solver/shot_run.hpp"

namespace dgwave {

class SurveyResults {
 public:
  /// With `resumed`, it goes on with any shots that the directory holds. Refuses results that are damaged.
  SurveyResults(const Simulation& simulation, Path directory, bool resumed);

  /// Passes over those that it has.
  void add(const std::vector<ShotResult>& shots);
  /// When it has all.
  void finish() const;

  /// [shot]
  [[nodiscard]] const std::vector<bool>& completed() const { return completed_; }
  [[nodiscard]] std::size_t count() const { return std::ranges::count(completed_, true); }
  /// Of each shot; zero until there is one.
  [[nodiscard]] std::size_t steps() const { return steps_; }
  /// Of the first shot, at its start and its end.
  [[nodiscard]] std::array<double, 2> energies() const;

 private:
  void lay_out(const hdf5::Object& file, const ShotResult& first) const;
  void write(const hdf5::Object& file, const ShotResult& result) const;
  void add_trace_files(const hdf5::Object& file, std::size_t shot) const;

  const Simulation& simulation_;
  const Space& space_;
  Path directory_;
  std::optional<TopSurface> top_;  // for SEG-Y
  std::optional<hdf5::Object> file_;
  std::vector<bool> completed_;
  std::size_t steps_ = 0;
};

}  // namespace dgwave
