// A validated case as YAML, and a schema as Markdown.
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <set>

#include "app/case/schema.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

/// Quoted unless every YAML reader would take it for a text anyway.
void emit_text(YAML::Emitter& out, const std::string& text) {
  static const std::set<std::string> reserved{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  const std::string lower = lower_case(text);
  const bool plain = !lower.empty() && lower[0] >= 'a' && !reserved.contains(lower) &&
                     lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos;
  if (!plain) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const Json& value, int depth) {
  if (value.is_string()) return emit_text(out, value.get<std::string>());
  if (value.is_primitive()) {
    // YAML 1.1 readers take 1e-05 for a text, and 1.0e-05 for a number.
    std::string number = value.dump();
    if (const std::size_t e = number.find('e');
        value.is_number() && e != std::string::npos && number.find('.') == std::string::npos)
      number.insert(e, ".0");
    out << number;
    return;
  }
  if (depth >= 2 || value.empty()) out << YAML::Flow;
  out << (value.is_array() ? YAML::BeginSeq : YAML::BeginMap);
  for (const auto& entry : value.items()) {
    if (value.is_object()) emit_text(out, entry.key());
    emit(out, entry.value(), depth + 1);
  }
  out << (value.is_array() ? YAML::EndSeq : YAML::EndMap);
}

std::string values_of(const Spec& spec) {
  if (!spec.name.empty()) return fmt::format("as `{}`", spec.name);
  switch (spec.kind) {
    case Spec::Kind::number:
      return fmt::format(
          "number{}{}",
          spec.min > 0    ? " > 0"
          : spec.min == 0 ? " ≥ 0"
                          : "",
          spec.keys.empty() ? "" : ", expression of x, y, z, or " + values_of(spec.keys[0].spec));
    case Spec::Kind::integer:
      return spec.min == spec.max ? fmt::format("{:.0f}", spec.min)
                                  : fmt::format("{:.0f} to {:.0f}", spec.min, spec.max);
    case Spec::Kind::choice:
      return "`" + join(spec.choices, "`, `") + "`";
    case Spec::Kind::flag:
      return "`true`, `false`";
    case Spec::Kind::text:
      return "text";
    case Spec::Kind::path:
      return "path";
    case Spec::Kind::list:
      if (!spec.choices.empty())
        return fmt::format("list: {}; or `{}`", values_of(spec.keys[0].spec), spec.choices[0]);
      return spec.keys[0].spec.keys.empty() ? "list: " + values_of(spec.keys[0].spec) : "list";
    default:
      return spec.choices.empty() ? "" : fmt::format("the keys below, or `{}`", spec.choices[0]);
  }
}

class Reference {
 public:
  std::vector<std::string> rows;
  std::vector<const Spec*> shared;

  void add_keys_of(const Spec& spec, const std::string& path) {
    for (const Key& key : spec.keys) {
      if (spec.kind == Spec::Kind::list) {
        add_keys_of(key.spec, &key == spec.keys.data() ? path + ".N" : path);
      } else if (spec.kind == Spec::Kind::number) {
        key.spec.name.empty() ? add_keys_of(key.spec, path) : share(key.spec);
      } else if (spec.kind == Spec::Kind::variant) {
        rows.push_back(fmt::format("| `{}.type: {}` | | | | {} |\n", path, key.name, key.meaning));
        add_keys_of(key.spec, path);
      } else {
        add(key, path.empty() ? key.name : path + "." + key.name);
      }
    }
  }

 private:
  void add(const Key& key, const std::string& path) {
    rows.push_back(fmt::format("| `{}` | {} | {} | {} | {} |\n", path, values_of(key.spec), key.unit,
                               !key.required        ? key.fallback_text
                               : key.unless.empty() ? "required"
                                                    : "required without `" + key.unless + "`",
                               key.meaning));
    if (key.spec.name.empty()) return add_keys_of(key.spec, path);
    share(key.spec);
  }

  void share(const Spec& named) {
    if (std::none_of(shared.begin(), shared.end(),
                     [&](const Spec* spec) { return spec->name == named.name; }))
      shared.push_back(&named);
  }
};

}  // namespace

std::string to_yaml(const Json& value) {
  YAML::Emitter out;
  emit(out, value, 0);
  return std::string(out.c_str()) + '\n';
}

std::vector<std::string> reference_rows(const Spec& spec) {
  Reference reference;
  reference.add_keys_of(spec, "");
  for (const Spec* shared : std::vector(reference.shared)) reference.add_keys_of(*shared, shared->name);
  return reference.rows;
}

}  // namespace dgwave
