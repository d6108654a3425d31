// A sweep file: which case, and which values of which of its keys.
#pragma once

#include "app/case/schema.hpp"

namespace dgwave::sweep {

constexpr std::size_t max_members = 100'000;

/// One value of one key.
struct Setting {
  std::size_t key;    // among the sweep's
  std::string yaml;   // for --set
  std::string shown;  // in tables
  int line;
};

class SweepFile {
 public:
  explicit SweepFile(Path file);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Path case_file() const { return values_["case"].get<std::string>(); }
  [[nodiscard]] Json slurm() const { return values_.value("slurm", Json::object()); }
  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<const Setting*> settings(std::size_t member) const;

  /// "sweep.yaml:12: slurm.time: message".
  [[nodiscard]] std::string cite(const std::string& key, const std::string& message) const;

 private:
  using Choice = std::vector<Setting>;

  Setting setting_of(const std::string& key, const Node& value, const std::string& place);
  void read_members(const Node& members);
  void read_parameters(const Node& parameters);

  Path path_;
  Node document_;
  Json values_;
  std::vector<std::string> keys_;
  std::vector<std::vector<Choice>> axes_;  // a member takes one choice of each; the last varies fastest
};

/// For the reference page.
Spec sweep_spec();

}  // namespace dgwave::sweep
