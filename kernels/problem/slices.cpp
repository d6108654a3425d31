#include "kernels/problem/slices.hpp"

namespace dgwave {

std::vector<Slice> slices_of(const Problem& problem, const std::vector<std::uint32_t>& elements,
                             const CubatureBatches& batches, std::size_t lanes) {
  if (elements.empty()) return {};
  const Operator& op = problem.op;
  std::vector<Slice> slices;
  const auto add = [&](Slice::Array array, std::size_t first, std::size_t count, std::size_t stride) {
    slices.push_back({first, static_cast<unsigned>(count), static_cast<unsigned short>(stride), array});
  };
  const auto add_fields = [&](std::size_t element, std::size_t count) {
    add(Slice::Array::fields, element / lanes * lanes * op.element_values() + element % lanes, count, lanes);
  };
  const auto wanted = [&](std::uint32_t element) {
    return std::binary_search(elements.begin(), elements.end(), element);
  };
  for (const std::uint32_t element : elements) add_fields(element, op.element_values());

  const std::size_t section = std::size_t{2} * op.shape.face_nodes;
  for (std::size_t wall = 0; wall < problem.walls.faces.size(); ++wall) {
    const WallFace& face = problem.walls.faces[wall];
    if (!wanted(cell_of(face.link))) continue;
    add_fields(problem.first_wall_ghost() + wall, op.trace_values());
    add(Slice::Array::walls, face.first_memory * section, face.sections * section, 1);
  }
  for (std::size_t i = 0; i < batches.elements.size(); ++i) {
    const std::size_t width = batches.elements.size() / batches.batches.size();
    if (wanted(batches.elements[i]) && batches.memory_slots(i / width) > 0) {
      add(Slice::Array::cubature, batches.batches[i / width].memory * width + i % width,
          batches.memory_slots(i / width), width);
    }
  }
  return slices;
}

}  // namespace dgwave
