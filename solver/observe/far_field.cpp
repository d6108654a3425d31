#include "solver/observe/far_field.hpp"

#include <numbers>
#include <numeric>

#include "solver/observe/surface_spectra.hpp"

namespace dgwave {
namespace {

const char* const surface_key = "output.far_field.surface";

[[noreturn]] void refuse_outside(const Space& space, const std::string& what, const Point& position) {
  refuse(surface_key,
         "{} at {} lies outside '{}', or that is not closed. A far field is that of what the surface "
         "encloses, in free space, in flat layers or on one flat wall. "
         "Enclose it, or remove it.",
         what, format_point(space.mesh.bounds.nearest(position), space.mesh.dim),
         space.model.far_field->surface);
}

}  // namespace

FarField::FarField(const Space& space)
    : space_(space),
      request_(space.model.far_field.value()),
      surroundings_(space, "output.far_field", std::nullopt,
                    [](Index /*face*/, const Medium& /*medium*/) { return true; }) {
  const std::vector<Layer>& layers = surroundings_.stack().layers;
  if (!space.periods.empty())
    refuse("output.far_field", "a periodic domain has no far field. Remove one of the two.");
  if (layers.front().medium.is_lossy() &&
      (surroundings_.stack().floor != no_index || layers.back().medium.is_lossy()))
    refuse("output.far_field",
           "the material that the waves leave through {}, so none gets far. Surround the scene with a "
           "lossless one.",
           layers.front().medium.damping > 0 ? "conducts" : "has a loss");
  const Surface surface =
      orient_surface(space.mesh, surface_groups(space.mesh, request_.surface, surface_key));
  const std::vector<bool> outside = cells_outside(surface);
  for (auto [behind, ahead, behind_share, ahead_share] : surface.faces) {
    if (!surface.closed && behind != no_index && outside[cell_of(behind)]) {
      std::swap(behind, ahead);
      std::swap(behind_share, ahead_share);
    }
    if (!surface.closed &&
        (surroundings_.stack().is_uniform() || (behind != no_index && outside[cell_of(behind)])))
      refuse(surface_key,
             "'{}' is not closed. Name a surface that encloses all sources and scatterers, alone or with the "
             "flat wall that they stand on.",
             request_.surface);
    const Index face = ahead != no_index ? ahead : behind;
    const Point centre = face_centre(space.mesh, face);
    if (space.pml.holds(centre)) {
      refuse(surface_key, "at {}, '{}' lies in the PML. Shrink the surface, or enlarge the mesh.",
             format_point(centre, space.mesh.dim), request_.surface);
    }
    if (!surroundings_.matches(cell_of(face))) {
      refuse(surface_key,
             "at {}, '{}' lies in '{}', not in the material that the waves leave through. Name a surface "
             "that encloses all other materials.",
             format_point(centre, space.mesh.dim), request_.surface,
             space.model.materials[space.assignment.material(cell_of(face))].group);
    }
    faces_.emplace_back(face, face == behind ? behind_share : -ahead_share);
    elements_.push_back(cell_of(face));
  }
  std::sort(elements_.begin(), elements_.end());
  elements_.erase(std::unique(elements_.begin(), elements_.end()), elements_.end());
  require_nothing_in(outside);
}

std::vector<bool> FarField::cells_outside(const Surface& surface) const {
  const Mesh& mesh = space_.mesh;
  std::vector<bool> on_surface(mesh.neighbours.size());
  std::vector<Index> ahead;
  for (const SurfaceFace& each : surface.faces) {
    for (const Index face : {each.behind, each.ahead}) {
      if (face != no_index) on_surface[face] = true;
    }
    if (each.ahead != no_index) ahead.push_back(cell_of(each.ahead));
  }
  const auto is_off_surface = [&](Index face) { return !on_surface[face]; };
  std::vector<bool> outside = surface.closed ? space_.reached_from(std::move(ahead), is_off_surface)
                                             : space_.reached_from_outside(is_off_surface);
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      if (!outside[cell] || space_.is_metal(cell) || on_surface[face] || space_.is_open(face) ||
          space_.beyond(face) != no_index || surroundings_.is_floor(face))
        continue;
      const Index wall = space_.assignment.wall(face);
      refuse_outside(
          space_, wall == no_index ? "a metal" : fmt::format("the wall '{}'", space_.model.walls[wall].group),
          face_centre(mesh, face));
    }
  }
  return outside;
}

