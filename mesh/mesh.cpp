#include "mesh/mesh.hpp"

#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "mesh/geometry.hpp"
#include "mesh/hexahedra.hpp"
#include "mesh/mortars.hpp"
#include "mesh/ordering.hpp"

namespace dgwave {
namespace {

struct Keyed {
  Corners corners;
  Index number;
};

/// Calls `visit` with each set of items that have the same corners, by ascending number within it.
/// `corners_of` gives no_index throughout for a number that is not in use. Takes linear time.
template <class CornersOf, class Visit>
void for_each_coincident(std::size_t count, std::size_t vertices, const CornersOf& corners_of,
                         const Visit& visit) {
  std::vector<std::size_t> ends(vertices + 1);
  for (Index i = 0; i < count; ++i) {
    if (const Index first = corners_of(i)[0]; first != no_index) ++ends[first + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Index> by_first_vertex(ends.back());
  for (Index i = 0; i < count; ++i) {
    if (const Index first = corners_of(i)[0]; first != no_index) by_first_vertex[ends[first]++] = i;
  }
  std::vector<Keyed> bucket;
  for (std::size_t vertex = 0, at = 0; vertex < vertices; ++vertex) {
    bucket.clear();
    for (; at < ends[vertex]; ++at) bucket.push_back({corners_of(by_first_vertex[at]), by_first_vertex[at]});
    std::sort(bucket.begin(), bucket.end(), [](const Keyed& a, const Keyed& b) {
      return std::tie(a.corners, a.number) < std::tie(b.corners, b.number);
    });
    for (auto first = bucket.begin(), last = first; first != bucket.end(); first = last) {
      while (last != bucket.end() && last->corners == first->corners) ++last;
      visit(std::span<const Keyed>(first, last));
    }
  }
}

/// Finds or makes the label for a union of groups.
class LabelUnion {
 public:
  explicit LabelUnion(Grouping& groups) : labels_(groups.labels) {}

  Index operator()(Index a, Index b) {
    if (a == 0 || a == b) return b;
    const auto [entry, added] = known_.try_emplace({a, b}, labels_.size());
    if (added) {
      std::vector<int> both;
      std::set_union(labels_[a].begin(), labels_[a].end(), labels_[b].begin(), labels_[b].end(),
                     std::back_inserter(both));
      labels_.push_back(std::move(both));
    }
    return entry->second;
  }

 private:
  std::vector<std::vector<int>>& labels_;
  std::map<std::pair<Index, Index>, Index> known_;
};

void keep_cells(Mesh& mesh, const std::vector<Index>& order) {
  mesh.cells = gather(mesh.cells, order);
  mesh.cell_numbers = gather(mesh.cell_numbers, order);
  mesh.cell_labels = gather(mesh.cell_labels, order);
  mesh.curvature.places = gather(mesh.curvature.places, order);
}

void sort_corners(Mesh& mesh, std::size_t cell) {
  if (mesh.shape(cell) == CellShape::hex) return align_hexahedron(mesh, cell);
  const Corners given = mesh.cells[cell];
  Corners& corners = mesh.cells[cell];
  std::sort(corners.begin(), corners.begin() + 4);
  if (!mesh.is_curved(cell)) return;
  const Lattice& lattice = geometry_lattice(CellShape::simplex, mesh.dim, mesh.curvature.order);
  std::array order{0, 1, 2, 3};
  std::sort(order.begin(), order.end(), [&](int a, int b) { return given[a] < given[b]; });
  Point* offsets = mesh.curvature.of(cell);
  const std::vector<Point> before(offsets, offsets + lattice.size());
  for (std::size_t i = 0; i < lattice.size(); ++i) {
    const Lattice::Node& node = lattice.nodes()[i];
    offsets[lattice.number_of({node[order[0]], node[order[1]], node[order[2]], node[order[3]]})] = before[i];
  }
}

/// Also takes their bulges into the mesh's bounds.
void refuse_folded_cells(Mesh& mesh) {
  const int order = mesh.curvature.order;
  const auto sampler_of = [&](CellShape shape, int lattice_order) {
    return CellSampler(mesh, shape, Lattice(shape, mesh.dim, lattice_order).points());
  };
  const int fine = mesh.dim == 2 ? 4 * order : order + 4;
  const std::array samplers{sampler_of(CellShape::simplex, fine), sampler_of(CellShape::hex, fine),
                            sampler_of(CellShape::hex, 2)};
  for (const Index cell : cells_where(mesh, [&](std::size_t each) { return is_uneven(mesh, each); })) {
    const bool hex = mesh.shape(cell) == CellShape::hex;
    const CellSampler& sampler = samplers[!hex ? 0 : mesh.is_curved(cell) ? 1 : 2];
    const CellGeometry centre = cell_geometry(mesh, cell);
    for (std::size_t i = 0; i < sampler.size(); ++i) {
      const CellGeometry here = sampler.geometry(cell, i);
      if (here.right_handed != centre.right_handed || !(here.measure > 1e-9 * centre.measure))
        refuse_fold(mesh, cell, sampler.position(cell, i));
      if (mesh.is_curved(cell)) mesh.bounds.include(sampler.position(cell, i));
    }
  }
}

/// MSH 2.2 repeats a cell for each group that it is in.
void merge_repeated_cells(Mesh& mesh) {
  LabelUnion unite(mesh.groups);
  std::vector<Index> kept;
  for_each_coincident(
      mesh.size(), mesh.vertices.size(),
      [&](Index cell) {
        return mesh.shape(cell) == CellShape::hex ? ascending(mesh.cells[cell]) : mesh.cells[cell];
      },
      [&](std::span<const Keyed> same) {
        kept.push_back(same.front().number);
        Index& label = mesh.cell_labels[kept.back()];
        for (const Keyed& repeat : same) label = unite(label, mesh.cell_labels[repeat.number]);
      });
  keep_cells(mesh, kept);
}

void measure_bounds(Mesh& mesh) {
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    for (const Index vertex : mesh.vertices_of(cell)) {
      const Point& corner = mesh.vertices[vertex];
      if (!std::isfinite(dot(corner, corner))) {
        refuse("mesh",
               "element {} has a corner at {}, which is not a usable position. Mesh the geometry again.",
               mesh.cell_numbers[cell], format_point(corner, mesh.dim));
      }
      mesh.bounds.include(corner);
    }
  }
  if (mesh.dim == 3) return;
  if (mesh.bounds.extent()[2] > 1e-9 * norm(mesh.bounds.extent())) {
    refuse("mesh",
           "the mesh has no volume elements (tetrahedra), and its triangles do not lie in a plane of "
           "constant z, as "
           "those of a 2D mesh must. Once a model has a physical group, Gmsh saves only elements that are in "
           "one: "
           "add a Physical Volume, and mesh in 3D (gmsh -3).");
  }
  for (Point& vertex : mesh.vertices) vertex[2] = 0;
  for (Point& offset : mesh.curvature.offsets) offset[2] = 0;
  mesh.bounds.min[2] = mesh.bounds.max[2] = 0;
}

void refuse_flat_cells(const Mesh& mesh) {
  const std::vector<Index> flat = cells_where(mesh, [&](std::size_t cell) {
    const double edge = mean_edge(mesh, cell);
    return cell_geometry(mesh, cell).measure <= 1e-12 * edge * edge * (mesh.dim == 3 ? edge : 1);
  });
  if (flat.empty()) return;
  refuse("mesh",
         "{} is flat: its {} is {:.3g}, with edges of {:.3g} m. Repair the geometry there and mesh again.",
         describe_cell(mesh, flat[0]), mesh.dim == 3 ? "volume" : "area",
         cell_geometry(mesh, flat[0]).measure, mean_edge(mesh, flat[0]));
}

void connect(Mesh& mesh, const RawMesh& raw) {
  const std::size_t slots = face_slots * mesh.size();
  mesh.neighbours.assign(slots, no_index);
  mesh.face_labels.assign(slots, 0);
  const auto corners_of = [&](Index number) {
    if (number >= slots) return ascending(raw.faces[number - slots]);
    if (face_of(number) >= mesh.face_count(cell_of(number))) return corners_from({});
    const Corners corners = mesh.face_corners(number);
    return mesh.shape(cell_of(number)) == CellShape::hex ? ascending(corners) : corners;
  };
  LabelUnion unite(mesh.groups);
  const bool has_sides = mesh.dim == 3 && !groups_called(model_walls_group, mesh.groups.surfaces).empty();
  const auto label_facing = [&](Index link, std::span<const Keyed> listed) {
    Index label = 0;
    for (const Keyed& face : listed) {
      if (dot(normal_of(mesh.vertices, raw.faces[face.number - slots]), inward_at(mesh, link)) > 0)
        label = unite(label, raw.face_labels[face.number - slots]);
    }
    return label;
  };
  std::vector<Index> strays;
  for_each_coincident(
      slots + raw.faces.size(), mesh.vertices.size(), corners_of, [&](std::span<const Keyed> same) {
        std::size_t sides = 0;
        Index label = 0;
        for (const Keyed& face : same) {
          if (face.number < slots) ++sides;
          if (face.number >= slots) label = unite(label, raw.face_labels[face.number - slots]);
        }
        if (sides == 0) strays.push_back(same[0].corners[0]);
        if (sides > 2) {
          refuse("mesh",
                 "the mesh is tangled: {} elements share one face, among them {}. Mesh the geometry again.",
                 sides, describe_cell(mesh, cell_of(same[0].number)));
        }
        for (std::size_t side = 0; side < sides; ++side) {
          const Index own = has_sides ? label_facing(same[side].number, same.subspan(sides)) : 0;
          mesh.face_labels[same[side].number] = own != 0 ? own : label;
          if (sides == 2) mesh.neighbours[same[side].number] = same[1 - side].number;
        }
      });
  if (!strays.empty()) {
    refuse("mesh",
           "{} {} in physical groups are not faces of any element; one has a corner at {}. Embed the {} in "
           "the {} "
           "(BooleanFragments does), or remove its group.",
           strays.size(),
           mesh.dim == 2          ? "lines"
           : mesh.has_hexahedra() ? "facets"
                                  : "triangles",
           format_point(mesh.vertices[strays.front()], mesh.dim), mesh.dim == 3 ? "surface" : "curve",
           mesh.dim == 3 ? "volume" : "surface");
  }
  for (const auto& [whole, pieces] : join_mortars(mesh)) {
    Index& label = mesh.face_labels[whole];
    const Index first = mesh.face_labels[pieces.front()];
    for (const Index piece : pieces) {
      if (mesh.groups.labels[mesh.face_labels[piece]] != mesh.groups.labels[first])
        refuse("mesh", "a group covers only part of a face of {}. Split that element where the group ends.",
               describe_cell(mesh, cell_of(whole)));
    }
    if (has_sides && label != 0 && first != 0) continue;
    if (first != 0) label = unite(label, first);
    for (const Index piece : pieces) mesh.face_labels[piece] = label;
  }
}

/// Files mix orientations, so an inverted cell shows only by lying on the same side of a face as its
/// neighbour.
void refuse_tangles(const Mesh& mesh) {
  std::vector<std::uint8_t> right_handed(mesh.size()), folds(mesh.size());
  for_cells(mesh,
            [&](std::size_t cell) { right_handed[cell] = cell_geometry(mesh, cell).right_handed ? 1 : 0; });
  const auto side = [&](std::size_t face) { return (right_handed[cell_of(face)] != 0) == (face % 2 == 0); };
  const auto is_folded = [&](Index face, Index beyond) {
    if (mesh.shape(cell_of(face)) == CellShape::simplex && mesh.shape(cell_of(beyond)) == CellShape::simplex)
      return side(face) == side(beyond);
    return dot(inward_at(mesh, face), inward_at(mesh, beyond)) > 0;
  };
  for_cells(mesh, [&](std::size_t cell) {
    for (const Index face : mesh.faces_of(cell)) {
      if (mesh.neighbours[face] != no_index && is_folded(face, mesh.neighbours[face])) ++folds[cell];
    }
  });
  if (const auto worst = std::ranges::max_element(folds); worst != folds.end() && *worst > 0) {
    refuse("mesh", "the mesh is tangled: {} is folded over a neighbour. Mesh the geometry again.",
           describe_cell(mesh, worst - folds.begin()));
  }
}

void sort_by_keys(Mesh& mesh, const std::vector<Index>& keys) {
  if (std::is_sorted(keys.begin(), keys.end())) return;
  std::vector<Index> order(mesh.size()), places(mesh.size()), faces(face_slots * mesh.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return keys[a] < keys[b]; });
  for (Index cell = 0; cell < order.size(); ++cell) places[order[cell]] = cell;
  for (Index face = 0; face < faces.size(); ++face)
    faces[face] = link_to(order[cell_of(face)], face_of(face));
  keep_cells(mesh, order);
  mesh.face_labels = gather(mesh.face_labels, faces);
  mesh.neighbours = gather(mesh.neighbours, faces);
  for (Index& beyond : mesh.neighbours)
    beyond = beyond == no_index ? no_index : link_to(places[cell_of(beyond)], face_of(beyond));
  mesh.distribution = mesh.distribution.of_cells(order);
}

}  // namespace

std::vector<int> groups_called(const std::string& name, const std::vector<Group>& groups) {
  std::array<std::vector<int>, 3> found;
  const std::string lower = lower_case(name);
  const std::optional<double> number = parse_number(name);
  for (const Group& group : groups) {
    if (group.name == name) found[0].push_back(group.number);
    if (number == group.number) found[1].push_back(group.number);
    if (group.name.size() == name.size() && lower_case(group.name) == lower) found[2].push_back(group.number);
  }
  return !found[0].empty() ? found[0] : !found[1].empty() ? found[1] : found[2];
}

void drop_unused_vertices(RawMesh& raw) {
  std::vector<Index> numbers(raw.vertices.size(), no_index);
  for (const std::vector<Corners>* elements : {&raw.cells, &raw.faces}) {
    for (const Corners& corners : *elements) {
      for (int i = 0; i < size_of(corners); ++i) numbers[corners[i]] = 0;
    }
  }
  Index count = 0;
  for (std::size_t vertex = 0; vertex < numbers.size(); ++vertex) {
    if (numbers[vertex] != no_index) raw.vertices[numbers[vertex] = count++] = raw.vertices[vertex];
  }
  raw.vertices.resize(count);
  renumber_corners(raw, [&](Index vertex) { return numbers[vertex]; });
}

Mesh build_mesh(RawMesh raw) {
  if (raw.cells.size() > max_cells)
    refuse("mesh", "the mesh has {} elements; the limit is {}.", raw.cells.size(), max_cells);
  Mesh mesh;
  mesh.dim = raw.dim;
  mesh.vertices = std::move(raw.vertices);
  mesh.cells = std::move(raw.cells);
  mesh.cell_numbers = std::move(raw.cell_numbers);
  mesh.cell_labels = std::move(raw.cell_labels);
  mesh.groups = std::move(raw.groups);
  mesh.curvature = std::move(raw.curvature);
  measure_bounds(mesh);
  for_cells(mesh, [&](std::size_t cell) { sort_corners(mesh, cell); });
  refuse_folded_cells(mesh);
  refuse_flat_cells(mesh);
  merge_repeated_cells(mesh);
  std::vector<Point> centres(mesh.size());
  for_cells(mesh, [&](std::size_t cell) { centres[cell] = cell_centre(mesh, cell); });
  keep_cells(mesh, spatial_order(std::exchange(centres, {})));
  connect(mesh, raw);
  refuse_tangles(mesh);
  return mesh;
}

RawMesh raw_mesh_of(const Mesh& mesh) {
  RawMesh raw{mesh.dim, mesh.vertices, mesh.cells,    mesh.cell_numbers, mesh.cell_labels, {},
              {},       mesh.groups,   mesh.curvature};
  for (std::size_t face = 0; face < mesh.face_labels.size(); ++face) {
    if (mesh.face_labels[face] == 0) continue;
    const Corners corners = mesh.face_corners(face);
    const bool faces_away =
        mesh.has_two_labels(face) && dot(normal_of(mesh.vertices, corners), inward_at(mesh, face)) < 0;
    raw.faces.push_back(faces_away ? flipped(corners) : corners);
    raw.face_labels.push_back(mesh.face_labels[face]);
  }
  return raw;
}

void sort_by_numbers(Mesh& mesh) { sort_by_keys(mesh, mesh.distribution.numbers); }

void sort_cells(Mesh& mesh, const std::vector<Index>& classes) {
  Distribution& distribution = mesh.distribution;
  if (distribution.is_whole()) return sort_by_keys(mesh, classes);
  const std::vector<std::size_t> numbers =
      distribution.sums_before(std::vector<std::size_t>(mesh.size(), 1), classes);
  distribution.numbers.assign(numbers.begin(), numbers.end());
  sort_by_numbers(mesh);
}

std::vector<Index> faces_in(const Mesh& mesh, const std::vector<int>& groups) {
  const std::vector<bool> wanted = transformed(mesh.groups.labels, [&](const std::vector<int>& label) {
    return std::ranges::find_first_of(label, groups) != label.end();
  });
  return numbers_where<Index>(mesh.face_labels.size(),
                              [&](Index face) { return wanted[mesh.face_labels[face]]; });
}

}  // namespace dgwave
