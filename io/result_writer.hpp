// Writes results on a thread of its own, while the solver steps on.
#pragma once

#include <future>

#include "core/stopwatch.hpp"
#include "io/snapshots.hpp"
#include "io/traces.hpp"

namespace dgwave {

/// One write is under way at a time, which bounds the memory. A write's failure surfaces in a later call.
class ResultWriter {
 public:
  ResultWriter(const Discretisation& d, std::optional<SnapshotOptions> snapshots, Path directory);

  /// Gathers recordings, and writes them whenever the thread is free.
  void record(const Recording& recording);
  void snapshot(double time, const FieldFetcher& fetch);
  /// Returns when everything is written.
  void finish();

 private:
  void start(std::function<void()> then);

  const Discretisation& d_;
  std::optional<SnapshotOptions> options_;
  Path directory_;
  TraceWriter traces_;
  std::unique_ptr<SnapshotSeries> snapshots_;
  FieldValues fields_;  // kept, since fresh memory takes longer to touch than a field takes to fetch
  Recording pending_;
  Stopwatch since_start_;
  std::future<void> writing_;  // last, so that it is waited for before the rest goes
};

/// About what a run will write.
double output_bytes(const Discretisation& d, const std::optional<SnapshotOptions>& snapshots);

}  // namespace dgwave
