// For given poles the best strengths follow from non-negative least squares. Levenberg and Marquardt's method
// then moves the poles (variable projection; Golub and Pereyra, 1973), and Lawson's weights even out the
// error.
#include "fitting/pole_search.hpp"

#include <algorithm>
#include <numeric>

namespace dgwave::fitting {
namespace {

struct Term {
  std::size_t section, number;
  double constant;  // that must come with a unit of it
};

double constant_for(const PassiveSum& unit, const Limits& limits) {
  const Rates rates = unit.rates();
  return rates.damping / limits.coupling + std::pow(rates.turning / limits.coupling, 2);
}

std::vector<Term> terms_of(const std::vector<Section>& sections, const Limits& limits) {
  std::vector<Term> terms;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    for (std::size_t number = 0; number < (limits.conducts ? 3 : 2); ++number) {
      if (number == 1 && sections[i].turn == 0) continue;
      PassiveSum unit{1, 0, {sections[i]}};
      unit.sections[0].strengths[number] = 1;
      terms.push_back({i, number, constant_for(unit, limits)});
    }
  }
  return terms;
}

double sum_of_squares(const Vector& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

class PoleSearch {
 public:
  PoleSearch(const std::vector<Demands>& functions, const Limits& limits)
      : functions_(functions),
        limits_(limits),
        low_(functions[0].front().omega),
        high_(functions[0].back().omega) {}

  /// The best way to one more pole than `last` has. `before` has one fewer than that.
  [[nodiscard]] Poles grown(const Poles& last, const Poles* before, int count) const {
    std::vector<Poles> starts{evenly_spaced(count), with_best_of(last, {0})};
    if (before != nullptr) starts.push_back(with_best_of(*before, {0.03, 0.25, 0.7}));
    for (Poles& start : starts) improve(start, 25);
    return *std::ranges::min_element(starts, {}, [&](const Poles& poles) { return cost(poles); });
  }

  [[nodiscard]] FoundPoles judged(const Poles& poles) const {
    const Vector errors = errors_of(poles, false);
    return {poles, std::abs(std::ranges::max(errors, {}, [](double error) { return std::abs(error); })),
            std::sqrt(sum_of_squares(errors) / static_cast<double>(errors.size()))};
  }

  /// Lowers the largest error, until it is within the tolerance.
  [[nodiscard]] FoundPoles evened(FoundPoles best) const {
    Poles poles = best.poles;
    for (int round = 0; round < 10 && best.largest_error > 1; ++round) {
      const Vector errors = errors_of(poles, false);
      Vector worst(poles.emphasis.size(), 0.05 * best.largest_error);
      for (std::size_t i = 0; i < errors.size(); ++i)
        worst[i % worst.size()] = std::max(worst[i % worst.size()], std::abs(errors[i]));
      for (std::size_t i = 0; i < worst.size(); ++i) poles.emphasis[i] *= std::sqrt(worst[i]);
      const double most = std::ranges::max(poles.emphasis);
      for (double& each : poles.emphasis) each = std::max(each / most, 0.03);
      improve(poles, 3);
      if (FoundPoles found = judged(poles); found.largest_error < best.largest_error) best = std::move(found);
    }
    return best;
  }

  [[nodiscard]] Poles evenly_spaced(int count) const {
    Poles poles{{}, Vector(2 * functions_[0].size(), 1)};
    for (int i = 0; i < count; ++i)
      poles.sections.push_back(limited({low_ / 2 * std::pow(6 * high_ / low_, (i + 0.5) / count)},
                                       1 - 0.1 * (count - 1 - i) / count));
    return poles;
  }

 private:
  /// A resonance in the band must be wide enough for the demands to see it.
  [[nodiscard]] Section limited(Section section, double share = 1) const {
    section.decay = std::max(section.decay, section.turn > 0 ? 0 : low_ / 100);
    if (section.turn > 0) {
      section.turn = std::max(section.turn, low_ / 100);
      const double least = section.turn > low_ / 1.25 && section.turn < 1.25 * high_
                               ? std::max(0.04, limits_.least_damping)
                               : limits_.least_damping;
      section.decay = std::clamp(section.decay, least * section.turn, 2 * section.turn);
    }
    const double factor = std::min(1.0, share * limits_.reach / section.reach());
    return {factor * section.decay, factor * section.turn};
  }

  [[nodiscard]] Vector errors_of(const Poles& poles, bool emphasised) const {
    Vector errors;
    for (const Demands& demands : functions_) {
      const PassiveSum fit = fit_strengths(demands, poles, limits_);
      for (const auto& [omega, value, weights] : demands) {
        const Complex error = fit.at({0, omega}) - value;
        for (const Complex& weight : weights)
          errors.push_back((weight * error).real() *
                           (emphasised ? poles.emphasis[errors.size() % poles.emphasis.size()] : 1));
      }
    }
    return errors;
  }
  [[nodiscard]] double cost(const Poles& poles) const { return sum_of_squares(errors_of(poles, true)); }

  /// With one more section, of one of these damping ratios; zero stands for a real pole.
  [[nodiscard]] Poles with_best_of(const Poles& poles, const Vector& ratios) const {
    constexpr int places = 12;
    std::pair<double, Poles> best{HUGE_VAL, poles};
    for (const double ratio : ratios) {
      for (int i = 0; i <= places; ++i) {
        const double size =
            low_ / 4 * std::pow(4 * std::min(limits_.reach, 8 * high_) / low_, 1.0 * i / places);
        Poles tried = poles;
        tried.sections.push_back(limited(ratio > 0 ? Section{2 * ratio * size, size} : Section{size}));
        if (const double found = cost(tried); !(found >= best.first)) best = {found, std::move(tried)};
      }
    }
    return best.second;
  }

  /// By the logarithms of each section's size and, for a pair, of its damping.
  [[nodiscard]] Poles moved(Poles poles, const Vector& by) const {
    const double* step = by.data();
    for (Section& section : poles.sections) {
      const double factor = std::exp(std::clamp(*step++, -1.0, 1.0));
      section =
          limited({factor * section.decay * (section.turn > 0 ? std::exp(std::clamp(*step++, -1.0, 1.0)) : 1),
                   factor * section.turn});
    }
    return poles;
  }

  void improve(Poles& poles, int rounds) const {
    const std::size_t count = PassiveSum{1, 0, poles.sections}.poles();
    Vector errors = errors_of(poles, true);
    double caution = 0.03;
    for (int round = 0; round < rounds && count > 0; ++round) {
      const double before = sum_of_squares(errors);
      Rows rows(errors.size() + count, Vector(count + 1));
      for (std::size_t i = 0; i < errors.size(); ++i) rows[i][count] = -errors[i];
      for (std::size_t j = 0; j < count; ++j) {
        Vector by(count);
        by[j] = -1e-5;  // away from the limit of reach
        const Vector other = errors_of(moved(poles, by), true);
        for (std::size_t i = 0; i < errors.size(); ++i) rows[i][j] = (other[i] - errors[i]) / by[j];
      }
      for (int attempt = 0; attempt < 6; ++attempt, caution *= 4) {
        for (std::size_t j = 0; j < count; ++j)
          rows[errors.size() + j][j] = caution * std::sqrt(before) + 1e-12;
        Poles tried = moved(poles, least_squares(rows));
        Vector found = errors_of(tried, true);
        if (!(sum_of_squares(found) < before)) continue;
        poles = std::move(tried);
        errors = std::move(found);
        caution /= 3;
        break;
      }
      if (sum_of_squares(errors) > 0.99 * before) return;
    }
  }

  const std::vector<Demands>& functions_;
  Limits limits_;
  double low_, high_;
};

}  // namespace

PassiveSum fit_strengths(const Demands& demands, const Poles& poles, const Limits& limits) {
  const std::vector<Term> terms = terms_of(poles.sections, limits);
  const double with_conduction = constant_for({1, 1}, limits);
  Rows rows;
  std::vector<Complex> values;
  for (const auto& [omega, value, weights] : demands) {
    values = {limits.has_constant ? 1.0 : 0.0, limits.conducts ? Complex(with_conduction, -1 / omega) : 0.0};
    std::array<Complex, 3> own{};
    for (const Term& term : terms) {
      if (term.number == 0) own = poles.sections[term.section].terms({0, omega});
      values.push_back(own[term.number] + term.constant);
    }
    values.push_back(value - limits.least_constant);
    for (Complex weight : weights) {
      weight *= poles.emphasis[rows.size()];
      Vector& row = rows.emplace_back(values.size());
      for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = weight.real() * values[i].real() - weight.imag() * values[i].imag();
    }
  }
  const Vector strengths = non_negative_least_squares(rows);
  PassiveSum fit{limits.least_constant + strengths[0] + with_conduction * strengths[1], strengths[1],
                 poles.sections};
  for (std::size_t i = 2; const Term& term : terms) {
    fit.sections[term.section].strengths[term.number] = strengths[i];
    fit.constant += term.constant * strengths[i++];
  }
  return fit;
}

FoundPoles fewest_poles(const std::vector<Demands>& functions, const Limits& limits, int most) {
  constexpr double worth_a_pole = 0.85;
  constexpr int patience = 3;
  const PoleSearch search(functions, limits);
  std::vector<Poles> by_count{search.evenly_spaced(0)};
  FoundPoles chosen = search.judged(by_count[0]);
  for (int count = 1, chosen_count = 0;
       chosen.largest_error > 1 && count <= std::min(most, chosen_count + patience); ++count) {
    by_count.push_back(search.grown(by_count.back(), count > 1 ? &by_count[count - 2] : nullptr, count));
    FoundPoles found = search.judged(by_count.back());
    if (found.typical_error < 1) {
      if (FoundPoles even = search.evened(found); even.largest_error <= 1) return even;
    }
    if (found.typical_error > std::pow(worth_a_pole, count - chosen_count) * chosen.typical_error) continue;
    chosen = std::move(found);
    chosen_count = count;
  }
  return chosen;
}

}  // namespace dgwave::fitting
