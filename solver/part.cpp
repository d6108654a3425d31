#include "solver/part.hpp"

#include <numeric>

#include "kernels/subproblems/decomposition.hpp"
#include "mesh/mortars.hpp"
#include "mesh/partition.hpp"
#include "mesh/submesh.hpp"
#include "solver/time/cost_model.hpp"

namespace dgwave {
namespace {

/// [element][level]. The levels step in turn, so each must be balanced by itself.
std::vector<int> costs_by_level(const Problem& problem, const Levels& levels) {
  const CostModel costs{element_costs(problem)};
  if (costs.elements.empty() && !levels.is_local()) return {};
  const double scale = problem.types.size() > 1 ? 16 : 1;  // METIS takes whole numbers
  std::vector<int> by_level;
  for (std::size_t element = 0; element < problem.op.elements; ++element) {
    for (int level = 0; level < levels.count(); ++level)
      by_level.push_back(
          levels.span_of(element).has(level) ? static_cast<int>(std::ceil(scale * costs.of(element))) : 0);
  }
  return by_level;
}

/// None of an empty list.
template <class T>
std::vector<T> picked(const std::vector<T>& values, const std::vector<Index>& numbers) {
  std::vector<T> some(values.empty() ? 0 : numbers.size());
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = values[numbers[i]];
  return some;
}

OperatorPlan operator_plan_of(const OperatorPlan& whole, const Submesh& sub) {
  const PmlCoefficients& pml = whole.pml;
  OperatorPlan plan{{picked(pml.moves, sub.vertices), pml.decays, picked(pml.guide_decays, sub.cells),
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
  const ElementVectors& places = whole.observers.grid.places;
  PartOutputs outputs{space.mesh.size()};
  for (std::size_t place = 0; place < part.elements.size(); ++place) {
    const Index cell = part.elements[place];
    if (!incidence.waves().empty())
      outputs.scattered_layers.push_back(incidence.is_scattered(cell) && !space.mesh.is_added(cell)
                                             ? static_cast<int>(incidence.layer_of(cell))
                                             : -1);
    if (!space.model.snapshot_interval || !part.counts(place)) continue;
    if (const auto member = place_among(places.elements, cell))
      outputs.grid_places.append(place, places.at(*member));
  }
  return outputs;
}

}  // namespace

Division::Division(const Simulation& whole, int ranks)
    : whole_(whole),
      owners_(partition(whole.space.mesh, ranks, costs_by_level(whole.problem(), whole.time.levels),
                        whole.time.levels.count())),
      cells_(ranks),
      mortars_(mortars_of(whole.space.mesh)) {
  const int first_owner = owners_.front();
  for (Index cell = 0; cell < owners_.size(); ++cell) {
    owners_[cell] = (owners_[cell] + ranks - first_owner) % ranks;
    cells_[owners_[cell]].push_back(cell);
  }
  for (const StateArray& array : state_arrays()) starts_.push_back(starts_in(whole.problem(), array));
}

PartPlan Division::plan_of(int rank) const {
  const auto ranks = static_cast<int>(cells_.size());
  Submesh sub = submesh_of(whole_.space.mesh, cells_[rank], mortars_);
  PartPlan plan{{},
                plan_of_space(whole_.space, sub.cells),
                operator_plan_of(whole_.assembly.plan, sub),
                {whole_.time.levels.ratios, picked(whole_.time.levels.spans, sub.cells)}};
  // Each rank then sends its messages in another order, so that none receives all of its own last.
  plan.owners = picked(owners_, sub.cells);
  for (int& owner : plan.owners) {
    owner = (owner + ranks - rank) % ranks;
    plan.placement.borrowed.push_back(owner != 0 ? 1 : 0);
  }
  for (const std::vector<std::size_t>& starts : starts_) plan.starts.push_back(picked(starts, sub.cells));
  plan.placement.elements = std::move(sub.cells);
  plan.mesh = std::move(sub.mesh);
  plan.monitors = plan.placement.monitors_of(whole_.problem().monitors);
  plan.grids = windows_of(whole_.space, plan.mesh);
  plan.outputs = outputs_of(whole_, plan.placement);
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
  return std::ranges::max(values) * problem.shape().real_bytes;
}

Part whole_as_part(const Simulation& simulation) {
  Part part{simulation.space, {std::vector<Index>(simulation.space.mesh.size())}, {}, {}};
  std::iota(part.placement.elements.begin(), part.placement.elements.end(), 0);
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
