#include "mesh/layers.hpp"

#include <numeric>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "mesh/box.hpp"
#include "mesh/lattice.hpp"

namespace dgwave {
namespace {

constexpr int most_halvings = 5;

/// A sum of the given surfaces, of which the top is number 0, and a constant.
struct Sheet {
  std::size_t region = 0;  // between its top and its bottom
  double top = 0, bottom = 0, level = 0;
  double water = 0;  // a share of the sea's depth

  [[nodiscard]] bool is_level() const { return top == 0 && bottom == 0 && water == 0; }
  [[nodiscard]] Sheet towards(const Sheet& other, double part) const {
    return {region, std::lerp(top, other.top, part), std::lerp(bottom, other.bottom, part),
            std::lerp(level, other.level, part)};
  }
};

/// One cell thick.
struct Row {
  Sheet upper, lower;
  int doublings = 0;  // of the finest width
};

/// The finest columns, and the rows from the top down.
struct Stack {
  std::array<double, 2> columns{1, 1};
  std::vector<Row> rows;

  [[nodiscard]] double cells(int dim) const {
    double count = 0;
    for (const Row& row : rows) count += columns[0] * columns[1] / std::exp2((dim - 1) * row.doublings);
    return count;
  }
};

/// A count that is whole but for rounding stays.
double count_for(double length, double size) { return std::max(1.0, std::ceil(length / size * (1 - 1e-9))); }

void require_few(double cells) {
  if (cells > max_cells)
    refuse("mesh.size", "the layers would have at least {:.3g} elements; the limit is {}. Check the units.",
           cells, max_cells);
}

class Layering {
 public:
  explicit Layering(const Layers& layers)
      : layers_(layers),
        up_(layers.dim - 1),
        finest_(std::min(std::ranges::min(layers.regions, {}, &Layers::Region::size).size,
                         layers.sea ? layers.sea->size : HUGE_VAL)) {}

  /// The surfaces' ranges, from the nodes that the finest cells would have.
  void survey(const std::function<void(double)>& vet) {
    const std::array columns = columns_for(finest_, 0);
    // A mesh that is far too large shows at one corner already.
    const auto finest = std::ranges::min_element(layers_.regions, {}, &Layers::Region::size);
    const auto [high, low] = surfaces_at(finest - layers_.regions.begin(), layers_.min);
    const double least =
        columns[0] * columns[1] * (finest->size == finest_ ? count_for(high - low, finest_) : 1);
    require_few(least);
    vet(least);
    ranges_.resize(layers_.regions.size() + 1);
    const auto nodes = [&](int axis) {
      return axis < up_ ? static_cast<std::size_t>(columns[axis]) * layers_.order : 0;
    };
    for (std::size_t i = 0; i <= nodes(0); ++i) {
      for (std::size_t j = 0; j <= nodes(1); ++j) {
        const Point point = point_at({i, j}, {nodes(0), nodes(1)});
        for (std::size_t region = 0; region < layers_.regions.size(); ++region) {
          const auto [top, bottom] = surfaces_at(region, point);
          ranges_[region].include({top, top - bottom, 0});
          if (region + 1 == layers_.regions.size()) ranges_.back().include({bottom, 0, 0});
        }
      }
    }
  }

  /// Tries each width that makes the most of one region's size.
  [[nodiscard]] Stack cheapest_stack() const {
    const std::vector<Row> rows = all_rows();
    Stack best{columns_for(finest_, 0), rows};
    std::vector<double> sizes(layers_.sea ? 1 : 0, finest_);
    std::ranges::transform(layers_.regions, std::back_inserter(sizes), &Layers::Region::size);
    for (const double size : sizes) {
      const double width = size / std::exp2(std::ceil(std::log2(size / finest_) - 1e-9));
      for (int most = 1; most <= most_halvings; ++most) {
        Stack stack{columns_for(width, most), rows};
        coarsen(stack, most);
        // Mortars cost time too.
        if (stack.cells(layers_.dim) < 0.85 * best.cells(layers_.dim)) best = std::move(stack);
      }
    }
    return best;
  }

