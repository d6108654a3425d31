#include "mesh/soup/background.hpp"

#include <map>

namespace dgwave {

namespace {

/// With some slack, so that a size which divides a room's side does not double on a rounding.
int parts_of(double length, double spacing) {
  return std::max(1, static_cast<int>(std::ceil(length / spacing - 0.02)));
}

/// The cells along an axis, times how much the narrowest shortens the step.
double work_along(const std::set<double>& lines, double low, double high, double spacing) {
  double cells = (*lines.begin() - low + high - *lines.rbegin()) / spacing, narrowest = spacing;
  for (auto line = lines.begin(); std::next(line) != lines.end(); ++line) {
    const int parts = parts_of(*std::next(line) - *line, spacing);
    cells += parts;
    narrowest = std::min(narrowest, (*std::next(line) - *line) / parts);
  }
  return cells * (spacing / narrowest + 2) / 3;
}

/// `areas` are those of the planes across one axis, by their offsets. A plane that is left out is cut, which
/// for bricks about doubles the work within two cells of it.
std::set<double> lines_to_fit(const std::map<double, double>& areas, double low, double high, double spacing,
                              double volume, bool for_bricks) {
  std::vector<std::pair<double, double>> wanted(areas.begin(), areas.end());
  std::ranges::stable_sort(wanted, std::greater(), &std::pair<double, double>::second);
  std::set<double> fitted;
  for (const auto& [offset, area] : wanted) {
    std::set<double> more = fitted;
    more.insert(offset);
    const auto next = fitted.lower_bound(offset - spacing / 4);
    if (next != fitted.end() && *next < offset + spacing / 4) continue;
    const bool is_large = area * (high - low) > 0.3 * volume;
    const double saving = for_bricks ? 4 * spacing * area / volume + (is_large ? 1 : 0) : is_large ? 0.15 : 0;
    if (fitted.empty() ||
        work_along(more, low, high, spacing) < (1 + saving) * work_along(fitted, low, high, spacing))
      fitted = std::move(more);
  }
  return fitted;
}

}  // namespace

BackgroundGrid::BackgroundGrid(const FlatSoup& soup, double spacing, bool for_bricks)
    : dim_(soup.dim), is_body_centred_(!for_bricks && soup.dim == 3) {
  const Bounds bounds = bounds_of(soup.facets);
  for (int axis = 0; axis < dim_; ++axis) {
    std::map<double, double> areas;
    for (const Plane& plane : soup.planes) {
      if (FlatSoup::axis_of(plane) == axis) areas[plane.offset] += plane.area;
    }
    double volume = 1;
    for (int each = 0; each < dim_; ++each) volume *= bounds.extent()[each];
    const std::set<double>& fitted = fitted_[axis] =
        lines_to_fit(areas, bounds.min[axis], bounds.max[axis], spacing, volume, for_bricks);
    std::vector<double> stops(fitted.begin(), fitted.end());
    if (stops.empty()) stops.push_back(bounds.min[axis]);
    const auto beyond = [&](double distance) { return spacing * (std::ceil(distance / spacing - 1e-6) + 1); };
    stops.insert(stops.begin(), stops.front() - beyond(stops.front() - bounds.min[axis]));
    stops.push_back(stops.back() + beyond(bounds.max[axis] - stops.back()));
    lines_[axis] = {stops.front()};
    for (std::size_t i = 1; i < stops.size(); ++i) {
      const int parts = parts_of(stops[i] - stops[i - 1], spacing);
      for (int part = 1; part <= parts; ++part)
        lines_[axis].push_back(std::lerp(stops[i - 1], stops[i], 1.0 * part / parts));
    }
  }
}

double BackgroundGrid::cell_count() const { return 1.0 * count(0) * count(1) * count(2); }

double BackgroundGrid::work_of(const std::vector<bool>& has_simplices, const std::vector<bool>& is_brick,
                               double spacing) const {
  // Local steps take in three faces around the simplices, and those need about half a brick's step.
  constexpr int overlap = 2;
  constexpr double simplices_rate = 2.3, levels_overhead = 0.15;
  std::vector<bool> is_near = has_simplices;
  for (int round = 0; round < overlap * dim_; ++round) {
    const std::vector<bool> before = is_near;
    for (Index cell = 0; cell < cells(); ++cell) {
      Place next = place_of_cell(cell);
      if (++next[round % dim_] < count(round % dim_) && before[cell] != before[cell_at(next)])
        is_near[cell] = is_near[cell_at(next)] = true;
    }
  }
  double rate = 0, far = 0, near = 0;
  for (Index cell = 0; cell < cells(); ++cell) {
    if (!is_brick[cell] && !has_simplices[cell]) continue;
    const Place place = place_of_cell(cell);
    double own = 0;
    for (int axis = 0; axis < dim_; ++axis)
      own += spacing / (lines_[axis][place[axis] + 1] - lines_[axis][place[axis]]) / dim_;
    if (is_brick[cell]) rate = std::max(rate, own);
    (is_near[cell] ? near : far) += 1;
  }
  const double fine = std::max(rate, simplices_rate);
  return near == 0
             ? far * rate
             : std::min((near + far) * fine, (1 + levels_overhead) * ((far + near / 2) * rate + near * fine));
}

Corners BackgroundGrid::corners_of_cell(Index cell) const {
  const Place place = place_of_cell(cell);
  Corners corners = corners_from({});
  for (int i = 0; i < 1 << dim_; ++i) {
    std::size_t number = 0;
    for (int axis = 0; axis < 3; ++axis)
      number = number * lines_[axis].size() + place[axis] + (axis < dim_ ? i >> (dim_ - 1 - axis) & 1 : 0);
    corners[i] = static_cast<Index>(number);
  }
  return corners;
}

void BackgroundGrid::add_side(Index cell, int side, SimplexMesh& mesh) const {
  const Corners corners = corners_of_cell(cell);
  const std::vector<int>& face = topology_of(CellShape::hex, dim_).faces[side];
  const Index centre = centre_of(cell);
  if (dim_ == 2) return mesh.add_cell({corners[face[0]], corners[face[1]], centre, no_index}, cell);
  const std::array loop{corners[face[0]], corners[face[1]], corners[face[3]], corners[face[2]]};
  Place place = place_of_cell(cell);
  const int axis = side / 2;
  const Index line = place[axis] + side % 2;
  if (!is_body_centred_ || line == 0 || line == count(axis) || fitted_[axis].contains(lines_[axis][line])) {
    for (const int third : {1, 3}) mesh.add_cell({loop[0], loop[2], loop[third], centre}, cell);
  } else if (side % 2 == 1) {
    ++place[axis];
    for (int i = 0; i < 4; ++i)
      mesh.add_cell({loop[i], loop[(i + 1) % 4], centre, centre_of(cell_at(place))}, cell);
  }
}

SimplexMesh BackgroundGrid::simplices() const {
  SimplexMesh mesh;
  mesh.dim = dim_;
  for (const double x : lines_[0]) {
    for (const double y : lines_[1]) {
      for (const double z : lines_[2]) mesh.vertices.push_back({{x, y, z}});
    }
  }
  for (Index cell = 0; cell < cells(); ++cell) {
    const Corners corners = corners_of_cell(cell);
    mesh.vertices.push_back({mesh.centre(simplex_of(corners[0], corners[(1 << dim_) - 1]))});
  }
  for (Index cell = 0; cell < cells(); ++cell) {
    for (int side = 0; side < 2 * dim_; ++side) add_side(cell, side, mesh);
  }
  return mesh;
}

std::vector<Index> BackgroundGrid::cells_near(const Bounds& bounds, const Plane& plane) const {
  Place first{}, last{};
  for (int axis = 0; axis < dim_; ++axis) {
    const auto place = [&](double at) {
      return static_cast<Index>(std::upper_bound(lines_[axis].begin() + 1, lines_[axis].end() - 1, at) -
                                lines_[axis].begin() - 1);
    };
    first[axis] = place(bounds.min[axis]);
    if (is_body_centred_ && first[axis] > 0) --first[axis];
    last[axis] = place(bounds.max[axis]);
  }
  std::vector<Index> found;
  for (Place at = first; at[0] <= last[0]; ++at[0]) {
    for (at[1] = first[1]; at[1] <= last[1]; ++at[1]) {
      for (at[2] = first[2]; at[2] <= last[2]; ++at[2]) {
        double low = -plane.offset, high = low;
        for (int axis = 0; axis < dim_; ++axis) {
          const double from = plane.normal[axis] * lines_[axis][at[axis]],
                       to = plane.normal[axis] *
                            lines_[axis][std::min(at[axis] + (is_body_centred_ ? 2 : 1), count(axis))];
          low += std::min(from, to);
          high += std::max(from, to);
        }
        if (low <= 0 && high >= 0) found.push_back(cell_at(at));
      }
    }
  }
  return found;
}

}  // namespace dgwave
