#include "kernels/tuning/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "core/error.hpp"

namespace dgwave::cuda {
namespace {

constexpr int max_registers = 255;  // of a thread
constexpr int named_barriers = 15;  // of a block, beside its own

/// The best `count` of `values`, by ascending `cost`.
template <class Value, class Cost>
std::vector<Value> cheapest(std::vector<Value> values, std::size_t count, const Cost& cost) {
  std::stable_sort(values.begin(), values.end(),
                   [&](const Value& a, const Value& b) { return cost(a) < cost(b); });
  values.resize(std::min(count, values.size()));
  return values;
}

/// What a thread needs in order not to spill, fitted to ptxas's reports.
int estimated_registers(const Shape& shape, const Plan& plan) {
  if (shape.is_hex()) {
    const bool general = plan.use.trilinear || plan.use.curved;
    const int lines = (general && !is_covariant(shape) ? 2 * shape.fed_fields : shape.channels) +
                      (plan.use.stretched ? 3 : 0);
    const int material = shape.anisotropic ? shape.responses : 0;
    return (lines * (shape.order + 1) + 4 * (general ? shape.fields : shape.channels) + (general ? 20 : 8) +
            material) *
               shape.real_bytes / 4 +
           32;
  }
  const int flux = 4 * shape.waves + 2 * shape.dim + shape.fields;
  const int layers =
      simplex_nodes(shape.dim - 1, shape.order) + simplex_nodes(shape.dim - 1, shape.order - 1);
  const int values = std::max(
      {layers * shape.channels / plan.groups + (plan.groups == 1 ? 2 * shape.fields : 0),
       flux + 2 * shape.fields +
           divide_up(shape.face_nodes, plan.slices) * (plan.face_lanes == 1 ? shape.fields : shape.channels),
       shape.dim * shape.dim + shape.sums + 3 * shape.fields + (shape.anisotropic ? shape.responses : 0),
       plan.use.memory ? 32 + 3 * shape.forces : 0});
  return values * shape.real_bytes / 4 + 30;
}

/// For the first `lanes` of a warp to read `width` bytes each. A cycle serves as many lanes as fill the
/// banks, and one word of each bank.
template <class Address>
int read_cycles(const DeviceDescription& device, int lanes, int width, const Address& address_of) {
  const int lanes_at_once = std::clamp(4 * device.banks / width, 1, warp_size);
  int cycles = 0;
  for (int first = 0; first < warp_size; first += lanes_at_once) {
    std::vector<int> by_bank(device.banks);
    for (int lane = first; lane < std::min(first + lanes_at_once, lanes); ++lane) {
      if (lane > first && address_of(lane) == address_of(lane - 1)) continue;
      for (int i = 0; i < width / 4; ++i) ++by_bank[(address_of(lane) / 4 + i) % device.banks];
    }
    cycles += std::ranges::max(by_bank);
  }
  return cycles;
}

/// Of a hexahedron's lines along each axis, for the first warp.
int line_read_cycles(const Shape& shape, const Plan& plan, const DeviceDescription& device) {
  const Layout layout = layout_of(shape, plan);
  const int line_bytes = (shape.order + 1) * layout.node_bytes;
  int cycles = 0;
  for (int axis = 0; axis < shape.dim; ++axis) {
    const int width = axis < shape.dim - 1 ? layout.node_width : access_width(line_bytes | layout.run_stride);
    const auto address_of = [&](int lane) {
      const int node = first_node(shape, axis, line_index(shape, axis, lane % shape.face_nodes));
      return lane / shape.face_nodes * layout.element_stride + node * layout.node_bytes +
             node / shape.face_nodes * plan.padding;
    };
    cycles += read_cycles(device, plan.elements * shape.face_nodes, width, address_of) * line_bytes / width;
  }
  return cycles;
}

class Planner {
 public:
  Planner(const Shape& shape, const DeviceDescription& device, int instructions, const StageUse& use)
      : shape_(shape), device_(device) {
    current_.plan.use = use;
    current_.plan.instructions = instructions;
  }

  std::vector<Candidate> candidates() {
    if (shape_.is_hex()) return hex_candidates();
    std::pair<int, int> sharing;
    decide(0, sharing, sharings(), [&] {
      std::tie(plan().groups, plan().slices) = sharing;
      decide(2, plan().face_lanes, gathering_lanes(), [&] {
        decide(1, plan().elements, microblock_sizes(), [&] {
          decide(3, plan().prefetching, {true, false}, [&] { decide_details(); });
        });
      });
    });
    return std::move(found_);
  }

