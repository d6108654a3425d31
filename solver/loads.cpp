#include "solver/loads.hpp"

#include <numeric>

#include "solver/advice.hpp"
#include "solver/delays.hpp"

namespace dgwave {
namespace {

struct Share {
  Location location;
  double weight;
};

std::vector<Location> locate_inside(const Mesh& mesh, const Locator& locator, const Point& point,
                                    const std::string& key, const std::string& what) {
  std::vector<Location> touching = locator.locate(point);
  if (touching.empty()) {
    refuse(key,
           "{} at {} lies {:.3g} m outside the mesh, whose bounding box is {} to {}. Positions are in "
           "metres, after `mesh.scale`.",
           what, format_point(point, mesh.dim), locator.distance_to_boundary(point),
           format_point(mesh.bounds.min, mesh.dim), format_point(mesh.bounds.max, mesh.dim));
  }
  return touching;
}

/// The key and the name under which messages cite one point of a source.
std::pair<std::string, std::string> citation(const Source& source, const Emitter& emitter) {
  if (emitter.line == 0) return {source.key + ".position", "the source"};
  return {source.key + ".file", fmt::format("the source on line {}", emitter.line)};
}

/// The cells that share a point, with weights that sum to one. A point on a face, edge or vertex is shared by
/// measure, which keeps a symmetric case symmetric, but never across a wall or into a higher-numbered region.
std::vector<Share> place(const Discretisation& d, const Point& point, const std::string& key,
                         const std::string& what) {
  const Mesh& mesh = d.mesh;
  std::vector<Location> touching = locate_inside(mesh, d.locator, point, key, what);
  const auto region = [&](const Location& at) { return d.assignment.region(at.cell); };
  std::stable_sort(touching.begin(), touching.end(),
                   [&](const auto& a, const auto& b) { return region(a) < region(b); });

  std::vector<Share> shares{{touching.front(), 0}};
  touching.erase(touching.begin());
  double total = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Location from = shares[i].location;
    total += shares[i].weight = d.problem.op.measures[from.cell];
    for (int face = 0; face <= mesh.dim; ++face) {
      const std::size_t beyond = d.problem.op.links[from.cell * (mesh.dim + 1) + face] / 4;
      const auto next = std::find_if(touching.begin(), touching.end(),
                                     [&](const Location& at) { return at.cell == beyond; });
      if (next == touching.end() || region(*next) != region(from)) continue;
      shares.push_back({*next, 0});
      touching.erase(next);
    }
  }
  for (Share& share : shares) share.weight /= total;
  return shares;
}

/// Gathers loads, summing those of one signal on one element.
template <class Physics>
class LoadBuilder {
  using State = Array<double, Physics::fields>;
  static constexpr int dim = Physics::dim;

 public:
  LoadBuilder(const Discretisation& d, std::vector<Excitation>& excitations)
      : d_(d), op_(d.problem.op), excitations_(excitations) {}

  Loads build() {
    for (const Source& source : d_.model.sources) add_source(source);
    std::map<Index, Index> signal_of_wall;
    for (std::size_t cell = 0; cell < op_.elements; ++cell) {
      for (int face = 0; face <= dim; ++face) {
        const Index number = d_.assignment.wall(4 * cell + face);
        if (number == no_index) continue;
        const Wall& wall = d_.model.walls[number];
        if (!wall.signal) continue;
        if (!signal_of_wall.contains(number))
          signal_of_wall[number] = add_signal(*wall.signal, "boundaries." + wall.group);
        add_driven_face(wall, signal_of_wall[number], cell, face);
      }
    }

    Loads loads;
    loads.signal_count = excitations_.size();
    for (const auto& [where, values] : loads_) {
      loads.elements.push_back(where.first);
      loads.signals.push_back(where.second);
      loads.values.insert(loads.values.end(), values.begin(), values.end());
    }
    return loads;
  }

 private:
  Index add_signal(const Signal& signal, const std::string& key) {
    excitations_.push_back(
        {key, &signal, survey(signal, d_.schedule.end, d_.schedule.steps, key + ".signal")});
    return static_cast<Index>(excitations_.size() - 1);
  }

  [[nodiscard]] State respond(std::size_t cell, const State& forcing) const {
    return Physics::respond(
        table_row<Array<double, Physics::coefficients>>(op_.material_table, op_.materials[cell]), forcing);
  }

  /// Adds profile(node) x rate.
  void add(std::size_t cell, Index signal, const std::vector<double>& profile, const State& rate) {
    const State scaled = excitations_[signal].unit() * rate;
    std::vector<double>& values = loads_[{static_cast<Index>(cell), signal}];
    values.resize(op_.element_values());
    for (std::size_t node = 0; node < profile.size(); ++node) {
      for (int field = 0; field < Physics::fields; ++field)
        values[node * Physics::fields + field] += profile[node] * scaled[field];
    }
  }

