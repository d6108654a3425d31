// How the perfectly matched layer's damping rises with depth, and a model of the echo that follows from it.
//
// To a wave exp(s t - n x), a cell of thickness h that damps at a rate r has the length
// z = n h (1 + r / (shift + s)). The upwind method lets through T, the Pade approximant of exp(-z), and
// leaves a jump Q at the cell's front. A jump echoes as far as the flux is not matched to the wave, so the
// echo is
//
//     mismatch x (sum over cells of Q^2 x the T^2 of those before it, plus all T^2 for the back).
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "solver/signals/analysis.hpp"

namespace dgwave {

/// By default the fastest wave comes back e^-16 times as strong, if it meets the layer head on.
constexpr double usual_attenuation = 16;
/// As a part of the highest rate. Fields in a solid that die away within an element grow below 0.06.
constexpr double least_shift = 0.08;
/// The same on hexahedra, where they grow below 0.14 to 0.25, depending on the order and the rate.
constexpr double hex_solid_shift = 0.25;
/// Where waves are guided, the same; and plain damping as a part of the layer's own. See guides.hpp. Below
/// 0.09 of that backward waves grow, and above 0.18 the evanescent waves of a bending plate do.
constexpr double guide_shift = 0.2;
constexpr double guide_damping = 0.13;

/// How fast the PML amplifies the waves of a guide. That goes with the tangent of the largest angle by which
/// the stretch turns from the real axis, which is about one at guide_shift.
struct GuideGrowth {
  double rate = 0;   // per second, at that shift
  double onset = 1;  // the tangent below which the guide leaks faster

  /// Takes the worse of each.
  void include(const GuideGrowth& other);
  /// The plain damping that outweighs it, where the PML's own rate is `own`.
  [[nodiscard]] double damping(double own, double shift) const;
};

/// Inside the mesh the rate rises over this part of the layer, and then stays at its top.
constexpr double pml_ramp = 0.4;
/// Its integral, for a top of one and depths up to one.
constexpr double integrated_ramp(double depth) {
  return depth < pml_ramp ? depth * depth / (2 * pml_ramp) : depth - pml_ramp / 2;
}
constexpr double top_rate(double attenuation, double speed, double thickness) {
  return attenuation * speed / (2 * thickness * integrated_ramp(1));
}

/// One cell's worth of a layer, in metres and per second.
struct Slab {
  double thickness, rate;
};

std::vector<Slab> ramped_slabs(double thickness, int count, double top);

/// A solid guide's thickness resonances. Near each, its waves are as in a duct near its cut-off.
struct Ringing {
  double cutoff = HUGE_VAL;   // the lowest frequency
  double speed = 0;           // of that duct's medium, which lies between those of S and P waves
  double seconds = 0;         // for which they are heard
  double bending = HUGE_VAL;  // the phase speed of a plate's bending waves at 1 Hz

  /// For how long a path of that length keeps its slow waves from returning.
  [[nodiscard]] double seconds_within(double distance) const;
};

/// What meets one side, in SI units.
struct PmlDemand {
  int order = 1;
  bool lobatto = false;  // the elements are hexahedra, which echo about as simplices of one order less do
  double slowest = 0, fastest = 0;  // speeds
  double cell = 0;                  // the thickness of the mesh's cells there
  double duration = 0;
  /// Each is the spectrum of one trace that must be right.
  std::vector<std::vector<SpectralLine>> spectra{};
  /// From the sources to the front and back to the receivers, and the most that those lie apart along it.
  double distance = 0, offset = 0;
  /// Above this frequency, walls send waves back and forth along the layer.
  double cutoff = HUGE_VAL;
  GuideGrowth guide{};
  Ringing ringing{};
  /// How far the nearest sources and receivers lie from an opposite wall, whose mirror images may cancel
  /// them.
  std::array<double, 2> depths{HUGE_VAL, HUGE_VAL};
  /// The part of the rate that backward waves need as plain damping.
  double backward_share = 0;
  /// The least that the shift may be, as a part of the highest rate.
  double shift_share = least_shift;
  /// The echo that `accuracy` allows, as a part of the usual one.
  std::optional<double> strictness{};
};

/// Near a guide's resonances its waves are slow, and plain damping reflects them whole. This is how much
/// further off the layer must lie, so that they do not return in time.
double clearance_for_ringing(const PmlDemand& demand);

/// Up to this excess, traces are measured to err by under 1%.
constexpr double assured_excess = 1.5;

class EchoModel {
 public:
  explicit EchoModel(const PmlDemand& demand);

  [[nodiscard]] const PmlDemand& demand() const { return demand_; }

  /// The worst trace's relative error, over what is allowed: 1 or less will do.
  [[nodiscard]] double excess(const std::vector<Slab>& slabs, double shift) const;

  /// About the fewest slabs that will do, none thinner than `thinnest` or damping faster than the shift
  /// allows; or else the best of `most`.
  [[nodiscard]] std::vector<Slab> design(double thinnest, double shift, int most) const;

 private:
  using Complex = std::complex<double>;

  /// The waves of one trace. Those that `decay` along the normal, per metre, count only where that is faster
  /// than they turn.
  struct Family {
    double speed, cosine, decay = 0, weight = 1;
    double bending = HUGE_VAL;
    bool rings = false;  // in a guide, whose group speed is then `speed` times `cosine`
  };
  /// One frequency of one plane wave.
  struct Wave {
    Complex s, normal;
    double weight;          // its mismatch and its part of its trace, over that trace's allowance
    double damping_weight;  // of the echo of plain damping, beside that
    std::size_t trace;
  };
  /// What a wave has met so far.
  struct Passage {
    Complex transmission = 1;  // there and back
    double echo = 0;
    Complex damping_echo = 0;
  };

  /// Of the flattest path from a source by the layer to a receiver.
  [[nodiscard]] double least_cosine(double speed) const;
  void add_trace(const std::vector<SpectralLine>& lines, const Family& family);
  /// How much stronger an echo is beside the direct wave, for the mirror images of both.
  [[nodiscard]] double gain_by_images(double wavenumber, double cosine) const;
  /// T and Q.
  [[nodiscard]] std::pair<Complex, Complex> cell_response(Complex z) const;
  void pass(const Slab& slab, double rate_before, double shift, std::vector<Passage>& passages) const;
  /// The worst trace's echo so far, and what the back would add.
  [[nodiscard]] std::pair<double, double> errors(const std::vector<Passage>& passages) const;

  PmlDemand demand_;
  std::vector<double> numerator_, denominator_;
  std::vector<Wave> waves_;
  std::size_t traces_ = 0;
};

}  // namespace dgwave
