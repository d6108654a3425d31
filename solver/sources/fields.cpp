#include "solver/sources/fields.hpp"

#include <numeric>

#include "solver/element/quadrature.hpp"

namespace dgwave {
namespace {

/// Calls `use(cell, values)` with an expression's values at the same points of `count` cells, on several
/// threads.
template <class Use>
void evaluate(const Mesh& mesh, std::size_t first, std::size_t count, const Expression& expression,
              const std::vector<Barycentric>& points, double time, const Use& use) {
  const CellSampler sampler(mesh, points);
  std::size_t first_bad = mesh.size() * points.size();
#pragma omp parallel reduction(min : first_bad) if (count * points.size() > 20000)
  {
    const Expression own = expression;  // NOLINT(performance-unnecessary-copy-initialization): one a thread
    std::vector<double> values(points.size());
#pragma omp for schedule(static)
    for (std::size_t cell = first; cell < first + count; ++cell) {
      for (std::size_t i = 0; i < points.size(); ++i) {
        const Point position = sampler.position(cell, i);
        values[i] = own(mesh.is_added(cell) ? mesh.bounds.nearest(position) : position, time);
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

void drop_impossible_fields(const Discretisation& d, std::size_t first, std::span<double> piece) {
  const int dim = d.mesh.dim;
  const int fields = d.shape().fields;
  for (std::size_t node = 0; node < piece.size() / fields; ++node) {
    const std::size_t cell = first + node / d.shape().nodes;
    const bool fluid = d.medium(cell).is_fluid();
    if (!fluid && !d.is_perfect(cell)) continue;
    double* q = &piece[node * fields];
    const double mean = fluid ? std::accumulate(q + dim, q + 2 * dim, 0.0) / dim : 0;
    for (int i = 0; i < fields; ++i) {
      if (d.traits.fields[i].is_force) q[i] = i < 2 * dim ? mean : 0;
    }
  }
}

void download_state(const Operator& op, Backend& backend, int state, const PieceTaker& take) {
  std::vector<double> piece;
  for (std::size_t first = 0; first < op.elements; first += piece_elements(op)) {
    piece.resize(std::min(piece_elements(op), op.elements - first) * op.element_values());
    backend.download(state, first, piece);
    take(first, piece);
  }
}

void interpolate_initial(const Discretisation& d, const PieceTaker& take) {
  if (d.model.initial.empty()) return;
  // Points move a hair into their cell, so that a field which jumps across a face gives each side its own
  // value.
  constexpr double hair = 1e-12;
  std::vector<Barycentric> points = d.element.points();
  for (Barycentric& point : points) {
    for (int i = 0; i <= d.mesh.dim; ++i) point[i] += hair * (1.0 / (d.mesh.dim + 1) - point[i]);
  }
  const ElementMap& interpolation = d.element.interpolation();
  const Operator& op = d.problem.op;
  const std::size_t fields = op.shape.fields;
  std::vector<double> piece;
  for (std::size_t first = 0; first < op.elements; first += piece_elements(op)) {
    const std::size_t count = std::min(piece_elements(op), op.elements - first);
    piece.assign(count * op.element_values(), 0);
    for (const auto& entry : d.model.initial) {
      const int field = entry.first;
      const double unit = d.scales.of(d.traits.fields[field]);
      evaluate(d.mesh, first, count, entry.second, points, 0,
               [&](std::size_t cell, const std::vector<double>& values) {
                 std::vector<double> coefficients;
                 interpolation.apply(values.data(), 1, coefficients);
                 for (std::size_t i = 0; i < values.size(); ++i)
                   piece[((cell - first) * values.size() + i) * fields + field] = coefficients[i] / unit;
               });
    }
    drop_impossible_fields(d, first, piece);
    take(first, piece);
  }
}

void interpolate_plane_waves(const Discretisation& d, const PieceTaker& take) {
  const Operator& op = d.problem.op;
  std::vector<double> piece;
  for (std::size_t first = 0; first < op.elements && !d.incidence.waves().empty();
       first += piece_elements(op)) {
    const std::size_t count = std::min(piece_elements(op), op.elements - first);
    piece.assign(count * op.element_values(), 0);
    for (std::size_t cell = first; cell < first + count; ++cell) {
      if (d.incidence.is_lit(cell))
        d.incidence.add_to(d, cell, d.schedule.start, &piece[(cell - first) * op.element_values()]);
    }
    take(first, piece);
  }
}

void download_total_field(const Discretisation& d, Backend& backend, int state, int field, double time,
                          std::vector<double>& values) {
  const Operator& op = d.problem.op;
  values.resize(op.nodes());
  backend.download_field(state, field, values);
  std::vector<double> incident;
  for (std::size_t cell = 0; cell < op.elements && !d.incidence.waves().empty(); ++cell) {
    if (!d.incidence.is_scattered(cell)) continue;
    incident.assign(op.element_values(), 0);
    d.incidence.add_to(d, cell, time, incident.data());
    for (int node = 0; node < op.shape.nodes; ++node)
      values[cell * op.shape.nodes + node] += incident[node * op.shape.fields + field];
  }
}

void require_finite_exact(const Discretisation& d) {
  for (const auto& [field, expression] : d.model.exact) {
    evaluate(d.mesh, 0, d.mesh.size(), expression, simplex_rule(d.mesh.dim, 2).points, d.model.end,
             [](std::size_t, const auto&) {});
  }
}

ErrorNorms measure_error(const Discretisation& d, Backend& backend, int state, double time) {
  const SimplexRule rule = simplex_rule(d.mesh.dim, d.model.order + 3);
  const ElementMap at_points = d.element.values_at(rule.points);
  const Operator& op = d.problem.op;
  const double unit_measure = std::pow(d.scales.length, d.mesh.dim);
  // By cell, so that the number of threads does not change a bit.
  std::vector<double> differences(op.elements);
  std::vector<double> sizes(op.elements);
  const CellSampler sampler(d.mesh, rule.points);
  download_state(op, backend, state, [&](std::size_t first, std::span<const double> held) {
    std::vector<double> piece(held.begin(), held.end());
    for (std::size_t i = 0; i < piece.size() / op.element_values(); ++i) {
      if (d.incidence.is_scattered(first + i))
        d.incidence.add_to(d, first + i, time, &piece[i * op.element_values()]);
    }
    for (const auto& entry : d.model.exact) {
      const int field = entry.first;
      const double unit = d.scales.of(d.traits.fields[field]);
      evaluate(
          d.mesh, first, piece.size() / op.element_values(), entry.second, rule.points, time,
          [&](std::size_t cell, const std::vector<double>& exact) {
            if (d.mesh.is_added(cell)) return;
            std::vector<double> found;
            at_points.apply(&piece[(cell - first) * op.element_values() + field], op.shape.fields, found);
            for (std::size_t i = 0; i < exact.size(); ++i) {
              const double weight =
                  rule.weights[i] * (d.mesh.is_curved(cell) ? sampler.geometry(cell, i).measure / unit_measure
                                                            : op.measures[cell]);
              differences[cell] += weight * std::pow(unit * found[i] - exact[i], 2);
              sizes[cell] += weight * exact[i] * exact[i];
            }
          });
    }
  });
  const auto total = [&](const std::vector<double>& squares) {
    return std::sqrt(unit_measure * std::accumulate(squares.begin(), squares.end(), 0.0));
  };
  return {total(differences), total(sizes)};
}

}  // namespace dgwave
