#include "solver/part.hpp"

#include "core/lists.hpp"
#include "kernels/subproblems/decomposition.hpp"
#include "mesh/mortars.hpp"
#include "mesh/partition.hpp"
#include "mesh/submesh.hpp"
#include "solver/time/cost_model.hpp"

namespace dgwave {
namespace {

/// The levels step in turn, so each must be balanced by itself.
std::vector<int> divide(const Simulation& whole, int ranks) {
  const double scale = whole.problem().types.size() > 1 ? 16 : 1;  // METIS takes whole numbers
  std::vector<int> costs;
  for (const double cost : costs_by_level(whole)) costs.push_back(static_cast<int>(std::ceil(scale * cost)));
  std::vector<int> owners = partition(whole.space.mesh, ranks, costs, whole.time.levels.count());
  const int first = owners.front();
  return counted_from(first, ranks, std::move(owners));
}

/// As starts_in, for a part.
std::vector<std::size_t> starts_in_whole(const Simulation& part, const StateArray& array) {
  if (part.totals.values[array.number()] == 0) return {};
  const Problem& problem = part.problem();
  const Distribution& distribution = part.space.mesh.distribution;
  std::vector<std::size_t> sizes(problem.op.elements);
  array.for_entries(problem, [&](std::uint32_t element, std::size_t values) { sizes[element] = values; });
  if (!array.is_by_block) return distribution.sums_before(sizes);
  const std::vector<Block::Order> orders = distribution.united(transformed(problem.blocks, &Block::order));
  std::vector<Index> classes(sizes.size());
  for (const Block& block : problem.blocks) {
    const auto place = static_cast<Index>(std::ranges::lower_bound(orders, block.order()) - orders.begin());
    for (const Index element : block.elements) classes[element] = place;
  }
  return distribution.sums_before(sizes, classes);
}

OperatorPlan operator_plan_of(const OperatorPlan& whole, const Submesh& sub) {
  const PmlCoefficients& pml = whole.pml;
  OperatorPlan plan{{gather(pml.moves, sub.vertices), pml.decays, gather(pml.guide_decays, sub.cells),
                     pml.shift, pml.fastest},
                    whole.walls};
  for (SheetFace sheet : whole.sheets) {
    const std::optional<std::size_t> cell = place_among(sub.cells, cell_of(sheet.face));
    if (!cell) continue;
    sheet.face = link_to(*cell, face_of(sheet.face));
    if (sub.mesh.neighbours[sheet.face] != sheet.face) plan.sheets.push_back(sheet);
  }
  return plan;
}

/// A medium is also sampled at the nearest point of the mesh or of its grids, and at the nearest sample of
/// one of them.
std::vector<KeyedGrid> windows_of(const Space& whole, const Mesh& part) {
  std::vector<KeyedGrid> windows;
  const std::vector<Material>& materials = whole.model.materials;
  if (std::ranges::all_of(materials, [](const Material& each) { return each.samples.empty(); }))
    return windows;
  Bounds cells;
  double largest = 0;
  for (std::size_t cell = 0; cell < part.size(); ++cell) {
    const Bounds own = cell_bounds(part, cell);
    for (const Point& corner : {own.min, own.max, part.bounds.nearest(own.min), part.bounds.nearest(own.max)})
      cells.include(corner);
    largest = std::max(largest, norm(own.extent()));
  }
  const std::vector<Bounds> sampled = sampled_bounds(whole.model, whole.mesh, whole.pml);
  for (std::size_t i = 0; i < materials.size(); ++i) {
    Bounds box = cells;
    for (const Point& corner : {cells.min, cells.max}) box.include(sampled[i].nearest(corner));
    Point margin{largest, largest, largest};
    for (const auto& entry : materials[i].samples) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::vector<double>& along = entry.second->axes[axis];
        for (std::size_t k = 1; k < along.size(); ++k)
          margin[axis] = std::max(margin[axis], std::abs(along[k] - along[k - 1]));
      }
    }
    for (const auto& [key, grid] : materials[i].samples)
      windows.push_back({key, grid->window({box.min - margin, box.max + margin})});
  }
  return windows;
}

PartOutputs outputs_of(const Simulation& whole, const Placement& part) {
  const Space& space = whole.space;
  const Incidence& incidence = whole.sources.incidence;
  const GridPlaces& grid = whole.observers.grid;
  PartOutputs outputs{space.mesh.whole_size()};
  for (std::size_t place = 0; place < part.elements.size(); ++place) {
    const Index cell = part.elements[place];
    if (!incidence.waves().empty())
      outputs.scattered_layers.push_back(incidence.is_scattered(cell) && !space.mesh.is_added(cell)
                                             ? static_cast<int>(incidence.layer_of(cell))
                                             : -1);
    if (const auto member = place_among(grid.places.elements, cell); member && part.counts(place))
      outputs.grid.append(place, grid.places.at(*member), grid.numbers_in(*member, space.mesh.dim));
  }
  return outputs;
}

}  // namespace

