// Members as a Slurm job array. Slurm's own queue is the only record of what has been submitted.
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
  [[nodiscard]] std::vector<std::string> submit(const std::vector<std::size_t>& members,
                                                const Queue& queue) const;

 private:
  /// Members `offset` + each index.
  struct Array {
    std::size_t offset;
    std::string indices;
  };

  [[nodiscard]] std::vector<Array> arrays_of(const std::vector<std::size_t>& members,
                                             std::size_t limit) const;
  [[nodiscard]] Words command_for(const Array& array, const std::vector<std::string>& earlier) const;
  [[nodiscard]] Words sbatch(Words words, const std::vector<std::string>& after) const;

  const SweepDirectory& directory_;
  int max_parallel_;
  Words member_options_, collect_options_;  // of sbatch
  std::string member_script_, collect_script_;
};

}  // namespace dgwave::sweep
