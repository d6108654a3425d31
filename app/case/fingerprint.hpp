// What decides a case's results: its values by dotted key, with each file's content in place of its path.
#pragma once

#include <map>

#include "app/case/case.hpp"

namespace dgwave {

class Fingerprint {
 public:
  /// By path, so that many cases read their files once.
  using FileDigests = std::map<std::string, std::string>;

  Fingerprint(const Case& the_case, FileDigests& known);
  explicit Fingerprint(const Case& the_case);

  /// With the sizes that were chosen for the same case.
  [[nodiscard]] Fingerprint with_mesh_of(const Case& resolved) const;

  [[nodiscard]] std::string text() const;
  /// Of the keys that start with one of these; by default, of all.
  [[nodiscard]] std::string digest(const std::vector<std::string>& prefixes = {""}) const;
  [[nodiscard]] std::string mesh_digest() const { return digest({"mesh.", "geography."}); }

  /// Refuses, naming the change, unless a run of the case whose text() is `earlier` can go on as this one.
  /// Only keys that start with `changeable` may differ.
  void require_continuation_of(const std::string& earlier, const std::string& changeable) const;

 private:
  void add(const std::string& key, const Json& value, FileDigests& known);

  std::map<std::string, std::string> values_;
};

}  // namespace dgwave
