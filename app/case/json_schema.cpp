#include "app/case/json_schema.hpp"

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {
namespace {

Json number_schema(const Spec& spec) {
  if (spec.kind == Spec::Kind::integer) {
    return {{"type", "integer"}, {"minimum", std::lround(spec.min)}, {"maximum", std::lround(spec.max)}};
  }
  Json schema{{"type", "number"}};
  if (spec.min == specs::smallest) {
    schema["exclusiveMinimum"] = 0;
  } else if (spec.min > -specs::largest) {
    schema["minimum"] = spec.min;
  }
  if (spec.max < specs::largest) schema["maximum"] = spec.max;
  return schema;
}

Json key_schema(const Key& key, Json& definitions) {
  Json schema = json_schema(key.spec, definitions);
  if (key.spec.is_section() && !key.required) schema = {{"anyOf", {schema, {{"type", "null"}}}}};
  std::string words = key.meaning;
  if (!key.unit.empty()) words += fmt::format(" [{}]", key.unit);
  if (!key.fallback_text.empty()) words += fmt::format(" (default: {})", key.fallback_text);
  if (!words.empty()) schema["description"] = words;
  return schema;
}

Json record_schema(const Spec& spec, Json& definitions) {
  Json schema{{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
  for (const Key& key : spec.keys) {
    schema["properties"][key.name] = key_schema(key, definitions);
    if (!key.unless.empty()) schema["if"]["required"] = {key.unless};
    if (key.required) (key.unless.empty() ? schema : schema["else"])["required"].push_back(key.name);
  }
  return schema;
}

Json list_schema(const Spec& spec, Json& definitions) {
  const Json item = json_schema(spec.keys[0].spec, definitions);
  Json schema{{"type", "array"}, {"items", item}, {"minItems", std::lround(spec.min)}};
  if (std::isfinite(spec.max)) schema["maxItems"] = std::lround(spec.max);
  if (spec.keys.size() > 1) return {{"anyOf", {schema, item, json_schema(spec.keys[1].spec, definitions)}}};
  return spec.min > 1 ? schema : Json{{"anyOf", {schema, item}}};
}

Json variant_schema(const Spec& spec, Json& definitions) {
  Json whole{{"type", "object"}, {"required", Json::array({"type"})}};
  Json bare = Json::array();
  for (const Key& type : spec.keys) {
    Json then = record_schema(type.spec, definitions);
    then["properties"]["type"] = {{"description", type.meaning}};
    if (!then.contains("required")) bare.push_back(type.name);
    whole["properties"]["type"]["enum"].push_back(type.name);
    whole["allOf"].push_back({{"if", schema_where("type", type.name)}, {"then", then}});
  }
  return bare.empty() ? whole : Json{{"anyOf", {whole, {{"enum", bare}}}}};
}

Json own_schema(const Spec& spec, Json& definitions) {
  switch (spec.kind) {
    case Spec::Kind::number: {
      if (spec.keys.empty()) return number_schema(spec);
      Json forms = Json::array({number_schema(spec), {{"type", "string"}, {"pattern", "[xyzXYZ*(]"}}});
      for (const Key& form : spec.keys) forms.push_back(json_schema(form.spec, definitions));
      return {{"anyOf", forms}};
    }
    case Spec::Kind::integer:
      return number_schema(spec);
    case Spec::Kind::choice:
      return {{"enum", spec.choices}};
    case Spec::Kind::flag:
      return {{"type", "boolean"}};
    case Spec::Kind::text:
    case Spec::Kind::path:
      return {{"type", Json::array({"string", "number"})}};
    case Spec::Kind::list:
      if (spec.choices.empty()) return list_schema(spec, definitions);
      return {{"anyOf", {list_schema(spec, definitions), {{"enum", spec.choices}}}}};
    case Spec::Kind::record:
      if (spec.choices.empty()) return record_schema(spec, definitions);
      return {{"anyOf", {record_schema(spec, definitions), {{"enum", spec.choices}}}}};
    case Spec::Kind::map: {
      const Json value = key_schema(spec.keys[0], definitions),
                 by_name{{"type", "object"}, {"additionalProperties", value}};
      return spec.takes_one_value ? Json{{"anyOf", {by_name, value}}} : by_name;
    }
    default:
      return variant_schema(spec, definitions);
  }
}

}  // namespace

Json json_schema(const Spec& spec, Json& definitions) {
  Json schema = own_schema(spec, definitions);
  if (spec.name.empty()) return schema;
  definitions[spec.name] = std::move(schema);
  return {{"$ref", "#/definitions/" + spec.name}};
}

Json schema_where(const std::string& key, const std::string& value, bool is_default) {
  Json condition;
  condition["properties"][key]["const"] = value;
  if (!is_default) condition["required"].push_back(key);
  return condition;
}

}  // namespace dgwave
