#include "solver/scene/expected_traces.hpp"

#include <numbers>

#include "solver/scene/initial_spectrum.hpp"

namespace dgwave {
namespace {

bool has_echoes(const Scene& scene) {
  // Initial fields linger in a plasma.
  bool found = !scene.model.initial.empty() && !scene.media.of_first_cell().loss.poles.empty();
  for (std::size_t face = 0; face < scene.mesh.neighbours.size() && !found; ++face) {
    const bool walled = scene.assignment.wall(face) != no_index && !scene.is_open(face);
    found = walled || scene.mesh.is_periodic(face) || scene.media.is_graded(cell_of(face)) ||
            scene.medium(cell_of(face)) != scene.media.of_first_cell();
  }
  return scene.mesh.distribution.any(found);
}

/// What a source radiates: a point's field gains a root of the frequency in 2D and all of it in 3D, and a
/// moment's once more.
std::vector<SpectralLine> radiated_by(const Scene& scene, const Drive& drive, std::size_t number) {
  const bool point = number < scene.model.sources.size() && !scene.model.sources[number].wave &&
                     !scene.model.sources[number].transducer;
  const int power = (point ? scene.mesh.dim - 1 : 0) + (drive.is_rate ? 2 : 0);
  std::vector<SpectralLine> lines = drive.analysis.narrow_lines;
  for (SpectralLine& line : lines)
    line.energy *= std::pow(line.frequency / drive.analysis.top_frequency, power);
  return lines;
}

/// By source, the farthest that a receiver lies from it in any shot. The last is for waves that start
/// anywhere.
std::vector<double> longest_offsets(const Scene& scene) {
  std::vector<double> offsets(scene.model.sources.size() + 1);
  scene.model.for_shots([&](const Shot& shot) {
    const auto include = [&](double& offset, const std::vector<Emitter>& emitters) {
      Bounds starts = emitters.empty() ? scene.mesh.bounds : Bounds();
      for (const Emitter& emitter : emitters) starts.include(emitter.position);
      for (const Point& receiver : *shot.receivers)
        offset = std::max(offset, norm(starts.farthest(receiver) - receiver));
    };
    for (std::size_t i = 0; i < shot.sources.size(); ++i)
      include(offsets[shot.numbers[i]], shot.sources[i].emitters);
    include(offsets.back(), {});
  });
  return offsets;
}

/// The root mean square age of the waves in a trace at that distance.
double age_of_waves(const Scene& scene, double lifetime, double distance) {
  const Model& model = scene.model;
  if (!model.exact.empty() || model.receivers.empty()) return lifetime;
  const double speed = scene.media.speeds().slowest;
  // Echoes fill the run about evenly.
  return std::clamp(distance / speed, has_echoes(scene) ? lifetime / std::numbers::sqrt3 : 0, lifetime);
}

/// A corner in a slip rate is a jump in the ground's velocity, which no mesh resolves.
void require_bounded_band(const ExpectedTrace& trace, const Drive& drive, double error) {
  const double top = drive.analysis.top_frequency;
  double all = 0, beyond = 0;
  for (const auto& [frequency, energy] : trace.lines) {
    all += energy;
    beyond += frequency > 4 * top ? energy : 0;
  }
  if (beyond > error * error * all)
    refuse("accuracy.max_frequency",
           "the key is missing. The slip rates of `{}` are so sharp that {:.2g}% of the ground's velocity "
           "lies above {:.3g} Hz. "
           "Add the highest frequency that you need, and low-pass the seismograms there.",
           drive.key, 100 * std::sqrt(beyond / all), 4 * top);
}

}  // namespace

double lifetime_of_waves(const Scene& scene, const std::vector<Drive>& drives) {
  double run = scene.model.end - earliest_start(drives);
  // Ports drain a device, and what matters of a sharp resonance is its frequency, not its phase at the cap.
  if (const Model& model = scene.model; model.decay && !model.port_frequencies.empty())
    run = std::min(run, 10 / model.port_frequencies.back() +
                            10 * norm(scene.mesh.bounds.extent()) / scene.media.of_first_cell().slowest());
  return has_echoes(scene)
             ? run
             : std::min(run, norm(scene.mesh.bounds.extent()) / scene.media.of_first_cell().slowest());
}

std::vector<ExpectedTrace> expected_traces(const Scene& scene, const std::vector<Drive>& drives) {
  const Model& model = scene.model;
  const double lifetime = lifetime_of_waves(scene, drives);
  const std::optional<double> asked =
      model.room ? model.room->max_frequency : model.accuracy.value().max_frequency;
  InitialBand initial = initial_band(scene);
  // Uniform fields move only if they do not fit the walls, and then in the domain's own modes.
  if (initial.top == 0 && initial.energy > 0)
    initial.mean = initial.high = initial.top =
        scene.media.speeds().fastest / norm(scene.mesh.bounds.extent());
  std::vector<ExpectedTrace> traces;
  traces.reserve(drives.size());
  const std::vector<double> offsets = longest_offsets(scene);
  for (std::size_t i = 0; i < drives.size(); ++i)
    traces.push_back({radiated_by(scene, drives[i], i),
                      age_of_waves(scene, lifetime, offsets[std::min(i, model.sources.size())]),
                      ExpectedTrace::Kind::signal});
  for (std::size_t i = 0; !asked && i < model.sources.size(); ++i) {
    if (model.sources[i].has_own_rates())
      require_bounded_band(traces[i], drives[i], model.accuracy.value().error.value());
  }
  std::optional<ExpectedTrace> start;
  if (initial.top > 0) {
    const auto [lines, own] = initial_spectrum(scene, initial, asked);
    // The band is that of a dispersive medium's slowest waves, and its fastest go further.
    double index = 1;
    for (const Medium& medium : scene.media.rows()) index = std::max(index, medium.index);
    traces.push_back({lines,
                      scene.mesh.distribution.max(index) * age_of_waves(scene, lifetime, offsets.back()),
                      initial.is_standing_wave() ? ExpectedTrace::Kind::tone : ExpectedTrace::Kind::pulse});
    // Details that the nodes miss would pass for long waves, which no filter removes.
    if (asked) start = {own, 0};
  }
  const double top = std::max(highest_frequency(drives), initial.top);
  for (std::size_t i = traces.size(); asked && i-- > 0;) {
    if (*asked > top) {
      // The same signal, as if it reached that far.
      traces.push_back(traces[i]);
      for (SpectralLine& line : traces.back().lines) line.frequency *= *asked / top;
    }
    std::erase_if((*asked > top ? traces.back() : traces[i]).lines, [&](const SpectralLine& line) {
      return line.frequency > (*asked > top ? 1.6 : 1) * *asked;
    });
  }
  std::erase_if(traces, [](const ExpectedTrace& trace) { return trace.lines.empty(); });
  if (traces.empty() && asked) traces.push_back({{{*asked, 1}}, lifetime});
  if (start) traces.push_back(*start);
  const std::vector<double> monitored = model.monitored_frequencies();
  // A transform has no milder frequencies to average with, so it gets a margin.
  if (!monitored.empty()) traces.push_back({{{1.15 * std::ranges::max(monitored), 1}}, 0.6 * lifetime});
  return traces;
}

double rms_frequency(const std::vector<SpectralLine>& lines) {
  double all = 0, squares = 0;
  for (const auto& [frequency, energy] : lines) {
    all += energy;
    squares += energy * frequency * frequency;
  }
  return std::sqrt(squares / all);
}

}  // namespace dgwave
