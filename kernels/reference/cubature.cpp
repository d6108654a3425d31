// Weight-adjusted DG in a skew-symmetric form (Chan, Hewett and Warburton, SIAM J. Sci. Comput. 39, 2017). With
// P the projection by cubature, and G_f = j g_f as in layout.hpp,
//
//     -q_t = P [ Q^-1 / j (T + memories of the PML) + decay ],
//
// where T is the polynomial whose integral against each polynomial v is, for the two groups of fields,
//
//     w:    sum_r (A(G_r) D_r q, v)   + sum_f <A(-G_f) (q* - q), v>,
//     u:   -sum_r (A(G_r) q, D_r v)   + sum_f <A(-G_f) q*, v>.
//
// A straight element has constant G, for which the two forms are the same. T is the sum of a term for each axis,
// which takes that component of each G alone.
#include "kernels/reference/cubature.hpp"

#include <cmath>

#include "kernels/physics/stretching.hpp"

namespace dgwave {
namespace {

template <class Physics>
class PlainElement {
  static constexpr int dim = Physics::dim, fields = Physics::fields;
  using State = Array<double, fields>;
  using States = std::vector<State>;
  using Vector = Array<double, dim>;

 public:
  PlainElement(const Problem& problem, const CubatureGroup& group, std::size_t member,
               std::span<const double> memory)
      : op_(problem.op),
        cubature_(problem.cubature),
        matrices_(cubature_.matrices),
        of_(group.of),
        at_(cubature_.layout_of(op_.shape, group)),
        element_(group.elements[member]),
        points_(matrices_.counts().points),
        face_points_(matrices_.counts().face_points),
        data_(&group.data[member * at_.data]),
        memory_(memory) {}

  CubatureRates rates(const std::function<double(std::size_t, std::size_t)>& state) {
    rates_.memory.resize(memory_.size());
    const auto node_of = [&](std::size_t element, int node) {
      State q{};
      for (int i = 0; i < fields; ++i) q[i] = state(element, node * fields + i);
      return q;
    };
    for (int node = 0; node < op_.shape.nodes; ++node) q_.push_back(node_of(element_, node));
    for (int face = 0; face <= dim; ++face) {
      const std::uint32_t link = op_.links[element_ * (dim + 1) + face];
      States here, beyond;
      for (int i = 0; i < op_.shape.face_nodes; ++i) {
        here.push_back(q_[face_node(face, i)]);
        beyond.push_back(node_of(link / 4, face_node(static_cast<int>(link % 4), i)));
      }
      solve_face(face, times(matrices_.face_values, here), times(matrices_.face_values, beyond));
    }

    States total(points_);
    for (int axis = 0, place = 0; axis < dim; ++axis) {
      const States terms = term(axis);
      for (int point = 0; point < points_; ++point) total[point] = total[point] + terms[point];
      if ((of_.axes >> axis & 1) != 0) stretch(axis, place++, terms, total);
    }
    const States values = times(matrices_.values, q_);
    const bool uniform = of_.kind == CubatureKind::layer;
    for (int point = 0; point < points_; ++point) {
      const auto material =
          row<Physics::coefficients>(at_.materials + (uniform ? 0 : point), uniform ? 1 : points_);
      total[point] = Physics::respond(material, total[point]) +
                     decay<Physics>(of_.damped != 0 ? data_[at_.decays + point] : 0.0, values[point]);
    }
    for (const State& rate : times(matrices_.projection, total)) {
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
    return op_.matrices.face_nodes[face * op_.shape.face_nodes + i];
  }

  [[nodiscard]] Vector metric(int r, int point) const {
    return of_.kind == CubatureKind::curved ? row<dim>(at_.metrics + r * dim * points_ + point, points_)
                                            : row<dim>(at_.gradients + r * dim);
  }

  [[nodiscard]] Vector outward(int face, int point) const {
    if (of_.kind == CubatureKind::curved)
      return -row<dim>(at_.face_metrics + face * dim * face_points_ + point, face_points_);
    Vector sum{};
    for (int r = 0; r < dim; ++r) sum = sum + (face == 0 ? 1.0 : face == r + 1 ? -1.0 : 0.0) * metric(r, 0);
    return sum;
  }

  static Vector along(int axis, const Vector& vector) {
    Vector part{};
    part[axis] = vector[axis];
    return part;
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
      const Vector out = outward(face, point);
      const Vector normal = (1 / std::sqrt(dot(out, out))) * out;
      State jump = here[point] - beyond[point];
      if constexpr (Physics::has_filters) {
        if (of_.sections > 0) jump = jump - reflect(face, point, normal, jump);
      }
      traces_.push_back(here[point]);
      const double split = of_.axes == 0 ? 0 : data_[at_.splits + face];
      for (int axis = 0; axis < dim; ++axis)
        corrections_[axis].push_back(axial_upwind<Physics>(axis, split, coupling, normal, jump));
    }
  }

