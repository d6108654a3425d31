#include "app/sweep/sweep_file.hpp"

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"

namespace dgwave::sweep {
namespace {

/// On one line. With `quoted`, every text reads back as itself.
std::string flow_text(const Node& node, bool quoted) {
  const auto word = [&](const std::string& text) {
    return quoted ? Json(text).dump(-1, ' ', false, Json::error_handler_t::replace) : text;
  };
  if (node.kind == Node::Kind::null) return "null";
  if (node.kind == Node::Kind::scalar) return word(node.text);
  const bool map = node.kind == Node::Kind::map;
  const std::vector<std::string> items = transformed(node.children, [&](const Node& child) {
    return (map ? word(child.key) + ": " : "") + flow_text(child, quoted);
  });
  return (map ? "{" : "[") + join(items) + (map ? "}" : "]");
}

Spec range_spec() {
  using namespace specs;
  return record(
      {required({"from", list(number(), 1, 3), "the first value: a number, or a vector"}),
       required({"to", list(number(), 1, 3), "the last value"}),
       required({"count", integer(1, max_members), "the number of values"}),
       defaulting({"spacing", choice({"linear", "log"}), "equal differences, or equal ratios"}, "linear")});
}

std::vector<Node> range_values(const Node& node, const std::string& place) {
  Json range;
  try {
    range = validate(node, range_spec(), {});
  } catch (const InputError& error) {
    refuse(place + "." + error.key(), "{} A map here is a range; put values in a list.", error.what());
  }
  const std::vector<double> from = range["from"];
  const std::vector<double> to = range["to"];
  const int count = range["count"];
  const bool logarithmic = range["spacing"] == "log";
  if (from.size() != to.size()) refuse(place + ".to", "give {} entries, as `from` has.", from.size());
  if (count == 1 && from != to)
    refuse(place + ".count", "one value cannot reach from `from` to `to`. Give 2 or more.");
  std::vector<Node> values(count, {Node::Kind::list, "", "", {}, node.line});
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (logarithmic && !(from[axis] * to[axis] > 0))
      refuse(place + ".spacing", "a `log` range cannot reach or cross zero.");
    for (int i = 0; i < count; ++i) {
      const double part = count == 1 ? 0 : static_cast<double>(i) / (count - 1);
      double value = logarithmic ? from[axis] * std::pow(to[axis] / from[axis], part)
                                 : std::lerp(from[axis], to[axis], part);
      // Values are as a person would type them: 0.3 and 0, not what rounding makes of those.
      if (!logarithmic && std::abs(value) < 1e-14 * std::abs(to[axis] - from[axis])) value = 0;
      values[i].children.push_back({Node::Kind::scalar, "", fmt::format("{:.14g}", value), {}, node.line});
    }
  }
  for (Node& value : values) {
    if (node.find("from")->kind == Node::Kind::scalar) value = Node(value.children.front());
  }
  return values;
}

}  // namespace

