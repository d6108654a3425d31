// Impedance walls, and the filters that metals share with them. Of the wave p + Z u that meets one, R(s)
// times as much comes back as p - Z u. The constant part of R is a coupling, like that of any wall. The rest
// has a memory, which is stepped with the fields.
#pragma once

#include <set>

#include "solver/space/operator.hpp"

namespace dgwave {

/// How an impedance wall reflects in one material.
struct WallFit {
  double top = 0;  // of the band that it was fitted in, in Hz
  fitting::Rational reflection{};
  Index wall = no_index, material = no_index;
  std::optional<room::Target> target{};  // but for a metal or a port
};

/// The memory of an impedance wall's face: its rows of the sections, and the scaled impedance of its fluid.
struct WallFilter {
  std::uint32_t first_section, sections;
  double impedance;
};

/// By link. Curved cells keep their walls' memory themselves.
using CurvedFilters = std::map<std::uint32_t, WallFilter>;

/// Calls `visit(face, wall, material)` for each face whose wall has a memory. Beyond the model's walls,
/// `wall` counts on through its materials, for a region that is a metal.
void for_walls_with_memory(const Space& space, const std::function<void(Index, Index, Index)>& visit);

/// Each of those walls with each material that it meets. Fails unless a resumed run has one `earlier` fit for
/// each. The ports' walls are listed apart, and their fits come last.
using Meetings = std::set<std::pair<Index, Index>>;
Meetings meetings_of(const Space& space, const std::vector<WallFit>* earlier, bool of_ports = false);

/// One for each impedance wall and material that meet. `earlier` are those of the run that this one
/// continues. `signal_top` is the sources' highest frequency, and `bound` the operator's spectral bound.
std::vector<WallFit> fit_walls(const Space& space, double signal_top, double bound,
                               const std::vector<WallFit>* earlier, std::vector<Warning>& warnings);

/// What a fit's reflection in that material is relative to.
double wall_impedance(const Space& space, Index material);

/// All that the operator needs of a fit.
struct WallReflection {
  Index wall, material;
  double impedance;  // as wall_impedance gives it
  fitting::Rational reflection;
};

/// Gives their faces the couplings and the memory.
CurvedFilters attach_walls(const Space& space, const std::vector<WallReflection>& walls, Problem& problem);

/// A fit beside its target, as reflection coefficients.
struct WallComparison {
  std::vector<double> frequencies;
  std::vector<fitting::Complex> target, fit;  // the latter stops at the end of the fit's band

  [[nodiscard]] double largest_error() const;
};

/// At the frequencies that the case gives, or else over the band.
WallComparison compare_at_given(const WallFit& fit);
WallComparison compare_over_band(const WallFit& fit);

}  // namespace dgwave
