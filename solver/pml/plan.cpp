#include "solver/pml/plan.hpp"

#include <numbers>

#include "mesh/parts.hpp"
#include "mesh/periodic.hpp"
#include "solver/pml/backward.hpp"
#include "solver/pml/demand.hpp"
#include "solver/pml/guides.hpp"
#include "solver/pml/obstacles.hpp"
#include "solver/scene/band.hpp"
#include "solver/scene/wavenumber_bounds.hpp"

namespace dgwave {
namespace {

/// Of the cells that close the PML from behind.
int typical_order(const Scene& scene, const Orders& orders) {
  std::vector<double> found;
  for (Index face = 0; face < scene.mesh.neighbours.size(); ++face) {
    if (scene.mesh.is_boundary(face) && scene.mesh.owns(cell_of(face)) && scene.pml.is_behind(face))
      found.push_back(orders[cell_of(face)]);
  }
  return static_cast<int>(scene.mesh.distribution.median(found));
}

/// What all sides have in common, and what their guides add. The tail of a mode that is well guided reaches
/// the other sides too, which then need a guide's shift.
std::map<int, PmlDemand> demands_by_side(const Scene& scene, const PmlDemand& common) {
  std::map<int, PmlDemand> demands;
  bool grows = false;
  for (int side = 0; side < 6; ++side) {
    if (!scene.pml.has_side(side)) continue;
    PmlDemand& demand = demands[side] = common;
    if (scene.model.pml.value().damping) continue;
    demand.backward_share = backward_share(scene, side);
    const std::vector<GuideFace> guides = find_guides(scene, side);
    if (!scene.mesh.distribution.any(!guides.empty())) continue;
    GuideGrowth most;
    for (const GuideFace& each : guides) most.include(each.guide.growth);
    demand.guide = {scene.mesh.distribution.max(most.rate), scene.mesh.distribution.min(most.onset)};
    demand.ringing = ringing_of(scene, guides);
    demand.shift_share = guide_shift;
    grows = grows || demand.guide.rate > 0;
  }
  for (auto& [side, demand] : demands) {
    if (grows) demand.shift_share = guide_shift;
  }
  return demands;
}

/// One side's choices at any shift.
class SideChoice {
 public:
  SideChoice(const Scene& scene, const WavenumberBounds& bounds, int side, PmlDemand demand,
             std::string obstacle, bool ringing_gets_room)
      : reason_(std::move(obstacle)) {
    const Mesh& mesh = scene.mesh;
    const Pml& given = scene.model.pml.value();
    const bool hexahedra = mesh.has_hexahedra();
    std::vector<double> edges, extents;
    bool fluid = false, solid = false;
    double top = 0;
    for (const std::vector<SpectralLine>& lines : demand.spectra) top = std::max(top, lines.back().frequency);
    // In flat layers, only the waves that are longer along them reach an upright side.
    std::vector<double> least_speeds(scene.model.materials.size());
    for (Index i = 0; !bounds.empty() && side / 2 < mesh.dim - 1 && i < least_speeds.size(); ++i)
      least_speeds[i] = bounds.speed(i, std::numbers::pi * top);
    demand.slowest = HUGE_VAL;
    for (const Index face : scene.faces_behind(side)) {
      const Medium& medium = scene.media.of_cell(cell_of(face));
      demand.slowest = std::min(
          demand.slowest, std::max(medium.slowest(), least_speeds[scene.assignment.material(cell_of(face))]));
      demand.fastest = std::max(demand.fastest, medium.speeds[0]);
      edges.push_back(mean_edge(mesh, cell_of(face)));
      (medium.is_fluid() ? fluid : solid) = true;
    }
    for (Index cell = 0; cell < mesh.size(); ++cell) {
      if (!mesh.owns(cell) || (scene.pml.sides_of(cell) >> side & 1) == 0) continue;
      speed_ = std::max(speed_, scene.media.of_cell(cell).speeds[0]);
      extents.push_back(cell_bounds(mesh, cell).extent()[side / 2]);
    }
    const Distribution& distribution = mesh.distribution;
    demand.slowest = distribution.min(demand.slowest);
    demand.fastest = distribution.max(demand.fastest);
    speed_ = distribution.max(speed_);
    fluid = distribution.any(fluid);
    solid = distribution.any(solid);
    const double least_edge = distribution.min(edges.empty() ? HUGE_VAL : std::ranges::min(edges));
    const double typical_edge = distribution.median(edges),
                 typical_extent = distribution.median(std::move(extents));

    if (hexahedra && solid && scene.model.equation == Equation::elastic) demand.shift_share = hex_solid_shift;
    if (reason_.empty() && demand.guide.rate > 0)
      reason_ = "it must damp the waves of a plate or a soft layer gently";
    thinnest_ =
        (hexahedra ? 1 : 0.8) * std::clamp(resolving_edge(hexahedra ? CellShape::hex : CellShape::simplex,
                                                          demand.order, demand.slowest / top),
                                           least_edge, typical_edge);
    cells_a_slab_ = static_cast<double>(distribution.count(edges.size())) * (hexahedra ? 0.6 : mesh.dim);

    const double usable = usable_depths(mesh, scene.pml, side, first_images(mesh)).thickness;
    ragged_ = usable < 1 && !hexahedra;

    thickness_ = usable * given.thickness;
    count_ =
        typical_extent == 0 ? 0 : static_cast<int>(std::min(1e3, std::round(thickness_ / typical_extent)));
    // Slanted faces turn one polarisation into others, which the model leaves out and a layer of two cells
    // shows.
    if (count_ == 2 && !hexahedra && mesh.dim == 3 && scene.model.equation != Equation::acoustics)
      allowed_inside_ = 0.3;
    // So does a sea floor, at any thickness.
    if (fluid && solid) allowed_inside_ = 0.3;
    if (reason_.empty() && count_ < 2) reason_ = "`pml.thickness` is less than two elements";
    // Ragged tetrahedra grow at high orders, even in a thick layer.
    if (reason_.empty() && ragged_ && mesh.dim == 3) reason_ = "the elements do not follow its front";
    // Too few vertices are left to keep the cells unfolded, and the layer may grow.
    if (reason_.empty() && ragged_ && count_ < 4)
      reason_ = "the elements do not follow its front, and `pml.thickness` is less than four of them";
    if (reason_.empty())
      inside_.emplace(with_paths(scene, side, demand, scene.pml.front(side), thickness_ / count_));
    demand = with_paths(scene, side, demand, mesh.bounds.side(side), thinnest_);
    make_room_for_ringing(scene, ringing_gets_room, demand);
    outside_.emplace(demand);
  }

