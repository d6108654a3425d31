#include "solver/gathering.hpp"

#include <numeric>

#include "core/lists.hpp"

namespace dgwave {
namespace {

/// One vector of an ElementVectors, on its way to the root.
struct CellVector {
  std::array<Index, 2> key;  // that they ascend by
  std::vector<double> values;
  std::vector<Index> numbers{};
};

std::vector<CellVector> sorted_on_root(std::vector<CellVector> own, const Distribution& distribution) {
  own = distribution.gathered(std::move(own));
  std::ranges::sort(own, {}, &CellVector::key);
  return own;
}

std::vector<double> vector_at(const ElementVectors& vectors, std::size_t item) {
  return {vectors.at(item).begin(), vectors.at(item).end()};
}

void gather_loads(Loads& loads, const Distribution& distribution) {
  std::vector<CellVector> own;
  own.reserve(loads.signals.size());
  for (std::size_t i = 0; i < loads.signals.size(); ++i)
    own.push_back(
        {{distribution.number(loads.vectors.elements[i]), loads.signals[i]}, vector_at(loads.vectors, i)});
  loads = {loads.signal_count};
  for (const CellVector& each : sorted_on_root(std::move(own), distribution)) {
    loads.vectors.append(each.key[0], each.values);
    loads.signals.push_back(each.key[1]);
  }
}

void gather_probes(Probes& probes, const Distribution& distribution) {
  std::vector<CellVector> own;
  for (Index probe = 0; probe < probes.size(); ++probe) {
    for (std::size_t i = probes.starts[probe]; i < probes.starts[probe + 1]; ++i)
      own.push_back({{probe, distribution.number(probes.terms.elements[i])}, vector_at(probes.terms, i)});
  }
  probes = {std::vector<Index>(probes.starts.size())};
  for (const CellVector& each : sorted_on_root(std::move(own), distribution)) {
    probes.terms.append(each.key[1], each.values);
    ++probes.starts[each.key[0] + 1];
  }
  std::partial_sum(probes.starts.begin(), probes.starts.end(), probes.starts.begin());
}

void gather_places(GridPlaces& grid, const Mesh& mesh) {
  std::vector<CellVector> own;
  own.reserve(grid.places.size());
  for (std::size_t i = 0; i < grid.places.size(); ++i) {
    const std::span<const Index> numbers = grid.numbers_in(i, mesh.dim);
    own.push_back({{mesh.distribution.number(grid.places.elements[i])},
                   vector_at(grid.places, i),
                   {numbers.begin(), numbers.end()}});
  }
  grid = {};
  for (const CellVector& each : sorted_on_root(std::move(own), mesh.distribution))
    grid.append(each.key[0], each.values, each.numbers);
}

}  // namespace

void gather_on_root(Simulation& simulation) {
  const Mesh& mesh = simulation.space.mesh;
  Observers& observers = simulation.observers;
  gather_loads(simulation.sources.loads, mesh.distribution);
  gather_probes(observers.probes, mesh.distribution);
  gather_places(observers.grid, mesh);
  GroundMap& ground = observers.ground;
  auto heights = transformed(ground.places.numbers, [&](Index number) {
    return std::array{1.0 * number, ground.heights[number]};
  });
  for (const auto& [number, height] : mesh.distribution.gathered(std::move(heights)))
    ground.heights[static_cast<std::size_t>(number)] = height;
  gather_places(ground.places, mesh);
}

}  // namespace dgwave
