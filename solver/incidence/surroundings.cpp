#include "solver/incidence/surroundings.hpp"

#include <numbers>

namespace dgwave {
namespace {

bool are_alike(const Wall& a, const Wall& b) {
  return a.exterior == b.exterior && a.surface == b.surface && a.metal == b.metal && !a.signal && !b.signal &&
         !a.is_port() && !b.is_port();
}

std::function<Complex(double)> reflection_of_floor(const Wall& wall, const Medium& medium) {
  if (wall.surface)
    return [target = room::Target(*wall.surface, {medium.inertia, medium.speeds[0]})](double frequency) {
      return target.reflection(frequency);
    };
  if (!wall.metal)
    return [sign = wall.exterior == Exterior::no_flow ? 1 : -1](double /*frequency*/) { return sign; };
  return [metal = *wall.metal, own = medium.inertia * medium.speeds[0]](double frequency) {
    const Complex impedance = metal.impedance(2 * std::numbers::pi * frequency);
    return (impedance - own) / (impedance + own);
  };
}

}  // namespace

bool absorbs(const Space& space, std::size_t face) {
  return space.mesh.is_boundary(face) && space.model.walls[space.assignment.wall(face)].type == "absorbing";
}

Surroundings::Surroundings(const Space& space, const std::string& key, const std::optional<Point>& direction,
                           const WallTest& reflects)
    : space_(space),
      tolerance_(1e-7 * norm(space.mesh.bounds.extent())),
      at_exit_(space.mesh.vertices.size()) {
  const Mesh& mesh = space.mesh;
  std::vector<char> even(mesh.size(), 1);
  with_materials(space.model, mesh.size(), [&](std::size_t cell, const std::vector<Material>& materials) {
    if (space.media.is_graded(cell))
      even[cell] = std::ranges::all_of(space.media_at_points(materials, cell),
                                       [&](const Medium& each) { return each == space.medium(cell); });
  });
  is_even_.assign(even.begin(), even.end());
  std::vector<Index> open;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    bool is_open = space.pml.sides_of(cell) != 0;
    for (const Index face : mesh.faces_of(cell)) {
      if (!absorbs(space, face)) continue;
      is_open = true;
      if (direction && std::abs(dot(normalised(inward_at(mesh, face)), *direction)) > 0.9999) continue;
      for (const Index vertex : face_loop(mesh, face)) at_exit_[vertex] = true;
    }
    if (!is_open) continue;
    open.push_back(cell);
    if (!is_even_[cell] || !space.medium(cell).tensor.empty())
      refuse(key,
             "this needs flat layers of uniform, isotropic materials in the PML and at absorbing boundaries, "
             "but {} {}. Surround the scene with such.",
             named(cell), is_even_[cell] ? "is anisotropic" : "varies within an element");
  }
  if (open.empty())
    refuse(key, "this does not work in a closed domain. Add `pml`, or an `absorbing` boundary.");

  const bool differ =
      std::ranges::any_of(open, [&](Index cell) { return space.medium(cell) != space.medium(open[0]); });
  const std::optional<Point> normal = differ ? interface_normal(open) : std::nullopt;
  is_layered_ = normal.has_value();
  if (differ) stack_.normal = normal.value_or(direction.value_or(stack_.normal));
  find_floor(differ, reflects);
  find_layers(std::move(open), key);
  if (stack_.floor != no_index)
    stack_.reflection = reflection_of_floor(space.model.walls[stack_.floor], stack_.layers.back().medium);
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    const std::optional<std::size_t> layer = layer_of(cell);
    matches_.push_back(layer && is_even_[cell] && space.medium(cell) == stack_.layers[*layer].medium);
  }
}

Interval Surroundings::heights_of(std::span<const Index> vertices) const {
  Interval heights{HUGE_VAL, -HUGE_VAL};
  for (const Index vertex : vertices) {
    const double height = dot(space_.mesh.vertices[vertex], stack_.normal);
    heights = {std::min(heights.first, height), std::max(heights.last, height)};
  }
  return heights;
}

std::string Surroundings::named(std::size_t cell) const {
  return fmt::format(
      "'{}' at {}", space_.model.materials[space_.assignment.material(cell)].group,
      format_point(space_.mesh.bounds.nearest(cell_centre(space_.mesh, cell)), space_.mesh.dim));
}

std::optional<Point> Surroundings::interface_normal(const std::vector<Index>& open) const {
  const Mesh& mesh = space_.mesh;
  std::vector<bool> outer(mesh.vertices.size());
  for (const Index cell : open) {
    for (const Index face : mesh.faces_of(cell)) {
      if (!space_.is_open(face)) continue;
      for (const Index vertex : face_loop(mesh, face)) outer[vertex] = true;
    }
  }
  for (Index face = 0; face < mesh.neighbours.size(); ++face) {
    const Index beyond = mesh.neighbours[face];
    if (beyond == no_index || space_.medium(cell_of(face)) == space_.medium(cell_of(beyond))) continue;
    if (std::ranges::count_if(face_loop(mesh, face), [&](Index vertex) { return outer[vertex]; }) >=
        mesh.dim - 1)
      return normalised(inward_at(mesh, face));
  }
  return std::nullopt;
}

