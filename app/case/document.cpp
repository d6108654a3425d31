#include "app/case/document.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_case_bytes = 4'000'000;
constexpr std::size_t max_depth = 24;
/// With aliases expanded; a node counts as its text and 32 bytes.
constexpr std::size_t max_values = 1'000'000, max_expanded_bytes = 32 * max_values;

struct SyntaxError {
  int line;
  std::string message;
};

[[noreturn]] void refuse_depth(int line) {
  throw SyntaxError{line, fmt::format("the nesting is too deep; the limit is {} levels", max_depth)};
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  Node root;
  int line = 1;  // of the last event

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(start(Node::Kind::null, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = start(Node::Kind::scalar, mark);
    if (!is_utf8(value))
      throw SyntaxError{line, "the text here is not UTF-8. Save the file in that encoding"};
    node.text = value;
    spend(value.size());
    add(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    line = mark.line + 1;
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end())
      throw SyntaxError{line, "an alias refers to a value that holds it. Write the value out"};
    add(copy(known->second, open_.size()), YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  void spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > max_expanded_bytes)
      throw SyntaxError{line, "with its aliases expanded, the file passes the limit of a million values"};
  }

  void limit_depth(std::size_t depth) const {
    if (depth > max_depth) refuse_depth(line);
  }

  Node start(Node::Kind kind, const YAML::Mark& mark) {
    if (kind != Node::Kind::null) line = mark.line + 1;  // an empty value's mark is that of the next key
    spend(32);
    return {kind, "", "", {}, line};
  }

  Node copy(const Node& node, std::size_t depth) {
    limit_depth(depth);
    spend(32 + node.key.size() + node.text.size());
    Node twin{node.kind, node.key, node.text, {}, node.line};
    for (const Node& child : node.children) twin.children.push_back(copy(child, depth + 1));
    return twin;
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.emplace_back(start(kind, mark), anchor);
    limit_depth(open_.size());
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Node::Kind::map) node.children = pair_up(std::move(node.children));
    add(std::move(node), anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = copy(node, 0);
    (open_.empty() ? root : open_.back().first.children.emplace_back()) = std::move(node);
  }

  /// From alternating keys and values to keyed values. A map's own keys win over merged ones.
  static std::vector<Node> pair_up(std::vector<Node> items) {
    std::vector<Node> entries;
    std::vector<Node> merged;
    std::map<std::string, int> lines;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      const Node& key = items[i];
      Node& value = items[i + 1];
      if (key.kind != Node::Kind::scalar)
        throw SyntaxError{key.line, "a key must be a name. Check the commas and colons here"};
      if (const auto [first, added] = lines.emplace(key.text, key.line); !added) {
        throw SyntaxError{key.line, fmt::format("the key '{}' is repeated; it is first on line {}. Keep one",
                                                key.text, first->second)};
      }
      value.key = key.text;
      value.line = key.line;
      if (key.text != "<<") {
        entries.push_back(std::move(value));
      } else if (value.kind == Node::Kind::list) {
        merged = std::move(value.children);
      } else {
        merged.push_back(std::move(value));
      }
    }
    for (Node& source : merged) {
      if (source.kind != Node::Kind::map) throw SyntaxError{source.line, "`<<` merges maps only"};
      for (Node& entry : source.children) {
        if (lines.emplace(entry.key, entry.line).second) entries.push_back(std::move(entry));
      }
    }
    return entries;
  }

  std::vector<std::pair<Node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t spent_ = 0;
};

/// Blanks that YAML does not take for blanks: yaml-cpp throws on some of them, and misreads others.
void refuse_false_blanks(const std::string& text) {
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::size_t content = line.find_first_not_of(" \t\r");
    if (const std::size_t at = line.find("\xC2\xA0");
        at < line.find('#') && (at == content || line[at - 1] == ':')) {
      throw SyntaxError{
          number, "the line has a no-break space, as text copied from a web page may. Type a plain one"};
    }
    if (content != std::string::npos && line[content] != '#' && line.find('\t') < content) {
      throw SyntaxError{number, "the line is indented with a tab, which YAML forbids. Use spaces"};
    }
  }
}

/// yaml-cpp scans all within brackets before its first event, at seconds and a gigabyte for 4 MB. So what is
/// far past a limit is found by counting. Quotes are not followed: no text holds that many.
void refuse_excess(std::string_view text) {
  int line = 1;
  int depth = 0;
  std::size_t values = 0;
  bool in_comment = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') ++line;
    if (c == '\n' || c == '\r') in_comment = false;
    if (c == '#' && (at == 0 || std::isspace(static_cast<unsigned char>(text[at - 1])) != 0))
      in_comment = true;
    if (in_comment) continue;
    if ((c == '[' || c == '{') && ++depth > 1000) refuse_depth(line);
    if ((c == ']' || c == '}') && depth > 0) --depth;
    const bool starts_value =
        std::string_view(",:[{").find(c) != std::string_view::npos || text.substr(at, 2) == "- ";
    if (starts_value && ++values > max_values)
      throw SyntaxError{line, "the file passes the limit of a million values"};
  }
}

