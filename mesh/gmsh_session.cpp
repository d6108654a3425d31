#include "mesh/gmsh_session.hpp"

#include <gmsh.h>

#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "mesh/gmsh_curving.hpp"
#include "mesh/gmsh_elements.hpp"

namespace dgwave {
namespace {

/// Far beyond what Gmsh can mesh in hours, so surely a mistake of units.
constexpr double max_generated_cells = 2e8;

double option(const char* name) {
  double value = 0;
  gmsh::option::getNumber(name, value);
  return value;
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
  gmsh::option::setNumber("General.NumThreads", 1);  // more give another mesh each time
  const bool meshed_by_script = !file.size && !element_types(dim).empty();
  if (!meshed_by_script) {
    if (file.size) limit_size(file, *file.size, dim);
    gmsh::option::setNumber("Mesh.ElementOrder", 1);
    gmsh::model::mesh::generate(dim);
  }
  if (file.order == 1) return;
  // Elements that span too much of a bend cannot follow it.
  for (const double elements_a_turn : {12, 24}) {
    if (curve_gmsh_mesh(dim, file.order) || meshed_by_script) return;
    gmsh::model::mesh::clear();
    gmsh::option::setNumber("Mesh.ElementOrder", 1);
    gmsh::option::setNumber("Mesh.MeshSizeFromCurvature",
                            std::max(elements_a_turn, option("Mesh.MeshSizeFromCurvature")));
    gmsh::model::mesh::generate(dim);
  }
  curve_gmsh_mesh(dim, file.order);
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
  return copy_gmsh_mesh(file, entities_are_groups);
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
