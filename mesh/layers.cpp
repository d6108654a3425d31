#include "mesh/layers.hpp"

#include <map>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "mesh/box.hpp"
#include "mesh/lattice.hpp"
#include "mesh/layer_rows.hpp"

namespace dgwave {
namespace layering {
namespace {

Columns widest_columns(const Layers& layers, const RowLayout& layout) {
  const int doublings = std::ranges::max(layout.rows, {}, &Row::doublings).doublings;
  Columns columns{layers.min, layers.max};
  for (int axis = 0; axis < layers.dim - 1; ++axis)
    columns.counts[axis] = static_cast<std::size_t>(layout.columns[axis]) >> doublings;
  return columns;
}

class CellMaker {
 public:
  CellMaker(const Layers& layers, const RowLayout& layout, const CellChoice& choice)
      : layers_(layers),
        layout_(layout),
        choice_(choice),
        widest_(widest_columns(layers, layout)),
        columns_{static_cast<std::size_t>(layout.columns[0]),
                 layers.dim > 2 ? static_cast<std::size_t>(layout.columns[1]) : 0},
        widest_step_(columns_[0] / widest_.counts[0]),
        up_(layers.dim - 1),
        finest_(finest_size(layers)) {}

  [[nodiscard]] RawMesh build() && {
    mesh_.dim = layers_.dim;
    mesh_.groups = box_sides(mesh_.dim);
    mesh_.curvature.order = layers_.order;
    mesh_.curvature.stride = node_count(CellShape::hex, mesh_.dim, layers_.order);
    const std::vector<Row>& rows = layout_.rows;
    Plane upper = add_vertices(rows.front().upper, rows.front().doublings);
    const Plane ground = upper;
    for (std::size_t i = 0; i < (choice_.top_alone ? 1 : rows.size()); ++i) {
      const int doublings = std::min(rows[i].doublings, rows[std::min(i + 1, rows.size() - 1)].doublings);
      const Plane lower = add_vertices(rows[i].lower, doublings);
      const Index label = label_of(layers_.regions[rows[i].upper.region].name, mesh_.groups);
      for_columns(rows[i].doublings, [&](const Pair& at) {
        if (!counts_and_takes(at)) return;
        const Corners corners = add_cell(rows[i], at, {lower, upper}, label);
        if (i + 1 == rows.size()) add_side(corners, 2 * up_, mesh_);
        if (i == 0 && !layers_.sea) add_side(corners, 2 * up_ + 1, mesh_);
      });
      upper = lower;
    }
    if (layers_.sea) add_sea(ground);
    if (mesh_.curvature.offsets.empty() && choice_.columns.empty()) mesh_.curvature = {};
    return std::move(mesh_);
  }

 private:
  /// The vertices on one sheet.
  struct Plane {
    std::size_t first, step, across;   // `step` is in the finest columns
    const std::vector<Index>* places;  // [point of the sheet]: among those that are made

    [[nodiscard]] Index vertex(const Pair& at) const {
      return static_cast<Index>(first + (*places)[at[0] / step * across + at[1] / step]);
    }
  };

  /// False for a column beyond the mesh.
  [[nodiscard]] bool takes(const Pair& at) const {
    const Columns::Place place{at[0] / widest_step_, at[1] / widest_step_, 0};
    return place[0] < widest_.counts[0] && place[1] < widest_.counts[1] &&
           choice_.takes(widest_.number_of(place));
  }

  /// For each cell of the whole in turn.
  bool counts_and_takes(const Pair& at) {
    ++cells_;
    return takes(at);
  }

  [[nodiscard]] Point position(const Sheet& sheet, Point point) const {
    const auto [top, bottom] =
        sheet.is_level() ? std::pair(0.0, 0.0) : surfaces_at(layers_, sheet.region, point);
    point[up_] = sheet.level + sheet.top * top + sheet.bottom * bottom;
    if (sheet.water > 0) point[up_] += sheet.water * std::max(layers_.sea.value().level - top, least_depth_);
    return point;
  }

