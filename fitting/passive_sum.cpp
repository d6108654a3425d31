#include "fitting/passive_sum.hpp"

#include <algorithm>

namespace dgwave::fitting {
namespace {

/// The library's division guards against overflow, at several times the cost.
Complex inverse(Complex value) { return std::conj(value) / std::norm(value); }

}  // namespace

std::array<Complex, 3> Section::terms(Complex s) const {
  if (turn == 0) return {decay * inverse(s + decay), 0, inverse(s * (s + decay))};
  const Complex over = inverse(s * (s + decay) + turn * turn);
  return {turn * turn * over, (decay * s + turn * turn) * over, (1.0 + decay * inverse(s)) * over};
}

/// In a pair the second is turn^2 / D times q, and the first is its rate over `turn`.
std::vector<MemoryVariable> Section::variables() const {
  const auto [first, second, third] = strengths;
  if (turn == 0) {
    const double drive = decay > 0 ? decay : 1;
    return {{drive, decay, 0, first, third / drive, 1}};
  }
  return {{turn, decay, -turn, second * decay / turn, third / turn, 0},
          {0, 0, turn, first + second, third * decay / (turn * turn), 1}};
}

/// The stable regions of the time polynomials are 3.7 times as long on the real axis as on the imaginary one.
double Section::reach() const {
  if (turn == 0) return decay;
  return std::max(turn * (1.15 + 2.5 * std::pow(std::max(0.0, 1 - decay / (2 * turn)), 2)),
                  decay > 2 * turn ? decay : 0);
}

double Section::resonance() const {
  const double plasma = std::sqrt(strengths[2]);
  return turn == 0 && decay < 2 * plasma ? plasma : turn;
}

Complex PassiveSum::at(Complex s) const {
  Complex sum = constant + conduction / s;
  for (const Section& section : sections) {
    const std::array<Complex, 3> terms = section.terms(s);
    for (std::size_t i = 0; i < terms.size(); ++i) sum += section.strengths[i] * terms[i];
  }
  return sum;
}

int PassiveSum::poles() const {
  int count = 0;
  for (const Section& section : sections) count += section.poles();
  return count;
}

PassiveSum PassiveSum::quickened(double factor) const {
  PassiveSum result = *this;
  result.conduction *= factor;
  for (Section& section : result.sections) {
    section.decay *= factor;
    section.turn *= factor;
    section.strengths[2] *= factor * factor;
  }
  return result;
}

PassiveSum PassiveSum::scaled(double factor) const {
  PassiveSum result{factor * constant, factor * conduction, sections};
  for (Section& section : result.sections) {
    for (double& strength : section.strengths) strength *= factor;
  }
  return result;
}

/// At high frequencies, s times the sum is constant x (s + damping + turning^2 / s).
Rates PassiveSum::rates() const {
  Rates found{conduction};
  for (const Section& section : sections) {
    const auto& [decay, turn, strengths] = section;
    found.damping += strengths[turn > 0 ? 1 : 0] * decay;
    found.turning +=
        strengths[0] * turn * turn + strengths[1] * std::max(0.0, turn * turn - decay * decay) + strengths[2];
    found.reach = std::max(found.reach, section.reach());
  }
  return {found.damping / constant, std::sqrt(found.turning / constant), found.reach};
}

}  // namespace dgwave::fitting
