#include "solver/observe/far_field.hpp"

#include <numbers>

#include "mesh/surface.hpp"
#include "solver/observe/monitoring.hpp"

namespace dgwave {
namespace {

const char* const surface_key = "output.far_field.surface";

}  // namespace

FarField::FarField(const Discretisation& d) : d_(d), request_(d.model.far_field.value()) {
  const std::optional<Medium> open = open_medium(d, "output.far_field");
  if (!open)
    refuse("output.far_field", "a closed domain has no far field. Add `pml`, or an `absorbing` boundary.");
  if (!d.arrangement.periods.empty())
    refuse("output.far_field", "a periodic domain has no far field. Remove one of the two.");
  medium_ = *open;
  const Surface surface = orient_surface(d.mesh, surface_groups(d.mesh, request_.surface, surface_key));
  if (!surface.closed)
    refuse(surface_key, "'{}' is not closed. Name a surface that encloses all sources and scatterers.",
           request_.surface);
  for (const auto& [behind, ahead] : surface.faces) {
    const Index face = ahead != no_index ? ahead : behind;
    const Point centre = face_centre(d.mesh, face);
    if (d.pml.holds(centre)) {
      refuse(surface_key, "at {}, '{}' lies in the PML. Shrink the surface, or enlarge the mesh.",
             format_point(centre, d.mesh.dim), request_.surface);
    }
    if (d.media.is_graded(cell_of(face)) || d.medium(cell_of(face)) != medium_) {
      refuse(surface_key,
             "at {}, '{}' lies in '{}', not in the material that the waves leave through. Name a surface "
             "that encloses all other materials.",
             format_point(centre, d.mesh.dim), request_.surface,
             d.model.materials[d.assignment.material(cell_of(face))].group);
    }
    faces_.emplace_back(face, face == behind ? 1 : -1);
    elements_.push_back(cell_of(face));
  }
  std::sort(elements_.begin(), elements_.end());
  elements_.erase(std::unique(elements_.begin(), elements_.end()), elements_.end());
  require_nothing_outside();
}

void FarField::require_nothing_outside() const {
  const Mesh& mesh = d_.mesh;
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
    if (d_.media.is_graded(cell) || d_.medium(cell) != medium_)
      refuse_for(fmt::format("the material '{}'", d_.model.materials[d_.assignment.material(cell)].group),
                 cell_centre(mesh, cell));
    for (const Index face : mesh.faces_of(cell)) {
      if (on_surface[face] || d_.scene().is_open(face)) continue;
      if (const Index wall = d_.assignment.wall(face); wall != no_index)
        refuse_for(fmt::format("the wall '{}'", d_.model.walls[wall].group), face_centre(mesh, face));
      reached.push_back(cell_of(mesh.neighbours[face]));
    }
  }
  for (const auto& entry : d_.model.initial) {
    for (const Index cell : cells_holding(mesh, entry.second)) {
      if (outside[cell]) refuse_for("an initial field", cell_centre(mesh, cell));
    }
  }
  for (const Source& source : d_.model.sources) {
    for (const Emitter& emitter : source.emitters) {
      if (std::ranges::any_of(d_.locator.locate(emitter.position),
                              [&](const Location& at) { return outside[at.cell]; }))
        refuse_for("the source", emitter.position);
    }
  }
}

std::vector<std::string> FarField::suffixes() const {
  if (d_.model.equation == Equation::acoustics) return {""};
  if (d_.model.equation == Equation::elastic) return {"_r", "_theta", "_phi"};
  return {"_theta", "_phi"};
}

std::vector<FarField::Current> FarField::currents(std::span<const double> sums, std::size_t number,
                                                  double end) const {
  const Operator& op = d_.problem.op;
  const int fields = op.shape.fields;
  const std::size_t face_nodes = op.shape.face_nodes;
  const PointPhysics physics = physics_of(d_.model.equation, d_.mesh.dim);
  const Spectrum spectrum(d_, request_.frequencies[number], end);
  std::vector<Current> currents;
  for (const auto& [face, sign] : faces_) {
    const std::size_t member =
        std::lower_bound(elements_.begin(), elements_.end(), cell_of(face)) - elements_.begin();
    const double* real = &sums[2 * (member * request_.frequencies.size() + number) * op.element_values()];
    const double* imaginary = real + op.element_values();
    const double* basis = d_.rule.value().matrices().face_values.data();
    for (const FacePoint& point : d_.rule.value().points_of(face)) {
      // The incident wave radiates nothing, but leaving it out leaves out its quadrature error too.
      const auto incident = spectrum.incident(point.position);
      Current current{point.position, {}, {}};
      for (int field = 0; field < fields; ++field) {
        std::complex<double> value = 0;
        for (std::size_t i = 0; i < face_nodes; ++i) {
          const int at = op.matrices.face_nodes[face_of(face) * face_nodes + i] * fields + field;
          value += basis[i] * std::complex(real[at], imaginary[at]);
        }
        value =
            value * spectrum.unit(field) - (d_.incidence.is_scattered(cell_of(face)) ? 0 : incident[field]);
        current.real[field] = value.real();
        current.imaginary[field] = value.imag();
      }
      currents.push_back({point.position, physics.flux(sign * point.normal, current.real),
                          physics.flux(sign * point.normal, current.imaginary)});
      basis += face_nodes;
    }
  }
  return currents;
}

void FarField::radiate(const std::vector<Current>& currents, FarFieldRow& row) const {
  const int dim = d_.mesh.dim;
  const double theta = row.theta * std::numbers::pi / 180, phi = row.phi * std::numbers::pi / 180;
  const double cosine = row.theta == 90 ? 0 : std::cos(theta);
  const Point radial{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), cosine};
  const Point polar{cosine * std::cos(phi), cosine * std::sin(phi), -std::sin(theta)};
  const PointPhysics physics = physics_of(d_.model.equation, dim);
  const std::vector<double> material = d_.traits.coefficients(medium_, dim);
  for (const std::string& suffix : suffixes()) {
    const bool transverse = suffix == "_theta" || suffix == "_phi";
    const double speed = transverse ? medium_.speeds.back() : medium_.speeds.front();
    const Point polarisation = !transverse ? radial : suffix == "_phi" ? cross(radial, polar) : polar;
    // The amplitude is that of the equation's first array: p, E or v.
    PointState seed{};
    for (int i = 0; i < d_.shape().fields; ++i) {
      const Field& field = d_.traits.fields[i];
      if (field.array == d_.traits.fields[0].array)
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
  if (!d_.model.sources.empty() && d_.model.sources.front().wave) {
    const PointState& force = d_.model.sources.front().wave.value().force;
    if (dot(force, force) > 0) row.cross_section /= dot(force, force);
  }
}

std::vector<FarFieldRow> FarField::rows(std::span<const double> sums, double end) const {
  std::vector<FarFieldRow> rows;
  for (std::size_t number = 0; number < request_.frequencies.size(); ++number) {
    const std::vector<Current> found = currents(sums, number, end);
    const std::size_t first = rows.size();
    for (const double phi : request_.phis) {
      for (const double theta : request_.thetas)
        rows.push_back({request_.frequencies[number], theta, phi, 0, {}});
    }
#pragma omp parallel for schedule(static)
    for (std::size_t row = first; row < rows.size(); ++row) radiate(found, rows[row]);
  }
  return rows;
}

}  // namespace dgwave
