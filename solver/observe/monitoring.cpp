#include "solver/observe/monitoring.hpp"

#include <numbers>
#include <numeric>

#include "mesh/surface.hpp"
#include "solver/observe/far_field.hpp"
#include "solver/time/accuracy.hpp"

namespace dgwave {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// The frequencies of each transform, with their key.
std::array<std::pair<std::string, std::vector<double>>, 2> frequency_lists(const Model& model) {
  return {{{"output.spectra.frequencies", model.spectra},
           {"output.far_field.frequencies",
            model.far_field ? model.far_field->frequencies : std::vector<double>()}}};
}

void vet_frequencies(const Discretisation& d, std::vector<Warning>& warnings) {
  for (const auto& [key, frequencies] : frequency_lists(d.model)) {
    if (frequencies.empty()) continue;
    const double top = *std::max_element(frequencies.begin(), frequencies.end());
    if (2 * top * d.schedule.step() >= 1) {
      refuse(key,
             "{:.6g} Hz is more than steps of {:.3g} s can tell apart, which is {:.4g} Hz. Check the unit, "
             "or refine the mesh.",
             top, d.schedule.step(), 0.5 / d.schedule.step());
    }
    if (const double resolved = d.resolution.frequency; top > resolved) {
      warnings.push_back(
          {key, fmt::format("the mesh resolves only {:.4g} Hz, not {:.6g} Hz. Divide the element size "
                            "by {:.2f}, or raise the order.",
                            resolved, top, top / resolved)});
    }
  }
}

/// The even delays at which a peak map samples a plane wave's signal. Cubics through them err by 1e-4.
struct WaveDelays {
  double first, spacing;
  std::size_t count;
};

WaveDelays delays_of(const Discretisation& d, const IncidentWave& wave) {
  constexpr double radians_apart = 0.25, margin = 2;
  const Bounds& bounds = d.mesh.bounds;
  double reach = 0;
  for (int axis = 0; axis < d.mesh.dim; ++axis)
    reach += std::abs(wave.slowness[axis]) * bounds.extent()[axis] / 2;
  const double band =
      std::clamp(wave.drive->analysis.top_frequency, d.resolution.frequency, 4 * d.resolution.frequency);
  const double spacing = radians_apart / (two_pi * band);
  return {wave.delay(0.5 * (bounds.min + bounds.max)) - reach - margin * spacing, spacing,
          static_cast<std::size_t>(2 * reach / spacing + 2 * margin + 2)};
}

void add_plane_waves(const Discretisation& d, const std::vector<Barycentric>& points, Peaks& peaks) {
  std::vector<WaveDelays> delays;
  for (const IncidentWave& wave : d.incidence.waves()) {
    peaks.wave_samples += delays.emplace_back(delays_of(d, wave)).count;
    for (int i = 0; i < d.shape().fields; ++i)
      peaks.wave_states.push_back(wave.state[i] * Excitation{wave.drive}.unit() /
                                  d.scales.of(d.traits.fields[i]));
  }
  const CellSampler sampler(d.mesh, points);
  for (Index cell = 0; cell < d.mesh.size(); ++cell) {
    if (!d.incidence.is_scattered(cell) || d.mesh.is_added(cell)) continue;
    peaks.unlit.push_back(cell);
    for (std::size_t wave = 0, before = 0; wave < delays.size(); before += delays[wave++].count) {
      for (std::size_t point = 0; point < points.size(); ++point) {
        const double delay =
            d.incidence.waves()[wave].delay(d.mesh.bounds.nearest(sampler.position(cell, point)));
        peaks.places.push_back(static_cast<double>(before) +
                               (delay - delays[wave].first) / delays[wave].spacing);
      }
    }
  }
}

Peaks make_peaks(const Discretisation& d) {
  Peaks peaks;
  for (const std::string& name : d.model.peaks) {
    for (const Field& field : d.traits.fields)
      peaks.weights.push_back(field.name == name ? 1 : field.array == name ? field.multiplicity() : 0);
  }
  if (peaks.weights.empty()) return peaks;
  const std::vector<Barycentric> points = Lattice(d.mesh.dim, d.model.order).points();
  add_plane_waves(d, points, peaks);
  for (const Barycentric& point : points) {
    for (const double value : d.element.basis_at(point)) peaks.values.push_back(value);
  }
  return peaks;
}

/// Where cells lie on both sides, their mean.
Fluxes make_fluxes(const Discretisation& d) {
  const std::string key = "output.flux.surfaces";
  const double unit_area = std::pow(d.scales.length, d.mesh.dim - 1);
  Fluxes fluxes;
  for (const std::string& name : d.model.flux_surfaces) {
    fluxes.values = d.rule.value().matrices().face_values;
    for (const auto& [behind, ahead] : orient_surface(d.mesh, surface_groups(d.mesh, name, key)).faces) {
      if (d.mesh.is_added(behind == no_index ? cell_of(ahead) : cell_of(behind)) &&
          d.mesh.is_added(ahead == no_index ? cell_of(behind) : cell_of(ahead)))
        continue;
      std::vector<Index> sides{behind, ahead};
      std::erase_if(sides,
                    [&](Index face) { return face == no_index || d.incidence.is_scattered(cell_of(face)); });
      if (sides.empty()) {
        refuse(key,
               "at {}, '{}' lies in the PML or next to it, where the plane wave is left out. Keep it two "
               "elements away.",
               format_point(face_centre(d.mesh, std::min(behind, ahead)), d.mesh.dim), name);
      }
      for (const Index face : sides) {
        fluxes.links.push_back(face);
        const double share = (face == behind ? 1 : -1) / (static_cast<double>(sides.size()) * unit_area);
        for (const FacePoint& point : d.rule.value().points_of(face)) {
          for (int axis = 0; axis < d.mesh.dim; ++axis) fluxes.normals.push_back(share * point.normal[axis]);
        }
      }
    }
    fluxes.starts.push_back(static_cast<std::uint32_t>(fluxes.links.size()));
  }
  return fluxes;
}

struct SignalSpectrum {
  std::complex<double> value;
  double bound;        // on that at any frequency
  bool stays = false;  // at its last value
};

/// A signal that has come to rest, as a step does, is taken to stay there.
SignalSpectrum spectrum_of(const Drive& drive, double frequency, double end, std::size_t steps) {
  const Signal& signal = drive.signal;
  const double start = std::min(0.0, drive.analysis.onset);
  const std::size_t count = std::max<std::size_t>(4 * steps, 4096);
  const double interval = (end - start) / static_cast<double>(count);
  SignalSpectrum found{0, 0};
  for (std::size_t i = 0; i < count; ++i) {
    const double time = start + (static_cast<double>(i) + 0.5) * interval;
    const double part = signal.at(time) * interval;
    if (part == 0) continue;
    found.value += part * std::polar(1.0, -two_pi * frequency * time);
    found.bound += std::abs(part);
  }
  const double last = signal.at(end);
  const double turn = two_pi * frequency * interval;
  if (std::abs(last - signal.at(end - interval)) + std::abs(last - signal.at(end - 2 * interval)) <
      1e-3 * turn * std::abs(last)) {
    found.value += last * interval * std::polar(1.0, -two_pi * frequency * end) /
                   std::complex(0.0, 2 * std::sin(turn / 2));
    found.bound = std::min(found.bound, 2 * std::abs(last) * interval / turn);
    found.stays = true;
  }
  return found;
}

}  // namespace

