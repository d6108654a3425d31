#include "solver/scene/accuracy.hpp"

#include <numbers>

#include "core/bisection.hpp"
#include "mesh/hexahedra.hpp"
#include "mesh/mortars.hpp"
#include "mesh/simplex_measures.hpp"
#include "solver/scene/band.hpp"
#include "solver/scene/expected_traces.hpp"
#include "solver/scene/wavenumber_bounds.hpp"

namespace dgwave {
namespace {

/// With elements that a wave crosses in so many seconds.
double worst_error(const std::vector<ExpectedTrace>& traces, CellShape shape, int dim, int order,
                   double factor, double seconds) {
  double worst = 0;
  for (const auto& [lines, age, kind] : traces) {
    const double typical = rms_frequency(lines);
    double all = 0, wrong = 0;
    for (const auto& [frequency, energy] : lines) {
      all += energy;
      // The factor holds for small errors, and lines far above the rest are allowed large ones.
      const double margin =
          kind == ExpectedTrace::Kind::signal && frequency > 3 * typical ? frequency / typical : 1;
      wrong +=
          energy * std::pow(std::min(1.0, margin * factor *
                                              mesh_error(shape, order, frequency * seconds, frequency * age)),
                            2);
    }
    // A pulse errs as the few tetrahedra that it starts in do, and those may be the mesh's worst.
    const bool is_exposed = kind == ExpectedTrace::Kind::pulse && shape == CellShape::simplex && dim == 3;
    worst = std::max(worst, (is_exposed ? 2.2 : 1) * std::sqrt(wrong / all));
  }
  return worst;
}

/// On a fixed ladder, so that a slight change of the case leaves the mesh as it is.
double longest_seconds(const std::function<bool(double)>& will_do) {
  return std::exp2(bisect(-128, 128, 1.0 / 64, [&](double power) { return will_do(std::exp2(power)); }));
}

bool is_grid_of_bricks(const Mesh& mesh) {
  bool has_others = false;
  for (std::size_t cell = 0; cell < mesh.size() && !has_others; ++cell)
    has_others = mesh.shape(cell) != CellShape::hex || map_of(mesh, cell) != HexMap::brick;
  return !mesh.distribution.any(has_others || !mortars_of(mesh).empty());
}

/// A near field's error falls with each face that it crosses, and bricks have more of them along a diagonal.
double clearance_on_bricks(const Point& way) {
  const Point along{std::abs(way[0]), std::abs(way[1]), std::abs(way[2])};
  return std::clamp(0.2 * std::ranges::max(along) + 0.8 * (along[0] + along[1] + along[2]), norm(way),
                    1.35 * norm(way));
}

/// An edge errs by this times (wavenumber x size / order^2)^(2 pi / angle), as measured at corners and the
/// tips of screens.
double strength_of(const SharpEdge& edge) {
  return 0.35 * std::pow(std::min(edge.angle / std::numbers::pi - 1, 1.0), 1.5);
}

/// What errors near the largest sizes come to, over the error model's figures, with a margin for the spread
/// between meshes. A receiver, above all one near a wall, errs more than the field does on the whole.
double model_factor(const Scene& scene, CellShape shape, int order) {
  return (shape == CellShape::hex ? 2.2 * std::pow(1.15, std::clamp(7 - order, 0, 3))
          : scene.mesh.dim == 3   ? 2 * std::pow(0.85, order - 4)
                                  : 0.6 * std::pow(0.68, order - 4)) *
         (scene.model.receivers.empty() && !scene.model.exact.empty() ? 0.6 : 1);
}

}  // namespace

SizeLimits::SizeLimits(const Scene& scene, const std::vector<Drive>& drives)
    : scene_(scene),
      error_(scene.model.accuracy.value_or(Accuracy{}).error.value_or(0)),
      speeds_(scene),
      has_hexahedra_(scene.mesh.has_hexahedra()) {
  const Model& model = scene.model;
  std::vector<ExpectedTrace> traces =
      error_ > 0 ? expected_traces(scene, drives) : std::vector<ExpectedTrace>();
  if (!traces.empty()) edges_ = sharp_edges(scene);
  std::vector<std::array<double, 3>> starts;
  for (const SharpEdge& edge : edges_) {
    if (scene.mesh.owns(edge.cells.front())) starts.push_back(edge.from);
  }
  edge_starts_ = scene.mesh.distribution.united(starts);
  // Edges take a part of the error, and leave weak traces in their shadows.
  const double allowed = edge_starts_.empty() ? error_ : error_ / 2;
  const auto limit_for = [&](CellShape shape, int order) -> Limit {
    const Limit for_room{
        model.room ? size_for_reverberation(shape, order, 1 / model.room->resolved_frequency()) : HUGE_VAL,
        order + 2.0};
    if (traces.empty()) return for_room;
    const auto error_at = [&](double seconds) {
      return worst_error(traces, shape, scene.mesh.dim, order, model_factor(scene, shape, order), seconds);
    };
    const double limit = longest_seconds([&](double seconds) { return error_at(seconds) <= allowed; });
    if (limit > for_room.seconds) return for_room;
    const double power = std::clamp(std::log2(error_at(limit) / error_at(limit / 2)), 1.0, order + 2.0);
    const double coarse = longest_seconds([&](double seconds) { return error_at(seconds) <= 16 * allowed; });
    return {limit, power, std::clamp(4 / std::log2(coarse / limit), power, order + 2.0)};
  };
  for (int shape = 0; shape < (has_hexahedra_ ? 2 : 1); ++shape) {
    for (int order = 1; order <= highest_order(CellShape(shape)); ++order)
      limits_[shape][order] = limit_for(CellShape(shape), order);
  }
  double age = 0;
  for (ExpectedTrace& trace : traces) {
    typical_frequency_ = std::max(typical_frequency_, rms_frequency(trace.lines));
    age = std::max(age, std::exchange(trace.age, 0));
  }
  for (int degree = 2; has_hexahedra_ && degree <= max_order - 2; ++degree)
    followed_seconds_[degree] = longest_seconds([&](double seconds) {
      return worst_error(traces, CellShape::hex, scene.mesh.dim, degree, 1, seconds) < error_;
    });

  if (!edge_starts_.empty()) edge_error_ = 0.35 * error_ / weight_of_edges(age);
  if (error_ == 0) return;
  // The frequencies that err most are about twice the typical one.
  const double omega = 4 * std::numbers::pi * typical_frequency_;
  if (const WavenumberBounds bounds(scene, error_); !bounds.empty() && !model.room) {
    for (Index material = 0; material < model.materials.size(); ++material)
      horizontal_speeds_.push_back(bounds.speed(material, omega));
  }
  const bool on_bricks = scene.mesh.dim == 3 && is_grid_of_bricks(scene.mesh);
  double speed = 0;  // of the slowest wave, in the medium where that is fastest
  for (const Medium& medium : scene.media.rows()) speed = std::max(speed, medium.slowest());
  speed = scene.mesh.distribution.max(speed);
  model.for_shots([&](const Shot& shot) { add_near_fields(shot, drives, on_bricks, speed); });
}

void SizeLimits::add_near_fields(const Shot& shot, const std::vector<Drive>& drives, bool on_bricks,
                                 double speed) {
  constexpr std::size_t most_near_points = 200;
  const std::vector<Point>& receivers = *shot.receivers;
  std::vector<Point> shifts{Point{}};
  for (const Point& period : scene_.periods) shifts.insert(shifts.end(), {period, -1 * period});
  for (auto number = shot.numbers.begin(); const Source& source : shot.sources) {
    const SignalAnalysis& signal = drives[*number++].analysis;
    const bool is_static = source.has_own_rates() || signal.ends_on_a_level;
    // A Ricker pulse's band ends at about 1.9 times its typical frequency.
    const double wavenumber =
        2 * std::numbers::pi * std::min(typical_frequency_, signal.top_frequency / 1.9) / speed;
    if (source.transducer) continue;  // its field is bounded
    std::vector<Emitter> emitters = source.emitters;
    for (std::size_t i = 0; source.extent && !source.extent->edges.empty() && i < receivers.size(); ++i) {
      // A line or a sheet is as rough as a point where it is nearest. Far off, that asks for nothing.
      const Point nearest = source.extent->nearest(receivers[i]);
      if (emitters.size() < most_near_points) emitters.push_back({nearest, 0, source.extent->strength});
    }
    for (const Emitter& emitter : emitters) {
      NearField near{emitter.position, HUGE_VAL, HUGE_VAL, 0, scene_.is_monopole(source, emitter),
                     source.is_moment, is_static};
      for (const Point& receiver : receivers) {
        for (const Point& shift : shifts) {
          const Point way = receiver - emitter.position + shift;
          // At the source itself the field is infinite, and no mesh helps.
          if (norm(way) <= 1e-6 * norm(scene_.mesh.bounds.extent())) continue;
          near.distance = std::min(near.distance, norm(way));
          near.clearance =
              std::min(near.clearance, on_bricks && !is_static ? clearance_on_bricks(way) : norm(way));
        }
      }
      near.phase = wavenumber * near.distance;
      if (near.distance < HUGE_VAL) near_fields_.push_back(near);
    }
  }
}

std::vector<double> SizeLimits::at_near_fields(const Locator& locator,
                                               const std::function<double(std::size_t cell)>& value) const {
  std::vector<double> values;
  for (const NearField& source : near_fields_) {
    const std::vector<Location> holding = locator.locate(source.position);
    values.push_back(!holding.empty() && scene_.mesh.owns(holding.front().cell) ? value(holding.front().cell)
                                                                                : -1);
  }
  return scene_.mesh.distribution.maxima(std::move(values));
}

double SizeLimits::speed(std::size_t cell) const {
  const Medium& medium = scene_.medium(cell);
  if (error_ == 0) return medium.slowest();
  if (medium.damping == 0) return speeds_.of(cell, typical_frequency_);
  if (typical_frequency_ == 0 || scene_.media.is_opaque(cell)) return medium.slowest();
  // A conductor shortens the waves.
  const double omega = 2 * std::numbers::pi * typical_frequency_;
  return std::min(medium.slowest(), medium.spread * omega / std::abs(medium.gamma(omega)));
}

double SizeLimits::largest_like(std::size_t cell, int order) const {
  const double across = largest(cell, order);
  if (horizontal_speed(cell) == 0) return across;
  return std::clamp(across * flatness_of(scene_.mesh, cell), across, widest(cell, order));
}

bool SizeLimits::follows_waves(std::size_t cell, int degree) const {
  return size_of_cell(scene_.mesh, cell) < followed_seconds_[degree] * speed(cell);
}

double SizeLimits::largest_for_medium(std::size_t cell, int order) const {
  if (error_ == 0 || !scene_.media.is_graded(cell) || scene_.mesh.is_added(cell)) return HUGE_VAL;
  if (const Jump* jump = scene_.media.jump_in(cell)) {
    // Measured on flat and slanted interfaces: the error goes with the square of the nodes' spacing.
    // The errors of many interfaces add up.
    const double factor = 0.09 + 0.25 * scene_.media.share_of_jumps();
    return order / wavenumber(cell) * std::sqrt(error_ / (factor * jump->contrast));
  }
  const double roughness =
      roughness_in(scene_.mesh, cell, scene_.media.field_in(scene_.model.materials, cell));
  return size_of_cell(scene_.mesh, cell) / std::cbrt(roughness / (0.3 * error_));
}

double SizeLimits::largest_at(const NearField& source, int order) const {
  // Fitted to the largest error of any field at receivers all around monopoles, dipoles and moments.
  const int dim = scene_.mesh.dim;
  const bool creeps = source.is_static && !source.is_monopole;
  // Along a row of quadrilaterals it creeps as far as in 3D.
  const int reach = creeps && has_hexahedra_ ? 3 : dim;
  double elements = 0.6 + (source.is_monopole ? 0 : 0.3 * reach) - std::log10(error_) * reach / 6;
  elements += creeps ? elements / 3 : source.is_moment ? 0.4 : 0;
  // Within a wavelength, the waves do not yet outweigh the near field's error.
  elements += (source.is_moment ? 1.4 : has_hexahedra_ ? 0.7 : 0.35) / (1 + std::pow(source.phase / 5, 4));
  // On hexahedra the near field's error reaches further, along the source's row of elements.
  if (has_hexahedra_)
    return source.clearance / elements / std::max(1.25, -0.95 - 1.1 * std::log10(error_)) *
           std::pow(std::min(order, 7) / 7.0, source.is_monopole ? 1 : 0.6 * dim);
  // Tetrahedra vary more than triangles, and a long one may reach from the source to the receiver.
  return (dim == 3 ? 0.75 : 1) * source.distance / elements * std::sqrt(std::min(order, 6) / 6.0);
}

double SizeLimits::wavenumber(std::size_t cell) const {
  return 2 * std::numbers::pi * typical_frequency_ / speed(cell);
}

/// A trace's error over an edge's. It is 1 in a long edge's shadow, and more where waves meet edges again and
/// again.
double SizeLimits::weight_of_edges(double age) const {
  const Mesh& mesh = scene_.mesh;
  double volume = 0, wavelengths = 0, swept = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell)
    volume += mesh.owns(cell) ? straight_geometry(mesh, cell).measure : 0;
  volume = mesh.distribution.sum(volume);
  for (const SharpEdge& edge : edges_) {
    if (!mesh.owns(edge.cells.front())) continue;
    const double length = mesh.dim == 3 ? norm(edge.to - edge.from) : 1, k = wavenumber(edge.cells.front());
    wavelengths += length * k / (2 * std::numbers::pi);
    // Once the age tells the modes apart, their frequencies' errors add up in step.
    const double path = speed(edge.cells.front()) * age,
                 modes_apart = path / (volume * (mesh.dim == 3 ? k * k / std::numbers::pi : k));
    swept += 6 * length / k * path * (1 + 3 * modes_apart);
  }
  mesh.distribution.add_up({&wavelengths, &swept});
  return std::sqrt(std::max(swept / volume, mesh.dim == 3 ? std::min(1.0, wavelengths / 5) : 1));
}