 private:
  Plan& plan() { return current_.plan; }

  template <class Value, class Next>
  void decide(int decision, Value& value, const std::vector<Value>& alternatives, const Next& next) {
    for (std::size_t rank = 0; rank < alternatives.size(); ++rank) {
      value = alternatives[rank];
      current_.ranks[decision] = static_cast<int>(rank);
      next();
    }
  }

  std::vector<Candidate> hex_candidates() {
    plan().groups = plan().slices = plan().face_lanes = 1;
    decide(0, plan().elements, hex_microblock_sizes(), [&] {
      decide(1, plan().padding, hex_paddings(), [&] {
        decide(3, plan().prefetching, {true, false},
               [&] { decide(4, plan().copies, copy_kinds(), [&] { decide_residency(); }); });
      });
    });
    return std::move(found_);
  }

  /// Lines should fill whole warps, and microblocks whole granules of shared memory, and suit wide copies.
  /// Teams want to be several.
  std::vector<int> hex_microblock_sizes() {
    Plan trial = plan();
    trial.padding = 0;
    trial.microblocks = trial.blocks = 1;
    return cheapest(std::vector{1, 2, 4, 8, 16, 32, 64}, 3, [&](int size) {
      trial.elements = size;
      const Layout layout = layout_of(shape_, trial);
      if (layout.team_bytes > device_.shared_per_block) return 100.0 + size;
      const int teams = device_.shared_per_multiprocessor / allocated_shared_bytes(shape_, trial, device_);
      return std::log(1.0 * layout.team_threads / (size * shape_.face_nodes)) + 1.0 / teams +
             0.15 * std::log(16 / access_width(size * layout.element_bytes)) +
             0.15 * std::abs(std::log(layout.team_threads / 96.0));
    });
  }

  /// The fewest bank conflicts among those that suit the copy engine, and among all; or none.
  std::vector<int> hex_paddings() {
    Plan trial = plan();
    const auto cost = [&](int padding) {
      trial.padding = padding;
      const Layout layout = layout_of(shape_, trial);
      if (layout.team_bytes > device_.shared_per_block) return HUGE_VAL;
      const int width =
          access_width(padding == 0 ? trial.elements * layout.element_bytes : layout.run_bytes | padding);
      return line_read_cycles(shape_, trial, device_) * (1 + 0.1 * std::log2(16 / width)) *
             (1 + 2.0 * padding / layout.run_bytes) * (padding > 0 ? 1.1 : 1);
    };
    std::set<int> best{0};
    for (const int step : {16, shape_.real_bytes}) {
      std::vector<int> all;
      for (int padding = 0; padding < 4 * device_.banks; padding += step) all.push_back(padding);
      best.insert(cheapest(all, 1, cost)[0]);
    }
    return cheapest(std::vector(best.begin(), best.end()), 3, cost);
  }

  void decide_details() {
    plan().padding = best_padding();
    decide(4, plan().copies, copy_kinds(), [&] { decide_residency(); });
  }

  /// Groups and slices. Few of either pass least through shared memory, but it holds only so many elements,
  /// and those need warps enough to hide their latency.
  std::vector<std::pair<int, int>> sharings() {
    Plan trial = plan();
    trial.elements = warp_size / 4;
    trial.face_lanes = warp_size;
    trial.padding = 0;
    std::vector<std::pair<int, int>> all;
    for (trial.groups = 1; trial.groups <= shape_.channels; ++trial.groups) {
      const int columns = shape_.channels / trial.groups;
      if (trial.groups > 1 && (columns > 2 || columns * trial.groups != shape_.channels)) continue;
      for (trial.slices = trial.groups; trial.slices <= std::min(4 * trial.groups, 12); trial.slices *= 2) {
        if (estimated_registers(shape_, trial) <= max_registers || trial.groups == shape_.channels)
          all.emplace_back(trial.groups, trial.slices);
      }
    }
    return cheapest(all, 4, [&](const std::pair<int, int>& sharing) {
      std::tie(trial.groups, trial.slices) = sharing;
      const double teams = 1.0 * device_.shared_per_multiprocessor / layout_of(shape_, trial).team_bytes;
      return std::abs(std::log(teams * trial.slices / (trial.groups == 1 ? 6 : 10))) +
             0.4 * std::log(trial.slices / trial.groups) +
             (trial.groups > 1                           ? 0.2
              : estimated_registers(shape_, trial) > 200 ? 1
                                                         : 0);
    });
  }

