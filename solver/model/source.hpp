// The sources of a model, in SI units.
#pragma once

#include <memory>

#include "kernels/physics/array.hpp"
#include "solver/model/signal.hpp"

namespace dgwave {

/// Linear between samples, from 0 at one interval before the first to 0 at one after the last.
struct SampledRate {
  double interval;
  std::vector<float> samples;
};

struct Emitter {
  Point position;
  double delay = 0;
  Array<double, 9> strength{};    // by field
  std::size_t line = 0;           // in the table that gave it
  std::optional<double> depth{};  // below the surface, if the case gives its position so
  /// The rate of its own history, from its delay on, in the place of its source's signal.
  std::shared_ptr<const SampledRate> rate{};
  bool is_potency =
      false;  // its strength is a strain times a volume, which the medium's moduli make a moment
};

/// Its p, E or v is `first_array` x s(t - direction . (x - origin) / c).
struct PlaneWave {
  Point direction;                 // a unit vector
  std::optional<Point> origin;     // else the corner of the mesh's bounds that it reaches first
  Array<double, 9> first_array{};  // by field
  bool is_shear = false;
};

/// A line, a rectangle or a group of faces, with an even strength per length or area.
struct Extent {
  Array<double, 9> strength;  // by field
  std::string surface{};      // or else:
  Point origin{};
  std::vector<Point> edges{};  // one, or two at a right angle

  [[nodiscard]] Point nearest(const Point& point) const {
    Point found = origin;
    for (const Point& edge : edges)
      found = found + std::clamp(dot(point - origin, edge) / dot(edge, edge), 0.0, 1.0) * edge;
    return found;
  }
};

/// Sheets that inject volume: to each side, each radiates as a baffled piston does. In 2D they are their own
/// sections.
struct Transducer {
  struct Element {
    Point position;                  // of a bowl, its deepest point
    std::array<Point, 3> axes;       // along its width, its height and its direction
    double delay = 0, pressure = 0;  // the latter is rho c times its velocity
    std::size_t line = 0;            // in the table that gave it
  };
  std::vector<Element> elements;
  bool is_round = true;
  std::array<double, 2> half_size{};
  double curvature = 0;

  /// The point at these lengths from an element's middle along its surface, and the normal there.
  [[nodiscard]] std::array<Point, 2> point_at(const Element& element, double u, double v) const {
    const auto& [first, second, direction] = element.axes;
    const Point offset = u * first + v * second;
    const double angle = curvature * norm(offset);
    if (angle == 0) return {element.position + offset, direction};
    return {
        element.position + std::sin(angle) / angle * offset + (1 - std::cos(angle)) / curvature * direction,
        std::cos(angle) * direction - std::sin(angle) / norm(offset) * offset};
  }
};

/// One point or many, an extent, a transducer or a plane wave. Each adds strength x s(t - delay) delta(x -
/// position) to Q q_t; a moment, which is a stress that the medium lacks, adds minus strength x s'(t - delay)
/// delta to q_t.
struct Source {
  std::string key;
  Signal signal;
  std::vector<Emitter> emitters{};
  bool is_moment = false;
  bool is_cardioid = false;  // its force is given over the impedance of the medium that it lies in
  std::optional<PlaneWave> wave{};
  // With these, the emitters only mark the corners or the rim.
  std::optional<Extent> extent{};
  std::optional<Transducer> transducer{};
  bool is_from_file = false;  // with its signal

  [[nodiscard]] bool has_surface() const { return extent && !extent->surface.empty(); }
  /// Then all its emitters have one, and its signal is only typical of them.
  [[nodiscard]] bool has_own_rates() const { return !emitters.empty() && emitters.front().rate; }
};

}  // namespace dgwave
