#include "mesh/gmsh_elements.hpp"

#include <gmsh.h>

#include <set>
#include <unordered_map>

#include "core/error.hpp"
#include "mesh/geometry.hpp"
#include "mesh/splitting.hpp"

namespace dgwave {
namespace {

void refuse_other_elements(const MeshFile& file, int dim) {
  const std::vector<int> types = element_types(dim);
  for (const int number : types) {
    const GmshElementType type(number);
    if (type.must_split() && type.order > 1) {
      refuse(
          "mesh.file",
          "{} has prisms or pyramids of order {} ({}), and only straight ones can be split into tetrahedra. "
          "Mesh it with order 1, or without them.",
          file.path.string(), type.order, type.name);
    }
    if (type.order != GmshElementType(types[0]).order) {
      refuse("mesh.file", "{} mixes elements of different orders ({} and {}). Mesh it all with one.",
             file.path.string(), GmshElementType(types[0]).name, type.name);
    }
    if (type.order > max_geometry_order) {
      refuse("mesh.file", "{} has elements of order {} ({}); the limit is {}. Mesh it with a lower order.",
             file.path.string(), type.order, type.name, max_geometry_order);
    }
    if (!type.must_split() && type.nodes != node_count(type.shape(), dim, type.order)) {
      refuse("mesh.file", "{} has incomplete elements ({}). Mesh it with Mesh.SecondOrderIncomplete = 0.",
             file.path.string(), type.name);
    }
  }
}

int mesh_dimension(const MeshFile& file) {
  int dim = 3;
  while (dim > 0 && element_types(dim).empty()) --dim;
  if (dim < 3 && !entities(3).empty()) {
    refuse("mesh.file",
           "{} has no volume elements (tetrahedra), though its model has volumes. Once a model has a "
           "physical group, "
           "Gmsh saves only elements that are in one: add a Physical Volume, and mesh in 3D (gmsh -3).",
           file.path.string());
  }
  if (dim < 2) {
    refuse("mesh.file",
           "{} is {}: it has no triangles or tetrahedra. Once a model has a physical group, Gmsh saves only "
           "elements "
           "that are in one: add a Physical Surface or Physical Volume.",
           file.path.string(), dim == 1 ? "one-dimensional" : "empty");
  }
  refuse_other_elements(file, dim);
  return dim;
}

class Extractor {
 public:
  Extractor(int dim, double scale, Entities entities) : entities_(entities) {
    mesh_.dim = dim;
    for (const int type : element_types(dim))
      mesh_.curvature.stride = std::max<std::size_t>(mesh_.curvature.stride, GmshElementType(type).nodes);
    std::vector<std::size_t> tags;
    std::vector<double> coordinates;
    std::vector<double> unused;
    gmsh::model::mesh::getNodes(tags, coordinates, unused, -1, -1, false, false);
    std::vector<Index> order(tags.size());
    for (Index i = 0; i < order.size(); ++i) order[i] = i;
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return tags[a] < tags[b]; });
    for (const std::size_t i : order) {
      vertex_of_.emplace(tags[i], mesh_.vertices.size());
      mesh_.vertices.push_back(scale *
                               Point{coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]});
    }
  }

  RawMesh extract() {
    mesh_.groups.regions = copy_elements(mesh_.dim, mesh_.cells, mesh_.cell_labels);
    mesh_.groups.surfaces = copy_elements(mesh_.dim - 1, mesh_.faces, mesh_.face_labels);
    if (mesh_.curvature.order > 1) drop_unused_vertices(mesh_);
    if (mesh_.curvature.offsets.empty()) mesh_.curvature = {};
    return std::move(mesh_);
  }

 private:
  [[nodiscard]] std::vector<int> groups_of(int dim, int entity) const {
    std::vector<int> numbers;
    if (entities_ != Entities::are_groups) gmsh::model::getPhysicalGroupsForEntity(dim, entity, numbers);
    if (entities_ == Entities::are_groups && entity != 0) numbers.push_back(entity);
    std::set<int> unique;
    for (const int number : numbers) unique.insert(std::abs(number));  // the sign is an orientation
    return {unique.begin(), unique.end()};
  }

  void copy_type(int number, int entity, std::vector<Corners>& elements) {
    const GmshElementType type(number);
    std::vector<std::size_t> numbers;
    std::vector<std::size_t> nodes;
    gmsh::model::mesh::getElementsByType(number, numbers, nodes, entity);
    const bool cells = type.dim == mesh_.dim;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      Corners corners = corners_from({});
      for (int corner = 0; corner < type.corners; ++corner) {
        const bool renumbered = cells && type.shape() == CellShape::hex;
        corners[renumbered ? geometry_lattice(CellShape::hex, type.dim, 1).number_at(type.place_of(corner))
                           : corner] = vertex_of_.at(nodes[i * type.nodes + corner]);
      }
      if (type.must_split()) {
        splitter_.split_cell(corners, elements);
      } else if (cells) {
        elements.push_back(corners);
      } else {
        splitter_.split_face(corners, elements);
      }
      if (cells) mesh_.cell_numbers.resize(elements.size(), numbers[i]);
      if (cells && type.order > 1) measure_bend(type, corners, &nodes[i * type.nodes]);
    }
  }

  /// A cell whose nodes stray by no more than a file's rounding is straight.
  void measure_bend(const GmshElementType& type, const Corners& corners, const std::size_t* nodes) {
    Mesh straight;
    straight.dim = type.dim;
    straight.cells = {corners};
    const Point& origin = mesh_.vertices[corners[0]];
    double size = 0;
    for (int i = 0; i < type.corners; ++i) {
      straight.cells[0][i] = i;
      size = std::max(size, norm(straight.vertices.emplace_back(mesh_.vertices[corners[i]] - origin)));
    }
    const Lattice& lattice = geometry_lattice(type.shape(), type.dim, type.order);
    std::vector<Point> offsets(lattice.size());
    for (int node = type.corners; node < type.nodes; ++node) {
      const CellPoint place = type.place_of(node);
      const Point offset =
          mesh_.vertices[vertex_of_.at(nodes[node])] - origin - position_of(straight, 0, place);
      if (norm(offset) > 1e-8 * size + 4e-15 * norm(origin)) offsets[lattice.number_at(place)] = offset;
    }
    mesh_.curvature.order = type.order;
    mesh_.curvature.append(std::move(offsets));
  }

  std::vector<Group> copy_elements(int dim, std::vector<Corners>& elements, std::vector<Index>& labels) {
    std::set<int> used;
    for (const auto& entity : entities(dim)) {
      const std::vector<int> groups = groups_of(dim, entity.second);
      if (groups.empty() && (dim < mesh_.dim || entities_ == Entities::grouped_only)) continue;
      const std::size_t before = elements.size();
      for (const int number : element_types(dim, entity.second)) copy_type(number, entity.second, elements);
      if (elements.size() == before) continue;
      used.insert(groups.begin(), groups.end());
      if (!groups.empty()) mesh_.groups.labels.push_back(groups);
      labels.resize(elements.size(), groups.empty() ? 0 : static_cast<Index>(mesh_.groups.labels.size() - 1));
    }
    std::vector<Group> groups;
    for (const int number : used)
      gmsh::model::getPhysicalName(dim, number, groups.emplace_back(Group{number, ""}).name);
    return groups;
  }

  Entities entities_;
  RawMesh mesh_;
  Splitter splitter_;
  std::unordered_map<std::size_t, Index> vertex_of_;
};

}  // namespace

