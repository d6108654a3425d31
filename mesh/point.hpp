#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace dgwave {

/// In metres; z is zero in 2D.
struct Point : std::array<double, 3> {};

inline Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double factor, const Point& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
inline double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double norm(const Point& a) { return std::sqrt(dot(a, a)); }
inline Point normalised(const Point& a) { return 1 / norm(a) * a; }
inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline std::string format_point(const Point& point, int dim) {
  if (dim == 1) return fmt::format("({:.9g})", point[0]);
  return dim == 2 ? fmt::format("({:.9g}, {:.9g})", point[0], point[1])
                  : fmt::format("({:.9g}, {:.9g}, {:.9g})", point[0], point[1], point[2]);
}

struct Bounds {
  Point min{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point max{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  static Bounds everywhere() { return {Bounds().max, Bounds().min}; }

  template <class Points>
  static Bounds of(const Points& points) {
    Bounds bounds;
    for (const Point& point : points) bounds.include(point);
    return bounds;
  }

  void include(const Point& point) {
    for (int axis = 0; axis < 3; ++axis) {
      min[axis] = std::min(min[axis], point[axis]);
      max[axis] = std::max(max[axis], point[axis]);
    }
  }
  /// Either may be empty.
  void unite(const Bounds& other) {
    for (int axis = 0; axis < 3; ++axis) {
      min[axis] = std::min(min[axis], other.min[axis]);
      max[axis] = std::max(max[axis], other.max[axis]);
    }
  }

  [[nodiscard]] bool contains(const Point& point) const {
    return min[0] <= point[0] && point[0] <= max[0] && min[1] <= point[1] && point[1] <= max[1] &&
           min[2] <= point[2] && point[2] <= max[2];
  }
  [[nodiscard]] bool meets(const Bounds& other) const {
    return min[0] <= other.max[0] && other.min[0] <= max[0] && min[1] <= other.max[1] &&
           other.min[1] <= max[1] && min[2] <= other.max[2] && other.min[2] <= max[2];
  }
  [[nodiscard]] Point farthest(const Point& from) const {
    Point corner;
    for (int axis = 0; axis < 3; ++axis)
      corner[axis] = 2 * from[axis] < min[axis] + max[axis] ? max[axis] : min[axis];
    return corner;
  }
  [[nodiscard]] Point nearest(Point point) const {
    for (int axis = 0; axis < 3; ++axis) point[axis] = std::clamp(point[axis], min[axis], max[axis]);
    return point;
  }
  /// The least and the greatest product of a vector with its points.
  [[nodiscard]] std::array<double, 2> along(const Point& vector) const {
    std::array<double, 2> range{};
    for (int axis = 0; axis < 3; ++axis) {
      range[0] += vector[axis] * (vector[axis] < 0 ? max : min)[axis];
      range[1] += vector[axis] * (vector[axis] < 0 ? min : max)[axis];
    }
    return range;
  }
  /// Of xmin, xmax ... zmax.
  [[nodiscard]] double side(int number) const { return (number % 2 == 0 ? min : max)[number / 2]; }
  [[nodiscard]] Point extent() const { return max - min; }
};

}  // namespace dgwave
