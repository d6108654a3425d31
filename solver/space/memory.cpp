// The part of the operator that belongs to media with memory.
#include "solver/space/operator.hpp"

namespace dgwave {

MediumMemory assemble_memory(const Space& space) {
  MediumMemory memory;
  std::map<std::vector<double>, std::uint32_t> known;
  std::vector<int> poles(space.model.materials.size());
  const auto row_of = [&](Index material, const Medium& medium) {
    std::vector<double> rows = space.fits.memory_rows(material, medium, space.scales.time());
    std::uint32_t row = 0;
#pragma omp critical
    {
      poles[material] = static_cast<int>(rows.size()) / memory_row_values - 1;
      const auto [entry, added] = known.try_emplace(rows, memory.table.size() / memory_row_values);
      if (added) memory.table.insert(memory.table.end(), rows.begin(), rows.end());
      row = entry->second;
    }
    return row;
  };

  std::vector<std::uint32_t> uniform(poles.size()), graded;
  for (Index material = 0; material < uniform.size(); ++material) {
    if (space.fits.has_memory(material)) uniform[material] = row_of(material, space.media.rows()[material]);
  }
  for (const Index cell : space.media.special_cells()) {
    if (space.media.is_graded(cell) && space.fits.has_memory(space.assignment.material(cell)))
      graded.push_back(cell);
  }
  std::vector<std::vector<std::uint32_t>> rows(graded.size());
  with_materials(space.model, graded.size(), [&](std::size_t i, const std::vector<Material>& materials) {
    const Index cell = graded[i];
    bool lossy = false;
    for (const Medium& medium : space.media_at_points(materials, cell)) {
      rows[i].push_back(row_of(space.assignment.material(cell), medium));
      lossy = lossy || medium.damping > 0 || medium.loss.acts();
    }
    if (std::ranges::count(rows[i], rows[i].front()) == std::ssize(rows[i])) rows[i].resize(1);
    if (!lossy) rows[i].clear();
  });
  for (std::uint32_t cell = 0, next = 0; cell < space.mesh.size(); ++cell) {
    const Index material = space.assignment.material(cell);
    if (!space.fits.has_memory(material)) continue;
    const std::span own =
        space.media.is_graded(cell) ? std::span(rows[next++]) : std::span(&uniform[material], 1);
    if (!own.empty()) memory.add(cell, space.shape(cell), poles[material], own);
  }
  return memory;
}

}  // namespace dgwave
