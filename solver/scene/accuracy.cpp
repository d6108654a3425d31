#include "solver/scene/accuracy.hpp"

#include <numbers>

#include <numeric>
#include "solver/scene/band.hpp"

namespace dgwave {
namespace {

/// One trace that must be right.
struct Trace {
  std::vector<SpectralLine> lines;
  double lifetime;  // of its waves, in seconds
};

/// What a source radiates: a point's field gains a root of the frequency in 2D and all of it in 3D, and a
/// moment's once more.
std::vector<SpectralLine> radiated_by(const Scene& scene, const Drive& drive, std::size_t number) {
  const bool point = number < scene.model.sources.size() && !scene.model.sources[number].wave;
  const int power = (point ? scene.mesh.dim - 1 : 0) + (drive.is_rate ? 2 : 0);
  std::vector<SpectralLine> lines = drive.analysis.narrow_lines;
  for (SpectralLine& line : lines)
    line.energy *= std::pow(line.frequency / drive.analysis.top_frequency, power);
  return lines;
}

/// A standing wave's one line, or the spectrum of a Gaussian pulse.
std::vector<SpectralLine> lines_of(const InitialBand& band) {
  if (band.top < 1.3 * band.mean) return {{band.top, 1}};
  std::vector<SpectralLine> lines;
  for (int i = 1; i <= 40; ++i)
    lines.push_back(
        {i * band.top / 25, std::pow(0.03, 2 * i * i / 625.0) * (band.top < 2.7 * band.mean ? i : 1)});
  return lines;
}

std::vector<Trace> traces_of(const Scene& scene, const std::vector<Drive>& drives) {
  const Model& model = scene.model;
  const double lifetime = lifetime_of_waves(scene, drives);
  const std::optional<double> asked =
      model.room ? model.room->max_frequency : model.accuracy.value().max_frequency;
  const InitialBand initial = initial_band(scene, Orders(scene.mesh.size(), model.order));
  std::vector<Trace> traces;
  // An error that grows with time is less over a whole trace than at its end.
  for (std::size_t i = 0; i < drives.size(); ++i)
    traces.push_back({radiated_by(scene, drives[i], i), (model.exact.empty() ? 0.6 : 1) * lifetime});
  if (initial.top > 0) traces.push_back({lines_of(initial), lifetime});
  const double top = std::max(highest_frequency(drives), initial.top);
  for (Trace& trace : traces) {
    for (SpectralLine& line : trace.lines) line.frequency *= std::max(1.0, asked.value_or(0) / top);
    if (asked.value_or(top) < top)
      std::erase_if(trace.lines, [&](const SpectralLine& line) { return line.frequency > *asked; });
  }
  std::erase_if(traces, [](const Trace& trace) { return trace.lines.empty(); });
  if (traces.empty() && asked) traces.push_back({{{*asked, 1}}, lifetime});
  std::vector<double> monitored = model.spectra;
  if (model.far_field)
    monitored.insert(monitored.end(), model.far_field->frequencies.begin(),
                     model.far_field->frequencies.end());
  if (!monitored.empty()) traces.push_back({{{std::ranges::max(monitored), 1}}, 0.6 * lifetime});
  return traces;
}

/// With elements that a wave crosses in so many seconds.
double worst_error(const std::vector<Trace>& traces, int order, double seconds) {
  double worst = 0;
  for (const auto& [lines, lifetime] : traces) {
    double all = 0, wrong = 0;
    for (const auto& [frequency, energy] : lines) {
      all += energy;
      wrong +=
          energy * std::pow(std::min(1.0, mesh_error(order, frequency * seconds, frequency * lifetime)), 2);
    }
    worst = std::max(worst, std::sqrt(wrong / all));
  }
  return worst;
}

double knob(const char* name, double usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atof(text) : usual;
}

}  // namespace

double lifetime_of_waves(const Scene& scene, const std::vector<Drive>& drives) {
  const double run = scene.model.end - earliest_start(drives);
  for (std::size_t face = 0; face < scene.mesh.neighbours.size(); ++face) {
    const bool walled = scene.assignment.wall(face) != no_index && !scene.is_open(face);
    if (walled || scene.mesh.is_periodic(face) || scene.media.is_graded(cell_of(face)) ||
        scene.medium(cell_of(face)) != scene.medium(0))
      return run;
  }
  return std::min(run, norm(scene.mesh.bounds.extent()) / scene.medium(0).slowest());
}

SizeLimits::SizeLimits(const Scene& scene, const std::vector<Drive>& drives)
    : scene_(scene), error_(scene.model.accuracy.value_or(Accuracy{}).error.value_or(0)) {
  const Model& model = scene.model;
  const std::vector<Trace> traces = error_ > 0 ? traces_of(scene, drives) : std::vector<Trace>();
  const double allowed = error_ / (scene.mesh.dim == 3 ? knob("K3", 1) : knob("K2", 1));
  for (int order = 1; order <= max_order; ++order) {
    double& seconds = seconds_[order] =
        model.room ? size_for_reverberation(order, 1 / model.room->max_frequency) : HUGE_VAL;
    if (traces.empty()) continue;
    // On a fixed ladder, so that a slight change of the case leaves the mesh as it is.
    int low = -64 * 128, high = 64 * 128;
    while (high - low > 1) {
      const int middle = std::midpoint(low, high);
      (worst_error(traces, order, std::exp2(middle / 64.0)) <= allowed ? low : high) = middle;
    }
    seconds = std::min(seconds, std::exp2(low / 64.0));
  }
  typical_frequency_ = 0.5 / seconds_[4];
  for (const Source& source : model.sources) {
    for (const Emitter& emitter : source.emitters) {
      double distance = HUGE_VAL;
      for (const Receiver& receiver : model.receivers)
        distance = std::min(distance, norm(receiver.position - emitter.position));
      if (error_ > 0 && distance > 0 && distance < HUGE_VAL)
        near_fields_.push_back({emitter.position, distance});
    }
  }
}

double SizeLimits::speed(std::size_t cell) const {
  const Medium& medium = scene_.medium(cell);
  if (medium.damping == 0) return medium.slowest();
  // A conductor shortens the waves, until it is so good that they hardly enter it.
  const double shortening =
      std::sqrt(std::hypot(1, medium.damping / (2 * std::numbers::pi * typical_frequency_)));
  return medium.slowest() / (shortening < 10 ? shortening : 1);
}

double SizeLimits::largest_at(const NearField& source, int order) const {
  return source.distance * order / (knob("KN", 3) * -std::log10(error_));
}

int SizeLimits::least_order() const {
  return error_ > 0 ? std::clamp(static_cast<int>(std::lround(-std::log10(error_))), 2, max_order) : 2;
}

double size_of_cell(const Mesh& mesh, std::size_t cell) {
  return mean_edge(mesh, cell) / (mesh.dim == 3 ? 1.3 : 1);
}

}  // namespace dgwave
