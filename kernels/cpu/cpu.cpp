#include "kernels/cpu/cpu.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "kernels/cpu/hex_backend.hpp"
#include "kernels/cpu/simd_cubature.hpp"
#include "kernels/cpu/simd_stage.hpp"
#include "kernels/host/host_backend.hpp"
#include "kernels/host/subnormals.hpp"
#include "kernels/host/threads.hpp"
#include "kernels/simplex/bernstein.hpp"

namespace dgwave::cpu {
namespace {

template <class Real>
struct Kernels {
  decltype(&simd_stage<16, Real>) stage;
  decltype(&simd_cubature<16, Real>) cubature;
  decltype(&simd_hex<16, Real>) hex;
  decltype(&spin_multiply_adds<16, Real>) spin;
};

template <class Real>
Kernels<Real> kernels_for([[maybe_unused]] const InstructionSet& instructions) {
#ifdef DGWAVE_AVX
  if (instructions.vector_bytes == 64)
    return {simd_stage<64, Real>, simd_cubature<64, Real>, simd_hex<64, Real>, spin_multiply_adds<64, Real>};
  if (instructions.vector_bytes == 32)
    return {simd_stage<32, Real>, simd_cubature<32, Real>, simd_hex<32, Real>, spin_multiply_adds<32, Real>};
#endif
  return {simd_stage<16, Real>, simd_cubature<16, Real>, simd_hex<16, Real>, spin_multiply_adds<16, Real>};
}

template <class Real>
class StencilTables {
 public:
  explicit StencilTables(const Shape& shape)
      : shifts_(shape.nodes - shape.face_nodes),
        parents_(shape.nodes),
        raising_(shape.nodes),
        lifts_(shape.nodes),
        face_terms_(simplex_nodes(shape.dim - 1, shape.order + 1)) {
    const int dim = shape.dim;
    const int order = shape.order;
    const auto tap = [](const bernstein::Term& term, double sign = 1) {
      return Tap<Real>{term.node, static_cast<Real>(sign * term.weight)};
    };
    for (int j = 0; j <= dim; ++j) {
      for (int node = 0; node < std::ssize(shifts_); ++node)
        shifts_[node][j] = bernstein::above(dim, order - 1, node, j);
      for (int node = 0; node < shape.nodes; ++node) {
        raising_[node][j] = tap(bernstein::raising(dim, order, node, j));
        lifts_[bernstein::node_of_slot(dim, order, j, node)][j] = tap(bernstein::lift(dim, order, node), -1);
        if (j > 0) parents_[node][j - 1] = bernstein::above(dim, order, node, j);
      }
      for (int b = 0; b < std::ssize(face_terms_) && j > 0; ++b)
        face_terms_[b][j - 1] = tap(bernstein::face_term(dim, order, b, j));
    }
  }

  [[nodiscard]] Stencils<Real> view() const {
    return {shifts_.data(), raising_.data(), face_terms_.data(), parents_.data(), lifts_.data()};
  }

