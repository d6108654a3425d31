// Flat layers keep each wave's horizontal wavenumber. Waves that are short along the layers are evanescent in
// a faster one, so they hardly reach a slow layer from a source that lies outside it.
#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

/// There are none unless the scene is flat layers of bricks, without side walls, and is driven by points,
/// lines and rectangles alone.
class WavenumberBounds {
 public:
  /// Waves count as absent once they are weakened to `share`.
  WavenumberBounds(const Scene& scene, double share);

  [[nodiscard]] bool empty() const { return paths_.empty(); }
  /// The least phase speed along the layers in a material, at that angular frequency. It is next to nothing
  /// where there is no bound.
  [[nodiscard]] double speed(Index material, double omega) const;
  /// The angular frequency up to which a material's waves keep below that wavenumber.
  [[nodiscard]] double omega(Index material, double wavenumber) const;

 private:
  struct Crossing {
    double thickness, speed;
  };
  [[nodiscard]] bool arrives(Index material, double wavenumber, double omega) const;

  double share_;
  std::vector<std::vector<Crossing>> paths_;  // [material]: from the nearest source
};

}  // namespace dgwave
