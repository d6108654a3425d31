#include "solver/incidence/layered_wave.hpp"

#include <bit>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/FFT>

#include "core/lists.hpp"

namespace dgwave {
namespace {

/// Relative to the incident wave: the error of the decomposition, and what counts as silence.
constexpr double layered_error = 1e-4, layered_silence = 3e-4;
constexpr std::size_t most_wave_samples = std::size_t{1} << 17;

Interval heard_in(const std::vector<double>& samples, double level) {
  const auto is_heard = [&](double value) { return std::abs(value) > level; };
  return {static_cast<double>(std::ranges::find_if(samples, is_heard) - samples.begin()),
          static_cast<double>(samples.rend() - std::find_if(samples.rbegin(), samples.rend(), is_heard))};
}

std::vector<double> chebyshev_points(const Interval& range, double periods) {
  std::vector<double> points(range.length() > 0 ? static_cast<std::size_t>(std::min(3 * periods + 5, 60.0))
                                                : 1);
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = std::lerp(range.first, range.last,
                          std::pow(std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) /
                                            (2.0 * static_cast<double>(points.size()))),
                                   2));
  return points;
}

struct Skeleton {
  std::vector<std::size_t> picks;
  fitting::Rows shares;  // [pick][column]
};

/// Each column as a sum of the picked ones, until the weighted squares of what is left sum to `allowed`.
Skeleton skeleton_of(fitting::Rows columns, const std::vector<double>& weights, double allowed) {
  constexpr std::size_t most_picks = 120;
  const auto product = [](const fitting::Vector& a, const fitting::Vector& b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  };
  Skeleton found;
  std::vector<double> left(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) left[j] = weights[j] * product(columns[j], columns[j]);
  while (std::reduce(left.begin(), left.end()) > allowed && found.picks.size() < most_picks) {
    const std::size_t pick = found.picks.emplace_back(std::ranges::max_element(left) - left.begin());
    const fitting::Vector chosen = columns[pick];
    const double square = product(chosen, chosen);
    fitting::Vector& shares = found.shares.emplace_back(columns.size());
#pragma omp parallel for schedule(static)
    for (std::size_t j = 0; j < columns.size(); ++j) {
      shares[j] = product(chosen, columns[j]) / square;
      for (std::size_t i = 0; i < chosen.size(); ++i) columns[j][i] -= shares[j] * chosen[i];
      left[j] = weights[j] * product(columns[j], columns[j]);
    }
  }
  for (std::size_t r = found.picks.size(); r-- > 0;) {
    for (std::size_t earlier = 0; earlier < r; ++earlier) {
      const double part = found.shares[earlier][found.picks[r]];
      for (std::size_t j = 0; j < columns.size(); ++j) found.shares[earlier][j] -= part * found.shares[r][j];
    }
  }
  return found;
}

}  // namespace

LayeredWave::LayeredWave(const Space& space, const Surroundings& surroundings, const Drive& drive,
                         const PointState& state, const Point& slowness, const Point& origin)
    : space_(space),
      surroundings_(surroundings),
      drive_(&drive),
      state_(state),
      slowness_(slowness),
      origin_(origin) {
  const Mesh& mesh = space.mesh;
  const Point& normal = surroundings.stack().normal;
  lateral_ = slowness - dot(slowness, normal) * normal;
  if (norm(lateral_) < 1e-9 * norm(slowness)) lateral_ = {};
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.is_added(cell) && space.pml.sides_of(cell) != 0) continue;
    const Bounds bounds = cell_bounds(mesh, cell);
    const auto across = [&](const Point& way) { return bounds.along(way)[1] - bounds.along(way)[0]; };
    thickness_ = std::max(thickness_, across(normal));
    breadth_ = std::max(breadth_, across(lateral_));
  }
  const SignalAnalysis& analysis = drive.analysis;
  band_ = std::min(1.6 * analysis.faint_frequency,
                   std::max(2 * analysis.top_frequency, space.resolution.highest));
  interval_ = 1 / (8 * band_);
  if (analysis.onset == HUGE_VAL) return;

  double crossing = 0;
  for (const Layer& layer : surroundings.stack().layers)
    crossing = std::max(crossing, layer.is_metal ? 0 : norm(mesh.bounds.extent()) / layer.medium.slowest());
  const double lead = std::max(0.0, crossing - dot(slowness, mesh.bounds.nearest(origin) - origin));
  const bool ends = std::abs(drive.signal.at(analysis.window.last)) < 1e-6 * analysis.peak &&
                    analysis.window.last < space.model.end + lead;
  heard_ = {analysis.onset,
            ends ? analysis.window.last : std::max(analysis.onset, space.model.end + lead) + 16 / band_};
  const double least = 2 * (heard_.length() + 2 * crossing) / interval_;
  if (least > most_wave_samples)
    refuse(drive.signal_key,
           "over layers, a wave may last {} periods of its highest frequency, but with its way through the "
           "mesh this one lasts {:.0f}. Shorten it, or `time.end`.",
           most_wave_samples / 16, least / 16);
  std::size_t count = std::bit_ceil(static_cast<std::size_t>(least));
  for (; !transform(count); count *= 2) {
    if (count == most_wave_samples)
      refuse(drive.key,
             "the layers' response to this wave does not die away. Beyond a critical angle, that needs a "
             "signal whose mean is zero, such as a Ricker.");
  }
  last_delay_ += mesh.bounds.along(lateral_)[1] - dot(lateral_, origin);
}