void FarField::require_nothing_in(const std::vector<bool>& outside) const {
  const Mesh& mesh = space_.mesh;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (outside[cell] && !surroundings_.matches(cell))
      refuse_outside(
          space_,
          fmt::format("the material '{}'", space_.model.materials[space_.assignment.material(cell)].group),
          cell_centre(mesh, cell));
  }
  for (const Port& port : space_.model.ports) {
    for (const Index face : faces_of_port(space_, port)) {
      if (outside[cell_of(face)]) refuse_outside(space_, "the port", face_centre(mesh, face));
    }
  }
  for (const auto& entry : space_.model.initial) {
    for (const Index cell : cells_holding(mesh, entry.second)) {
      if (outside[cell]) refuse_outside(space_, "an initial field", cell_centre(mesh, cell));
    }
  }
  for (const Source& source : space_.model.sources) {
    if (source.has_surface()) {
      for (const Index face : faces_in(mesh, surface_groups(mesh, source))) {
        if (outside[cell_of(face)]) refuse_outside(space_, "the source", face_centre(mesh, face));
      }
    }
    for (const Emitter& emitter : source.emitters) {
      if (std::ranges::any_of(space_.locator.locate(emitter.position),
                              [&](const Location& at) { return outside[at.cell]; }))
        refuse_outside(space_, "the source", emitter.position);
    }
  }
}

std::vector<std::string> FarField::suffixes() const {
  if (space_.model.equation == Equation::acoustics) return {""};
  if (space_.model.equation == Equation::elastic) return {"_r", "_theta", "_phi"};
  return {"_theta", "_phi"};
}

std::vector<FarField::Current> FarField::currents(const ElementVectors& sums, std::size_t number,
                                                  const Spectrum& spectrum,
                                                  const Incidence& incidence) const {
  const int fields = space_.fields();
  const PointPhysics physics = physics_of(space_.model.equation, space_.mesh.dim);

  std::vector<Current> currents;
  for (const auto& [face, sign] : faces_) {
    const auto values = spectra_on_face(space_, sums, number, spectrum, face);
    for (auto here = values.begin(); const FacePoint& point : space_.rule(cell_of(face)).points_of(face)) {
      // The incident wave radiates nothing, but leaving it out leaves out its quadrature error too.
      ComplexState value = *here++;
      if (!incidence.is_scattered(cell_of(face)))
        std::ranges::transform(value, spectrum.incident(cell_of(face), point.position), value.begin(),
                               std::minus());
      const auto [real, imaginary] = parts_of(value);
      const PointState first = physics.flux(sign * point.normal, real),
                       second = physics.flux(sign * point.normal, imaginary);
      for (int field = 0; field < fields; ++field) value[field] = {first[field], second[field]};
      currents.push_back({point.position, surroundings_.layer_of(cell_of(face)).value(), value});
    }
  }
  return currents;
}

double FarField::power(const ElementVectors& sums, std::size_t number, const Spectrum& spectrum) const {
  const PointPhysics physics = physics_of(space_.model.equation, space_.mesh.dim);
  double sum = 0;
  for (const auto& [face, sign] : faces_) {
    const auto values = spectra_on_face(space_, sums, number, spectrum, face);
    for (auto here = values.begin(); const FacePoint& point : space_.rule(cell_of(face)).points_of(face))
      sum += physics.mean_power(sign * point.normal, *here++);
  }
  return sum;
}

