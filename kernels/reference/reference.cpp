// The strong form of DG, with dense matrices (Hesthaven and Warburton, Nodal Discontinuous Galerkin Methods):
//
//     -Q q_t = sum_r A(g_r) D_r q + sum_f |g_f| lift_f A(n_f) (q* - q),      n_f = -g_f / |g_f|,
//
// where g_f is the gradient of barycentric coordinate f.
#include "kernels/reference/reference.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/hex/elements.hpp"
#include "kernels/host/host_backend.hpp"
#include "kernels/physics/equations.hpp"
#include "kernels/reference/element_rates.hpp"

namespace dgwave {
namespace {

/// -Q q_t at the nodes of one element.
template <class Physics, class Real>
auto divergence(const Problem& problem, const Real* input, std::size_t element) {
  const Operator& op = problem.op;
  constexpr int dim = Physics::dim;
  using State = Array<double, Physics::fields>;
  const std::size_t nodes = problem.shape().nodes;
  const std::size_t face_nodes = problem.shape().face_nodes;
  const ElementMatrices& matrices = problem.type().matrices;
  const auto q = [&](std::size_t e, std::size_t node) {
    State state{};
    for (int i = 0; i < Physics::fields; ++i) state[i] = input[(e * nodes + node) * Physics::fields + i];
    return state;
  };
  const auto gradients = table_row<Matrix<double, dim>>(op.gradients, element);

  std::vector<State> total(nodes);
  for (int r = 0; r < dim; ++r) {
    for (std::size_t j = 0; j < nodes; ++j) {
      const State flux = Physics::flux(gradients[r], q(element, j));
      for (std::size_t i = 0; i < nodes; ++i) {
        total[i] = total[i] + matrices.derivative[(r * nodes + i) * nodes + j] * flux;
      }
    }
  }

  for (int face = 0; face <= dim; ++face) {
    Array<double, dim> outward{};
    for (int r = 0; r < dim; ++r) {
      if (face == 0) outward = outward + gradients[r];
      if (face == r + 1) outward = -gradients[r];
    }
    const double length = std::sqrt(dot(outward, outward));
    const Array<double, dim> normal = (1 / length) * outward;
    const std::uint32_t link = op.links[element * (dim + 1) + face];
    const auto coupling = table_row<Array<Coupling<double>, Physics::waves>>(
        op.coupling_table, op.couplings[element * (dim + 1) + face]);
    for (std::size_t j = 0; j < face_nodes; ++j) {
      const State jump = q(element, matrices.face_nodes[face * face_nodes + j]) -
                         q(cell_of(link), matrices.face_nodes[face_of(link) * face_nodes + j]);
      const State flux = Physics::flux(normal, Physics::upwind(coupling, normal, jump));
      for (std::size_t i = 0; i < nodes; ++i) {
        total[i] = total[i] + length * matrices.lift[(face * nodes + i) * face_nodes + j] * flux;
      }
    }
  }
  return total;
}

template <class Real>
class ReferenceBackend final : public HostBackend<Real> {
 public:
  explicit ReferenceBackend(const Problem& problem) : HostBackend<Real>(problem, 1) {}

 private:
  using Arrays = typename HostBackend<Real>::Arrays;

  void apply_operator(Arrays input, Arrays base, Arrays output, Real coefficient, std::size_t first,
                      std::size_t last) override {
    if (this->shape().is_hex())
      return apply_blocks(this->problem().blocks, input, base, output, coefficient, first, last);
    apply_plain(input.fields, base.fields, output.fields, coefficient, first, last);
  }

  void apply_cubature(Arrays input, Arrays base, Arrays output, Real coefficient) override {
    apply_blocks(this->problem().cubature_blocks(), input, base, output, coefficient, 0, SIZE_MAX);
  }

  void apply_plain(const Real* input, const Real* base, Real* output, Real coefficient, std::size_t first,
                   std::size_t last) const {
    const Problem& problem = this->problem();
    with_physics(problem.shape().equation, problem.shape().dim, [&]<class Physics>(Physics) {
      std::size_t at = first * problem.shape().element_values();
      for (std::size_t element = first; element < last; ++element) {
        const auto material = own_material<Physics>(problem, element);
        for (const auto& total : divergence<Physics>(problem, input, element)) {
          Array<double, Physics::fields> q{};
          std::copy_n(input + at, Physics::fields, q.values);
          const auto response = material.respond(total) + material.loss(q);
          for (int field = 0; field < Physics::fields; ++field, ++at) {
            output[at] = static_cast<Real>(base[at] - coefficient * response[field]);
          }
        }
      }
    });
  }

  /// To those of their elements that lie in [first, last).
  void apply_blocks(std::span<const Block> blocks, Arrays input, Arrays base, Arrays output, Real coefficient,
                    std::size_t first, std::size_t last) const {
    const Problem& problem = this->problem();
    const std::size_t size = problem.shape().element_values();
    const auto state = [&](std::size_t element, std::size_t at) { return input.fields[element * size + at]; };
    std::size_t at = 0;
    for (const Block& block : blocks) {
      const std::size_t count =
          block.is_hex() ? hex_layout(problem.shape(), block.hex).memory : problem.layout_of(block).memory;
      for (std::size_t member = 0; member < block.elements.size(); ++member) {
        if (block.elements[member] < first || block.elements[member] >= last) {
          at += count;
          continue;
        }
        const ElementRates rates = (block.is_hex() ? hex_rates : cubature_rates)(
            problem, block, member, state, std::vector<double>(input.memory + at, input.memory + at + count));
        for (std::size_t i = 0, to = block.elements[member] * size; i < size; ++i, ++to)
          output.fields[to] = static_cast<Real>(base.fields[to] + coefficient * rates.fields[i]);
        for (std::size_t i = 0; i < count; ++i, ++at)
          output.memory[at] = static_cast<Real>(base.memory[at] + coefficient * rates.memory[i]);
      }
    }
  }
};

}  // namespace

std::unique_ptr<SubproblemBackend> make_reference_backend(const Problem& problem, Precision storage) {
  if (storage == Precision::f32) return std::make_unique<ReferenceBackend<float>>(problem);
  return std::make_unique<ReferenceBackend<double>>(problem);
}

}  // namespace dgwave
