#include "app/case/json_schema.hpp"
#include "app/case/keys.hpp"
#include "app/case/room_keys.hpp"
#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/sweep/sweep_file.hpp"

namespace dgwave {
namespace {

Json case_schema(Json& definitions) {
  Json schema{{"type", "object"}};
  for (const Equation equation : all_equations()) {
    const std::string name = traits_of(equation, 3).name;
    schema["properties"]["equation"]["enum"].push_back(name);
    schema["allOf"].push_back({{"if", schema_where("equation", name, equation == all_equations().front())},
                               {"then", json_schema(case_spec(equation), definitions)}});
  }
  schema["allOf"].push_back(room_conditions());
  return schema;
}

/// Swept values may be anything, until they are in a case.
Json sweep_schema(Json& definitions) {
  Json schema = json_schema(sweep::sweep_spec(), definitions);
  Json& parameter = schema["properties"]["parameters"]["anyOf"][0]["additionalProperties"];
  parameter["anyOf"][1] = {{"not", {{"type", "object"}}}};
  Json& members = schema["properties"]["members"];
  members = {{"type", "array"}, {"items", {{"type", "object"}}}, {"description", members["description"]}};
  return schema;
}

}  // namespace

std::string schema_text(const std::string& kind) {
  Json definitions = Json::object();
  Json schema{{"title", "dgwave " + kind}, {"$schema", "http://json-schema.org/draft-07/schema#"}};
  schema.update(kind == "sweep" ? sweep_schema(definitions) : case_schema(definitions));
  schema["definitions"] = definitions;
  return json_text(schema);
}

int schema_command(const std::string& kind) {
  print_line(schema_text(kind));
  return exit_done;
}

}  // namespace dgwave
