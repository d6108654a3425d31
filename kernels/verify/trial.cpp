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

Operator random_operator(const Shape& shape, std::size_t elements, Random& random) {
  constexpr std::size_t table_rows = 7;
  const std::size_t dim = shape.dim;
  Operator op;
  op.dim = dim;
  op.faces = shape.faces;
  op.shapes = {shape.cell};
  op.elements = elements;
  op.types.resize(elements);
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
    op.turns.push_back(static_cast<std::uint8_t>(!shape.is_hex() ? 0 : random.below(dim == 3 ? 8 : 2)));
  }
  return op;
}

void add_blocks(Problem& problem, const std::vector<BlockClass>& classes, Random& random) {
  Operator& op = problem.op;
  const Shape& shape = problem.shape();
  const auto inert = static_cast<std::uint32_t>(op.material_table.size() / shape.coefficients);
  for (int i = 0; i < shape.coefficients && !classes.empty(); ++i)
    op.material_table.push_back(i / shape.responses == 1 ? 1 : 0);
  for (const BlockClass& of : classes) {
    const bool first_of_kind = !problem.has(of.kind);
    Block& block = problem.blocks.emplace_back(Block{0, of});
    block.elements.resize(first_of_kind ? 9 : 1);
    std::iota(block.elements.begin(), block.elements.end(), problem.plain_elements());
    for (const std::uint32_t element : block.elements) op.materials[element] = inert;
    const ElementLayout at = problem.layout_of(block);
    block.data = random.reals(block.elements.size() * at.data);
    for (std::size_t i = 0; i < block.data.size(); ++i) {
      const auto place = static_cast<int>(i % at.data);
      if (place >= at.splits && place < at.materials)
        block.data[i] = block.data[i] > 0 && of.stretches > 0 ? 1 : 0;
      if (place >= at.impedances && place < at.filters) block.data[i] += 2;
    }
  }
  problem.blocks.insert(problem.blocks.begin(), plain_blocks(op, problem.plain_elements()).front());
  problem.pml_shift = 0.3;
}

/// An element's class is any that `use` allows, and its map is near the identity.
void add_hex_blocks(Problem& problem, const StageUse& use, Random& random) {
  const Shape& shape = problem.shape();
  std::vector<HexMap> maps;
  for (const auto& [map, used] : {std::pair(HexMap::brick, use.bricks),
                                  {HexMap::trilinear, use.trilinear},
                                  {HexMap::curved, use.curved}}) {
    if (used) maps.push_back(map);
  }
  const std::size_t count = 4 * maps.size(), all_axes = (1 << shape.dim) - 1;
  for (std::size_t number = 0; number < count; ++number) {
    const std::size_t variant = number / maps.size();
    const std::size_t stretched = variant < 2 ? variant * all_axes : 1 + random.below(all_axes - 1);
    Block& block = problem.blocks.emplace_back(Block{0, {BlockKind::hex, 0, 0, 0}});
    block.hex = {maps[number % maps.size()], use.graded && variant % 3 == 0, use.damped && variant % 2 == 0,
                 static_cast<unsigned char>(use.stretched ? stretched : 0)};
    const HexLayout at = hex_layout(shape, block.hex);
    for (std::size_t element = number; element < problem.op.elements; element += count) {
      block.elements.push_back(static_cast<std::uint32_t>(element));
      std::vector<double> data = random.reals(at.data, 0.5, 1.5);
      for (int i = 0; i < at.inverse_volumes - at.geometry; ++i) {
        const int row = block.hex.map == HexMap::curved ? i / shape.nodes : i, axis = row % shape.dim;
        const int vector = row / shape.dim,
                  along = is_covariant(shape) ? (vector / 2 + 1 + vector % 2) % 3 : vector;
        const bool diagonal =
            block.hex.map == HexMap::curved ? along == axis : vector == 1 << (shape.dim - 1 - axis);
        data[at.geometry + i] = (data[at.geometry + i] - 1) / 5 + (diagonal ? 1 : 0);
      }
      block.data.insert(block.data.end(), data.begin(), data.end());
    }
  }
  problem.pml_shift = 0.3;
}