  void add_source(const Source& source) {
    const Index first_signal = add_signal(source.signal, source.key);
    Excitation model = excitations_.back();
    model.is_rate = source.is_moment;
    excitations_.pop_back();
    const bool many = source.emitters.size() > 1;
    const DelayBasis delays(source.emitters,
                            many ? std::max(model.survey.top_frequency, resolution_of(d_).frequency) : 1,
                            source.key);
    for (const double delay : delays.delays()) excitations_.emplace_back(model).delay = delay;

    for (const Emitter& emitter : source.emitters) {
      State strength = scaled_strength(source, emitter);
      if (source.is_cardioid) {
        const Medium& medium = d_.medium(cell_holding(d_, emitter.position, citation(source, emitter).first));
        for (int i = 1; i < Physics::fields; ++i) strength[i] *= medium.inertia * medium.speeds[0];
      }
      const auto [first, weights] = delays.weights_for(emitter.delay);
      const auto [key, what] = citation(source, emitter);
      for (const auto& [at, share] : place(d_, emitter.position, key, what)) {
        if (source.is_moment && d_.medium(at.cell).is_fluid()) require_isotropic(emitter, key, what);
        const std::vector<double> profile = d_.element.solve_mass(d_.element.basis_at(at.weights));
        const State rate =
            share / op_.measures[at.cell] * (source.is_moment ? -strength : respond(at.cell, strength));
        for (std::size_t i = 0; i < weights.size(); ++i)
          add(at.cell, first_signal + first + i, profile, weights[i] * rate);
      }
    }
  }

  /// A force's row of Q q_t has the unit of a flow over a length, and the other way round.
  [[nodiscard]] State scaled_strength(const Source& source, const Emitter& emitter) const {
    State strength{};
    for (int i = 0; i < Physics::fields; ++i) {
      const Field& field = d_.traits.fields[i];
      const double unit = source.is_moment ? d_.scales.of(field)
                                           : (field.is_force ? 1 : d_.scales.impedance()) / d_.scales.length;
      strength[i] = emitter.strength[i] / (unit * std::pow(d_.scales.length, dim));
    }
    return strength;
  }

  static void require_isotropic(const Emitter& emitter, const std::string& key, const std::string& what) {
    for (int i = dim; i < Physics::fields; ++i) {
      if (emitter.strength[i] == (i < 2 * dim ? emitter.strength[dim] : 0)) continue;
      refuse(key,
             "{} lies in a fluid, which bears no shear. Move it into a solid, or make it an explosion: equal "
             "normal components alone.",
             what);
    }
  }

  /// The upwind flux is linear, so the part that the prescribed exterior state drives is a load.
  void add_driven_face(const Wall& wall, Index signal, std::size_t cell, int face) {
    const Point gradient = gradient_of(op_, cell, face);
    Array<double, dim> normal{};
    for (int axis = 0; axis < dim; ++axis) normal[axis] = -gradient[axis] / norm(gradient);
    State exterior{};
    for (int i = 0; i < Physics::fields; ++i) {
      const Field& field = d_.traits.fields[i];
      if (field.is_force != (wall.exterior == Exterior::no_force)) continue;
      exterior[i] = wall.amplitude / d_.scales.of(field) * (field.is_force ? 1 : -normal[field.component]);
    }
    const auto coupling = table_row<Array<Coupling<double>, Physics::waves>>(
        op_.coupling_table, op_.couplings[cell * (dim + 1) + face]);

    const std::size_t face_nodes = op_.shape.face_nodes;
    std::vector<double> profile(op_.shape.nodes);
    for (std::size_t node = 0; node < profile.size(); ++node) {
      const double* row = &op_.matrices.lift[(face * profile.size() + node) * face_nodes];
      profile[node] = std::accumulate(row, row + face_nodes, 0.0);
    }
    add(cell, signal, profile,
        respond(cell, norm(gradient) * Physics::flux(normal, Physics::upwind(coupling, normal, exterior))));
  }

  const Discretisation& d_;
  const Operator& op_;
  std::vector<Excitation>& excitations_;
  std::map<std::pair<Index, Index>, std::vector<double>> loads_;
};

}  // namespace

Loads make_loads(const Discretisation& d, std::vector<Excitation>& excitations) {
  return with_physics(d.model.equation, d.mesh.dim,
                      [&]<class Physics>(Physics) { return LoadBuilder<Physics>(d, excitations).build(); });
}

void require_points_inside(const Model& model, const Mesh& mesh, const Locator& locator) {
  for (const Source& source : model.sources) {
    for (const Emitter& emitter : source.emitters) {
      const auto [key, what] = citation(source, emitter);
      locate_inside(mesh, locator, emitter.position, key, what);
    }
  }
  for (const Receiver& receiver : model.receivers)
    locate_inside(mesh, locator, receiver.position, receiver.key, "receiver '" + receiver.name + "'");
}

std::size_t cell_holding(const Discretisation& d, const Point& point, const std::string& key) {
  const std::vector<Location> touching = locate_inside(d.mesh, d.locator, point, key, "the point");
  const auto region = [&](const Location& at) { return d.assignment.region(at.cell); };
  return std::min_element(touching.begin(), touching.end(),
                          [&](const auto& a, const auto& b) { return region(a) < region(b); })
      ->cell;
}

Probes make_probes(const Discretisation& d) {
  Probes probes;
  for (const Receiver& receiver : d.model.receivers) {
    for (const auto& [at, weight] :
         place(d, receiver.position, receiver.key, "receiver '" + receiver.name + "'")) {
      probes.elements.push_back(static_cast<Index>(at.cell));
      for (const double value : d.element.basis_at(at.weights)) probes.weights.push_back(weight * value);
    }
    probes.starts.push_back(static_cast<Index>(probes.elements.size()));
  }
  return probes;
}

}  // namespace dgwave
