#include "solver/time/growth_search.hpp"

#include <random>

#include "core/stopwatch.hpp"
#include "kernels/cpu/cpu.hpp"
#include "kernels/problem/energy.hpp"
#include "kernels/subproblems/decomposition.hpp"
#include "solver/model/equation.hpp"

namespace dgwave {
namespace {

constexpr int searched_state = 0, work_state = 1;
/// A stretch of one step would cost a third of its length on unstructured meshes, for passing gains of
/// modes that then decay. This degree finds a growth of 1.25 a step in one field of a million.
constexpr int stretch_steps = 8, highest_degree = 3;

}  // namespace

GrowthSearch::GrowthSearch(Problem problem, const Distribution& distribution)
    : problem_(std::move(problem)),
      distribution_(distribution),
      threads_(cpu::threads()),
      backend_(make_backend()),
      noise_(stiff_noise()),
      suspect_(noise_.size()) {
  const Shape& shape = problem_.types.front().shape;
  for (const Field& field : traits_of(shape.equation, shape.dim).fields)
    reversal_.push_back(field.is_force ? 1 : -1);
}

GrowthSearch::~GrowthSearch() { cpu::set_threads(threads_); }

std::unique_ptr<Backend> GrowthSearch::make_backend() {
  const std::unique_ptr<Device> device = open_device("cpu", {});
  if (distribution_.is_whole()) return prepare_serial(*device, problem_, {}, {}).backend;
  std::vector<int> owners = counted_from(distribution_.rank, distribution_.ranks, distribution_.owners);
  if (std::ranges::count(owners, 0) == 0) return nullptr;
  return std::make_unique<CoupledBackend>(
      Decomposition(problem_, {}, std::move(owners), distribution_.ranks).subproblems_of(0), *device,
      Tuning{}, &exchange_.emplace(*distribution_.world));
}

std::optional<double> GrowthSearch::growth(double step) {
  State now = noise_;
  for (std::size_t i = 0; i < now.size(); ++i) now[i] += 2 * suspect_[i];
  State before(now.size());
  State stepped(now.size());
  const double start = load(now);
  double norm = start;
  for (int degree = 1; degree <= highest_degree; ++degree) {
    if (backend_) {
      trading([&] {
        for (int i = 0; i < stretch_steps; ++i) take_step(step);
      });
      backend_->download(ArrayId::fields, searched_state, 0, stepped);
    }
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
    return std::pow(degree == 1 ? norm / last : std::cosh(std::log(norm / last)), 1.0 / stretch_steps);
  }
  return std::nullopt;
}

void GrowthSearch::trading(const std::function<void()>& work) const {
  distribution_.is_whole() ? work() : distribution_.world->in_step(work);
}

/// On cores that are busy with other work, each stage waits for a thread that has lost its core, while the
/// others spin. One thread is then several times faster than all, and finds the same.
void GrowthSearch::take_step(double step) {
  const Stopwatch watch;
  runge_kutta_.step(*backend_, searched_state, searched_state, work_state, step, 0);
  seconds_saved_ += 0.8 * runge_kutta_.stages() * lone_stage_seconds_ - watch.seconds();
  if (seconds_saved_ < -0.01) cpu::set_threads(1);
}

double GrowthSearch::load(const State& state) {
  double energy = 0;
  if (backend_) {
    backend_->upload(ArrayId::fields, searched_state, 0, state);
    for (const StateArray& memory : state_arrays().subspan(1, stepped_arrays - 1))
      backend_->upload(memory.id, searched_state, 0, std::vector<double>(memory.size(problem_)));
    backend_->enqueue(RecordEnergy{searched_state});
    energy = backend_->collect().energies.front();
  }
  return std::sqrt(distribution_.sum(energy));
}

/// Equal parts of all elements and their orthogonal modes, the same on any number of ranks.
GrowthSearch::State GrowthSearch::white_noise() const {
  const std::size_t count = problem_.types.front().shape.fields;
  std::vector<std::size_t> sizes(problem_.op.elements);
  for (std::size_t element = 0; element < sizes.size(); ++element)
    sizes[element] = problem_.type_of(element).shape.element_values();
  const std::vector<std::size_t> starts = distribution_.sums_before(sizes);
  std::mt19937 random(1);
  State noise(problem_.nodes() * count);
  for (std::size_t element = 0, first = 0, drawn = 0; element < sizes.size(); first += sizes[element++]) {
    random.discard(starts[element] - std::exchange(drawn, starts[element] + sizes[element]));
    const ElementType& type = problem_.type_of(element);
    const std::size_t nodes = type.shape.nodes;
    const std::span<double> q(&noise[first], sizes[element]);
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
  return noise;
}

/// Of norm 1. L keeps the stiff modes of white noise, and nothing that a medium cannot hold.
GrowthSearch::State GrowthSearch::stiff_noise() {
  State noise = white_noise();
  const int rounds = distribution_.any(threads_ > 1) ? 2 : 1;
  if (backend_) {
    backend_->upload(ArrayId::fields, work_state, 0, noise);
    cpu::set_threads(1);
    for (int round = 0; round < rounds; ++round) {
      backend_->clear(ArrayId::fields, searched_state);
      const Stopwatch watch;
      trading([&] { backend_->enqueue(Stage{work_state, searched_state, searched_state, 1, 0}); });
      lone_stage_seconds_ = std::min(lone_stage_seconds_, watch.seconds());
    }
    cpu::set_threads(threads_);
    backend_->download(ArrayId::fields, searched_state, 0, noise);
  }
  const double norm = load(noise);
  for (double& value : noise) value /= norm;
  return noise;
}

}  // namespace dgwave
