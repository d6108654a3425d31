#include "solver/incidence/incidence.hpp"

#include "mesh/mortars.hpp"
#include "solver/space/impedance.hpp"

namespace dgwave {
namespace {

/// Each element of such a body takes a dozen loads or more, so their nodes have a limit.
constexpr double weak_contrast = 0.05, most_weak_nodes = 1e7;

bool scatters(const Space& space, const Operator& op, const PointState& given, Index face) {
  const PointPhysics physics = physics_of(space.model.equation, space.mesh.dim);
  const PointState state = space.scaled(given);
  const Point inward = gradient_of(op, cell_of(face), face_of(face));
  const Point normal = -1 / norm(inward) * inward;
  const std::size_t row = op.couplings[op.place_of(face)];
  const PointState felt =
      physics.flux(normal, physics.upwind(&op.coupling_table[4 * space.shape(0).waves * row], normal, state));
  const Index wall = space.assignment.wall(face);
  return dot(felt, felt) > 1e-6 * dot(state, state) || wall == no_index ||
         space.model.walls[wall].has_memory();
}

IncidentWave wave_in(const Space& space, const Source& source, const Medium& medium) {
  const PlaneWave& given = source.wave.value();
  if (given.is_shear && medium.is_fluid())
    refuse(source.key + ".wave",
           "the wave comes in through a fluid, which bears no shear. Use `p`, or reverse the direction.");
  Point first_corner{};
  for (int axis = 0; axis < space.mesh.dim; ++axis)
    first_corner[axis] = (given.direction[axis] < 0 ? space.mesh.bounds.max : space.mesh.bounds.min)[axis];
  const double speed = given.is_shear ? medium.speeds.back() : medium.speeds.front();
  return {nullptr,
          physics_of(space.model.equation, space.mesh.dim)
              .plane_wave(space.traits.coefficients(medium, space.mesh.dim).data(), speed, given.direction,
                          given.first_array),
          given.origin.value_or(first_corner), 1 / speed * given.direction};
}

/// The medium that a wave comes in through.
const Medium& entry_medium(const Space& space, const Stack& stack, const Source& source) {
  const Point& direction = source.wave.value().direction;
  const std::string key = source.key + ".direction";
  for (const Point& period : space.periods) {
    if (std::abs(dot(period, direction)) > 1e-9 * norm(period))
      refuse(key,
             "the mesh repeats itself every {} m, and a pulse that travels partly that way does not. Let it "
             "travel at right angles to that.",
             format_point(period, space.mesh.dim));
  }
  if (!stack.is_uniform() && std::abs(dot(direction, stack.normal)) < 1e-3)
    refuse(key,
           "the wave runs along the layers or the wall that leave the open domain, and there no plane wave "
           "can. Let it fall on them at an angle.");
  bool can_enter = false;
  for (std::size_t face = 0; face < space.mesh.neighbours.size() && !can_enter; ++face) {
    if (!space.is_open(face)) continue;
    const Point inward = straight_geometry(space.mesh, cell_of(face)).gradients[face_of(face)];
    can_enter = dot(inward, direction) > 1e-6 * norm(inward);
  }
  if (!can_enter || !stack.entry_of(direction))
    refuse(key,
           "the side that the wave comes from is closed. Put the PML or an `absorbing` boundary there, or "
           "reverse the direction.");
  const Medium& medium = stack.layers[*stack.entry_of(direction)].medium;
  if (medium.is_lossy())
    refuse(source.key,
           "the material that the wave comes in through {}, so no wave from afar would arrive. Give it a "
           "layer without loss on that side.",
           medium.damping > 0 ? "conducts" : "has a loss");
  return medium;
}

bool is_weak_beside(const Medium& own, const Medium& background, bool is_averaged) {
  const auto near = [](double a, double b) { return std::abs(a - b) <= weak_contrast * b; };
  return near(own.inertia, background.inertia) && std::ranges::equal(own.speeds, background.speeds, near) &&
         (own.tensor.empty() || is_averaged) && !own.is_lossy() && !background.is_lossy();
}

/// [cell]: whether a monitor, a port or a wall's memory must see its total field.
std::vector<bool> needing_total_field(const Space& space, const Surroundings& surroundings,
                                      bool for_monitors) {
  const Mesh& mesh = space.mesh;
  const Model& model = space.model;
  std::vector<bool> needs(mesh.size());
  const auto add_surface = [&](const std::string& name, const std::string& key) {
    for (const Index face : faces_in(mesh, surface_groups(mesh, name, key))) needs[cell_of(face)] = true;
  };
  if (for_monitors) {
    for (const std::string& name : model.flux_surfaces) add_surface(name, "output.flux.surfaces");
    for (Index cell = 0; cell < mesh.size() && model.grid && !model.grid->peaks.empty(); ++cell)
      needs[cell] = needs[cell] || cell_bounds(mesh, cell).meets(model.grid->bounds());
    if (!model.peaks.empty() && !surroundings.stack().is_uniform()) needs.assign(mesh.size(), true);
    return needs;
  }
  for (const Port& port : model.ports) add_surface(port.surface, port.key);
  for_walls_with_memory(space, [&](Index face, Index /*wall*/, Index /*material*/) {
    if (!surroundings.is_floor(face)) needs[cell_of(face)] = true;
  });
  return needs;
}

}  // namespace

Incidence::Incidence(const Space& space, const Operator& op, std::vector<Drive>& drives, bool total_field)
    : keeps_total_field_(total_field) {
  const std::vector<Source>& sources = space.model.sources;
  const auto first =
      std::ranges::find_if(sources, [](const Source& source) { return source.wave.has_value(); });
  if (first == sources.end()) return;
  surroundings_ = std::make_unique<Surroundings>(
      space, first->key, first->wave->direction, [&](Index face, const Medium& medium) {
        return std::ranges::any_of(sources, [&](const Source& source) {
          return source.wave && scatters(space, op, wave_in(space, source, medium).state, face);
        });
      });
  const Stack& stack = surroundings_->stack();
  if (total_field && !stack.is_uniform())
    refuse(first->key,
           "the checkpoint is from a release that left out what the wall or the layers reflect. Start afresh "
           "with --overwrite alone.");
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!sources[i].wave) continue;
    IncidentWave& wave =
        waves_.emplace_back(wave_in(space, sources[i], entry_medium(space, stack, sources[i])));
    wave.drive = &drives[i];
    if (stack.is_uniform()) continue;
    if (drives[i].analysis.endless) drives[i].switch_on_at_zero();
    wave.layered = std::make_shared<LayeredWave>(space, *surroundings_, drives[i], wave.state, wave.slowness,
                                                 wave.origin);
  }
  find_felt_walls(space, op);
  find_kinds(space, total_field);
  time_waves(space, drives);
}

