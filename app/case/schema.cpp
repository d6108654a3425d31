#include "app/case/schema.hpp"

#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

using Kind = Spec::Kind;

std::string below(const std::string& parent, const std::string& name) {
  return parent.empty() ? name : parent + "." + name;
}

std::vector<std::string> names_of(const std::vector<Key>& keys) { return transformed(keys, &Key::name); }

std::string shown(const Node& node) {
  if (node.kind == Node::Kind::scalar) return fmt::format("'{}'", node.text.substr(0, 80));
  return node.kind == Node::Kind::list ? "a list" : node.kind == Node::Kind::map ? "a map" : "empty";
}

const std::string& scalar(const Node& node, const std::string& key, const char* wanted) {
  if (node.kind != Node::Kind::scalar) refuse(key, "expected {}, but the value is {}.", wanted, shown(node));
  return node.text;
}

std::size_t choose(const Node& node, const std::string& key, const std::vector<std::string>& choices) {
  const std::string text = lower_case(trim(scalar(node, key, ("one of " + join(choices)).c_str())));
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (lower_case(choices[i]) == text) return i;
  }
  refuse(key, "unknown value {}. {}", shown(node), suggest(node.text, choices));
}

Json number(const Node& node, const Spec& spec, const std::string& key) {
  const std::optional<double> value = parse_number(scalar(node, key, "a number"));
  if (!value) {
    refuse(key,
           "{} is not a finite number. Write it like 1500, 0.25 or 1e-3: with a decimal point, in SI units, "
           "and without the unit.",
           shown(node));
  }
  if (spec.kind == Kind::integer &&
      (*value != std::floor(*value) || *value < spec.min || *value > spec.max)) {
    refuse(key, "it must be {}, not {}.",
           spec.min == spec.max ? fmt::format("{:.0f}", spec.min)
                                : fmt::format("a whole number from {:.0f} to {:.0f}", spec.min, spec.max),
           node.text);
  }
  if (spec.min > 0 && *value <= 0) refuse(key, "it must be positive, not {}.", node.text);
  if (*value < spec.min || *value > spec.max)
    refuse(key, "it must lie between {:g} and {:g}, not {}.", spec.min, spec.max, node.text);
  return spec.kind == Kind::integer ? Json(static_cast<long>(*value)) : Json(*value);
}

/// Anything else is taken for a mistyped number, such as one with a unit.
bool is_formula(const Node& node) {
  return node.kind == Node::Kind::scalar && node.text.find_first_of("xyzXYZ*(") != std::string::npos &&
         !node.text.starts_with("0x");
}

class Validator {
 public:
  explicit Validator(const Path& base) : base_(base) {}

  [[nodiscard]] Json value(const Node& node, const Spec& spec, const std::string& key) const {
    switch (spec.kind) {
      case Kind::number:
        if (!spec.keys.empty() && node.kind == Node::Kind::map) {
          const bool is_grid = node.find("file") != nullptr || node.find("dataset") != nullptr;
          return value(node, (is_grid ? spec.keys.front() : spec.keys.back()).spec, key);
        }
        if (!spec.keys.empty() && is_formula(node)) return node.text;
        return number(node, spec, key);
      case Kind::integer:
        return number(node, spec, key);
      case Kind::choice:
        return spec.choices[choose(node, key, spec.choices)];
      case Kind::flag:
        return choose(node, key, {"true", "false", "yes", "no", "on", "off"}) % 2 == 0;
      case Kind::text:
        return scalar(node, key, "a text");
      case Kind::path:
        if (scalar(node, key, "a path").empty()) refuse(key, "the path is empty.");
        return tidy_path(base_ / node.text).string();
      case Kind::list:
        if (!spec.choices.empty() && node.kind == Node::Kind::scalar)
          return spec.choices[choose(node, key, spec.choices)];
        if (spec.keys.size() > 1 && node.kind == Node::Kind::map) return value(node, spec.keys[1].spec, key);
        return list(node, spec, key);
      case Kind::record:
        if (!spec.choices.empty() && node.kind == Node::Kind::scalar)
          return spec.choices[choose(node, key, spec.choices)];
        return record(node, spec.keys, key);
      case Kind::map:
        if (spec.takes_one_value && node.kind == Node::Kind::scalar)
          return value(node, spec.keys[0].spec, key);
        return map(node, spec, key);
      default:
        return variant(node, spec, key);
    }
  }

