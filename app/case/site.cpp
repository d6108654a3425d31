#include "app/case/site.hpp"

#include <numbers>

#include "app/case/mesh_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {

Key geography_key() {
  using namespace specs;
  return {
      "geography",
      record({{"latitude", number(-90, 90), "of the mesh's origin; x is east, y north and z up", "degrees"},
              {"longitude", number(-180, 360), "likewise", "degrees"},
              optional({"crs", text(),
                        "a projection, such as \"EPSG:32632\", whose eastings and northings are x and y"},
                       "transverse Mercator about the origin")}),
      "where a 3D mesh lies on the Earth"};
}

std::optional<Geography> read_geography(const Json& values) {
  if (!values.contains("geography")) return std::nullopt;
  const Json& given = values["geography"];
  const std::size_t angles = given.count("latitude") + given.count("longitude");
  if (angles == 1 || (angles == 0 && given.value("crs", "").empty()))
    refuse("geography", "give `latitude` and `longitude`, or `crs`, or all three.");
  return Geography(angles > 0 ? std::optional(LongLat{given["longitude"], given["latitude"]}) : std::nullopt,
                   given.value("crs", ""));
}

Site::Site(const Json& values, int its_dim, const Mesh* mesh)
    : dim(its_dim),
      geography(read_geography(values)),
      values_(values),
      mesh_(mesh),
      has_terrain_(geography || values["equation"] == "elastic" || values["mesh"].contains("layers")) {
  if (geography && dim == 2)
    refuse("geography", "the mesh is 2D, so it has no place on the Earth. Remove the key.");
  if (geography && mesh != nullptr)
    geography->require_true_scale(0.5 * (mesh->bounds.min + mesh->bounds.max));
  const Json top = values.value("/mesh/layers/top"_json_pointer, Json());
  if (top.is_number()) lowest_top_ = values["mesh"]["scale"].get<double>() * top.get<double>();
  if (values["mesh"].contains("box") && mesh != nullptr) lowest_top_ = mesh->bounds.max[dim - 1];
  if (const auto level = "/mesh/layers/water_level"_json_pointer; values.contains(level))
    water_level_ = values["mesh"]["scale"].get<double>() * values[level].get<double>();
}

const Mesh& Site::mesh_with_top() const {
  if (mesh_->distribution.is_whole()) return *mesh_;
  if (!top_row_) {
    top_row_ = build_mesh(generator_from(values_, [](int, double) {}).value().generate({.top_alone = true}));
    top_row_->bounds = mesh_->bounds;
  }
  return *top_row_;
}

const TopSurface& Site::top() const { return top_ ? *top_ : top_.emplace(mesh_with_top()); }

std::optional<Point> Site::at_depth(Point point, double depth, Datum datum) const {
  point[dim - 1] = -depth;
  if (mesh_ == nullptr) return point;
  const std::optional<TopSurface::Hit> hit = top().over(point);
  if (!hit) return std::nullopt;
  const bool is_wet =
      datum == Datum::surface && mesh_with_top().neighbours[link_to(hit->at.cell, 2 * dim - 1)] != no_index;
  double height = hit->height;
  if (is_wet && water_level_ > height) {
    // Near the coast, the polynomial of the sea's surface may dip below its level.
    if (!top_with_sea_) top_with_sea_.emplace(mesh_with_top(), true);
    height = std::min(water_level_, top_with_sea_->over(point).value_or(*hit).height);
  }
  point[dim - 1] += height;
  return point;
}

Point Site::require_depth(const Point& point, double depth, const std::string& key, const std::string& what,
                          Datum datum) const {
  const std::optional<Point> found = at_depth(point, depth, datum);
  if (!found)
    refuse(key, "{} at {} lies outside the mesh, which spans {} to {}.", what, format_point(point, dim - 1),
           format_point(mesh_->bounds.min, dim - 1), format_point(mesh_->bounds.max, dim - 1));
  return *found;
}

Point Site::settled(Point point) const {
  if (mesh_ != nullptr && point[dim - 1] <= lowest_top_) return point;
  const std::optional<TopSurface::Hit> hit =
      has_terrain_ && mesh_ != nullptr ? top().over(point) : std::nullopt;
  if (!hit || point[dim - 1] <= hit->height) return point;
  const Point below = at_depth(point, 0).value();
  const double gap = point[dim - 1] - below[dim - 1];
  return gap > 1e-7 * hit->size && gap < 0.1 * hit->size ? below : point;
}

Point Site::place_of(const LongLat& given, bool in_metres, const std::string& key) const {
  const Point plain{given.longitude, given.latitude, 0};
  if (!geography) {
    if (!in_metres && plain != Point{})
      refuse(key,
             "it gives latitudes and longitudes, such as {}, {}. Add `geography`, which says where the mesh "
             "lies on the Earth.",
             given.latitude, given.longitude);
    return plain;
  }
  if (in_metres) return geography->from_projected(plain);
  if (std::abs(given.latitude) > 90)
    refuse(key, "{} is no latitude. Check the order of the columns.", given.latitude);
  return geography->to_mesh(given);
}

double Site::north_at(const Point& point) const {
  return geography ? geography->north_at(geography->from_mesh(point)) * std::numbers::pi / 180 : 0;
}

std::function<EarthPosition(const Point&)> Site::on_earth() const {
  if (!geography) return nullptr;
  return [own = *geography](const Point& point) {
    const LongLat place = own.from_mesh(point);
    return EarthPosition{place.longitude, place.latitude, own.north_at(place)};
  };
}

GridSite Site::for_grids() const {
  if (!geography) return {};
  if (mesh_ == nullptr) return {&*geography};
  const Bounds& bounds = mesh_->bounds;
  const auto ground = [this](const Point& point) {
    return at_depth(point, 0, Datum::ground).value_or(mesh_->bounds.max)[2];
  };
  const double face =
      std::sqrt(bounds.extent()[0] * bounds.extent()[1] / static_cast<double>(top().faces().size()));
  return {&*geography, bounds, ground, top().is_level() ? HUGE_VAL : face / 4};
}

}  // namespace dgwave
