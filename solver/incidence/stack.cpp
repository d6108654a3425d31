#include "solver/incidence/stack.hpp"

#include <numbers>

namespace dgwave {
namespace {

using ComplexPoint = std::array<Complex, 3>;

ComplexPoint sum_of(Complex a, const Point& one, Complex b, const Point& other) {
  return {a * one[0] + b * other[0], a * one[1] + b * other[1], a * one[2] + b * other[2]};
}

void add_multiple(ComplexState& to, Complex factor, const ComplexState& state) {
  for (int i = 0; i < max_fields; ++i) to[i] += factor * state[i];
}

/// `up` points towards where the wave comes from.
class StackSolver {
 public:
  StackSolver(const Space& space, const Point& up, const Point& lateral, double slowness, double omega)
      : space_(space),
        physics_(physics_of(space.model.equation, space.mesh.dim)),
        up_(up),
        lateral_(norm(lateral)),
        omega_(omega) {
    along_ = lateral_ > 1e-9 * slowness ? lateral
                                        : cross(std::abs(up[2]) < 0.9 ? Point{0, 0, 1} : Point{0, 1, 0}, up);
    along_ = normalised(along_);
    across_ = cross(up, along_);
  }

  /// Those that travel or decay upwards, or with a `sense` of -1 downwards.
  [[nodiscard]] std::vector<PartialWave> waves_in(const Medium& medium, double sense) const {
    std::vector<PartialWave> waves;
    const auto add = [&](int wave, bool longitudinal, bool in_plane) {
      const Complex speed = std::sqrt(medium.modulus(wave, omega_) / medium.inertia);
      // At the critical angle the two senses would be one wave.
      Complex normal = std::sqrt(1.0 / (speed * speed) * Complex(1, -1e-13) - lateral_ * lateral_);
      normal = sense * Complex(normal.real(), -std::abs(normal.imag()));
      const ComplexPoint slowness = sum_of(lateral_, along_, normal, up_);
      const ComplexPoint first = longitudinal ? sum_of(speed * lateral_, along_, speed * normal, up_)
                                 : in_plane   ? sum_of(speed * normal, along_, -speed * lateral_, up_)
                                              : sum_of(1, across_, 0, up_);
      waves.push_back({state_of(medium, slowness, first), normal, 0});
    };
    const Equation equation = space_.model.equation;
    const bool is_electric = equation == Equation::maxwell || equation == Equation::maxwell_te;
    if (!is_electric) add(0, true, true);
    if (!is_electric && !medium.has_shear()) return waves;
    if (space_.mesh.dim == 3 || equation != Equation::maxwell) add(is_electric ? 0 : 1, false, true);
    if (space_.mesh.dim == 3 || equation == Equation::maxwell) add(is_electric ? 0 : 1, false, false);
    return waves;
  }

  /// What is the same on both sides of an interface. Along a fluid, a solid slips.
  [[nodiscard]] ComplexState continuous_part(ComplexState state, bool slips) const {
    const int dim = space_.mesh.dim;
    if (slips && space_.model.equation == Equation::elastic) {
      Complex normal = 0;
      for (int axis = 0; axis < dim; ++axis) normal += up_[axis] * state[axis];
      for (int axis = 0; axis < dim; ++axis) state[axis] = normal * up_[axis];
    }
    const auto [real, imaginary] = parts_of(state);
    const PointState first = physics_.flux(up_, space_.scaled(real)),
                     second = physics_.flux(up_, space_.scaled(imaginary));
    for (int i = 0; i < max_fields; ++i) state[i] = {first[i], second[i]};
    return state;
  }

  /// What a floor keeps at zero: (1 - R) force - (1 + R) Z flow.
  [[nodiscard]] ComplexState held_part(const ComplexState& state, const Medium& medium,
                                       Complex reflection) const {
    ComplexState forces{}, flows{};
    for (int i = 0; i < space_.fields(); ++i)
      (space_.traits.fields[i].is_force ? forces : flows)[i] = state[i];
    const ComplexState by_force = continuous_part(forces, false);
    ComplexState by_flow = continuous_part(flows, medium.is_fluid());
    // A(n) takes a force to the flows' rows. This brings the flow there too.
    for (int i = 0; i < space_.fields(); ++i) by_flow[i] *= space_.unit_of(i);
    ComplexState held{};
    add_multiple(held, 1.0 - reflection, by_force);
    add_multiple(held, (1.0 + reflection) * medium.inertia * medium.speeds[0] / space_.scales.impedance(),
                 continuous_part(by_flow, false));
    return held;
  }

  /// [column][wanted]: the sums of the columns that give each.
  [[nodiscard]] fitting::ComplexRows amplitudes(const std::vector<ComplexState>& columns,
                                                const std::vector<ComplexState>& wanted) const {
    fitting::ComplexRows a(space_.fields()), b(space_.fields());
    for (int i = 0; i < space_.fields(); ++i) {
      for (const ComplexState& column : columns) a[i].push_back(column[i]);
      for (const ComplexState& each : wanted) b[i].push_back(each[i]);
    }
    return fitting::solved(a, b);
  }

