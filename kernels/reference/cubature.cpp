// Weight-adjusted DG in a skew-symmetric form (Chan, Hewett and Warburton, SIAM J. Sci. Comput. 39, 2017).
// With P the projection by cubature, and G_f = j g_f as in layout.hpp,
//
//     -q_t = P [ Q^-1 / j T + loss + decay ],
//
// where T is the polynomial whose integral against each polynomial v is, for the two groups of fields,
//
//     w:    sum_r (A(G_r) D_r q, v)   + sum_f <A(-G_f) (q* - q), v>,
//     u:   -sum_r (A(G_r) q, D_r v)   + sum_f <A(-G_f) q*, v>.
//
// A straight element has constant G, for which the two forms are the same. In the PML each of
// pml.hpp's terms has its own G, and its r takes the place of Q^-1 / j T.
#include "kernels/reference/element_rates.hpp"

#include <cmath>

#include "kernels/physics/equations.hpp"
#include "kernels/physics/pml.hpp"

namespace dgwave {
namespace {

template <class Physics>
class PlainElement {
  static constexpr int dim = Physics::dim, fields = Physics::fields;
  using State = Array<double, fields>;
  using States = std::vector<State>;
  using Vector = Array<double, dim>;

 public:
  PlainElement(const Problem& problem, const Block& block, std::size_t member, std::span<const double> memory)
      : op_(problem.op),
        type_(problem.type()),
        shift_(problem.pml_shift),
        matrices_(type_.cubature),
        of_(block.of),
        at_(problem.layout_of(block)),
        element_(block.elements[member]),
        points_(matrices_.counts().points),
        face_points_(matrices_.counts().face_points),
        data_(&block.data[member * at_.data]),
        memory_(memory) {}

  ElementRates rates(const StateReader& state) {
    rates_.memory.resize(memory_.size());
    const auto node_of = [&](std::size_t element, int node) {
      State q{};
      for (int i = 0; i < fields; ++i) q[i] = state(element, node * fields + i);
      return q;
    };
    for (int node = 0; node < type_.shape.nodes; ++node) q_.push_back(node_of(element_, node));
    for (int face = 0; face <= dim; ++face) {
      const std::uint32_t link = op_.links[element_ * (dim + 1) + face];
      States here, beyond;
      for (int i = 0; i < type_.shape.face_nodes; ++i) {
        here.push_back(q_[face_node(face, i)]);
        beyond.push_back(node_of(cell_of(link), face_node(face_of(link), i)));
      }
      solve_face(face, times(matrices_.face_values, here), times(matrices_.face_values, beyond));
    }

    States total = term(0);
    if (of_.stretches > 0) stretch(total);
    const States values = times(matrices_.values, q_);
    for (int point = 0; point < points_ && of_.damped != 0; ++point) {
      total[point] = total[point] + decay<Physics>(data_[at_.decays + point], values[point]) +
                     material_at(point).loss(values[point]);
    }
    for (const State& rate : is_pml() ? total : times(matrices_.projection, total)) {
      for (int i = 0; i < fields; ++i) rates_.fields.push_back(-rate[i]);
    }
    return std::move(rates_);
  }

 private:
  /// `matrix` is row-major, with a column for each entry of `x`; or with `transposed`, a row.
  static States times(std::span<const double> matrix, const States& x, bool transposed = false) {
    States y(matrix.size() / x.size());
    for (std::size_t i = 0; i < y.size(); ++i) {
      for (std::size_t j = 0; j < x.size(); ++j)
        y[i] = y[i] + matrix[transposed ? j * y.size() + i : i * x.size() + j] * x[j];
    }
    return y;
  }

  template <int Count>
  [[nodiscard]] Array<double, Count> row(int first, int stride = 1) const {
    Array<double, Count> values{};
    for (int i = 0; i < Count; ++i) values[i] = data_[first + i * stride];
    return values;
  }

  [[nodiscard]] int face_node(int face, int i) const {
    return type_.matrices.face_nodes[face * type_.shape.face_nodes + i];
  }

  [[nodiscard]] bool is_pml() const { return of_.kind == BlockKind::pml; }

  [[nodiscard]] MaterialRow<Physics> material_at(int site) const {
    return {data_ + at_.materials + (is_pml() ? 0 : site), type_.shape.anisotropic, is_pml() ? 1 : points_};
  }

  [[nodiscard]] Vector metric(int number, int r, int point) const {
    const TermLayout at = at_.term(number);
    return of_.kind == BlockKind::curved ? row<dim>(at.metrics + r * dim * points_ + point, points_)
                                         : row<dim>(at.gradients + r * dim);
  }

  [[nodiscard]] Vector outward(int number, int face, int point) const {
    if (of_.kind == BlockKind::curved)
      return -row<dim>(at_.term(number).face_metrics + face * dim * face_points_ + point, face_points_);
    Vector sum{};
    for (int r = 0; r < dim; ++r)
      sum = sum + (face == 0 ? 1.0 : face == r + 1 ? -1.0 : 0.0) * metric(number, r, 0);
    return sum;
  }

  static bool is_u(int field) {
    return field >= Physics::Products::first_fed &&
           field < Physics::Products::first_fed + Physics::Products::fed_fields;
  }

