// Collocation at Gauss-Lobatto nodes, in a skew-symmetric form (Kopriva and Gassner, SIAM J. Sci. Comput. 36,
// 2014). With G the metric of an axis, D the derivative along it and w the weight at its ends,
//
//     -q_t = Q^-1 / J sum_axes T + loss + decay,
//
//     T = D (A(G) q) + F for the fields u,      T = A(G) D q + F for the others,      F = A(+-G) (q* - q) /
//     w,
//
// where F is only at the ends. A curl instead takes the covariant form, b D (a.q) - a D (b.q) for G = a x b.
// D sums by parts, so the energy balances on any map. Along an axis that the PML stretches at the rate r, T +
// m takes the place of T, and m_t = -shift m - r (T + m).
#include "kernels/reference/element_rates.hpp"

#include <cmath>

#include "kernels/hex/elements.hpp"
#include "kernels/physics/equations.hpp"
#include "kernels/physics/pml.hpp"

namespace dgwave {
namespace {

template <class Physics>
class PlainHexahedron {
  static constexpr int dim = Physics::dim, fields = Physics::fields;
  using State = Array<double, fields>;
  using Vector = Array<double, dim>;

 public:
  PlainHexahedron(const Problem& problem, const Block& block, std::size_t member, const StateReader& state,
                  std::span<const double> memory)
      : problem_(problem),
        shape_(problem.shape()),
        matrices_(problem.type().matrices),
        of_(block.hex),
        at_(hex_layout(shape_, of_)),
        element_(block.elements[member]),
        data_(&block.data[member * at_.data]),
        state_(state),
        memory_(memory),
        sums_(shape_.nodes) {}

  ElementRates rates() {
    rates_.memory.resize(memory_.size());
    for (int axis = 0; axis < dim; ++axis) {
      for (int line = 0; line < shape_.face_nodes; ++line) add_line(axis, line);
    }
    for (int node = 0; node < shape_.nodes; ++node) {
      const auto material = hex_material<Physics>(problem_, element_, of_, data_, node);
      const double volume = volume_at(of_, at_, data_, 1.0, node, hex_place<dim>(matrices_, node));
      State rate = material.respond((1 / volume) * sums_[node]) + material.loss(q(element_, node));
      if (of_.damped) rate = rate + decay<Physics>(data_[at_.decays + node], q(element_, node));
      for (int i = 0; i < fields; ++i) rates_.fields.push_back(-rate[i]);
    }
    return std::move(rates_);
  }

 private:
  [[nodiscard]] State q(std::size_t element, int node) const {
    State values{};
    for (int i = 0; i < fields; ++i) values[i] = state_(element, node * fields + i);
    return values;
  }

  [[nodiscard]] int node_of(int axis, int line, int i) const {
    return first_node(shape_, axis, line_index(shape_, axis, line)) + i * node_stride(shape_, axis);
  }

  [[nodiscard]] Vector stored_vector(int number, int line, int i) const {
    Vector found{};
    for (int k = 0; k < dim; ++k)
      found[k] = data_[at_.geometry + (number * dim + k) * shape_.nodes + i * shape_.face_nodes + line];
    return found;
  }

  /// Along the next axis, or the one after it.
  [[nodiscard]] Vector tangent(int axis, int which, int line, int i) const {
    if (of_.map == HexMap::curved) return stored_vector(2 * axis + which, line, i);
    return trilinear_tangent(data_ + at_.geometry, hex_place<dim>(matrices_, node_of(axis, line, i)),
                             (axis + 1 + which) % dim);
  }

  /// A brick's is over its volume. Along a stretched axis it is constant, and has no other component.
  [[nodiscard]] Vector metric(int axis, int line, int i) const {
    if (of_.stretches(axis)) i = 0;
    Vector found{};
    if (of_.map == HexMap::curved && !is_covariant(shape_)) {
      found = stored_vector(axis, line, i);
    } else if (of_.map != HexMap::brick) {
      found = metric_from(axis, tangent(axis, 0, line, i), tangent(axis, 1, line, i));
    }
    for (int k = 0; k < dim; ++k) {
      if (of_.map == HexMap::brick) found[k] = data_[at_.slopes + k];
      if (k != axis && (of_.map == HexMap::brick || of_.stretches(axis))) found[k] = 0;
    }
    return found;
  }

