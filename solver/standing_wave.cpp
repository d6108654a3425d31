#include "solver/standing_wave.hpp"

#include "core/stopwatch.hpp"
#include "solver/fields.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {
namespace {

class Silence final : public Observer {
 public:
  explicit Silence(double seconds) : seconds_(seconds) {}
  void record(Recording /*recording*/) override {}
  void snapshot(double /*time*/, std::vector<double> /*state*/) override {}
  bool proceed(std::size_t /*step*/) override { return watch_.seconds() < seconds_; }

 private:
  double seconds_;
  Stopwatch watch_;
};

}  // namespace

Box unit_box(int dim, std::size_t cells) {
  return {dim, {0, 0, 0}, {1, 1, dim == 3 ? 1.0 : 0.0}, {cells, cells, cells}};
}

Model standing_wave(Equation equation, int dim, int order, Precision precision) {
  Model model;
  model.equation = equation;
  model.order = order;
  model.precision = precision;
  model.materials = {{default_group, {2, {3}}}};
  model.walls = {{default_group, "rigid", Exterior::no_flow}};
  model.end = 1 / (3 * std::sqrt(dim));  // half a period
  const std::string shape = dim == 3 ? "cos(pi*x) * cos(pi*y) * cos(pi*z)" : "cos(pi*x) * cos(pi*y)";
  model.initial.emplace(0, Expression(shape, "xyz", ""));
  model.exact.emplace(0, Expression(fmt::format("{} * cos(3*pi*sqrt({})*t)", shape, dim), "xyzt", ""));
  return model;
}

Outcome solve(const Model& model, const Mesh& mesh, const Device& device, const Tuning& tuning,
              double seconds) {
  const Discretisation d(model, mesh);
  const Prepared prepared = device.prepare(d.problem, tuning);
  Silence silence(seconds);
  TimeLoop loop(d, *prepared.backend, silence);
  loop.run();
  const ErrorNorms norms = model.exact.empty() ? ErrorNorms{0, 1} : measure_error(d, loop.state());
  return {norms.difference / norms.exact, loop.node_stages_per_second(), prepared.plan};
}

}  // namespace dgwave