  [[nodiscard]] RawMesh build(const Stack& stack) {
    RawMesh mesh;
    mesh.dim = layers_.dim;
    mesh.groups = box_sides(mesh.dim);
    mesh.curvature.order = layers_.order;
    mesh.curvature.stride = node_count(CellShape::hex, mesh.dim, layers_.order);
    const std::vector<Row>& rows = stack.rows;
    Plane upper = add_vertices(stack, rows.front().upper, rows.front().doublings, mesh);
    const Plane ground = upper;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const int doublings = std::min(rows[i].doublings, rows[std::min(i + 1, rows.size() - 1)].doublings);
      const Plane lower = add_vertices(stack, rows[i].lower, doublings, mesh);
      const Index label = label_of(layers_.regions[rows[i].upper.region].name, mesh.groups);
      for_columns(stack, rows[i].doublings, [&](const Pair& at) {
        const Corners corners = add_cell(stack, rows[i], at, {lower, upper}, label, mesh);
        if (i + 1 == rows.size()) add_side(corners, 2 * up_, mesh);
        if (i == 0 && !layers_.sea) add_side(corners, 2 * up_ + 1, mesh);
      });
      upper = lower;
    }
    if (layers_.sea) add_sea(stack, ground, mesh);
    if (mesh.curvature.offsets.empty()) mesh.curvature = {};
    mesh.cell_numbers.resize(mesh.cells.size());
    std::iota(mesh.cell_numbers.begin(), mesh.cell_numbers.end(), 1);
    return mesh;
  }

 private:
  using Pair = std::array<std::size_t, 2>;

  /// The vertices on one sheet.
  struct Plane {
    std::size_t first, step, across;  // `step` is in the finest columns

    [[nodiscard]] Index vertex(const Pair& at) const {
      return static_cast<Index>(first + at[0] / step * across + at[1] / step);
    }
  };

  [[nodiscard]] std::array<double, 2> columns_for(double width, int doublings) const {
    std::array<double, 2> columns{1, 1};
    for (int axis = 0; axis < up_; ++axis)
      columns[axis] = count_for(layers_.max[axis] - layers_.min[axis], std::ldexp(width, doublings)) *
                      std::exp2(doublings);
    return columns;
  }

  [[nodiscard]] Pair columns_of(const Stack& stack) const {
    return {static_cast<std::size_t>(stack.columns[0]),
            up_ > 1 ? static_cast<std::size_t>(stack.columns[1]) : 0};
  }

  [[nodiscard]] Point point_at(const Pair& at, const Pair& counts) const {
    Point point{};
    for (int axis = 0; axis < up_; ++axis)
      point[axis] = std::lerp(layers_.min[axis], layers_.max[axis],
                              static_cast<double>(at[axis]) / static_cast<double>(counts[axis]));
    return point;
  }

  [[nodiscard]] std::pair<double, double> surfaces_at(std::size_t region, const Point& point) const {
    const Layers::Region& own = layers_.regions[region];
    const double top = (region == 0 ? layers_.top : layers_.regions[region - 1].bottom)(point),
                 bottom = own.bottom(point);
    const auto where = [&] { return format_point(point, up_); };
    const auto key = [&] { return fmt::format("mesh.layers.regions.{}.bottom", region); };
    if (!std::isfinite(top - bottom))
      refuse(std::isfinite(top) ? key() : "mesh.layers.top", "it is not a finite number at {}.", where());
    if (top - bottom < 1e-4 * finest_) {
      refuse(key(),
             "the surfaces {} at {}: the bottom of '{}' lies at {:.6g} m there, and its top at {:.6g} m. The "
             "last "
             "axis is up, and each region must have some thickness everywhere.{}",
             top < bottom ? "cross" : "touch", where(), own.name, bottom, top,
             region > 0
                 ? ""
                 : " For a sea that ends at a coast, give the terrain as `top`, and add `water_level`. To "
                   "let a table of layers follow the terrain, give it `depths: surface`.");
    }
    return {top, bottom};
  }

  [[nodiscard]] Point position(const Sheet& sheet, Point point) const {
    const auto [top, bottom] = sheet.is_level() ? std::pair(0.0, 0.0) : surfaces_at(sheet.region, point);
    point[up_] = sheet.level + sheet.top * top + sheet.bottom * bottom;
    if (sheet.water > 0) point[up_] += sheet.water * std::max(layers_.sea.value().level - top, least_depth_);
    return point;
  }