void Incidence::find_felt_walls(const Space& space, const Operator& op) {
  const Mesh& mesh = space.mesh;
  const std::vector<StackWaves> solutions = at_frequency(space, space.resolution.frequency / 2);
  felt_.resize(mesh.neighbours.size());
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      if (space.beyond(face) != no_index || space.is_open(face) || space.is_metal(cell) ||
          surroundings_->is_floor(face))
        continue;
      const std::optional<std::size_t> layer = surroundings_->layer_of(cell);
      for (std::size_t number = 0; number < waves_.size() && layer; ++number) {
        const PointState incident = space.scaled(waves_[number].state);
        for (const PartialWave& wave : solutions[number].by_layer[*layer]) {
          for (const PointState& part : parts_of(wave.state)) {
            const bool counts = dot(space.scaled(part), space.scaled(part)) > 1e-12 * dot(incident, incident);
            if (counts && scatters(space, op, part, face)) felt_[face] = true;
          }
        }
        if (!felt_[face] || space.assignment.wall(face) == no_index || !surroundings_->runs_out(face))
          continue;
        refuse(waves_[number].drive->key,
               "the wall '{}' reflects the plane wave, and runs out of the open domain at {}. Only one flat "
               "wall of one kind may, "
               "parallel to any layers. Let this one end within the domain.",
               space.model.walls[space.assignment.wall(face)].group,
               format_point(mesh.bounds.nearest(face_centre(mesh, face)), mesh.dim));
      }
    }
  }
}

