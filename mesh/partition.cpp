#include "mesh/partition.hpp"

#include <metis.h>

#include <array>
#include <limits>

#include "core/error.hpp"
#include "mesh/mortars.hpp"

namespace dgwave {

namespace {

std::vector<int> divide(const Mesh& mesh, int parts, const std::vector<int>& costs, int kinds) {
  std::vector<int> owners(mesh.size());
  // METIS prints complaints about graphs with hardly more vertices than parts. Runs of cells are compact too.
  if (mesh.size() < std::size_t{16} * parts) {
    for (std::size_t cell = 0; cell < mesh.size(); ++cell)
      owners[cell] = static_cast<int>(cell * parts / mesh.size());
    return owners;
  }
  const std::size_t faces = face_count(mesh.has_hexahedra() ? CellShape::hex : CellShape::simplex, 3);
  if (faces * mesh.size() > std::numeric_limits<idx_t>::max())
    refuse("mesh", "this METIS cannot divide more than {} elements.",
           std::numeric_limits<idx_t>::max() / faces);
  std::vector<idx_t> starts{0};
  std::vector<idx_t> adjacent;
  for (std::size_t face = 0; face < mesh.neighbours.size(); ++face) {
    // METIS needs each edge from both ends, so a mortar counts with one piece.
    if (mesh.neighbours[face] != no_index && mesh.neighbours[mesh.neighbours[face]] == face)
      adjacent.push_back(static_cast<idx_t>(cell_of(mesh.neighbours[face])));
    if (face_of(face) == face_slots - 1) starts.push_back(static_cast<idx_t>(adjacent.size()));
  }
  auto cells = static_cast<idx_t>(mesh.size());
  idx_t constraints = kinds;
  idx_t count = parts;
  idx_t cut = 0;
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  // The largest part sets the pace: within 1% of the mean, or 3% for several kinds.
  options[METIS_OPTION_UFACTOR] = kinds == 1 ? 10 : 30;
  std::vector<idx_t> found(mesh.size()), weights(costs.begin(), costs.end());
  const int status = METIS_PartGraphKway(&cells, &constraints, starts.data(), adjacent.data(),
                                         weights.empty() ? nullptr : weights.data(), nullptr, nullptr, &count,
                                         nullptr, nullptr, options.data(), &cut, found.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) fail("METIS could not divide the mesh into {} parts", parts);
  std::copy(found.begin(), found.end(), owners.begin());
  return owners;
}

}  // namespace

std::vector<int> partition(const Mesh& mesh, int parts, const std::vector<int>& costs, int kinds) {
  std::vector<int> owners = divide(mesh, parts, costs, kinds);
  const std::vector<Index> siblings = sibling_groups(mesh);
  for (std::size_t cell = 0; cell < siblings.size(); ++cell) owners[cell] = owners[siblings[cell]];
  return owners;
}

}  // namespace dgwave
