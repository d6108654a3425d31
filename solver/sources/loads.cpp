#include "solver/sources/loads.hpp"

#include "mesh/surface.hpp"
#include "solver/signals/delays.hpp"
#include "solver/sources/extents.hpp"
#include "solver/space/cubature.hpp"
#include "solver/space/points.hpp"

namespace dgwave {
namespace {

/// Gathers loads, summing those of one signal on one element. Until the end they are integrals against the
/// basis.
class LoadBuilder {
 public:
  LoadBuilder(const Space& space, const Operator& op, const std::vector<Drive>& drives,
              const Incidence& incidence, std::vector<Excitation>& excitations)
      : space_(space),
        op_(op),
        drives_(drives),
        incidence_(incidence),
        physics_(physics_of(space.model.equation, space.mesh.dim)),
        excitations_(excitations) {}

  Loads build() {
    const std::vector<Source>& sources = space_.model.sources;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].extent) add_extent(sources[i], drives_[i]);
      if (!sources[i].extent && !sources[i].wave) add_source(sources[i], drives_[i]);
    }
    for (const IncidentWave& wave : incidence_.waves()) add_wave(wave);
    std::map<Index, Index> signal_of_wall;
    for_faces([&](std::size_t face) {
      const Index number = space_.assignment.wall(face);
      if (number == no_index) return;
      const Wall& wall = space_.model.walls[number];
      if (!wall.signal) return;
      if (signal_of_wall.try_emplace(number, excitations_.size()).second)
        excitations_.push_back({&*std::ranges::find(drives_, "boundaries." + wall.group, &Drive::key)});
      add_driven_face(wall, signal_of_wall[number], face);
    });