 private:
  std::vector<Array<int, 4>> shifts_;
  std::vector<Array<int, 3>> parents_;
  std::vector<Array<Tap<Real>, 4>> raising_, lifts_;
  std::vector<Array<Tap<Real>, 3>> face_terms_;
};

template <class Real>
class SimdBackend final : public HostBackend<Real> {
 public:
  SimdBackend(const Problem& problem, const InstructionSet& instructions, int lanes)
      : HostBackend<Real>(problem, lanes),
        kernels_(kernels_for<Real>(instructions)),
        lanes_(lanes),
        microblocks_((problem.op.elements + lanes - 1) / lanes),
        stencils_(problem.shape()),
        coupling_table_(problem.op.coupling_table.begin(), problem.op.coupling_table.end()),
        material_table_(problem.op.material_table.begin(), problem.op.material_table.end()),
        gradients_(microblocks_ * lanes * problem.shape().dim * problem.shape().dim),
        links_(problem.op.links),
        couplings_(problem.op.couplings),
        materials_(problem.op.materials) {
    const Operator& op = problem.op;
    const Shape& shape = problem.shape();
    for (const int node : problem.type().matrices.face_nodes)
      face_offsets_.push_back(node * shape.fields * lanes);

    // Spare lanes copy the last element's shape and see only the zero ghost, so they stay zero.
    const std::size_t padded = microblocks_ * lanes;
    const std::size_t entries = std::size_t{1} * shape.dim * shape.dim;
    for (std::size_t e = 0; e < padded; ++e) {
      for (std::size_t i = 0; i < entries; ++i) {
        gradients_.data()[(e / lanes * entries + i) * lanes + e % lanes] =
            static_cast<Real>(op.gradients[std::min(e, op.elements - 1) * entries + i]);
      }
    }
    links_.resize(padded * shape.faces, link_to(op.elements, 0));
    couplings_.resize(padded * shape.faces);
    materials_.resize(padded);

    // A thread is worth waking for some ten microseconds of work.
    const double useful =
        std::min(static_cast<double>(problem.plain_elements() * shape.element_values()) / 3e3,
                 static_cast<double>(microblocks_));
    const int team = static_cast<int>(std::clamp<double>(useful, 1, threads()));
    for (int i = 0; i < team; ++i) scratch_.emplace_back(scratch_vectors(shape) * lanes);
    if (!problem.cubature_blocks().empty()) prepare_cubature();
  }

 private:
  using Arrays = typename HostBackend<Real>::Arrays;

  void prepare_cubature() {
    const Shape& shape = this->shape();
    const CubatureMatrices& matrices = this->problem().type().cubature;
    const std::vector<double> packed = pack_matrices(shape, matrices);
    cubature_matrices_.assign(packed.begin(), packed.end());
    nodes_above_ = nodes_above(shape);
    cubature_data_ = AlignedArray<Real>(this->batches().data_values());
    this->batches().pack_data([&](std::size_t first, std::span<const double> piece) {
      std::copy(piece.begin(), piece.end(), cubature_data_.data() + first);
    });
    int slots = 0;
    for (int kind = 0; kind < cubature_kinds; ++kind) {
      layouts_[kind] = stage_layout(shape, matrices.counts(), BlockKind(kind), true);
      slots = std::max(slots, layouts_[kind].slots);
    }
    const double useful =
        static_cast<double>(this->batches().elements.size() * this->shape().element_values()) / 1e3;
    for (int i = 0; i < static_cast<int>(std::clamp<double>(useful, 1, threads())); ++i)
      cubature_scratch_.emplace_back((slots + gathered_vectors(shape)) * lanes_);
  }

  void apply_cubature(Arrays input, Arrays base, Arrays output, Real coefficient) override {
    const Shape& shape = this->shape();

    const CubatureBatches& all = this->batches();
    on_threads(cubature_scratch_.size(), [&] {
      [[maybe_unused]] const FlushSubnormals flush;
      Real* scratch = cubature_scratch_[omp_get_thread_num()].data();
#pragma omp for schedule(guided) nowait
      for (std::size_t number = 0; number < all.batches.size(); ++number) {
        const CubatureBatch& batch = all.batches[number];
        const std::size_t memory = batch.memory * lanes_;
        kernels_.cubature(
            {shape, layouts_[static_cast<int>(batch.of.kind)],
             element_layout(shape, this->problem().type().cubature.counts(), batch.of), batch,
             cubature_matrices_.data(), nodes_above_.data(),
             this->problem().type().matrices.face_nodes.data(), &all.elements[number * lanes_],
             &all.links[number * lanes_ * shape.faces], cubature_data_.data() + batch.data * lanes_,
             input.memory + memory, base.memory + memory, output.memory + memory, input.fields, base.fields,
             output.fields, coefficient, static_cast<Real>(this->problem().pml_shift)},
            scratch);
      }
    });
  }