Node parse(std::string text) {
  refuse_excess(text);
  if (text.find('\0') == std::string::npos) {
    if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
    refuse_false_blanks(text);
    // Before a final line break, an open quote would swallow the rest of the file without an error.
    text.erase(text.find_last_not_of(" \t\r\n") + 1);
  }
  std::istringstream stream(text);
  TreeBuilder builder;
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    TreeBuilder rest;
    for (int document = 0; parser.HandleNextDocument(rest); ++document) {
      if (rest.root.kind == Node::Kind::null && document < 8) continue;
      throw SyntaxError{std::max(rest.root.line, builder.line),
                        "a second document starts here, and would be ignored. Remove the `---`, or indent "
                        "all top-level keys alike"};
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      throw SyntaxError{builder.line, "a quote opened here or just below is never closed. Close it"};
    throw SyntaxError{
        error.mark.line + 1,
        fmt::format("this is not valid YAML ({}). Check its indentation, brackets and colons", error.msg)};
  }
  return std::move(builder.root);
}

/// The child that a dotted key starts with, and the rest of the key. Names of groups may hold dots.
std::pair<const Node*, std::string> descend(const Node& node, const std::string& key) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = key.find('.', end + 1);
    const std::string head = key.substr(0, end);
    const Node* child = node.find(head);
    if (const auto index = parse_number(head); node.kind == Node::Kind::list && index) {
      if (*index >= 0 && *index < static_cast<double>(node.children.size()))
        child = &node.children[static_cast<std::size_t>(*index)];
    }
    if (child != nullptr) return {child, end == std::string::npos ? "" : key.substr(end + 1)};
  }
  return {nullptr, key};
}

void forget_lines(Node& node) {
  node.line = 0;
  for (Node& child : node.children) forget_lines(child);
}

void set(Node& node, const std::string& key, Node value, const std::string& setting) {
  const bool removing = value.kind == Node::Kind::null;
  auto [found, rest] = descend(node, key);
  if (found == nullptr) {
    if (removing) return;
    const std::string head = key.substr(0, key.find('.'));
    rest = key.substr(std::min(head.size() + 1, key.size()));
    if (node.kind == Node::Kind::null) node.kind = Node::Kind::map;
    if (node.kind == Node::Kind::scalar)
      refuse("", "--set {}: '{}' is a single value, with no '{}' in it. Set it whole.", setting, node.key,
             head);
    if (node.kind == Node::Kind::list && head != std::to_string(node.children.size())) {
      refuse("", "--set {}: '{}' is a list of {}, numbered from 0, with no entry '{}'.", setting, node.key,
             node.children.size(), head);
    }
    found = &node.children.emplace_back(
        Node{Node::Kind::null, node.kind == Node::Kind::map ? head : "", "", {}, 0});
  }
  const auto child = node.children.begin() + (found - node.children.data());
  if (!rest.empty()) return set(*child, rest, std::move(value), setting);
  value.key = child->key;
  *child = std::move(value);
  if (removing) node.children.erase(child);
}

}  // namespace

const Node* Node::find(const std::string& name) const {
  if (kind != Kind::map) return nullptr;
  const Node* similar = nullptr;
  for (const Node& child : children) {
    if (child.key == name) return &child;
    if (child.key.size() == name.size() && lower_case(child.key) == lower_case(name)) similar = &child;
  }
  return similar;
}

Node read_document(const Path& file) {
  try {
    return parse(read_input(file, "", max_case_bytes));
  } catch (const SyntaxError& error) {
    refuse("", "{}:{}: {}.", file.string(), error.line, error.message);
  }
}

void apply_setting(Node& root, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  const std::string key(trim(std::string_view(setting).substr(0, equals)));
  if (equals == std::string::npos || key.empty() || trim(setting.substr(equals + 1)).empty() ||
      key.front() == '.' || key.back() == '.' ||
      std::count(key.begin(), key.end(), '.') > static_cast<long>(max_depth)) {
    refuse("", "--set {}: write KEY=VALUE, such as time.end=0.1, or KEY=null to remove a key.", setting);
  }
  try {
    Node value = parse(setting.substr(equals + 1));
    forget_lines(value);
    set(root, key, std::move(value), setting);
  } catch (const SyntaxError& error) {
    refuse("", "--set {}: {}.", setting, error.message);
  }
}

std::string origin_of(const Node& root, const Path& file, const std::string& key) {
  const Node* node = &root;
  for (std::string rest = key; !rest.empty();) {
    const Node* child = nullptr;
    std::tie(child, rest) = descend(*node, rest);
    if (child == nullptr) break;
    node = child;
  }
  if (node == &root)
    return key.empty() ? file.string() : fmt::format("{}:{}", file.string(), std::max(root.line, 1));
  return node->line == 0 ? "--set" : fmt::format("{}:{}", file.string(), node->line);
}

std::string misspelling_above(const Node& root, const std::string& key) {
  const auto [child, rest] = descend(root, key);
  if (child == nullptr || rest.empty()) return "";
  if (child->line != 0) return misspelling_above(*child, rest);
  std::vector<std::string> written;
  for (const Node& sibling : root.children) {
    if (sibling.line != 0) written.push_back(sibling.key);
  }
  const std::optional<std::string> meant = closest(child->key, written);
  if (!meant || descend(*child, rest).first != nullptr) return "";
  return fmt::format(" The case file has no '{}'. Did you mean '{}'?", child->key, *meant);
}

}  // namespace dgwave
