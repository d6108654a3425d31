#include "solver/sources/loads.hpp"

#include <numeric>

#include "core/lists.hpp"
#include "mesh/surface.hpp"
#include "solver/signals/delays.hpp"
#include "solver/sources/extents.hpp"
#include "solver/sources/rate_basis.hpp"
#include "solver/space/cubature.hpp"
#include "solver/space/points.hpp"

namespace dgwave {
namespace {

PointState contrast_of(const Space& space, const Medium& own, const Medium& background, PointState state) {
  const int dim = space.mesh.dim;
  const auto shear = [](const Medium& of) { return of.has_shear() ? of.modulus(1) : 0; };
  const auto bulk = [&](const Medium& of) { return of.modulus(0) - (2 - 2.0 / dim) * shear(of); };
  const double mean =
      own.has_shear() ? std::accumulate(state.values + dim, state.values + 2 * dim, 0.0) / dim : 0;
  for (int i = 0; i < space.fields(); ++i) {
    const double even = !own.has_shear() ? state[i] : i < 2 * dim ? mean : 0;
    state[i] = !space.traits.fields[i].is_force
                   ? (background.inertia / own.inertia - 1) * state[i]
                   : (bulk(own) / bulk(background) - 1) * even +
                         (own.has_shear() ? (shear(own) / shear(background) - 1) * (state[i] - even) : 0);
  }
  return state;
}

/// Gathers loads, summing those of one signal on one element. Until the end they are integrals against the
/// basis.
class LoadBuilder {
 public:
  LoadBuilder(const Space& space, const Assembly& assembly, const std::vector<Drive>& drives,
              const Incidence& incidence, std::vector<Excitation>& excitations)
      : space_(space),
        op_(assembly.problem.op),
        ports_(assembly.ports),
        drives_(drives),
        incidence_(incidence),
        physics_(physics_of(space.model.equation, space.mesh.dim)),
        excitations_(excitations) {}

