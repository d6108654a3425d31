#include "kernels/tuning/tuner.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/stopwatch.hpp"

namespace dgwave::cuda {
namespace {

class Tuner {
 public:
  Tuner(const std::vector<Candidate>& candidates, const TuningSteps& steps, const Search& search)
      : candidates_(candidates), steps_(steps), search_(search), tried_(candidates.size()) {}

  Tuned run() {
    std::set<std::vector<int>> structures;
    attempt_all([&](const Candidate& candidate) {
      const auto first = candidate.ranks.begin();
      const auto last = first + structural_decisions;
      return std::count_if(first, last, [](int rank) { return rank > 0; }) <= 1 &&
             structures.emplace(first, last).second;
    });
    if (search_.exhaustive || by_time_.empty()) {
      attempt_all([](const Candidate&) { return true; });
    }
    if (by_time_.empty()) {
      fail("no GPU kernel passed its test against the reference{}. `--device cpu` avoids the GPU.",
           tuned_.attempts.empty() ? "" : ": " + tuned_.attempts.front().failure);
    }
    // The runner-up too, since two decisions may pay only together.
    for (bool found_more = true; found_more;) {
      std::vector<const Candidate*> leaders;
      for (auto at = by_time_.begin(); at != by_time_.end() && leaders.size() < 2; ++at)
        leaders.push_back(at->second);
      found_more = false;
      for (const Candidate* leader : leaders) {
        found_more =
            found_more || attempt_all([&](const Candidate& other) { return distance(*leader, other) == 1; });
      }
    }
    return std::move(tuned_);
  }

 private:
  static int distance(const Candidate& a, const Candidate& b) {
    int differences = 0;
    for (std::size_t i = 0; i < a.ranks.size(); ++i) differences += a.ranks[i] != b.ranks[i] ? 1 : 0;
    return differences;
  }

  [[nodiscard]] bool out_of_time() const {
    return !search_.exhaustive && !by_time_.empty() && watch_.seconds() > search_.seconds;
  }

  /// Compiles ahead on other threads while this one uses the device. Says whether anything was tried.
  template <class Filter>
  bool attempt_all(const Filter& wanted) {
    std::deque<std::pair<const Candidate*, std::future<std::string>>> compiling;
    const auto finish_oldest = [&] {
      attempt(*compiling.front().first, compiling.front().second);
      compiling.pop_front();
    };
    const std::size_t before = tuned_.attempts.size();
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      const Candidate& candidate = candidates_[i];
      if (tried_[i] || !candidate.rejection.empty() || !wanted(candidate)) continue;
      if (std::ssize(compiling) >= search_.threads) finish_oldest();
      if (out_of_time()) break;
      tried_[i] = true;
      compiling.emplace_back(&candidate, std::async(std::launch::async, steps_.compile, candidate.plan));
    }
    while (!compiling.empty()) finish_oldest();
    return tuned_.attempts.size() > before;
  }

  void attempt(const Candidate& candidate, std::future<std::string>& compiled) {
    Attempt& result = tuned_.attempts.emplace_back(Attempt{candidate.plan, 0, ""});
    try {
      std::string image = compiled.get();
      steps_.verify(candidate.plan, image);
      result.seconds = steps_.time(candidate.plan, image);
      if (by_time_.empty() || result.seconds < by_time_.begin()->first) {
        tuned_.plan = candidate.plan;
        tuned_.image = std::move(image);
      }
      by_time_.emplace(result.seconds, &candidate);
    } catch (const std::exception& error) {
      result.failure = error.what();
    }
  }

  const std::vector<Candidate>& candidates_;
  const TuningSteps& steps_;
  Search search_;
  Stopwatch watch_;
  std::vector<bool> tried_;
  std::multimap<double, const Candidate*> by_time_;
  Tuned tuned_;
};

}  // namespace

Tuned tune(const std::vector<Candidate>& candidates, const TuningSteps& steps, const Search& search) {
  return Tuner(candidates, steps, search).run();
}

}  // namespace dgwave::cuda
