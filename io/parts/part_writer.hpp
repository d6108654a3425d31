// Carries out the tasks of one part.
#pragma once

#include "io/parts/tasks.hpp"

namespace dgwave {

class PartWriter {
 public:
  PartWriter(Part part, Writers writers) : part_(std::move(part)), writers_(writers) {}

  [[nodiscard]] const Part& part() const { return part_; }
  /// The back end numbers its values as the part does.
  PartAnswer perform(const PartTask& task, Backend* backend);

 private:
  void fetch(const FetchSnapshot& task, Backend& backend);
  void add(const AddBackground& task);
  [[nodiscard]] ElementVectors on_grid() const;

  Part part_;
  Writers writers_;
  std::vector<PointArray> arrays_;
  std::unique_ptr<SnapshotSeries> snapshots_;
  FieldValues fields_;  // kept, since fresh memory takes longer to touch than a field takes to fetch
};

}  // namespace dgwave
