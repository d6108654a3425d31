#include "kernels/verify/trial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "kernels/reference/reference.hpp"

namespace dgwave {
namespace {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::vector<double> reals(std::size_t count, double low = -1, double high = 1) {
    std::vector<double> values(count);
    for (double& value : values) value = std::uniform_real_distribution(low, high)(engine_);
    return values;
  }
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  std::vector<std::uint32_t> indices(std::size_t count, std::size_t limit) {
    std::vector<std::uint32_t> values(count);
    for (std::uint32_t& value : values) value = static_cast<std::uint32_t>(below(limit));
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

Operator random_operator(const Shape& shape, const ElementMatrices& matrices, std::size_t elements,
                         Random& random) {
  constexpr std::size_t table_rows = 7;
  const std::size_t dim = shape.dim;
  Operator op;
  op.shape = shape;
  op.matrices = matrices;
  op.elements = elements;
  op.gradients = random.reals(elements * dim * dim, -0.3, 0.3);
  for (std::size_t row = 0; row < elements * dim; ++row) op.gradients[row * dim + row % dim] += 1;
  op.measures = random.reals(elements, 0.5, 2);
  op.materials = random.indices(elements, table_rows);
  op.couplings = random.indices(elements * shape.faces, table_rows);
  op.material_table = random.reals(table_rows * shape.coefficients, 0.5, 2);
  op.coupling_table = random.reals(table_rows * shape.waves * 4);
  for (std::size_t face = 0; face < elements * shape.faces; ++face) {
    // Walls, neighbours in the same microblock, and distant ones.
    const std::size_t kind = random.below(5);
    const std::size_t near = (face / shape.faces + random.below(4)) % elements;
    const std::size_t beyond = kind == 0 ? elements : kind < 3 ? near : random.below(elements);
    op.links.push_back(link_to(beyond, static_cast<int>(random.below(shape.faces))));
  }
  return op;
}

void add_groups(Problem& problem, const std::vector<BlockClass>& classes, Random& random) {
  Operator& op = problem.op;
  const auto inert = static_cast<std::uint32_t>(op.material_table.size() / op.shape.coefficients);
  with_physics(op.shape.equation, op.shape.dim, [&]<class Physics>(Physics) {
    for (int i = 0; i < Physics::coefficients && !classes.empty(); ++i)
      op.material_table.push_back(i / Physics::responses == 1 ? 1 : 0);
  });
  for (const BlockClass& of : classes) {
    const bool first_of_kind = !problem.cubature.has(of.kind);
    Block& group = problem.cubature.groups.emplace_back(Block{of, {}, {}});
    group.elements.resize(first_of_kind ? 9 : 1);
    std::iota(group.elements.begin(), group.elements.end(), problem.ordinary_elements());
    for (const std::uint32_t element : group.elements) op.materials[element] = inert;
    const ElementLayout at = problem.cubature.layout_of(problem.op.shape, group);
    group.data = random.reals(group.elements.size() * at.data);
    for (std::size_t i = 0; i < group.data.size(); ++i) {
      const auto place = static_cast<int>(i % at.data);
      if (place >= at.splits && place < at.materials)
        group.data[i] = group.data[i] > 0 && of.stretches > 0 ? 1 : 0;
      if (place >= at.impedances && place < at.filters) group.data[i] += 2;
    }
  }
  problem.cubature.shift = 0.3;
}

Monitors random_monitors(const Operator& op, Random& random) {
  const Shape& shape = op.shape;
  const auto last = static_cast<std::uint32_t>(op.elements - 1);
  constexpr std::size_t faces = 41, points = 5;
  Monitors monitors{{Transform{2, {0, 5, last}}, Transform{1, {3}}},
                    {random.reals(std::size_t{2} * shape.fields, 0, 1),
                     random.reals(std::size_t{1} * shape.nodes * shape.nodes)},
                    {{0, 2, 2, faces},
                     {},
                     random.reals(faces * points * shape.dim),
                     random.reals(points * shape.face_nodes)}};
  Peaks& peaks = monitors.peaks;
  constexpr std::size_t waves = 2;
  peaks.wave_samples = 9;
  peaks.wave_states = random.reals(waves * shape.fields);
  peaks.unlit = {2, last};
  peaks.places = random.reals(peaks.unlit.size() * waves * shape.nodes, 1, 6.9);
  for (std::size_t face = 0; face < faces; ++face)
    monitors.fluxes.links.push_back(
        link_to(random.below(op.elements), static_cast<int>(random.below(shape.faces))));
  return monitors;
}

}  // namespace

double relative_difference(const std::vector<double>& found, const std::vector<double>& expected) {
  if (found.size() != expected.size()) return std::numeric_limits<double>::infinity();
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    difference += (found[i] - expected[i]) * (found[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  if (difference == 0) return 0;
  return std::isfinite(difference) ? std::sqrt(difference / size) : std::numeric_limits<double>::infinity();
}

std::vector<BlockClass> Trial::classes_of(const Shape& shape, const CubatureUse& use) {
  const BlockKind kind = use.kind;
  const int sections =
      use.filtered && kind == BlockKind::curved && shape.equation == Equation::acoustics ? 2 : 0;
  const bool pml = kind == BlockKind::pml;
  if (!use.stretched) return {{kind, 0, sections, 0}, {kind, 0, 0, 0}};
  return {{kind, pml ? 1 : 0, 0, 0}, {kind, 2, 0, 0}, {kind, shape.dim, sections, pml ? 0 : 1}};
}

std::vector<BlockClass> Trial::all_classes(const Shape& shape) {
  std::vector<BlockClass> all;
  for (int kind = 0; kind < cubature_kinds; ++kind) {
    for (const BlockClass& of : classes_of(shape, {BlockKind(kind), true, true})) all.push_back(of);
  }
  return all;
}

Trial::Trial(const Shape& shape, const ElementMatrices& matrices, std::uint64_t seed)
    : Trial(shape, matrices, seed, {}, {}) {}

Trial::Trial(const Shape& shape, const ElementMatrices& matrices, std::uint64_t seed,
             const CubatureMatrices& cubature, const std::vector<BlockClass>& classes) {
  // Primes, so that the last microblock is partial; enough for several of the largest that a plan may have.
  const std::size_t elements = shape.nodes > 56 || !classes.empty() ? 37 : shape.nodes > 20 ? 139 : 601;
  Random random(seed);
  problem_.op = random_operator(shape, matrices, elements, random);
  problem_.states = 3;

  Loads& loads = problem_.loads;
  loads.signal_count = 3;
  loads.elements = random.indices(6, elements);
  loads.elements.insert(loads.elements.end(), {0, 0, static_cast<std::uint32_t>(elements - 1)});
  std::sort(loads.elements.begin(), loads.elements.end());
  loads.signals = random.indices(loads.elements.size(), loads.signal_count);
  loads.values = random.reals(loads.elements.size() * problem_.op.element_values(), -10, 10);

  Probes& probes = problem_.probes;
  for (std::uint32_t probe = 0; probe < 11; ++probe)
    probes.starts.push_back(probes.starts.back() + 1 + probe % 3);
  probes.elements = random.indices(probes.starts.back(), elements);
  probes.weights = random.reals(probes.elements.size() * shape.nodes);

  constexpr std::size_t sections = 7;
  problem_.walls.sections = random.reals(sections * section_values);
  for (std::size_t element = 0; element < elements; element += 2) {
    const auto first = static_cast<std::uint32_t>(random.below(sections));
    problem_.add_wall(element, static_cast<int>(random.below(shape.faces)), first,
                      1 + static_cast<std::uint32_t>(random.below(sections - first)),
                      random.reals(std::size_t{2} * shape.fields, -0.5, 0.5).data());
  }

  problem_.cubature.matrices = cubature;
  add_groups(problem_, classes, random);
  problem_.monitors = random_monitors(problem_.op, random);

  for (const Store store : all_stores) {
    for (std::vector<double>& values : stores_[static_cast<int>(store)])
      values = random.reals(problem_.store_values(store));
  }
  input_ = random.reals(problem_.op.values());
  base_ = random.reals(problem_.op.values());
  signals_ = random.reals(3 * loads.signal_count + problem_.monitors.phases());
  expected_ = answers_of(*make_reference_backend(problem_, Precision::f64));
}

std::vector<std::vector<double>> Trial::answers_of(Backend& backend) const {
  const std::vector<double> poison(input_.size(), std::numeric_limits<double>::quiet_NaN());
  std::vector<std::vector<double>> answers;
  backend.upload(0, 0, input_);
  backend.upload(1, 0, base_);
  for (const Store store : all_stores) {
    for (const int state : {0, 1})
      backend.upload_store(store, state, stores_[static_cast<int>(store)][state]);
  }
  const auto answer = [&](Store store, int state) {
    backend.download_store(store, state, answers.emplace_back(problem_.store_values(store)));
  };
  backend.begin(signals_, 2);
  for (const int state : {0, 1}) {
    backend.record_probes(state);
    backend.record_energy(state);
    backend.record_load_power(state, state);
    backend.monitor(state, signals_.size() - problem_.monitors.phases());
  }
  for (const Store store : {Store::spectra, Store::far_field, Store::peaks}) answer(store, 0);
  for (const Stage& stage : {Stage{0, 1, 2, 0.75, 0}, Stage{0, 1, 1, 1.25, 2}, Stage{1, 1, 2, -0.5, 1}}) {
    // Of the second stage's output, the third keeps only the memories and the ghosts.
    if (stage.input == 1) backend.upload(1, 0, input_);
    if (stage.output != stage.base) backend.upload(stage.output, 0, poison);
    backend.apply(stage);
    backend.download(stage.output, 0, answers.emplace_back(input_.size()));
    for (const Store store : {Store::walls, Store::cubature}) answer(store, stage.output);
  }
  backend.download_field(0, problem_.op.shape.fields - 1, answers.emplace_back(problem_.op.nodes()));
  Records records = backend.collect();
  answers.push_back(std::move(records.samples));
  answers.push_back(std::move(records.energies));
  answers.push_back(std::move(records.powers));
  answers.push_back(std::move(records.load_powers));
  return answers;
}

double Trial::error_of(Backend& backend) const {
  const std::vector<std::vector<double>> found = answers_of(backend);
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    worst = std::max(worst, relative_difference(found[i], expected_[i]));
  return worst;
}

double Trial::tolerance() const { return problem_.op.shape.precision == Precision::f64 ? 1e-12 : 1e-5; }

}  // namespace dgwave
