// Doubles to and from a device array in a problem's precision.
#pragma once

#include <algorithm>

#include "kernels/cuda/packing.hpp"
#include "kernels/cuda/runtime.hpp"

namespace dgwave::cuda {

/// Values converted at a time, which bounds the host memory that a transfer takes.
constexpr std::size_t transfer_values = std::size_t{1} << 20;

inline void write_reals(DeviceArray& to, std::size_t offset, std::span<const double> values,
                        const Shape& shape) {
  for (std::size_t first = 0; first < values.size(); first += transfer_values) {
    const Bytes bytes =
        pack_reals(values.subspan(first, std::min(transfer_values, values.size() - first)), shape.precision);
    to.write((offset + first) * shape.real_bytes, bytes.data(), bytes.size());
  }
}

inline void read_reals(const DeviceArray& from, std::size_t offset, std::span<double> values,
                       const Shape& shape) {
  if (shape.precision == Precision::f64)
    return from.read(offset * sizeof(double), values.data(), values.size_bytes());
  std::vector<float> part;
  for (std::size_t first = 0; first < values.size(); first += transfer_values) {
    part.resize(std::min(transfer_values, values.size() - first));
    from.read((offset + first) * sizeof(float), part.data(), part.size() * sizeof(float));
    std::ranges::copy(part, &values[first]);
  }
}

}  // namespace dgwave::cuda
