// Deals a survey's shots out among processes, through a folder in its output directory. The process that
// holds the directory is the survey's owner, and alone writes its results. Helpers leave theirs in the
// folder, and the owner runs again what a helper took and never finished.
#pragma once

#include <atomic>

#include "core/files.hpp"
#include "solver/shot_run.hpp"

namespace dgwave {

/// What the owner tells its helpers.
struct SurveyNotice {
  std::string digest;  // of the case
  std::size_t steps = 0;
  bool on_gpu = false;

  bool operator==(const SurveyNotice&) const = default;
};

/// Nothing unless the survey in that output directory takes helpers.
std::optional<SurveyNotice> survey_notice(const Path& directory);

/// Threads may take and deliver shots at once.
class ShotQueue {
 public:
  ShotQueue(const Path& directory, std::string digest, std::size_t shots);

  /// A shot is this process's for as long as this lives.
  struct Claim {
    std::size_t shot;
    std::unique_ptr<FileLock> lock;
  };
  /// The next that nobody has taken.
  std::optional<Claim> take();
  void deliver(ShotResult result) const;

  // The rest is the owner's.
  /// Frees all shots that are not completed.
  void reset(const std::vector<bool>& completed) const;
  void invite(SurveyNotice notice) const;
  void dismiss() const;
  /// If whoever took it is gone, and left no result.
  [[nodiscard]] std::optional<Claim> take_over(std::size_t shot) const;
  /// Hands over each result that helpers have left, and then removes it.
  void collect(const std::function<void(ShotResult)>& use) const;

 private:
  [[nodiscard]] Path file_of(std::size_t shot, const char* extension) const;

  Path folder_;
  std::string digest_;
  std::size_t shots_;
  std::atomic<std::size_t> next_ = 0;
};

}  // namespace dgwave
