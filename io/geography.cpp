#include "io/geography.hpp"

#include <proj.h>

#include <numbers>

#include "core/error.hpp"
#include "core/shared_library.hpp"

#define PROJ(name) DGWAVE_LOADED(DGWAVE_PROJ, name)

namespace dgwave {
namespace {

constexpr double radians_a_degree = std::numbers::pi / 180, small_angle = 1e-4;

/// PROJ would take a plain string for an operation.
std::string as_crs(const std::string& text) {
  return text.find("+proj=") != std::string::npos && text.find("type=crs") == std::string::npos
             ? text + " +type=crs"
             : text;
}

}  // namespace

class Geography::Transformation {
 public:
  Transformation(const std::string& from, const std::string& to, const std::string& key)
      : context_(PROJ(proj_context_create)(), PROJ(proj_context_destroy)) {
    PROJ(proj_log_level)(context_.get(), PJ_LOG_NONE);
    PROJ(proj_context_set_enable_network)(context_.get(), 0);
    const std::shared_ptr<PJ> raw(
        PROJ(proj_create_crs_to_crs)(context_.get(), as_crs(from).c_str(), as_crs(to).c_str(), nullptr),
        PROJ(proj_destroy));
    if (raw)
      operation_.reset(PROJ(proj_normalize_for_visualization)(context_.get(), raw.get()), PROJ(proj_destroy));
    if (!operation_)
      refuse(key, "PROJ cannot convert to the coordinate system '{}'. Name one such as \"EPSG:32632\".",
             to.substr(0, 200));
  }

  /// Not finite where it fails.
  [[nodiscard]] Point operator()(PJ_DIRECTION direction, const Point& point) const {
    const PJ_COORD found = PROJ(proj_trans)(operation_.get(), direction, {{point[0], point[1], 0, HUGE_VAL}});
    return {found.v[0], found.v[1], 0};
  }

 private:
  std::shared_ptr<PJ_CONTEXT> context_;
  std::shared_ptr<PJ> operation_;
};

Geography::Geography(const std::optional<LongLat>& origin, std::string crs) : crs_(std::move(crs)) {
  if (crs_.empty())
    crs_ = fmt::format("+proj=tmerc +lon_0={} +lat_0={} +datum=WGS84", origin.value().longitude,
                       origin.value().latitude);
  from_long_lat_ = std::make_shared<Transformation>(long_lat_crs, crs_, "geography.crs");
  if (origin) origin_ = to_mesh(*origin);
}

Point Geography::to_mesh(const LongLat& place) const {
  const Point found = (*from_long_lat_)(PJ_FWD, {place.longitude, place.latitude, 0}) - origin_;
  if (!std::isfinite(norm(found)))
    refuse("geography", "its projection does not reach latitude {}, longitude {}.", place.latitude,
           place.longitude);
  return found;
}

LongLat Geography::from_mesh(const Point& point) const {
  const Point found = (*from_long_lat_)(PJ_INV, point + origin_);
  if (!std::isfinite(norm(found)))
    refuse("geography", "{} lies nowhere on the Earth.", format_point(point, 2));
  return {found[0], found[1]};
}

double Geography::north_at(const LongLat& place) const {
  const Point way = to_mesh({place.longitude, std::min(90.0, place.latitude + small_angle)}) -
                    to_mesh({place.longitude, std::max(-90.0, place.latitude - small_angle)});
  return std::atan2(way[0], way[1]) / radians_a_degree;
}

void Geography::convert(std::vector<Point>& points, const std::string& crs, const std::string& key) const {
  const Transformation transformation(crs_, crs, key);
  for (Point& point : points) {
    point = transformation(PJ_FWD, point + origin_);
    if (!std::isfinite(norm(point)))
      refuse(key, "its coordinate system does not reach the mesh. Check `geography`.");
  }
}

void Geography::require_true_scale(const Point& point) const {
  constexpr double earth_radius = 6.371e6, step = 1e-3;
  const auto on_sphere = [&](const Point& at) {
    const auto [longitude, latitude] = from_mesh(at);
    const double east = radians_a_degree * longitude, north = radians_a_degree * latitude;
    return earth_radius *
           Point{std::cos(north) * std::cos(east), std::cos(north) * std::sin(east), std::sin(north)};
  };
  for (const Point& way : {Point{step, 0, 0}, Point{0, step, 0}}) {
    if (const double scale = norm(on_sphere(point + way) - on_sphere(point)) / step;
        std::abs(scale - 1) > 0.03)
      refuse(
          "geography",
          "at the mesh's centre, {}, one unit of this projection is {:.3g} m on the ground. Use one in true "
          "metres there, such as the UTM zone, or give `latitude` and `longitude` alone.",
          format_point(point, 2), scale);
  }
}

}  // namespace dgwave
