#include "kernels/problem/state.hpp"

#include <array>

#include "kernels/physics/ground_motion.hpp"

namespace dgwave {
namespace {

void field_entries(const Problem& problem, const EntryVisitor& visit) {
  for (std::uint32_t element = 0; element < problem.op.elements; ++element)
    visit(element, problem.type_of(element).shape.element_values());
}

void wall_entries(const Problem& problem, const EntryVisitor& visit) {
  const std::vector<WallFace>& faces = problem.walls.faces;
  for (std::size_t wall = 0; wall < faces.size();) {
    const std::uint32_t element = cell_of(faces[wall].link);
    std::size_t sections = 0;
    for (; wall < faces.size() && cell_of(faces[wall].link) == element; ++wall)
      sections += faces[wall].sections;
    visit(element, 2 * sections * problem.shape().forces * problem.type_of(element).shape.face_nodes);
  }
}

void cubature_entries(const Problem& problem, const EntryVisitor& visit) {
  for (const Block& block : problem.cubature_blocks()) {
    const int values = problem.layout_of(block).memory;
    for (const std::uint32_t element : block.elements) visit(element, values);
  }
}

void hex_entries(const Problem& problem, const EntryVisitor& visit) {
  for (const Block& block : problem.blocks) {
    if (!block.is_hex()) continue;
    const int values = hex_layout(problem.types[block.type].shape, block.hex).memory;
    for (const std::uint32_t element : block.elements) visit(element, values);
  }
}

void medium_entries(const Problem& problem, const EntryVisitor& visit) {
  const MediumMemory& memory = problem.memory;
  for (std::size_t i = 0; i < memory.elements.size(); ++i)
    visit(memory.elements[i], MediumMemory::values_of(memory.records[i], problem.shape()));
}

template <int Number>
void transform_entries(const Problem& problem, const EntryVisitor& visit) {
  const Transform& transform = problem.monitors.transforms[Number];
  for (const std::uint32_t element : transform.elements)
    visit(element, 2 * transform.frequencies * problem.type_of(element).shape.element_values());
}

void peak_entries(const Problem& problem, const EntryVisitor& visit) {
  const std::size_t maps = problem.monitors.peaks.weights.size() / problem.shape().fields;
  for (std::uint32_t element = 0; element < problem.op.elements && maps > 0; ++element)
    visit(element, 3 * maps * problem.type_of(element).shape.nodes);
}

template <bool OfPeaks>
void grid_entries(const Problem& problem, const EntryVisitor& visit) {
  const GridPoints& grid = problem.monitors.grid;
  const std::size_t fields = problem.shape().fields,
                    values = OfPeaks ? 3 * grid.weights.size() / fields : 2 * grid.frequencies * fields;
  for (std::size_t i = 0; i < grid.places.size() && values > 0; ++i)
    visit(grid.places.elements[i], values * grid.places.at(i).size() / problem.shape().dim);
}

void ground_entries(const Problem& problem, const EntryVisitor& visit) {
  const ElementVectors& places = problem.monitors.ground;
  for (std::size_t i = 0; i < places.size(); ++i)
    visit(places.elements[i], ground_values * places.at(i).size() / problem.shape().dim);
}

}  // namespace

std::span<const StateArray> state_arrays() {
  static constexpr std::array<StateArray, 11> all{
      {{ArrayId::fields, "solution", field_entries},
       {ArrayId::wall_memory, "wall_memory", wall_entries},
       {ArrayId::cubature_memory, "cubature_memory", cubature_entries, true},
       {ArrayId::hex_memory, "hex_memory", hex_entries, true},
       {ArrayId::medium_memory, "medium_memory", medium_entries},
       {ArrayId::spectra, "spectra", transform_entries<0>, false, true},
       {ArrayId::surface_spectra, "far_field", transform_entries<1>, false, true},
       {ArrayId::peaks, "peaks", peak_entries},
       {ArrayId::grid_spectra, "grid_spectra", grid_entries<false>, false, true},
       {ArrayId::grid_peaks, "grid_peaks", grid_entries<true>},
       {ArrayId::ground_motion, "ground_motion", ground_entries}}};
  return all;
}

std::size_t StateArray::size(const Problem& problem) const {
  std::size_t sum = 0;
  for_entries(problem, [&](std::uint32_t /*element*/, std::size_t values) { sum += values; });
  return sum;
}

}  // namespace dgwave
