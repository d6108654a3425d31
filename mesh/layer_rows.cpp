#include "mesh/layer_rows.hpp"

#include "core/error.hpp"

namespace dgwave::layering {
namespace {

constexpr int most_halvings = 5;

/// Where rows meet, from 0 to 1. A slower neighbour's waves die away within about their own length, so the
/// rows halve towards it until they are at most twice its size.
std::vector<double> cuts_of(double thickness, double height, double size_above, double size_below) {
  const double count = count_for(thickness, height);
  require_few(count);
  std::vector<double> cuts;
  for (int i = 0; i <= count; ++i) cuts.push_back(i / count);
  const auto is_too_high = [&](double part, double size) {
    return count_for(part * thickness, 2 * size) > 1;
  };
  while (is_too_high(cuts[1], size_above)) cuts.insert(cuts.begin() + 1, cuts[1] / 2);
  while (is_too_high(1 - cuts.end()[-2], size_below)) cuts.insert(cuts.end() - 1, (1 + cuts.end()[-2]) / 2);
  return cuts;
}

class RowPlanner {
 public:
  explicit RowPlanner(const Layers& layers)
      : layers_(layers), up_(layers.dim - 1), finest_(finest_size(layers)) {}

  /// The surfaces' ranges, from the nodes that the finest cells would have.
  void survey(const std::function<void(double)>& vet) {
    const std::array columns = columns_for(finest_, 0);
    // A mesh that is far too large shows at one corner already.
    double least = 0;
    for (std::size_t i = 0; i < layers_.regions.size(); ++i) {
      const Layers::Region& region = layers_.regions[i];
      const auto [high, low] = surfaces_at(layers_, i, layers_.min);
      const std::array own = columns_for(region.size, 0);
      const double cells = own[0] * own[1] * count_for(high - low, region.height());
      if (region.row_height < region.size) require_few(cells, "mesh.row_height");
      least += cells;
    }
    least = std::max(least, columns[0] * columns[1]);
    require_few(least);
    vet(least);
    ranges_.resize(layers_.regions.size() + 1);
    const auto nodes = [&](int axis) {
      return axis < up_ ? static_cast<std::size_t>(columns[axis]) * layers_.order : 0;
    };
    for (std::size_t i = 0; i <= nodes(0); ++i) {
      for (std::size_t j = 0; j <= nodes(1); ++j) {
        const Point point = point_at(layers_, {i, j}, {nodes(0), nodes(1)});
        for (std::size_t region = 0; region < layers_.regions.size(); ++region) {
          const auto [top, bottom] = surfaces_at(layers_, region, point);
          ranges_[region].include({top, top - bottom, 0});
          if (region + 1 == layers_.regions.size()) ranges_.back().include({bottom, 0, 0});
        }
      }
    }
  }

  /// Tries each width that makes the most of one region's size.
  [[nodiscard]] RowLayout cheapest_stack() const {
    const std::vector<Row> rows = all_rows();
    RowLayout best{columns_for(finest_, 0), rows};
    std::vector<double> sizes(layers_.sea ? 1 : 0, finest_);
    std::ranges::transform(layers_.regions, std::back_inserter(sizes), &Layers::Region::size);
    for (const double size : sizes) {
      const double width = size / std::exp2(std::ceil(std::log2(size / finest_) - 1e-9));
      for (int most = 1; most <= most_halvings; ++most) {
        RowLayout layout{columns_for(width, most), rows};
        coarsen(layout, most);
        // Mortars cost time too.
        if (layout.cells(layers_.dim) < 0.85 * best.cells(layers_.dim)) best = std::move(layout);
      }
    }
    return best;
  }

 private:
  [[nodiscard]] std::array<double, 2> columns_for(double width, int doublings) const {
    std::array<double, 2> columns{1, 1};
    for (int axis = 0; axis < up_; ++axis)
      columns[axis] = count_for(layers_.max[axis] - layers_.min[axis], std::ldexp(width, doublings)) *
                      std::exp2(doublings);
    return columns;
  }