bool LayeredWave::transform(std::size_t count) {
  const Stack& stack = surroundings_.stack();
  const Bounds& bounds = space_.mesh.bounds;
  const double period = static_cast<double>(count_ = count) * interval_, fade = 16 / band_;
  // The signals' clock is that of the middle of the mesh.
  const Point middle = origin_ + dot(0.5 * (bounds.min + bounds.max) - origin_, stack.normal) * stack.normal;
  const double offset = dot(slowness_, middle - origin_);
  first_time_ = heard_.first + offset - (period - heard_.length()) / 2.5;
  // Half a bin keeps clear of zero frequency, where a conductor has no wave.
  std::vector<Complex> samples(count), spectrum;
  for (std::size_t i = 0; i < count; ++i) {
    const double time = first_time_ - offset + static_cast<double>(i) * interval_;
    const double share = heard_.last == drive_->analysis.window.last
                             ? 1
                             : std::erfc(7 * (time - heard_.last) / fade + 3.5) / 2;
    if (time <= heard_.last)
      samples[i] = share * drive_->signal.at(time) *
                   std::polar(1.0, -std::numbers::pi * static_cast<double>(i) * interval_ / period);
  }
  Eigen::FFT<double>().fwd(spectrum, samples);
  const double largest =
      std::abs(std::ranges::max(spectrum, {}, [](Complex each) { return std::abs(each); }));
  lines_.clear();
  for (std::size_t bin = 0; bin < count / 8; ++bin) {
    const double frequency = (static_cast<double>(bin) + 0.5) / period;
    const Complex amplitude = spectrum[bin] * std::erfc(35 * (frequency / band_ - 0.9)) / 2.0;
    if (std::abs(amplitude) < 1e-7 * largest) continue;
    lines_.push_back({amplitude * std::polar(1.0, 2 * std::numbers::pi * frequency * dot(slowness_, middle)),
                      bin, solve_stack(space_, stack, state_, slowness_, frequency)});
  }

  const PointState size = space_.scaled(state_);
  const double level = layered_silence * std::sqrt(dot(size, size)) * drive_->analysis.peak;
  const auto [lowest, highest] = bounds.along(stack.normal);
  const double centre = dot(middle, stack.normal);
  const double ended = std::max(layered_silence, std::pow(10, -space_.model.decay.value_or(100) / 20));
  precursor_ = last_delay_ = 0;
  for (std::size_t layer = 0; layer < stack.layers.size(); ++layer) {
    for (const double height :
         {std::min(stack.layers[layer].top, highest), std::max(stack.layers[layer].bottom, lowest)}) {
      const Point point = middle + (height - centre) * stack.normal;
      fitting::ComplexRows factors(space_.fields());
      for (const Line& line : lines_) {
        const ComplexState state = line.waves.at(layer, point);
        for (int i = 0; i < space_.fields(); ++i) factors[i].push_back(state[i] / space_.unit_of(i));
      }
      for (const std::vector<Complex>& of_field : factors) {
        const std::vector<double> signal = signal_of(of_field);
        const auto [first, last] = heard_in(signal, level);
        if (first > last) continue;
        if (first < 0.05 * static_cast<double>(count) || last > 0.95 * static_cast<double>(count))
          return false;
        precursor_ = std::max(
            precursor_, heard_.first + first_delay(point) + precursor_ - (first_time_ + first * interval_));
        last_delay_ = std::max(
            last_delay_,
            first_time_ + heard_in(signal, level * ended / layered_silence).last * interval_ - heard_.first);
      }
    }
  }
  std::vector<double> own = transformed(samples, [](Complex each) { return std::abs(each); });
  last_delay_ -=
      first_time_ - offset + heard_in(own, ended * drive_->analysis.peak).last * interval_ - heard_.first;
  return true;
}

std::vector<double> LayeredWave::signal_of(const std::vector<Complex>& factors) const {
  std::vector<Complex> spectrum(count_), samples;
  for (std::size_t i = 0; i < lines_.size(); ++i)
    spectrum[lines_[i].bin] = 2.0 * factors[i] * lines_[i].amplitude;
  Eigen::FFT<double>().inv(samples, spectrum);
  std::vector<double> signal(count_);
  for (std::size_t i = 0; i < count_; ++i)
    signal[i] = (samples[i] *
                 std::polar(1.0, std::numbers::pi * static_cast<double>(i) / static_cast<double>(count_)))
                    .real();
  return signal;
}

