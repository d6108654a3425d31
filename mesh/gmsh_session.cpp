#include "mesh/gmsh_session.hpp"

#include <gmsh.h>

#include <set>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

/// Gmsh's element type for a straight simplex, by dimension.
constexpr std::array simplex_types{15, 1, 2, 4};

/// Far beyond what Gmsh can mesh in hours, so surely a mistake of units.
constexpr double max_generated_cells = 2e8;

double option(const char* name) {
  double value = 0;
  gmsh::option::getNumber(name, value);
  return value;
}

gmsh::vectorpair entities(int dim) {
  gmsh::vectorpair found;
  gmsh::model::getEntities(found, dim);
  return found;
}

std::vector<int> element_types(int dim, int entity = -1) {
  std::vector<int> types;
  gmsh::model::mesh::getElementTypes(types, dim, entity);
  return types;
}

void start(const MeshFile& file) {
  std::vector<std::string> words{"dgwave", "-v", "0"};
  for (const auto& [name, value] : file.parameters)
    words.insert(words.end(), {"-setnumber", name, fmt::format("{}", value)});
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (std::string& word : words) arguments.push_back(word.data());
  gmsh::initialize(static_cast<int>(arguments.size()), arguments.data(), false);
  gmsh::option::setNumber("General.Terminal", 0);
  gmsh::option::setNumber("General.Verbosity", 2);
  gmsh::option::setNumber("General.NoPopup", 1);
  gmsh::option::setNumber("Mesh.OptimizeThreshold", 0.5);  // the worst element sets the time step
}

/// Asks the parser what each parameter ended as, by way of a second script.
void refuse_overwritten_parameters(const MeshFile& file, const Path& private_directory) {
  for (const auto& [name, value] : file.parameters) {
    const Path query = private_directory / "query.geo";
    replace_file(query, fmt::format("SetNumber(\"dgwave/value\", {});\n", name));
    gmsh::merge(query);
    std::vector<double> found;
    gmsh::onelab::getNumber("dgwave/value", found);
    if (found.size() != 1 || std::abs(found[0] - value) > 1e-14 * std::abs(value)) {
      refuse("mesh.parameters." + name,
             "{} overwrites the parameter '{}', so {} would have no effect. Declare it as `DefineConstant[{} "
             "= ...];`.",
             file.path.string(), name, value, name);
    }
  }
}

void limit_size(const MeshFile& file, double size, int dim) {
  Bounds bounds;
  gmsh::model::getBoundingBox(-1, -1, bounds.min[0], bounds.min[1], bounds.min[2], bounds.max[0],
                              bounds.max[1], bounds.max[2]);
  const Point extent = file.scale * bounds.extent();
  const double cells = dim == 3 ? 4.5 * extent[0] * extent[1] * extent[2] / std::pow(size, 3)
                                : 2.3 * extent[0] * extent[1] / (size * size);
  if (cells > max_generated_cells) {
    refuse("mesh.size",
           "the geometry measures {} m, so a size of {} m asks for some {:.1e} elements; the limit is "
           "{:.0e}. If it is "
           "drawn in millimetres, set `scale: 0.001`.",
           format_point(extent, dim), size, cells, max_generated_cells);
  }
  // Gmsh applies its factor after its limits.
  const double limit = size / file.scale / option("Mesh.MeshSizeFactor");
  gmsh::option::setNumber("Mesh.MeshSizeMax", limit);
  gmsh::option::setNumber("Mesh.MeshSizeMin", std::min(limit, option("Mesh.MeshSizeMin")));
}

void generate(const MeshFile& file) {
  const int dim = gmsh::model::getDimension();
  if (dim < 2) {
    refuse("mesh.file",
           "{} defines no volume and no surface. (A script's last line must end with a line break.)",
           file.path.string());
  }
  if (!file.size && !element_types(dim).empty()) return;  // the script has meshed it
  if (file.size) limit_size(file, *file.size, dim);
  gmsh::option::setNumber("Mesh.ElementOrder", 1);
  gmsh::option::setNumber("General.NumThreads", 1);  // more give another mesh each time
  gmsh::model::mesh::generate(dim);
}

void join_partitions(const MeshFile& file, int expected) {
  std::set<int> present;
  for (const auto& [dim, tag] : entities(gmsh::model::getDimension())) {
    std::vector<int> partitions;
    std::string type;
    gmsh::model::getPartitions(dim, tag, partitions);
    gmsh::model::getType(dim, tag, type);
    // Newer Gmsh lists the other files' partitions too, without their elements.
    if (type.starts_with("Partition") && !element_types(dim, tag).empty())
      present.insert(partitions.begin(), partitions.end());
  }
  if (present.size() == 1 && expected > 1) {
    refuse(
        "mesh.file",
        "{} holds only one of {} partitions. Save the mesh as one file (Mesh.PartitionSplitMeshFiles = 0).",
        file.path.string(), expected);
  }
  gmsh::model::mesh::unpartition();
}

