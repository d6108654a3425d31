// Members as Slurm job arrays. Only Slurm's own queue says what is submitted.
#pragma once

#include <map>

#include "app/sweep/sweep_directory.hpp"

namespace dgwave::sweep {

struct Queue {
  std::map<std::size_t, std::string> members;   // Slurm's state of each
  std::vector<std::string> arrays, collectors;  // job numbers
};

/// Empty, without asking Slurm, where nothing was ever submitted.
Queue queue_of(const SweepDirectory& directory);

class Submission {
 public:
  /// `options` is the sweep file's `slurm`. Refuses, by key, what cannot go in a script.
  Submission(const SweepDirectory& directory, const Json& options, DeviceArguments device,
             std::size_t members);

  /// The scripts, and in comments how they would be submitted.
  [[nodiscard]] std::string preview(const std::vector<std::size_t>& members) const;

  /// Submits `members`, and a job that collects after them and all that is queued. Gives the arrays' numbers.
  /// Where the site allows fewer jobs than that, each job runs several members in turn.
  [[nodiscard]] std::vector<std::string> submit(const std::vector<std::size_t>& members,
                                                const Queue& queue) const;

 private:
  /// Members `offset` + each index, or with a `list` those on its lines of these numbers, from 0.
  struct Array {
    std::size_t offset;
    std::string indices;
    std::string list{};  // a file in the sweep's folder for Slurm
  };

  [[nodiscard]] std::vector<Array> arrays_within(const std::vector<std::size_t>& members, std::size_t jobs,
                                                 std::size_t limit) const;
  [[nodiscard]] std::vector<Array> arrays_of(const std::vector<std::size_t>& members,
                                             std::size_t limit) const;
  /// It waits for the `cancelled` arrays, which may still hold its members.
  [[nodiscard]] Words command_for(const Array& array, const Words& earlier, Words cancelled = {}) const;
  [[nodiscard]] Words sbatch(Words words, const std::vector<std::string>& after) const;

  const SweepDirectory& directory_;
  int max_parallel_;
  Words member_options_, collect_options_;  // of sbatch
  std::string member_script_, collect_script_;
};

}  // namespace dgwave::sweep
