#include "kernels/cubature/storage.hpp"

namespace dgwave {

std::size_t Storage::size(const StateArray& array) const {
  if (array.id == ArrayId::fields)
    return (problem_.stored_elements() + lanes_ - 1) / lanes_ * lanes_ * problem_.shape().element_values();
  return array.id == ArrayId::cubature_memory ? batches_.memory_values() : array.size(problem_);
}

Slice Storage::fields_of(std::size_t element, std::size_t count) const {
  return {element / lanes_ * lanes_ * problem_.shape().element_values() + element % lanes_,
          static_cast<unsigned>(count), static_cast<unsigned short>(lanes_), 0};
}

template <class Visit>
void Storage::for_slices(const StateArray& array, const Visit& visit) const {
  std::size_t first = 0, batch = 0;
  int lane = 0;
  array.for_entries(problem_, [&](std::uint32_t element, std::size_t count) {
    Slice slice{first, static_cast<unsigned>(count), 1, static_cast<unsigned short>(array.id)};
    if (array.id == ArrayId::fields) slice = fields_of(element, count);
    if (array.id == ArrayId::cubature_memory) {
      slice.first = batches_.batches[batch].memory * batches_.lanes() + lane;
      slice.stride = static_cast<unsigned short>(batches_.lanes());
      if (++lane == batches_.batches[batch].count) std::tie(batch, lane) = std::pair(batch + 1, 0);
    }
    first += count;
    visit(element, slice);
  });
}

std::vector<double> Storage::pack(const StateArray& array, std::span<const double> values) const {
  std::vector<double> packed(size(array));
  const double* from = values.data();
  for_slices(array, [&](std::uint32_t /*element*/, const Slice& slice) {
    for (std::size_t i = 0; i < slice.count; ++i) packed[slice.first + i * slice.stride] = *from++;
  });
  return packed;
}

void Storage::unpack(const StateArray& array, std::span<const double> packed,
                     std::span<double> values) const {
  double* to = values.data();
  for_slices(array, [&](std::uint32_t /*element*/, const Slice& slice) {
    for (std::size_t i = 0; i < slice.count; ++i) *to++ = packed[slice.first + i * slice.stride];
  });
}

std::vector<Slice> Storage::slices_of(const std::vector<std::uint32_t>& elements) const {
  if (elements.empty()) return {};
  std::vector<Slice> slices;
  for (const StateArray& array : state_arrays().first(stepped_arrays)) {
    for_slices(array, [&](std::uint32_t element, const Slice& slice) {
      if (slice.count > 0 && std::ranges::binary_search(elements, element)) slices.push_back(slice);
    });
  }
  // A wall's ghost follows from its memory.
  for (std::size_t wall = 0; wall < problem_.walls.faces.size(); ++wall) {
    if (std::ranges::binary_search(elements, cell_of(problem_.walls.faces[wall].link)))
      slices.push_back(fields_of(problem_.first_wall_ghost() + wall, problem_.shape().trace_values()));
  }
  return slices;
}

}  // namespace dgwave