 private:
  [[nodiscard]] Json list(const Node& node, const Spec& spec, const std::string& key) const {
    // One entry may stand without its brackets.
    const bool bare = node.kind != Node::Kind::list;
    const auto size = static_cast<double>(bare ? 1 : node.children.size());
    if (size < spec.min || size > spec.max) {
      refuse(key, "expected a list of {:g}{} entries in brackets, but {}.", spec.min,
             std::isinf(spec.max)  ? " or more"
             : spec.max > spec.min ? fmt::format(" {} {:g}", spec.max > spec.min + 1 ? "to" : "or", spec.max)
                                   : "",
             bare ? "the value is " + shown(node)
                  : fmt::format("it has {}{}", size,
                                size > spec.max ? ". Decimals need a point, not a comma" : ""));
    }
    if (bare) return Json::array({value(node, spec.keys[0].spec, key)});
    Json items = Json::array();
    for (const Node& child : node.children)
      items.push_back(value(child, spec.keys[0].spec, below(key, std::to_string(items.size()))));
    return items;
  }

  [[nodiscard]] Json map(const Node& node, const Spec& spec, const std::string& key) const {
    if (node.kind != Node::Kind::map)
      refuse(key, "expected entries like `{}: ...`, but the value is {}.", spec.keys[0].name, shown(node));
    Json::object_t entries;
    // The document has no repeated keys, so the search that an insertion makes can be skipped.
    entries.reserve(node.children.size());
    for (const Node& child : node.children) {
      refuse_slip(child, key);
      entries.emplace_back(child.key, value(child, spec.keys[0].spec, below(key, child.key)));
    }
    return entries;
  }

  /// Slips that YAML reads as a key with no value.
  static void refuse_slip(const Node& child, const std::string& parent) {
    if (child.kind != Node::Kind::null) return;
    if (child.key.find(':') != std::string::npos)
      refuse(below(parent, child.key), "put a space after the colon.");
    if (parse_number(child.key)) {
      refuse(below(parent, child.key),
             "'{}' stands alone here. Give it a value; or, if it ends a decimal, use a point, not a comma.",
             child.key);
    }
  }

  [[nodiscard]] Json record(const Node& node, const std::vector<Key>& keys, const std::string& path) const {
    if (node.kind != Node::Kind::map && node.kind != Node::Kind::null)
      refuse(path, "expected keys ({}), but the value is {}.", join(names_of(keys)), shown(node));
    for (const Node& child : node.children) {
      const auto known = std::find_if(keys.begin(), keys.end(), [&](const Key& key) {
        return lower_case(key.name) == lower_case(child.key);
      });
      if (known == keys.end()) {
        refuse_slip(child, path);
        refuse(below(path, child.key), "unknown key. {}", suggest(child.key, names_of(keys)));
      }
      if (node.find(known->name) != &child)
        refuse(below(path, child.key), "the key '{}' is repeated. Keep one.", known->name);
    }
    Json filled = Json::object();
    for (const Key& key : keys) {
      const Node* child = node.find(key.name);
      if (child != nullptr && (child->kind != Node::Kind::null || !key.spec.is_section() || key.required)) {
        filled[key.name] = value(*child, key.spec, below(path, key.name));
      } else if (key.required && (key.unless.empty() || node.find(key.unless) == nullptr)) {
        refuse(below(path, key.name), "the key is missing. Add it: {}{}.", key.meaning,
               key.unit.empty() ? "" : ", in " + key.unit);
      } else if (key.fallback) {
        filled[key.name] = key.fallback(filled);
      }
    }
    return filled;
  }

  [[nodiscard]] Json variant(const Node& node, const Spec& spec, const std::string& path) const {
    const std::vector<std::string> types = names_of(spec.keys);
    Node whole = node;
    if (node.kind != Node::Kind::map) {
      choose(node, path, types);
      whole.key = "type";
      whole = Node{Node::Kind::map, "", "", {whole}, node.line};
    }
    const Node* type = whole.find("type");
    if (type == nullptr) {
      for (const Node& child : whole.children) refuse_slip(child, path);
      refuse(below(path, "type"), "the key is missing. Add it: one of {}.", join(types));
    }
    std::vector<Key> keys = spec.keys[choose(*type, below(path, "type"), types)].spec.keys;
    keys.insert(keys.begin(), {"type", {Kind::choice, {}, types}});
    return record(whole, keys, path);
  }

  const Path& base_;
};

}  // namespace

Json validate(const Node& node, const Spec& spec, const Path& base) {
  return Validator(base).value(node, spec, "");
}

std::string unit_of(const Spec& spec, const Json& value, const std::string& key) {
  if (!value.is_structured()) return "";
  const auto named = [](const Spec& parent, const std::string& name) {
    return std::ranges::find(parent.keys, name, &Key::name);
  };
  const Spec& parent = spec.kind == Kind::variant ? named(spec, value["type"])->spec : spec;
  for (const auto& entry : value.items()) {
    if (!lower_case(key + ".").starts_with(lower_case(entry.key() + "."))) continue;
    const auto child = parent.kind == Kind::record ? named(parent, entry.key()) : parent.keys.begin();
    if (child == parent.keys.end()) break;
    const bool last = key.size() == entry.key().size();
    return last || !child->unit.empty()
               ? child->unit
               : unit_of(child->spec, entry.value(), key.substr(entry.key().size() + 1));
  }
  return "";
}

}  // namespace dgwave