  /// Where a region has room, a level plane parts its bent rows from the others.
  [[nodiscard]] std::vector<Row> all_rows() const {
    std::vector<Row> rows;
    for (std::size_t region = 0; region < layers_.regions.size(); ++region) {
      const double size = layers_.regions[region].size;
      const Bounds &above = ranges_[region], &below = ranges_[region + 1];
      const auto level = [&](double height) { return Sheet{region, 0, 0, height}; };
      const auto add = [&](const Sheet& upper, const Sheet& lower, double thickness) {
        const double count = count_for(thickness, size);
        require_few(count);
        for (int i = 0; i < count; ++i)
          rows.push_back({upper.towards(lower, i / count), upper.towards(lower, (i + 1) / count)});
      };
      // Whole rows, the thinnest of which has half its usual height.
      const auto reach = [&](const Bounds& range) {
        return range.extent()[0] > 0 ? size * count_for(2 * range.extent()[0], size) : 0;
      };
      const Sheet top = reach(above) > 0 ? Sheet{region, 1, 0, 0} : level(above.max[0]),
                  bottom = reach(below) > 0 ? Sheet{region, 0, 1, 0} : level(below.min[0]);
      const double high = above.max[0] - reach(above), low = below.min[0] + reach(below);
      if (high - low < size / 2) {
        add(top, bottom, above.max[1]);
        continue;
      }
      if (!top.is_level()) add(top, level(high), reach(above));
      add(level(high), level(low), high - low);
      if (!bottom.is_level()) add(level(low), bottom, reach(below));
    }
    return rows;
  }

  void coarsen(Stack& stack, int most) const {
    double width = 0;
    for (int axis = 0; axis < up_; ++axis)
      width = std::max(width, (layers_.max[axis] - layers_.min[axis]) / stack.columns[axis]);
    std::vector<Row>& rows = stack.rows;
    for (Row& row : rows)
      row.doublings = std::clamp(
          static_cast<int>(std::log2(layers_.regions[row.upper.region].size / width) + 1e-9), 0, most);
    if (layers_.sea)
      rows[0].doublings =
          std::clamp(static_cast<int>(std::log2(layers_.sea->size / width) + 1e-9), 0, rows[0].doublings);
    // Along an interface both sides carry the slower one's waves, so the faster keeps its width for a row.
    const auto limit = [&](Row& row, const Row& beside, const Sheet& shared) {
      const bool alike = layers_.regions[row.upper.region].name == layers_.regions[beside.upper.region].name;
      row.doublings = std::min(row.doublings, beside.doublings + (alike && shared.is_level() ? 1 : 0));
    };
    for (std::size_t i = 1; i < rows.size(); ++i) limit(rows[i], rows[i - 1], rows[i].upper);
    for (std::size_t i = rows.size() - 1; i > 0; --i) limit(rows[i - 1], rows[i], rows[i].upper);
  }

  Plane add_vertices(const Stack& stack, const Sheet& sheet, int doublings, RawMesh& mesh) const {
    const Pair columns = columns_of(stack);
    const std::size_t step = std::size_t{1} << doublings;
    const Plane plane{mesh.vertices.size(), step, columns[1] / step + 1};
    for (std::size_t i = 0; i <= columns[0]; i += step) {
      for (std::size_t j = 0; j <= columns[1]; j += step)
        mesh.vertices.push_back(position(sheet, point_at({i, j}, columns)));
    }
    return plane;
  }

  template <class Visit>
  void for_columns(const Stack& stack, int doublings, const Visit& visit) const {
    const Pair columns = columns_of(stack);
    const std::size_t step = std::size_t{1} << doublings;
    for (std::size_t i = 0; i < columns[0]; i += step) {
      for (std::size_t j = 0; j < std::max<std::size_t>(columns[1], 1); j += step) visit(Pair{i, j});
    }
  }

  /// `planes` are the lower and the upper one.
  [[nodiscard]] Corners corners_at(const Pair& at, int doublings, const std::array<Plane, 2>& planes) const {
    const std::size_t step = std::size_t{1} << doublings;
    Corners corners = corners_from({});
    for (int k = 0; k < 1 << layers_.dim; ++k)
      corners[k] =
          planes[k % 2].vertex({at[0] + step * (k >> up_), at[1] + (up_ > 1 ? step * (k >> 1 & 1) : 0)});
    return corners;
  }

  /// The column beyond one of the upright sides, unless the mesh ends there.
  [[nodiscard]] std::optional<Pair> column_beside(const Stack& stack, Pair at, int doublings,
                                                  int side) const {
    const std::size_t step = std::size_t{1} << doublings;
    std::size_t& along = at[side / 2];
    if (side % 2 == 0 ? along == 0 : along + step == columns_of(stack)[side / 2]) return std::nullopt;
    along = side % 2 == 0 ? along - step : along + step;
    return at;
  }

