#include "app/commands/model_table.hpp"

#include "app/console.hpp"
#include "mesh/model_changes.hpp"

namespace dgwave {

Json model_json(const Mesh& mesh) {
  const ModelRecord& record = mesh.groups.model.value();
  const auto [volume, areas] = model_measures(mesh);
  Json materials = Json::array();
  for (std::size_t number = 1; number < areas.size(); ++number) {
    materials.push_back({{"name", mesh.groups.surfaces[number - 1].name},
                         {"drawn_area", record.drawn_areas[number]},
                         {"model_area", record.exposed_areas[number]},
                         {"mesh_area", areas[number]}});
  }
  return {{"tolerance", record.tolerance},
          {"triangles", record.facets},
          {"dropped_triangles", record.dropped_facets},
          {"closed_area", record.closed_area},
          {"largest_shift", record.deviation},
          {"model_volume", record.volume},
          {"mesh_volume", volume},
          {"materials", materials}};
}

void print_model(const Json& model) {
  const auto number = [](const Json& row, const char* key) { return row[key].get<double>(); };
  const auto beside = [&](const Json& row, const char* found, const char* wanted, const char* unit) {
    return fmt::format("{:.5g} {}, and {:.5g} in the model ({:+.2f}%)", number(row, found), unit,
                       number(row, wanted), 100 * (number(row, found) / number(row, wanted) - 1));
  };
  print_line(fmt::format(
      "{:<14}{} triangles, of which {} were too narrow to keep; features under {:.3g} m go", "Model",
      model["triangles"].dump(), model["dropped_triangles"].dump(), number(model, "tolerance")));
  print_line(fmt::format(
      "{:<14}{:.3g} m² of gaps were closed, and no vertex of a wall lies over {:.2g} m from the model", "",
      number(model, "closed_area"), number(model, "largest_shift")));
  print_line(fmt::format("{:<14}{}", "Volume", beside(model, "mesh_volume", "model_volume", "m³")));
  for (const Json& row : model["materials"]) {
    print_line(fmt::format("{:<14}{}: {}; {:.5g} drawn", "Area", row["name"].get<std::string>(),
                           number(row, "model_area") > 0 ? beside(row, "mesh_area", "model_area", "m²")
                                                         : "none of it faces the space",
                           number(row, "drawn_area")));
  }
}

}  // namespace dgwave
