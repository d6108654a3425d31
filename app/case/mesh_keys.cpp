#include "app/case/mesh_keys.hpp"

#include "app/case/accuracy_keys.hpp"
#include "app/case/equation_keys.hpp"
#include "app/case/layer_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "mesh/box.hpp"
#include "mesh/generation.hpp"
#include "mesh/geometry.hpp"
#include "mesh/model_file.hpp"

namespace dgwave {
namespace {

Box box_from(const Json& mesh) {
  for (const char* key : {"size", "refine", "parameters"}) {
    if (mesh.contains(key))
      refuse(fmt::format("mesh.{}", key),
             "a box is sized by its `cells`, so `{}` would do nothing. Remove it.", key);
  }
  if (mesh.value("order", 1) != 1)
    refuse("mesh.order",
           "a box has no curves, so `order` would do nothing. Remove it; the solver's is the case's own "
           "`order`.");
  const Json& given = mesh["box"];
  Box box;
  box.dim = static_cast<int>(given["min"].size());
  box.shape = cell_shape_of(mesh);
  for (const char* key : {"max", "cells"}) {
    if (std::ssize(given[key]) != box.dim)
      refuse(fmt::format("mesh.box.{}", key), "give {} entries, as `min` has.", box.dim);
  }
  const double scale = mesh["scale"];
  for (int axis = 0; axis < box.dim; ++axis) {
    box.min[axis] = scale * given["min"][axis].get<double>();
    box.max[axis] = scale * given["max"][axis].get<double>();
    box.cells[axis] = given["cells"][axis];
    if (box.max[axis] <= box.min[axis]) refuse("mesh.box.max", "it must exceed `min` along {}.", "xyz"[axis]);
  }
  return box;
}

Point inside_of(const Json& values) {
  if (values["mesh"].contains("inside")) return point_from(values["mesh"]["inside"], 3, "mesh.inside");
  for (const char* key : {"sources", "receivers"}) {
    for (const Json& entry : values.value(key, Json::array())) {
      if (entry.contains("position") && entry["position"].size() == 3)
        return point_from(entry["position"], 3, key);
    }
  }
  refuse("mesh.inside",
         "the key is missing, and no source has a 3D `position`. Add it: a point of the space to fill.");
}

void complete_surface_model(Json& values) {
  Json& mesh = values["mesh"];
  if (mesh.contains("parameters") || mesh.value("order", 1) != 1)
    refuse(mesh.contains("parameters") ? "mesh.parameters" : "mesh.order",
           "a surface model is a set of flat faces, so this would do nothing. Remove it.");
  if (mesh.value("shape", "") == "hex")
    refuse("mesh.shape", "hexahedra alone cannot follow a surface model. Use `mixed`.");
  if (mesh.contains("size") && mesh["size"].is_object() && mesh["size"].size() != 1)
    refuse("mesh.size",
           "a surface model has one region. Give one number, and `mesh.refine` for smaller elements.");
  if (mesh.contains("size") && mesh["size"].is_object()) mesh["size"] = Json(mesh["size"].front());
  std::ignore = inside_of(values);
}

}  // namespace

MeshFile file_from(const Json& values) {
  const Json& mesh = values["mesh"];
  MeshFile file{mesh["file"].get<std::string>(), std::nullopt, {}, mesh["scale"]};
  if (mesh.contains("order")) file.order = mesh["order"].get<int>();
  const Json size = mesh.value("size", Json::object());
  if (size.is_object()) {
    for (const auto& entry : size.items()) file.region_sizes[entry.key()] = entry.value();
  }
  for (const Json& near : mesh.value("refine", Json::array())) {
    const auto point = [](const Json& given) {
      Point at{};
      std::copy(given.begin(), given.end(), at.begin());
      return at;
    };
    file.refinements.push_back(
        {point(near["position"]), point(near.value("to", near["position"])), near["size"], near["radius"]});
  }
  if (sizes_all_regions(size)) file.size = std::max_element(size.begin(), size.end())->get<double>();
  if (mesh.contains("tolerance")) file.tolerance = mesh["tolerance"].get<double>();
  if (is_surface_model(mesh)) file.inside = inside_of(values);
  file.is_mixed = mesh.value("shape", "") == "mixed";
  for (const Json& boundary : values.value("boundaries", Json::object()))
    file.is_periodic = file.is_periodic || boundary["type"] == "periodic";
  file.may_turn = !values.contains("pml");
  if (values.contains("accuracy")) {
    file.tube_size = 1;
    if (values["accuracy"].contains("error")) file.bent_order = order_of_bends(values["accuracy"]);
  }
  if (is_surface_model(mesh) && !file.size)
    refuse("mesh.size",
           "the key is missing. Add it, in m. Or add `accuracy` or `output.room`, which choose it.");
  if (file.size && file.tolerance > *file.size / 2)
    refuse("mesh.tolerance", "it may be at most half of the size, which is {:.3g} m.", *file.size);
  if (mesh.contains("parameters")) {
    for (const auto& entry : mesh["parameters"].items()) file.parameters[entry.key()] = entry.value();
  }
  return file;
}

Key mesh_key() {
  using namespace specs;
  const Spec box = record({required({"min", vector(), "the lowest corner; two entries make a 2D mesh", "m"}),
                           required({"max", vector(), "the highest corner", "m"}),
                           {"cells", list(integer(1, max_cells), 2, 3),
                            "the cells along each axis; `accuracy` or `output.room` can choose them"}});
  return required(
      {"mesh",
       record(
           {{"file", path(),
             "a .msh file; geometry for Gmsh: .geo, .step or .brep; or a surface model: " +
                 model_extensions()},
            optional({"inside", list(number(), 3, 3), "a surface model: a point of the space to fill", "m"},
                     "the first source"),
            optional(
                {"tolerance", positive(), "a surface model or a geometry: smaller features and gaps go", "m"},
                "for a model, a fifth of the size or less; for .step and .brep, a fiftieth"),
            {"size", one_or_by_region(positive(), "m"), "geometry and layers: the largest element size", "m"},
            {"row_height", one_or_by_region(positive(), "m"),
             "layers: the largest height of a cell, where that is less than `size`", "m"},
            {"refine",
             list(record({required({"position", vector(), "", "m"}),
                          {"to", vector(), "the other end of a line", "m"},
                          required({"size", positive(),
                                    "within `radius`; beyond, it grows by half the distance", "m"}),
                          defaulting({"radius", number(0), "", "m"}, 0.0)}),
                  0, max_refinements),
             "geometry only: places with smaller elements"},
            {"parameters", map({"NAME", number(), "a `DefineConstant` of the script; not scaled"}),
             ".geo only"},
            optional({"order", integer(1, max_geometry_order),
                      "geometry and layers: above 1, elements are curved"},
                     "the script's, or 1; for layers, 4"),
            defaulting({"scale", positive(), "metres per unit of the file; every other length is in metres"},
                       1.0),
            optional({"shape", choice({"simplex", "hex", "mixed"}),
                      "`hex` suits a box, and gives quadrilaterals in 2D; `mixed` gives any geometry bricks "
                      "wherever they fit"},
                     "the cheapest where `accuracy` or `output.room` sizes the mesh, else `simplex`"),
            {"box", box,
             "instead of `file`: 1 hexahedron, 2 triangles or 6 tetrahedra a cell; region `domain`, sides "
             "`xmin` … `zmax`"},
            {"layers", layers_spec(),
             "instead of `file`: hexahedra between surfaces, with sides named as a box's"}}),
       "a `file`, a `box` or `layers`"});
}

bool is_surface_model(const Json& mesh) {
  return mesh.contains("file") && is_model_file(mesh["file"].get<std::string>());
}

void complete_mesh(Json& values) {
  Json& mesh = values["mesh"];
  if (mesh.count("file") + mesh.count("box") + mesh.count("layers") != 1)
    refuse("mesh", "give either `file`, `box` or `layers`.");
  if (mesh.contains("row_height") && !mesh.contains("layers"))
    refuse("mesh.row_height", "only `mesh.layers` has rows. Remove the key.");
  if (is_surface_model(mesh)) return complete_surface_model(values);
  if (mesh.contains("inside")) refuse("mesh.inside", "only a surface model needs it. Remove the key.");
  if (mesh.contains("tolerance") && lower_case(mesh.value("file", ".msh")).ends_with(".msh"))
    refuse("mesh.tolerance", "only a surface model or a geometry is simplified. Remove the key.");
  if (!mesh.contains("layers")) return;
  for (const char* key : {"refine", "parameters"}) {
    if (mesh.contains(key))
      refuse(fmt::format("mesh.{}", key),
             "layers are sized by `size` and `row_height` alone, so `{}` would do nothing. Remove it.", key);
  }
  if (mesh.value("shape", "hex") == "simplex")
    refuse("mesh.shape", "layers are made of hexahedra. Remove the key.");
}

CellShape cell_shape_of(const Json& mesh) {
  return mesh.contains("layers") || mesh.value("shape", "simplex") != "simplex" ? CellShape::hex
                                                                                : CellShape::simplex;
}

std::optional<int> dimension_of(const Json& mesh) {
  if (is_surface_model(mesh)) return 3;
  if (mesh.contains("box")) return mesh["box"]["min"].size();
  return mesh.contains("layers") ? std::optional<int>(mesh["layers"]["min"].size() + 1) : std::nullopt;
}

std::optional<Generator> generator_from(const Json& values, const std::function<void(int, double)>& vet) {
  if (values["mesh"].contains("box")) return generator_of(box_from(values["mesh"]));
  if (!values["mesh"].contains("layers")) return std::nullopt;
  const Layers layers = layers_from(values);
  return generator_of(layers, [&](double elements) { vet(layers.dim, elements); });
}

Mesh mesh_from(const Json& values, const std::function<void(int, double)>& vet) {
  if (const std::optional<Generator> generator = generator_from(values, vet)) {
    vet(generator->dim, generator->elements);
    return build_mesh(generator->generate({}));
  }
  const Json& mesh = values["mesh"];
  Mesh made = mesh_of_file(file_from(values), vet);
  for (std::size_t cell = 0; cell < made.size() && mesh.value("shape", "mixed") != "mixed"; ++cell) {
    if (made.shape(cell) == cell_shape_of(mesh)) continue;
    refuse("mesh.shape",
           "a file decides its own shapes, and {} has another. Remove the key, or use `mixed`; in a script, "
           "`Transfinite` "
           "and `Recombine` make hexahedra.",
           describe_cell(made, cell));
  }
  return made;
}

}  // namespace dgwave