  Corners add_cell(const Stack& stack, const Row& row, const Pair& at, const std::array<Plane, 2>& planes,
                   Index label, RawMesh& mesh) const {
    const Corners corners = mesh.cells.emplace_back(corners_at(at, row.doublings, planes));
    mesh.cell_labels.push_back(label);
    for (int side = 0; side < 2 * up_; ++side) {
      if (!column_beside(stack, at, row.doublings, side)) add_side(corners, side, mesh);
    }
    mesh.curvature.append(row.upper.is_level() && row.lower.is_level() ? std::vector<Point>()
                                                                       : bends_of(row, corners, mesh));
    return corners;
  }

  /// The depths of the water at the nodes of a column's top, negative on land.
  [[nodiscard]] std::vector<double> depths_in(const Stack& stack, const Pair& at, int doublings) const {
    const Pair columns = columns_of(stack);
    const std::size_t order = layers_.order, step = std::size_t{1} << doublings;
    std::vector<double> depths;
    for (std::size_t i = 0; i <= order; ++i) {
      for (std::size_t j = 0; j <= (up_ > 1 ? order : 0); ++j)
        depths.push_back(layers_.sea.value().level -
                         layers_.top(point_at({order * at[0] + step * i, order * at[1] + step * j},
                                              {order * columns[0], order * columns[1]})));
    }
    return depths;
  }

  /// A hexahedron cannot thin out to nothing. So a column either has water that is `least_depth_` or deeper
  /// throughout, or none, whichever is nearer the truth. Towards a dry column the water ends in a free
  /// surface.
  void add_sea(const Stack& stack, const Plane& ground, RawMesh& mesh) {
    const Layers::Sea& sea = layers_.sea.value();
    const int doublings = stack.rows.front().doublings;
    least_depth_ = sea.least_share * sea.size;
    double deepest = 0;
    for_columns(stack, doublings, [&](const Pair& at) {
      const auto [least, most] = std::ranges::minmax(depths_in(stack, at, doublings));
      deepest = std::max(deepest, most);
      // A polynomial through the kink at the coast dips, and must not reach the ground.
      if (least < least_depth_) least_depth_ = std::max(least_depth_, most / 16);
    });
    std::set<Pair> wet;
    for_columns(stack, doublings, [&](const Pair& at) {
      double gain = 0;
      for (const double depth : depths_in(stack, at, doublings))
        gain += 2 * std::max(depth, 0.0) - std::max(depth, least_depth_);
      if (gain > 0) wet.insert(at);
    });
    const int surface = 2 * layers_.dim, number = surface + 1;
    mesh.groups.surfaces.push_back({number, ground_group});
    const auto land = static_cast<Index>(mesh.groups.labels.size());
    mesh.groups.labels.insert(mesh.groups.labels.end(), {{surface, number}, {number}});
    for_columns(stack, doublings, [&](const Pair& at) {
      add_side(corners_at(at, doublings, {ground, ground}), 2 * up_ + 1, mesh);
      mesh.face_labels.back() = land + (wet.contains(at) ? 1 : 0);
    });
    if (wet.empty())
      refuse("mesh.layers.water_level",
             "`top` lies nowhere more than {:.3g} m below it, so there is no sea. Remove the key.",
             std::max(deepest, least_depth_));
    const Index label = label_of(sea_region, mesh.groups);
    const double count = count_for(deepest, sea.size);
    require_few(count * static_cast<double>(wet.size()));
    Plane lower = ground;
    for (int i = 0; i < count; ++i) {
      const Row row{{0, 1, 0, 0, (i + 1) / count}, {0, 1, 0, 0, i / count}, doublings};
      const Plane upper = add_vertices(stack, row.upper, doublings, mesh);
      for (const Pair& at : wet) {
        const Corners corners = add_cell(stack, row, at, {lower, upper}, label, mesh);
        if (i + 1 == count) add_side(corners, 2 * up_ + 1, mesh);
        for (int side = 0; side < 2 * up_; ++side) {
          if (wet.contains(column_beside(stack, at, doublings, side).value_or(at))) continue;
          add_side(corners, side, mesh);
          mesh.face_labels.back() = surface;
        }
      }
      lower = upper;
    }
  }

  static Index label_of(const std::string& name, Grouping& groups) {
    const auto number =
        static_cast<int>(std::ranges::find(groups.regions, name, &Group::name) - groups.regions.begin()) + 1;
    if (number > std::ssize(groups.regions)) groups.regions.push_back({number, name});
    groups.labels.push_back({number});
    return static_cast<Index>(groups.labels.size() - 1);
  }