double LayeredWave::first_delay(const Point& point) const {
  const Stack& stack = surroundings_.stack();
  const Layer& entry = stack.layers[stack.entry_of(slowness_).value()];
  const double height = dot(point, stack.normal);
  return dot(slowness_,
             point + (std::clamp(height, entry.bottom, entry.top) - height) * stack.normal - origin_) -
         precursor_;
}

LayeredWave::Tier LayeredWave::tier_at(std::size_t layer, long number) const {
  const Stack& stack = surroundings_.stack();
  const Layer& own = stack.layers[layer];
  // A cell's centre lies within half a box of the box's, and the cell reaches as far again.
  const double centre = static_cast<double>(number) * thickness_;
  const Interval heights{std::max(own.bottom, centre - thickness_), std::min(own.top, centre + thickness_)};
  std::vector<Point> points;
  for (const double height : chebyshev_points(heights, band_ * heights.length() / own.medium.slowest())) {
    for (const double delay : chebyshev_points({-breadth_, breadth_}, 2 * band_ * breadth_))
      points.push_back(origin_ + (height - dot(origin_, stack.normal)) * stack.normal +
                       (breadth_ > 0 ? delay / dot(lateral_, lateral_) : 0) * lateral_);
  }
  fitting::Rows columns(2 * lines_.size());
  std::vector<double> weights(columns.size());
#pragma omp parallel for schedule(static)
  for (std::size_t line = 0; line < lines_.size(); ++line) {
    weights[2 * line] = weights[2 * line + 1] = std::norm(lines_[line].amplitude);
    for (const Point& point : points) {
      const std::array parts = parts_of(lines_[line].waves.at(layer, point));
      for (int part = 0; part < 2; ++part) {
        const PointState scaled = space_.scaled(parts[part]);
        columns[2 * line + part].insert(columns[2 * line + part].end(), scaled.values,
                                        scaled.values + space_.fields());
      }
    }
  }
  const PointState size = space_.scaled(state_);
  const double incident =
      dot(size, size) * static_cast<double>(points.size()) * std::reduce(weights.begin(), weights.end()) / 2;
  const Skeleton skeleton =
      skeleton_of(std::move(columns), weights, layered_error * layered_error * incident);

  Tier tier;
  for (std::size_t r = 0; r < skeleton.picks.size(); ++r) {
    tier.picks.emplace_back(skeleton.picks[r] / 2, skeleton.picks[r] % 2);
    std::vector<Complex> factors(lines_.size());
    for (std::size_t line = 0; line < lines_.size(); ++line)
      factors[line] = {skeleton.shares[r][2 * line], skeleton.shares[r][2 * line + 1]};
    const auto samples = std::make_shared<const std::vector<double>>(signal_of(factors));
    const Interval heard = heard_in(*samples, 0.03 * layered_error * drive_->analysis.peak);
    Drive& drive = tier.drives.emplace_back(Drive{drive_->key, {}, {.peak = drive_->analysis.peak}});
    drive.signal.at = [samples, parent = drive_, first = first_time_, interval = interval_,
                       places =
                           Interval{std::max(heard.first, 2.0),
                                    std::min(heard.last, static_cast<double>(count_ - 4))}](double time) {
      const double place = (time - first) / interval;
      if (!parent->is_on || place < places.first || place > places.last) return 0.0;
      return quintic_between(&(*samples)[static_cast<std::size_t>(place) - 2], place - std::floor(place));
    };
  }
  return tier;
}

void LayeredWave::append_terms(std::size_t cell, const Point& point, std::vector<WaveTerm>& terms) const {
  const std::size_t layer = surroundings_.layer_of(cell).value();
  if (lines_.empty() || surroundings_.stack().layers[layer].is_metal) return;
  const Bounds bounds = cell_bounds(space_.mesh, cell);
  const Point centre = 0.5 * (bounds.min + bounds.max);
  const std::pair key(layer, std::lround(dot(centre, surroundings_.stack().normal) / thickness_));
  if (!tiers_.contains(key)) tiers_.emplace(key, tier_at(layer, key.second));
  const Tier& tier = tiers_.at(key);
  const double delay = breadth_ > 0 ? breadth_ * std::round(dot(lateral_, centre - origin_) / breadth_) : 0;
  const Point moved = point - (breadth_ > 0 ? delay / dot(lateral_, lateral_) : 0) * lateral_;
  for (std::size_t r = 0; r < tier.picks.size(); ++r)
    terms.push_back({&tier.drives[r], delay,
                     parts_of(lines_[tier.picks[r].first].waves.at(layer, moved))[tier.picks[r].second]});
}

}  // namespace dgwave
