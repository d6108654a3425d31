// All that the planner knows of a GPU.
#pragma once

#include <cstddef>
#include <string>

namespace dgwave::cuda {

struct DeviceDescription {
  std::string name;
  int capability = 0;  // 90 for 9.0
  int multiprocessors = 0;
  int warp_size = 0;
  int banks = 0;  // of shared memory, 4 bytes wide
  int threads_per_block = 0;
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  // Shared memory, in bytes.
  int shared_per_block = 0;
  int shared_per_multiprocessor = 0;
  int shared_reserved = 0;     // by the driver, in every block
  int shared_granularity = 0;  // a block is given whole granules
  std::size_t memory = 0;
  bool is_exclusive = false;  // to one process at a time
  std::string uuid{};
};

}  // namespace dgwave::cuda
