// The frequencies that a mesh carries, and those that initial fields hold.
#pragma once

#include "solver/element/error_model.hpp"
#include "solver/scene/scene.hpp"
#include "solver/signals/analysis.hpp"

namespace dgwave {

constexpr double resolving_edge(CellShape shape, int order, double wavelength) {
  return order * wavelength / points_per_wavelength(shape, order);
}

/// In metres: a simplex's mean edge, or a hexahedron's longest.
double typical_edge(const Mesh& mesh, std::size_t cell);
/// That over the cell's height.
double flatness_of(const Mesh& mesh, std::size_t cell);

struct Resolution {
  double frequency;     // the highest that every element of the user's mesh carries
  std::size_t element;  // that limits it, by its number in the whole
  double edge;          // as typical_edge gives it
  double highest = 0;   // the highest that any carries
};

/// Those cells that `left_out` names do not count.
Resolution resolution_of(const Scene& scene, const Orders& orders,
                         const std::function<bool(std::size_t)>& left_out = {});

/// In Hz; the first three are zero if the fields are uniform.
struct InitialBand {
  double mean = 0;                // the root of the mean square
  double top = 0;                 // as a signal's
  double high = 0;                // as `mean`, of the fields' slopes
  double energy = 0, volume = 0;  // as Scene::energy_in gives it, summed over that volume

  /// The fields set a plasma or a resonant medium ringing, however smooth they are. Zero if none is.
  double ringing = 0, ringing_share = 0;  // the latter of the energy

  /// A pulse's error arises somewhat below the top of its band.
  [[nodiscard]] double erring() const { return std::max(mean, 0.7 * top); }
  [[nodiscard]] bool is_standing_wave() const { return high < 1.02 * mean; }
  /// Of a pulse with that band.
  [[nodiscard]] std::vector<SpectralLine> lines() const;
};

PointState initial_state(const Model& model, const Point& point);

/// The user's cells at whose centres an initial field is not negligible.
std::vector<Index> cells_holding(const Mesh& mesh, const Expression& field);

/// From the mean squares of the fields and of their first and second derivatives. A jump from cell to
/// cell holds whatever the `orders` carry; without orders it is left out.
InitialBand initial_band(const Scene& scene, const Orders* orders = nullptr);

}  // namespace dgwave
