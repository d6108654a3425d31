#include "mesh/extrusion.hpp"

#include <algorithm>
#include <set>

#include "mesh/lattice.hpp"
#include "mesh/parts.hpp"

namespace dgwave {
namespace {

/// Extrudes one side.
class Extruder {
 public:
  Extruder(RawMesh& mesh, const Bounds& bounds, int side, const std::vector<double>& thicknesses)
      : mesh_(mesh), axis_(side / 2), slabs_(thicknesses.size()), ranks_(mesh.vertices.size(), no_index) {
    std::vector<Point> base;
    for (std::size_t vertex = 0; vertex < ranks_.size(); ++vertex) {
      if (!lies_on_side(bounds, side, mesh.vertices[vertex])) continue;
      ranks_[vertex] = static_cast<Index>(base.size());
      base.push_back(mesh.vertices[vertex]);
    }
    count_ = base.size();
    double plane = bounds.side(side);
    for (const double thickness : thicknesses) {
      plane += side % 2 == 0 ? -thickness : thickness;
      for (const Point& point : base) mesh.vertices.emplace_back(point)[axis_] = plane;
    }
  }

  void add_cells() {
    for (std::size_t cell = 0, cells = mesh_.cells.size(); cell < cells; ++cell) {
      if (shape_of(mesh_.cells[cell], mesh_.dim) == CellShape::hex) {
        add_hexahedra(cell);
        continue;
      }
      const Corners base = part_on_side(mesh_.cells[cell]);
      if (size_of(base) != mesh_.dim) continue;
      for (int without = 0; without < mesh_.dim; ++without) {
        Corners ridge = base;
        ridge[without] = no_index;
        ridges_.insert(part_on_side(ridge));
      }
      for_simplices(base, [&](const Corners& corners, int step) {
        add_cell(corners, cell);
        if (mesh_.curvature.places.empty()) return;
        bend_like(cell, CellShape::simplex, [&](const Lattice::Node& node) {
          const Corners& given = mesh_.cells[cell];
          Lattice::Node on_base{};
          for (int corner = 0; corner <= mesh_.dim; ++corner)
            on_base[std::ranges::find(given, base[(step + corner) % mesh_.dim]) - given.begin()] +=
                node[corner];
          return on_base;
        });
      });
    }
  }

  void add_faces() {
    for (std::size_t face = 0, faces = mesh_.faces.size(); face < faces; ++face) {
      const Corners base = part_on_side(mesh_.faces[face]);
      const int size = size_of(base);
      if (size == size_of(mesh_.faces[face])) {
        mesh_.faces[face] = base;
        for (int i = 0; i < size; ++i) mesh_.faces[face][i] = copy_of(base[i], slabs_);
        continue;
      }
      for (std::size_t slab = 0; slab < slabs_ && hex_ridges_.contains(base); ++slab) {
        Corners& corners = mesh_.faces.emplace_back(corners_from({}));
        for (int i = 0; i < 2 * size; ++i) corners[i] = copy_of(base[i % size], slab + i / size);
        mesh_.face_labels.push_back(mesh_.face_labels[face]);
      }
      if (ridges_.contains(base)) {
        for_simplices(base, [&](const Corners& corners, int /*step*/) {
          mesh_.faces.push_back(corners);
          mesh_.face_labels.push_back(mesh_.face_labels[face]);
        });
      }
    }
  }

 private:
  void add_cell(const Corners& corners, std::size_t model) {
    mesh_.cells.push_back(corners);
    mesh_.cell_numbers.push_back(0);
    mesh_.cell_labels.push_back(mesh_.cell_labels[model]);
  }