    Loads loads;
    loads.signal_count = excitations_.size();
    std::optional<CellInverse> inverse;
    for (; !loads_.empty(); loads_.erase(loads_.begin())) {
      const auto [cell, signal] = loads_.begin()->first;
      if (!inverse || loads.vectors.elements.back() != cell) inverse.emplace(space_, op_, cell);
      std::vector<double> rates =
          inverse->rates(loads_.begin()->second, !excitations_[signal].drive->is_rate);
      for (double& rate : rates) rate *= excitations_[signal].unit() / op_.measures[cell];
      loads.vectors.append(cell, rates);
      loads.signals.push_back(signal);
    }
    return loads;
  }

 private:
  template <class Visit>
  void for_faces(const Visit& visit) const {
    for (std::size_t cell = 0; cell < op_.elements; ++cell) {
      for (const Index face : space_.mesh.faces_of(cell)) visit(face);
    }
  }

  /// Gives the first of the signals that make up any of the delays.
  std::pair<Index, DelayBasis> add_signals(const Drive& drive, std::vector<double> delays,
                                           const std::string& key) {
    const auto first = static_cast<Index>(excitations_.size());
    const double band =
        std::clamp(drive.analysis.top_frequency, space_.resolution.frequency, 8 * space_.resolution.highest);
    DelayBasis basis(std::move(delays), band, key);
    for (const double delay : basis.delays()) excitations_.push_back({&drive, delay});
    return {first, std::move(basis)};
  }

  /// `basis` holds the polynomials' values at a point: those of all nodes, or of the `nodes` of a face.
  void add(std::size_t cell, Index signal, std::span<const double> basis, const int* nodes,
           const PointState& forcing) {
    const int fields = space_.fields();
    std::vector<double>& values = loads_[{static_cast<Index>(cell), signal}];
    values.resize(space_.shape(cell).element_values());
    for (int i = 0; i < std::ssize(basis); ++i) {
      for (int field = 0; field < fields; ++field)
        values[(nodes != nullptr ? nodes[i] : i) * fields + field] += basis[i] * forcing[field];
    }
  }

  void add_source(const Source& source, const Drive& drive) {
    std::vector<double> all_delays;
    all_delays.reserve(source.emitters.size());
    for (const Emitter& emitter : source.emitters) all_delays.push_back(emitter.delay);
    const auto [first_signal, delays] = add_signals(drive, std::move(all_delays), source.key + ".file");
    for (const Emitter& emitter : source.emitters) {
      PointState strength = scaled_strength(source, emitter);
      const auto [key, what] = citation(source, emitter);
      if (source.is_cardioid) {
        const Medium medium = medium_at(space_, emitter.position, key);
        for (int i = 1; i < space_.fields(); ++i) strength[i] *= medium.inertia * medium.speeds[0];
      }
      const auto [first, weights] = delays.weights_for(emitter.delay);
      const ElementVectors point = point_weights(space_, emitter.position, key, what, PointRole::source);
      for (std::size_t term = 0; term < point.size(); ++term) {
        const Index cell = point.elements[term];
        if (source.is_moment && space_.medium(cell).is_fluid()) require_isotropic(emitter, key, what);
        for (std::size_t i = 0; i < weights.size(); ++i)
          add(cell, first_signal + first + i, point.at(term), nullptr,
              (source.is_moment ? -1 : 1) * weights[i] * strength);
      }
    }
  }

  void add_extent(const Source& source, const Drive& drive) {
    const Extent& extent = source.extent.value();
    const auto signal = static_cast<Index>(excitations_.size());
    excitations_.push_back({&drive});
    const PointState strength = scaled_strength(source, {{}, 0, extent.strength});
    if (source.has_surface())
      return add_sheet(orient_surface(space_.mesh, surface_groups(space_.mesh, source)), signal, strength);
    require_inside(source, space_.mesh, space_.locator);
    for_points_of(extent, space_, source.key, [&](const Location& at, double weight) {
      add(at.cell, signal, space_.element(at.cell).source_at(at.place), nullptr, weight * strength);
    });
  }

  /// Between two cells the fields jump across it, and the flux must expect that, or it would smear the jump.
  void add_sheet(const Surface& surface, Index signal, const PointState& strength) {
    const double unit_area = std::pow(space_.scales.length, space_.mesh.dim - 1);
    for (const auto& [behind, ahead, behind_share, ahead_share] : surface.faces) {
      const double sides = behind == no_index || ahead == no_index ? 1 : 2;
      for (const auto& [face, share] : {std::pair(behind, behind_share), {ahead, ahead_share}}) {
        if (face == no_index) continue;
        const std::vector<FacePoint> points = space_.rule(cell_of(face)).points_of(face);
        for (std::size_t i = 0; i < points.size(); ++i) {
          const double area = norm(points[i].normal);
          PointState smooth = strength, forcing{};
          if (sides == 2 && space_.assignment.wall(face) == no_index) {
            const Point normal = 1 / area * points[i].normal;
            const PointState jump = physics_.flux(normal, strength);
            forcing = forcing_by(unit_area * jump, face, points[i]);
            smooth = strength - physics_.flux(normal, jump);
          }
          add_on_face(face, i, signal, share * (forcing + area / sides * smooth));
        }
      }
    }
  }

  void add_wave(const IncidentWave& wave) {
    std::vector<std::size_t> faces;
    std::vector<double> all_delays;
    for_faces([&](std::size_t face) {
      if (incidence_.missing_jump(space_, face) == 0) return;
      faces.push_back(face);
      for (const FacePoint& point : space_.rule(cell_of(face)).points_of(face))
        all_delays.push_back(wave.delay(point.position));
    });
    if (faces.empty())
      refuse(wave.drive->key,
             "the PML leaves no room for the wave. Enlarge the mesh, refine it, or thin the layer.");
    const auto signals = add_signals(*wave.drive, std::move(all_delays), wave.drive->key);
    PointState state{};
    for (int i = 0; i < space_.fields(); ++i)
      state[i] = wave.state[i] / space_.scales.of(space_.traits.fields[i]);
    for (const std::size_t face : faces) {
      const std::vector<FacePoint> points = space_.rule(cell_of(face)).points_of(face);
      const PointState jump = static_cast<double>(incidence_.missing_jump(space_, face)) * state;
      for (std::size_t i = 0; i < points.size(); ++i) {
        const auto [first, weights] = signals.second.weights_for(wave.delay(points[i].position));
        const PointState forcing = forcing_by(jump, face, points[i]);
        for (std::size_t j = 0; j < weights.size(); ++j)
          add_on_face(face, i, signals.first + first + j, weights[j] * forcing);
      }
    }
  }

  /// A force's row of Q q_t has the unit of a flow over a length, and the other way round.
  [[nodiscard]] PointState scaled_strength(const Source& source, const Emitter& emitter) const {
    PointState strength{};
    for (int i = 0; i < space_.fields(); ++i) {
      const Field& field = space_.traits.fields[i];
      const double unit = source.is_moment
                              ? space_.scales.of(field)
                              : (field.is_force ? 1 : space_.scales.impedance()) / space_.scales.length;
      strength[i] = emitter.strength[i] / (unit * std::pow(space_.scales.length, space_.mesh.dim));
    }
    return strength;
  }

  void require_isotropic(const Emitter& emitter, const std::string& key, const std::string& what) const {
    const int dim = space_.mesh.dim;
    for (int i = dim; i < space_.fields(); ++i) {
      if (emitter.strength[i] == (i < 2 * dim ? emitter.strength[dim] : 0)) continue;
      refuse(key,
             "{} lies in a fluid, which bears no shear. Move it into a solid, or make it an explosion: equal "
             "normal components alone.",
             what);
    }
  }

  /// The upwind flux is linear, so what a known part of the jump across a face drives is a load.
  [[nodiscard]] PointState forcing_by(const PointState& jump, std::size_t face,
                                      const FacePoint& point) const {
    const Shape& shape = space_.shape(cell_of(face));
    const double* coupling =
        &op_.coupling_table[std::size_t{4} * shape.waves * op_.couplings[op_.place_of(face)]];
    return physics_.flux(-std::pow(space_.scales.length, 1 - shape.dim) * point.normal,
                         physics_.upwind(coupling, 1 / norm(point.normal) * point.normal, jump));
  }

  void add_on_face(std::size_t face, std::size_t point, Index signal, const PointState& forcing) {
    const std::size_t count = space_.shape(cell_of(face)).face_nodes;
    add(cell_of(face), signal, {&space_.rule(cell_of(face)).matrices().face_values[point * count], count},
        &space_.element(cell_of(face)).matrices().face_nodes[face_of(face) * count], forcing);
  }

  void add_driven_face(const Wall& wall, Index signal, std::size_t face) {
    const std::vector<FacePoint> points = space_.rule(cell_of(face)).points_of(face);
    for (std::size_t point = 0; point < points.size(); ++point) {
      const Point& normal = points[point].normal;
      PointState exterior{};
      for (int i = 0; i < space_.fields(); ++i) {
        const Field& field = space_.traits.fields[i];
        if (field.is_force != (wall.exterior == Exterior::no_force)) continue;
        exterior[i] = wall.amplitude / space_.scales.of(field) *
                      (field.is_force ? 1 : -normal[field.component] / norm(normal));
      }
      add_on_face(face, point, signal, forcing_by(-exterior, face, points[point]));
    }
  }

  const Space& space_;
  const Operator& op_;
  const std::vector<Drive>& drives_;
  const Incidence& incidence_;
  PointPhysics physics_;
  std::vector<Excitation>& excitations_;
  std::map<std::pair<Index, Index>, std::vector<double>> loads_;
};

}  // namespace

Loads make_loads(const Space& space, const Operator& op, const std::vector<Drive>& drives,
                 const Incidence& incidence, std::vector<Excitation>& excitations) {
  return LoadBuilder(space, op, drives, incidence, excitations).build();
}

}  // namespace dgwave
