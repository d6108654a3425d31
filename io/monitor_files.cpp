#include "io/monitor_files.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "io/directory.hpp"
#include "io/vtk_xml.hpp"
#include "solver/observe/far_field.hpp"
#include "solver/observe/monitoring.hpp"
#include "solver/sources/fields.hpp"

namespace dgwave {
namespace {

std::vector<double> downloaded(const Discretisation& d, Backend& backend, Store store) {
  std::vector<double> values(d.problem.store_values(store));
  backend.download_store(store, TimeLoop::solution, values);
  return values;
}

/// After a step in the signal the fields stay as they end, and that is part of their transform.
std::vector<double> whole_sums(const Discretisation& d, Backend& backend, Store store, double end) {
  const bool far = store == Store::far_field;
  const std::vector<double>& frequencies = far ? d.model.far_field.value().frequencies : d.model.spectra;
  const auto& elements = d.problem.monitors.transforms[far ? 1 : 0].elements;
  const std::size_t size = d.problem.op.element_values();
  std::vector<double> sums = downloaded(d, backend, store);
  if (Spectrum(d, frequencies.front(), end).remainder() == 0.0) return sums;
  std::vector<Spectrum::Complex> weights(frequencies.size());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = Spectrum(d, frequencies[i], end).remainder();
  download_state(d.problem.op, backend, TimeLoop::solution,
                 [&](std::size_t first, std::span<const double> piece) {
                   for (auto member = std::ranges::lower_bound(elements, first);
                        member != elements.end() && (*member - first) * size < piece.size(); ++member) {
                     const double* state = &piece[(*member - first) * size];
                     double* sum = &sums[2 * (member - elements.begin()) * weights.size() * size];
                     for (const Spectrum::Complex weight : weights) {
                       for (const double part : {weight.real(), weight.imag()}) {
                         for (std::size_t i = 0; i < size; ++i) *sum++ += part * state[i];
                       }
                     }
                   }
                 });
  return sums;
}

void write_far_field(const Discretisation& d, const std::vector<double>& sums, double end,
                     const Path& directory) {
  const FarField far_field(d);
  std::string text = "frequency,theta,phi,rcs";
  for (const std::string& suffix : far_field.suffixes()) text += fmt::format(",re{0},im{0}", suffix);
  for (const FarFieldRow& row : far_field.rows(sums, end)) {
    text += fmt::format("\n{},{},{},{}", row.frequency, row.theta, row.phi, row.cross_section);
    for (const std::complex<double>& amplitude : row.amplitudes)
      text += fmt::format(",{},{}", amplitude.real(), amplitude.imag());
  }
  replace_file(directory / output_name::far_field, text + '\n');
}

/// Adds an array's real part, imaginary part and magnitude. `sums` start at the frequency's.
void add_spectrum(const Discretisation& d, const LagrangeGrid& cells, const PointArray& array,
                  const double* sums, const Spectrum& spectrum, vtkUnstructuredGrid& grid) {
  const Operator& op = d.problem.op;
  const std::size_t nodes = op.shape.nodes, stride = 2 * d.model.spectra.size() * op.element_values();
  std::array<FieldValues, 2> parts;
  for (int field = 0; field < op.shape.fields; ++field) {
    if (d.traits.fields[field].array != array.name) continue;
    const Spectrum::Complex unit = spectrum.unit(field) / d.scales.of(d.traits.fields[field]);
    std::vector<double>&real = parts[0][field], &imaginary = parts[1][field];
    for (std::size_t node = 0; node < op.nodes(); ++node) {
      const double* sum = sums + node / nodes * stride + node % nodes * op.shape.fields + field;
      const Spectrum::Complex value = unit * Spectrum::Complex(sum[0], sum[op.element_values()]);
      real.push_back(value.real());
      imaginary.push_back(value.imag());
    }
  }
  std::vector<double> real = cells.values(array, parts[0]), imaginary = cells.values(array, parts[1]);
  std::vector<double> magnitudes(cells.points());
  for (std::size_t point = 0; point < cells.points(); ++point) {
    const auto incident = d.incidence.is_scattered(cells.element_of(point))
                              ? spectrum.incident(cells.position(point))
                              : std::array<Spectrum::Complex, 9>{};
    for (const auto& entry : parts[0]) {
      const Field& field = d.traits.fields[entry.first];
      const std::size_t at = point * array.components + field.component;
      real[at] += incident[entry.first].real();
      imaginary[at] += incident[entry.first].imag();
      magnitudes[point] += field.multiplicity() * (real[at] * real[at] + imaginary[at] * imaginary[at]);
    }
    magnitudes[point] = std::sqrt(magnitudes[point]);
  }
  add_point_array(grid, array.name + "_re", array.components, real, d.model.precision);
  add_point_array(grid, array.name + "_im", array.components, imaginary, d.model.precision);
  add_point_array(grid, array.name + "_abs", 1, magnitudes, d.model.precision);
}

/// A series whose times are the frequencies.
void write_spectra(const Discretisation& d, const std::vector<double>& sums, double end,
                   const Path& directory) {
  const LagrangeGrid cells(d);
  const vtkSmartPointer<vtkUnstructuredGrid> grid = to_vtk(cells);
  std::filesystem::create_directories(directory / output_name::spectra_folder);
  std::string entries;
  for (std::size_t number = 0; number < d.model.spectra.size(); ++number) {
    const Spectrum spectrum(d, d.model.spectra[number], end);
    for (const PointArray& array : point_arrays(d.traits))
      add_spectrum(d, cells, array, &sums[2 * number * d.problem.op.element_values()], spectrum, *grid);
    const std::string name = series_file(output_name::spectra_folder, number);
    write_vtu(*grid, directory / name);
    entries += series_entry(d.model.spectra[number], name);
  }
  write_series(directory / output_name::spectra, entries);
}

void write_peaks(const Discretisation& d, const std::vector<double>& held, const Path& directory) {
  const LagrangeGrid cells(d);
  const vtkSmartPointer<vtkUnstructuredGrid> grid = to_vtk(cells);
  const Lattice lattice(d.mesh.dim, d.model.order);
  const std::vector<std::string>& names = d.model.peaks;
  std::vector<double> values(cells.points());
  for (std::size_t map = 0; map < names.size(); ++map) {
    const double unit =
        d.scales.of(*std::find_if(d.traits.fields.begin(), d.traits.fields.end(),
                                  [&](const Field& field) { return field.is_called(names[map]); }));
    for (std::size_t point = 0; point < values.size(); ++point) {
      const std::size_t first = (cells.element_of(point) * names.size() + map) * 3 * lattice.size();
      values[point] = unit * held[first + lattice.number_at(cells.place_in_cell(point))];
    }
    add_point_array(*grid, names[map], 1, values, d.model.precision);
  }
  write_vtu(*grid, directory / output_name::peak);
}

void write_flux(const Discretisation& d, const WrittenResults& written, const Path& directory) {
  const std::size_t surfaces = d.model.flux_surfaces.size();
  std::string text = "t";
  for (const std::string& name : d.model.flux_surfaces) text += "," + csv_cell(name);
  for (std::size_t i = 0; i < written.flux_times.size(); ++i) {
    text += fmt::format("\n{},{}", written.flux_times[i],
                        fmt::join(std::span(written.powers).subspan(i * surfaces, surfaces), ","));
  }
  replace_file(directory / output_name::flux, text + '\n');
}

}  // namespace

void write_monitors(const Discretisation& d, Backend& backend, double end, const WrittenResults& written,
                    const Path& directory) {
  if (d.model.far_field) write_far_field(d, whole_sums(d, backend, Store::far_field, end), end, directory);
  if (!d.model.flux_surfaces.empty()) write_flux(d, written, directory);
  if (!d.model.peaks.empty()) write_peaks(d, downloaded(d, backend, Store::peaks), directory);
  if (!d.model.spectra.empty()) write_spectra(d, whole_sums(d, backend, Store::spectra, end), end, directory);
}

double monitor_bytes(const Discretisation& d) {
  constexpr double geometry = 16, base64 = 4.0 / 3, bytes_a_sample = 30;
  const Model& model = d.model;
  const auto files = static_cast<double>(model.spectra.size() + (model.peaks.empty() ? 0 : 1));
  const auto values =
      static_cast<double>(model.spectra.size() * (2 * d.shape().fields + 2) + model.peaks.size());
  const auto series = static_cast<double>(model.flux_surfaces.empty() ? 0 : model.flux_surfaces.size() + 1);
  return base64 * static_cast<double>(d.problem.op.nodes()) *
             (files * geometry + values * d.shape().real_bytes) +
         series * static_cast<double>(d.schedule.steps) * bytes_a_sample;
}

}  // namespace dgwave
