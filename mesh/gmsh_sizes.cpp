#include "mesh/gmsh_sizes.hpp"

#include <gmsh.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "mesh/gmsh_elements.hpp"

namespace dgwave {
namespace {

/// An entity's size holds on its boundary too, and on what is embedded in it.
void limit_entity(const std::pair<int, int>& entity, double size, EntitySizes& sizes) {
  double& own = sizes.try_emplace(entity, HUGE_VAL).first->second;
  if (own <= size) return;
  own = size;
  gmsh::vectorpair boundary;
  if (entity.first > 0) gmsh::model::getBoundary({entity}, boundary, false, false);
  gmsh::vectorpair embedded;
  if (entity.first > 1) gmsh::model::mesh::getEmbedded(entity.first, entity.second, embedded);
  boundary.insert(boundary.end(), embedded.begin(), embedded.end());
  for (const auto& [dim, tag] : boundary) limit_entity({dim, std::abs(tag)}, size, sizes);
}

/// The least turns that count as such, in radians.
constexpr double quarter_tube = 1.2, half_tube = 2.5;

/// Of a surface that turns through over so many radians, or else infinite.
double tube_radius(int surface, double least_turn) {
  constexpr int steps = 16;
  const std::string type = entity_type(2, surface);
  if (type == "Plane" || type.starts_with("Discrete")) return HUGE_VAL;
  std::vector<double> low, high, places, points, normals;
  gmsh::model::getParametrizationBounds(2, surface, low, high);
  double radius = HUGE_VAL;
  for (const int along : {0, 1}) {
    places.clear();
    for (int i = 0; i < 2 * steps; ++i)
      places.push_back(
          std::lerp(low[i % 2], high[i % 2], i % 2 == along ? (i - along + 1.0) / (2 * steps) : 0.5));
    gmsh::model::getValue(2, surface, places, points);
    gmsh::model::getNormal(surface, places, normals);
    const auto path = [](const std::vector<double>& all) {
      double sum = 0;
      for (std::size_t i = 3; i < all.size(); i += 3)
        sum += std::hypot(all[i] - all[i - 3], all[i + 1] - all[i - 2], all[i + 2] - all[i - 1]);
      return sum;
    };
    if (path(normals) > least_turn) radius = std::min(radius, path(points) / path(normals));
  }
  return type == "Sphere" ? 1.6 * radius : radius;  // which Gmsh meshes well with fewer
}

}  // namespace

EntitySizes entity_sizes(const MeshFile& file, int dim) {
  gmsh::vectorpair physical;
  gmsh::model::getPhysicalGroups(physical, dim);
  std::vector<Group> groups;
  std::vector<std::string> titles{default_group};
  for (const auto& each : physical) {
    Group& group = groups.emplace_back(Group{each.second, ""});
    gmsh::model::getPhysicalName(dim, group.number, group.name);
    titles.push_back(group.title());
  }
  EntitySizes sizes;
  double rest = HUGE_VAL;
  for (const auto& [name, size] : file.region_sizes) {
    const std::vector<int> numbers = name == default_group ? std::vector<int>() : groups_called(name, groups);
    if (numbers.empty() && lower_case(name) != default_group)
      refuse("mesh.size." + name, "the geometry has no physical region '{}'. {}", name,
             suggest(name, titles));
    if (numbers.empty()) rest = size;
    for (const int number : numbers) {
      std::vector<int> tags;
      gmsh::model::getEntitiesForPhysicalGroup(dim, number, tags);
      for (const int tag : tags) limit_entity({dim, std::abs(tag)}, size, sizes);
    }
  }
  for (const auto& entity : entities(dim)) {
    if (!sizes.contains(entity)) limit_entity(entity, rest, sizes);
  }
  // Larger elements would cut across half a tube. A quarter counts only once they have failed to curve.
  for (const auto& surface : file.tube_size ? entities(2) : gmsh::vectorpair())
    limit_entity(surface,
                 *file.tube_size * file.scale *
                     tube_radius(surface.second, file.tube_size < 1 ? quarter_tube : half_tube),
                 sizes);
  return sizes;
}

bool has_tube() {
  return std::ranges::any_of(
      entities(2), [](const auto& surface) { return tube_radius(surface.second, quarter_tube) < HUGE_VAL; });
}

bool has_bent_curve() {
  return std::ranges::any_of(entities(1), [](const auto& curve) {
    const std::string type = entity_type(1, curve.second);
    return type != "Line" && !type.starts_with("Discrete");
  });
}

bool curvature_can_set_sizes(double least_size) {
  return std::ranges::none_of(entities(2), [&](const auto& surface) {
    const std::string type = entity_type(2, surface.second);
    if (type == "Surface") return true;
    if (type != "Cone" || least_size > 0) return false;
    std::vector<double> low, high, bends;
    gmsh::model::getParametrizationBounds(2, surface.second, low, high);
    const double inset = 1e-5 * (high[1] - low[1]);
    gmsh::model::getCurvature(2, surface.second, {low[0], low[1] + inset, low[0], high[1] - inset}, bends);
    return std::ranges::max(bends) > 1e4 * std::ranges::min(bends);
  });
}

void limit_local_sizes(const MeshFile& file, int dim, double size_factor) {
  if (file.region_sizes.empty() && file.refinements.empty() && !file.tube_size) return;
  // From Gmsh 4.9 on, the last argument is the size that it would take by itself.
  gmsh::model::mesh::setSizeCallback(
      [sizes = entity_sizes(file, dim), refinements = file.refinements, scale = file.scale, dim, size_factor](
          int of_dim, int tag, double x, double y, double z, auto... own) {
        const auto found = sizes.find({of_dim, tag});
        double size = found != sizes.end() ? found->second : HUGE_VAL;
        for (const Refinement& near : refinements)
          size = std::min(size, near.size_at(scale * Point{x, y, dim == 3 ? z : 0}));
        return std::min({size / scale / size_factor, 1e22, own...});
      });
}

}  // namespace dgwave
