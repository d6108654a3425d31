#include "solver/space/points.hpp"

namespace dgwave {
namespace {

[[noreturn]] void refuse_outside(const Mesh& mesh, const Locator& locator, const Point& point,
                                 const std::string& key, const std::string& what) {
  refuse(key,
         "{} at {} lies {:.3g} m outside the mesh, whose bounding box is {} to {}. Positions are in "
         "metres, after `mesh.scale`.{}",
         what, format_point(point, mesh.dim), mesh.distribution.min(locator.distance_to_boundary(point)),
         format_point(mesh.bounds.min, mesh.dim), format_point(mesh.bounds.max, mesh.dim),
         mesh.curvature.places.empty()
             ? ""
             : " Curved elements follow a surface only nearly, so move a point on it a little inwards.");
}

std::vector<Location> by_region(const Space& space, const Point& point, const std::string& key,
                                const std::string& what) {
  std::vector<Location> touching = space.locator.locate(point);
  if (touching.empty() && space.mesh.distribution.is_whole())
    refuse_outside(space.mesh, space.locator, point, key, what);
  std::stable_sort(touching.begin(), touching.end(), [&](const Location& a, const Location& b) {
    return space.assignment.region(a.cell) < space.assignment.region(b.cell);
  });
  return touching;
}

}  // namespace

std::pair<std::string, std::string> citation(const Source& source, const Emitter& emitter) {
  if (source.transducer)
    return emitter.line == 0 ? std::pair(source.key, std::string("a part of the transducer"))
                             : std::pair(source.key + ".file",
                                         fmt::format("a part of the transducer on line {}", emitter.line));
  if (source.extent) return {source.key, "an end of the source"};
  if (emitter.line == 0) return {source.key + ".position", "the source"};
  return {source.key + ".file", fmt::format("the source on line {}", emitter.line)};
}

Smoothing as_source(const Space& space) {
  return [&space](std::size_t cell) {
    const int order = space.shape(cell).order;
    const int degree = std::min<int>(space.point_degrees[cell], order < 3 ? order : order - 1);
    return Degrees{degree, degree, degree};
  };
}

ElementVectors point_weights(const Space& space, const Point& point, const std::string& key,
                             const std::string& what, const Smoothing& smoothing) {
  const Mesh& mesh = space.mesh;
  std::vector<Location> touching = by_region(space, point, key, what);
  if (touching.empty()) return {};
  const auto region = [&](const Location& at) { return space.assignment.region(at.cell); };
  std::vector<Location> sharing{touching.front()};
  touching.erase(touching.begin());
  double total = 0;
  for (std::size_t i = 0; i < sharing.size(); ++i) {
    const Location from = sharing[i];
    total += space.measures[from.cell];
    for (const Index face : mesh.faces_of(from.cell)) {
      const auto next = std::ranges::find(touching, cell_of(space.beyond(face)), &Location::cell);
      if (next == touching.end() || region(*next) != region(from)) continue;
      sharing.push_back(*next);
      touching.erase(next);
    }
  }
  ElementVectors weights;
  for (const Location& at : sharing) {
    if (!mesh.owns(at.cell)) continue;
    std::vector<double> basis = space.element(at.cell).smoothed_at(at.place, smoothing(at.cell));
    for (double& value : basis) value *= space.measures[at.cell] / total;
    weights.append(at.cell, basis);
  }
  return weights;
}

std::optional<std::size_t> first_outside(const Mesh& mesh, const Locator& locator, std::size_t count,
                                         const std::function<Point(std::size_t)>& point) {
  constexpr std::size_t batch = 1 << 16;
  for (std::size_t first = 0; first < count; first += batch) {
    std::vector<double> found(std::min(batch, count - first));
    for (std::size_t i = 0; i < found.size(); ++i)
      found[i] = locator.locate(point(first + i)).empty() ? 0 : 1;
    found = mesh.distribution.maxima(std::move(found));
    if (const auto lost = std::ranges::find(found, 0); lost != found.end())
      return first + (lost - found.begin());
  }
  return std::nullopt;
}

void require_inside(const Source& source, const Mesh& mesh, const Locator& locator) {
  const std::optional<std::size_t> lost = first_outside(
      mesh, locator, source.emitters.size(), [&](std::size_t i) { return source.emitters[i].position; });
  if (!lost) return;
  const auto [key, what] = citation(source, source.emitters[*lost]);
  refuse_outside(mesh, locator, source.emitters[*lost].position, key, what);
}

void require_points_inside(const Model& model, const Mesh& mesh, const Locator& locator) {
  std::size_t number = 0;
  model.for_shots([&](const Shot& shot) {
    try {
      for (const Source& source : shot.sources) require_inside(source, mesh, locator);
      const bool is_known = number > 0 && shot.receivers == model.shots.front().receivers;
      if (const auto lost = first_outside(mesh, locator, is_known ? 0 : model.receivers.size(),
                                          [&](std::size_t i) { return (*shot.receivers)[i]; }))
        refuse_outside(mesh, locator, (*shot.receivers)[*lost], model.receivers[*lost].key,
                       "receiver '" + model.receivers[*lost].name + "'");
    } catch (const InputError& error) {
      if (number == 0) throw;
      refuse(shot.sources.size() == model.sources.size() ? "shots" : error.key(), "in shot {}, {}", number,
             error.what());
    }
    ++number;
  });
}

Medium medium_at(const Space& space, const Point& point, const std::string& key) {
  const Location lowest = by_region(space, point, key, "the point").front();
  return space.media.at(space.model.materials, lowest.cell, point);
}

}  // namespace dgwave