Monitors make_monitors(const Discretisation& d, std::vector<Warning>& warnings) {
  vet_frequencies(d, warnings);
  Monitors monitors{{}, make_peaks(d), make_fluxes(d)};
  auto& [whole, far] = monitors.transforms;
  whole.frequencies = d.model.spectra.size();
  whole.elements.resize(whole.frequencies > 0 ? d.mesh.size() : 0);
  std::iota(whole.elements.begin(), whole.elements.end(), 0);
  if (d.model.far_field) far = {d.model.far_field->frequencies.size(), FarField(d).elements()};
  return monitors;
}

void append_phases(const Discretisation& d, double time, double duration, std::vector<double>& table) {
  const auto append = [&](const std::vector<double>& frequencies) {
    for (const double frequency : frequencies) {
      const std::complex<double> phase = std::polar(duration / d.scales.time(), -two_pi * frequency * time);
      table.insert(table.end(), {phase.real(), phase.imag()});
    }
  };
  append(d.model.spectra);
  if (d.model.far_field) append(d.model.far_field->frequencies);
  if (d.model.peaks.empty()) return;
  for (const IncidentWave& wave : d.incidence.waves()) {
    const auto [first, spacing, count] = delays_of(d, wave);
    const Excitation excitation{wave.drive};
    for (std::size_t i = 0; i < count; ++i)
      table.push_back(excitation.at(time - first - static_cast<double>(i) * spacing));
  }
}

Spectrum::Spectrum(const Discretisation& d, double frequency, double end) : d_(d), frequency_(frequency) {
  if (!d.drives.empty()) {
    const SignalSpectrum first = spectrum_of(d.drives.front(), frequency, end, d.schedule.steps);
    faint_ = !(std::abs(first.value) > 1e-3 * first.bound);
    if (first.bound > 0) signal_ = std::abs(first.value) > 1e-6 * first.bound ? first.value : NAN;
    const double step = d.schedule.step();
    if (first.stays) {
      remainder_ = std::polar(step / d.scales.time(), -two_pi * frequency * end) /
                   (std::polar(1.0, two_pi * frequency * step) - 1.0);
    }
  }
  for (const IncidentWave& wave : d.incidence.waves())
    waves_.push_back(spectrum_of(*wave.drive, frequency, end, d.schedule.steps).value / signal_);
}

Spectrum::Complex Spectrum::unit(int field) const {
  return d_.scales.of(d_.traits.fields[field]) * d_.scales.time() / signal_;
}

std::array<Spectrum::Complex, 9> Spectrum::incident(const Point& point) const {
  std::array<Complex, 9> sum{};
  for (std::size_t i = 0; i < waves_.size(); ++i) {
    const IncidentWave& wave = d_.incidence.waves()[i];
    const Complex phase = waves_[i] * std::polar(1.0, -two_pi * frequency_ * wave.delay(point));
    for (int field = 0; field < d_.shape().fields; ++field) sum[field] += phase * wave.state[field];
  }
  return sum;
}

std::vector<Warning> advise_on_spectra(const Discretisation& d, double end,
                                       const std::vector<double>& energies) {
  std::vector<Warning> warnings;
  const double most = *std::max_element(energies.begin(), energies.end());
  bool any = false;
  for (const auto& [key, frequencies] : frequency_lists(d.model)) {
    any = any || !frequencies.empty();
    for (const double frequency : frequencies) {
      if (!Spectrum(d, frequency, end).is_faint()) continue;
      warnings.push_back(
          {key, fmt::format("the signal holds almost nothing at {:.6g} Hz, so errors may swamp the "
                            "result there, or it is NaN. Centre the signal nearer to it.",
                            frequency)});
      break;
    }
  }
  if (any && energies.back() > 1e-4 * most) {
    warnings.push_back(
        {"time.end", fmt::format("the run ended too soon for its spectra: {:.3g}% of the largest energy "
                                 "is still in the mesh. Lengthen it, unless what remains is static.",
                                 100 * energies.back() / most)});
  }
  return warnings;
}

}  // namespace dgwave
