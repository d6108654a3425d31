#include "mesh/gmsh_assembly.hpp"

#include <gmsh.h>

#include <set>

#include "mesh/gmsh_elements.hpp"

namespace dgwave {
namespace {

double mass_of(const std::pair<int, int>& entity) {
  double mass = 0;
  gmsh::model::occ::getMass(entity.first, std::abs(entity.second), mass);
  return mass;
}

/// As of a plate.
double thickness_of(const std::pair<int, int>& solid) {
  gmsh::vectorpair faces;
  gmsh::model::getBoundary({solid}, faces);
  double area = 0;
  for (const auto& face : faces) area += mass_of(face);
  return 2 * mass_of(solid) / area;
}

}  // namespace

std::map<int, int> fuse_solids(const MeshFile& file) {
  const gmsh::vectorpair solids = entities(3);
  if (solids.size() < 2) return {};
  gmsh::option::setNumber("Geometry.ToleranceBoolean",
                          file.tolerance.value_or(file.size.value_or(0) / 1000) / file.scale);
  gmsh::vectorpair pieces;
  std::vector<gmsh::vectorpair> of_each;
  gmsh::model::occ::fragment(solids, {}, pieces, of_each);
  gmsh::model::occ::synchronize();

  // A piece is an overlap if it is a thin skin of two or more solids. A coating is not, nor all of a thin
  // inclusion.
  constexpr double skin = 0.02;
  std::map<int, int> overlaps;
  std::set<int> kept;
  std::map<int, int> owners;
  for (const gmsh::vectorpair& own : of_each) {
    if (own.empty()) continue;
    const std::pair<int, int> body = own.size() == 1 ? own.front() : std::ranges::max(own, {}, mass_of);
    for (const auto& piece : own) {
      if (piece == body || thickness_of(piece) > skin * thickness_of(body)) kept.insert(piece.second);
      ++owners[piece.second];
      overlaps.emplace(piece.second, body.second);
    }
  }
  std::erase_if(overlaps,
                [&](const auto& entry) { return owners[entry.first] < 2 || kept.contains(entry.first); });
  return overlaps;
}

void join_overlaps(const std::map<int, int>& overlaps, RawMesh& mesh) {
  if (overlaps.empty()) return;
  const auto number_of = [&](Index label) { return mesh.groups.labels[label].front(); };
  std::map<int, Index> labels;
  for (const Index label : mesh.cell_labels) labels[number_of(label)] = label;
  for (Index& label : mesh.cell_labels) {
    if (const auto found = overlaps.find(number_of(label)); found != overlaps.end())
      label = labels.at(found->second);
  }
  std::erase_if(mesh.groups.regions, [&](const Group& region) { return overlaps.contains(region.number); });
}

}  // namespace dgwave