Spec sweep_spec() {
  using namespace specs;
  const Spec slurm = record({
      {"partition", text()},
      {"account", text()},
      {"time", text(), "the limit of a member's job, such as 01:00:00; it requeues itself before that"},
      {"gpus", integer(0, 100'000), "for each member"},
      defaulting({"tasks", integer(1, 1'000'000), "MPI ranks for each member"}, 1),
      {"cpus", integer(1, 1024), "threads for each rank"},
      {"max_parallel", integer(1, max_members), "members that may run at once"},
      {"options", list(text()), "more options of sbatch, such as `--mem=8G`"},
  });
  return record({required({"case", path(), "the case file"}),
                 {"parameters",
                  map({"KEY", range_spec(), "a dotted key of the case, with a list of values or this range"}),
                  "every combination; the last key varies fastest"},
                 {"members", list(map({"KEY", text(), "a dotted key of the case, with any value"})),
                  "an explicit list; with `parameters`, each entry takes every combination"},
                 {"slurm", slurm, "for `--slurm`"}});
}

SweepFile::SweepFile(Path file) : path_(std::move(file)), document_(read_document(path_)) {
  if (document_.kind != Node::Kind::map ||
      (document_.find("case") == nullptr && document_.find("mesh") != nullptr)) {
    refuse("", "{}:1: this is not a sweep file, which names a `case` and gives `parameters` or `members`.",
           path_.string());
  }
  try {
    // Swept values may be anything, until they are in a case.
    Node rest = document_;
    for (Node& child : rest.children) {
      if (lower_case(child.key) == "parameters" || lower_case(child.key) == "members")
        child = {Node::Kind::null, child.key, "", {}, child.line};
    }
    values_ = validate(rest, sweep_spec(), tidy_path(path_).parent_path());
    require_file(case_file(), "case");
    if (const Node* members = document_.find("members")) read_members(*members);
    if (const Node* parameters = document_.find("parameters")) read_parameters(*parameters);
    if (axes_.empty())
      refuse("parameters", "the key is missing. Add it, or `members`: they say what varies.");
  } catch (const InputError& error) {
    throw InputError("", cite(error.key(), error.what()));
  }
}

std::string SweepFile::cite(const std::string& key, const std::string& message) const {
  return fmt::format("{}: {}: {}", origin_of(document_, path_, key), key, message);
}

Setting SweepFile::setting_of(const std::string& key, const Node& value, const std::string& place) {
  if (lower_case(key) == "output.directory")
    refuse(place, "each member has its own directory already. Remove the key.");
  if (key.find('=') != std::string::npos) refuse(place, "write `KEY: VALUE`, with no `=`.");
  const auto same = std::ranges::find(keys_, key);
  const auto number = static_cast<std::size_t>(same - keys_.begin());
  if (same == keys_.end()) keys_.push_back(key);
  if (keys_.size() > 1000) refuse(place, "the limit is 1000 keys.");
  return {number, flow_text(value, true), flow_text(value, false), value.line};
}

void SweepFile::read_members(const Node& members) {
  if (members.kind != Node::Kind::list || members.children.empty())
    refuse("members", "expected a list such as [{{order: 3}}, {{order: 4}}].");
  if (members.children.size() > max_members) refuse("members", "the limit is {} members.", max_members);
  std::vector<Choice>& axis = axes_.emplace_back();
  for (const Node& member : members.children) {
    const std::string place = fmt::format("members.{}", axis.size());
    if (member.kind != Node::Kind::map)
      refuse(place, "expected keys of the case with their values, such as {{order: 3}}.");
    Choice& choice = axis.emplace_back();
    for (const Node& value : member.children)
      choice.push_back(setting_of(value.key, value, place + "." + value.key));
  }
}

void SweepFile::read_parameters(const Node& parameters) {
  if (parameters.kind != Node::Kind::map || parameters.children.empty())
    refuse("parameters", "expected keys of the case with their values, such as `order: [3, 4]`.");
  for (const Node& parameter : parameters.children) {
    const std::string place = "parameters." + parameter.key;
    if (std::count(keys_.begin(), keys_.end(), parameter.key) > 0)
      refuse(place, "`members` sets this key too. Keep one.");
    if (parameter.kind != Node::Kind::scalar && parameter.children.empty())
      refuse(place, "give a list of values, or a range with `from`, `to` and `count`.");
    const std::vector<Node> values = parameter.kind == Node::Kind::map    ? range_values(parameter, place)
                                     : parameter.kind == Node::Kind::list ? parameter.children
                                                                          : std::vector{parameter};
    if (size() * values.size() > max_members)
      refuse(place, "this makes {} members or more; the limit is {}.", size() * values.size(), max_members);
    std::vector<Choice>& axis = axes_.emplace_back();
    for (const Node& value : values) axis.push_back({setting_of(parameter.key, value, place)});
  }
}

std::size_t SweepFile::size() const {
  std::size_t members = 1;
  for (const std::vector<Choice>& axis : axes_) members *= axis.size();
  return members;
}

std::vector<const Setting*> SweepFile::settings(std::size_t member) const {
  std::vector<const Setting*> settings;
  std::size_t stride = size();
  for (const std::vector<Choice>& axis : axes_) {
    stride /= axis.size();
    for (const Setting& setting : axis[member / stride % axis.size()]) settings.push_back(&setting);
  }
  return settings;
}

}  // namespace dgwave::sweep