  /// At the usual attenuation.
  [[nodiscard]] double usual_top() const {
    return inside_ ? top_rate(usual_attenuation, speed_, thickness_)
                   : top_rate(usual_attenuation, outside_->demand().fastest, 4 * thinnest_);
  }
  [[nodiscard]] double room_until() const { return room_until_; }
  [[nodiscard]] double shift_share() const { return outside_->demand().shift_share; }
  /// About the fastest rate at which the flux damps the mesh's own modes.
  [[nodiscard]] double mesh_rate(int order) const {
    return (order + 1) * (order + 2) * outside_->demand().fastest / thinnest_;
  }

  /// The strongest layer inside the mesh that will do, as a multiple of the usual one up to `most`.
  [[nodiscard]] std::optional<double> strength_inside(double shift, double most) const {
    // Keeping a ragged layer's cells unfolded weakens it.
    const double kept = ragged_ ? 0.7 : 1;
    for (double strength = most; inside_ && strength > 0.2; strength /= std::numbers::sqrt2) {
      if (inside_->excess(ramped_slabs(thickness_, count_, kept * strength * usual_top()), shift) <=
          allowed_inside_)
        return strength;
    }
    return std::nullopt;
  }

  /// Also adds what it costs beyond the mesh's own cells, in ordinary ones.
  [[nodiscard]] SidePlan at_shift(double shift, int most_slabs, double& cost) const {
    if (const auto strength = strength_inside(shift, shift / shift_share() / usual_top()))
      return {*strength * usual_attenuation};
    std::vector<Slab> slabs = outside_->design(thinnest_, shift, most_slabs);
    const double excess = outside_->excess(slabs, shift);
    cost += cells_a_slab_ * (3.0 * static_cast<double>(slabs.size()) + undamped_) *
            std::pow(std::max(1.0, excess), 2);
    slabs.insert(slabs.begin(), undamped_, {thinnest_, 0});
    return {0, slabs,
            reason_.empty() ? "`pml.thickness` is too thin for waves so long or so grazing" : reason_,
            excess};
  }

 private:
  static PmlDemand with_paths(const Scene& scene, int side, PmlDemand demand, double front, double cell) {
    demand.cell = cell;
    add_paths(scene, side, front, demand);
    return demand;
  }

  /// `accuracy` needs it for the whole run. Otherwise it lasts as long as the rest of the layer is planned
  /// for, or as the most slabs allow.
  void make_room_for_ringing(const Scene& scene, bool gets_room, PmlDemand& demand) {
    const double most = !gets_room ? 0 : scene.mesh.dim == 2 ? 256 : 32;
    Ringing& ringing = demand.ringing;
    if (!scene.model.accuracy && ringing.seconds > 0) {
      const double allowed =
          std::min(demand.duration, ringing.seconds_within(demand.distance + 2 * most * thinnest_));
      if (allowed < ringing.seconds && clearance_for_ringing(demand) > 0) room_until_ = allowed;
      ringing.seconds = gets_room ? std::min(ringing.seconds, allowed) : 0;
    }
    const double added = std::min(most, std::ceil(clearance_for_ringing(demand) / thinnest_));
    demand.distance += 2 * added * thinnest_;
    undamped_ += static_cast<int>(added);
    if (added == most && scene.model.accuracy)
      reason_ =
          "a plate or a soft layer rings there for long, as it would not with a lower `qs` or an earlier "
          "`time.end`";
  }

