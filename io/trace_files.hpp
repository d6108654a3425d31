// The files in receivers/ that are made from a shot's whole traces.
#pragma once

#include "io/hdf5.hpp"
#include "io/seismic/segy_traces.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

/// Among the recorded fields, the numbers of those that the case asks for.
std::vector<std::size_t> written_fields(const Space& space);

/// SEG-Y and miniSEED; with shots, CSV too.
class TraceFiles {
 public:
  TraceFiles(const Space& space, Path directory);

  /// From the traces that results.h5 holds. Only SEG-Y needs the height of the top.
  void write(const hdf5::Object& results, std::size_t shot, double top_over_source) const;

 private:
  const Space& space_;
  Path directory_;
  std::optional<SegyWriter> segy_;
};

/// Adds what says where and when the receivers are, to a results.h5 that has their group.
void describe_receivers(const Space& space, const hdf5::Object& results);

}  // namespace dgwave
