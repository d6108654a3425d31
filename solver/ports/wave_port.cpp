// A guide's modes are orthogonal: one's force times another's flow integrates to zero. So a mode's flow picks
// its own voltage out of any field on the port, and its force picks out its current. Both are taken of the
// Riemann state, which is far more accurate than an element's own trace: from the wave that meets the port,
// and the one that the port sends back.
#include <numbers>
#include <numeric>

#include "core/lagrange.hpp"
#include "solver/ports/eigenmodes.hpp"
#include "solver/ports/port_mode.hpp"
#include "solver/ports/projection.hpp"

namespace dgwave {
namespace {

/// In radians across the section. Below it, the modes are the static ones.
constexpr double least_wavenumber = 0.05;

double radians_of(double frequency) { return 2 * std::numbers::pi * frequency; }

/// The permittivity, or one over the modulus.
Complex compliance_of(const Medium& medium, double frequency) {
  return 1.0 / medium.modulus(0, radians_of(frequency));
}

class WavePort {
 public:
  WavePort(const Space& space, const Port& port, const Interval& band)
      : space_(space),
        port_(port),
        band_(band),
        section_(guide_section(space, port)),
        projection_(space, section_),
        first_(section_.media[0]) {
    mode.points = projection_.points();
  }

  [[nodiscard]] bool is_uniform() const { return section_.media.size() == 1; }

  /// One shape serves all frequencies, and the impedance has a closed form.
  void solve_uniform(std::vector<Warning>& warnings) {
    const std::vector<Eigenmode> all = modes_at({{1, 1}}, least_wavenumber);
    const auto wavenumber = [&](const Eigenmode& of) {
      const double squared = least_wavenumber * least_wavenumber - of.beta_squared;
      // The uniform mode between periodic walls has no cut-off but for rounding.
      return of.current > 0 || squared < 1e-6 ? 0 : std::sqrt(squared) / section_.width;
    };
    const auto cutoff = [&](const Eigenmode& of) {
      return band_.last * wavenumber(of) / first_.gamma(radians_of(band_.last)).imag();
    };
    const Eigenmode& own = all[port_.mode - 1];
    mode.cutoff = cutoff(own);
    if (mode.cutoff >= band_.last) refuse_cut_off(fmt::format(", up to {:.5g} Hz", mode.cutoff));
    const bool is_te = mean_product(section_, own.force, own.flow) > 0.5;
    mode.wave_impedance = [medium = first_, across = wavenumber(own), is_te](double frequency) {
      const Complex free = medium.gamma(radians_of(frequency)), s(0, radians_of(frequency));
      Complex gamma = std::sqrt(free * free + across * across);
      gamma = {gamma.real(), std::abs(gamma.imag())};
      return is_te ? s * medium.inertia / gamma : gamma / (s * compliance_of(medium, frequency));
    };
    Eigenmode shape = own;
    shape.flow = shape.force;
    const double ratio = add_shape(shape, own.current / mean_product(section_, own.force, own.flow),
                                   sign_of_mode(section_, own.force), 0);
    mode.impedance = [wave = mode.wave_impedance, ratio](double frequency) {
      return ratio * wave(frequency);
    };

    for (int other = 1; other <= std::ssize(all) && !has_earlier_port(); ++other) {
      const double from = cutoff(all[other - 1]);
      if (from >= band_.last || std::abs(from - mode.cutoff) <= 0.01 * from || is_port(other)) continue;
      warnings.push_back(
          {port_.key,
           fmt::format("above {:.5g} Hz, mode {} travels in '{}' too, and this port absorbs it only in part. "
                       "If the device excites it, add a port for it on the same surface.",
                       from, other, port_.surface)});
      break;
    }
  }

