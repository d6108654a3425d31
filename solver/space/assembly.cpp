#include "solver/space/assembly.hpp"

#include <fmt/format.h>

#include "kernels/subproblems/subproblem.hpp"
#include "solver/space/cubature.hpp"
#include "solver/space/hexahedra.hpp"
#include "solver/space/metals.hpp"
#include "solver/space/mortars.hpp"

namespace dgwave {
namespace {

std::vector<ElementType> element_types(const Space& space) {
  std::vector<ElementType> types;
  for (const Basis& basis : space.bases) {
    ElementType& type = types.emplace_back(ElementType{basis.shape, basis.element->matrices()});
    if (basis.rule) type.cubature = basis.rule->matrices();
    if (!space.model.peaks.empty()) type.lattice_values = basis.element->lattice_values();
  }
  return types;
}

double unevenness_of(const Space& space, const std::vector<Stiffness>& materials) {
  double most = 1;
  for (const Index cell : space.media.special_cells()) {
    const Stiffness& own = materials[space.media.row(cell)];
    most = std::max({most, own.speed / space.stepped(cell).speeds[0], std::exp(own.contrast / 2)});
  }
  return space.mesh.distribution.max(most);
}

/// Warns if a loss shortens the step.
SpectralBound find_bound(const Space& space, const Operator& op, std::vector<Stiffness> materials,
                         std::vector<Warning>& warnings) {
  const Distribution& distribution = space.mesh.distribution;
  SpectralBound bound = spectral_bound(op, space.bases, materials, distribution);
  if (distribution.ask(bound.element,
                       [&](std::size_t cell) { return materials[space.media.row(cell)].rate_with(0); }) == 0)
    return bound;
  for (Stiffness& material : materials) material.damping = material.turning = material.reach = 0;
  const double cost = bound.rate / spectral_bound(op, space.bases, materials, distribution).rate;
  if (cost > 1.4) {
    const Index material =
        distribution.ask(bound.element, [&](std::size_t cell) { return space.assignment.material(cell); });
    const bool plain = !space.fits.has_memory(material);
    warnings.push_back(
        {"materials." + space.model.materials[material].group + (plain ? ".conductivity" : ""),
         fmt::format(
             "this {} divides the time step by about {:.2g}, and the run takes that many times as long. {}",
             plain ? "conductor" : "medium", cost,
             plain ? "The cause is the initial field within it, whose decay the steps must follow."
                   : "Slower poles cannot follow it on a mesh so coarse. Narrow the band or allow larger "
                     "errors, with `loss_fit`.")});
    bound.typical_rate *= cost;  // so that no element is blamed for it
  }
  return bound;
}

Problem without_walls(const Space& space, const PmlCoefficients& pml) {
  Problem problem{element_types(space), assemble_operator(space), {}, pml.shift};
  problem.states = space.model.snapshot_interval ? 3 : 2;
  add_trace_maps(space, problem);
  return problem;
}

CurvedFilters complete_outline(const Space& space, const OperatorPlan& plan, Problem& problem) {
  attach_sheets(space, plan.sheets, problem);
  problem.memory = assemble_memory(space);
  CurvedFilters filters = attach_walls(space, plan.walls, problem);
  problem.blocks = cubature_blocks(space, plan.pml, filters);
  std::vector<Block> others = plain_blocks(problem.op, problem.plain_elements());
  std::ranges::move(hex_blocks(space, plan.pml), std::back_inserter(others));
  std::ranges::move(std::exchange(problem.blocks, {}), std::back_inserter(others));
  problem.blocks = std::move(others);
  return filters;
}

void fill_block(const Space& space, const Problem& whole, const PmlCoefficients& pml,
                const CurvedFilters& filters, const std::vector<Index>& cells, Block& block) {
  if (block.is_plain() || !block.data.empty()) return;
  block.data = block.is_hex() ? hex_data(space, pml, block, cells)
                              : cubature_data(space, whole, pml, filters, block, cells);
}

}  // namespace

Assembly assemble(const Space& space, PmlCoefficients pml, const std::vector<Drive>& drives,
                  const std::vector<WallFit>* earlier_fits, std::vector<Warning>& warnings) {
  Assembly assembly{};
  auto& [problem, plan, filters, bound, unevenness, fits, comparisons, ports] = assembly;
  problem = without_walls(space, pml);
  const std::vector<Stiffness> materials = stiffness_of_rows(space, problem.op);
  bound = find_bound(space, problem.op, materials, warnings);
  comparisons = compare_media(space, space.fits, warnings);
  fits = space.model.equation == Equation::acoustics
             ? fit_walls(space, highest_frequency(drives), bound.rate, earlier_fits, warnings)
             : fit_metals(space, bound.rate, earlier_fits, comparisons, warnings);
  const Interval band = band_of_ports(space.model, drives);
  ports = port_modes(space, band, warnings);
  plan = {std::move(pml), {}, terminate_ports(space, ports, band, bound.rate, earlier_fits, fits)};
  for (const WallFit& fit : fits)
    plan.walls.push_back({fit.wall, fit.material, wall_impedance(space, fit.material), fit.reflection});
  filters = complete_outline(space, plan, problem);
  unevenness = unevenness_of(space, materials);
  return assembly;
}

void add_block_data(const Space& space, Assembly& assembly) {
  for (Block& block : assembly.problem.blocks)
    fill_block(space, assembly.problem, assembly.plan.pml, assembly.filters, block.elements, block);
}

void keep_only_layout(Assembly& assembly) {
  Operator& op = assembly.problem.op;
  const auto release = [](auto&... all) { (std::exchange(all, {}), ...); };
  release(op.gradients, op.measures, op.materials, op.couplings, op.turns, op.material_table,
          op.coupling_table, assembly.problem.memory.site_rows, assembly.bound.rates,
          assembly.bound.local_rates);
}

Problem assembled_patch(const Space& space, const Assembly& assembly, const std::vector<Index>& cells) {
  Problem part = isolated_part(assembly.problem, cells);
  for (Block& block : part.blocks) {
    std::vector<Index> own = block.elements;
    for (Index& cell : own) cell = cells[cell];
    fill_block(space, assembly.problem, assembly.plan.pml, assembly.filters, own, block);
  }
  return part;
}

Problem assemble(const Space& part, const OperatorPlan& plan) {
  Problem problem = without_walls(part, plan.pml);
  const CurvedFilters filters = complete_outline(part, plan, problem);
  for (Block& block : problem.blocks) fill_block(part, problem, plan.pml, filters, block.elements, block);
  return problem;
}

}  // namespace dgwave