  /// As many as fill the banks, which are served together; more for a long face, fewer for a short one. One
  /// thread may instead read a short face straight into its registers.
  std::vector<int> gathering_lanes() {
    const int node_bytes = shape_.fields * shape_.real_bytes;
    const int chunks = shape_.face_nodes * node_bytes / access_width(node_bytes);
    int lanes = 128 / access_width(node_bytes);
    while (lanes < warp_size && chunks > 6 * lanes) lanes *= 2;
    while (2 * chunks <= lanes) lanes /= 2;
    if (divide_up(shape_.face_nodes, plan().slices) * node_bytes > 200) return {lanes};
    return shape_.order == 1 ? std::vector{1, lanes} : std::vector{lanes, 1};
  }

  /// A warp's lanes want eight elements, or more if nodes are narrow or faces three; teams want to be
  /// several.
  std::vector<int> microblock_sizes() {
    Plan trial = plan();
    trial.padding = 0;
    return cheapest(std::vector{8, 16, 32, 4, 64, 2, 1}, 3, [&](int size) {
      trial.elements = size;
      const Layout layout = layout_of(shape_, trial);
      if (layout.team_bytes > device_.shared_per_block) return 100.0 + size;
      const int conflict_free = 4 * device_.banks / access_width(shape_.channels * shape_.real_bytes);
      const double share = 1.0 * layout.team_bytes / device_.shared_per_multiprocessor;
      return 2 * std::log(1.0 * layout.team_threads / (size * shape_.faces * trial.slices)) +
             0.2 * std::log(std::max(1.0, 1.0 * conflict_free / size)) + 0.5 * std::abs(std::log(4 * share)) +
             0.5 * std::log(std::max(1.0, layout.team_threads / 128.0));
    });
  }

  /// The least that leaves the fewest bank conflicts.
  int best_padding() {
    Plan trial = plan();
    const int step = access_width(shape_.nodes * shape_.fields * shape_.real_bytes);
    std::vector<int> all;
    for (int padding = 0; padding < 4 * device_.banks; padding += step) all.push_back(padding);
    return cheapest(all, 1, [&](int padding) {
      trial.padding = padding;
      return node_read_cycles(shape_, trial, device_);
    })[0];
  }

  std::vector<Copies> copy_kinds() {
    const Layout layout = layout_of(shape_, plan());
    const int run =
        plan().padding == 0 ? plan().elements * layout.element_bytes : layout.run_bytes | plan().padding;
    const bool aligned = run % 16 == 0 && plan().elements * layout.record_bytes % 16 == 0;
    if (plan().instructions < 90 || !aligned) return {Copies::threads};
    if (shape_.is_hex()) return {Copies::bulk, Copies::threads, Copies::bulk_adding};
    // The engine takes as long over a short run as over a long one.
    if (plan().padding > 0 && layout.run_bytes <= 640)
      return {Copies::threads, Copies::bulk_adding, Copies::bulk};
    return {Copies::bulk_adding, Copies::bulk, Copies::threads};
  }

  /// Why the device cannot hold the plan's blocks, given a share of the registers they want; empty if it can.
  [[nodiscard]] std::string obstacle(const Plan& trial, double register_share) const {
    const Layout layout = layout_of(shape_, trial);
    if (device_.warp_size != warp_size) return "the kernels need warps of 32 threads";
    if (layout.threads > device_.threads_per_block ||
        layout.threads * trial.blocks > device_.threads_per_multiprocessor) {
      return "too many threads";
    }
    if (layout.shared_bytes > device_.shared_per_block ||
        allocated_shared_bytes(shape_, trial, device_) * trial.blocks > device_.shared_per_multiprocessor) {
      return "too much shared memory";
    }
    // Each quarter of a multiprocessor has its own registers, given out eight to a thread.
    const int wanted = static_cast<int>(register_share * estimated_registers(shape_, trial));
    const int registers = round_up(std::min(wanted, max_registers), 8);
    const int warps = device_.registers_per_multiprocessor / 4 / (registers * warp_size) * 4;
    if (layout.threads / warp_size * trial.blocks > warps) return "too many registers";
    const bool named = layout.team_threads > warp_size && trial.microblocks > 1;
    // Such a block takes all 16 barriers, and a multiprocessor may have only one for each block that it
    // holds.
    const int most_named = std::max(1, device_.blocks_per_multiprocessor / (named_barriers + 1));
    if (named && (trial.microblocks > named_barriers || trial.blocks > most_named))
      return "too many barriers";
    return "";
  }