  /// At a few frequencies, following the mode down from the highest.
  void solve_layered() {
    const int count = band_.length() == 0 ? 1 : band_.length() < 0.2 * band_.last ? 3 : 7;
    std::vector<double> betas, ratios, lines;
    Eigenmode last{};
    const double unit = compliance_of(first_, band_.last).real();
    const double k_a_hertz = radians_of(1) * section_.width * std::sqrt(first_.inertia * std::abs(unit));
    for (int i = 0; i < count; ++i) {
      const double frequency =
          band_.last - band_.length() * (1 - std::cos(i * std::numbers::pi / std::max(1, count - 1))) / 2;
      const double k = std::max(least_wavenumber, k_a_hertz * frequency);
      std::vector<Eigenmode> all = modes_at(media_at(frequency, unit), k);
      const auto likeness = [&](const Eigenmode& each) {
        return mean_product(section_, each.force, last.force);
      };
      Eigenmode own =
          i == 0 ? all[port_.mode - 1]
                 : std::ranges::max(all, {}, [&](const Eigenmode& each) { return std::abs(likeness(each)); });
      if (i == 0 && own.beta_squared <= 0) refuse_cut_off("");
      const double sign = i == 0 ? sign_of_mode(section_, own.force) : std::copysign(1, likeness(own));
      const double power = mean_product(section_, own.force, own.flow);
      lines.push_back(add_shape(own, own.current / power, sign, frequency));
      betas.push_back(own.beta_squared / (own.current > 0 ? k * k : 1));
      ratios.push_back(1 / power);
      if (own.beta_squared <= 0) mode.cutoff = std::max(mode.cutoff, frequency);
      last = std::move(own);
      for (Point& force : last.force) force = sign * force;
    }
    const auto interpolated = [nodes = mode.frequencies](const std::vector<double>& values,
                                                         double frequency) {
      const std::vector<double> weights =
          lagrange_weights(nodes, std::clamp(frequency, nodes.back(), nodes.front()));
      return std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0);
    };
    mode.wave_impedance = [=, is_line = last.current > 0,
                           impedance = std::sqrt(first_.inertia / unit)](double frequency) {
      const double index_squared =
          interpolated(betas, frequency) / (is_line ? 1 : std::pow(k_a_hertz * frequency, 2));
      return impedance * interpolated(ratios, frequency) / std::conj(std::sqrt(Complex(index_squared)));
    };
    mode.impedance = [=, wave = mode.wave_impedance](double frequency) {
      return interpolated(lines, frequency) * wave(frequency);
    };
    while (mode.cutoff > 0 && mode.wave_impedance(mode.cutoff).real() == 0) mode.cutoff *= 1.005;
  }

  void add_terms() {
    const std::size_t count = mode.points.size(), middle = forces_.size() / 2;
    const bool is_inside = !space_.mesh.is_boundary(mode.points[0].face);
    for (std::size_t i = 0; i < count && is_inside; ++i) mode.points.push_back(point_beyond(mode.points[i]));
    PortTerm& whole = mode.terms.emplace_back();
    // The wave that is sent in has the shape and the power of the middle of the band.
    const double frequency = (std::max(band_.first, mode.cutoff) + band_.last) / 2;
    const double wave = std::abs(mode.wave_impedance(frequency)),
                 voltage = std::sqrt(2 * std::abs(mode.impedance(frequency)));
    std::vector<PointState> sent;
    for (std::size_t i = 0; i < count; ++i) {
      const auto& [face, place, at] = mode.points[i];
      const double own = impedance_at_port(space_, face);
      sent.push_back(voltage * (is_inside ? 1 + own / wave : 4 * own / (wave + own)) * forces_[middle][i]);
      mode.exteriors.push_back(0.5 *
                               (sent[i] - 1 / (own * norm(at.normal)) * physics_.flux(at.normal, sent[i])));
      whole.voltage.push_back(norm(at.normal) * flows_[middle][i]);
      whole.current.push_back(-physics_.flux(at.normal, forces_[middle][i]));
    }
    for (std::size_t sample = 0; sample < forces_.size(); ++sample) {
      std::map<Index, PortTerm> by_material;
      PortTerm source{.sample = sample};
      for (std::size_t i = 0; i < mode.points.size(); ++i) {
        const Point& normal = mode.points[i].at.normal;
        const double own = impedance_at_port(space_, mode.points[i].face), area = norm(normal);
        const PointState &force = forces_[sample][i % count], &flow = flows_[sample][i % count];
        const Index material =
            is_inside ? no_index : space_.assignment.material(cell_of(mode.points[i].face));
        PortTerm& term =
            by_material.try_emplace(material, PortTerm{.sample = sample, .material = material}).first->second;
        term.voltage.resize(i);
        term.current.resize(i);
        term.voltage.push_back(0.5 * (area * flow + own * physics_.flux(normal, flow)));
        term.current.push_back((i < count ? -0.5 : 0.5) *
                               (area / own * force + physics_.flux(normal, force)));
        if (i >= count) continue;
        source.direct[0] += area * dot(flow, sent[i]) / 2;
        source.direct[1] += area * dot(force, sent[i]) / (2 * own);
      }
      for (auto& entry : by_material) mode.terms.push_back(std::move(entry.second));
      mode.terms.push_back(source);
    }
  }

  void advise(std::vector<Warning>& warnings) const {
    constexpr double most_missed = 0.03;
    if (missed_ > most_missed && !has_earlier_port())
      warnings.push_back(
          {port_.key,
           fmt::format("the elements on '{}' cannot hold {:.0f}% of the mode's power, so its S-parameters "
                       "may err by a few "
                       "hundredths. Refine the mesh along the conductors' edges, or raise the order.",
                       port_.surface, 100 * missed_)});
  }

  PortMode mode;

