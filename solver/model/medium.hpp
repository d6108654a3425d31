// Every equation's medium is an inertia and a speed for each kind of wave; impedance is their product.
#pragma once

#include "solver/model/loss.hpp"

namespace dgwave {

struct Medium {
  double inertia;              // density, or permeability
  std::vector<double> speeds;  // the fastest first; each in the direction in which it is fastest
  double damping = 0;          // the rate at which forces decay: conductivity / permittivity
  /// Empty if it is isotropic. Otherwise the matrix of Q^-1, as kernels/physics/anisotropy.hpp packs it. On
  /// forces it is over inertia x the first speed squared, and on flows it is times the inertia.
  std::vector<double> tensor{};
  double spread = 1;  // the last wave's least speed in any direction, over its greatest
  Loss loss{};
  /// The speeds are those that a run's band meets, which are so many times slower than those that `loss` is
  /// relative to.
  double index = 1;
  fitting::Rates memory{};  // of a medium as it is stepped, which has these in the place of `loss`

  /// Layers conduct less across them than along them. This is their normal, times the root of the share that
  /// is lacking.
  std::array<double, 3> insulation{};

  bool operator==(const Medium&) const = default;
  [[nodiscard]] double slowest() const { return is_fluid() ? speeds.front() : spread * speeds.back(); }
  [[nodiscard]] bool has_shear() const { return !is_fluid() && speeds.back() < speeds.front(); }
  /// A solid without a shear wave.
  [[nodiscard]] bool is_fluid() const { return speeds.back() == 0; }
  /// As Loss has it, with the conduction.
  [[nodiscard]] Complex compliance(int wave, double omega) const {
    return loss.compliance(wave, omega) - Complex(0, damping / omega);
  }
  [[nodiscard]] bool is_lossy() const { return damping > 0 || !loss.empty(); }
  /// Its inertia times a wave's speed squared: a modulus, or one over the permittivity.
  [[nodiscard]] double modulus(std::size_t wave) const { return inertia * speeds[wave] * speeds[wave]; }
  /// The same with its loss.
  [[nodiscard]] Complex modulus(int wave, double omega) const {
    return speeds[wave] > 0 ? inertia * std::pow(index * speeds[wave], 2) / compliance(wave, omega) : 0;
  }
  /// Of the first wave, which goes as exp(-gamma x).
  [[nodiscard]] Complex gamma(double omega) const {
    const Complex root = std::sqrt(compliance(0, omega));
    return omega / (index * speeds[0]) * Complex(std::abs(root.imag()), root.real());
  }
  /// Its force over its flow, which for a metal is the surface impedance.
  [[nodiscard]] Complex impedance(double omega) const { return Complex(0, omega) * inertia / gamma(omega); }
};

}  // namespace dgwave
