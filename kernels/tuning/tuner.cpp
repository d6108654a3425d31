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
    if (search_.earlier != nullptr) recall(*search_.earlier);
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
    for (bool found_more = true; found_more;) {
      found_more = std::ranges::any_of(leaders(), [&](const Candidate* leader) {
        return attempt_all([&](const Candidate& other) { return distance(*leader, other) == 1; });
      });
    }
    tuned_.progress.seconds += watch_.seconds();
    tuned_.progress.is_finished = !is_cut_short_;
    return std::move(tuned_);
  }

 private:
  static int distance(const Candidate& a, const Candidate& b) {
    int differences = 0;
    for (std::size_t i = 0; i < a.ranks.size(); ++i) differences += a.ranks[i] != b.ranks[i] ? 1 : 0;
    return differences;
  }

  /// The two fastest plans, and a few more that tie with the first, since two decisions may pay only
  /// together.
  [[nodiscard]] std::vector<const Candidate*> leaders() const {
    constexpr double noise = 0.02;
    constexpr std::size_t least = 2, most = 6;
    std::vector<const Candidate*> found;
    for (const auto& [seconds, candidate] : by_time_) {
      if (found.size() < (seconds < (1 + noise) * by_time_.begin()->first ? most : least))
        found.push_back(candidate);
    }
    return found;
  }

  /// Its times may be of another mesh, so they are scaled by that of its best plan on this one.
  void recall(const CacheEntry& earlier) {
    tuned_ = {earlier.plan, earlier.stage, {}, earlier.search};
    std::vector<SearchProgress::Timing>& timings = tuned_.progress.timings;
    const double best = std::ranges::min(timings, {}, &SearchProgress::Timing::seconds).seconds;
    const double now = steps_.time(earlier.plan, earlier.stage);
    std::map<std::string, double> known;
    for (auto& [plan, seconds] : timings)
      known[describe(plan)] = seconds = seconds == best ? now : seconds * now / best;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      const auto found = known.find(describe(candidates_[i].plan));
      tried_[i] = found != known.end();
      if (tried_[i] && std::isfinite(found->second)) by_time_.emplace(found->second, &candidates_[i]);
    }
  }

  /// Whether one more plan, after those that are `compiling`, would take too long.
  bool out_of_time(std::size_t compiling) {
    constexpr double seconds_an_attempt = 0.12;  // to verify and time it
    if (search_.exhaustive || (by_time_.empty() && compiling == 0)) return false;
    if (!by_time_.empty() && tuned_.progress.seconds + watch_.seconds() > search_.seconds) return true;
    // Until the first plan is there, others compile beside it for nothing.
    const double spent =
        by_time_.empty() ? 0 : watch_.seconds() - first_seconds_ + tuned_.progress.compile_seconds;
    is_cut_short_ =
        is_cut_short_ || spent + seconds_an_attempt * static_cast<double>(compiling + 1) > search_.budget;
    return is_cut_short_;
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
      if (out_of_time(compiling.size())) break;
      tried_[i] = true;
      compiling.emplace_back(&candidate, std::async(std::launch::async, steps_.compile, candidate.plan));
    }
    while (!compiling.empty()) finish_oldest();
    return tuned_.attempts.size() > before;
  }

  void attempt(const Candidate& candidate, std::future<std::string>& compiled) {
    Attempt& result = tuned_.attempts.emplace_back(Attempt{candidate.plan, 0, ""});
    try {
      const Stopwatch wait;
      std::string image = compiled.get();
      if (by_time_.empty()) first_seconds_ = watch_.seconds();
      tuned_.progress.compile_seconds = std::max(tuned_.progress.compile_seconds, wait.seconds());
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
    tuned_.progress.timings.push_back({candidate.plan, result.failure.empty() ? result.seconds : HUGE_VAL});
  }

  const std::vector<Candidate>& candidates_;
  const TuningSteps& steps_;
  Search search_;
  Stopwatch watch_;
  double first_seconds_ = 0;  // until its first plan was compiled
  bool is_cut_short_ = false;
  std::vector<bool> tried_;
  std::multimap<double, const Candidate*> by_time_;
  Tuned tuned_;
};

}  // namespace

Tuned tune(const std::vector<Candidate>& candidates, const TuningSteps& steps, const Search& search) {
  return Tuner(candidates, steps, search).run();
}

}  // namespace dgwave::cuda