  /// Those beyond a hexahedron's face on the side, if it has one. They keep its numbering.
  void add_hexahedra(std::size_t cell) {
    const Corners given = mesh_.cells[cell];
    const std::vector<std::vector<int>>& faces = topology_of(CellShape::hex, mesh_.dim).faces;
    const auto part_of = [&](const std::vector<int>& face) {
      Corners corners = corners_from({});
      for (const int corner : face) corners[corner] = given[corner];
      return part_on_side(corners);
    };
    const auto base = std::ranges::find_if(
        faces, [&](const std::vector<int>& face) { return size_of(part_of(face)) == std::ssize(face); });
    if (base == faces.end()) return;
    for (const std::vector<int>& face : faces) {
      if (size_of(part_of(face)) == mesh_.dim - 1) hex_ridges_.insert(part_of(face));
    }
    const int face = static_cast<int>(base - faces.begin()), across = 1 << (mesh_.dim - 1 - face / 2);
    for (std::size_t slab = 0; slab < slabs_; ++slab) {
      Corners corners = given;
      for (const int corner : *base) {
        corners[corner ^ across] = copy_of(given[corner], slab);
        corners[corner] = copy_of(given[corner], slab + 1);
      }
      add_cell(corners, cell);
      if (mesh_.curvature.places.empty()) continue;
      bend_like(cell, CellShape::hex, [&](Lattice::Node node) {
        node[1 + face / 2] = face % 2 * mesh_.curvature.order;
        return node;
      });
    }
  }

  /// Ascending.
  [[nodiscard]] Corners part_on_side(Corners corners) const {
    for (Index& vertex : corners)
      vertex = vertex != no_index && ranks_[vertex] != no_index ? vertex : no_index;
    std::ranges::sort(corners);
    return corners;
  }

  [[nodiscard]] Index copy_of(Index vertex, std::size_t plane) const {
    return plane == 0 ? vertex : static_cast<Index>(ranks_.size() + (plane - 1) * count_ + ranks_[vertex]);
  }

  /// Calls `visit(corners, step)`. A prism's simplex number `step` has the base's corners from that one on in
  /// the inner plane, and then those up to it in the outer one. As corners ascend, neighbours agree.
  template <class Visit>
  void for_simplices(const Corners& base, const Visit& visit) const {
    const int size = size_of(base);
    for (std::size_t slab = 0; slab < slabs_; ++slab) {
      for (int step = 0; step < size; ++step) {
        Corners corners = corners_from({});
        for (int i = 0; i <= size; ++i)
          corners[i] = copy_of(base[(step + i) % size], slab + (step + i) / size);
        visit(corners, step);
      }
    }
  }

  /// Gives the newest cell the bend of a cell's face on the side. `on_base` finds the node there for each of
  /// its own.
  template <class OnBase>
  void bend_like(std::size_t cell, CellShape shape, const OnBase& on_base) {
    Curvature& curvature = mesh_.curvature;
    const Lattice& lattice = geometry_lattice(shape, mesh_.dim, curvature.order);
    std::vector<Point> offsets;
    for (std::size_t i = 0; i < lattice.size() && curvature.places[cell] != no_index; ++i)
      offsets.emplace_back(curvature.of(cell)[lattice.number_of(on_base(lattice.nodes()[i]))])[axis_] = 0;
    curvature.append(std::move(offsets));
  }

  RawMesh& mesh_;
  int axis_;
  std::size_t slabs_, count_ = 0;
  std::vector<Index> ranks_;               // [vertex]: among those on the side, or no_index
  std::set<Corners> ridges_, hex_ridges_;  // of simplices' and hexahedra's faces on the side
};

}  // namespace

bool lies_on_side(const Bounds& bounds, int side, const Point& point) {
  return std::abs(point[side / 2] - bounds.side(side)) <= 1e-6 * bounds.extent()[side / 2];
}

Mesh extruded(const Mesh& mesh, const SlabThicknesses& slabs) {
  RawMesh raw = raw_mesh_of(mesh);
  for (int side = 0; side < 6; ++side) {
    if (slabs[side].empty()) continue;
    Extruder extruder(raw, mesh.bounds, side, slabs[side]);
    extruder.add_cells();
    extruder.add_faces();
  }
  Mesh larger = build_mesh(std::move(raw));
  larger.bounds = mesh.bounds;
  if (!mesh.distribution.is_whole()) distribute(larger, mesh.tiling, *mesh.distribution.world);
  return larger;
}

}  // namespace dgwave
