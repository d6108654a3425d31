// Discs, bowls and rectangles that radiate, alone or as arrays.
#include <numbers>

#include "app/case/equation_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "io/table.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_array_elements = 20'000;

Transducer shape_from(const Json& entry, int dim, const std::string& key) {
  const std::string shape = entry["shape"];
  for (const auto& [name, needed] : {std::pair("diameter", shape != "rectangle"),
                                     {"radius", shape == "bowl"},
                                     {"size", shape == "rectangle"}}) {
    if (entry.contains(name) != needed)
      refuse(key + "." + name,
             "{} A `disc` takes `diameter`, a `bowl` that and `radius`, and a `rectangle` `size`.",
             needed ? "the key is missing." : fmt::format("a {} has none.", shape));
  }
  if (shape == "rectangle") {
    if (std::ssize(entry["size"]) < dim - 1)
      refuse(key + ".size", "the mesh is 3D, so give a width and a height.");
    return {{}, false, {entry["size"].front().get<double>() / 2, entry["size"].back().get<double>() / 2}};
  }
  double half = entry["diameter"].get<double>() / 2;
  const double radius = entry.value("radius", HUGE_VAL);
  if (half > radius)
    refuse(key + ".radius", "it is the radius of curvature, so it must be at least half of `diameter`.");
  if (shape == "bowl") half = radius * std::asin(half / radius);
  return {{}, true, {half, half}, 1 / radius};
}

/// Its width lies along `along`, or else along x, or along y if it faces along x.
std::array<Point, 3> axes_from(const Json& entry, const Point& direction, int dim, const std::string& key) {
  const Point wanted = dim == 2                       ? cross(direction, {0, 0, 1})
                       : entry.contains("along")      ? unit_vector_from(entry["along"], dim, key + ".along")
                       : std::abs(direction[0]) < 0.9 ? Point{1, 0, 0}
                                                      : Point{0, 1, 0};
  const Point first = wanted - dot(wanted, direction) * direction;
  if (norm(first) < 0.01) refuse(key + ".along", "it must lie across `direction`, not along it.");
  return {normalised(first), 1 / norm(first) * cross(direction, first), direction};
}

void read_array(const Json& entry, int dim, const Transducer::Element& common, Source& source) {
  const Path file = entry["file"].get<std::string>();
  const std::string key = source.key + ".file", text = read_table_text(file, key);
  TableForm form{{},
                 max_array_elements,
                 false,
                 "an element has a position, a direction, a delay or a phase, and a weight alone",
                 {"element", "elements", "index", "number", "no", "id", "channel", "n", "i"}};
  std::map<std::string, std::size_t> places;
  const auto take = [&](const Column& column) {
    if (!has_column(text, column)) return false;
    places[column.names[0]] = form.columns.size();
    form.columns.push_back(column);
    return true;
  };
  bool is_placed = false, is_turned = false;
  for (int axis = 0; axis < dim; ++axis) {
    is_placed = take({{{"xyz"[axis]}}, true, "m"}) || is_placed;
    is_turned = take({{{'n', "xyz"[axis]}}}) || is_turned;
  }
  take({{"delay", "delays"}, true, "s"});
  take({{"weight", "weights", "apodization", "apodisation"}});
  if (take({{"phase"}, true, "deg"}) && source.signal.tone == 0)
    refuse(key,
           "{} gives phases, which need a signal of `type: sine`. Give a `delay` for each element instead.",
           file.string());
  if (!is_placed)
    refuse(key, "{} needs a header that names its columns, with at least one of x, y and z.", file.string());
  if (!is_turned && !entry.contains("direction"))
    refuse(source.key + ".direction",
           "the key is missing, and {} has no columns nx, ny{}. Add one or the other.", file.string(),
           dim == 3 ? ", nz" : "");
  read_table(text, file, key, form, [&](const TableRow& row) {
    const auto value = [&](const std::string& name, double otherwise) {
      return places.contains(name) ? row.numbers[places[name]] : otherwise;
    };
    Transducer::Element& element = source.transducer->elements.emplace_back(common);
    Point direction{};
    for (int axis = 0; axis < dim; ++axis) {
      element.position[axis] += value({"xyz"[axis]}, 0);
      direction[axis] = is_turned ? value({'n', "xyz"[axis]}, 0) : common.axes[2][axis];
    }
    if (!(norm(direction) > 1e-100))
      refuse(key, "{}:{}: the element's direction is zero.", file.string(), row.line);
    element.axes = axes_from(entry, normalised(direction), dim, source.key);
    const double lag = -value("phase", 0) / 360;
    element.delay = value("delay", 0) + (lag != 0 ? (lag - std::floor(lag)) / source.signal.tone : 0);
    element.pressure *= value("weight", 1);
    element.line = row.line;
  });
}

