#include "app/meshing.hpp"

#include "app/case/accuracy_keys.hpp"
#include "app/case/fingerprint.hpp"
#include "app/case/mesh_keys.hpp"
#include "app/case/model_reader.hpp"
#include "app/case/room_keys.hpp"
#include "io/stored_mesh.hpp"
#include "mesh/generation.hpp"

namespace dgwave {
namespace {

/// A fingerprint takes a missing order for 1, but a script may have its own. A PML, periodic pairs and
/// `accuracy` change a mesh too.
std::string mesh_name(const Case& the_case) {
  const Json& values = the_case.values();
  std::string others = values.contains("pml") ? "-pml" : "";
  others += values.contains("accuracy") ? "-accuracy" : "";
  if (values["mesh"].contains("file")) others += fmt::format("-bent{}", file_from(values).bent_order);
  for (const Json& boundary : values.value("boundaries", Json::object()))
    others += boundary["type"] == "periodic" ? "-periodic" : "";
  return fmt::format("{}-order{}{}.h5", Fingerprint(the_case).mesh_digest(), values["mesh"].value("order", 0),
                     others);
}

/// Whether a file's mesh would cost less with `shape: mixed`, if the case leaves that open.
bool gains_from_bricks(Json values, const std::function<void(int, double)>& vet) {
  // At order 7, over that of cubes that carry waves as well.
  constexpr double work_of_tetrahedra = 2.2;
  Json& mesh = values["mesh"];
  if (!mesh.contains("file") || !mesh.contains("size") || !mesh.emplace("shape", "mixed").second)
    return false;
  const MeshFile file = file_from(values);
  return !file.is_periodic && work_with_bricks(file, vet) < work_of_tetrahedra;
}

/// One that meshes a surface model quickly, and keeps its openings.
double draft_size(const Json& mesh) {
  const Bounds bounds = Bounds::of(import_model(mesh["file"].get<std::string>()).vertices);
  const Point extent = mesh["scale"].get<double>() * bounds.extent();
  const double size = std::cbrt(extent[0] * extent[1] * extent[2]) / 8;
  return std::max(std::isnormal(size) ? size : 1, 2 * mesh.value("tolerance", 0.0));
}

}  // namespace

Mesh obtain_mesh(const Case& given, const Json& keys, const Shortcuts& shortcuts,
                 const std::function<void(int, double)>& vet, bool is_draft) try {
  const Case the_case = given.with_mesh_keys(keys);
  if (const MeshSharing* sharing = shortcuts.sharing) {
    const Generator generator = generator_from(the_case.values(), vet).value();
    const int ranks = sharing->world.info().ranks;
    const bool is_too_narrow = std::cmp_less(generator.columns.size(), ranks);
    vet(generator.dim, generator.elements);
    if (is_draft && (is_too_narrow || generator.elements < sharing->least_elements))
      return build_mesh(generator.generate({}));
    if (is_too_narrow) throw NeedsWholeMesh("it has fewer columns than there are ranks");
    return generate_part(generator, sharing->tiling ? *sharing->tiling : tiling_of(generator.columns, ranks),
                         sharing->world);
  }
  if (shortcuts.checkpoint == nullptr && (shortcuts.meshes.empty() || !the_case.generates_mesh()))
    return the_case.make_mesh(vet);
  Mesh mesh = shortcuts.checkpoint != nullptr ? read_checkpoint_mesh(shortcuts.checkpoint_directory)
                                              : cached_mesh(shortcuts.meshes / mesh_name(the_case), [&] {
                                                  return the_case.make_mesh([](int, double) {});
                                                });
  vet(mesh.dim, static_cast<double>(mesh.size()));
  return mesh;
} catch (const InputError& error) {
  if (keys.empty() || given.is_sized_by_room() ||
      (error.key() != "mesh" && error.key() != "mesh.size" && error.key() != "mesh.box.cells"))
    throw;
  refuse("accuracy", "it needs `mesh: {}`, which is refused: {}", keys.dump(), error.what());
}

Json choose_mesh_keys(const Case& the_case, const Shortcuts& shortcuts,
                      const std::function<void(int, double)>& vet, int most_drafts) {
  if (shortcuts.sharing != nullptr && shortcuts.sharing->keys) return *shortcuts.sharing->keys;
  if (shortcuts.checkpoint != nullptr) return Json::parse(shortcuts.checkpoint->mesh_keys);
  const Json& values = the_case.values();
  const auto suits_bricks = [&](const Json& keys) {
    const Case sized = the_case.with_mesh_keys(keys);
    if (shortcuts.meshes.empty()) return gains_from_bricks(sized.values(), vet);
    const Path answer = shortcuts.meshes / (mesh_name(sized) + ".shape");
    std::filesystem::create_directories(shortcuts.meshes);
    if (!std::filesystem::exists(answer))
      replace_file(answer, gains_from_bricks(sized.values(), vet) ? "mixed" : "simplex");
    return read_file(answer) == "mixed";
  };
  if (the_case.is_sized_by_room()) {
    const int order = values.contains("order") ? largest_order(values) : cheapest_room_order;
    Json keys{{"size", room_size(values, CellShape::hex, order)}};
    if (values["mesh"].value("shape", "") == "mixed") return keys;
    if (order > 4 && suits_bricks(keys)) return {{"size", keys["size"]}, {"shape", "mixed"}};
    return {{"size", room_size(values, CellShape::simplex, order)}};
  }
  if (!leaves_out_sizes(values, the_case.generates_mesh())) return Json::object();
  // A coarse draft can miss the extremes of a varying material and the details of an initial field.
  const auto settled = [&](Json keys) {
    for (int draft = 0; draft < most_drafts; ++draft) {
      Mesh mesh = obtain_mesh(the_case, keys, shortcuts, vet, true);
      const Model model = the_case.with_mesh_keys(keys).make_model(mesh.dim, &mesh);
      const bool sampled =
          !model.initial.empty() ||
          std::ranges::any_of(model.materials, [](const Material& each) { return each.varying != nullptr; });
      const Json before = std::exchange(keys, chosen_mesh_keys(values, model, std::move(mesh)));
      if (before.contains("shape")) keys["shape"] = "mixed";
      if (!sampled || keys == before) break;
    }
    return keys;
  };
  Json keys = settled(is_surface_model(values["mesh"]) ? Json{{"size", draft_size(values["mesh"])}}
                                                       : first_mesh_keys(values["mesh"]));
  if (keys.value("order", 1) > 1 || !suits_bricks(keys)) return keys;
  keys["shape"] = "mixed";
  return settled(keys);
}

}  // namespace dgwave