void Incidence::find_kinds(const Space& space, bool total_field) {
  const Mesh& mesh = space.mesh;
  kinds_.resize(mesh.size());
  with_materials(space.model, mesh.size(), [&](std::size_t cell, const std::vector<Material>& materials) {
    const auto is_weak_here = [&](const Medium& medium) {
      return is_weak_beside(medium, medium_of(cell), space.media.jump_in(cell) != nullptr);
    };
    kinds_[cell] = surroundings_->matches(cell) ? Kind::lit
                   : !total_field && surroundings_->layer_of(cell) && is_weak_here(space.medium(cell)) &&
                           (!space.media.is_graded(cell) ||
                            std::ranges::all_of(space.media_at_points(materials, cell), is_weak_here))
                       ? Kind::weak
                       : Kind::body;
  });
  double weak_nodes = 0;
  for (Index cell = 0; cell < mesh.size(); ++cell) weak_nodes += is_weak(cell) ? space.shape(cell).nodes : 0;
  const bool scatters_strongly = std::ranges::count(kinds_, Kind::body) + std::ranges::count(felt_, true) > 0;
  const bool is_faint = weak_nodes > 0 && !scatters_strongly;
  holds_total_field_ =
      total_field || weak_nodes > most_weak_nodes || (!surroundings_->is_layered() && scatters_strongly);
  if (holds_total_field_) {
    std::ranges::replace(kinds_, Kind::weak, Kind::body);
  } else {
    const std::vector<bool> reached =
        space.reached_from_outside([&](Index face) { return kinds_[cell_of(face)] != Kind::body; });
    for (Index cell = 0; cell < mesh.size(); ++cell)
      kinds_[cell] = reached[cell] || space.is_metal(cell) ? kinds_[cell] : Kind::body;
  }

  // The pieces of a mortar hold one kind of field, so they decide together.
  const std::vector<Index> siblings = sibling_groups(mesh);
  const auto group = [&](std::size_t cell) { return siblings.empty() ? cell : siblings[cell]; };
  const auto in_pml = [&](std::size_t cell) { return space.pml.sides_of(cell) != 0; };
  const std::vector<bool> needed = needing_total_field(space, *surroundings_, false),
                          watched = needing_total_field(space, *surroundings_, true);
  std::vector<bool> beside_pml(mesh.size()), must(mesh.size()), may(mesh.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      const Index beyond = mesh.neighbours[face];
      if (in_pml(cell) || (beyond != no_index && in_pml(cell_of(beyond)))) beside_pml[group(cell)] = true;
    }
    if (kinds_[cell] == Kind::body || needed[cell]) must[group(cell)] = true;
    if (holds_total_field_ || watched[cell]) may[group(cell)] = true;
  }
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const bool total = !in_pml(cell) && (must[group(cell)] || (may[group(cell)] && !beside_pml[group(cell)]));
    if (kinds_[cell] != Kind::body)
      kinds_[cell] = total           ? (is_weak(cell) ? Kind::body : Kind::lit)
                     : is_weak(cell) ? Kind::weak
                                     : Kind::scattered;
    if (is_scattered(cell) != is_scattered(group(cell))) {
      refuse("pml",
             "{} lies where a body or an impedance wall, a mortar and the PML meet, so a plane wave cannot "
             "enter there. Move the PML further out.",
             describe_cell(mesh, cell));
    }
  }
  if (!is_faint || (!holds_total_field_ && std::ranges::count(watched, true) == 0)) return;
  warnings_.push_back(
      {holds_total_field_                  ? "materials"
       : space.model.flux_surfaces.empty() ? "output.peak"
                                           : "output.flux",
       fmt::format("elements step the total field, since {}, and its errors may swamp what the weak bodies "
                   "scatter. {}",
                   holds_total_field_
                       ? fmt::format("the bodies of weak contrast have over {:.0e} nodes", most_weak_nodes)
                       : "this monitor needs it",
                   holds_total_field_ ? "Check the result at a higher order."
                                      : "Take that from a run without this key.")});
}