void mark_rims(int dim, Source& source) {
  const Transducer& transducer = source.transducer.value();
  const int count = dim == 2 ? 2 : !transducer.is_round || transducer.elements.size() > 10 ? 4 : 24;
  const bool at_corners = dim == 3 && !transducer.is_round;
  for (const Transducer::Element& element : transducer.elements) {
    source.emitters.push_back({element.position, element.delay, {}, element.line});
    for (int i = 0; i < count; ++i) {
      const Complex way = std::polar(at_corners ? std::numbers::sqrt2 : 1,
                                     2 * std::numbers::pi * (i + (at_corners ? 0.5 : 0)) / count);
      const Point position = transducer.point_at(element, way.real() * transducer.half_size[0],
                                                 dim == 2 ? 0 : way.imag() * transducer.half_size[1])[0];
      source.emitters.push_back({position, element.delay, {}, element.line});
    }
  }
}

void read_transducer(const Json& entry, const Shape& shape, Source& source) {
  Transducer& transducer = source.transducer.emplace(shape_from(entry, shape.dim, source.key));
  Transducer::Element element{{}, {}, 0, entry["amplitude"]};
  for (const char* name : {"position", "direction"}) {
    if (!entry.contains(name) && !entry.contains("file"))
      refuse(source.key + "." + name, "the key is missing. Add it, or list an array's elements in `file`.");
  }
  if (entry.contains("position"))
    element.position = point_from(entry["position"], shape.dim, source.key + ".position");
  if (entry.contains("direction"))
    element.axes =
        axes_from(entry, unit_vector_from(entry["direction"], shape.dim, source.key + ".direction"),
                  shape.dim, source.key);
  if (entry.contains("file")) {
    read_array(entry, shape.dim, element, source);
  } else {
    transducer.elements.push_back(element);
  }
  mark_rims(shape.dim, source);
}

}  // namespace

SourceType transducer_type() {
  using namespace specs;
  return {"transducer",
          "a sheet that radiates to both sides as a baffled piston, and lets waves through",
          {required({"shape", choice({"disc", "bowl", "rectangle"}), "in 2D, a segment or an arc"}),
           optional({"position", vector(),
                     "of its middle; a bowl's deepest point. An array's elements count from it", "m"},
                    "required without `file`"),
           optional({"direction", vector(), "that it faces"}, "required, unless `file` has each element's"),
           {"diameter", positive(), "of a disc, or of a bowl's opening", "m"},
           {"radius", positive(), "of a bowl's curvature", "m"},
           {"size", list(positive(), 1, 2), "a rectangle's width and, in 3D, height", "m"},
           optional({"along", vector(), "the direction of that width"}, "x, or y if it faces along x"),
           {"file", path(),
            "an array: a CSV table of x, y, z and, if wanted, delay or phase, weight, nx, ny, nz"},
           defaulting({"amplitude", number(), "ρc times its normal velocity", "Pa"}, 1.0)},
          read_transducer};
}

}  // namespace dgwave
