#include "solver/pml/profile.hpp"

#include <algorithm>
#include <numbers>

namespace dgwave {
namespace {

/// In octaves, from the least to about 25° off the layer.
std::vector<double> grazing_cosines(double least) {
  std::vector<double> cosines;
  for (int octave = 0; std::ldexp(least, octave) < 0.4; ++octave)
    cosines.push_back(std::ldexp(least, octave));
  return cosines;
}

/// The model adds the cells' echoes as if in phase, so traces are measured to err by a third of this at most.
constexpr double allowed_echo = 2e-2;

/// The echo of plain damping has its phases, and so no such margin. A rise in it reflects a plane wave by
/// tan^2 / 2 times the rise over the frequency, and a guide's dispersive waves even when they meet it head
/// on.
double damping_weight(double cosine, double mismatch) {
  return std::max(7.0, 1.5 * (1 / (cosine * cosine) - 1) / mismatch);
}

/// Slower waves of a ringing guide than this part of its speed are kept from returning.
constexpr double slowest_return = 0.4;

/// Measured on plates and soft layers: their bending and ringing waves make most of a trace. Bending waves
/// echo where they are not resolved, and from damping no more than others do.
constexpr double guided_weight = 3;

/// The lines above a frequency, and their share of the energy.
std::pair<std::vector<SpectralLine>, double> lines_above(std::vector<SpectralLine> lines, double frequency) {
  double all = 0, above = 0;
  for (SpectralLine& line : lines) {
    all += line.energy;
    above += line.energy = line.frequency > frequency ? line.energy : 0;
  }
  return {lines, above / all};
}

}  // namespace

double Ringing::seconds_within(double distance) const { return distance / (slowest_return * speed); }

double clearance_for_ringing(const PmlDemand& demand) {
  const bool rings = std::ranges::any_of(demand.spectra, [&](const std::vector<SpectralLine>& lines) {
    return lines_above(lines, demand.ringing.cutoff).second > 1e-3 * demand.strictness.value_or(1);
  });
  return rings ? std::max(0.0,
                          slowest_return * demand.ringing.speed * demand.ringing.seconds - demand.distance) /
                     2
               : 0;
}

void GuideGrowth::include(const GuideGrowth& other) {
  rate = std::max(rate, other.rate);
  onset = std::min(onset, other.onset);
}

double GuideGrowth::damping(double own, double shift) const {
  const double tangent = own / (2 * std::sqrt(shift * (shift + own)));
  if (rate == 0 || tangent <= onset) return 0;
  return std::min(guide_damping * own, rate * std::min(1.0, (tangent - onset) / (1 - onset)));
}

std::vector<Slab> ramped_slabs(double thickness, int count, double top) {
  std::vector<Slab> slabs(count);
  for (int i = 0; i < count; ++i) {
    slabs[i] = {thickness / count,
                top * count * (integrated_ramp((i + 1.0) / count) - integrated_ramp(1.0 * i / count))};
  }
  return slabs;
}

EchoModel::EchoModel(const PmlDemand& demand) : demand_(demand), numerator_{1}, denominator_{1} {
  const int p = demand.order - (demand.lobatto ? 1 : 0);
  for (int k = 1; k <= p + 1; ++k) {
    numerator_.push_back(-numerator_.back() * (p - k + 1) / (k * (2 * p + 2.0 - k)));
    denominator_.push_back(denominator_.back() * (p - k + 2) / (k * (2 * p + 2.0 - k)));
  }
  // Travelling waves turn back some way into the layer, and the near field at its first cell.
  const double distance = demand.distance + 2 * demand.cell, nearest = demand.distance + demand.cell / 2;
  for (const std::vector<SpectralLine>& lines : demand.spectra) {
    if (demand.ringing.bending * std::sqrt(lines.front().frequency) < demand.slowest) {
      for (const double cosine : {1.0, least_cosine(demand.slowest)})
        add_trace(lines, {.speed = demand.slowest,
                          .cosine = cosine,
                          .weight = guided_weight,
                          .bending = demand.ringing.bending});
    }
    if (const auto [resonant, share] = lines_above(lines, demand.ringing.cutoff);
        share > 0 && distance < 2 * demand.ringing.speed * demand.ringing.seconds) {
      std::vector<double> cosines =
          grazing_cosines(std::max(0.06, 1.01 * distance / (demand.ringing.speed * demand.ringing.seconds)));
      cosines.push_back(slowest_return);
      for (const double cosine : cosines)
        add_trace(resonant, {.speed = demand.ringing.speed,
                             .cosine = cosine,
                             .weight = guided_weight * std::sqrt(cosine * share),
                             .rings = true});
    }
    const auto [ducted, above] = lines_above(lines, demand.cutoff);
    for (const double speed : {demand.slowest, demand.fastest}) {
      for (const double cosine : {1.0, 0.5}) add_trace(lines, {speed, cosine});
      for (const double cosine : grazing_cosines(least_cosine(speed))) add_trace(lines, {speed, cosine});
      // Modes near their cut-off graze the layer for as long as the run lasts.
      for (const double cosine : grazing_cosines(std::max(0.06, distance / (speed * demand.duration)))) {
        if (above > 0) add_trace(ducted, {speed, cosine, 0, std::sqrt(cosine * above)});
      }
      // The near field, in octaves of its decay.
      for (double decay = 2 / nearest; decay * speed > 2 * std::numbers::pi * lines.front().frequency;
           decay /= 2)
        add_trace(lines, {speed, 0, decay, 0.5 * std::exp(-decay * nearest)});
      if (demand.slowest == demand.fastest) break;
    }
  }
}

double EchoModel::least_cosine(double speed) const {
  const double distance = demand_.distance + 2 * demand_.cell;
  return distance / std::hypot(distance, std::min(demand_.offset, speed * demand_.duration));
}

double EchoModel::gain_by_images(double wavenumber, double cosine) const {
  const auto [source, receiver] = demand_.depths;
  if (source == HUGE_VAL || cosine > 0.99) return 1;
  const double range = demand_.distance * std::sqrt(1 - cosine * cosine) / cosine;
  const auto kept = [&](double path) { return std::min(1.0, 2 * wavenumber * path); };
  return std::max(1.0, kept(source * cosine) * kept(receiver * cosine) / kept(source * receiver / range));
}

void EchoModel::add_trace(const std::vector<SpectralLine>& lines, const Family& family) {
  const double decay = family.decay;
  const bool bends = family.bending < HUGE_VAL;
  double all = 0, own = 0;
  for (const SpectralLine& line : lines) all += line.energy;
  const std::size_t first = waves_.size();
  for (const SpectralLine& line : lines) {
    // What comes later than that does no harm.
    const Complex s(1 / demand_.duration, 2 * std::numbers::pi * line.frequency);
    const double speed = std::min(family.speed, family.bending * std::sqrt(line.frequency));
    const double wavenumber = std::abs(s) / speed, share = line.energy / all;
    if (share < 1e-7 || (decay > 0 && decay < wavenumber) || (bends && speed == family.speed)) continue;
    // A wave cannot graze more flatly than diffraction lets it.
    const double flattest = std::min(0.5, 0.5 / std::sqrt(wavenumber * speed * demand_.duration)),
                 steepness = std::max(family.cosine, flattest);
    const double mismatch = decay > 0 ? 1 : std::max(1.0 / 3, (1 - steepness) / (1 + steepness));
    // Damping counts as on the flattest path, since a guide's modes hold waves of many angles.
    const double path = decay > 0 ? 1 : family.rings ? steepness : std::max(flattest, least_cosine(speed));
    // Waves that meet it head on stand for all steep ones.
    const double gain =
        decay > 0 ? 1 : gain_by_images(wavenumber, std::max(std::min(steepness, 0.8), least_cosine(speed)));
    waves_.push_back({s, decay > 0 ? Complex(decay) : steepness * s / speed,
                      family.weight * gain * mismatch * std::sqrt(share),
                      damping_weight(path, mismatch) / (bends ? guided_weight : 1), traces_});
    own +=
        share *
        std::pow(std::norm(cell_response(demand_.cell * s /
                                         (family.rings ? demand_.slowest : std::min(demand_.slowest, speed)))
                               .second),
                 2);
  }
  // No layer need be better than the mesh before it.
  for (std::size_t i = first; i < waves_.size(); ++i)
    waves_[i].weight /=
        demand_.strictness ? *demand_.strictness * allowed_echo : std::max(allowed_echo, std::sqrt(own));
  ++traces_;
}

std::pair<EchoModel::Complex, EchoModel::Complex> EchoModel::cell_response(Complex z) const {
  Complex above = 0, below = 0, power = 1, last = 1;
  for (std::size_t k = 0; k < denominator_.size(); ++k, power *= z) {
    above += numerator_[k] * power;
    below += denominator_[k] * power;
    last = power;
  }
  const Complex inverse = std::conj(below) / std::norm(below);
  return {above * inverse, denominator_.back() * last * inverse};
}

void EchoModel::pass(const Slab& slab, double rate_before, double shift,
                     std::vector<Passage>& passages) const {
  const auto damping = [&](double rate) {
    return std::max(demand_.guide.damping(rate, shift), demand_.backward_share * rate);
  };
  const double plain = damping(slab.rate), rise = plain - damping(rate_before);
  for (std::size_t i = 0; i < waves_.size(); ++i) {
    const Wave& wave = waves_[i];
    Passage& passage = passages[i];
    if (std::norm(passage.transmission) < 1e-14) continue;
    const auto [through, jump] =
        cell_response(wave.normal * slab.thickness * (1.0 + slab.rate / (shift + wave.s)));
    passage.echo += std::sqrt(std::norm(passage.transmission)) * std::norm(jump);
    // Plain damping is not matched: each rise in it echoes.
    if (rise != 0)
      passage.damping_echo += wave.damping_weight * passage.transmission * rise / (wave.s + plain);
    passage.transmission *= through * through;
  }
}

std::pair<double, double> EchoModel::errors(const std::vector<Passage>& passages) const {
  std::vector<double> echoes(traces_ + 1), rests(traces_ + 1);
  for (std::size_t i = 0; i < waves_.size(); ++i) {
    const double square = waves_[i].weight * waves_[i].weight;
    echoes[waves_[i].trace] +=
        square * (passages[i].echo * passages[i].echo + std::norm(passages[i].damping_echo));
    rests[waves_[i].trace] += square * std::norm(passages[i].transmission);
  }
  return {std::sqrt(*std::ranges::max_element(echoes)), std::sqrt(*std::ranges::max_element(rests))};
}

double EchoModel::excess(const std::vector<Slab>& slabs, double shift) const {
  std::vector<Passage> passages(waves_.size());
  for (std::size_t i = 0; i < slabs.size(); ++i)
    pass(slabs[i], i > 0 ? slabs[i - 1].rate : 0, shift, passages);
  const auto [echo, rest] = errors(passages);
  return std::hypot(echo, rest);
}

/// Each slab in turn takes as much from the waves as its share of the echo allows.
std::vector<Slab> EchoModel::design(double thinnest, double shift, int most) const {
  constexpr int fewest = 3;
  constexpr double most_growth = 3, thickest = 2000;
  std::vector<Slab> slabs;
  std::vector<Passage> passages(waves_.size()), tried, best_passages;
  double echo = 0, rest = HUGE_VAL;
  while (std::ssize(slabs) < most && (std::ssize(slabs) < fewest || rest > 0.5)) {
    const Slab last = slabs.empty() ? Slab{thinnest, 0} : slabs.back();
    const double allowed = echo + std::max(0.3 * (0.9 - echo), 0.03);
    Slab best{};
    std::pair<double, double> best_errors{HUGE_VAL, HUGE_VAL};
    const auto is_allowed = [&](const Slab& slab) {
      pass(slab, last.rate, shift, tried = passages);
      const std::pair<double, double> found = errors(tried);
      const bool better = best_errors.first > allowed
                              ? found.first < best_errors.first
                              : found.first <= allowed && found.second < best_errors.second;
      if (better) std::tie(best, best_errors, best_passages) = std::tie(slab, found, tried);
      return found.first <= allowed;
    };
    for (double rate = shift / demand_.shift_share; rate > shift / 8 && rate >= last.rate; rate /= 1.6) {
      const double limit = std::min(most_growth * last.thickness, thickest * thinnest);
      double thickness = last.thickness;
      while (thickness <= limit && is_allowed({thickness, rate})) thickness *= 1.3;
    }
    slabs.push_back(best);
    passages = best_passages;
    std::tie(echo, rest) = best_errors;
  }
  return slabs;
}

}  // namespace dgwave
