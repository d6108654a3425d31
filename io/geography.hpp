// Where a mesh lies on the Earth, through PROJ.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "mesh/point.hpp"

namespace dgwave {

/// In degrees, on WGS 84.
struct LongLat {
  double longitude, latitude;
};

/// The CRS of those.
inline const std::string long_lat_crs = "+proj=longlat +datum=WGS84 +type=crs";

/// One thread at a time may use it. Errors cite the key `geography`.
class Geography {
 public:
  /// The mesh's x and y are the CRS's easting and northing, less those of any origin. Without a CRS, it is
  /// the transverse Mercator projection whose meridian passes through the origin.
  Geography(const std::optional<LongLat>& origin, std::string crs);

  /// Refuses a place that the projection does not reach.
  [[nodiscard]] Point to_mesh(const LongLat& place) const;
  [[nodiscard]] LongLat from_mesh(const Point& point) const;
  /// From the CRS's own easting and northing.
  [[nodiscard]] Point from_projected(const Point& point) const { return point - origin_; }
  /// How far true north lies clockwise from the mesh's y axis, in degrees.
  [[nodiscard]] double north_at(const LongLat& place) const;

  /// Turns points of the mesh into those of another CRS, with the longitude or the easting first.
  void convert(std::vector<Point>& points, const std::string& crs, const std::string& key) const;

  /// Refuses a projection in which a metre there is not about a metre.
  void require_true_scale(const Point& point) const;

 private:
  class Transformation;

  std::string crs_;
  std::shared_ptr<const Transformation> from_long_lat_;
  Point origin_{};
};

}  // namespace dgwave