  State reflect(int face, int point, const Vector& normal, const State& q) {
    const double impedance = data_[at_.impedances + face];
    double reflected = 0;
    for (int number = face * of_.sections; number < (face + 1) * of_.sections; ++number) {
      const auto section = section_from(row<section_values>(at_.filters + number * section_values));
      const int first = at_.wall_memory + 2 * number * face_points_ + point;
      const Array<double, 2> memory{memory_[first], memory_[first + face_points_]};
      const Array<double, 2> rate = section.rate(memory, Physics::outgoing(impedance, normal, q));
      rates_.memory[first] = rate[0];
      rates_.memory[first + face_points_] = rate[1];
      reflected += dot(section.c, memory);
    }
    return Physics::incoming(impedance, normal, reflected);
  }

  /// At the points.
  [[nodiscard]] States term(int axis) const {
    const std::size_t square = q_.size() * q_.size();
    const States values = times(matrices_.values, q_);
    States moments(q_.size());
    for (int r = 0; r < dim; ++r) {
      const std::span<const double> derivative(&op_.matrices.derivative[r * square], square);
      States strong = times(matrices_.values, times(derivative, q_));
      States weak = values;
      for (int point = 0; point < points_; ++point) {
        const Vector weighted = matrices_.weights[point] * along(axis, metric(r, point));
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
        const Vector weighted = dim * matrices_.face_weights[point] * along(axis, outward(face, point));
        const State& correction = corrections_[axis][face * face_points_ + point];
        fluxes.push_back(joined(Physics::flux(weighted, traces_[face * face_points_ + point] + correction),
                                Physics::flux(weighted, correction)));
      }
      fluxes = times(matrices_.face_values, fluxes, true);
      for (int i = 0; i < op_.shape.face_nodes; ++i)
        moments[face_node(face, i)] = moments[face_node(face, i)] + fluxes[i];
    }
    return times(matrices_.values, times(matrices_.inverse_mass, moments));
  }

  void stretch(int axis, int place, const States& terms, States& total) {
    constexpr int channels = Physics::Products::channels;
    for (int point = 0; point < points_; ++point) {
      for (int channel = 0; channel < channels; ++channel) {
        const int field = Physics::axial_field(axis, channel);
        const int at = (place * channels + channel) * points_ + point;
        rates_.memory[at] = stretching_rate(memory_[at], terms[point][field],
                                            data_[at_.stretches + place * points_ + point], cubature_.shift);
        total[point][field] += memory_[at];
      }
    }
  }

  const Operator& op_;
  const Cubature& cubature_;
  const CubatureMatrices& matrices_;
  CubatureClass of_;
  ElementLayout at_;
  std::size_t element_;
  int points_, face_points_;
  const double* data_;
  std::span<const double> memory_;
  States q_, traces_;
  std::array<States, dim> corrections_;
  CubatureRates rates_;
};

}  // namespace

CubatureRates cubature_rates(const Problem& problem, const CubatureGroup& group, std::size_t member,
                             const std::function<double(std::size_t, std::size_t)>& state,
                             std::span<const double> memory) {
  return with_physics(problem.op.shape.equation, problem.op.shape.dim, [&]<class Physics>(Physics) {
    return PlainElement<Physics>(problem, group, member, memory).rates(state);
  });
}

}  // namespace dgwave