  Loads build(std::span<const Source> sources) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].extent) add_extent(sources[i], drives_[i]);
      if (sources[i].transducer) add_transducer(sources[i], drives_[i]);
      if (sources[i].has_own_rates()) add_histories(sources[i], drives_[i]);
      if (!sources[i].extent && !sources[i].transducer && !sources[i].wave && !sources[i].has_own_rates())
        add_source(sources[i], drives_[i]);
    }
    if (!incidence_.waves().empty()) add_waves();
    for (const Drive& drive : drives_) {
      if (drive.port != no_index) add_port(drive);
    }
    add_driven_walls();

    Loads loads;
    loads.signal_count = excitations_.size();
    std::optional<CellInverse> inverse;
    for (; !loads_.empty(); loads_.erase(loads_.begin())) {
      const auto [cell, signal] = loads_.begin()->first;
      if (!inverse || loads.vectors.elements.back() != cell) inverse.emplace(space_, op_, cell);
      std::vector<double> rates = inverse->rates(loads_.begin()->second, !excitations_[signal].is_rate);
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

  void add_driven_walls() {
    std::vector<std::size_t> faces;
    std::set<Index> driven;
    for_faces([&](std::size_t face) {
      const Index number = space_.assignment.wall(face);
      if (number == no_index || !space_.model.walls[number].signal) return;
      faces.push_back(face);
      driven.insert(number);
    });
    std::map<Index, Index> signals;
    for (const Index number : space_.mesh.distribution.united(driven)) {
      signals[number] = static_cast<Index>(excitations_.size());
      excitations_.push_back(
          {&*std::ranges::find(drives_, "boundaries." + space_.model.walls[number].group, &Drive::key)});
    }
    for (const std::size_t face : faces) {
      const Index number = space_.assignment.wall(face);
      add_driven_face(space_.model.walls[number], signals[number], face);
    }
  }

  /// Gives the first of the signals that make up any of the delays.
  std::pair<Index, DelayBasis> add_signals(const Drive& drive, std::vector<double> delays,
                                           const std::string& key, bool is_rate) {
    const auto first = static_cast<Index>(excitations_.size());
    const double band =
        std::clamp(drive.analysis.top_frequency, space_.resolution.frequency, 8 * space_.resolution.highest);
    DelayBasis basis(std::move(delays), band, key);
    for (const double delay : basis.delays()) excitations_.push_back({&drive, delay, is_rate});
    return {first, std::move(basis)};
  }

  /// `basis` holds the polynomials' values at a point: those of all nodes, or of the `nodes` of a face.
  void add(std::size_t cell, Index signal, std::span<const double> basis, const int* nodes,
           const PointState& forcing) {
    if (!space_.mesh.owns(cell)) return;
    const int fields = space_.fields();
    std::vector<double>& values = loads_[{static_cast<Index>(cell), signal}];
    values.resize(space_.shape(cell).element_values());
    for (int i = 0; i < std::ssize(basis); ++i) {
      for (int field = 0; field < fields; ++field)
        values[(nodes != nullptr ? nodes[i] : i) * fields + field] += basis[i] * forcing[field];
    }
  }

  void add_source(const Source& source, const Drive& drive) {
    const auto [first_signal, delays] = add_signals(drive, transformed(source.emitters, &Emitter::delay),
                                                    source.key + ".file", drive.is_rate);
    for (const Emitter& emitter : source.emitters) {
      PointState strength = scaled_strength(source, emitter.strength);
      const auto [key, what] = citation(source, emitter);
      const ElementVectors point = point_weights(space_, emitter.position, key, what, as_source(space_));
      if (point.size() == 0) continue;
      if (source.is_cardioid) {
        const Medium medium = medium_at(space_, emitter.position, key);
        for (int i = 1; i < space_.fields(); ++i) strength[i] *= medium.inertia * medium.speeds[0];
      }
      const auto [first, weights] = delays.weights_for(emitter.delay);
      for (std::size_t term = 0; term < point.size(); ++term) {
        const Index cell = point.elements[term];
        if (source.is_moment && space_.medium(cell).is_fluid()) require_isotropic(emitter, key, what);
        for (std::size_t i = 0; i < weights.size(); ++i)
          add(cell, first_signal + first + i, point.at(term), nullptr,
              (source.is_moment ? -1 : 1) * weights[i] * strength);
      }
    }
  }

  void add_histories(const Source& source, const Drive& drive) {
    const RateBasis basis(space_, drive);
    std::map<long, Index> signals;  // by the number of the delay
    for (Emitter emitter : source.emitters) {
      const auto [key, what] = citation(source, emitter);
      const ElementVectors point = point_weights(space_, emitter.position, key, what, as_source(space_));
      const auto [first, weights] = basis.weights_for(emitter);
      for (long number = first; number < first + std::ssize(weights); ++number) {
        if (signals.try_emplace(number, excitations_.size()).second)
          excitations_.push_back({&drive, basis.delay(number)});
      }
      if (point.size() == 0) continue;
      if (emitter.is_potency) emitter.strength = moment_of_potency(emitter, key, what);
      const PointState strength = scaled_strength(source, emitter.strength);
      for (std::size_t term = 0; term < point.size(); ++term) {
        if (space_.medium(point.elements[term]).is_fluid()) require_isotropic(emitter, key, what);
        for (long number = first; const double weight : weights) {
          if (weight != 0)
            add(point.elements[term], signals[number], point.at(term), nullptr, -weight * strength);
          ++number;
        }
      }
    }
  }

  /// Hooke's law, in 3D.
  [[nodiscard]] PointState moment_of_potency(const Emitter& emitter, const std::string& key,
                                             const std::string& what) const {
    const Medium medium = medium_at(space_, emitter.position, key);
    if (medium.is_fluid() || !medium.tensor.empty())
      refuse(key, "{} lies in {}, where slip has no one rigidity. Move it{}.", what,
             medium.is_fluid() ? "a fluid" : "an anisotropic solid",
             medium.is_fluid() ? " into a solid" : ", or give VS and DEN as version 2.0 of the format does");
    const double mu = medium.modulus(1), lambda = medium.modulus(0) - 2 * mu;
    PointState moment = 2 * mu * emitter.strength;
    for (int i = 3; i < 6; ++i)
      moment[i] += lambda * (emitter.strength[3] + emitter.strength[4] + emitter.strength[5]);
    return moment;
  }

  void add_extent(const Source& source, const Drive& drive) {
    const Extent& extent = source.extent.value();
    const auto signal = static_cast<Index>(excitations_.size());
    excitations_.push_back({&drive});
    const PointState strength = scaled_strength(source, extent.strength);
    if (source.has_surface())
      return add_sheet(orient_surface(space_.mesh, surface_groups(space_.mesh, source)), signal, strength);
    require_inside(source, space_.mesh, space_.locator);
    for_points_of(extent, space_, source.key, [&](const Location& at, double weight) {
      add(at.cell, signal, space_.element(at.cell).smoothed_at(at.place, as_source(space_)(at.cell)), nullptr,
          weight * strength);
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

  void add_port(const Drive& drive) {
    const auto signal = static_cast<Index>(excitations_.size());
    excitations_.push_back({&drive});
    const PortMode& port = ports_[drive.port];
    for (std::size_t i = 0; i < port.exteriors.size(); ++i) {
      const auto& [face, place, at] = port.points[i];
      add(cell_of(face), signal, space_.element(cell_of(face)).basis_at(place), nullptr,
          forcing_by(-space_.scaled(port.exteriors[i]), face, at));
    }
  }

  /// In a solid it opens the sheet, which in a fluid is to inject volume.
  void add_transducer(const Source& source, const Drive& drive) {
    require_inside(source, space_.mesh, space_.locator);
    const auto signals =
        add_signals(drive, transformed(source.transducer->elements, &Transducer::Element::delay),
                    source.key + ".file", false);
    const auto add_point = [&](const Transducer::Element& element, const Location& at,
                               const Emission& emission) {
      const PointState opening =
          physics_.flux(emission.normal, space_.state_of(emission.volume * emission.normal, false));
      const PointState strength = scaled_strength(source, opening + space_.state_of(emission.force, false));
      const std::vector<double> basis = space_.element(at.cell).basis_at(at.place);
      const auto [first, weights] = signals.second.weights_for(element.delay);
      for (std::size_t i = 0; i < weights.size(); ++i)
        add(at.cell, signals.first + first + i, basis, nullptr, weights[i] * strength);
    };
    for_points_of(*source.transducer, space_, source.key, add_point);
  }

  /// Calls `use(signal, state)` for the parts of the background at a point, scaled.
  template <class Use>
  void for_wave_signals(std::size_t cell, const Point& point, bool is_rate, const Use& use) {
    for (const auto& [drive, delay, state] : incidence_.terms_at(cell, point)) {
      if (!incidence_.is_uniform()) {
        const auto [entry, added] =
            layered_signals_.try_emplace({drive, delay, is_rate}, excitations_.size());
        if (added) excitations_.push_back({drive, delay, is_rate});
        use(entry->second, space_.scaled(state));
        continue;
      }
      const auto& [first_signal, delays] = delayed_signals_.at({drive, is_rate});
      const auto [first, weights] = delays.weights_for(delay);
      for (std::size_t i = 0; i < weights.size(); ++i)
        use(first_signal + first + i, weights[i] * space_.scaled(state));
    }
  }

  void add_waves() {
    std::vector<std::size_t> faces, weak_cells;
    std::array<std::vector<Point>, 2> points;
    for_faces([&](std::size_t face) {
      if (incidence_.missing_jump(space_, face).first == 0) return;
      faces.push_back(face);
      for (const FacePoint& point : space_.rule(cell_of(face)).points_of(face))
        points[0].push_back(point.position);
    });
    if (faces.empty() && incidence_.holds_total_field())
      refuse(incidence_.waves().front().drive->key,
             "the PML leaves no room for the wave. Enlarge the mesh, refine it, or thin the layer.");
    for (std::size_t cell = 0; cell < op_.elements; ++cell) {
      if (!incidence_.is_weak(cell)) continue;
      weak_cells.push_back(cell);
      for (std::size_t i = 0; i < space_.rule(cell).inside().size(); ++i)
        points[1].push_back(space_.rule(cell).inside().position(cell, i));
    }
    for (const IncidentWave& wave : incidence_.waves()) {
      for (const bool is_rate : {false, true}) {
        std::vector<double> delays;
        for (const Point& point : points[is_rate ? 1 : 0]) delays.push_back(wave.delay(point));
        if (!delays.empty() && !wave.layered)
          delayed_signals_.emplace(std::pair(wave.drive, is_rate),
                                   add_signals(*wave.drive, std::move(delays), wave.drive->key, is_rate));
      }
    }
    for (const std::size_t face : faces) {
      const std::pair<int, std::size_t> missing = incidence_.missing_jump(space_, face);
      const std::vector<FacePoint> on_face = space_.rule(cell_of(face)).points_of(face);
      // Across a period, the background is the same.
      for (std::size_t i = 0; i < on_face.size(); ++i) {
        for_wave_signals(
            missing.second, on_face[i].position, false, [&](Index signal, const PointState& state) {
              add_on_face(face, i, signal,
                          forcing_by(static_cast<double>(missing.first) * state, face, on_face[i]));
            });
      }
    }
    for (const std::size_t cell : weak_cells) add_contrast(cell);
  }

  /// With Q the cell's and B the background's, the scattered field's rate gains (Q^-1 B - 1) times the
  /// background's.
  void add_contrast(std::size_t cell) {
    const CellRule& rule = space_.rule(cell);
    const std::size_t nodes = space_.shape(cell).nodes;
    const PointMedia media{space_.media.is_graded(cell) ? space_.media_at_points(space_.model.materials, cell)
                                                        : std::vector{space_.medium(cell)}};
    for (int point = 0; point < static_cast<int>(rule.inside().size()); ++point) {
      if (media[point] == incidence_.medium_of(cell)) continue;
      const double volume = rule.matrices().weights[point] * rule.inside().geometry(cell, point).measure /
                            std::pow(space_.scales.length, space_.mesh.dim);
      for_wave_signals(cell, rule.inside().position(cell, point), true,
                       [&](Index signal, const PointState& state) {
                         const PointState rate =
                             volume * contrast_of(space_, media[point], incidence_.medium_of(cell), state);
                         if (space_.shape(cell).is_hex())
                           return add(cell, signal, std::array{1.0}, &point, rate);
                         add(cell, signal, {&rule.matrices().values[point * nodes], nodes}, nullptr, rate);
                       });
    }
  }

  /// A force's row of Q q_t has the unit of a flow over a length, and the other way round.
  [[nodiscard]] PointState scaled_strength(const Source& source, PointState strength) const {
    for (int i = 0; i < space_.fields(); ++i) {
      const Field& field = space_.traits.fields[i];
      const double unit = source.is_moment
                              ? space_.scales.of(field)
                              : (field.is_force ? 1 : space_.scales.impedance()) / space_.scales.length;
      strength[i] /= unit * std::pow(space_.scales.length, space_.mesh.dim);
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
                         physics_.upwind(coupling, normalised(point.normal), jump));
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
  const std::vector<PortMode>& ports_;
  const std::vector<Drive>& drives_;
  const Incidence& incidence_;
  PointPhysics physics_;
  std::vector<Excitation>& excitations_;
  std::map<std::pair<Index, Index>, std::vector<double>> loads_;
  // The plane waves' signals, by their drive and whether they are rates.
  std::map<std::pair<const Drive*, bool>, std::pair<Index, DelayBasis>> delayed_signals_;
  std::map<std::tuple<const Drive*, double, bool>, Index> layered_signals_;
};

}  // namespace

Loads make_loads(const Space& space, const Assembly& assembly, std::span<const Source> sources,
                 const std::vector<Drive>& drives, const Incidence& incidence,
                 std::vector<Excitation>& excitations) {
  return LoadBuilder(space, assembly, drives, incidence, excitations).build(sources);
}

}  // namespace dgwave
