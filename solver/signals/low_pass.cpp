// The signal is averaged onto a fine grid, filtered from there onto a coarser one, and interpolated. Blocks
// of that table are made when they are asked for, so that a long run needs no more memory than a short one.
#include "solver/signals/low_pass.hpp"

#include <map>
#include <memory>
#include <numbers>
#include <numeric>

namespace dgwave {
namespace {

class LowPass {
 public:
  LowPass(Signal signal, const SignalAnalysis& analysis, double step)
      : signal_(std::move(signal)),
        window_(analysis.window),
        fine_(step / fine_points),
        parts_(static_cast<int>(
            std::clamp(std::ceil(fine_ / std::max(analysis.interval, 0.25 / analysis.faint_frequency)), 16.0,
                       most_parts))) {
    constexpr double cutoff = 0.4, width = 4;
    for (int i = -reach; i <= reach; ++i) {
      const double x = static_cast<double>(i) / fine_points, phase = 2 * std::numbers::pi * cutoff * x;
      taps_.push_back((i == 0 ? 1 : std::sin(phase) / phase) * std::exp(-x * x / (2 * width * width)));
    }
    const double sum = std::accumulate(taps_.begin(), taps_.end(), 0.0);
    for (double& tap : taps_) tap /= sum;
  }

  double at(double time) {
    if (time < window_.first - (reach + 3 * stride) * fine_ && signal_.at(time) == 0) return 0;
    const double place = time / (stride * fine_), number = std::floor(place / block);
    if (blocks_.size() > most_blocks) blocks_.clear();
    std::vector<double>& table = blocks_[number];
    if (table.empty()) table = filtered((number * block - 2) * stride);
    const double within = std::clamp(place - number * block, 0.0, block - 1e-9);
    return quintic_between(&table[static_cast<std::size_t>(within)], within - std::floor(within));
  }

 private:
  static constexpr int fine_points = 32;  // a step
  static constexpr int stride = 4, block = 2048, reach = low_pass_reach * fine_points;
  static constexpr double most_parts = 1024;
  static constexpr std::size_t most_blocks = 2000;

  /// One block of the table, from that point of the fine grid on.
  [[nodiscard]] std::vector<double> filtered(double first) const {
    std::vector<double> table(block + 5), means((table.size() - 1) * stride + taps_.size() + 2);
    for (std::size_t i = 0; i + 1 < means.size(); ++i) {
      const double start = (first - reach - 1 + static_cast<double>(i)) * fine_;
      const int parts = start + fine_ > window_.first && start < window_.last ? parts_ : 2;
      for (int part = 0; part < parts; ++part) {
        const double place = (part + 0.5) / parts, value = signal_.at(start + place * fine_) / parts;
        if (!std::isfinite(value)) continue;  // past the run's end
        means[i] += (1 - place) * value;
        means[i + 1] += place * value;
      }
    }
    for (std::size_t i = 0; i < table.size(); ++i)
      table[i] = std::inner_product(taps_.begin(), taps_.end(), &means[i * stride + 1], 0.0);
    return table;
  }

  Signal signal_;
  Interval window_;
  double fine_;
  int parts_;  // samples of the signal in an interval of the fine grid
  std::vector<double> taps_;
  std::map<double, std::vector<double>> blocks_;
};

}  // namespace

Signal low_passed(Signal signal, const SignalAnalysis& analysis, double step) {
  return {[filter = std::make_shared<LowPass>(std::move(signal), analysis, step)](double time) {
    return filter->at(time);
  }};
}

}  // namespace dgwave
