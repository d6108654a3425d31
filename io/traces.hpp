// Receiver traces and energy: results.h5 and receivers/NAME.csv.
#pragma once

#include "io/hdf5.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {

class TraceWriter {
 public:
  TraceWriter(const Discretisation& d, const Path& directory);

  /// When it returns, both formats hold the recording, whole.
  void write(const Recording& recording) const;

 private:
  [[nodiscard]] Path csv_of(const Receiver& receiver) const { return folder_ / (receiver.name + ".csv"); }
  void write_csv(const Traces& traces) const;

  const Discretisation& d_;
  std::vector<Field> fields_;
  Path folder_;
  hdf5::Object file_, receivers_, energy_;
};

}  // namespace dgwave
