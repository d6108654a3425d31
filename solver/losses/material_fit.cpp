#include "solver/losses/material_fit.hpp"

#include <numbers>

namespace dgwave {
namespace {

constexpr int demands_a_band = 48;
/// Of the errors allowed. The rest is for the frequencies between the demands, and for a varying medium's
/// rounding.
constexpr double fit_share = 0.8;
/// As parts of the operator's bound: the fastest pole, and the rate at which all may draw on a force, which
/// adds to the bound.
constexpr double free_reach = 0.5, free_coupling = 0.15;

/// `slope` is the change of the wave's index with the function that is fitted.
fitting::Demand demand_at(double omega, Complex value, Complex index, Complex slope, const Medium& medium,
                          const LossFit& errors) {
  const double floor = (medium.loss.table ? 1e-2 : 1e-6) * errors.attenuation * std::abs(index);
  // A wave that dies within a few wavelengths has no speed to speak of.
  const double relief = std::max(1.0, std::pow(10 * index.imag() / index.real(), 2));
  const double real = std::max(
      floor, index.real() * std::min(errors.speed * relief, std::max(errors.speed, errors.attenuation)));
  const double imaginary = std::max(floor, errors.attenuation * std::abs(index.imag()));
  return {omega, value, {slope / (fit_share * real), slope / Complex(0, fit_share * imaginary)}};
}

/// What is stepped as the case gives it.
fitting::PassiveSum exact_part(const MaterialFit& fit, const Medium& medium) {
  fitting::PassiveSum sum{0, fit.keeps_conduction ? medium.damping : 0};
  for (std::size_t i = 0; i < fit.exact.size(); ++i) {
    if (fit.exact[i]) sum.sections.push_back(medium.loss.poles[i]);
  }
  return sum;
}

fitting::Demands wave_demands(const MaterialFit& fit, const Medium& medium, const FitGoal& goal, int wave) {
  const fitting::PassiveSum exact = exact_part(fit, medium);
  fitting::Demands demands;
  for (const double omega : band_for(medium, goal.band).omegas(demands_a_band)) {
    const Complex value = medium.compliance(wave, omega), index = std::sqrt(value);
    demands.push_back(
        demand_at(omega, value - exact.at({0, omega}), index, 0.5 / index, medium, goal.errors));
  }
  return demands;
}

/// The bulk modulus has whatever P waves need beside the `shear` that was fitted, or else beside the exact
/// one.
fitting::Demands bulk_demands(const Medium& medium, const FitGoal& goal, const fitting::PassiveSum* shear) {
  const double share = medium.loss.shear_share;
  fitting::Demands demands;
  for (const double omega : goal.band.omegas(demands_a_band)) {
    const Complex whole = medium.compliance(0, omega), index = std::sqrt(whole);
    const Complex bulk =
        (1 - share) /
        (1.0 / whole - share / (shear != nullptr ? shear->at({0, omega}) : medium.compliance(1, omega)));
    demands.push_back(demand_at(omega, bulk, index, 0.5 * (1 - share) * whole * index / (bulk * bulk), medium,
                                goal.errors));
  }
  return demands;
}

std::vector<fitting::Demands> functions_of(const MaterialFit& fit, const std::vector<Medium>& media,
                                           const FitGoal& goal) {
  std::vector<fitting::Demands> functions;
  for (const Medium& medium : media) {
    const bool solid = medium.loss.shear_share > 0;
    functions.push_back(wave_demands(fit, medium, goal, solid ? 1 : 0));
    if (!solid || medium.loss.law != Loss::Law::constant_q) continue;
    // Where shear alone about accounts for the loss of P waves, no poles can do better.
    fitting::Demands bulk = bulk_demands(medium, goal, nullptr);
    if (std::ranges::all_of(bulk, [](const fitting::Demand& each) {
          return each.value.imag() * std::abs(each.weights[1]) < -5;
        }))
      functions.push_back(std::move(bulk));
  }
  return functions;
}

bool is_gentle(const fitting::PassiveSum& sum, double rate) {
  const fitting::Rates rates = sum.rates();
  return rates.reach <= 1.4 * free_reach * rate && rates.damping <= 1.3 * free_coupling * rate &&
         rates.turning <= free_coupling * rate;
}

/// A pole in the band or below it cannot be traded for a slower one, and a resonance there is best left as it
/// is.
void choose_exact_parts(MaterialFit& fit, const std::vector<Medium>& media, const FitGoal& goal,
                        double rate) {
  const auto in_all = [&](const auto& holds) { return std::ranges::all_of(media, holds); };
  fit.exact.assign(media[0].loss.poles.size(), true);
  if (in_all([&](const Medium& medium) { return is_gentle({1, medium.damping, medium.loss.poles}, rate); }))
    return;
  fit.keeps_conduction = in_all([&](const Medium& medium) {
    return is_gentle({1, 2 * medium.damping}, rate);
  });
  for (std::size_t i = 0; i < fit.exact.size(); ++i) {
    const double turn = media[0].loss.poles[i].resonance();
    fit.exact[i] =
        (turn > 0 && turn < 1.5 * 2 * std::numbers::pi * goal.band.high) || in_all([&](const Medium& medium) {
          return is_gentle({0.5, 0, {medium.loss.poles[i]}}, rate);
        });
  }
}

}  // namespace

LossBand band_for(const Medium& medium, LossBand band) {
  const IndexTable* table = medium.loss.table.get();
  if (table == nullptr) return band;
  return {std::max(band.low, table->begin()->first), std::min(band.high, table->rbegin()->first)};
}

MaterialFit fit_material(const std::vector<Medium>& media, const FitGoal& goal, double rate,
                         bool is_electric) {
  MaterialFit fit{MaterialFit::Kind::memory};
  choose_exact_parts(fit, media, goal, rate);
  const Loss::Law law = media[0].loss.law;
  if (law == Loss::Law::none && fit.keeps_conduction && std::ranges::count(fit.exact, false) == 0) return fit;

  const std::vector<fitting::Demands> functions = functions_of(fit, media, goal);
  const bool is_measured = law == Loss::Law::table, is_law = law != Loss::Law::none && !is_measured;
  const bool conducts =
      is_measured || (is_electric && (!fit.keeps_conduction || std::ranges::count(fit.exact, false) > 0));
  // On a fine mesh the fit then does not depend on the mesh.
  const double ample = (is_measured ? 100 : 30) * functions[0].back().omega;
  // Looser limits cost a shorter step, unless the constant has risen so far that the medium's own elements
  // are not the stiffest.
  double best = HUGE_VAL;
  for (int doublings = 0; doublings < 8; ++doublings) {
    const double coupling = std::ldexp(free_coupling * rate, doublings);
    const fitting::Limits limits{std::min(std::max(free_reach * rate, coupling), ample),
                                 std::min(coupling, ample),
                                 is_law ? 0.05 : 1,
                                 1e-6,
                                 true,
                                 conducts};
    fitting::FoundPoles found = fitting::fewest_poles(functions, limits, is_law || is_measured ? 12 : 5);
    const bool helped = found.typical_error < 0.7 * best;
    if (helped || found.largest_error <= 1) {
      best = found.typical_error;
      fit.poles = std::move(found.poles);
      fit.limits = limits;
    }
    // Measurements are never met to their last digit.
    if (found.largest_error <= 1 / fit_share || coupling > ample || (is_measured && (!helped || best < 3)))
      break;
  }
  return fit;
}

Relaxation relaxation_of(const MaterialFit& fit, const Medium& medium, const FitGoal& goal) {
  const bool solid = medium.loss.shear_share > 0;
  Relaxation found;
  if (fit.is_fitted())
    found[1] = fitting::fit_strengths(wave_demands(fit, medium, goal, solid ? 1 : 0), fit.poles, fit.limits);
  const fitting::PassiveSum exact = exact_part(fit, medium);
  found[1].conduction += exact.conduction;
  found[1].sections.insert(found[1].sections.end(), exact.sections.begin(), exact.sections.end());
  found[0] = !solid ? found[1]
             : medium.loss.law == Loss::Law::shear_q
                 ? fitting::PassiveSum{1, 0, fit.poles.sections}
                 : fitting::fit_strengths(bulk_demands(medium, goal, &found[1]), fit.poles, fit.limits);
  for (fitting::PassiveSum& sum : found)
    std::ranges::stable_sort(sum.sections, std::greater(), &fitting::Section::poles);
  return found;
}

Complex compliance_of(const Relaxation& relaxation, const Medium& medium, int wave, double omega) {
  const double share = wave == 1 ? 1 : medium.loss.shear_share;
  return 1.0 / ((1 - share) / relaxation[0].at({0, omega}) + share / relaxation[1].at({0, omega}));
}

}  // namespace dgwave