  Plane add_vertices(const Sheet& sheet, int doublings) {
    const std::size_t step = std::size_t{1} << doublings;
    std::vector<Index>& places = places_[doublings];
    places.clear();
    const Plane plane{mesh_.vertices.size(), step, columns_[1] / step + 1, &places};
    for (std::size_t i = 0; i <= columns_[0]; i += step) {
      for (std::size_t j = 0; j <= columns_[1]; j += step) {
        places.push_back(static_cast<Index>(mesh_.vertices.size() - plane.first));
        if (takes({i, j}) || takes({i - 1, j}) || takes({i, j - 1}) || takes({i - 1, j - 1}))
          mesh_.vertices.push_back(position(sheet, point_at(layers_, {i, j}, columns_)));
      }
    }
    return plane;
  }

  template <class Visit>
  void for_columns(int doublings, const Visit& visit) const {
    const std::size_t step = std::size_t{1} << doublings;
    for (std::size_t i = 0; i < columns_[0]; i += step) {
      for (std::size_t j = 0; j < std::max<std::size_t>(columns_[1], 1); j += step) visit(Pair{i, j});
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
  [[nodiscard]] std::optional<Pair> column_beside(Pair at, int doublings, int side) const {
    const std::size_t step = std::size_t{1} << doublings;
    std::size_t& along = at[side / 2];
    if (side % 2 == 0 ? along == 0 : along + step == columns_[side / 2]) return std::nullopt;
    along = side % 2 == 0 ? along - step : along + step;
    return at;
  }

  Corners add_cell(const Row& row, const Pair& at, const std::array<Plane, 2>& planes, Index label) {
    const Corners corners = mesh_.cells.emplace_back(corners_at(at, row.doublings, planes));
    mesh_.cell_labels.push_back(label);
    mesh_.cell_numbers.push_back(cells_);
    for (int side = 0; side < 2 * up_; ++side) {
      if (!column_beside(at, row.doublings, side)) add_side(corners, side, mesh_);
    }
    mesh_.curvature.append(row.upper.is_level() && row.lower.is_level() ? std::vector<Point>()
                                                                        : bends_of(row, corners));
    return corners;
  }

  /// The depths of the water at the nodes of a column's top, negative on land.
  [[nodiscard]] std::vector<double> depths_in(const Pair& at, int doublings) const {
    const std::size_t order = layers_.order, step = std::size_t{1} << doublings;
    std::vector<double> depths;
    for (std::size_t i = 0; i <= order; ++i) {
      for (std::size_t j = 0; j <= (up_ > 1 ? order : 0); ++j)
        depths.push_back(layers_.sea.value().level -
                         layers_.top(point_at(layers_, {order * at[0] + step * i, order * at[1] + step * j},
                                              {order * columns_[0], order * columns_[1]})));
    }
    return depths;
  }

  /// A hexahedron cannot thin out to nothing. So a column either has water that is `least_depth_` or deeper
  /// throughout, or none, whichever is nearer the truth. Towards a dry column the water ends in a free
  /// surface.
  void add_sea(const Plane& ground) {
    const Layers::Sea& sea = layers_.sea.value();
    const int doublings = layout_.rows.front().doublings;
    least_depth_ = sea.least_share * sea.size;
    double deepest = 0;
    for_columns(doublings, [&](const Pair& at) {
      const auto [least, most] = std::ranges::minmax(depths_in(at, doublings));
      deepest = std::max(deepest, most);
      // A polynomial through the kink at the coast dips, and must not reach the ground.
      if (least < least_depth_) least_depth_ = std::max(least_depth_, most / 16);
    });
    std::set<Pair> wet;
    for_columns(doublings, [&](const Pair& at) {
      double gain = 0;
      for (const double depth : depths_in(at, doublings))
        gain += 2 * std::max(depth, 0.0) - std::max(depth, least_depth_);
      if (gain > 0) wet.insert(at);
    });
    const int surface = 2 * layers_.dim, number = surface + 1;
    mesh_.groups.surfaces.push_back({number, ground_group});
    const auto land = static_cast<Index>(mesh_.groups.labels.size());
    mesh_.groups.labels.insert(mesh_.groups.labels.end(), {{surface, number}, {number}});
    for_columns(doublings, [&](const Pair& at) {
      if (!takes(at)) return;
      add_side(corners_at(at, doublings, {ground, ground}), 2 * up_ + 1, mesh_);
      mesh_.face_labels.back() = land + (wet.contains(at) ? 1 : 0);
    });
    if (wet.empty())
      refuse("mesh.layers.water_level",
             "`top` lies nowhere more than {:.3g} m below it, so there is no sea. Remove the key.",
             std::max(deepest, least_depth_));
    const Index label = label_of(sea_region, mesh_.groups);
    const double count = count_for(deepest, sea.size);
    require_few(count * static_cast<double>(wet.size()));
    Plane lower = ground;
    for (int i = 0; i < count; ++i) {
      const Row row{{0, 1, 0, 0, (i + 1) / count}, {0, 1, 0, 0, i / count}, doublings};
      const Plane upper = add_vertices(row.upper, doublings);
      for (const Pair& at : wet) {
        if (!counts_and_takes(at)) continue;
        const Corners corners = add_cell(row, at, {lower, upper}, label);
        if (i + 1 == count) add_side(corners, 2 * up_ + 1, mesh_);
        for (int side = 0; side < 2 * up_; ++side) {
          if (wet.contains(column_beside(at, doublings, side).value_or(at))) continue;
          add_side(corners, side, mesh_);
          mesh_.face_labels.back() = surface;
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
  [[nodiscard]] std::vector<Point> bends_of(const Row& row, const Corners& corners) const {
    const Topology& topology = topology_of(CellShape::hex, mesh_.dim);
    std::vector<Point> offsets;
    std::array<double, 2> bends{};
    for (const CellPoint& place : geometry_lattice(CellShape::hex, mesh_.dim, layers_.order).points()) {
      for (int side = 0; side < 2 && place[mesh_.dim] == 0; ++side) {
        Point straight{};
        for (const int corner : topology.faces[2 * up_ + side]) {
          double weight = 1;
          for (int axis = 1; axis <= up_; ++axis)
            weight *= 1 - std::abs(place[axis] - topology.corners[corner][axis]);
          straight = straight + weight * mesh_.vertices[corners[corner]];
        }
        bends[side] = position(side == 0 ? row.lower : row.upper, straight)[up_] - straight[up_];
        if (std::abs(bends[side]) < 1e-10 * finest_ + 1e-14 * norm(straight)) bends[side] = 0;
      }
      offsets.emplace_back()[up_] = std::lerp(bends[0], bends[1], place[mesh_.dim]);
    }
    return offsets;
  }

  const Layers& layers_;
  const RowLayout& layout_;
  const CellChoice& choice_;
  RawMesh mesh_;
  Columns widest_;
  Pair columns_;  // the finest; none across in 2D
  std::size_t widest_step_;
  int up_;
  double finest_;
  double least_depth_ = 0;                    // of the sea
  std::uint64_t cells_ = 0;                   // of the whole, so far
  std::map<int, std::vector<Index>> places_;  // of the planes, by their doublings
};

}  // namespace
}  // namespace layering

std::vector<bool> sea_labels(const Grouping& groups) {
  const bool has_sea = !groups.regions.empty() && groups.regions.back().name == sea_region &&
                       !groups.surfaces.empty() && groups.surfaces.back().name == ground_group &&
                       groups.surfaces.front().name == "xmin" && groups.surfaces.size() <= 7;
  std::vector<bool> is_sea(groups.labels.size());
  for (std::size_t label = 0; label < is_sea.size() && has_sea; ++label)
    is_sea[label] = groups.labels[label] == std::vector{groups.regions.back().number};
  return is_sea;
}

Generator generator_of(const Layers& layers, const std::function<void(double)>& vet) {
  using namespace layering;
  const RowLayout layout = cheapest_stack(layers, vet);
  require_few(layout.cells(layers.dim));
  return {layers.dim, layout.cells(layers.dim), widest_columns(layers, layout),
          [layers, layout](const CellChoice& choice) { return CellMaker(layers, layout, choice).build(); }};
}

}  // namespace dgwave
