#include "solver/time/stable_step.hpp"

#include <algorithm>
#include <optional>
#include <random>
#include <utility>

#include "core/stopwatch.hpp"
#include "kernels/cpu/cpu.hpp"
#include "kernels/problem/energy.hpp"
#include "kernels/subproblems/coupled.hpp"
#include "solver/model/equation.hpp"
#include "solver/time/runge_kutta.hpp"

namespace dgwave {
namespace {

/// Measuring takes some 600 stages on the CPU, so a large mesh gives only a part to it.
std::size_t patch_size(const Problem& problem) {
  const bool costly = !problem.cubature_blocks().empty();
  const std::size_t values = problem.nodes() * problem.shape().fields;
  const std::size_t affordable = std::clamp<std::size_t>(values / 200, 500'000, 1 << 22) / (costly ? 4 : 1);
  return std::max<std::size_t>(problem.has_hexahedra() ? 100 : 600,
                               affordable / (values / problem.op.elements));
}

/// Marks the elements with the highest scores and two rings around each, `size` in all. Gives the highest
/// score left.
double mark_highest(const Operator& op, const std::vector<double>& scores, std::size_t size,
                    std::vector<bool>& marks) {
  // Scores that differ only by rounding tie, so that equal elements are taken side by side.
  const double unit = *std::max_element(scores.begin(), scores.end()) / 1021;
  std::vector<std::pair<long, std::uint32_t>> ranking(op.elements);
  for (std::uint32_t e = 0; e < op.elements; ++e) ranking[e] = {-std::lround(scores[e] / unit), e};
  const auto last = ranking.begin() + static_cast<std::ptrdiff_t>(std::min(2 * size, op.elements - 1));
  std::partial_sort(ranking.begin(), last + 1, ranking.end());

  std::size_t marked = 0;
  const auto mark = [&](const auto& again, std::size_t element, int rings) -> void {
    if (element >= op.elements) return;  // a ghost
    marked += marks[element] ? 0 : 1;
    marks[element] = true;
    if (rings == 0) return;
    for (const std::uint32_t link : op.links_of(element)) again(again, cell_of(link), rings - 1);
  };
  auto next = ranking.begin();
  for (; marked < size && next != last; ++next) mark(mark, next->second, 2);
  return (0.5 - static_cast<double>(next->first)) * unit;
}

/// The elements to measure, and the fastest decay to be expected of the others.
struct Patch {
  std::vector<std::uint32_t> elements;
  double other_rate = 0;
};

/// Modes come near the bound only where neighbours are equally stiff, as in a regular grid, or where a
/// conductor sets it. So the patch takes the stiffest elements, and also the stiffest such neighbourhoods.
Patch choose_patch(const Problem& problem, const SpectralBound& bound, std::size_t size) {
  const Operator& op = problem.op;
  std::vector<bool> marks(op.elements, op.elements <= size);
  Patch patch;
  if (op.elements > size) {
    std::vector<double> shared = bound.rates;
    for (std::size_t face = 0; face < op.links.size(); ++face) {
      const std::size_t beyond = cell_of(op.links[face]);
      double& least = shared[face / op.faces];
      if (beyond < op.elements) least = std::min(least, bound.rates[beyond]);
    }
    const double alone = mark_highest(op, bound.rates, size / 2, marks);
    const double together = mark_highest(op, shared, size / 2, marks);
    patch.other_rate = std::max(0.85 * alone, 0.95 * together) + 0.15 * bound.damping;
  }
  problem.level_pieces(marks, std::logical_or());
  for (std::uint32_t e = 0; e < op.elements; ++e) {
    if (marks[e]) patch.elements.push_back(e);
  }
  return patch;
}

/// In double, and without the PML's stretching.
Problem for_search(Problem part) {
  for (ElementType& type : part.types)
    type.shape = make_shape(type.shape.equation, type.shape.dim, type.shape.order, Precision::f64,
                            type.shape.cell, type.shape.anisotropic);
  part.states = 2;
  part.pml_shift = 0;
  for (Block& block : part.blocks) {
    block.hex.stretched = 0;
    if (!block.is_cubature()) continue;
    const ElementLayout at = part.layout_of(block);
    std::vector<double> plain;
    for (const double* data = block.data.data(); data != block.data.data() + block.data.size();
         data += at.data)
      plain.insert(plain.end(), data, data + at.geometry + at.term_values);
    block.data = std::move(plain);
    block.of.stretches = 0;
  }
  return part;
}

using State = std::vector<double>;

/// Looks for fields whose energy a stretch of steps increases. With J the reversal of all flows, reciprocity
/// makes J x stretch symmetric in the energy product. So a Chebyshev polynomial of it leaves no field larger
/// than it was unless there is such a field, and then it finds it far sooner than stepping would. Walls
/// start each stretch at rest, which keeps both the symmetry and the bound.
class Search {
 public:
  explicit Search(Problem problem)
      : problem_(std::move(problem)),
        backend_(prepare_serial(*open_device("cpu", {}), problem_, {}, {}).backend),
        noise_(stiff_noise()),
        suspect_(noise_.size()) {
    for (const Field& field : traits_of(problem_.shape().equation, problem_.shape().dim).fields)
      reversal_.push_back(field.is_force ? 1 : -1);
  }

  ~Search() { cpu::set_threads(threads_); }
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  /// About the most that `step` multiplies a field's norm by, if that is seen to be above 1.
  std::optional<double> growth(double step) {
    State now = noise_;
    for (std::size_t i = 0; i < now.size(); ++i) now[i] += 2 * suspect_[i];
    State before(now.size());
    State stepped(now.size());
    const double start = load(now);
    double norm = start;
    for (int degree = 1; degree <= highest_degree; ++degree) {
      for (int i = 0; i < stretch; ++i) take_step(step);
      backend_->download(ArrayId::fields, fields, 0, stepped);
      for (std::size_t i = 0; i < now.size();) {
        for (const double sign : reversal_) {
          before[i] = (degree == 1 ? 1 : 2) * sign * stepped[i] - before[i];
          ++i;
        }
      }
      now.swap(before);
      const double last = std::exchange(norm, load(now));
      if (norm <= 1.01 * start) continue;
      for (std::size_t i = 0; i < now.size(); ++i) suspect_[i] = now[i] / norm;
      return std::pow(degree == 1 ? norm / last : std::cosh(std::log(norm / last)), 1.0 / stretch);
    }
    return std::nullopt;
  }

 private:
  static constexpr int fields = 0, work = 1;
  /// A stretch of one step would cost a third of its length on unstructured meshes, for passing gains of
  /// modes that then decay. This degree finds a growth of 1.25 a step in one field of a million.
  static constexpr int stretch = 8, highest_degree = 3;

  /// On cores that are busy with other work, each stage waits for a thread that has lost its core, while the
  /// others spin. One thread is then several times faster than all, and finds the same.
  void take_step(double step) {
    const Stopwatch watch;
    runge_kutta_.step(*backend_, fields, fields, work, step, 0);
    seconds_saved_ += 0.8 * runge_kutta_.stages() * lone_stage_seconds_ - watch.seconds();
    if (seconds_saved_ < -0.01) cpu::set_threads(1);
  }

  /// Gives the norm.
  double load(const State& state) {
    backend_->upload(ArrayId::fields, fields, 0, state);
    for (const StateArray& memory : state_arrays().subspan(1, stepped_arrays - 1))
      backend_->upload(memory.id, fields, 0, std::vector<double>(memory.size(problem_)));
    backend_->enqueue(RecordEnergy{fields});
    return std::sqrt(backend_->collect().energies.front());
  }

  /// Of norm 1. L is applied to equal parts of all elements and their orthogonal modes; it keeps the stiff
  /// ones, and nothing that a medium cannot hold.
  State stiff_noise() {
    const std::size_t count = problem_.shape().fields;
    std::mt19937 random(1);
    State noise(problem_.nodes() * count);
    for (std::size_t element = 0, first = 0; element < problem_.op.elements; ++element) {
      const ElementType& type = problem_.type_of(element);
      const std::size_t nodes = type.shape.nodes;
      const std::span<double> q(&noise[std::exchange(first, first + nodes * count)], nodes * count);
      for (std::size_t at = q.size(); at-- > 0;) {
        double value = static_cast<double>(random()) / std::mt19937::max() - 0.5;
        if (type.shape.is_hex()) {
          q[at] = value / std::sqrt(type.matrices.node_weights[at / count]);
          continue;
        }
        const double* row = &type.matrices.mass_root[at / count * nodes];
        for (std::size_t j = at / count + 1; j < nodes; ++j) value -= row[j] * q[j * count + at % count];
        q[at] = value / row[at / count];
      }
      const double size = std::sqrt(element_energy(problem_, element, q.data(), 1));
      for (double& value : q) value /= size;
    }
    backend_->upload(ArrayId::fields, work, 0, noise);
    cpu::set_threads(1);
    for (int round = 0; round < (threads_ > 1 ? 2 : 1); ++round) {
      backend_->clear(ArrayId::fields, fields);
      const Stopwatch watch;
      backend_->enqueue(Stage{work, fields, fields, 1, 0});
      lone_stage_seconds_ = std::min(lone_stage_seconds_, watch.seconds());
    }
    cpu::set_threads(threads_);
    backend_->download(ArrayId::fields, fields, 0, noise);
    const double norm = load(noise);
    for (double& value : noise) value /= norm;
    return noise;
  }

  Problem problem_;
  RungeKutta runge_kutta_{widest_polynomial(problem_)};
  int threads_ = cpu::threads();
  double lone_stage_seconds_ = HUGE_VAL, seconds_saved_ = 0;
  std::unique_ptr<Backend> backend_;
  State noise_, suspect_;
  std::vector<double> reversal_;
};

/// Comes down from `longest`, no further than `safe`.
double measure_step(Problem patch, double safe, double longest) {
  // Past the edge of the stable region the growth goes as a power of the step, from 4 to 30 by its direction.
  constexpr double steepest = 20, least_cut = 0.975, margin = 0.965;
  const double most_cut = patch.has_hexahedra() ? 0.8 : 0;  // since these start further out
  Search search(std::move(patch));
  double step = longest / margin;
  while (margin * step > safe) {
    const std::optional<double> growth = search.growth(step);
    if (!growth) break;
    step *= std::clamp(std::pow(*growth, -1 / steepest), most_cut, least_cut);
  }
  return margin * step;
}

}  // namespace

double stable_step(const Problem& problem, const SpectralBound& bound, double absorption,
                   const std::function<Problem(std::vector<Index>)>& part_of) {
  if (bound.rate == 0) return HUGE_VAL;
  // The PML's faces, and media with memory, have other spectra than those that the scheme was fitted to.
  // The figure for hexahedra is only an estimate, so the search may go far below it.
  const double safe = (problem.has_hexahedra()                   ? 0.35
                       : absorption > 0 || bound.memory_rate > 0 ? 0.7
                                                                 : 1) *
                      RungeKutta::safe_radius / bound.rate;
  const Patch patch = choose_patch(problem, bound, patch_size(problem));
  // A distorted hexahedron is judged by its worst corner.
  const double least = problem.has_hexahedra() ? 0.4 : 0.6;
  const double longest =
      RungeKutta::real_radius / std::max({patch.other_rate, least * bound.rate, 1.05 * bound.memory_rate});
  const double measured = measure_step(for_search(part_of(patch.elements)), safe, longest);
  // In whole parts, so that a processor's way of rounding leaves no trace.
  constexpr double parts = 256;
  const double step = safe * std::max(1.0, std::floor(parts * measured / safe) / parts);
  return step / (1 + step * absorption / RungeKutta::real_radius);
}

}  // namespace dgwave