  std::string reason_;
  std::optional<EchoModel> inside_, outside_;
  double speed_ = 0, thickness_ = 0, thinnest_ = 0, cells_a_slab_ = 0, allowed_inside_ = 1,
         room_until_ = HUGE_VAL;
  int count_ = 0, undamped_ = 1;
  bool ragged_ = false;
};

std::optional<double> strictness_of(const Model& model) {
  return model.allowance(1) < 1 ? std::optional(model.allowance(3e-3) / 3e-3) : std::nullopt;
}

[[noreturn]] void refuse_echo(int side, const SidePlan& plan, double percent) {
  refuse("pml",
         "no thickness keeps the echo from '{}' under {:.2g}%: {}, and {} slabs may still echo {:.2g}%. "
         "Move that side further from the sources and receivers, or use a signal with fewer low frequencies.",
         side_name(side), percent, plan.reason, plan.slabs.size(), percent * plan.excess / assured_excess);
}

double worst_excess(const PmlPlan& plan) {
  return std::ranges::max(plan.sides, {}, &SidePlan::excess).excess;
}

PmlPlan cheapest_plan(const Scene& scene, const std::map<int, PmlDemand>& demands,
                      const std::array<std::string, 6>& obstacles, bool ringing_gets_room) {
  const WavenumberBounds bounds(scene, scene.model.allowance(3e-3));
  std::map<int, SideChoice> choices;
  double usual = 0, mesh_rate = 0, least_share = 1;
  for (const auto& [side, demand] : demands) {
    const SideChoice& choice =
        choices.try_emplace(side, scene, bounds, side, demand, obstacles[side], ringing_gets_room)
            .first->second;
    usual = std::max(usual, choice.shift_share() * choice.usual_top());
    least_share = std::min(least_share, choice.shift_share());
    mesh_rate = std::max(mesh_rate, choice.mesh_rate(demand.order));
  }
  // The sides share one shift. A larger one allows more damping, and a smaller one suits longer waves.
  const auto cheapest = [&](int most_slabs) {
    PmlPlan best;
    double least = HUGE_VAL;
    for (int trial = 0; trial < 20; ++trial) {
      const double shift = 3 * usual / std::pow(1.6, trial);
      PmlPlan plan{{}, shift};
      auto cost = static_cast<double>(scene.mesh.whole_size());
      for (const auto& [side, choice] : choices) plan.sides[side] = choice.at_shift(shift, most_slabs, cost);
      cost *= 1 + shift / least_share / mesh_rate;
      if (cost < least) std::tie(least, best) = std::pair(cost, plan);
      if (cost > 10 * least) break;
    }
    return best;
  };
  const bool usual_will_do = std::ranges::all_of(
      choices, [&](const auto& each) { return each.second.strength_inside(usual, 1) == 1.0; });
  const int most_slabs = scene.mesh.dim == 2 ? 32 : 16;
  PmlPlan best = usual_will_do ? PmlPlan{{}, usual} : cheapest(most_slabs);
  if (worst_excess(best) > assured_excess) best = cheapest(2 * most_slabs);
  for (const auto& [side, choice] : choices) best.room_until = std::min(best.room_until, choice.room_until());
  return best;
}

}  // namespace

PmlPlan plan_pml(const Scene& scene, const Orders& orders, const std::vector<Drive>& drives) {
  constexpr double most_excess = 2 * assured_excess;
  const Model& model = scene.model;
  const InitialBand initial = initial_band(scene, &orders);
  const Resolution resolution = resolution_of(scene, orders);
  const std::array<std::string, 6> obstacles = find_obstacles(scene, resolution, initial);
  const double duration = duration_of(scene, drives, initial);
  const int order = typical_order(scene, orders);
  const std::map<int, PmlDemand> demands =
      demands_by_side(scene, {.order = order,
                              .lobatto = scene.mesh.has_hexahedra(),
                              .duration = duration,
                              .spectra = spectra_of(scene, drives, initial, resolution.frequency, duration),
                              .strictness = strictness_of(model)});
  PmlPlan plan = cheapest_plan(scene, demands, obstacles, true);
  const bool rings =
      std::ranges::any_of(demands, [](const auto& each) { return each.second.ringing.seconds > 0; });
  // The first arrivals may still be had, and the run says until when.
  if (worst_excess(plan) > most_excess && rings && !model.accuracy)
    plan = cheapest_plan(scene, demands, obstacles, false);
  plan.order = order;
  for (int side = 0; side < 6; ++side) {
    SidePlan& own = plan.sides[side];
    own.damping = model.pml.value().damping.value_or(0);
    if (own.excess > most_excess) refuse_echo(side, own, strictness_of(model).value_or(1));
    if (!own.slabs.empty()) require_flat(scene, side, own.reason);
  }
  return plan;
}

}  // namespace dgwave
