// What a back end accumulates over a run, or sums at each step, as plain arrays.
#pragma once

#include <array>
#include <cstdint>
#include <vector>
#include "kernels/problem/element_vectors.hpp"

namespace dgwave {

/// Fourier sums of some elements' states: [element][frequency][real, imaginary][node][field].
struct Transform {
  std::size_t frequencies = 0;
  std::vector<std::uint32_t> elements;  // ascending
};

/// Of every element: [element][map][peak, last magnitude, the one before][point].
struct Peaks {
  std::vector<double> weights;  // [map][field]: of the fields' squares, in that of the magnitude
  // Plane waves that some elements' states lack. Each step brings samples of their signals, evenly delayed.
  std::size_t wave_samples = 0;       // of all waves together
  std::vector<double> wave_states{};  // [wave][field]
  ElementVectors unlit{};  // those elements, ascending: [wave][point], the places among the samples
};

/// The power through surfaces: the sum over their faces' points of q . A(normal) q / 2.
struct Fluxes {
  std::vector<std::uint32_t> starts{0};  // [surface + 1], into the faces
  ElementVectors faces{};  // by link: normals, [face point][dim], times the area that each stands for

  [[nodiscard]] std::size_t surfaces() const { return starts.size() - 1; }
};

/// Spectra and peaks at points of their own. The sums are [point][frequency][real, imaginary][field], and the
/// peaks [point][map][peak, last magnitude, the one before].
struct GridPoints {
  std::size_t frequencies = 0;
  std::vector<double> weights{};  // as in Peaks
  ElementVectors places{};        // by ascending element: [point][dim], its coordinates from 1 on
};

struct Monitors {
  std::array<Transform, 2> transforms;  // for the whole field's spectra, and for surfaces'
  Peaks peaks;
  Fluxes fluxes;
  GridPoints grid{};
  /// The points of kernels/physics/ground_motion.hpp, as the grid's places. All subproblems know if any has
  /// some.
  ElementVectors ground{};
  bool has_ground = false;

  /// The factors that one step takes: [transform][frequency][real, imaginary], the plane waves' samples, the
  /// ground's steps in a unit of time, then the grid's.
  [[nodiscard]] std::size_t phases() const {
    return 2 * (transforms[0].frequencies + transforms[1].frequencies + grid.frequencies) +
           peaks.wave_samples + (has_ground ? 1 : 0);
  }
  /// Whether it has more than Fourier sums.
  [[nodiscard]] bool needs_every_step() const {
    return !peaks.weights.empty() || !grid.weights.empty() || has_ground || fluxes.surfaces() > 0;
  }
  [[nodiscard]] bool empty() const { return phases() == 0 && !needs_every_step(); }
};

}  // namespace dgwave
