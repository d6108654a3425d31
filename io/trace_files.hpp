// The files in receivers/ that are made from a shot's whole traces.
#pragma once

#include "io/hdf5.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

/// Among the recorded fields, the numbers of those that the case asks for.
std::vector<std::size_t> written_fields(const Space& space);

/// SEG-Y and miniSEED, and with shots CSV too, from the traces that results.h5 holds. Only SEG-Y needs the
/// height of the top.
void write_trace_files(const Space& space, const hdf5::Object& results, std::size_t shot,
                       double top_over_source, const Path& directory);

/// Adds what says where and when the receivers are, to a results.h5 that has their group.
void describe_receivers(const Space& space, const hdf5::Object& results);

}  // namespace dgwave
