// Finds the fastest correct plan: it times the likeliest structures, then changes one decision of
// the best at a time for as long as that pays and time remains.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "kernels/tuning/cache.hpp"
#include "kernels/tuning/planner.hpp"

namespace dgwave::cuda {

/// The tuner's hands. Each may throw, which rejects the plan.
struct TuningSteps {
  std::function<std::string(const Plan&)> compile;                    // called from several threads
  std::function<void(const Plan&, const std::string& image)> verify;  // throws if the answer is wrong
  std::function<double(const Plan&, const std::string& image)> time;  // seconds a stage
};

struct Attempt {
  Plan plan;
  double seconds = 0;
  std::string failure;  // empty if it was timed
};

struct Tuned {
  Plan plan{};
  std::string image;
  std::vector<Attempt> attempts;  // of this search
  SearchProgress progress{};
};

struct Search {
  double seconds = 0;        // after which no more compilations start, once one plan has passed
  double budget = HUGE_VAL;  // that it may take beyond the first plan, after which it can be taken up again
  const CacheEntry* earlier = nullptr;  // an unfinished search to go on from
  bool exhaustive = false;
  int threads = 1;
};

/// Throws if no candidate passes.
Tuned tune(const std::vector<Candidate>& candidates, const TuningSteps& steps, const Search& search);

}  // namespace dgwave::cuda
