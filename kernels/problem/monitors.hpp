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

struct Monitors {
  std::array<Transform, 2> transforms;  // for the whole field's spectra, and for surfaces'
  Peaks peaks;
  Fluxes fluxes;

  /// The factors that one step takes: [transform][frequency][real, imaginary], then the plane waves' samples.
  [[nodiscard]] std::size_t phases() const {
    return 2 * (transforms[0].frequencies + transforms[1].frequencies) + peaks.wave_samples;
  }
  [[nodiscard]] bool empty() const {
    return phases() == 0 && peaks.weights.empty() && fluxes.surfaces() == 0;
  }
};

}  // namespace dgwave
