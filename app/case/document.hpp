// A YAML file as a tree of texts that remember their lines. What the texts mean is the schema's business.
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

struct Node {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;   // under which its map holds it
  std::string text;  // of a scalar
  std::vector<Node> children;
  int line = 0;  // of its key if it has one; 0 if it came from --set

  /// The child with this key, or else with it in another letter case.
  [[nodiscard]] const Node* find(const std::string& name) const;
};

/// Anchors and merge keys are expanded. Refuses repeated keys, and all that yaml-cpp would drop silently.
Node read_document(const Path& file);

/// Applies `dotted.key=value`, the value being YAML; null removes the key.
void apply_setting(Node& root, const std::string& setting);

/// Where a dotted key was given, or else the nearest key above it: "wave.yaml:12" or "--set".
std::string origin_of(const Node& root, const Path& file, const std::string& key);

/// Where a key is missing because --set added a map whose name is like one in the file, a sentence that says
/// so.
std::string misspelling_above(const Node& root, const std::string& key);

}  // namespace dgwave
