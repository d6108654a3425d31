#include "solver/observe/far_field.hpp"

#include <numbers>

#include "mesh/surface.hpp"
#include "solver/observe/surface_spectra.hpp"

namespace dgwave {
namespace {

const char* const surface_key = "output.far_field.surface";

}  // namespace

FarField::FarField(const Space& space) : space_(space), request_(space.model.far_field.value()) {
  const std::optional<Medium> open = open_medium(space, "output.far_field");
  if (!open)
    refuse("output.far_field", "a closed domain has no far field. Add `pml`, or an `absorbing` boundary.");
  if (!space.periods.empty())
    refuse("output.far_field", "a periodic domain has no far field. Remove one of the two.");
  medium_ = *open;
  const Surface surface =
      orient_surface(space.mesh, surface_groups(space.mesh, request_.surface, surface_key));
  if (!surface.closed)
    refuse(surface_key, "'{}' is not closed. Name a surface that encloses all sources and scatterers.",
           request_.surface);
  for (const auto& [behind, ahead, behind_share, ahead_share] : surface.faces) {
    const Index face = ahead != no_index ? ahead : behind;
    const Point centre = face_centre(space.mesh, face);
    if (space.pml.holds(centre)) {
      refuse(surface_key, "at {}, '{}' lies in the PML. Shrink the surface, or enlarge the mesh.",
             format_point(centre, space.mesh.dim), request_.surface);
    }
    if (space.media.is_graded(cell_of(face)) || space.medium(cell_of(face)) != medium_) {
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
  require_nothing_outside();
}

void FarField::require_nothing_outside() const {
  const Mesh& mesh = space_.mesh;
  const auto refuse_for = [&](const std::string& what, const Point& position) {
    refuse(surface_key,
           "{} at {} lies outside '{}'. A far field is that of what the surface encloses, in free space. "
           "Enclose "
           "it, or remove it.",
           what, format_point(mesh.bounds.nearest(position), mesh.dim), request_.surface);
  };
  std::vector<bool> on_surface(mesh.neighbours.size()), outside(mesh.size());
  std::vector<Index> reached;
  for (const auto& [face, sign] : faces_) {
    on_surface[face] = true;
    if (sign < 0) reached.push_back(cell_of(face));
  }
  while (!reached.empty()) {
    const Index cell = reached.back();
    reached.pop_back();
    if (outside[cell]) continue;
    outside[cell] = true;
    if (space_.media.is_graded(cell) || space_.medium(cell) != medium_)
      refuse_for(
          fmt::format("the material '{}'", space_.model.materials[space_.assignment.material(cell)].group),
          cell_centre(mesh, cell));
    for (const Index face : mesh.faces_of(cell)) {
      if (on_surface[face] || space_.is_open(face)) continue;
      if (const Index wall = space_.assignment.wall(face); wall != no_index)
        refuse_for(fmt::format("the wall '{}'", space_.model.walls[wall].group), face_centre(mesh, face));
      reached.push_back(cell_of(mesh.neighbours[face]));
    }
  }
  for (const auto& entry : space_.model.initial) {
    for (const Index cell : cells_holding(mesh, entry.second)) {
      if (outside[cell]) refuse_for("an initial field", cell_centre(mesh, cell));
    }
  }
  for (const Source& source : space_.model.sources) {
    if (source.has_surface()) {
      for (const Index face : faces_in(mesh, surface_groups(mesh, source))) {
        if (outside[cell_of(face)]) refuse_for("the source", face_centre(mesh, face));
      }
    }
    for (const Emitter& emitter : source.emitters) {
      if (std::ranges::any_of(space_.locator.locate(emitter.position),
                              [&](const Location& at) { return outside[at.cell]; }))
        refuse_for("the source", emitter.position);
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
      const auto incident = spectrum.incident(point.position);
      Current current{point.position, {}, {}};
      for (int field = 0; field < fields; ++field) {
        const std::complex<double> value =
            (*here)[field] - (incidence.is_scattered(cell_of(face)) ? 0 : incident[field]);
        current.real[field] = value.real();
        current.imaginary[field] = value.imag();
      }
      currents.push_back({point.position, physics.flux(sign * point.normal, current.real),
                          physics.flux(sign * point.normal, current.imaginary)});
      ++here;
    }
  }
  return currents;
}

void FarField::radiate(const std::vector<Current>& currents, FarFieldRow& row) const {
  const int dim = space_.mesh.dim;
  const double theta = row.theta * std::numbers::pi / 180, phi = row.phi * std::numbers::pi / 180;
  const double cosine = row.theta == 90 ? 0 : std::cos(theta);
  const Point radial{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), cosine};
  const Point polar{cosine * std::cos(phi), cosine * std::sin(phi), -std::sin(theta)};
  const PointPhysics physics = physics_of(space_.model.equation, dim);
  const std::vector<double> material = space_.traits.coefficients(medium_, dim);
  for (const std::string& suffix : suffixes()) {
    const bool transverse = suffix == "_theta" || suffix == "_phi";
    const double speed = transverse ? medium_.speeds.back() : medium_.speeds.front();
    const Point polarisation = !transverse ? radial : suffix == "_phi" ? cross(radial, polar) : polar;
    // The amplitude is that of the equation's first array: p, E or v.
    PointState seed{};
    for (int i = 0; i < space_.fields(); ++i) {
      const Field& field = space_.traits.fields[i];
      if (field.array == space_.traits.fields[0].array)
        seed[i] = field.components == 1 ? 1 : polarisation[field.component];
    }
    std::complex<double>& amplitude = row.amplitudes.emplace_back();
    if (speed == 0 || dot(seed, seed) == 0) continue;
    const PointState wave = physics.plane_wave(material.data(), speed, radial, seed);
    const double k = 2 * std::numbers::pi * row.frequency / speed;
    for (const Current& current : currents) {
      amplitude += std::complex(dot(wave, current.real), dot(wave, current.imaginary)) *
                   std::polar(1.0, k * dot(radial, current.position));
    }
    const std::complex<double> green =
        dim == 3 ? 1 / (4 * std::numbers::pi)
                 : std::polar(1 / std::sqrt(8 * std::numbers::pi * k), -std::numbers::pi / 4);
    amplitude *= std::complex(0.0, 2 * k) * green / dot(wave, physics.flux(radial, wave));
    row.cross_section += 2 * (dim - 1) * std::numbers::pi * std::norm(amplitude);
  }
  if (!space_.model.sources.empty() && space_.model.sources.front().wave) {
    const PointState& force = space_.model.sources.front().wave.value().force;
    if (dot(force, force) > 0) row.cross_section /= dot(force, force);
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
  return rows;
}

}  // namespace dgwave