  [[nodiscard]] State face_term(int axis, int line, int side) const {
    const Operator& op = problem_.op;
    const std::size_t face = op.place_of(link_to(element_, 2 * axis + side));
    const FaceIndex index = line_index(shape_, axis, line);
    const int own = index.slow * (shape_.order + 1) + index.fast;
    const int beyond = matrices_.face_nodes[face_of(op.links[face]) * shape_.face_nodes +
                                            turned_node(own, op.turns[face], shape_.order)];
    const Vector outward = (side == 0 ? -1.0 : 1.0) * metric(axis, line, side * shape_.order);
    const State change = Physics::upwind(
        table_row<Array<Coupling<double>, Physics::waves>>(op.coupling_table, op.couplings[face]),
        (1 / std::sqrt(dot(outward, outward))) * outward,
        q(element_, node_of(axis, line, side * shape_.order)) - q(cell_of(op.links[face]), beyond));
    return (1 / matrices_.line_weights.front()) * Physics::flux(outward, change);
  }

  [[nodiscard]] State covariant_term(int axis, int line, int i, const std::vector<State>& values) const {
    State term{};
    if constexpr (std::is_same_v<typename Physics::Products, CurlProducts>) {
      const Vector a = tangent(axis, 0, line, i), b = tangent(axis, 1, line, i);
      for (int j = 0; j <= shape_.order; ++j) {
        const auto curl = [&](const Vector& field) {
          return dot(tangent(axis, 0, line, j), field) * b - dot(tangent(axis, 1, line, j), field) * a;
        };
        term = term + matrices_.derivative[i * (shape_.order + 1) + j] *
                          concatenate(-curl(slice<3, 3>(values[j])), curl(slice<0, 3>(values[j])));
      }
    }
    return term;
  }

  void add_line(int axis, int line) {
    const int count = shape_.order + 1;
    std::vector<State> values, fluxes;
    for (int j = 0; j < count; ++j)
      fluxes.push_back(
          Physics::flux(metric(axis, line, j), values.emplace_back(q(element_, node_of(axis, line, j)))));
    for (int i = 0; i < count; ++i) {
      State slope{}, divergence{};
      for (int j = 0; j < count; ++j) {
        slope = slope + matrices_.derivative[i * count + j] * values[j];
        divergence = divergence + matrices_.derivative[i * count + j] * fluxes[j];
      }
      State term = Physics::flux(metric(axis, line, i), slope);
      std::copy_n(&divergence[Physics::Products::first_fed], shape_.fed_fields,
                  &term[Physics::Products::first_fed]);
      if (is_covariant(shape_) && of_.map != HexMap::brick && !of_.stretches(axis))
        term = covariant_term(axis, line, i, values);
      if (i == 0 || i == count - 1) term = term + face_term(axis, line, i == 0 ? 0 : 1);
      for (int channel = 0; channel < shape_.channels && of_.stretches(axis); ++channel) {
        const FieldPair pair = field_pair<Physics>(axis, channel / 2);
        double& value = term[channel % 2 == 0 ? pair.force : pair.flow];
        const int at = (of_.stretched_before(axis) * shape_.channels + channel) * shape_.nodes +
                       i * shape_.face_nodes + line;
        value += memory_[at];
        rates_.memory[at] = -problem_.pml_shift * memory_[at] - data_[at_.rates + axis] * value;
      }
      sums_[node_of(axis, line, i)] = sums_[node_of(axis, line, i)] + term;
    }
  }

  const Problem& problem_;
  const Shape& shape_;
  const ElementMatrices& matrices_;
  HexClass of_;
  HexLayout at_;
  std::size_t element_;
  const double* data_;
  const StateReader& state_;
  std::span<const double> memory_;
  std::vector<State> sums_;
  ElementRates rates_;
};

}  // namespace

ElementRates hex_rates(const Problem& problem, const Block& block, std::size_t member,
                       const StateReader& state, std::span<const double> memory) {
  return with_physics(problem.shape().equation, problem.shape().dim, [&]<class Physics>(Physics) {
    return PlainHexahedron<Physics>(problem, block, member, state, memory).rates();
  });
}

}  // namespace dgwave
