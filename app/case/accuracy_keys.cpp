#include "app/case/accuracy_keys.hpp"

#include "app/case/layer_keys.hpp"
#include "app/case/mesh_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/text.hpp"
#include "mesh/geometry.hpp"
#include "solver/scene/make_scene.hpp"
#include "solver/scene/sizes.hpp"

namespace dgwave {
namespace {

constexpr double default_error = 0.01, least_error_in_single = 1e-4;
/// Geometry of this order errs far less than the waves on it.
constexpr int geometry_order = 4;

/// Down to three digits, which is what case.yaml should show.
double rounded(double size) {
  const double unit = std::pow(10, std::floor(std::log10(size)) - 2);
  return std::stod(fmt::format("{:.3g}", std::floor(size / unit) * unit));
}

/// For a mesher that cannot refine around a point or a line.
void refine_whole_materials(const Scene& scene, SizeChoice& choice) {
  for (std::size_t cell = 0; cell < scene.mesh.size(); ++cell) {
    const Bounds bounds = cell_bounds(scene.mesh, cell);
    double& size = choice.sizes[scene.assignment.material(cell)];
    for (const Refinement& near : choice.refinements)
      size = std::min(size, near.size_at(bounds.nearest(near.from)));
  }
  for (double& size : choice.sizes) size = scene.mesh.distribution.min(size);
  choice.refinements.clear();
}

/// Whether layers have level surfaces, and leave the proportions of their cells open. A draft alone could
/// miss a narrow hill.
bool may_have_flat_cells(const Json& mesh) {
  if (!mesh.contains("layers") || mesh.contains("size") || mesh.contains("row_height")) return false;
  const Json& layers = mesh["layers"];
  return layers["top"].is_number() && !layers.contains("water_level") &&
         std::ranges::all_of(layers["regions"].get_ref<const Json::array_t&>(), [](const Json& region) {
           return region.value("bottom", region.value("depth", Json())).is_number();
         });
}

Json sizes_by_group(const Model& model, const std::vector<double>& sizes) {
  Json found = Json::object();
  for (std::size_t material = 0; material < sizes.size(); ++material) {
    if (std::isfinite(sizes[material])) found[model.materials[material].group] = rounded(sizes[material]);
  }
  return found;
}

/// Of a box. Few bricks fit a size badly, and another order's size may fit better. In a thin box, a lower
/// order also lengthens the step.
std::vector<long> cheapest_cells(const Scene& scene, const SizeLimits& limits) {
  const int dim = scene.mesh.dim;
  const Point extent = scene.mesh.bounds.extent();
  struct Cells {
    std::vector<long> counts{};
    double size, shortest = HUGE_VAL, longest = 0, work = 1;
    bool is_refined;
  };
  const auto cells_at = [&](int order) {
    const SizeChoice choice = choose_sizes(scene, limits, order);
    Cells cells{.size = std::ranges::min(choice.sizes), .is_refined = !choice.refinements.empty()};
    for (const Refinement& near : choice.refinements) cells.size = std::min(cells.size, near.size);
    const double spacing = dim == 3 || scene.mesh.has_hexahedra() ? cells.size : cells.size / 1.2;
    double crossings = 0;
    for (int axis = 0; axis < dim; ++axis) {
      const double count = std::clamp(std::ceil(extent[axis] / spacing), 1.0, 1e9);
      cells.counts.push_back(std::lround(count));
      cells.shortest = std::min(cells.shortest, extent[axis] / count);
      cells.longest = std::max(cells.longest, extent[axis] / count);
      cells.work *= count;
      crossings += count / extent[axis];
    }
    cells.work *= crossings * order * std::pow(order + 1, dim + 1);
    return cells;
  };
  const Cells usual = cells_at(limits.design_order());
  if (!scene.mesh.has_hexahedra() || usual.is_refined || scene.model.room ||
      std::ranges::any_of(scene.model.materials,
                          [](const Material& each) { return each.varying != nullptr; }))
    return usual.counts;
  Cells best = usual;
  for (const int order : {8, 6, 5}) {
    const Cells other = cells_at(order);
    const bool is_thin =
        other.shortest < other.size / 3 && !other.is_refined && order >= limits.least_order();
    // Cells that are hardly too large for the usual order would keep it, and spend its margin.
    const bool takes_it = order < limits.design_order() ? is_thin : other.longest > 1.11 * usual.size;
    if (takes_it && other.work < 0.9 * best.work) best = other;
  }
  return best.counts;
}

}  // namespace

Key accuracy_key() {
  using namespace specs;
  return {"accuracy",
          record({{"error",
                   {Spec::Kind::number, {}, {}, 1e-6, 0.3},
                   "of each trace, relative L2",
                   "",
                   false,
                   nullptr,
                   fmt::format("{}; with `output.room`, its criterion", default_error)},
                  {"max_frequency", positive(), "the top of the band that must meet it", "Hz", false, nullptr,
                   "that of the sources and initial fields"}}),
          "chooses the element sizes, each element's order and the step, where the case leaves them out",
          "",
          false,
          nullptr,
          "none"};
}

void complete_accuracy(Json& values) {
  const bool room = values["output"].contains("room");
  Json& mesh = values["mesh"];
  const bool lacks_cells = mesh.contains("box") && !mesh["box"].contains("cells");
  if (mesh.contains("box") && (lacks_cells || values.contains("accuracy"))) mesh.emplace("shape", "hex");
  if (!values.contains("accuracy")) {
    if (lacks_cells && !room)
      refuse("mesh.box.cells",
             "the key is missing. Add it: the cells along each axis. Or add `accuracy`, which chooses them.");
    if (!room && !values.contains("order")) values["order"] = Model().order;
    return;
  }
  Json& accuracy = values["accuracy"];
  if (room && accuracy.contains("max_frequency"))
    refuse("accuracy.max_frequency", "`output.room.max_frequency` sets the band. Remove this key.");
  if (!room && !accuracy.contains("error")) accuracy["error"] = default_error;
  if (values["precision"] == "single" && accuracy.value("error", default_error) < least_error_in_single)
    refuse("accuracy.error", "single precision cannot hold an error below {}. Set `precision: double`.",
           least_error_in_single);
}

std::optional<Accuracy> read_accuracy(const Json& values) {
  if (!values.contains("accuracy")) return std::nullopt;
  const auto given = [&](const char* key) {
    return values["accuracy"].contains(key) ? std::optional(values["accuracy"][key].get<double>())
                                            : std::nullopt;
  };
  return Accuracy{given("error"), given("max_frequency")};
}

int order_of_bends(const Json& accuracy) {
  return accuracy.value("error", default_error) < 1e-3 ? max_geometry_order : geometry_order;
}

bool sizes_all_regions(const Json& size) {
  return size.is_number() ||
         std::ranges::any_of(size.get_ref<const Json::object_t&>(),
                             [](const auto& entry) { return lower_case(entry.first) == default_group; });
}

bool leaves_out_sizes(const Json& values, bool generates_mesh) {
  const Json& mesh = values["mesh"];
  return values.contains("accuracy") &&
         (mesh.contains("box") ? !mesh["box"].contains("cells")
                               : (generates_mesh || mesh.contains("layers")) &&
                                     !sizes_all_regions(mesh.value("size", Json::object())));
}

Json first_mesh_keys(const Json& mesh) {
  if (mesh.contains("layers")) {
    const Json& layers = mesh["layers"];
    const double width = std::abs(layers["max"][0].get<double>() - layers["min"][0].get<double>()) +
                         std::abs(layers["max"].back().get<double>() - layers["min"].back().get<double>());
    return {{"size", {{default_group, width > 0 ? mesh["scale"].get<double>() * width / 32 : 1}}}};
  }
  if (!mesh.contains("box"))
    return {{"order", geometry_order}};  // so that no crease is taken for a sharp edge

  return {{"box", {{"cells", std::vector(mesh["box"]["min"].size(), 10)}}}};
}

Json chosen_mesh_keys(const Json& values, const Model& model, Mesh draft) {
  const Json& mesh = values["mesh"];
  std::vector<Point> periods = join_periods(model, draft);
  const std::vector<Drive> drives = drives_of(model);
  const Scene scene = make_scene(model, draft, std::move(periods), drives);
  std::vector<Warning> given_later;
  scene.assignment.require_whole(Locator(draft), given_later);
  const SizeLimits limits(scene, drives);
  if (mesh.contains("box")) return {{"box", {{"cells", cheapest_cells(scene, limits)}}}};
  SizeChoice choice = choose_sizes(scene, limits);
  if (mesh.contains("layers")) refine_whole_materials(scene, choice);
  Json keys = Json::object();
  if (const Json sizes = sizes_by_group(model, choice.sizes); !sizes.empty()) keys["size"] = sizes;
  if (keys.contains("size") && may_have_flat_cells(mesh)) {
    SizeChoice widths = choose_widths(scene, limits);
    refine_whole_materials(scene, widths);
    if (widths.sizes != choice.sizes)
      keys = {{"size", sizes_by_group(model, widths.sizes)}, {"row_height", keys["size"]}};
  }
  if (keys.contains("size")) {
    Json& size = keys["size"];
    const Json largest = *std::max_element(size.begin(), size.end());
    if (size.size() == 1 && !mesh.contains("size")) {
      size = largest;
    } else if (!sizes_all_regions(size)) {
      size[default_group] = largest;
    }
  }
  const Json given = mesh.value("size", Json::object());
  const auto is_given = [&](const std::string& region) {
    const std::vector<int> meant = groups_called(region, draft.groups.regions);
    return std::ranges::any_of(given.get_ref<const Json::object_t&>(), [&](const auto& entry) {
      return !meant.empty() && groups_called(entry.first, draft.groups.regions) == meant;
    });
  };
  if (keys.contains("size") && mesh.contains("size")) {
    for (const Material& material : model.materials) {
      if (is_given(material.group)) keys["size"].erase(material.group);
    }
    keys["size"].update(given);
  }
  if (mesh.contains("layers")) {
    if (keys.empty()) return first_mesh_keys(mesh);
    Json sizes = sizes_following_surfaces(values, keys["size"],
                                          model.accuracy.value().error.value_or(default_error), is_given);
    for (const auto& entry : sizes.items()) {
      if (sizes.is_object() &&
          entry.value() !=
              (keys["size"].is_object() ? keys["size"].value(entry.key(), Json()) : keys["size"]))
        entry.value() = rounded(entry.value());
    }
    keys["size"] = sizes;
    return keys;
  }
  if (choice.refinements.size() > max_refinements)
    refuse("accuracy",
           "this error needs small elements at {} edges and sources; the limit is {}. Allow a larger error, "
           "or give `mesh.size`.",
           choice.refinements.size(), max_refinements);
  const auto listed = [&](const Point& point) {
    return std::vector(point.begin(), point.begin() + draft.dim);
  };
  for (const Refinement& near : choice.refinements) {
    Json& entry = keys["refine"].emplace_back(Json{{"position", listed(near.from)}});
    if (near.to != near.from) entry["to"] = listed(near.to);
    entry["size"] = rounded(near.size);
    entry["radius"] = near.radius > 0.01 * near.size ? rounded(near.radius) : 0;
  }
  keys["order"] = draft.curvature.places.empty() ? 1 : order_of_bends(values["accuracy"]);
  return keys;
}

}  // namespace dgwave