void Incidence::time_waves(const Space& space, std::vector<Drive>& drives) const {
  const Mesh& mesh = space.mesh;
  // A run must start before the waves reach a scatterer, or a memory that should hold their past.
  std::vector<bool> is_met(mesh.size());
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    is_met[cell] = kinds_[cell] == Kind::body || is_weak(cell) ||
                   (is_lit(cell) && space.fits.has_memory(space.assignment.material(cell))) ||
                   std::ranges::any_of(mesh.faces_of(cell), [&](Index face) { return felt_[face]; });
  }
  for_walls_with_memory(space, [&](Index face, Index /*wall*/, Index /*material*/) {
    if (is_lit(cell_of(face))) is_met[cell_of(face)] = true;
  });
  for (const IncidentWave& wave : waves_) {
    Drive& drive = drives[wave.drive - drives.data()];
    drive.last_delay = wave.layered ? wave.layered->last_delay()
                                    : mesh.bounds.along(wave.slowness)[1] - dot(wave.origin, wave.slowness);
    for (Index cell = 0; cell < mesh.size(); ++cell) {
      if (!is_met[cell]) continue;
      for (const Index vertex : mesh.vertices_of(cell))
        drive.least_delay =
            std::min(drive.least_delay, wave.layered ? wave.layered->first_delay(mesh.vertices[vertex])
                                                     : wave.delay(mesh.vertices[vertex]));
    }
    // The echoes of a wave that was always there are not known.
    if (drive.analysis.endless && drive.least_delay < HUGE_VAL) drive.switch_on_at_zero();
  }
}

std::pair<int, std::size_t> Incidence::missing_jump(const Space& space, std::size_t face) const {
  const std::size_t cell = cell_of(face);
  const int here = is_scattered(cell) ? 1 : 0;
  if (space.is_metal(cell)) return {0, cell};
  if (absorbs(space, face)) return {here - 1, cell};
  const std::size_t beyond = cell_of(space.beyond(face));
  if (beyond < space.mesh.size()) return {here - (is_scattered(beyond) ? 1 : 0), here == 1 ? cell : beyond};
  return {felt_[face] && space.pml.sides_of(cell) == 0 ? here : 0, cell};
}

std::vector<WaveTerm> Incidence::terms_at(std::size_t cell, const Point& point) const {
  std::vector<WaveTerm> terms;
  for (const IncidentWave& wave : waves_) {
    if (wave.layered) {
      wave.layered->append_terms(cell, point, terms);
    } else {
      terms.push_back({wave.drive, wave.delay(point), wave.state});
    }
  }
  return terms;
}

std::vector<StackWaves> Incidence::at_frequency(const Space& space, double frequency) const {
  std::vector<StackWaves> all;
  for (const IncidentWave& wave : waves_) {
    StackWaves& own =
        all.emplace_back(solve_stack(space, surroundings_->stack(), wave.state, wave.slowness, frequency));
    for (std::vector<PartialWave>& layer : own.by_layer) {
      for (PartialWave& part : layer) {
        for (Complex& value : part.state)
          value *= std::polar(1.0, own.omega * dot(wave.slowness, wave.origin));
      }
    }
  }
  return all;
}

PointState sum_at(const std::vector<WaveTerm>& terms, double time) {
  PointState sum{};
  for (const auto& [drive, delay, state] : terms) sum = sum + drive->at(time - delay) * state;
  return sum;
}

void Incidence::add_to(const Space& space, std::size_t cell, double time, double flow,
                       double* coefficients) const {
  const std::size_t fields = space.fields();
  const auto is_silent = [&](const WaveTerm& term) { return term.drive->at(time - term.delay) == 0; };
  if (space.mesh.is_added(cell) && !is_lit(cell)) return;  // no result shows it
  if (!is_uniform() && std::ranges::all_of(terms_at(cell, cell_centre(space.mesh, cell)), is_silent)) return;
  std::vector<double> values, profile;
  for (const CellPoint& point : space.element(cell).points()) {
    const PointState state = space.scaled(sum_at(terms_at(cell, position_of(space.mesh, cell, point)), time));
    values.insert(values.end(), state.values, state.values + fields);
  }
  if (std::ranges::all_of(values, [&](double value) { return std::abs(value) < 1e-30 * flow; })) return;
  for (std::size_t field = 0; field < fields; ++field) {
    space.element(cell).interpolation().apply(values.data() + field, fields, profile);
    for (std::size_t node = 0; node < profile.size(); ++node)
      coefficients[node * fields + field] += profile[node] / flow;
  }
}

}  // namespace dgwave
