// A file driver for HDF5 under which a file stays readable wherever a kill cuts its writing short.
#pragma once

#include <cstdint>

namespace dgwave::hdf5 {

/// HDF5 overwrites its metadata in the order of their addresses, so an index can reach the disk before what
/// it points to. Its own remedy, SWMR, leaves a killed writer's file closed to ordinary readers. This driver
/// holds those writes back until the file is flushed, and then makes them in an order that is safe.
std::int64_t ordered_driver();

}  // namespace dgwave::hdf5