  void apply_operator(Arrays input, Arrays base, Arrays output, Real coefficient, std::size_t first,
                      std::size_t last) override {
    const StageData<Real> data{this->shape(),
                               stencils_.view(),
                               face_offsets_.data(),
                               gradients_.data(),
                               links_.data(),
                               couplings_.data(),
                               materials_.data(),
                               coupling_table_.data(),
                               material_table_.data(),
                               input.fields,
                               base.fields,
                               output.fields,
                               coefficient};
    const std::size_t team = scratch_.size();
    const std::size_t start = first / lanes_;
    const std::size_t count = (last + lanes_ - 1) / lanes_ - start;
    share_out(team, team, [&](std::size_t part) {
      [[maybe_unused]] const FlushSubnormals flush;
      kernels_.stage(data, start + count * part / team, start + count * (part + 1) / team,
                     scratch_[part].data());
    });
  }

  Kernels<Real> kernels_;
  std::size_t lanes_, microblocks_;
  StencilTables<Real> stencils_;
  std::vector<Real> coupling_table_, material_table_;
  AlignedArray<Real> gradients_;
  std::vector<std::uint32_t> links_, couplings_, materials_;
  std::vector<int> face_offsets_;
  std::vector<AlignedArray<Real>> scratch_, cubature_scratch_;  // one a thread
  std::vector<Real> cubature_matrices_;
  std::vector<int> nodes_above_;
  AlignedArray<Real> cubature_data_{0};
  std::array<StageLayout, cubature_kinds> layouts_{};
};

template <class Real>
std::unique_ptr<SubproblemBackend> backend_for(const Problem& problem, const InstructionSet& instructions) {
  if (problem.shape().is_hex())
    return std::make_unique<HexBackend<Real>>(problem, kernels_for<Real>(instructions).hex);
  return std::make_unique<SimdBackend<Real>>(problem, instructions,
                                             instructions.vector_bytes / problem.shape().real_bytes);
}

/// The best of several tries at the rate of `work`, which every thread calls and which gives its amount.
template <class Work>
double best_rate(const Work& work) {
  double best = 0;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Stopwatch watch;
    double amount = 0;
#pragma omp parallel reduction(+ : amount)
    amount += work();
    best = std::max(best, amount / watch.seconds());
  }
  return best;
}

template <class Real>
double peak_flops() {
  const auto spin = kernels_for<Real>(instruction_sets().front()).spin;
  return best_rate([&] {
    Real sink = 1;
    return spin(10'000'000, sink);
  });
}

}  // namespace

std::vector<InstructionSet> instruction_sets() {
  std::vector<InstructionSet> sets;
#ifdef DGWAVE_AVX
  if (__builtin_cpu_supports("avx512f")) sets.push_back({"avx512", 64});
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back({"avx2", 32});
#endif
  sets.push_back({"baseline", 16});
  return sets;
}

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "unnamed processor";
}

int threads() { return omp_get_max_threads(); }

void set_threads(int count) { omp_set_num_threads(count); }

std::unique_ptr<SubproblemBackend> make_backend(const Problem& problem, const InstructionSet& instructions) {
  return (problem.shape().precision == Precision::f32 ? backend_for<float>
                                                      : backend_for<double>)(problem, instructions);
}

Ceilings measure_ceilings(Precision precision) {
  constexpr std::size_t values = std::size_t{1} << 25;
  const AlignedArray<double> from(values);
  const AlignedArray<double> to(values);
  const double bandwidth = best_rate([&] {
    const std::size_t share = values / omp_get_num_threads();
    const std::size_t first = share * omp_get_thread_num();
    std::memcpy(to.data() + first, from.data() + first, share * sizeof(double));
    return 2.0 * sizeof(double) * static_cast<double>(share);
  });
  return {bandwidth, precision == Precision::f32 ? peak_flops<float>() : peak_flops<double>()};
}

}  // namespace dgwave::cpu