/// Most elements from `first` on get up to seven poles. Those that may vary do so by turns.
void add_memory(Problem& problem, std::uint32_t first, Random& random) {
  constexpr std::size_t media = 5, most_poles = 7;
  const Shape& shape = problem.shape();
  const std::size_t points = shape.is_hex() ? shape.nodes : problem.type().cubature.weights.size();
  problem.memory.table = random.reals(media * (1 + most_poles) * memory_row_values);
  for (std::uint32_t element = first; element < problem.op.elements; ++element) {
    if (element % 7 == 3) continue;
    const bool varies = element % 2 == 0 && (shape.is_hex() || element >= problem.plain_elements());
    std::vector<std::uint32_t> rows = random.indices(varies ? points : 1, media);
    for (std::uint32_t& row : rows) row *= 1 + most_poles;
    problem.memory.add(element, shape, static_cast<int>(random.below(most_poles + 1)), rows);
  }
}

ElementVectors random_vectors(const std::vector<std::uint32_t>& elements, std::size_t size, Random& random,
                              double low = -1, double high = 1) {
  ElementVectors vectors;
  for (const std::uint32_t element : elements) vectors.append(element, random.reals(size, low, high));
  return vectors;
}

Monitors random_monitors(const Problem& problem, Random& random) {
  const Shape& shape = problem.shape();
  const auto last = static_cast<std::uint32_t>(problem.op.elements - 1);
  constexpr std::size_t faces = 41, waves = 2;
  std::vector<std::uint32_t> links(faces);
  for (std::uint32_t& link : links)
    link = link_to(random.below(last + 1), static_cast<int>(random.below(shape.faces)));
  const std::size_t points = problem.type().cubature.face_values.size() / shape.face_nodes;
  // In single precision, rounding could decide which of the ground's values is a crest.
  const bool has_ground = shape.equation == Equation::elastic && shape.precision == Precision::f64;
  return {
      {Transform{2, {0, 5, last}}, Transform{1, {3}}},
      {random.reals(std::size_t{2} * shape.fields, 0, 1), 9, random.reals(waves * shape.fields),
       random_vectors({2, last}, waves * shape.nodes, random, 1, 6.9)},
      {{0, 2, 2, faces}, random_vectors(links, points * shape.dim, random)},
      {2, random.reals(shape.fields, 0, 1),
       random_vectors({1, 4, last}, std::size_t{13} * shape.dim, random, 0, 0.33)},
      has_ground ? random_vectors({3, last}, std::size_t{5} * shape.dim, random, 0, 0.33) : ElementVectors(),
      has_ground};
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
      use.filtered && kind == BlockKind::curved && shape.equation != Equation::elastic ? 2 : 0;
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

Trial::Trial(ElementType type, std::uint64_t seed, const std::vector<BlockClass>& classes,
             const StageUse& use) {
  const Shape shape = type.shape;
  // Primes, so that the last microblock is partial; enough for several of the largest that a plan may have.
  const std::size_t elements = shape.nodes > 200                      ? 13
                               : shape.nodes > 56 || !classes.empty() ? 37
                               : shape.nodes > 20                     ? 139
                                                                      : 601;
  Random random(seed);
  const std::size_t lattice = shape.is_hex() ? shape.order + 1 : shape.nodes;
  type.lattice_values = random.reals(lattice * lattice);
  if (classes.empty()) type.cubature.face_values = random.reals(std::size_t{5} * shape.face_nodes);

  problem_.types = {std::move(type)};
  problem_.op = random_operator(shape, elements, random);
  problem_.states = 3;

  std::vector<std::uint32_t> loaded = random.indices(6, elements);
  loaded.insert(loaded.end(), {0, 0, static_cast<std::uint32_t>(elements - 1)});
  std::ranges::sort(loaded);
  loads_ = {3, random_vectors(loaded, shape.element_values(), random, -10, 10),
            random.indices(loaded.size(), 3)};
  for (std::uint32_t probe = 0; probe < 11; ++probe)
    probes_.starts.push_back(probes_.starts.back() + 1 + probe % 3);
  probes_.terms = random_vectors(random.indices(probes_.starts.back(), elements), shape.nodes, random);

  constexpr std::size_t sections = 7;
  problem_.walls.sections = random.reals(sections * section_values);
  for (std::size_t element = 0; element < elements; element += 2) {
    const auto first = static_cast<std::uint32_t>(random.below(sections));
    problem_.add_wall(
        link_to(element, static_cast<int>(random.below(shape.faces))), first,
        1 + static_cast<std::uint32_t>(random.below(sections - first)),
        random.reals(std::size_t{2} * shape.forces * shape.fields * (element % 3 == 0 ? shape.face_nodes : 1),
                     -0.5, 0.5));
  }

  shape.is_hex() ? add_hex_blocks(problem_, use, random) : add_blocks(problem_, classes, random);
  add_memory(problem_, use.memory ? 0 : static_cast<std::uint32_t>(problem_.plain_elements()), random);
  problem_.monitors = random_monitors(problem_, random);
  for (const StateArray& array : state_arrays())
    arrays_.push_back({random.reals(array.size(problem_)), random.reals(array.size(problem_))});
  signals_ = random.reals(3 * loads_.signal_count + problem_.monitors.phases());
  expected_ = answers_of(*make_reference_backend(problem_, Precision::f64));
  find_ties(ArrayId::peaks, shape.nodes);
  find_ties(ArrayId::grid_peaks, 1);
}

/// Whether a magnitude is a crest turns on comparisons, which rounding decides where two are all but equal.
/// Either peak is then right. An array's values are [peak, last magnitude, the one before][point].
void Trial::find_ties(ArrayId array, std::size_t points) {
  const std::size_t number = state_array(array).number(), answer = number - stepped_arrays;
  const std::vector<double>&first = arrays_[number][1], &last = expected_[answer];
  for (std::size_t peak = 0; peak < last.size(); ++peak) {
    if (peak / points % 3 != 0) continue;
    const std::array magnitudes{first[peak + 2 * points], first[peak + points], last[peak + 2 * points],
                                last[peak + points]};
    const auto are_tied = [&](double a, double b) {
      return std::abs(a - b) < tolerance() * (1 + std::abs(a));
    };
    if (std::ranges::adjacent_find(magnitudes, are_tied) != magnitudes.end())
      ties_.emplace_back(answer, peak);
  }
}

std::vector<std::vector<double>> Trial::answers_of(Backend& backend) const {
  const std::vector<double>& input = arrays_.front()[0];
  const std::vector<double> poison(input.size(), std::numeric_limits<double>::quiet_NaN());
  std::vector<std::vector<double>> answers;
  backend.set_loads(loads_);
  backend.set_probes(probes_);
  for (const StateArray& array : state_arrays()) {
    for (const int state : {0, 1}) backend.upload(array.id, state, 0, arrays_[array.number()][state]);
  }
  const auto answer = [&](bool stepped, int state) {
    for (const StateArray& array : state_arrays()) {
      if (array.is_stepped() == stepped)
        backend.download(array.id, state, 0, answers.emplace_back(array.size(problem_)));
    }
  };
  backend.begin(signals_, 2);
  for (const int state : {0, 1}) {
    backend.enqueue(RecordProbes{state});
    backend.enqueue(RecordEnergy{state});
    backend.enqueue(RecordLoadPower{state, static_cast<std::size_t>(state)});
    backend.enqueue(FeedMonitors{state, signals_.size() - problem_.monitors.phases()});
  }
  answer(false, 0);
  for (const Stage& stage : {Stage{0, 1, 2, 0.75, 0}, Stage{0, 1, 1, 1.25, 2}, Stage{1, 1, 2, -0.5, 1}}) {
    // Of the second stage's output, the third keeps only the memories and the ghosts.
    if (stage.input == 1) backend.upload(ArrayId::fields, 1, 0, input);
    if (stage.output != stage.base) backend.upload(ArrayId::fields, stage.output, 0, poison);
    backend.enqueue(stage);
    answer(true, stage.output);
  }
  backend.download_field(0, problem_.shape().fields - 1, answers.emplace_back(problem_.nodes()));
  Records records = backend.collect();
  answers.push_back(std::move(records.samples));
  answers.push_back(std::move(records.energies));
  answers.push_back(std::move(records.powers));
  answers.push_back(std::move(records.load_powers));
  return answers;
}

double Trial::error_of(Backend& backend) const {
  std::vector<std::vector<double>> found = answers_of(backend);
  for (const auto& [answer, place] : ties_) {
    if (std::isfinite(found[answer][place])) found[answer][place] = expected_[answer][place];
  }
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    worst = std::max(worst, relative_difference(found[i], expected_[i]));
  return worst;
}

double Trial::tolerance() const { return problem_.shape().precision == Precision::f64 ? 1e-12 : 1e-5; }

}  // namespace dgwave