GmshElementType::GmshElementType(int type) {
  gmsh::model::mesh::getElementProperties(type, name, dim, order, nodes, coordinates, corners);
}

CellPoint GmshElementType::place_of(int node) const {
  CellPoint place{1};
  for (int i = 0; i < dim; ++i) place[i + 1] = coordinates[node * dim + i];
  for (int i = 1; i <= dim && corners == 1 << dim; ++i) place[i] = (place[i] + 1) / 2;
  place[0] = is_simplex() ? 1 - place[1] - place[2] - place[3] : 0;
  return place;
}

std::vector<std::pair<int, int>> entities(int dim) {
  gmsh::vectorpair found;
  gmsh::model::getEntities(found, dim);
  return found;
}

std::string entity_type(int dim, int entity) {
  std::string type;
  gmsh::model::getType(dim, entity, type);
  return type;
}

std::vector<int> element_types(int dim, int entity) {
  std::vector<int> types;
  gmsh::model::mesh::getElementTypes(types, dim, entity);
  return types;
}

RawMesh copy_gmsh_mesh(const MeshFile& file, Entities entities) {
  const int dim = mesh_dimension(file);
  const int order = GmshElementType(element_types(dim).front()).order;
  if (file.order.value_or(1) > 1 && file.order != order) {
    refuse("mesh.order",
           "{} is already a mesh, of order {}, so `order` would do nothing. Remove it, or name the geometry.",
           file.path.string(), order);
  }
  return Extractor(dim, file.scale, entities).extract();
}

}  // namespace dgwave
