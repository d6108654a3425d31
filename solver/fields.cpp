#include "solver/fields.hpp"

#include <numeric>

#include "solver/quadrature.hpp"

namespace dgwave {
namespace {

/// Calls `use(cell, values)` with an expression's values at the same points of every cell, on several
/// threads.
template <class Use>
void evaluate(const Mesh& mesh, const Expression& expression, const std::vector<Barycentric>& points,
              double time, const Use& use) {
  std::size_t first_bad = mesh.size() * points.size();
#pragma omp parallel reduction(min : first_bad) if (mesh.size() * points.size() > 20000)
  {
    const Expression own = expression;  // NOLINT(performance-unnecessary-copy-initialization): one a thread
    std::vector<double> values(points.size());
#pragma omp for schedule(static)
    for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
      for (std::size_t i = 0; i < points.size(); ++i) {
        values[i] = own(position_of(mesh, cell, points[i]), time);
        if (!std::isfinite(values[i])) first_bad = std::min(first_bad, cell * points.size() + i);
      }
      use(cell, values);
    }
  }
  if (first_bad < mesh.size() * points.size()) {
    const Point where = position_of(mesh, first_bad / points.size(), points[first_bad % points.size()]);
    refuse(expression.key(), "the expression is {} at {}. It must be finite throughout the mesh.",
           expression(where, time), format_point(where, mesh.dim));
  }
}

}  // namespace

void drop_impossible_fields(const Discretisation& d, std::vector<double>& state) {
  const int dim = d.mesh.dim;
  const int fields = d.shape().fields;
  for (std::size_t node = 0; node < d.problem.op.nodes(); ++node) {
    const std::size_t cell = node / d.shape().nodes;
    const bool fluid = d.medium(cell).is_fluid();
    if (!fluid && !d.perfect_conductors[d.assignment.material(cell)]) continue;
    double* q = &state[node * fields];
    const double mean = fluid ? std::accumulate(q + dim, q + 2 * dim, 0.0) / dim : 0;
    for (int i = 0; i < fields; ++i) {
      if (d.traits.fields[i].is_force) q[i] = i < 2 * dim ? mean : 0;
    }
  }
}

std::vector<double> interpolate_initial(const Discretisation& d) {
  if (d.model.initial.empty()) return {};
  // Points move a hair into their cell, so that a field which jumps across a face gives each side its own
  // value.
  constexpr double hair = 1e-12;
  std::vector<Barycentric> points = d.element.points();
  for (Barycentric& point : points) {
    for (double& weight : point) weight += hair * (1.0 / (d.mesh.dim + 1) - weight);
  }
  const ElementMap interpolation = d.element.interpolation();
  std::vector<double> state(d.problem.op.values());
  const std::size_t fields = d.shape().fields;
  for (const auto& entry : d.model.initial) {
    const int field = entry.first;
    const double unit = d.scales.of(d.traits.fields[field]);
    evaluate(d.mesh, entry.second, points, 0, [&](std::size_t cell, const std::vector<double>& values) {
      std::vector<double> coefficients;
      interpolation.apply(values.data(), 1, coefficients);
      for (std::size_t i = 0; i < values.size(); ++i)
        state[(cell * values.size() + i) * fields + field] = coefficients[i] / unit;
    });
  }
  drop_impossible_fields(d, state);
  return state;
}

void require_finite_exact(const Discretisation& d) {
  for (const auto& [field, expression] : d.model.exact) {
    evaluate(d.mesh, expression, simplex_rule(d.mesh.dim, 2).points, d.model.end,
             [](std::size_t, const auto&) {});
  }
}

ErrorNorms measure_error(const Discretisation& d, std::span<const double> state) {
  const SimplexRule rule = simplex_rule(d.mesh.dim, d.model.order + 3);
  const ElementMap at_points = d.element.values_at(rule.points);
  const Operator& op = d.problem.op;
  // By cell, so that the number of threads does not change a bit.
  std::vector<double> differences(op.elements);
  std::vector<double> sizes(op.elements);
  for (const auto& entry : d.model.exact) {
    const int field = entry.first;
    const double unit = d.scales.of(d.traits.fields[field]);
    evaluate(d.mesh, entry.second, rule.points, d.model.end,
             [&](std::size_t cell, const std::vector<double>& exact) {
               std::vector<double> found;
               at_points.apply(&state[cell * op.element_values() + field], op.shape.fields, found);
               for (std::size_t i = 0; i < exact.size(); ++i) {
                 const double weight = rule.weights[i] * op.measures[cell];
                 differences[cell] += weight * std::pow(unit * found[i] - exact[i], 2);
                 sizes[cell] += weight * exact[i] * exact[i];
               }
             });
  }
  const auto total = [&](const std::vector<double>& squares) {
    return std::sqrt(std::pow(d.scales.length, d.mesh.dim) *
                     std::accumulate(squares.begin(), squares.end(), 0.0));
  };
  return {total(differences), total(sizes)};
}

}  // namespace dgwave
