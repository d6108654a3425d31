#include "solver/time/step_accuracy.hpp"

#include <numbers>

#include "solver/scene/expected_traces.hpp"

namespace dgwave {
namespace {

/// The mean over the volume.
double mean_error(const std::vector<OrderSummary>& all, double OrderSummary::*size, double frequency,
                  double seconds) {
  double sum = 0;
  for (const OrderSummary& each : all)
    sum += each.share * mesh_error(each.shape, each.order, frequency * each.*size, frequency * seconds);
  return sum;
}

/// The one whose error in phase is that of the whole trace, for an error that goes with its fifth power.
double phase_frequency(const Drive& drive) {
  double all = 0, sum = 0;
  for (const auto& [frequency, energy] : drive.analysis.lines) {
    const double part = frequency / drive.analysis.top_frequency,
                 radiated = energy * std::pow(part, drive.is_rate ? 4 : 2);
    all += radiated;
    sum += radiated * std::pow(part, 10);
  }
  return all > 0 ? drive.analysis.top_frequency * std::pow(sum / all, 0.1) : 0;
}

}  // namespace

double numerical_decay(const Space& space, const Schedule& schedule, double frequency) {
  double damping = 0;
  for (const OrderSummary& each : space.order_summaries)
    damping += each.share * damping_a_period(each.shape, each.order, frequency * each.typical_size);
  const double step = schedule.step();
  return frequency * damping -
         20 *
             std::log10(std::abs(RungeKutta(schedule.polynomial())
                                     .amplification({0, 2 * std::numbers::pi * frequency * step}))) /
             step;
}

StepAccuracy::StepAccuracy(const Space& space, const std::vector<Drive>& drives)
    : has_hexahedra_(space.has_hexahedra()),
      duration_(space.model.end),
      local_tolerance_(space.model.allowance(5e-4)) {
  if (space.model.step) return;
  const InitialBand& initial = space.initial_frequencies;
  // A pulse's error arises somewhat below the top of its band.
  frequency_ = std::max(
      {(space.model.room ? 1 : 0.7) * top_frequency(space.model, drives), initial.mean, initial.ringing});
  // A room's mesh is sized for its damping, and a hundredth of a degree warmer air moves its phases as much.
  if (frequency_ == 0 || (space.model.room && space.model.allowance(1) == 1)) return;
  const std::vector<OrderSummary>& orders = space.order_summaries;
  // Errors add in squares, so this share adds 6%.
  constexpr double share = 0.35, negligible = 1e-7;
  tolerance_ =
      std::max(share * mean_error(orders, &OrderSummary::typical_size, frequency_, duration_), negligible);

  if (space.model.cfl > 1) return;  // that asks for speed, at any error
  std::vector<double> frequencies{initial.erring()};
  const double lifetime = lifetime_of_waves(space, drives),
               crossing = norm(space.mesh.bounds.extent()) / space.media.of_first_cell().speeds[0];
  for (const Drive& drive : drives) {
    // A cavity of a few wavelengths has few modes, and a receiver may hear mostly the highest.
    const bool few_modes = lifetime > 5 * crossing && crossing * drive.analysis.top_frequency < 5;
    frequencies.push_back(
        std::max(phase_frequency(drive), few_modes ? 0.8 * drive.analysis.top_frequency : 0));
  }
  const auto follow = [&](double frequency, double error, bool is_carried) {
    const double allowed = space.model.allowance(std::max(error, 6e-4));
    for (const auto& [polynomial, longest] :
         {std::pair(has_hexahedra_ ? Polynomial::hex : Polynomial::accurate, &longest_step_),
          {Polynomial::longest, &longest_rough_step_}}) {
      // On a fixed ladder, so that a slight change of the case leaves the step as it is.
      double step = std::exp2(std::ceil(std::log2(1 / frequency)));
      // Below a hundredth of a radian a step, rounding would decide.
      while (
          step * frequency > 0.3 ||
          (step * frequency > 1e-3 && error_of(polynomial, frequency, step) * lifetime / duration_ > allowed))
        step *= std::exp2(-1.0 / 16);
      // Stability asks for as much where the mesh carries the frequency.
      if (step * frequency < 0.28 || !is_carried) *longest = std::min(*longest, step);
    }
  };
  // Both estimates are rough, and a mesh in 2D has less error than the measured ones.
  const double safe_share = space.mesh.dim == 3 ? 0.4 : 0.12;
  for (double frequency : frequencies) {
    frequency = std::min(frequency, space.resolution.highest);
    if (frequency > 0)
      follow(frequency, safe_share * mean_error(orders, &OrderSummary::small_size, frequency, lifetime),
             true);
  }
  // The mesh has no part in a medium's ringing.
  if (initial.ringing > 0) follow(initial.ringing, 3e-3, false);
}

double StepAccuracy::error_of(Polynomial polynomial, double frequency, double step) const {
  const std::complex<double> turn(0, 2 * std::numbers::pi * frequency * step);
  return duration_ / step * std::abs(RungeKutta(polynomial).amplification(turn) - std::exp(turn));
}

double StepAccuracy::automatic_step(double stable, bool local) const {
  if (frequency_ == 0 || stable == HUGE_VAL) return stable;
  if (has_hexahedra_) return std::min(stable, longest_step_);
  const double error = error_of(Polynomial::longest, frequency_, stable);
  if (error <= std::min(tolerance_, local ? local_tolerance_ : HUGE_VAL) && stable <= longest_rough_step_)
    return stable;
  return std::min(RungeKutta::accurate_share * stable, longest_step_);
}

}  // namespace dgwave
