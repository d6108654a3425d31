#include "solver/sources/incidence.hpp"

#include "mesh/mortars.hpp"

namespace dgwave {
namespace {

bool has_wall(const Space& space, std::size_t cell, bool (*such)(const Wall&)) {
  for (const Index face : space.mesh.faces_of(cell)) {
    const Index wall = space.assignment.wall(face);
    if (wall != no_index && such(space.model.walls[wall])) return true;
  }
  return false;
}

bool absorbs(const Space& space, std::size_t face) {
  return space.mesh.is_boundary(face) && space.model.walls[space.assignment.wall(face)].type == "absorbing";
}

/// Whether a wall scatters a wave. One that the wave merely runs along may not.
bool is_felt(const Space& space, const Operator& op, const IncidentWave& wave, std::size_t face) {
  const PointPhysics physics = physics_of(space.model.equation, space.mesh.dim);
  PointState state{};
  for (int i = 0; i < space.fields(); ++i) state[i] = wave.state[i] / space.scales.of(space.traits.fields[i]);
  const Point inward = gradient_of(op, cell_of(face), face_of(face));
  const Point normal = -1 / norm(inward) * inward;
  const std::size_t row = op.couplings[op.place_of(face)];
  const PointState felt =
      physics.flux(normal, physics.upwind(&op.coupling_table[4 * space.shape(0).waves * row], normal, state));
  return dot(felt, felt) > 1e-6 * dot(state, state) ||
         space.model.walls[space.assignment.wall(face)].has_memory();
}

/// [vertex]: whether it lies on an absorbing boundary that the wave does not meet head on. One that it does
/// may be a duct's mouth.
std::vector<bool> exits_beside(const Space& space, const IncidentWave& wave) {
  std::vector<bool> exits(space.mesh.vertices.size());
  for (std::size_t face = 0; face < space.mesh.neighbours.size(); ++face) {
    if (!absorbs(space, face)) continue;
    const Point inward = cell_geometry(space.mesh, cell_of(face)).gradients[face_of(face)];
    if (std::abs(dot(inward, wave.slowness)) > 0.9999 * norm(inward) * norm(wave.slowness)) continue;
    for (const Index vertex : face_loop(space.mesh, face)) exits[vertex] = true;
  }
  return exits;
}

bool can_enter(const Space& space, const Point& direction) {
  for (std::size_t face = 0; face < space.mesh.neighbours.size(); ++face) {
    if (!space.is_open(face)) continue;
    const Point inward = straight_geometry(space.mesh, cell_of(face)).gradients[face_of(face)];
    if (dot(inward, direction) > 1e-6 * norm(inward)) return true;
  }
  return false;
}

IncidentWave wave_of(const Space& space, const Source& source, const Drive& drive, const Medium& medium) {
  const PlaneWave& given = source.wave.value();
  for (const Point& period : space.periods) {
    if (std::abs(dot(period, given.direction)) <= 1e-9 * norm(period)) continue;
    refuse(source.key + ".direction",
           "the mesh repeats itself every {} m, and a pulse that travels partly that way does not. Let it "
           "travel at "
           "right angles to that.",
           format_point(period, space.mesh.dim));
  }
  if (!can_enter(space, given.direction)) {
    refuse(source.key + ".direction",
           "the side that the wave comes from is closed. Put the PML or an `absorbing` boundary there, or "
           "reverse the direction.");
  }
  Point first_corner{};
  for (int axis = 0; axis < space.mesh.dim; ++axis)
    first_corner[axis] = (given.direction[axis] < 0 ? space.mesh.bounds.max : space.mesh.bounds.min)[axis];
  const double speed = medium.speeds[0];
  return {&drive,
          physics_of(space.model.equation, space.mesh.dim)
              .plane_wave(space.traits.coefficients(medium, space.mesh.dim).data(), speed, given.direction,
                          given.force),
          given.origin.value_or(first_corner), 1 / speed * given.direction};
}

}  // namespace

std::optional<Medium> open_medium(const Space& space, const std::string& key) {
  std::optional<std::size_t> first;
  for (std::size_t cell = 0; cell < space.mesh.size(); ++cell) {
    bool open = space.pml.sides_of(cell) != 0;
    for (const Index face : space.mesh.faces_of(cell)) open = open || absorbs(space, face);
    if (!open) continue;
    if (!first) first = cell;
    const auto named = [&](std::size_t of) {
      return fmt::format(
          "'{}' at {}", space.model.materials[space.assignment.material(of)].group,
          format_point(space.mesh.bounds.nearest(cell_centre(space.mesh, of)), space.mesh.dim));
    };
    const std::string fault = space.media.is_graded(cell)          ? named(cell) + " varies"
                              : space.medium(cell).damping > 0     ? named(cell) + " conducts"
                              : !space.medium(cell).loss.empty()   ? named(cell) + " has a loss"
                              : !space.medium(cell).tensor.empty() ? named(cell) + " is anisotropic"
                              : space.medium(cell) != space.medium(*first)
                                  ? named(cell) + " differs from " + named(*first)
                                  : "";
    if (!fault.empty()) {
      refuse(key,
             "this needs one uniform, lossless, isotropic material in the PML and at absorbing boundaries, "
             "but {}. "
             "Surround the scene with one.",
             fault);
    }
  }
  return first ? std::optional(space.medium(*first)) : std::nullopt;
}

Incidence::Incidence(const Space& space, const std::vector<Drive>& drives) {
  std::optional<Medium> medium;
  for (const Source& source : space.model.sources) {
    if (!source.wave) continue;
    if (!medium) medium = open_medium(space, source.key);
    if (!medium)
      refuse(source.key,
             "a plane wave has no way into a closed domain. Add `pml`, or an `absorbing` boundary.");
    waves_.push_back(wave_of(space, source, drives[&source - space.model.sources.data()], *medium));
  }
  if (waves_.empty()) return;

  std::vector<bool> in_pml(space.mesh.size());
  for (std::size_t cell = 0; cell < space.mesh.size(); ++cell) in_pml[cell] = space.pml.sides_of(cell) != 0;

  // The pieces of a mortar hold one kind of field, so they decide together.
  const std::vector<Index> siblings = sibling_groups(space.mesh);
  const auto group = [&](std::size_t cell) { return siblings.empty() ? cell : siblings[cell]; };
  const auto is_body = [&](std::size_t cell) {
    return space.media.is_graded(cell) || space.medium(cell) != medium;
  };
  std::vector<bool> beside_pml(space.mesh.size()), total(space.mesh.size());
  for (std::size_t cell = 0; cell < space.mesh.size(); ++cell) {
    for (const Index face : space.mesh.faces_of(cell)) {
      const Index beyond = space.mesh.neighbours[face];
      if (in_pml[cell] || (beyond != no_index && in_pml[cell_of(beyond)])) beside_pml[group(cell)] = true;
    }
    // A wall's memory must see the total field.
    const bool meets_metal = std::ranges::any_of(space.mesh.faces_of(cell), [&](Index face) {
      return !space.mesh.is_boundary(face) &&
             space.fits.kind(space.assignment.material(cell_of(space.mesh.neighbours[face]))) ==
                 MaterialFit::Kind::metal;
    });
    if (is_body(cell) || meets_metal ||
        has_wall(space, cell, [](const Wall& wall) { return wall.has_memory(); }))
      total[group(cell)] = true;
  }
  for (std::size_t cell = 0; cell < space.mesh.size(); ++cell) {
    kinds_.push_back(in_pml[cell] || (beside_pml[group(cell)] && !total[group(cell)]) ? Kind::scattered
                     : is_body(cell)                                                  ? Kind::body
                                                                                      : Kind::lit);
    if (is_scattered(cell) != is_scattered(group(cell))) {
      refuse("pml",
             "{} lies where a body or an impedance wall, a mortar and the PML meet, so a plane wave cannot "
             "enter there. Move the PML further out.",
             describe_cell(space.mesh, cell));
    }
  }
}

int Incidence::missing_jump(const Space& space, std::size_t face) const {
  const std::size_t cell = cell_of(face);
  const int here = is_scattered(cell) ? 1 : 0;
  if (absorbs(space, face)) return here - 1;
  const std::size_t beyond = cell_of(space.beyond(face));
  if (beyond < space.mesh.size()) return here - (is_scattered(beyond) ? 1 : 0);
  return here == 1 && space.pml.sides_of(cell) == 0 ? 1 : 0;
}

PointState Incidence::at(const Point& point, double time) const {
  PointState sum{};
  for (const IncidentWave& wave : waves_)
    sum = sum + wave.drive->signal.at(time - wave.delay(point)) * wave.state;
  return sum;
}

void Incidence::add_to(const Space& space, std::size_t cell, double time, double flow,
                       double* coefficients) const {
  const std::size_t fields = space.fields();
  std::vector<double> signal, profile;
  for (const IncidentWave& wave : waves_) {
    signal.clear();
    for (const CellPoint& point : space.element(cell).points())
      signal.push_back(wave.drive->signal.at(time - wave.delay(position_of(space.mesh, cell, point))));
    if (std::all_of(signal.begin(), signal.end(), [](double value) { return std::abs(value) < 1e-30; }))
      continue;
    space.element(cell).interpolation().apply(signal.data(), 1, profile);
    for (std::size_t i = 0; i < profile.size() * fields; ++i) {
      const auto field = static_cast<int>(i % fields);
      coefficients[i] += profile[i / fields] * wave.state[field] / (flow * space.unit_of(field));
    }
  }
}

void Incidence::time_first_contact(const Space& space, const Operator& op, std::vector<Drive>& drives) const {
  const Mesh& mesh = space.mesh;
  for (const IncidentWave& wave : waves_) {
    Drive& drive = drives[wave.drive - drives.data()];
    const std::vector<bool> exits = exits_beside(space, wave);
    for (std::size_t face = 0; face < mesh.neighbours.size(); ++face) {
      const std::size_t cell = cell_of(face);
      const bool walled =
          space.assignment.wall(face) != no_index && !space.is_open(face) && is_felt(space, op, wave, face);
      if (!walled && kinds_[cell] != Kind::body) continue;
      for (const Index vertex : mesh.vertices_of(cell)) {
        drive.least_delay = std::min(drive.least_delay, wave.delay(mesh.vertices[vertex]));
        const bool on_exit =
            walled && exits[vertex] && std::ranges::count(mesh.face_corners(face), vertex) > 0;
        if (!walled || (!on_exit && space.pml.sides_of(cell) == 0)) continue;
        refuse(
            drive.key,
            "the wall '{}' reflects the plane wave, and runs out of the open domain at {}. The wave that it "
            "would send in from there is not known. Let the wall end within the domain, or light it with "
            "point sources.",
            space.model.walls[space.assignment.wall(face)].group,
            format_point(mesh.bounds.nearest(face_centre(mesh, face)), mesh.dim));
      }
    }
    // The echoes of a wave that was always there are not known either.
    if (drive.analysis.endless && drive.least_delay < HUGE_VAL) drive.switch_on_at_zero();
  }
}

}  // namespace dgwave
