// The elements whose medium has memory; see kernels/physics/memory.hpp.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <algorithm>
#include "kernels/physics/memory.hpp"
#include "kernels/problem/shape.hpp"

namespace dgwave {

struct MediumMemory {
  std::vector<std::uint32_t> elements;  // ascending
  std::vector<MemoryRecord> records;    // of those
  std::vector<std::uint32_t> site_rows;
  std::vector<double> table;  // [row][memory_row_values]

  [[nodiscard]] static std::size_t values_of(const MemoryRecord& record, const Shape& shape) {
    return std::size_t{1} * record.poles * shape.forces * record.sites;
  }
  /// One for the element, or one for each site.
  [[nodiscard]] std::span<const std::uint32_t> rows_of(const MemoryRecord& record) const {
    return record.varies ? std::span(site_rows).subspan(record.row, record.sites) : std::span(&record.row, 1);
  }

  void add(std::uint32_t element, const Shape& shape, int poles, std::span<const std::uint32_t> rows) {
    const bool varies = rows.size() > 1;
    elements.push_back(element);
    records.push_back({records.empty() ? 0 : records.back().first + values_of(records.back(), shape),
                       varies ? static_cast<unsigned>(site_rows.size()) : rows.front(),
                       static_cast<unsigned short>(varies ? rows.size() : shape.nodes),
                       static_cast<unsigned char>(poles), varies});
    if (varies) site_rows.insert(site_rows.end(), rows.begin(), rows.end());
  }

  /// Adds what an element of `other` has, if anything. The tables must be the same.
  void add_copy(std::uint32_t element, const Shape& shape, const MediumMemory& other,
                std::uint32_t original) {
    const auto found = std::ranges::lower_bound(other.elements, original);
    if (found == other.elements.end() || *found != original) return;
    const MemoryRecord& record = other.records[found - other.elements.begin()];
    add(element, shape, record.poles, other.rows_of(record));
  }
};

}  // namespace dgwave
