// Writes results on a thread of its own, while the solver steps on. Several ranks write their snapshots
// between steps.
#pragma once

#include <future>

#include "core/stopwatch.hpp"
#include "io/parts/tasks.hpp"
#include "io/traces.hpp"

namespace dgwave {

/// What a checkpoint records of the results. Its traces are of the checkpointed_fields alone.
struct WrittenResults : Recording {
  std::size_t vtkhdf_bytes = 0;
};

/// What a run starts its results with; nothing, unless it is resumed.
struct KeptResults {
  Recording recording;
  std::vector<std::size_t> csv_bytes;
  KeptSnapshots snapshots;
};

/// The results up to a checkpoint. Refuses a directory that has lost some. Changes nothing.
KeptResults read_kept_results(const Space& space, const std::optional<SnapshotOptions>& snapshots,
                              const Path& directory, const LoopState& loop, const WrittenResults& written);

/// One write is under way at a time, which bounds the memory. A write's failure surfaces in a later call.
class ResultWriter {
 public:
  /// Drops all that the directory holds beyond `kept`.
  ResultWriter(const Simulation& simulation, Parts& parts, std::optional<SnapshotOptions> snapshots,
               Path directory, const KeptResults& kept);

  /// Gathers recordings, and writes them whenever the thread is free.
  void record(const Recording& recording);
  void snapshot(double time, int state);
  /// Returns when everything so far is written.
  const WrittenResults& flush();

 private:
  void start(std::function<void()> then);
  /// The same for work that gives the parts tasks.
  void start_on_parts(const std::function<void()>& work);

  const Space& space_;
  const Sources& sources_;
  const GridPlaces& grid_;
  Parts& parts_;
  std::optional<SnapshotOptions> options_;
  Path directory_;
  TraceWriter traces_;
  Recording pending_;
  WrittenResults written_;
  std::size_t snapshot_count_;
  Stopwatch since_start_;
  std::future<void> writing_;  // last, so that it is waited for before the rest goes
};

/// About what a run will write. All ranks of a simulation in parts call it.
double output_bytes(const Simulation& simulation, const std::optional<SnapshotOptions>& snapshots);

}  // namespace dgwave