 private:
  [[nodiscard]] PortPoint point_beyond(const PortPoint& point) const {
    const Mesh& mesh = space_.mesh;
    Index face = mesh.neighbours[point.face];
    // Beyond a mortar, any of its pieces may have the point.
    for (const Location& at : space_.locator.locate(point.at.position)) {
      for (const Index other : mesh.faces_of(at.cell))
        face = mesh.neighbours[other] == point.face ? other : face;
    }
    return {
        face, place_of(mesh, cell_of(face), point.at.position), {point.at.position, -1 * point.at.normal}};
  }

  [[nodiscard]] std::vector<Eigenmode> modes_at(const std::vector<GuideMedium>& media, double k) const {
    int most = port_.mode;
    for (const Port& other : space_.model.ports)
      most = std::max(most, other.surface == port_.surface ? other.mode : 0);
    std::vector<Eigenmode> all = eigenmodes(section_, space_.model.equation, space_.mesh.dim, media, k, most);
    if (std::ssize(all) < port_.mode)
      refuse(port_.key + ".mode", "'{}' has only {} modes that can be told apart.", port_.surface,
             all.size());
    return all;
  }

  [[nodiscard]] std::vector<GuideMedium> media_at(double frequency, double unit) const {
    std::vector<GuideMedium> media;
    for (const Medium& medium : section_.media) {
      const Complex compliance = compliance_of(medium, frequency);
      if (compliance.real() <= 0)
        refuse(port_.key + ".surface",
               "'{}' crosses a material whose permittivity is negative at {:.4g} Hz. Make that a `metal` "
               "wall, or move the port.",
               port_.surface, frequency);
      media.push_back({first_.inertia / medium.inertia, compliance.real() / unit});
    }
    return media;
  }

  [[nodiscard]] bool is_port(int number) const {
    return std::ranges::any_of(space_.model.ports, [&](const Port& each) {
      return each.surface == port_.surface && each.mode == number;
    });
  }
  [[nodiscard]] bool has_earlier_port() const {
    return &*std::ranges::find(space_.model.ports, port_.surface, &Port::surface) != &port_;
  }

  [[noreturn]] void refuse_cut_off(const std::string& limit) const {
    refuse(port_.key + ".mode",
           "mode {} of '{}' is below its cut-off{}, and the band ends at {:.5g} Hz. Raise the frequencies, "
           "or check "
           "`mesh.scale` and the walls around the port. A strip inside the mesh is a wall only if "
           "`boundaries` names it.",
           port_.mode, port_.surface, limit, band_.last);
  }

  /// Gives the port's impedance over the wave's. A line's `current` sets it, and else it is one.
  double add_shape(const Eigenmode& own, double current, double sign, double frequency) {
    const double size = current != 0 ? std::abs(current) / section_.area : 1 / std::sqrt(section_.area);
    const std::vector<Point> force = projection_.of(own.force), flow = projection_.of(own.flow);
    const double power = integral_of_product(projection_.points(), force, flow);
    const double held = power / (section_.area * mean_product(section_, own.force, own.flow));
    const double flow_size = std::sqrt(held) / (size * power);
    missed_ = std::max(missed_, 1 - held);
    Point along = cross({0, 0, 1}, section_.normal);
    along = std::copysign(1, std::abs(along[0]) < 0.95 * std::abs(along[1]) ? along[1] : along[0]) * along;
    const Equation equation = space_.model.equation;
    const auto state_of = [&](const Point& value) {
      if (space_.mesh.dim == 3 || equation == Equation::acoustics) return space_.state_of(sign * value, true);
      return space_.state_of(sign * value[0] * (equation == Equation::maxwell_te ? along : Point{0, 0, 1}),
                             true);
    };
    mode.frequencies.push_back(frequency);
    forces_.emplace_back();
    flows_.emplace_back();
    for (std::size_t i = 0; i < force.size(); ++i) {
      forces_.back().push_back(state_of(size / std::sqrt(held) * force[i]));
      flows_.back().push_back(state_of(flow_size * flow[i]));
    }
    return 1 / (size * size * section_.area);
  }

  const Space& space_;
  const Port& port_;
  Interval band_;
  PortSection section_;
  FaceProjection projection_;
  Medium first_;
  PointPhysics physics_ = physics_of(space_.model.equation, space_.mesh.dim);
  /// [sample][point]: the force for a voltage of one, and the flow for a current of one.
  std::vector<std::vector<PointState>> forces_, flows_;
  double missed_ = 0;  // the share of the mode's power that the faces cannot hold
};

}  // namespace

PortMode wave_port(const Space& space, const Port& port, const Interval& band,
                   std::vector<Warning>& warnings) {
  WavePort solver(space, port, band);
  solver.is_uniform() ? solver.solve_uniform(warnings) : solver.solve_layered();
  solver.add_terms();
  solver.advise(warnings);
  return std::move(solver.mode);
}

}  // namespace dgwave
