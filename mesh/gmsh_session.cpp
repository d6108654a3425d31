#include "mesh/gmsh_session.hpp"

#include <gmsh.h>

#include <numeric>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "mesh/gmsh_assembly.hpp"
#include "mesh/gmsh_curving.hpp"
#include "mesh/gmsh_elements.hpp"
#include "mesh/gmsh_options.hpp"
#include "mesh/gmsh_sizes.hpp"

namespace dgwave {
namespace {

/// Far beyond what Gmsh can mesh in hours, so surely a mistake of units.
constexpr double max_generated_cells = 2e8;
constexpr const char* elements_a_turn = "Mesh.MeshSizeFromCurvature";

void start(const MeshFile& file) {
  std::vector<std::string> words{"dgwave", "-v", "0"};
  for (const auto& [name, value] : file.parameters)
    words.insert(words.end(), {"-setnumber", name, fmt::format("{}", value)});
  std::vector<char*> arguments = transformed(words, [](std::string& word) { return word.data(); });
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
  const double limit = size / file.scale / gmsh_option("Mesh.MeshSizeFactor");
  gmsh::option::setNumber("Mesh.MeshSizeMax", limit);
  gmsh::option::setNumber("Mesh.MeshSizeMin", std::min(limit, gmsh_option("Mesh.MeshSizeMin")));
}

/// Runs a script, or meshes it. Gmsh's own program goes on where it was built without Netgen's optimiser, and
/// so does this.
template <class Work>
void without_netgen(const Work& work) {
  gmsh::logger::start();
  without_aborting(work);
  std::vector<std::string> log;
  gmsh::logger::get(log);
  gmsh::logger::stop();
  constexpr std::string_view mark = "Error: ";
  for (const std::string& line : log) {
    if (line.starts_with(mark) && line.find("Netgen optimizer is not compiled") == std::string::npos)
      throw std::runtime_error(line.substr(mark.size()));
  }
}

/// Takes in what a script has set for saving its mesh, and sizes the elements. Gives the dimension.
int prepare_geometry(MeshFile& file) {
  const int dim = gmsh::model::getDimension();
  if (dim < 2) {
    refuse("mesh.file",
           "{} defines no volume and no surface. (A script's last line must end with a line break.)",
           file.path.string());
  }
  file.scale *= gmsh_option("Mesh.ScalingFactor");
  if (!(file.scale > 0))
    refuse("mesh.file", "{} sets Mesh.ScalingFactor, which must be positive.", file.path.string());
  const std::vector<int> types = element_types(dim);
  const double own_order =
      !types.empty() ? GmshElementType(types.front()).order : gmsh_option("Mesh.ElementOrder");
  if (!file.order && own_order < file.bent_order && has_bent_curve()) file.order = file.bent_order;
  file.order = file.order.value_or(
      types.empty() && gmsh_option("Mesh.SecondOrderLinear") != 0 ? 1 : static_cast<int>(own_order));
  if (file.order > max_geometry_order) {
    refuse("mesh.file", "{} asks for elements of order {}; the limit is {}. Set `mesh.order`.",
           file.path.string(), own_order, max_geometry_order);
  }
  gmsh::option::setNumber("General.NumThreads", 1);  // more give another mesh each time
  gmsh::option::setNumber("Mesh.ElementOrder", 1);
  if (file.size) limit_size(file, *file.size, dim);
  for (const Refinement& near : file.refinements) {
    const double across = 1 + 2 * near.radius / near.size;
    if (std::pow(across, dim - 1) * (across + norm(near.to - near.from) / near.size) > max_generated_cells)
      refuse("mesh.refine", "the entry at {} asks for over {:.0e} elements, which is the limit.",
             format_point(near.from, dim), max_generated_cells);
  }
  limit_local_sizes(file, dim, gmsh_option("Mesh.MeshSizeFactor"));
  return dim;
}

double element_count(int dim) {
  std::vector<int> types;
  std::vector<std::vector<std::size_t>> elements, nodes;
  gmsh::model::mesh::getElements(types, elements, nodes, dim);
  return std::accumulate(elements.begin(), elements.end(), 0.0, [](double sum, const auto& of_type) {
    return sum + static_cast<double>(of_type.size());
  });
}

/// The least `size` at which Gmsh might have left these elements, on the whole and each by itself.
double implied_size(int dim, int tag = -1) {
  double longest = 0, total = 0, count = 0;
  for (const int type : element_types(dim, tag)) {
    std::vector<std::size_t> nodes;
    std::vector<double> places, unused;
    gmsh::model::mesh::getNodesByElementType(type, nodes, places, unused, tag, false);
    const GmshElementType kind(type);
    const std::size_t stride = 3 * static_cast<std::size_t>(kind.nodes);
    for (std::size_t first = 0; first < places.size(); first += stride) {
      const auto corner = [&](std::size_t i) {
        return Point{places[first + 3 * i], places[first + 3 * i + 1], places[first + 3 * i + 2]};
      };
      double sum = 0;
      for (int a = 0; a < dim; ++a) {
        for (int b = a + 1; b <= dim; ++b) sum += norm(corner(a) - corner(b));
      }
      double mean_edge = 2 * sum / (dim * (dim + 1));
      if (kind.shape() == CellShape::hex) {
        // As a simplex of Gmsh's would have it at the size of the longest edge from the first corner.
        mean_edge =
            (dim == 3 ? 1.4 : 1.1) * std::max({norm(corner(1) - corner(0)), norm(corner(3) - corner(0)),
                                               dim == 3 ? norm(corner(4) - corner(0)) : 0});
      }
      longest = std::max(longest, mean_edge);
      total += mean_edge;
      ++count;
    }
  }
  const double mean = total / std::max(count, 1.0);
  return dim == 3 ? std::max(longest / 2.2, mean / 1.5) : std::max(longest / 1.5, mean / 1.15);
}

/// Transfinite and extruded meshes heed no size, so they are split until they meet it.
void refine_to_size(const MeshFile& file, int dim) {
  double least = file.size.value_or(HUGE_VAL);
  for (const Refinement& near : file.refinements) least = std::min(least, near.size);
  double ratio = implied_size(dim) / least;
  for (const auto& [entity, size] : entity_sizes(file, dim)) {
    if (entity.first == dim && size < HUGE_VAL)
      ratio = std::max(ratio, implied_size(dim, entity.second) / size);
  }
  const double splits = std::ceil(std::log2(ratio * file.scale));
  if (element_count(dim) * std::exp2(dim * splits) > max_generated_cells) {
    refuse("mesh.size",
           "{} fixes the counts of some elements, and splitting them to this size passes the limit of "
           "{:.0e}. Raise those counts, or remove `size`.",
           file.path.string(), max_generated_cells);
  }
  for (int split = 0; split < splits; ++split) gmsh::model::mesh::refine();
}

/// Asks for the next smaller sizes: on tubes, then on all bends, and last around the squeezed elements. False
/// if there are none left to try.
bool shrink_at_bends(MeshFile& file, int dim, const std::vector<SqueezedElement>& squeezed,
                     int& local_rounds) {
  const bool by_curvature = curvature_can_set_sizes(gmsh_option("Mesh.MeshSizeMin"));
  if (dim == 3 && file.tube_size > 0.55 && has_tube()) {
    file.tube_size = 0.8 * file.tube_size.value();
  } else if (by_curvature && gmsh_option(elements_a_turn) < 24) {
    gmsh::option::setNumber(elements_a_turn, gmsh_option(elements_a_turn) < 12 ? 12 : 24);
  } else {
    const bool is_folded = std::ranges::any_of(squeezed, &SqueezedElement::is_folded);
    if (++local_rounds > 4 || (!is_folded && (by_curvature || local_rounds > 1))) return false;
    for (const SqueezedElement& element : squeezed) {
      const Point centre = 0.5 * file.scale * (element.bounds.min + element.bounds.max);
      const double half = 0.5 * file.scale * std::ranges::max(element.bounds.extent());
      file.refinements.push_back({centre, centre, half, half});
    }
  }
  limit_local_sizes(file, dim, gmsh_option("Mesh.MeshSizeFactor"));
  return true;
}

void generate(const MeshFile& file, int dim, bool has_fixed_counts) {
  const auto mesh_afresh = [&] {
    gmsh::model::mesh::clear();
    gmsh::option::setNumber("Mesh.ElementOrder", 1);
    without_netgen([&] { gmsh::model::mesh::generate(dim); });
    if (file.is_sized() && has_fixed_counts) refine_to_size(file, dim);
  };
  const bool meshed_by_script = !element_types(dim).empty();
  if (file.is_sized() && meshed_by_script) {
    mesh_afresh();
    if (element_types(dim).empty())
      refuse("mesh.size", "{} holds a finished mesh and no geometry, so `size` would do nothing. Remove it.",
             file.path.string());
  } else if (file.is_sized() && (has_fixed_counts || !element_types(1).empty())) {
    mesh_afresh();  // the script may have meshed the outline
  } else if (!meshed_by_script) {
    try {
      without_netgen([&] { gmsh::model::mesh::generate(dim); });
    } catch (const std::runtime_error& error) {
      // A size far above a round body's leaves its surface with no inside.
      if (!std::string_view(error.what()).starts_with("No elements in volume")) throw;
      gmsh::option::setNumber(elements_a_turn, std::max(12.0, gmsh_option(elements_a_turn)));
      mesh_afresh();
    }
  }
  const int order = file.order.value();
  if (element_types(dim).empty() || GmshElementType(element_types(dim).front()).order == order) return;
  if (order == 1) return set_gmsh_order(1);
  // Elements that span too much of a bend cannot follow it.
  const bool may_remesh = !meshed_by_script || file.is_sized() || file.bent_order > 1;
  MeshFile finer = file;
  for (int local_rounds = 0;; mesh_afresh()) {
    const std::vector<SqueezedElement> squeezed = curve_gmsh_mesh(dim, order);
    if (squeezed.empty() || !may_remesh || !shrink_at_bends(finer, dim, squeezed, local_rounds)) return;
  }
}

/// As Gmsh saves a script's mesh. A script that groups only boundaries means all of its regions.
Entities entities_of(MeshFormat format) {
  if (format == MeshFormat::msh4) return Entities::all;
  if (format != MeshFormat::geo) return Entities::are_groups;
  gmsh::vectorpair regions;
  gmsh::model::getPhysicalGroups(regions, gmsh::model::getDimension());
  return regions.empty() || gmsh_option("Mesh.SaveAll") != 0 ? Entities::all : Entities::grouped_only;
}

void join_partitions(const MeshFile& file, int expected) {
  std::set<int> present;
  for (const auto& [dim, tag] : entities(gmsh::model::getDimension())) {
    std::vector<int> partitions;
    gmsh::model::getPartitions(dim, tag, partitions);
    // Newer Gmsh lists the other files' partitions too, without their elements.
    if (entity_type(dim, tag).starts_with("Partition") && !element_types(dim, tag).empty())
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

void open_model(const MeshFile& file, const ScreenedFile& screened) {
  start(file);
  if (screened.format == MeshFormat::step) gmsh::option::setString("Geometry.OCCTargetUnit", "M");
  if (screened.format == MeshFormat::msh2) {
    // MSH 2 tags each element, but Gmsh keeps groups by entity and would put an entity's elements in all of
    // theirs.
    gmsh::option::setNumber("Mesh.SwitchElementTags", 1);
    gmsh::option::setNumber("Mesh.PartitionConvertMsh2", 0);
  }
  if (screened.format != MeshFormat::geo) return gmsh::merge(screened.path);
  without_netgen([&] { gmsh::merge(screened.path); });
}

RawMesh load(MeshFile file, const ScreenedFile& screened, const Path& private_directory) {
  open_model(file, screened);
  refuse_overwritten_parameters(file, private_directory);
  const bool is_assembly = screened.format == MeshFormat::step || screened.format == MeshFormat::brep;
  const std::map<int, int> overlaps = is_assembly ? fuse_solids(file) : std::map<int, int>();
  if (screened.is_geometry()) {
    const int dim = prepare_geometry(file);
    generate(file, dim, screened.has_fixed_counts);
  }
  if (screened.partitions > 0) join_partitions(file, screened.partitions);
  RawMesh mesh = copy_gmsh_mesh(file, entities_of(screened.format));
  join_overlaps(overlaps, mesh);
  return mesh;
}

}  // namespace

void vet_element_count(MeshFile file, const ScreenedFile& screened) {
  open_model(file, screened);
  if (gmsh::model::getDimension() < 2) return;  // the script meshes before it is whole
  const int dim = prepare_geometry(file);
  const double own_factor = gmsh_option("Mesh.MeshSizeFactor"), full_growth = std::exp2(dim);
  gmsh::option::setNumber("Mesh.FlexibleTransfinite", 1);
  gmsh::option::setNumber("Mesh.Optimize", 0);
  // While the sizes are large, the geometry's own features set the count, and halving them adds little.
  double before = HUGE_VAL;
  for (int coarsening = 1 << 24; coarsening >= (screened.refinements > 0 ? 1 : 2); coarsening /= 2) {
    gmsh::option::setNumber("Mesh.MeshSizeFactor", coarsening * own_factor);
    gmsh::model::mesh::clear();
    try {
      gmsh::model::mesh::generate(dim);
    } catch (...) {
      continue;  // too coarse for the geometry
    }
    const double count = element_count(dim), growth = count / std::exchange(before, count);
    // Gmsh splits a surface that cuts through itself, and then the count leaps whatever the sizes are.
    if (growth > 2 * full_growth) continue;
    if (coarsening > 1 && (count < 5000 || growth < 0.75 * full_growth)) continue;
    if (const double cells = count * std::pow(std::min(growth, full_growth), std::log2(coarsening)) *
                             std::pow(full_growth, screened.refinements);
        cells > max_generated_cells) {
      refuse(file.is_sized() ? "mesh.size" : "mesh.file",
             "the sizes in {} ask for some {:.0e} elements; the limit is {:.0e}. Check their unit.",
             file.path.string(), cells, max_generated_cells);
    }
    if (count > 50'000) return;
  }
}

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
