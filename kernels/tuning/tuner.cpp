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
      const std::vector<int> structure = structure_of(candidate);
      return std::ranges::count(structure, 0) >= structural_decisions - 1 &&
             structures.insert(structure).second;
    });
    if (search_.exhaustive || by_time_.empty()) {
      attempt_all([](const Candidate&) { return true; });
    }
    if (by_time_.empty()) {
      fail("no GPU kernel passed its test against the reference{}. `--device cpu` avoids the GPU.",
           tuned_.attempts.empty() ? "" : ": " + tuned_.attempts.front().failure);
    }
    while (std::ranges::any_of(leaders(), [&](const Candidate* leader) {
      return attempt_all([&](const Candidate& other) { return distance(*leader, other) == 1; });
    })) {
    }
    const Candidate& best = steps_.time_sustained ? best_finalist() : *by_time_.begin()->second;
    tuned_.plan = best.plan;
    tuned_.image = image_of(best);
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

  static std::vector<int> structure_of(const Candidate& candidate) {
    return {candidate.ranks.begin(), candidate.ranks.begin() + structural_decisions};
  }

  /// The two fastest plans, and a few more within noise of the first: two decisions may pay only together.
  [[nodiscard]] std::vector<const Candidate*> leaders() const {
    std::vector<const Candidate*> found;
    for (const auto& [seconds, candidate] : by_time_) {
      if (found.size() < (seconds < 1.02 * by_time_.begin()->first ? 6U : 2U)) found.push_back(candidate);
    }
    return found;
  }

  /// A card at its power limit lowers its clock, which a burst does not show and which may cost a plan a
  /// tenth. Plans of one structure draw much the same power, so only the fastest of each is a finalist.
  const Candidate& best_finalist() {
    constexpr std::size_t most_finalists = 4;
    std::set<std::vector<int>> structures;
    const Candidate* best = by_time_.begin()->second;
    double least = HUGE_VAL;
    for (const auto& [seconds, candidate] : by_time_) {
      if (seconds >= least || structures.size() == most_finalists) break;
      if (!structures.insert(structure_of(*candidate)).second) continue;
      double& sustained = timing_of(candidate->plan).sustained;
      if (sustained == 0) {
        if (!has_time(1.5 * search_.seconds, sustained_seconds)) break;
        sustained = steps_.time_sustained(candidate->plan, image_of(*candidate));
      }
      if (sustained < least) std::tie(least, best) = std::pair(sustained, candidate);
    }
    return *best;
  }

  SearchProgress::Timing& timing_of(const Plan& plan) {
    return *std::ranges::find(tuned_.progress.timings, plan, &SearchProgress::Timing::plan);
  }

  /// An earlier search kept only its winner's.
  const std::string& image_of(const Candidate& candidate) {
    const auto [kept, is_new] = images_.try_emplace(describe(candidate.plan));
    if (is_new) steps_.verify(candidate.plan, kept->second = steps_.compile(candidate.plan));
    return kept->second;
  }

  /// Its times may be of another mesh, so they are scaled by that of its best plan on this one.
  void recall(const CacheEntry& earlier) {
    tuned_.progress = earlier.search;
    images_[describe(earlier.plan)] = earlier.stage;
    const double scale = steps_.time(earlier.plan, earlier.stage) / timing_of(earlier.plan).seconds;
    std::map<std::string, double> known;
    for (auto& [plan, seconds, sustained] : tuned_.progress.timings) {
      known[describe(plan)] = seconds *= scale;
      sustained *= scale;
    }
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      const auto found = known.find(describe(candidates_[i].plan));
      tried_[i] = found != known.end();
      if (tried_[i] && std::isfinite(found->second)) by_time_.emplace(found->second, &candidates_[i]);
    }
  }

  /// Whether the search is still within its `limit`, and this run's budget has `needed` seconds left.
  bool has_time(double limit, double needed) {
    if (search_.exhaustive) return true;
    if (!by_time_.empty() && tuned_.progress.seconds + watch_.seconds() > limit) return false;
    // Until the first plan is there, others compile beside it for nothing.
    const double spent =
        by_time_.empty() ? 0 : watch_.seconds() - first_seconds_ + tuned_.progress.compile_seconds;
    is_cut_short_ = is_cut_short_ || spent + needed > search_.budget;
    return !is_cut_short_;
  }

  /// Compiles ahead on other threads while this one uses the device. Says whether anything was tried.
  template <class Filter>
  bool attempt_all(const Filter& wanted) {
    constexpr double seconds_an_attempt = 0.12;  // to verify and time it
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
      const bool is_first = by_time_.empty() && compiling.empty();
      if (!is_first &&
          !has_time(search_.seconds, seconds_an_attempt * static_cast<double>(compiling.size() + 1)))
        break;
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
      images_[describe(candidate.plan)] = std::move(image);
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
  std::map<std::string, std::string> images_;  // by their plans' descriptions
  Tuned tuned_;
};

}  // namespace

Tuned tune(const std::vector<Candidate>& candidates, const TuningSteps& steps, const Search& search) {
  return Tuner(candidates, steps, search).run();
}

}  // namespace dgwave::cuda
