#include "io/grids/projection.hpp"

#include <numbers>
#include <utility>

#include "core/error.hpp"

namespace dgwave {
namespace {

/// The points of its lattice themselves.
PlaneTable lattice_over(const Bounds& bounds, std::size_t count) {
  const auto along = [&](int axis, std::size_t i) {
    return std::lerp(bounds.min[axis], bounds.max[axis],
                     static_cast<double>(i) / static_cast<double>(count - 1));
  };
  PlaneTable table{bounds, count};
  table.values.reserve(count * count);
  for (std::size_t i = 0; i < count * count; ++i)
    table.values.push_back({along(0, i / count), along(1, i % count), 0});
  return table;
}

double nearest_turn(double longitude, double other) {
  return longitude - 360 * std::round((longitude - other) / 360);
}

/// Makes longitudes continuous. If they go round the Earth, they do so three times.
void unwrap(StoredIndex& index) {
  std::vector<double>& own = index.coordinates;
  for (std::size_t i = 1; i < own.size(); ++i) own[i] = nearest_turn(own[i], own[i - 1]);
  const double step = (own.back() - own.front()) / static_cast<double>(own.size() - 1),
               period = std::round(360 / std::abs(step));
  if (!(period <= static_cast<double>(own.size())) ||
      std::abs(period * std::abs(step) - 360) > 0.1 * std::abs(step))
    return;
  index.period = static_cast<std::size_t>(period);
  const std::vector<double> once = std::exchange(own, {});
  for (const double turn : {-360, 0, 360}) {
    for (std::size_t i = 0; i < index.period; ++i) own.push_back(once[i] + (step > 0 ? turn : -turn));
  }
}

/// The array's coordinates under the mesh. Longitudes are continuous, and those nearest to its own.
PlaneTable coordinates_under(const GridRequest& request, const StoredArray& array, std::size_t count) {
  PlaneTable table = lattice_over(request.site.bounds, count);
  request.site.geography->convert(table.values, array.crs, request.key + ".file");
  const std::vector<double>& own = std::ranges::find(array.indices, 0, &StoredIndex::axis)->coordinates;
  const double middle = own.empty() ? 0 : (own.front() + own.back()) / 2;
  if (!array.is_in_degrees) return table;
  const double centre = nearest_turn(table.values[count * (count / 2) + count / 2][0], middle);
  for (Point& point : table.values) point[0] = nearest_turn(point[0], centre);
  return table;
}

double metres_a_unit(const StoredArray& array, int axis, double latitude) {
  constexpr double metres_a_degree = 111'195;
  return !array.is_in_degrees
             ? 1
             : metres_a_degree *
                   (axis == 1 ? 1 : std::max(0.01, std::cos(latitude * std::numbers::pi / 180)));
}

bool hangs_from_ground(const GridRequest& request, const StoredArray& array) {
  if (request.dim < 3 || !request.site.ground) return false;
  const StoredIndex& last = *std::ranges::find_if(
      array.indices, [](const StoredIndex& each) { return each.axis.value_or(2) == 2; });
  return request.hangs_from_ground.value_or(last.points_down && !last.from_sea_level &&
                                            !last.coordinates.empty() &&
                                            std::ranges::min(last.coordinates) >= 0);
}

/// Models leave out the air and the sea.
void fill_upwards(Grid& grid) {
  const std::vector<double>& heights = grid.axes[2];
  for (std::size_t column = 0; column < grid.axes[0].size() * grid.axes[1].size() && heights.size() > 1;
       ++column) {
    const std::size_t first =
        column % grid.axes[0].size() * grid.strides[0] + column / grid.axes[0].size() * grid.strides[1];
    const auto from_top = [&](std::size_t i) -> double& {
      return grid.values[first + (heights[0] > heights[1] ? i : heights.size() - 1 - i) * grid.strides[2]];
    };
    std::size_t known = 0;
    while (known + 1 < heights.size() && std::isnan(from_top(known))) ++known;
    for (std::size_t i = 0; i < known; ++i) from_top(i) = from_top(known);
  }
}

}  // namespace

bool needs_projection(const GridRequest& request, const StoredArray& array) {
  if (array.is_in_degrees && request.site.geography == nullptr)
    refuse(request.key + ".file",
           "the axes of {} are in degrees. Add `geography`, which says where a 3D mesh lies on the Earth.",
           request.file.string());
  if (array.crs.empty() || request.site.geography == nullptr) return false;
  if (!(request.site.bounds.extent()[0] > 0)) return false;  // there is no mesh yet
  if (request.origin || request.spacing)
    refuse(request.key + (request.origin ? ".origin" : ".spacing"),
           "{} has its own coordinates. Remove this key.", request.file.string());
  for (const int axis : {0, 1}) {
    if (std::ranges::count(array.indices, axis, &StoredIndex::axis) != 1)
      refuse(request.key + ".file", "{} needs one axis to the east and one to the north.",
             request.file.string());
  }
  return true;
}

void crop_to_mesh(const GridRequest& request, StoredArray& array) {
  if (!needs_projection(request, array)) return;
  for (StoredIndex& index : array.indices) {
    if (array.is_in_degrees && index.axis == 0 && index.coordinates.size() > 1) unwrap(index);
  }
  const Bounds reach = Bounds::of(coordinates_under(request, array, 33).values);
  for (StoredIndex& index : array.indices) {
    std::vector<double>& own = index.coordinates;
    const int axis = index.axis.value_or(2);
    if (axis == 2 || own.size() < 2) continue;
    const auto [low, high] = std::minmax(own.front(), own.back());
    const double slack = 0.501 * (high - low) / static_cast<double>(own.size() - 1);
    if (reach.min[axis] < low - slack || reach.max[axis] > high + slack)
      refuse(request.key + ".file",
             "the mesh's {} runs from {:.8g} to {:.8g}, but that of {} only from {:.8g} to {:.8g}. Check "
             "`geography`, or shrink the mesh.",
             std::array{"easting", "northing", "longitude", "latitude"}[axis + (array.is_in_degrees ? 2 : 0)],
             reach.min[axis], reach.max[axis], request.file.string(), low, high);
    // The reach of a cubic, and of the smoothing.
    const double pitch =
        (high - low) / static_cast<double>(own.size()) * metres_a_unit(array, axis, reach.max[1]);
    const auto margin = 3 + static_cast<std::size_t>(std::min(4 * request.smoothing / pitch, 1e9));
    const auto passed = [&](double coordinate) {
      return static_cast<std::size_t>(std::ranges::count_if(
          own, [&](double each) { return (each < coordinate) == (own.back() > own.front()); }));
    };
    const auto [first, end] = std::ranges::minmax({passed(reach.min[axis]), passed(reach.max[axis])});
    own.resize(std::min(own.size(), end + margin));
    index.first = first - std::min(first, margin);
    own.erase(own.begin(), own.begin() + static_cast<std::ptrdiff_t>(index.first));
    index.size = own.size();
  }
}

std::vector<double> read_wrapped(
    std::vector<StoredIndex> indices,
    const std::function<std::vector<double>(const std::vector<StoredIndex>&)>& read) {
  const auto wraps = std::ranges::find_if(indices, [](const StoredIndex& each) { return each.period > 0; });
  if (wraps == indices.end()) return read(indices);
  std::size_t inner = 1;
  for (auto faster = wraps + 1; faster != indices.end(); ++faster) inner *= faster->size;
  const std::size_t whole = wraps->size;
  std::vector<double> values;
  for (std::size_t done = 0; done < whole; done += wraps->size, wraps->first += wraps->size) {
    wraps->first %= wraps->period;
    wraps->size = std::min(whole - done, wraps->period - wraps->first);
    const std::vector<double> part = read(indices);
    const std::size_t run = wraps->size * inner;
    values.resize(part.size() / run * whole * inner);
    for (std::size_t i = 0; i < part.size(); ++i)
      values[(i / run * whole + done) * inner + i % run] = part[i];
  }
  return values;
}

void project_grid(const GridRequest& request, const StoredArray& array, Grid& grid) {
  // A cell of this width puts a point off by a millimetre.
  constexpr double table_spacing = 200;
  const GridSite& site = request.site;
  const bool hangs = hangs_from_ground(request, array);
  const double width = std::max(site.bounds.extent()[0], site.bounds.extent()[1]);
  const double spacing = std::min(table_spacing, hangs ? site.ground_spacing : HUGE_VAL);
  const auto count = static_cast<std::size_t>(std::clamp(width / spacing, 32.0, 256.0));
  PlaneTable table = coordinates_under(request, array, count);
  const double latitude = table.values[count * count / 2][1];
  const std::array scales{metres_a_unit(array, 0, latitude), metres_a_unit(array, 1, latitude)};
  const std::vector<Point> places = lattice_over(site.bounds, count).values;
  for (std::size_t i = 0; i < places.size(); ++i)
    table.values[i] = {scales[0] * table.values[i][0], scales[1] * table.values[i][1],
                       hangs ? -site.ground(places[i]) : 0};
  for (const int axis : {0, 1}) {
    for (double& coordinate : grid.axes[axis]) coordinate *= scales[axis];
  }
  // The model's top goes on up to the ground.
  fill_upwards(grid);
  grid.to_own = {std::move(table), grid.bounds().max[2]};
}

}  // namespace dgwave