 private:
  /// `first` is its E or v.
  [[nodiscard]] ComplexState state_of(const Medium& medium, const ComplexPoint& s,
                                      const ComplexPoint& first) const {
    constexpr std::array<std::array<int, 2>, 6> tensor_axes{{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}}};
    const Complex spread = s[0] * first[0] + s[1] * first[1] + s[2] * first[2],
                  modulus = medium.modulus(0, omega_);
    const Complex shear = medium.has_shear() ? medium.modulus(1, omega_) : 0;
    ComplexState state{};
    for (int i = 0; i < space_.fields(); ++i) {
      const Field& field = space_.traits.fields[i];
      const int c = field.component, next = (c + 1) % 3, last = (c + 2) % 3;
      const auto [a, b] = tensor_axes[c];
      state[i] = field.array == "p"        ? modulus * spread
                 : field.array == "H"      ? (s[next] * first[last] - s[last] * first[next]) / medium.inertia
                 : field.array == "stress" ? -(a == b ? (modulus - 2.0 * shear) * spread : 0) -
                                                 shear * (s[a] * first[b] + s[b] * first[a])
                                           : first[c];
    }
    return state;
  }

  const Space& space_;
  PointPhysics physics_;
  Point up_, along_{}, across_{};
  double lateral_, omega_;
};

/// One layer's waves. Those that go down are taken at its top, and the others at its bottom.
struct LayerWaves {
  std::vector<PartialWave> down, up;
  /// [up, then the next layer's down][down]: what a wave of one at the bottom makes there.
  fitting::ComplexRows made;
};

}  // namespace

std::optional<std::size_t> Stack::entry_of(const Point& direction) const {
  if (is_uniform() || dot(direction, normal) < 0) return 0;
  return floor == no_index ? std::optional(layers.size() - 1) : std::nullopt;
}

ComplexState StackWaves::at(std::size_t layer, const Point& point) const {
  ComplexState sum{};
  for (const PartialWave& wave : by_layer[layer]) add_multiple(sum, phase(wave, point), wave.state);
  return sum;
}

StackWaves solve_stack(const Space& space, const Stack& stack, const PointState& state, const Point& slowness,
                       double frequency) {
  const double omega = 2 * std::numbers::pi * frequency, sense = dot(slowness, stack.normal) < 0 ? 1 : -1;
  const Point up = sense * stack.normal;
  StackWaves found{omega, up, slowness - dot(slowness, up) * up, {}};
  PartialWave incident{{}, dot(slowness, up), 0};
  std::copy_n(state.values, max_fields, incident.state.begin());
  found.by_layer = {{incident}};
  if (stack.is_uniform()) return found;

  std::vector<Layer> layers = stack.layers;
  if (sense < 0) std::ranges::reverse(layers);
  for (Layer& layer : layers)
    std::tie(layer.top, layer.bottom) =
        sense < 0 ? std::pair(-layer.bottom, -layer.top) : std::pair(layer.top, layer.bottom);
  layers.front().top = 0;  // where the incident wave is given
  const StackSolver solver(space, up, found.lateral, norm(slowness), omega);
  const auto turned = [&](const PartialWave& wave, double rise) {
    return std::exp(Complex(0, -omega * rise) * wave.slowness);
  };
  std::vector<LayerWaves> all(layers.size());
  std::vector<ComplexState>
      below;  // the whole state at the top of the layer below, for each of its waves that go down
  for (std::size_t j = layers.size(); j-- > 0;) {
    const Layer& layer = layers[j];
    auto& [down, rising, made] = all[j];
    down = j == 0 ? std::vector{incident} : solver.waves_in(layer.medium, -1);
    const bool is_last = j + 1 == layers.size();
    if (!is_last || stack.floor != no_index) {
      rising = solver.waves_in(layer.medium, 1);
      const Complex reflection = is_last ? stack.reflection(frequency) : 0;
      const auto condition = [&](const ComplexState& each, double sign) {
        ComplexState part{};
        add_multiple(part, sign,
                     is_last ? solver.held_part(each, layer.medium, reflection)
                             : solver.continuous_part(
                                   each, layer.medium.is_fluid() || layers[j + 1].medium.is_fluid()));
        return part;
      };
      std::vector<ComplexState> columns, wanted;
      for (const PartialWave& wave : rising) columns.push_back(condition(wave.state, 1));
      for (const ComplexState& each : below) columns.push_back(condition(each, -1));
      for (const PartialWave& wave : down) wanted.push_back(condition(wave.state, -1));
      made = solver.amplitudes(columns, wanted);
    }
    below.clear();
    for (std::size_t k = 0; k < down.size() && j > 0; ++k) {
      below.push_back(down[k].state);
      const double thickness = layer.top - layer.bottom;
      for (std::size_t i = 0; i < rising.size(); ++i)
        add_multiple(below.back(), turned(down[k], -thickness) * made[i][k] * turned(rising[i], thickness),
                     rising[i].state);
    }
  }

  found.by_layer.assign(layers.size(), {});
  std::vector<Complex> amplitudes{1};
  for (std::size_t j = 0; j < layers.size(); ++j) {
    const auto& [down, rising, made] = all[j];
    const auto add = [&](const PartialWave& wave, Complex amplitude, double from) {
      if (layers[j].is_metal) return;
      std::vector<PartialWave>& waves = found.by_layer[sense > 0 ? j : layers.size() - 1 - j];
      add_multiple(waves.emplace_back(PartialWave{{}, wave.slowness, from}).state, amplitude, wave.state);
    };
    std::vector<Complex> next(made.size());
    for (std::size_t k = 0; k < down.size(); ++k) {
      add(down[k], amplitudes[k], layers[j].top);
      for (std::size_t i = 0; i < made.size(); ++i)
        next[i] += made[i][k] * amplitudes[k] * turned(down[k], layers[j].bottom - layers[j].top);
    }
    for (std::size_t i = 0; i < rising.size(); ++i) add(rising[i], next[i], layers[j].bottom);
    amplitudes.assign(next.begin() + std::ssize(rising), next.end());
  }
  return found;
}

}  // namespace dgwave