void Surroundings::find_floor(bool has_normal, const WallTest& reflects) {
  const Mesh& mesh = space_.mesh;
  for (Index face = 0; face < mesh.neighbours.size(); ++face) {
    if (!mesh.is_boundary(face) || space_.is_open(face) || !runs_out(face)) continue;
    const Point inward = normalised(inward_at(mesh, face));
    if (has_normal ? std::abs(dot(inward, stack_.normal)) < 1 - 1e-9
                   : !reflects(face, space_.medium(cell_of(face))))
      continue;
    stack_.normal = inward;
    stack_.floor = space_.assignment.wall(face);
    floor_height_ = dot(face_centre(mesh, face), inward);
    is_layered_ = true;
    return;
  }
}

void Surroundings::find_layers(std::vector<Index> open, const std::string& key) {
  constexpr std::size_t most_layers = 200;
  const Mesh& mesh = space_.mesh;
  std::vector<Interval> heights(mesh.size());
  for (Index cell = 0; cell < mesh.size(); ++cell) heights[cell] = heights_of(mesh.vertices_of(cell));
  std::ranges::stable_sort(open, std::greater(), [&](Index cell) { return heights[cell].last; });
  std::vector<Layer>& layers = stack_.layers;
  Index previous = 0;
  for (const Index cell : open) {
    const auto [low, high] = heights[cell];
    if (low < floor_height_ - tolerance_)
      refuse(key,
             "the wall '{}' runs out of the open domain, but {} lies behind its plane. Only one flat wall "
             "may run out, and all else must lie before it.",
             space_.model.walls[stack_.floor].group, named(cell));
    if (layers.empty() || layers.back().medium != space_.medium(cell)) {
      if (!layers.empty() && high > layers.back().bottom + tolerance_)
        refuse(key,
               "this needs flat, parallel layers in the PML and at absorbing boundaries, but {} lies beside "
               "{}. Level them, or surround the scene with one material.",
               named(cell), named(previous));
      layers.push_back({space_.medium(cell), high, low, space_.is_metal(cell)});
    }
    layers.back().bottom = std::min(layers.back().bottom, low);
    previous = cell;
  }
  if (layers.size() > most_layers)
    refuse(key, "the open sides show {} layers; the limit is {}.", layers.size(), most_layers);
  // Between the ends of a duct, or of a periodic cell, any plane serves.
  for (std::size_t i = 1; i < layers.size(); ++i) {
    for (Index cell = 0; cell < mesh.size() && layers[i].top < layers[i - 1].bottom - tolerance_; ++cell) {
      if (heights[cell].last < layers[i - 1].bottom + tolerance_ && space_.medium(cell) == layers[i].medium)
        layers[i].top = std::max(layers[i].top, heights[cell].last);
    }
    layers[i - 1].bottom = layers[i].top;
  }
  layers.front().top = HUGE_VAL;
  layers.back().bottom = floor_height_;
}

std::optional<std::size_t> Surroundings::layer_of(std::size_t cell) const {
  if (stack_.is_uniform()) return 0;
  const auto [low, high] = heights_of(space_.mesh.vertices_of(cell));
  for (std::size_t i = 0; i < stack_.layers.size(); ++i) {
    if (high < stack_.layers[i].top + tolerance_ && low > stack_.layers[i].bottom - tolerance_) return i;
  }
  return std::nullopt;
}

bool Surroundings::is_floor(Index face) const {
  const Mesh& mesh = space_.mesh;
  const Index wall = space_.assignment.wall(face);
  if (wall == no_index)
    return space_.beyond(face) == no_index && matches_[cell_of(face)] &&
           matches_[cell_of(mesh.neighbours[face])];
  if (stack_.floor == no_index || !are_alike(space_.model.walls[wall], space_.model.walls[stack_.floor]))
    return false;
  const auto [low, high] = heights_of(face_loop(mesh, face));
  return low > floor_height_ - tolerance_ && high < floor_height_ + tolerance_ &&
         dot(inward_at(mesh, face), stack_.normal) > 0 &&
         std::abs(dot(face_centre(mesh, face), stack_.normal) - floor_height_) < tolerance_;
}

bool Surroundings::runs_out(Index face) const {
  return space_.pml.sides_of(cell_of(face)) != 0 ||
         std::ranges::any_of(face_loop(space_.mesh, face), [&](Index vertex) { return at_exit_[vertex]; });
}

}  // namespace dgwave
