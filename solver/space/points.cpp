#include "solver/space/points.hpp"

namespace dgwave {
namespace {

std::vector<Location> locate_inside(const Mesh& mesh, const Locator& locator, const Point& point,
                                    const std::string& key, const std::string& what) {
  std::vector<Location> touching = locator.locate(point);
  if (touching.empty()) {
    refuse(key,
           "{} at {} lies {:.3g} m outside the mesh, whose bounding box is {} to {}. Positions are in "
           "metres, after `mesh.scale`.",
           what, format_point(point, mesh.dim), locator.distance_to_boundary(point),
           format_point(mesh.bounds.min, mesh.dim), format_point(mesh.bounds.max, mesh.dim));
  }
  return touching;
}

std::vector<Location> by_region(const Discretisation& d, const Point& point, const std::string& key,
                                const std::string& what) {
  std::vector<Location> touching = locate_inside(d.mesh, d.locator, point, key, what);
  std::stable_sort(touching.begin(), touching.end(), [&](const Location& a, const Location& b) {
    return d.assignment.region(a.cell) < d.assignment.region(b.cell);
  });
  return touching;
}

}  // namespace

std::pair<std::string, std::string> citation(const Source& source, const Emitter& emitter) {
  if (emitter.line == 0) return {source.key + ".position", "the source"};
  return {source.key + ".file", fmt::format("the source on line {}", emitter.line)};
}

std::vector<Share> place(const Discretisation& d, const Point& point, const std::string& key,
                         const std::string& what) {
  const Mesh& mesh = d.mesh;
  std::vector<Location> touching = by_region(d, point, key, what);
  const auto region = [&](const Location& at) { return d.assignment.region(at.cell); };
  std::vector<Share> shares{{touching.front(), 0}};
  touching.erase(touching.begin());
  double total = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Location from = shares[i].location;
    total += shares[i].weight = d.problem.op.measures[from.cell];
    for (int face = 0; face <= mesh.dim; ++face) {
      const std::size_t beyond = cell_of(d.problem.op.links[from.cell * (mesh.dim + 1) + face]);
      const auto next = std::find_if(touching.begin(), touching.end(),
                                     [&](const Location& at) { return at.cell == beyond; });
      if (next == touching.end() || region(*next) != region(from)) continue;
      shares.push_back({*next, 0});
      touching.erase(next);
    }
  }
  for (Share& share : shares) share.weight /= total;
  return shares;
}

void require_points_inside(const Model& model, const Mesh& mesh, const Locator& locator) {
  for (const Source& source : model.sources) {
    for (const Emitter& emitter : source.emitters) {
      const auto [key, what] = citation(source, emitter);
      locate_inside(mesh, locator, emitter.position, key, what);
    }
  }
  for (const Receiver& receiver : model.receivers)
    locate_inside(mesh, locator, receiver.position, receiver.key, "receiver '" + receiver.name + "'");
}

Medium medium_at(const Discretisation& d, const Point& point, const std::string& key) {
  const Location lowest = by_region(d, point, key, "the point").front();
  return d.media.at(d.model.materials, lowest.cell, point);
}

Probes make_probes(const Discretisation& d, std::vector<double>& unlit_shares) {
  Probes probes;
  for (const Receiver& receiver : d.model.receivers) {
    unlit_shares.push_back(0);
    for (const auto& [at, weight] :
         place(d, receiver.position, receiver.key, "receiver '" + receiver.name + "'")) {
      if (d.incidence.is_scattered(at.cell)) unlit_shares.back() += weight;
      probes.elements.push_back(static_cast<Index>(at.cell));
      for (const double value : d.element.basis_at(at.weights)) probes.weights.push_back(weight * value);
    }
    probes.starts.push_back(static_cast<Index>(probes.elements.size()));
  }
  return probes;
}

}  // namespace dgwave