std::vector<double> costs_by_level(const Simulation& simulation) {
  const Levels& levels = simulation.time.levels;
  const CostModel costs{element_costs(simulation.problem())};
  if (costs.elements.empty() && !levels.is_local()) return {};
  std::vector<double> by_level;
  for (std::size_t cell = 0; cell < simulation.space.mesh.size(); ++cell) {
    for (int level = 0; level < levels.count(); ++level)
      by_level.push_back(levels.span_of(cell).has(level) ? costs.of(cell) : 0);
  }
  return by_level;
}

Division::Division(const Simulation& whole, int ranks)
    : whole_(whole), cells_(ranks), mortars_(mortars_of(whole.space.mesh)) {
  const Distribution& distribution = whole.space.mesh.distribution;
  owners_ = distribution.is_whole() ? divide(whole, ranks) : distribution.owners;
  for (Index cell = 0; cell < owners_.size(); ++cell) cells_[owners_[cell]].push_back(cell);
  for (const StateArray& array : state_arrays())
    starts_.push_back(distribution.is_whole() ? starts_in(whole.problem(), array)
                                              : starts_in_whole(whole, array));
}

PartPlan Division::plan_of(int rank) const {
  const auto ranks = static_cast<int>(cells_.size());
  Submesh sub = submesh_of(whole_.space.mesh, cells_[rank], mortars_);
  PartPlan plan{{},
                plan_of_space(whole_.space, sub.cells),
                operator_plan_of(whole_.assembly.plan, sub),
                {whole_.time.levels.ratios, gather(whole_.time.levels.spans, sub.cells)}};
  // Each rank then sends its messages in another order, so that none receives all of its own last.
  plan.owners = counted_from(rank, ranks, gather(owners_, sub.cells));
  for (const int owner : plan.owners) plan.placement.borrowed.push_back(owner != 0 ? 1 : 0);
  for (const std::vector<std::size_t>& starts : starts_) plan.starts.push_back(gather(starts, sub.cells));
  plan.placement.elements = std::move(sub.cells);
  plan.mesh = std::move(sub.mesh);
  plan.monitors = plan.placement.monitors_of(whole_.problem().monitors);
  plan.grids = windows_of(whole_.space, plan.mesh);
  plan.outputs = outputs_of(whole_, plan.placement);
  for (Index& cell : plan.placement.elements) cell = whole_.space.mesh.distribution.number(cell);
  return plan;
}

std::size_t Division::halo_bytes() const {
  const Problem& problem = whole_.problem();
  std::vector<std::size_t> values(cells_.size());
  for (std::size_t element = 0; element < owners_.size(); ++element) {
    for (const std::uint32_t link : problem.op.links_of(element)) {
      if (cell_of(link) < owners_.size() && owners_[cell_of(link)] != owners_[element])
        values[owners_[element]] += problem.type_of(cell_of(link)).shape.trace_values();
    }
  }
  const double most = whole_.space.mesh.distribution.max(static_cast<double>(std::ranges::max(values)));
  return static_cast<std::size_t>(most) * problem.shape().real_bytes;
}

Part whole_as_part(const Simulation& simulation) {
  Part part{simulation.space, {sequence<Index>(simulation.space.mesh.size())}, {}, {}};
  for (const StateArray& array : state_arrays()) {
    const std::size_t size = part.sizes.emplace_back(array.size(simulation.problem()));
    part.placement.segments.emplace_back(size > 0 ? 1 : 0, Segment{0, 0, size});
  }
  part.outputs = outputs_of(simulation, part.placement);
  return part;
}

std::pair<Part, std::vector<Subproblem>> assemble_part(const Space& space, PartPlan plan) {
  Problem problem = assemble(space, plan.of_operator);
  problem.monitors = std::move(plan.monitors);
  Part part{space, std::move(plan.placement), {}, std::move(plan.outputs)};
  for (const StateArray& array : state_arrays()) {
    part.sizes.push_back(array.size(problem));
    part.placement.segments.push_back(segments_of(problem, array, [&](Index cell) {
      return part.placement.counts(cell) ? std::optional(plan.starts[array.number()].at(cell)) : std::nullopt;
    }));
  }
  const int ranks = 1 + std::ranges::max(plan.owners);
  return {std::move(part),
          Decomposition(problem, plan.levels, std::move(plan.owners), ranks).subproblems_of(0)};
}

}  // namespace dgwave