  /// The u of one state, with the w of another.
  static State joined(const State& u, State w) {
    for (int i = 0; i < fields; ++i) w[i] = is_u(i) ? u[i] : w[i];
    return w;
  }

  void solve_face(int face, const States& here, const States& beyond) {
    Array<Coupling<double>, Physics::waves> coupling{};
    std::memcpy(&coupling, data_ + at_.couplings + face * Physics::waves * 4, sizeof coupling);
    for (int point = 0; point < face_points_; ++point) {
      const Vector out = outward(0, face, point);
      const Vector normal = (1 / std::sqrt(dot(out, out))) * out;
      State jump = here[point] - beyond[point];
      if constexpr (Physics::has_filters) {
        if (of_.sections > 0) jump = jump - reflect(face, point, normal, jump);
      }
      traces_.push_back(here[point]);
      jumps_.push_back(jump);
      faces_.push_back({coupling, normal, data_[at_.splits + face]});
    }
  }

  State reflect(int face, int point, const Vector& normal, const State& q) {
    const double impedance = data_[at_.impedances + face];
    constexpr int forces = Physics::forces;
    const Array<double, forces> outgoing = outgoing_wave<Physics>(impedance, normal, q);
    Array<double, forces> reflected{};
    for (int number = face * of_.sections * forces; number < (face + 1) * of_.sections * forces; ++number) {
      const auto section = section_from(row<section_values>(at_.filters + number / forces * section_values));
      const int first = 2 * number * face_points_ + point;
      const Array<double, 2> memory{memory_[first], memory_[first + face_points_]};
      const Array<double, 2> rate = section.rate(memory, outgoing[number % forces]);
      rates_.memory[first] = rate[0];
      rates_.memory[first + face_points_] = rate[1];
      reflected[number % forces] += dot(section.c, memory);
    }
    return incoming_state<Physics>(impedance, normal, reflected);
  }

  /// Q^-1 / j T at the sites.
  [[nodiscard]] States term(int number) const {
    const std::size_t square = q_.size() * q_.size();
    const States values = times(matrices_.values, q_);
    States moments(q_.size());
    for (int r = 0; r < dim; ++r) {
      const std::span<const double> derivative(&type_.matrices.derivative[r * square], square);
      States strong = times(matrices_.values, times(derivative, q_));
      States weak = values;
      for (int point = 0; point < points_; ++point) {
        const Vector weighted = matrices_.weights[point] * metric(number, r, point);
        strong[point] = Physics::flux(weighted, strong[point]);
        weak[point] = Physics::flux(-weighted, weak[point]);
      }
      strong = times(matrices_.values, strong, true);
      weak = times(derivative, times(matrices_.values, weak, true), true);
      for (std::size_t i = 0; i < moments.size(); ++i) moments[i] = moments[i] + joined(weak[i], strong[i]);
    }
    for (int face = 0; face <= dim; ++face) {
      States fluxes;
      for (int point = 0; point < face_points_; ++point) {
        const int at = face * face_points_ + point;
        const State strong = faces_[at].flux(outward(number, face, point), jumps_[at]);
        const State weak = strong + Physics::flux(outward(number, face, point), traces_[at]);
        fluxes.push_back(dim * matrices_.face_weights[point] * joined(weak, strong));
      }
      fluxes = times(matrices_.face_values, fluxes, true);
      for (int i = 0; i < type_.shape.face_nodes; ++i)
        moments[face_node(face, i)] = moments[face_node(face, i)] + fluxes[i];
    }
    States found = times(matrices_.inverse_mass, moments);
    if (!is_pml()) found = times(matrices_.values, found);
    for (int site = 0; site < at_.sites; ++site) found[site] = material_at(site).respond(found[site]);
    return found;
  }

  /// From T_0 to r.
  void stretch(States& total) {
    const int size = fields * at_.sites;
    for (int k = 0; k < of_.stretches; ++k) {
      const States driving = k + 1 < at_.terms ? term(k + 1) : States(at_.sites);
      for (int i = 0; i < size; ++i) {
        const int field = i / at_.sites, site = i % at_.sites, at = at_.pml_memory + k * size + i;
        const double swelling =
            data_[at_.swellings + (of_.kind == BlockKind::curved ? k * points_ + site : k)];
        if (k == 0) total[site][field] += memory_[at];
        rates_.memory[at] = driving[site][field] - shift_ * memory_[at] - swelling * total[site][field] +
                            (k + 1 < of_.stretches ? memory_[at + size] : 0);
      }
    }
  }

  const Operator& op_;
  const ElementType& type_;
  double shift_;
  const CubatureMatrices& matrices_;
  BlockClass of_;
  ElementLayout at_;
  std::size_t element_;
  int points_, face_points_;
  const double* data_;
  std::span<const double> memory_;
  States q_, traces_, jumps_;
  std::vector<PmlFace<Physics, double>> faces_;  // [face][face point]
  ElementRates rates_;
};

}  // namespace

ElementRates cubature_rates(const Problem& problem, const Block& block, std::size_t member,
                            const StateReader& state, std::span<const double> memory) {
  return with_physics(problem.shape().equation, problem.shape().dim, [&]<class Physics>(Physics) {
    return PlainElement<Physics>(problem, block, member, memory).rates(state);
  });
}

}  // namespace dgwave
