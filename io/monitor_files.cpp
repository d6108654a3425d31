#include "io/monitor_files.hpp"

#include <fmt/ranges.h>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"
#include "solver/observe/far_field.hpp"
#include "solver/observe/surface_spectra.hpp"

namespace dgwave {
namespace {

Spectrum spectrum_at(const Simulation& simulation, double frequency, double end) {
  return {simulation.space, simulation.sources, simulation.time.schedule, frequency, end};
}

std::string antenna_lines(const std::vector<FarFieldRow>& rows, const PortPhasors& port,
                          const Spectrum& spectrum, double radiated) {
  const double offered = std::norm(port.incoming() / spectrum.signal()) / 2,
               accepted =
                   (port.voltage * std::conj(port.current)).real() / (2 * std::norm(spectrum.signal()));
  std::string text;
  for (const FarFieldRow& row : rows)
    text +=
        fmt::format("\n{},{},{},{},{},{},{}", row.frequency, row.theta, row.phi, row.even_power / accepted,
                    row.even_power / offered, row.even_power / radiated, radiated / accepted);
  return text;
}

void write_far_field(const Simulation& simulation, const ElementVectors& sums, double end,
                     const PortRecord& record, const Path& directory) {
  const FarField far_field(simulation.space);
  const Index port = simulation.sources.driven_port;
  std::string gains = "frequency,theta,phi,gain,realized_gain,directivity,efficiency";
  std::string text = "frequency,theta,phi,rcs";
  for (const std::string& suffix : far_field.suffixes()) text += fmt::format(",re{0},im{0}", suffix);
  for (std::size_t number = 0;
       const double frequency : simulation.space.model.far_field.value().frequencies) {
    const Spectrum spectrum = spectrum_at(simulation, frequency, end);
    const std::vector<FarFieldRow> rows =
        far_field.rows(sums, number, spectrum, simulation.sources.incidence);
    if (port != no_index)
      gains += antenna_lines(rows, port_phasors(simulation.assembly.ports, record, frequency)[port], spectrum,
                             far_field.power(sums, number, spectrum));
    ++number;
    for (const FarFieldRow& row : rows) {
      text += fmt::format("\n{},{},{},{}", row.frequency, row.theta, row.phi, row.cross_section);
      for (const std::complex<double>& amplitude : row.amplitudes)
        text += fmt::format(",{},{}", amplitude.real(), amplitude.imag());
    }
  }
  replace_file(directory / output_name::far_field, text + '\n');
  if (port != no_index) replace_file(directory / output_name::antenna, gains + '\n');
}

void write_flux(const Space& space, const WrittenResults& written, const Path& directory) {
  const std::size_t surfaces = space.model.flux_surfaces.size();
  std::string text = "t";
  for (const std::string& name : space.model.flux_surfaces) text += "," + csv_cell(name);
  for (std::size_t i = 0; i < written.flux_times.size(); ++i) {
    text += fmt::format("\n{},{}", written.flux_times[i],
                        fmt::join(std::span(written.powers).subspan(i * surfaces, surfaces), ","));
  }
  replace_file(directory / output_name::flux, text + '\n');
}

void write_flux_spectrum(const Simulation& simulation, const ElementVectors& sums, double end,
                         const Path& directory) {
  const Model& model = simulation.space.model;
  std::string text = "frequency";
  for (const std::string& name : model.flux_surfaces) text += "," + csv_cell(name);
  for (std::size_t number = model.surface_frequencies().size() - model.flux_frequencies.size();
       const double frequency : model.flux_frequencies) {
    const std::vector<double> powers = mean_powers(simulation.space, simulation.problem().monitors.fluxes,
                                                   sums, number++, spectrum_at(simulation, frequency, end));
    text += fmt::format("\n{},{}", frequency, fmt::join(powers, ","));
  }
  replace_file(directory / output_name::flux_spectrum, text + '\n');
}

}  // namespace

void write_resonances(const Model& model, const std::vector<Resonance>& resonances, const Path& directory) {
  std::string text = "receiver,frequency,q,amplitude\n";
  for (const auto& [receiver, frequency, q, amplitude] : resonances)
    text += fmt::format("{},{:.10g},{:.6g},{:.6g}\n", csv_cell(model.receivers[receiver].name), frequency, q,
                        amplitude);
  replace_file(directory / output_name::resonances, text);
}

void write_monitors(const Simulation& simulation, Backend& backend, Parts& parts, double end,
                    const WrittenResults& written, const Path& directory) {
  const Space& space = simulation.space;
  const auto terms_at = [&](const std::vector<double>& frequencies) {
    return transformed(frequencies,
                       [&](double frequency) { return spectrum_at(simulation, frequency, end).terms(); });
  };
  if (!space.model.surface_frequencies().empty()) {
    const ElementVectors beside_surfaces = download_sums(
        space, backend, ArrayId::surface_spectra, TimeLoop::solution,
        simulation.problem().monitors.transforms[1].elements, terms_at(space.model.surface_frequencies()));
    if (space.model.far_field) write_far_field(simulation, beside_surfaces, end, written.ports, directory);
    if (!space.model.flux_frequencies.empty())
      write_flux_spectrum(simulation, beside_surfaces, end, directory);
  }
  if (!space.model.flux_surfaces.empty()) write_flux(space, written, directory);
  if (!space.model.peaks.empty())
    parts.perform(WritePeaks{directory, simulation.sources.flow, !simulation.sources.incidence.is_uniform()});
  if (!space.model.spectra.empty()) parts.perform(WriteSpectra{directory, terms_at(space.model.spectra)});
}

double monitor_bytes(const Space& space, std::size_t nodes, std::size_t steps) {
  constexpr double geometry = 16, base64 = 4.0 / 3, bytes_a_sample = 30;
  const Model& model = space.model;
  const auto files = static_cast<double>(model.spectra.size() + (model.peaks.empty() ? 0 : 1));
  const auto values =
      static_cast<double>(model.spectra.size() * (2 * space.fields() + 2) + model.peaks.size());
  const auto series = static_cast<double>(model.flux_surfaces.empty() ? 0 : model.flux_surfaces.size() + 1);
  return base64 * static_cast<double>(nodes) * (files * geometry + values * space.shape(0).real_bytes) +
         series * static_cast<double>(steps) * bytes_a_sample;
}

}  // namespace dgwave
