#include "solver/observe/monitoring.hpp"

#include <numbers>
#include <set>

#include "core/lists.hpp"
#include "mesh/surface.hpp"
#include "solver/observe/far_field.hpp"
#include "solver/observe/resonances.hpp"
#include "solver/sources/fields.hpp"

namespace dgwave {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// Each list of frequencies, with its key.
std::array<std::pair<std::string, std::vector<double>>, 5> frequency_lists(const Model& model) {
  return {{{"output.spectra.frequencies", model.spectra},
           {"output.far_field.frequencies",
            model.far_field ? model.far_field->frequencies : std::vector<double>()},
           {"output.flux.frequencies", model.flux_frequencies},
           {"output.s_parameters.frequencies", model.port_frequencies},
           {"output.grid.frequencies", model.grid && model.grid->frequencies != model.spectra
                                           ? model.grid->frequencies
                                           : std::vector<double>()}}};
}

void vet_frequencies(const Space& space, const Schedule& schedule, std::vector<Warning>& warnings) {
  for (const auto& [key, frequencies] : frequency_lists(space.model)) {
    if (frequencies.empty()) continue;
    const double top = *std::max_element(frequencies.begin(), frequencies.end());
    if (2 * top * schedule.step() >= 1) {
      refuse(key,
             "{:.6g} Hz is more than steps of {:.3g} s can tell apart, which is {:.4g} Hz. Check the unit, "
             "or refine the mesh.",
             top, schedule.step(), 0.5 / schedule.step());
    }
    if (const double resolved = space.resolution.frequency; top > resolved) {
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

WaveDelays delays_of(const Space& space, const IncidentWave& wave) {
  constexpr double radians_apart = 0.25, margin = 2;
  const auto [least, most] = space.mesh.bounds.along(wave.slowness);
  const double band = std::clamp(wave.drive->analysis.top_frequency, space.resolution.frequency,
                                 4 * space.resolution.frequency);
  const double spacing = radians_apart / (two_pi * band);
  return {least - dot(wave.origin, wave.slowness) - margin * spacing, spacing,
          static_cast<std::size_t>((most - least) / spacing + 2 * margin + 2)};
}

void add_plane_waves(const Space& space, const Sources& sources, Peaks& peaks) {
  std::vector<WaveDelays> delays;
  for (const IncidentWave& wave : sources.incidence.waves()) {
    peaks.wave_samples += delays.emplace_back(delays_of(space, wave)).count;
    for (int i = 0; i < space.fields(); ++i)
      peaks.wave_states.push_back(wave.state[i] * Excitation{wave.drive}.unit() / space.unit_of(i) /
                                  sources.flow);
  }
  const std::vector<CellSampler> samplers = transformed(space.bases, [&](const Basis& basis) {
    return CellSampler(space.mesh, basis.shape.cell,
                       Lattice(basis.shape.cell, space.mesh.dim, basis.shape.order).points());
  });
  for (Index cell = 0; cell < space.mesh.size(); ++cell) {
    if (!sources.incidence.is_scattered(cell) || space.mesh.is_added(cell)) continue;
    const CellSampler& sampler = samplers[space.types[cell]];
    std::vector<double> places;
    for (std::size_t wave = 0, before = 0; wave < delays.size(); before += delays[wave++].count) {
      for (std::size_t point = 0; point < sampler.size(); ++point) {
        const double delay =
            sources.incidence.waves()[wave].delay(space.mesh.bounds.nearest(sampler.position(cell, point)));
        places.push_back(static_cast<double>(before) + (delay - delays[wave].first) / delays[wave].spacing);
      }
    }
    peaks.unlit.append(cell, places);
  }
}

std::vector<double> peak_weights(const Space& space, const std::vector<std::string>& names) {
  std::vector<double> weights;
  for (const std::string& name : names) {
    for (const Field& field : space.traits.fields)
      weights.push_back(field.name == name ? 1 : field.array == name ? field.multiplicity() : 0);
  }
  return weights;
}

Peaks make_peaks(const Space& space, const Sources& sources) {
  Peaks peaks{peak_weights(space, space.model.peaks)};
  if (!peaks.weights.empty() && sources.incidence.is_uniform()) add_plane_waves(space, sources, peaks);
  return peaks;
}

/// Where cells lie on both sides, their mean.
Fluxes make_fluxes(const Space& space, const Sources& sources) {
  const std::string key = "output.flux.surfaces";
  const double unit_area = std::pow(space.scales.length, space.mesh.dim - 1);
  Fluxes fluxes;
  for (const std::string& name : space.model.flux_surfaces) {
    for (const Source& source : space.model.sources) {
      if (surface_groups(space.mesh, source) == surface_groups(space.mesh, name, key))
        refuse(key, "'{}' carries a current, so the power jumps across it. Measure on a surface beside it.",
               name);
    }
    for (const auto& [behind, ahead, behind_share, ahead_share] :
         orient_surface(space.mesh, surface_groups(space.mesh, name, key)).faces) {
      if (space.mesh.is_added(behind == no_index ? cell_of(ahead) : cell_of(behind)) &&
          space.mesh.is_added(ahead == no_index ? cell_of(behind) : cell_of(ahead)))
        continue;
      std::vector<Index> sides{behind, ahead};
      std::erase_if(sides, [&](Index face) {
        return face == no_index || sources.incidence.is_scattered(cell_of(face));
      });
      if (sides.empty()) {
        refuse(key,
               "at {}, '{}' lies in the PML or next to it, where the plane wave is left out. Keep it two "
               "elements away.",
               format_point(face_centre(space.mesh, std::min(behind, ahead)), space.mesh.dim), name);
      }
      for (const Index face : sides) {
        std::vector<double> normals;
        const double share =
            (face == behind ? behind_share : -ahead_share) / (static_cast<double>(sides.size()) * unit_area);
        for (const FacePoint& point : space.rule(cell_of(face)).points_of(face)) {
          for (int axis = 0; axis < space.mesh.dim; ++axis) normals.push_back(share * point.normal[axis]);
        }
        fluxes.faces.append(face, normals);
      }
    }
    fluxes.starts.push_back(static_cast<std::uint32_t>(fluxes.faces.size()));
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
  const double start = std::min(0.0, drive.analysis.onset);
  const std::size_t count = std::max<std::size_t>(4 * steps, 4096);
  const double interval = (end - start) / static_cast<double>(count);
  SignalSpectrum found{0, 0};
  for (std::size_t i = 0; i < count; ++i) {
    const double time = start + (static_cast<double>(i) + 0.5) * interval;
    const double part = drive.at(time) * interval;
    if (part == 0) continue;
    found.value += part * std::polar(1.0, -two_pi * frequency * time);
    found.bound += std::abs(part);
  }
  const double last = drive.at(end);
  const double turn = two_pi * frequency * interval;
  if (std::abs(last - drive.at(end - interval)) + std::abs(last - drive.at(end - 2 * interval)) <
      1e-3 * turn * std::abs(last)) {
    found.value += last * interval * std::polar(1.0, -two_pi * frequency * end) /
                   std::complex(0.0, 2 * std::sin(turn / 2));
    found.bound = std::min(found.bound, 2 * std::abs(last) * interval / turn);
    found.stays = true;
  }
  return found;
}

}  // namespace

Monitors make_monitors(const Space& space, const Sources& sources, const Schedule& schedule,
                       const Observers& observers, std::vector<Warning>& warnings) {
  vet_frequencies(space, schedule, warnings);
  Monitors monitors{{}, make_peaks(space, sources), make_fluxes(space, sources)};
  auto& [whole, surfaces] = monitors.transforms;
  whole = {space.model.spectra.size(), sequence<Index>(space.model.spectra.empty() ? 0 : space.mesh.size())};
  std::set<std::uint32_t> beside;
  if (space.model.far_field)
    std::ranges::copy(FarField(space).elements(), std::inserter(beside, beside.end()));
  for (std::size_t i = 0; i < monitors.fluxes.faces.size() && !space.model.flux_frequencies.empty(); ++i)
    beside.insert(cell_of(monitors.fluxes.faces.elements[i]));
  surfaces = {space.model.surface_frequencies().size(), {beside.begin(), beside.end()}};
  if (const std::optional<OutputGrid>& request = space.model.grid;
      request && request->frequencies.size() + request->peaks.size() > 0)
    monitors.grid = {request->frequencies.size(), peak_weights(space, request->peaks), observers.grid.places};
  monitors.ground = observers.ground.places.places;
  monitors.has_ground = space.model.ground_motion.has_value();
  if (space.model.resonances) vet_resonances(space, sources, schedule);
  return monitors;
}

void append_phases(const Space& space, const Sources& sources, double time, double step,
                   const std::function<Complex(double)>& weight, std::vector<double>& table) {
  const auto append = [&](const std::vector<double>& frequencies) {
    for (const double frequency : frequencies) {
      const Complex phase = weight(frequency);
      table.insert(table.end(), {phase.real(), phase.imag()});
    }
  };
  append(space.model.spectra);
  append(space.model.surface_frequencies());
  for (const IncidentWave& wave : sources.incidence.waves()) {
    if (space.model.peaks.empty() || wave.layered) break;
    const auto [first, spacing, count] = delays_of(space, wave);
    const Excitation excitation{wave.drive};
    for (std::size_t i = 0; i < count; ++i)
      table.push_back(excitation.at(time - first - static_cast<double>(i) * spacing));
  }
  if (space.model.ground_motion) table.push_back(space.scales.time() / step);
  if (space.model.grid) append(space.model.grid->frequencies);
}

Spectrum::Spectrum(const Space& space, const Sources& sources, const Schedule& schedule, double frequency,
                   double end)
    : sources_(sources), terms_{frequency, sources.incidence.at_frequency(space, frequency)} {
  find_signals(space, schedule, end);
  for (int field = 0; field < space.fields(); ++field)
    terms_.units[field] = sources.flow * space.unit_of(field) * space.scales.time() / signal_;
}

void Spectrum::find_signals(const Space& space, const Schedule& schedule, double end) {
  const double frequency = terms_.frequency;
  if (space.model.tone > 0) {
    signal_ = {0, -space.scales.time()};
    terms_.waves.assign(terms_.backgrounds.size(), 1);
    return;
  }
  if (const auto drive = std::ranges::find_if(sources_.drives, &Drive::is_on);
      drive != sources_.drives.end()) {
    const SignalSpectrum first = spectrum_of(*drive, frequency, end, schedule.steps);
    faint_ = !(std::abs(first.value) > 1e-3 * first.bound);
    if (first.bound > 0) signal_ = std::abs(first.value) > 1e-6 * first.bound ? first.value : NAN;
    const double step = schedule.step();
    if (first.stays) {
      terms_.remainder = std::polar(step / space.scales.time(), -two_pi * frequency * end) /
                         (std::polar(1.0, two_pi * frequency * step) - 1.0);
    }
  }
  for (const IncidentWave& wave : sources_.incidence.waves())
    terms_.waves.push_back(spectrum_of(*wave.drive, frequency, end, schedule.steps).value / signal_);
}

ComplexState SpectrumTerms::incident(std::size_t layer, const Point& point) const {
  ComplexState sum{};
  for (std::size_t i = 0; i < waves.size(); ++i) {
    const ComplexState own = backgrounds[i].at(layer, point);
    for (std::size_t field = 0; field < sum.size(); ++field) sum[field] += waves[i] * own[field];
  }
  return sum;
}

ComplexState Spectrum::incident(std::size_t cell, const Point& point) const {
  return terms_.waves.empty() ? ComplexState{} : terms_.incident(sources_.incidence.layer_of(cell), point);
}

ElementVectors download_sums(const Space& space, Backend& backend, ArrayId array, int state,
                             const std::vector<Index>& cells, const std::vector<SpectrumTerms>& frequencies) {
  ElementVectors sums{cells};
  for (const Index cell : cells)
    sums.starts.push_back(sums.starts.back() + 2 * frequencies.size() * space.shape(cell).element_values());
  sums.values.resize(sums.starts.back());
  backend.download(array, state, 0, sums.values);
  if (frequencies.front().remainder == 0.0) return sums;
  std::vector<double> weights;
  for (const SpectrumTerms& terms : frequencies)
    weights.insert(weights.end(), {terms.remainder.real(), terms.remainder.imag()});
  std::size_t member = 0;
  download_fields(space, backend, state, [&](Piece& piece) {
    for (; member < sums.size() && sums.elements[member] < piece.end; ++member) {
      const Index cell = sums.elements[member];
      double* sum = &sums.values[sums.starts[member]];
      for (const double weight : weights) {
        for (const double value : std::span(piece.of(space, cell), space.shape(cell).element_values()))
          *sum++ += weight * value;
      }
    }
  });
  return sums;
}

std::vector<Warning> advise_on_spectra(const Space& space, const Sources& sources, const Schedule& schedule,
                                       double end, const std::vector<double>& energies) {
  std::vector<Warning> warnings;
  const double most = *std::max_element(energies.begin(), energies.end());
  bool any = false;
  for (const auto& [key, frequencies] : frequency_lists(space.model)) {
    // With `time.decay`, energy_decay.hpp judges the S-parameters.
    if (key.starts_with("output.s_parameters") && (sources.driven_port == no_index || space.model.decay))
      continue;
    any = any || !frequencies.empty();
    for (const double frequency : frequencies) {
      if (!Spectrum(space, sources, schedule, frequency, end).is_faint()) continue;
      warnings.push_back(
          {key, fmt::format("the signal holds almost nothing at {:.6g} Hz, so errors may swamp the "
                            "result there, or it is NaN. Centre the signal nearer to it.",
                            frequency)});
      break;
    }
  }
  if (any && space.model.tone == 0 && energies.back() > 1e-4 * most) {
    warnings.push_back(
        {"time.end", fmt::format("the run ended too soon for its spectra: {:.3g}% of the largest energy "
                                 "is still in the mesh. Lengthen it, unless what remains is static.",
                                 100 * energies.back() / most)});
  }
  return warnings;
}

}  // namespace dgwave
