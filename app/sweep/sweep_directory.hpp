// A sweep's output directory. sweep.json lists the members; all else is read from their own directories.
#pragma once

#include "app/arguments.hpp"
#include "app/json.hpp"
#include "core/process.hpp"

namespace dgwave::sweep {

struct Member {
  std::vector<std::string> values;  // by key; empty where it has the case's own
  std::string digest;               // of its case

  bool operator==(const Member&) const = default;
};

struct Manifest {
  std::vector<std::string> keys, units;
  std::vector<Member> members;

  bool operator==(const Manifest&) const = default;
};

struct Outcome {
  std::string status;  // pending, interrupted, failed or completed
  std::string error;
  Json summary;  // null unless the member's present case has begun
};

/// 0000, 0001 ...
std::string member_name(std::size_t member);

struct SweepDirectory {
  Path path;

  [[nodiscard]] Path manifest_file() const { return path / "sweep.json"; }
  [[nodiscard]] Path table() const { return path / "sweep.csv"; }
  [[nodiscard]] Path traces() const { return path / "sweep.h5"; }
  [[nodiscard]] Path meshes() const { return path / "meshes"; }
  [[nodiscard]] Path slurm() const { return path / "slurm"; }
  [[nodiscard]] Path case_file(const std::string& name) const { return path / "cases" / (name + ".yaml"); }
  [[nodiscard]] Path results(const std::string& name) const { return path / "members" / name; }
  [[nodiscard]] Path log(const std::string& name) const { return results(name) / "log.txt"; }

  /// Refuses a directory where a sweep would replace what no sweep wrote. Changes nothing.
  void require_usable() const;
  [[nodiscard]] Manifest read_manifest() const;
  /// Writes the manifest and each member's case, so that later edits cannot reach a queued job.
  void adopt(const Manifest& manifest, const std::function<std::string(std::size_t)>& case_text) const;

  /// Moves finished results that no member has any more out of the members' way. Gives their new places.
  [[nodiscard]] std::vector<Path> keep_former_results(const Manifest& manifest) const;
  /// Results follow their members to the numbers that those now have.
  void renumber(const Manifest& manifest) const;

  [[nodiscard]] Outcome outcome(const Manifest& manifest, std::size_t member) const;
  /// The members that are not completed.
  [[nodiscard]] std::vector<std::size_t> unfinished(const Manifest& manifest) const;
  /// Makes a member's directory, with an empty log.
  void make_ready(std::size_t member) const;

  /// What follows a member's case file on its command line.
  [[nodiscard]] Words run_options(const DeviceArguments& device, std::size_t members) const;
};

}  // namespace dgwave::sweep
