#include "app/case/case.hpp"

#include "app/case/accuracy_keys.hpp"
#include "app/case/decay_keys.hpp"
#include "app/case/keys.hpp"
#include "app/case/layer_keys.hpp"
#include "app/case/mesh_keys.hpp"
#include "app/case/model_reader.hpp"
#include "app/case/port_keys.hpp"
#include "app/case/room_keys.hpp"
#include "app/case/shot_keys.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"

namespace dgwave {
namespace {

Precision precision_from(const Json& name) { return name == "double" ? Precision::f64 : Precision::f32; }

/// A sweep validates thousands of cases.
const Spec& kept_spec(Equation equation) {
  static std::map<Equation, Spec> specs;
  if (!specs.contains(equation)) specs.emplace(equation, case_spec(equation));
  return specs.at(equation);
}

void collect_files(const Json& value, std::vector<Path>& files) {
  if (!value.is_structured()) return;
  for (const auto& entry : value.items()) {
    if (entry.key() == "file" && entry.value().is_string())
      files.emplace_back(entry.value().get<std::string>());
    collect_files(entry.value(), files);
  }
}

}  // namespace

Case::Case(const CaseArguments& arguments) : Case(arguments, read_document(arguments.file)) {}

Case::Case(const CaseArguments& arguments, Node document)
    : arguments_(arguments), document_(std::move(document)) {
  if (document_.kind != Node::Kind::map) {
    refuse("", "{}:1: this is not a case: it has no keys such as `mesh:`. `dgwave init` writes one.",
           arguments.file.string());
  }
  if (document_.find("case") != nullptr && document_.find("mesh") == nullptr)
    refuse("", "{}:1: this is a sweep file, not a case. `dgwave sweep` runs it, and its --dry-run checks it.",
           arguments.file.string());
  for (const std::string& setting : arguments.settings) apply_setting(document_, setting);
}

void Case::validate() {
  equation_ = equation_of(document_);
  const Path file = tidy_path(arguments_.file);
  values_ = dgwave::validate(document_, kept_spec(equation_), file.parent_path());

  complete_mesh(values_);
  expand_layer_tables(values_);
  Json& time = values_["time"];
  if (time.contains("step")) {
    if (time["cfl"] != 1) refuse("time.step", "give either `step` or `cfl`.");
    time.erase("cfl");
  }
  const Json precision = values_["precision"];
  Json& output = values_["output"];
  if (!output.contains("directory")) output["directory"] = Path(file).replace_extension(".out").string();
  if (!arguments_.output.empty()) output["directory"] = tidy_path(arguments_.output).string();
  if (output.contains("snapshots") && !output["snapshots"].contains("precision"))
    output["snapshots"]["precision"] = precision;
  if (document_.find("accuracy") != nullptr)
    values_.emplace("accuracy", Json::object());  // it may stand bare
  if (const Node* given = document_.find("output");
      given != nullptr && given->find("ground_motion") != nullptr)
    output.emplace("ground_motion", Json::object());
  require_fit_for_shots(values_);
  complete_accuracy(values_);
  complete_ports(values_);
  complete_end(values_);
  is_sized_by_room_ = complete_room(values_, generates_mesh() || values_["mesh"].contains("layers"));
  if (values_["mesh"].contains("box") &&
      largest_order(values_) > highest_order(cell_shape_of(values_["mesh"])))
    refuse("order", "triangles and tetrahedra take orders from 1 to {}. Lower it, or set `mesh.shape: hex`.",
           max_simplex_order);
  require_within_limits(values_);
}

Case Case::with_mesh_keys(const Json& keys) const {
  Case other = *this;
  Json mesh = keys;
  mesh.merge_patch(values_["mesh"]);
  for (const Json& near : keys.value("refine", Json::array())) {
    if (std::find(mesh["refine"].begin(), mesh["refine"].end(), near) == mesh["refine"].end())
      mesh["refine"].push_back(near);
  }
  if (is_sized_by_room_ && keys.contains("size")) mesh["size"] = keys["size"];
  other.values_["mesh"].merge_patch(mesh);
  return other;
}

std::string Case::cite(const std::string& key, const std::string& message) const {
  if (key.empty()) return message;
  if (key == "output.directory" && !arguments_.output.empty()) return "--output: " + message;
  return fmt::format("{}: {}: {}{}", origin_of(document_, arguments_.file, key), key, message,
                     misspelling_above(document_, key));
}

std::string Case::unit(const std::string& key) const { return unit_of(kept_spec(equation_), values_, key); }

bool Case::generates_mesh() const {
  return lower_case(Path(values_["mesh"].value("file", "box.msh")).extension().string()) != ".msh";
}

std::string Case::resolved_text() const { return case_heading + to_yaml(values_); }

std::vector<Path> Case::inputs() const {
  std::vector<Path> files{arguments_.file};
  collect_files(values_, files);
  return files;
}

Mesh Case::make_mesh(const std::function<void(int, double)>& vet) const { return mesh_from(values_, vet); }

Shape Case::shape(int dim) const {
  const bool te = values_.value("polarization", "tm") == "te";
  if (te && dim == 3)
    refuse("polarization", "the mesh is 3D, where all six fields are solved for. Remove the key.");
  return make_shape(te ? Equation::maxwell_te : equation_, dim, largest_order(values_),
                    precision_from(values_["precision"]), cell_shape_of(values_["mesh"]));
}

Model Case::make_model(int dim, const Mesh* mesh) const { return read_model(values_, shape(dim), mesh); }

std::optional<SnapshotOptions> Case::snapshots(int dim) const {
  if (!values_["output"].contains("snapshots")) return std::nullopt;
  const Json& given = values_["output"]["snapshots"];
  SnapshotOptions options{given["format"] == "vtu" ? SnapshotFormat::vtu : SnapshotFormat::vtkhdf,
                          precision_from(given["precision"]),
                          {},
                          given.value("surfaces", std::vector<std::string>())};
  const EquationTraits traits = traits_of(shape(dim).equation, dim);
  std::vector<std::string> wanted;
  for (const Json& name : given["fields"]) {
    const auto field = std::find_if(traits.fields.begin(), traits.fields.end(),
                                    [&](const Field& each) { return each.is_called(name); });
    if (field == traits.fields.end())
      refuse("output.snapshots.fields", "a 2D run has no '{}'. Remove it.", name.get<std::string>());
    wanted.push_back(field->array);
  }
  options.arrays = point_arrays(traits);
  std::erase_if(options.arrays, [&](const PointArray& array) {
    return std::count(wanted.begin(), wanted.end(), array.name) == 0;
  });
  return options;
}

}  // namespace dgwave
