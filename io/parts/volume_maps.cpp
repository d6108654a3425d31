#include "io/parts/volume_maps.hpp"

#include "core/lists.hpp"
#include "io/directory.hpp"
#include "io/vtk_xml.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {
namespace {

int scattered_layer(const Part& part, Index cell) {
  return part.outputs.scattered_layers.empty() ? -1 : part.outputs.scattered_layers[cell];
}

/// Adds an array's real part, imaginary part and magnitude at frequency `number`.
void add_spectrum(const Part& part, const GridPiece& piece, const PointArray& array,
                  const ElementVectors& sums, std::size_t number, const SpectrumTerms& terms,
                  VtuWriter& vtu) {
  const Space& space = part.space;
  const LagrangeGrid& cells = piece.own();
  std::array<FieldValues, 2> parts;
  for (int field = 0; field < space.fields(); ++field) {
    if (space.traits.fields[field].array != array.name) continue;
    const Complex unit = terms.units[field] / space.unit_of(field);
    for (FieldValues& each : parts) each[field].resize(space.nodes());
    std::vector<double>&real = parts[0][field], &imaginary = parts[1][field];
    for (std::size_t member = 0; member < sums.size(); ++member) {
      const Index cell = sums.elements[member];
      const std::size_t size = space.shape(cell).element_values();
      const double* sum = &sums.at(member)[2 * number * size];
      for (std::size_t i = field, node = space.node_starts[cell]; i < size; i += space.fields(), ++node) {
        const Complex value = unit * Complex(sum[i], sum[size + i]);
        real[node] = value.real();
        imaginary[node] = value.imag();
      }
    }
  }
  std::vector<double> real = cells.values(array, parts[0]), imaginary = cells.values(array, parts[1]);
  std::vector<double> magnitudes(cells.points());
  cells.for_points([&](std::size_t point, Index element, const CellPoint& /*place*/, const Point& position) {
    const int layer = scattered_layer(part, element);
    const auto incident = layer >= 0 ? terms.incident(layer, position) : ComplexState{};
    for (const auto& entry : parts[0]) {
      const Field& field = space.traits.fields[entry.first];
      const std::size_t at = point * array.components + field.component;
      real[at] += incident[entry.first].real();
      imaginary[at] += incident[entry.first].imag();
      magnitudes[point] += field.multiplicity() * (real[at] * real[at] + imaginary[at] * imaginary[at]);
    }
    magnitudes[point] = std::sqrt(magnitudes[point]);
  });
  vtu.add(array.name + "_re", array.components, std::move(real), space.model.precision);
  vtu.add(array.name + "_im", array.components, std::move(imaginary), space.model.precision);
  vtu.add(array.name + "_abs", 1, std::move(magnitudes), space.model.precision);
}

}  // namespace

void write_spectra(const Part& part, const Writers& writers, Backend& backend, const WriteSpectra& task) {
  const Path directory = task.directory;
  const auto own =
      numbers_where<Index>(part.space.mesh.size(), [&](Index cell) { return part.placement.counts(cell); });
  const ElementVectors sums =
      download_sums(part.space, backend, ArrayId::spectra, TimeLoop::solution, own, task.frequencies);
  const GridPiece piece(part, writers);
  VtuWriter vtu(piece, writers);
  if (writers.is_root()) std::filesystem::create_directories(directory / output_name::spectra_folder);
  std::string entries;
  for (std::size_t number = 0; const SpectrumTerms& terms : task.frequencies) {
    for (const PointArray& array : point_arrays(part.space.traits))
      add_spectrum(part, piece, array, sums, number, terms, vtu);
    const std::string name = series_file(output_name::spectra_folder, number++);
    vtu.write(directory / name);
    entries += series_entry(terms.frequency, name);
  }
  if (writers.is_root()) write_series(directory / output_name::spectra, entries);
}

void write_peaks(const Part& part, const Writers& writers, Backend& backend, const WritePeaks& task) {
  const Space& space = part.space;
  std::vector<double> held(part.sizes[state_array(ArrayId::peaks).number()]);
  backend.download(ArrayId::peaks, TimeLoop::solution, 0, held);
  const GridPiece piece(part, writers);
  VtuWriter vtu(piece, writers);
  const std::vector<Lattice> lattices = transformed(space.bases, [&](const Basis& basis) {
    return Lattice(basis.shape.cell, space.mesh.dim, basis.shape.order);
  });
  const std::vector<std::string>& names = space.model.peaks;
  for (std::size_t map = 0; map < names.size(); ++map) {
    const double unit =
        task.flow * space.scales.of(*std::ranges::find_if(space.traits.fields, [&](const Field& field) {
          return field.is_called(names[map]);
        }));
    std::vector<double> values(piece.own().points());
    piece.own().for_points(
        [&](std::size_t point, Index element, const CellPoint& place, const Point& /*position*/) {
          const Lattice& lattice = lattices[space.types[element]];
          values[point] = (task.has_background && scattered_layer(part, element) >= 0 ? NAN : unit) *
                          held[3 * (space.node_starts[element] * names.size() + map * lattice.size()) +
                               lattice.number_at(place)];
        });
    vtu.add(names[map], 1, std::move(values), space.model.precision);
  }
  vtu.write(Path(task.directory) / output_name::peak);
}

}  // namespace dgwave
