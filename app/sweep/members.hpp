// A sweep's members as cases, and their checks.
#pragma once

#include "app/case/case.hpp"
#include "app/sweep/sweep_directory.hpp"
#include "app/sweep/sweep_file.hpp"

namespace dgwave::sweep {

/// Meshes that are made and checked before any member starts. Members make any others.
constexpr std::size_t meshes_checked = 32;

class Members {
 public:
  /// Checks every member's keys and values.
  Members(const SweepFile& file, const SweepDirectory& directory);

  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  [[nodiscard]] std::string case_text(std::size_t member) const;

  /// Checks these members' groups, sources and receivers against their meshes, which go to `meshes` unless
  /// that is empty. Gives the most memory, in bytes, that one would need on the CPU.
  [[nodiscard]] double check_against_meshes(const std::vector<std::size_t>& members,
                                            const Path& meshes) const;

  /// A survey counts with its shots.
  [[nodiscard]] std::size_t runs_of(const std::vector<std::size_t>& members) const;

 private:
  /// Errors gain the member, and the file and line at fault.
  void with_member(std::size_t member, const std::function<void(const Case&)>& use) const;

  const SweepFile& file_;
  const SweepDirectory& directory_;
  Node case_document_;
  Manifest manifest_;
  std::vector<std::string> mesh_digests_;
  std::vector<std::size_t> shots_;  // by member
};

}  // namespace dgwave::sweep
