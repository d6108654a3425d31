#include "mesh/gmsh_elements.hpp"

#include <gmsh.h>

#include <set>
#include <unordered_map>

#include "core/error.hpp"

namespace dgwave {
namespace {

void refuse_other_elements(const MeshFile& file, int dim) {
  const std::vector<int> types = element_types(dim);
  for (const int number : types) {
    const GmshElementType type(number);
    if (type.corners != dim + 1) {
      refuse("mesh.file",
             "{} has {} elements ({}), and dgwave takes triangles and tetrahedra. Mesh it without Recombine.",
             file.path.string(),
             dim == 2            ? "quadrilateral"
             : type.corners == 8 ? "hexahedral"
                                 : "prism or pyramid",
             type.name);
    }
    if (type.order > max_geometry_order) {
      refuse("mesh.file", "{} has elements of order {} ({}); the limit is {}. Mesh it with a lower order.",
             file.path.string(), type.order, type.name, max_geometry_order);
    }
    if (type.nodes != std::ssize(geometry_lattice(dim, type.order).nodes())) {
      refuse("mesh.file", "{} has incomplete elements ({}). Mesh it with Mesh.SecondOrderIncomplete = 0.",
             file.path.string(), type.name);
    }
  }
  if (types.size() > 1) {
    refuse("mesh.file", "{} mixes elements of different orders ({} and {}). Mesh it all with one.",
           file.path.string(), GmshElementType(types[0]).name, GmshElementType(types[1]).name);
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
    if (mesh_.curvature.order > 1) keep_corners_alone();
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
    if (type.corners != type.dim + 1) return;
    std::vector<std::size_t> numbers;
    std::vector<std::size_t> nodes;
    gmsh::model::mesh::getElementsByType(number, numbers, nodes, entity);
    if (type.dim == mesh_.dim)
      mesh_.cell_numbers.insert(mesh_.cell_numbers.end(), numbers.begin(), numbers.end());
    for (std::size_t first = 0; first < nodes.size(); first += type.nodes) {
      Corners& corners = elements.emplace_back(Corners{no_index, no_index, no_index, no_index});
      for (int i = 0; i <= type.dim; ++i) corners[i] = vertex_of_.at(nodes[first + i]);
      if (type.dim == mesh_.dim && type.order > 1) measure_bend(type, corners, &nodes[first]);
    }
  }

  /// A cell whose nodes stray by no more than a file's rounding is straight.
  void measure_bend(const GmshElementType& type, const Corners& corners, const std::size_t* nodes) {
    const Lattice& lattice = geometry_lattice(type.dim, type.order);
    const Point& origin = mesh_.vertices[corners[0]];
    double size = 0;
    for (int i = 1; i <= type.dim; ++i) size = std::max(size, norm(mesh_.vertices[corners[i]] - origin));
    std::vector<Point> offsets(lattice.size());
    bool curved = false;
    for (int node = type.corners; node < type.nodes; ++node) {
      const Barycentric place = type.place_of(node);
      Point offset = mesh_.vertices[vertex_of_.at(nodes[node])] - origin;
      for (int i = 1; i <= type.dim; ++i) offset = offset - place[i] * (mesh_.vertices[corners[i]] - origin);
      if (norm(offset) <= 1e-8 * size + 4e-15 * norm(origin)) continue;
      offsets[lattice.number_at(place)] = offset;
      curved = true;
    }
    Curvature& curvature = mesh_.curvature;
    curvature.order = type.order;
    curvature.places.push_back(curved ? static_cast<Index>(curvature.offsets.size() / lattice.size())
                                      : no_index);
    if (curved) curvature.offsets.insert(curvature.offsets.end(), offsets.begin(), offsets.end());
  }

  void keep_corners_alone() {
    std::vector<Index> numbers(mesh_.vertices.size(), no_index);
    const auto for_corners = [&](const auto& visit) {
      for (std::vector<Corners>* elements : {&mesh_.cells, &mesh_.faces}) {
        for (Corners& corners : *elements)
          std::for_each(corners.begin(), std::find(corners.begin(), corners.end(), no_index), visit);
      }
    };
    for_corners([&](Index vertex) { numbers[vertex] = 0; });
    Index kept = 0;
    for (std::size_t vertex = 0; vertex < numbers.size(); ++vertex) {
      if (numbers[vertex] != no_index) mesh_.vertices[numbers[vertex] = kept++] = mesh_.vertices[vertex];
    }
    mesh_.vertices.resize(kept);
    for_corners([&](Index& vertex) { vertex = numbers[vertex]; });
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
  std::unordered_map<std::size_t, Index> vertex_of_;
};

}  // namespace

GmshElementType::GmshElementType(int type) {
  gmsh::model::mesh::getElementProperties(type, name, dim, order, nodes, coordinates, corners);
}

Barycentric GmshElementType::place_of(int node) const {
  Barycentric place{1};
  for (int i = 0; i < dim; ++i) place[i + 1] = coordinates[node * dim + i];
  if (dim == 1) place[1] = (place[1] + 1) / 2;
  place[0] = 1 - place[1] - place[2] - place[3];
  return place;
}

std::vector<std::pair<int, int>> entities(int dim) {
  gmsh::vectorpair found;
  gmsh::model::getEntities(found, dim);
  return found;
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