  /// How far the surfaces lie from the straight cell, at the nodes of its lattice.
  [[nodiscard]] std::vector<Point> bends_of(const Row& row, const Corners& corners,
                                            const RawMesh& mesh) const {
    const Topology& topology = topology_of(CellShape::hex, mesh.dim);
    std::vector<Point> offsets;
    std::array<double, 2> bends{};
    for (const CellPoint& place : geometry_lattice(CellShape::hex, mesh.dim, layers_.order).points()) {
      for (int side = 0; side < 2 && place[mesh.dim] == 0; ++side) {
        Point straight{};
        for (const int corner : topology.faces[2 * up_ + side]) {
          double weight = 1;
          for (int axis = 1; axis <= up_; ++axis)
            weight *= 1 - std::abs(place[axis] - topology.corners[corner][axis]);
          straight = straight + weight * mesh.vertices[corners[corner]];
        }
        bends[side] = position(side == 0 ? row.lower : row.upper, straight)[up_] - straight[up_];
        if (std::abs(bends[side]) < 1e-10 * finest_ + 1e-14 * norm(straight)) bends[side] = 0;
      }
      offsets.emplace_back()[up_] = std::lerp(bends[0], bends[1], place[mesh.dim]);
    }
    return offsets;
  }

  const Layers& layers_;
  int up_;
  double finest_;
  double least_depth_ = 0;      // of the sea
  std::vector<Bounds> ranges_;  // [surface]: of its elevation, and of the thickness of the region under it
};

/// Between the nodes of cells that have so many columns, along one axis.
double misfit_along(const Layers& layers, const Elevation& surface, const std::array<double, 2>& columns,
                    int axis) {
  const int order = layers.order;
  const auto height = [&](double along, double across) {
    Point point{};
    point[axis] = std::lerp(layers.min[axis], layers.max[axis], along / columns[axis]);
    point[1 - axis] = std::lerp(layers.min[1 - axis], layers.max[1 - axis], across / columns[1 - axis]);
    return surface(point);
  };
  double most = 0, squares = 0, count = 0;
  std::vector<double> nodes(order + 1);
  for (int line = 0; line <= (layers.dim == 3 ? order * columns[1 - axis] : 0); ++line) {
    for (int cell = 0; cell < columns[axis]; ++cell) {
      for (int i = 0; i <= order; ++i) nodes[i] = height(cell + 1.0 * i / order, 1.0 * line / order);
      for (int gap = 0; gap < order; ++gap, ++count) {
        double error = height(cell + (gap + 0.5) / order, 1.0 * line / order);
        for (int i = 0; i <= order; ++i) {
          double weight = 1;
          for (int k = 0; k <= order; ++k) weight *= k == i ? 1 : (gap + 0.5 - k) / (i - k);
          error -= weight * nodes[i];
        }
        most = std::max(most, std::abs(error));
        squares += error * error;
      }
    }
  }
  return std::max(most / 5, std::sqrt(squares / count));
}

}  // namespace

std::vector<bool> sea_labels(const Grouping& groups) {
  const bool has_sea = !groups.regions.empty() && groups.regions.back().name == sea_region &&
                       !groups.surfaces.empty() && groups.surfaces.back().name == ground_group &&
                       groups.surfaces.front().name == "xmin" && groups.surfaces.size() <= 7;
  std::vector<bool> is_sea(groups.labels.size());
  for (std::size_t label = 0; label < is_sea.size() && has_sea; ++label)
    is_sea[label] = groups.labels[label] == std::vector{groups.regions.back().number};
  return is_sea;
}

double size_following(const Layers& layers, const Elevation& surface, double size, double tolerance) {
  constexpr int most_cuts = 16;
  for (int cut = 0; cut <= most_cuts; ++cut, size *= 0.8) {
    const std::array columns{count_for(layers.max[0] - layers.min[0], size),
                             count_for(layers.max[1] - layers.min[1], size)};
    if (columns[0] * columns[1] > 1e6) {
      if (cut == 0) return size;  // the limit on the mesh's size will speak
      break;
    }
    if (misfit_along(layers, surface, columns, 0) <= tolerance &&
        (layers.dim == 2 || misfit_along(layers, surface, columns, 1) <= tolerance))
      return size;
  }
  refuse("mesh.layers",
         "a surface is too rough for `accuracy`: even cells of {:.3g} m stray from it by over {:.3g} m. "
         "Give its grid a `smoothing`, or give `mesh.size`.",
         size / 0.8, tolerance);
}

RawMesh layered_mesh(const Layers& layers, const std::function<void(double)>& vet) {
  Layering layering(layers);
  layering.survey(vet);
  const Stack stack = layering.cheapest_stack();
  require_few(stack.cells(layers.dim));
  vet(stack.cells(layers.dim));
  return layering.build(stack);
}

}  // namespace dgwave