  /// The blocks that keep the most microblocks resident, up to `limit`; one of one if none fits.
  [[nodiscard]] Plan fullest(int limit, double register_share) const {
    Plan best = current_.plan;
    best.microblocks = best.blocks = 1;
    Plan trial = best;
    for (trial.blocks = 1; trial.blocks <= device_.blocks_per_multiprocessor; ++trial.blocks) {
      trial.microblocks = best.microblocks * best.blocks / trial.blocks + 1;
      for (; trial.microblocks * trial.blocks <= limit && obstacle(trial, register_share).empty();
           ++trial.microblocks)
        best = trial;
    }
    return best;
  }

  /// As many as fit; more, at the price of a few spills; or fewer, which leaves more registers and more of
  /// L1.
  void decide_residency() {
    constexpr double squeezed = 0.75;
    const int all = device_.threads_per_multiprocessor / warp_size;
    std::vector<Plan> plans{fullest(all, 1)};
    const int resident = plans[0].microblocks * plans[0].blocks;
    const Plan other = shape_.is_hex() ? fullest(resident / 2, 1) : fullest(all, squeezed);
    for (const Plan& plan : {other, fullest(resident * 3 / 4, 1)}) {
      if (std::ranges::count(plans, plan) == 0) plans.push_back(plan);
    }
    // Fewer hexahedra in flight find more of their neighbours in L2.
    if (shape_.is_hex() && shape_.dim == 3 && resident > 2) std::swap(plans.front(), plans.back());
    decide(5, plan(), plans, [&] {
      current_.rejection = obstacle(plan(), squeezed);
      found_.push_back(current_);
    });
  }

  const Shape& shape_;
  const DeviceDescription& device_;
  Candidate current_;
  std::vector<Candidate> found_;
};

}  // namespace

int newest_instructions(const DeviceDescription& device) {
  return device.capability >= 90 ? 90 : device.capability >= 80 ? 80 : 70;
}

bool has_tensor_cores(const DeviceDescription& device, Precision precision) {
  return precision == Precision::f32 ? device.capability >= 80
                                     : device.capability == 80 || device.capability == 90;
}

int allocated_shared_bytes(const Shape& shape, const Plan& plan, const DeviceDescription& device) {
  return round_up(layout_of(shape, plan).shared_bytes + device.shared_reserved, device.shared_granularity);
}

int node_read_cycles(const Shape& shape, const Plan& plan, const DeviceDescription& device) {
  const Layout layout = layout_of(shape, plan);
  const auto address_of = [&](int lane) { return lane % plan.elements * layout.element_stride; };
  return read_cycles(device, warp_size, layout.node_width, address_of) * layout.node_bytes /
         layout.node_width;
}

std::vector<Candidate> plan_candidates(const Shape& shape, const DeviceDescription& device, int instructions,
                                       const StageUse& use) {
  std::vector<Candidate> candidates = Planner(shape, device, instructions, use).candidates();
  const auto rank_sum = [](const Candidate& c) { return std::accumulate(c.ranks.begin(), c.ranks.end(), 0); };
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](const Candidate& a, const Candidate& b) { return rank_sum(a) < rank_sum(b); });
  return candidates;
}

Plan first_plan(const Shape& shape, const DeviceDescription& device, int instructions, const StageUse& use) {
  for (const Candidate& candidate : plan_candidates(shape, device, instructions, use)) {
    if (candidate.rejection.empty()) return candidate.plan;
  }
  refuse("order",
         "one element of order {} does not fit the shared memory of {}. Lower the order, or use single "
         "precision.",
         shape.order, device.name);
}

std::string describe(const Plan& plan) {
  constexpr std::array copies{"threads", "bulk", "bulk_adding"};
  return fmt::format(
      "fma sm{} elements={} slices={} groups={} face_lanes={} prefetching={} padding={} copies={} "
      "microblocks={} blocks={}{}",
      plan.instructions, plan.elements, plan.slices, plan.groups, plan.face_lanes, plan.prefetching,
      plan.padding, copies[static_cast<int>(plan.copies)], plan.microblocks, plan.blocks, describe(plan.use));
}

std::string describe(const StageUse& use) {
  std::string text = use.bricks && (use.trilinear || use.curved) ? " bricks" : "";
  for (const auto& [name, used] : {std::pair(" trilinear", use.trilinear),
                                   {" curved", use.curved},
                                   {" graded", use.graded},
                                   {" damped", use.damped},
                                   {" stretched", use.stretched},
                                   {" memory", use.memory},
                                   {" beside", use.beside}})
    text += used ? name : "";
  return text;
}

}  // namespace dgwave::cuda