void refuse_other_elements(const MeshFile& file, int dim) {
  for (const int type : element_types(dim)) {
    if (type == simplex_types[dim]) continue;
    std::string name;
    int element_dim = 0;
    int order = 0;
    int nodes = 0;
    int corners = 0;
    std::vector<double> coordinates;
    gmsh::model::mesh::getElementProperties(type, name, element_dim, order, nodes, coordinates, corners);
    if (corners == dim + 1) {
      refuse(
          "mesh.file",
          "{} has curved elements ({}, of order {}), and dgwave takes straight ones. Mesh it with order 1.",
          file.path.string(), name, order);
    }
    refuse("mesh.file",
           "{} has {} elements ({}), and dgwave takes triangles and tetrahedra. Mesh it without Recombine.",
           file.path.string(),
           dim == 2       ? "quadrilateral"
           : corners == 8 ? "hexahedral"
                          : "prism or pyramid",
           name);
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

/// Copies Gmsh's current mesh.
class Extractor {
 public:
  /// With `entities_are_groups` each entity stands for the group of its number.
  Extractor(int dim, double scale, bool entities_are_groups) : entities_are_groups_(entities_are_groups) {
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
    return std::move(mesh_);
  }

 private:
  [[nodiscard]] std::vector<int> groups_of(int dim, int entity) const {
    std::vector<int> numbers;
    if (!entities_are_groups_) gmsh::model::getPhysicalGroupsForEntity(dim, entity, numbers);
    if (entities_are_groups_ && entity != 0) numbers.push_back(entity);
    std::set<int> unique;
    for (const int number : numbers) unique.insert(std::abs(number));  // the sign is an orientation
    return {unique.begin(), unique.end()};
  }

  std::vector<Group> copy_elements(int dim, std::vector<Corners>& elements, std::vector<Index>& labels) {
    std::set<int> used;
    for (const auto& entity : entities(dim)) {
      const std::vector<int> groups = groups_of(dim, entity.second);
      if (groups.empty() && dim < mesh_.dim) continue;
      std::vector<std::size_t> numbers;
      std::vector<std::size_t> nodes;
      gmsh::model::mesh::getElementsByType(simplex_types[dim], numbers, nodes, entity.second);
      if (numbers.empty()) continue;
      used.insert(groups.begin(), groups.end());
      if (!groups.empty()) mesh_.groups.labels.push_back(groups);
      labels.insert(labels.end(), numbers.size(),
                    groups.empty() ? 0 : static_cast<Index>(mesh_.groups.labels.size() - 1));
      if (dim == mesh_.dim)
        mesh_.cell_numbers.insert(mesh_.cell_numbers.end(), numbers.begin(), numbers.end());
      for (auto node = nodes.begin(); node != nodes.end();) {
        Corners& corners = elements.emplace_back(Corners{no_index, no_index, no_index, no_index});
        for (int i = 0; i <= dim; ++i) corners[i] = vertex_of_.at(*node++);
      }
    }
    std::vector<Group> groups;
    for (const int number : used)
      gmsh::model::getPhysicalName(dim, number, groups.emplace_back(Group{number, ""}).name);
    return groups;
  }

  bool entities_are_groups_;
  RawMesh mesh_;
  std::unordered_map<std::size_t, Index> vertex_of_;
};

RawMesh load(const MeshFile& file, const ScreenedFile& screened, const Path& private_directory) {
  start(file);
  if (screened.format == MeshFormat::step) gmsh::option::setString("Geometry.OCCTargetUnit", "M");
  if (screened.format == MeshFormat::msh2) {
    // MSH 2 tags each element, but Gmsh keeps groups by entity and would put an entity's elements in all of
    // theirs.
    gmsh::option::setNumber("Mesh.SwitchElementTags", 1);
    gmsh::option::setNumber("Mesh.PartitionConvertMsh2", 0);
  }
  gmsh::merge(screened.path);
  refuse_overwritten_parameters(file, private_directory);
  if (screened.is_geometry()) generate(file);
  if (screened.partitions > 0) join_partitions(file, screened.partitions);
  const bool entities_are_groups = screened.format != MeshFormat::geo && screened.format != MeshFormat::msh4;
  return Extractor(mesh_dimension(file), file.scale, entities_are_groups).extract();
}

}  // namespace

RawMesh run_gmsh(const MeshFile& file, const ScreenedFile& screened, const Path& private_directory) {
  std::string reason;
  try {
    return load(file, screened, private_directory);
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    reason = "it ran out of memory";
  } catch (const std::exception& error) {
    reason = error.what();
  } catch (const std::string& error) {  // Gmsh 4.8
    reason = error;
  }
  if (const std::size_t at = reason.find(screened.path); at != std::string::npos) {
    reason.replace(at, screened.path.string().size(), file.path);
  }
  refuse("mesh.file", "Gmsh could not {} {}: {}. Open it in Gmsh to see more.",
         screened.is_geometry() ? "mesh" : "read", file.path.string(), trim(reason));
}

}  // namespace dgwave