double SizeLimits::largest_at(const SharpEdge& edge, int order) const {
  const Medium& medium = scene_.medium(edge.cells.front());
  const double power = std::max(1.0, 2 * std::numbers::pi / edge.angle);
  // A solid's corners are nearly as singular as its cracks.
  const double own_power = medium.has_shear() ? 0.73 + 0.27 * power : power;
  // Between corners that are close, as in a neck, the field varies faster than the waves do.
  double k = wavenumber(edge.cells.front());
  for (std::size_t i = 0; scene_.mesh.dim == 2 && i < edge_starts_.size(); ++i) {
    if (const Point other{edge_starts_[i]}; other != edge.from)
      k = std::max(k, std::min(10 * wavenumber(edge.cells.front()), 2 / norm(other - edge.from)));
  }
  return order * order / k * std::pow(edge_error_ / strength_of(edge), 1 / own_power);
}

int SizeLimits::least_order() const {
  return error_ > 0
             ? std::clamp(static_cast<int>(std::lround(-std::log10(error_))) + (edge_starts_.empty() ? 0 : 1),
                          2, max_simplex_order)
             : 2;
}

double size_of_cell(const Mesh& mesh, std::size_t cell) {
  if (mesh.shape(cell) == CellShape::hex) return typical_edge(mesh, cell);
  std::array<Point, 4> corners{};
  for (int i = 0; i <= mesh.dim; ++i) corners[i] = mesh.corner(cell, i);
  return measures_of(mesh.dim, corners).size(mesh.dim);
}

}  // namespace dgwave
