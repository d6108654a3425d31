#include "solver/scene/initial_spectrum.hpp"

#include <numbers>
#include <random>

#include "core/lists.hpp"
#include "mesh/geometry.hpp"
#include "solver/scene/fronts.hpp"

namespace dgwave {
namespace {

/// The spectrum f^(d - 1) exp(-(f / width)^2) that has the band's two means. It is exact for a Gaussian pulse
/// in d dimensions, and narrows to one line for a standing wave.
std::vector<SpectralLine> smooth_spectrum(const InitialBand& band) {
  if (band.is_standing_wave()) return {{band.high, 1}};
  const double width = std::sqrt(band.high * band.high - band.mean * band.mean);
  const double d = std::max(1.0, 2 * std::pow(band.mean / width, 2));
  std::vector<SpectralLine> lines;
  for (int i = 1; i <= 64; ++i) {
    const double frequency = (band.high + 3 * width) * i / 64;
    lines.push_back(
        {frequency, std::pow(frequency / band.high, d - 1) * std::exp(-std::pow(frequency / width, 2))});
  }
  return lines;
}

/// The part of an initial velocity's energy that leaves as P waves.
double compressional_share(const Scene& scene) {
  const Mesh& mesh = scene.mesh;
  double divergences = 0, gradients = 0;
  if (std::ranges::any_of(scene.model.initial,
                          [&](const auto& entry) { return scene.traits.fields[entry.first].is_force; }))
    return 1;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (cell % (1 + mesh.size() / 10'000) != 0) continue;
    const Point centre = cell_centre(mesh, cell);
    const double distance = 0.01 * mean_edge(mesh, cell), measure = straight_geometry(mesh, cell).measure;
    double divergence = 0;
    for (const auto& [field, value] : scene.model.initial) {
      for (int axis = 0; axis < mesh.dim; ++axis) {
        Point step{};
        step[axis] = distance;
        const double slope = (value(centre + step, 0) - value(centre - step, 0)) / distance;
        gradients += measure * slope * slope;
        if (axis == scene.traits.fields[field].component) divergence += slope;
      }
    }
    divergences += measure * divergence * divergence;
  }
  return divergences < gradients ? divergences / gradients : 1;
}

/// Twelfth differences pass about half an octave around the wave whose length is two of their steps, and its
/// odd harmonics. They are sampled in boxes, which divide where the last half octave was strong.
class HalfOctaves {
 public:
  struct Finding {
    double energy = 0;
    Point strongest{};
  };

  explicit HalfOctaves(const Scene& scene) : scene_(scene), dim_(scene.mesh.dim), locator_(scene.mesh) {
    Bounds held;
    for (const auto& entry : scene.model.initial) {
      for (const Index cell : cells_holding(scene.mesh, entry.second))
        held.unite(cell_bounds(scene.mesh, cell));
    }
    if (held.min[0] > held.max[0]) held = scene.mesh.bounds;
    const Point sides = held.extent();
    boxes_ = {{held.min, sides, sides[0] * sides[1] * (dim_ == 3 ? sides[2] : 1)}};
    while (static_cast<double>(boxes_.size()) < wanted_boxes()) {
      for (const Box& box : std::exchange(boxes_, {})) divide(box, 2);
    }
  }

  /// The share of a wave's energy that passes, by its frequency over the half octave's.
  static double gain(double ratio) { return std::pow(std::sin(std::numbers::pi / 2 * ratio), 4 * reach); }

  /// The frequencies must ascend. An energy below `harmless` may be too high.
  Finding around(double frequency, double harmless) {
    const std::vector<Point> points = transformed(boxes_, [&](const Box& box) {
      return box.corner + Point{chance() * box.sides[0], chance() * box.sides[1], chance() * box.sides[2]};
    });
    Finding found;
    std::vector<double> energies(boxes_.size());
    double volume = 0;
    for (const bool within_material : {false, true}) {
      double most = volume = found.energy = 0;
      for (std::size_t i = 0; i < boxes_.size(); ++i) {
        const double density = within_material && energies[i] < 1e-6 * harmless
                                   ? 0
                                   : density_at(points[i], frequency, within_material);
        if (density > most) std::tie(most, found.strongest) = std::pair(density, points[i]);
        found.energy += energies[i] = boxes_[i].weight * density;
        volume += boxes_[i].weight;
      }
      if (found.energy < harmless) break;
    }
    // Some go by volume, since a sample may have missed a detail.
    for (auto energy = energies.begin(); Box box : std::exchange(boxes_, {})) {
      const double count = wanted_boxes() * (0.3 * box.weight / volume +
                                             (found.energy > 0 ? 0.7 * *energy++ / found.energy : 0));
      box.weight /= std::min(1.0, count);
      if (chance() < count) divide(box, count);
    }
    return found;
  }

 private:
  static constexpr int reach = 6;

  struct Box {
    Point corner, sides;
    double weight;  // the volume that it stands for
  };

  [[nodiscard]] double wanted_boxes() const { return dim_ == 3 ? 4096 : 2048; }
  double chance() { return static_cast<double>(random_()) / 0x1p32; }

  void divide(Box box, double count) {
    if (count < 2) return boxes_.push_back(box);
    const auto axis = std::ranges::max_element(box.sides) - box.sides.begin();
    box.sides[axis] /= 2;
    box.weight /= 2;
    divide(box, count / 2);
    box.corner[axis] += box.sides[axis];
    divide(box, count / 2);
  }

  /// With `within_material`, which is slow, it leaves out differences that reach beyond the point's material.
  [[nodiscard]] double density_at(const Point& point, double frequency, bool within_material) const {
    const std::vector<Location> holding = locator_.locate(point);
    if (holding.empty()) return 0;
    const std::size_t cell = holding.front().cell;
    // A field may bend at an interface, or be infinite in a hole.
    const auto goes_on_at = [&](const Point& other) {
      if (scene_.mesh.bounds.nearest(other) != other) return true;
      const std::vector<Location> there = locator_.locate(other);
      return !there.empty() &&
             scene_.assignment.material(there.front().cell) == scene_.assignment.material(cell);
    };
    double density = 0;
    for (int axis = 0; axis < dim_; ++axis) {
      Point step{};
      step[axis] = scene_.medium(cell).speeds[0] / (2 * frequency);
      PointState difference{};
      double weight = std::pow(0.25, reach);
      for (int i = 0; i <= 2 * reach; ++i) {
        difference = difference + weight * initial_state(scene_.model, point + (i - reach) * step);
        weight *= (i - 2.0 * reach) / (i + 1);
      }
      if (!within_material || std::ranges::all_of(std::array{-reach, reach, -reach / 2, reach / 2},
                                                  [&](int i) { return goes_on_at(point + i * step); }))
        density += scene_.energy_in(cell, difference);
    }
    return density;
  }

  const Scene& scene_;
  int dim_;
  Locator locator_;
  std::vector<Box> boxes_;
  std::mt19937 random_;  // NOLINT(bugprone-random-generator-seed): a case must always get the same mesh
};

/// Adds what the `smooth` spectrum lacks: the fields' own kinks and details, fronts from walls and
/// interfaces, and the waves that a ringing medium sends into others.
InitialSpectrum with_tail(const Scene& scene, const InitialBand& band,
                          const std::vector<SpectralLine>& smooth, std::optional<double> asked) {
  constexpr int last = 10;
  const double quarter_octave = std::exp2(0.25);
  const double allowed = std::pow(scene.model.accuracy.value().error.value(), 2), negligible = 1e-3 * allowed;
  const std::array<Front, 3> fronts = strongest_fronts(scene, band);
  HalfOctaves octaves(scene);
  double all = 0;
  for (const SpectralLine& line : smooth) all += line.energy;
  InitialSpectrum found{smooth, smooth};
  // A receiver within that medium hears little else, and its surface adds higher frequencies.
  if (band.ringing > 1.2 * band.erring() && (scene.model.materials.size() > 1 || scene.media.is_graded(0)))
    found.lines.push_back({1.3 * band.ringing, std::sqrt(band.ringing_share) * all});
  for (int level = 0; level <= last; ++level) {
    const double frequency = band.top * std::exp2(0.5 * level);
    double known = 0;  // with a margin, since the smooth spectrum is only a fit
    for (const SpectralLine& line : smooth)
      known += 1.5 * line.energy / all * HalfOctaves::gain(line.frequency / frequency);
    const auto [energy, place] = octaves.around(frequency, (known + negligible / 4) * band.energy);
    // A receiver may lie where the details are focused. The last line stands for all above it.
    double share = std::max(0.0, energy / band.energy - known) * 4 * (level == last ? 3 : 1);
    const auto require_little = [&](double part, const char* cause, const Point& at, const char* remedy) {
      if (level == last && part > allowed)
        refuse("initial", "the fields {} at {}, so {:.2g}% of a trace lies above {:.3g} Hz. {}", cause,
               format_point(at, scene.mesh.dim), 100 * std::sqrt(part), frequency, remedy);
    };
    require_little(share, "jump, or have very fine details,", place, "Smooth them there.");
    if (share > negligible) found.own.push_back({frequency, share * all});
    for (const Front& front : fronts) {
      if (asked && frequency > *asked) break;
      const double part = front.share_above(frequency / quarter_octave) -
                          (level == last ? 0 : front.share_above(frequency * quarter_octave));
      require_little(asked ? 0 : part, "do not fit the boundary or the interface", front.start,
                     "Let them fall to zero before it. Or add `accuracy.max_frequency`, and low-pass the "
                     "traces there.");
      // Below a medium's own frequencies, the front that they cause is overrated.
      share += std::min(part, 0.1);
    }
    if (share > negligible && frequency <= asked.value_or(HUGE_VAL))
      found.lines.push_back({frequency, share * all});
    // Through the harmonics, that energy holds a part of all that lies higher.
    if (share <= negligible && energy < negligible * band.energy) break;
  }
  return found;
}

}  // namespace

InitialSpectrum initial_spectrum(const Scene& scene, const InitialBand& band, std::optional<double> asked) {
  scene.mesh.distribution.require_whole_if(true, "`accuracy` must look at its initial fields");
  InitialSpectrum found = with_tail(scene, band, smooth_spectrum(band), asked);
  // The band is that of the fastest waves. In a solid, the rest leaves as S waves of the same lengths.
  const double ratio = scene.media.speeds().most_ratio;
  if (ratio == 1) return found;
  const double share = compressional_share(scene);
  for (std::vector<SpectralLine>* lines : {&found.lines, &found.own}) {
    for (std::size_t i = lines->size(); i-- > 0;) {
      lines->push_back({ratio * (*lines)[i].frequency, (1 - share) * (*lines)[i].energy});
      (*lines)[i].energy *= share;
    }
  }
  return found;
}

}  // namespace dgwave