void FarField::radiate(const std::vector<Current>& currents, FarFieldRow& row) const {
  const int dim = space_.mesh.dim;
  const double theta = row.theta * std::numbers::pi / 180, phi = row.phi * std::numbers::pi / 180;
  const double cosine = row.theta == 90 ? 0 : std::cos(theta);
  const Point radial{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), cosine};
  const Point polar{cosine * std::cos(phi), cosine * std::sin(phi), -std::sin(theta)};
  const PointPhysics physics = physics_of(space_.model.equation, dim);
  const Stack& stack = surroundings_.stack();
  // Along the layers no wave comes in, so that direction is the limit from above.
  constexpr double grazing = 1e-4;
  const double rise = dot(radial, stack.normal);
  Point inward =
      stack.is_uniform() || std::abs(rise) > grazing ? -1 * radial : (rise - grazing) * stack.normal - radial;
  inward = normalised(inward);
  const std::optional<std::size_t> exit = stack.entry_of(inward);
  row.amplitudes.resize(suffixes().size());
  if (!exit || stack.layers[*exit].medium.is_lossy()) return;
  const Medium& medium = stack.layers[*exit].medium;
  const std::vector<double> material = space_.traits.coefficients(medium, dim);
  for (std::size_t number = 0; const std::string& suffix : suffixes()) {
    const bool transverse = suffix == "_theta" || suffix == "_phi";
    const double speed = transverse ? medium.speeds.back() : medium.speeds.front();
    const Point polarisation = !transverse ? radial : suffix == "_phi" ? cross(radial, polar) : polar;
    // The amplitude is that of the equation's first array: p, E or v.
    PointState seed{};
    for (int i = 0; i < space_.fields(); ++i) {
      const Field& field = space_.traits.fields[i];
      if (field.array == space_.traits.fields[0].array)
        seed[i] = field.components == 1 ? 1 : polarisation[field.component];
    }
    Complex& amplitude = row.amplitudes[number++];
    if (speed == 0 || dot(seed, seed) == 0) continue;
    const PointState wave = physics.plane_wave(material.data(), speed, radial, seed);
    const double k = 2 * std::numbers::pi * row.frequency / speed;
    StackWaves reversed = solve_stack(space_, stack, physics.plane_wave(material.data(), speed, inward, seed),
                                      1 / speed * inward, row.frequency);
    for (std::vector<PartialWave>& layer : reversed.by_layer) {
      for (PartialWave& part : layer) {
        for (int i = 0; i < space_.fields(); ++i)
          part.state[i] *= space_.traits.fields[i].is_force == space_.traits.fields[0].is_force ? 1 : -1;
      }
    }
    for (const Current& current : currents) {
      for (const PartialWave& part : reversed.by_layer[current.layer])
        amplitude += reversed.phase(part, current.position) *
                     std::inner_product(part.state.begin(), part.state.begin() + space_.fields(),
                                        current.value.begin(), Complex());
    }
    const std::complex<double> green =
        dim == 3 ? 1 / (4 * std::numbers::pi)
                 : std::polar(1 / std::sqrt(8 * std::numbers::pi * k), -std::numbers::pi / 4);
    amplitude *= std::complex(0.0, 2 * k) * green / dot(wave, physics.flux(radial, wave));
    row.cross_section += 2 * (dim - 1) * std::numbers::pi * std::norm(amplitude);
    row.even_power +=
        (dim - 1) * std::numbers::pi * std::norm(amplitude) * dot(wave, physics.flux(radial, wave)) / 2;
  }
}

std::vector<FarFieldRow> FarField::rows(const ElementVectors& sums, std::size_t number,
                                        const Spectrum& spectrum, const Incidence& incidence) const {
  const std::vector<Current> found = currents(sums, number, spectrum, incidence);
  std::vector<FarFieldRow> rows;
  for (const double phi : request_.phis) {
    for (const double theta : request_.thetas)
      rows.push_back({request_.frequencies[number], theta, phi, 0, {}});
  }
#pragma omp parallel for schedule(static)
  for (FarFieldRow& row : rows) radiate(found, row);
  const std::vector<Source>& sources = space_.model.sources;
  if (sources.empty() || !sources.front().wave || !incidence.waves().front().drive->is_on) return rows;
  const PointState& given = sources.front().wave->first_array;
  for (FarFieldRow& row : rows) row.cross_section /= dot(given, given) > 0 ? dot(given, given) : 1;
  return rows;
}

}  // namespace dgwave