  [[nodiscard]] double size_above(std::size_t region) const {
    return region > 0 ? layers_.regions[region - 1].size : layers_.sea ? layers_.sea->size : HUGE_VAL;
  }
  [[nodiscard]] double size_below(std::size_t region) const {
    return region + 1 < layers_.regions.size() ? layers_.regions[region + 1].size : HUGE_VAL;
  }

  /// Where a region has room, a level plane parts its bent rows from the others.
  [[nodiscard]] std::vector<Row> all_rows() const {
    std::vector<Row> rows;
    for (std::size_t region = 0; region < layers_.regions.size(); ++region) {
      const double size = layers_.regions[region].height();
      const Bounds &above = ranges_[region], &below = ranges_[region + 1];
      const auto level = [&](double height) { return Sheet{region, 0, 0, height}; };
      // Whole rows, the thinnest of which has half its usual height.
      const auto reach = [&](const Bounds& range) {
        return range.extent()[0] > 0 ? size * count_for(2 * range.extent()[0], size) : 0;
      };
      const Sheet top = reach(above) > 0 ? Sheet{region, 1, 0, 0} : level(above.max[0]),
                  bottom = reach(below) > 0 ? Sheet{region, 0, 1, 0} : level(below.min[0]);
      const double high = above.max[0] - reach(above), low = below.min[0] + reach(below);
      const auto add = [&](const Sheet& upper, const Sheet& lower, double thickness) {
        const std::vector<double> cuts =
            cuts_of(thickness, size, upper == top ? size_above(region) : HUGE_VAL,
                    lower == bottom ? size_below(region) : HUGE_VAL);
        for (std::size_t i = 1; i < cuts.size(); ++i)
          rows.push_back({upper.towards(lower, cuts[i - 1]), upper.towards(lower, cuts[i])});
      };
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

  void coarsen(RowLayout& layout, int most) const {
    double width = 0;
    for (int axis = 0; axis < up_; ++axis)
      width = std::max(width, (layers_.max[axis] - layers_.min[axis]) / layout.columns[axis]);
    std::vector<Row>& rows = layout.rows;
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

  const Layers& layers_;
  int up_;
  double finest_;
  std::vector<Bounds> ranges_;  // [surface]: of its elevation, and of the thickness of the region under it
};

}  // namespace

double count_for(double length, double size) { return std::max(1.0, std::ceil(length / size * (1 - 1e-9))); }

void require_few(double cells, const std::string& key) {
  if (cells > max_cells)
    refuse(key, "the layers would have at least {:.3g} elements; the limit is {}. Check the units.", cells,
           max_cells);
}

double finest_size(const Layers& layers) {
  return std::min(std::ranges::min_element(layers.regions, {}, &Layers::Region::size)->size,
                  layers.sea ? layers.sea->size : HUGE_VAL);
}

Point point_at(const Layers& layers, const Pair& at, const Pair& counts) {
  Point point{};
  for (int axis = 0; axis < layers.dim - 1; ++axis)
    point[axis] = std::lerp(layers.min[axis], layers.max[axis],
                            static_cast<double>(at[axis]) / static_cast<double>(counts[axis]));
  return point;
}

std::pair<double, double> surfaces_at(const Layers& layers, std::size_t region, const Point& point) {
  const Layers::Region& own = layers.regions[region];
  const double top = (region == 0 ? layers.top : layers.regions[region - 1].bottom)(point),
               bottom = own.bottom(point);
  const auto where = [&] { return format_point(point, layers.dim - 1); };
  const auto key = [&] { return fmt::format("mesh.layers.regions.{}.bottom", region); };
  if (!std::isfinite(top - bottom))
    refuse(std::isfinite(top) ? key() : "mesh.layers.top", "it is not a finite number at {}.", where());
  if (top - bottom < 1e-4 * finest_size(layers)) {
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

RowLayout cheapest_stack(const Layers& layers, const std::function<void(double)>& vet) {
  RowPlanner planner(layers);
  planner.survey(vet);
  return planner.cheapest_stack();
}

}  // namespace dgwave::layering
