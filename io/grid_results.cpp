#include "io/grid_results.hpp"

#include "core/lists.hpp"
#include "io/directory.hpp"
#include "io/hdf5.hpp"
#include "io/parts/grid_values.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {
namespace {

Path grid_snapshot_file(const Path& directory, std::size_t number) {
  return directory / series_file(output_name::grid_folder, number, "h5");
}

/// Writes arrays of all the grid's points, NaN outside the mesh.
struct GridArrays {
  const Space& space;
  const GridPlaces& grid;
  Precision precision;

  /// `fill(point, cell, its components)`, which start at zero.
  template <class Fill>
  void add(const hdf5::Object& group, const std::string& name, const std::string& unit, int components,
           const Fill& fill) const {
    precision == Precision::f64 ? add_as<double>(group, name, components, fill)
                                : add_as<float>(group, name, components, fill);
    group.open(name).set_attribute("units", unit);
  }

  template <class Real, class Fill>
  void add_as(const hdf5::Object& group, const std::string& name, int components, const Fill& fill) const {
    const OutputGrid& request = space.model.grid.value();
    std::vector<Real> values(request.size() * components, NAN);
    grid.for_points(space.mesh.dim, [&](std::size_t point, Index cell) {
      std::array<double, 6> own{};
      fill(point, cell, own);
      std::transform(own.begin(), own.begin() + components,
                     &values[std::size_t{grid.numbers[point]} * components],
                     [](double each) { return static_cast<Real>(each); });
    });
    hdf5::Extent extent(request.counts.rbegin(), request.counts.rend());
    if (components > 1) extent.push_back(components);
    group.add_array(name, values, extent);
  }
};

const Field& first_field(const Space& space, const std::string& name) {
  return *std::ranges::find_if(space.traits.fields,
                               [&](const Field& field) { return field.is_called(name); });
}

/// [point], at frequency `number`.
std::vector<ComplexState> grid_amplitudes(const Simulation& simulation, const std::vector<double>& sums,
                                          std::size_t number, double end) {
  const Space& space = simulation.space;
  const OutputGrid& request = space.model.grid.value();
  const GridPlaces& grid = simulation.observers.grid;
  const Spectrum spectrum(space, simulation.sources, simulation.time.schedule, request.frequencies[number],
                          end);
  const std::size_t fields = space.fields();
  ComplexState units{};
  for (int i = 0; i < space.fields(); ++i) units[i] = spectrum.unit(i);
  std::vector<ComplexState> amplitudes(grid.numbers.size());
  grid.for_points(space.mesh.dim, [&](std::size_t point, Index cell) {
    if (simulation.sources.incidence.is_scattered(cell))
      amplitudes[point] = spectrum.incident(cell, request.point(grid.numbers[point]));
    const double* own = &sums[2 * fields * (point * request.frequencies.size() + number)];
    for (std::size_t i = 0; i < fields; ++i)
      amplitudes[point][i] += units[i] * Complex(own[i], own[fields + i]);
  });
  return amplitudes;
}

void add_amplitudes(const GridArrays& arrays, Parts& parts, const hdf5::Object& group, double frequency,
                    const std::vector<ComplexState>& amplitudes) {
  const Space& space = arrays.space;
  const std::vector<Field>& fields = space.traits.fields;
  for (const PointArray& array : point_arrays(space.traits)) {
    const std::string& unit = first_field(space, array.name).unit;
    const auto own = numbers_where<std::size_t>(fields.size(),
                                                [&](std::size_t i) { return fields[i].array == array.name; });
    for (const bool real : {true, false}) {
      arrays.add(group, array.name + (real ? "_re" : "_im"), unit, array.components,
                 [&](std::size_t point, Index /*cell*/, auto& values) {
                   for (const std::size_t i : own)
                     values[fields[i].component] =
                         real ? amplitudes[point][i].real() : amplitudes[point][i].imag();
                 });
    }
    arrays.add(group, array.name + "_abs", unit, 1, [&](std::size_t point, Index /*cell*/, auto& values) {
      for (const std::size_t i : own) values[0] += fields[i].multiplicity() * std::norm(amplitudes[point][i]);
      values[0] = std::sqrt(values[0]);
    });
  }
  const PointPhysics physics = physics_of(space.model.equation, space.mesh.dim);
  arrays.add(group, "intensity", "W/m2", 3, [&](std::size_t point, Index /*cell*/, auto& values) {
    for (int axis = 0; axis < space.mesh.dim; ++axis) {
      Point unit{};
      unit[axis] = 1;
      values[axis] = physics.mean_power(unit, amplitudes[point]);
    }
  });
  const bool is_lossy = space.band.high > 0;
  const std::vector<PartAnswer> answers =
      is_lossy ? parts.perform(FindAbsorptions{space.model.grid.value(), frequency})
               : std::vector<PartAnswer>();
  const std::vector<const double*> absorptions = values_by_point(arrays.grid, space.mesh.dim, answers);
  arrays.add(group, "heating", "W/m3", 1, [&](std::size_t point, Index /*cell*/, auto& values) {
    if (is_lossy)
      values[0] = heating_of(space, {absorptions[point][0], absorptions[point][1]}, amplitudes[point]);
  });
}

std::vector<double> downloaded(const Simulation& simulation, Backend& backend, ArrayId array) {
  std::vector<double> values(simulation.totals.values[state_array(array).number()]);
  if (!values.empty()) backend.download(array, TimeLoop::solution, 0, values);
  return values;
}

/// After a step in the signal the fields stay as they end, and that is part of their transform.
void add_remainders(const Simulation& simulation, Parts& parts, double end, std::vector<double>& sums) {
  const Space& space = simulation.space;
  std::vector<Complex> weights;
  for (const double frequency : space.model.grid->frequencies)
    weights.push_back(
        Spectrum(space, simulation.sources, simulation.time.schedule, frequency, end).remainder());
  if (std::ranges::count(weights, 0.0) == std::ssize(weights)) return;
  const std::size_t fields = space.fields();
  const std::vector<PartAnswer> answers = parts.perform(SampleGrid{});
  for (double* sum = sums.data();
       const double* last : values_by_point(simulation.observers.grid, space.mesh.dim, answers)) {
    for (const Complex weight : weights) {
      for (const double share : {weight.real(), weight.imag()}) {
        for (std::size_t field = 0; field < fields; ++field) *sum++ += share * last[field];
      }
    }
  }
}

/// ParaView's time is the frequency or the time.
std::string xdmf_grid(const OutputGrid& request, const hdf5::Object& file,
                      const std::vector<std::string>& groups, double time) {
  const std::string counts = fmt::format("{} {} {}", request.counts[2], request.counts[1], request.counts[0]);
  std::string text = fmt::format(
      R"(<Grid Name="grid"><Time Value="{0}"/><Topology TopologyType="3DCoRectMesh" Dimensions="{1}"/>
<Geometry GeometryType="ORIGIN_DXDYDZ"><DataItem Dimensions="3" Precision="8">{2} {3} {4}</DataItem>
<DataItem Dimensions="3" Precision="8">{5} {5} {5}</DataItem></Geometry>
)",
      time, counts, request.min[2], request.min[1], request.min[0], request.spacing);
  for (const std::string& group : groups) {
    for (const std::string& name : file.open(group).members()) {
      const hdf5::Object array = file.open(group).open(name);
      const hdf5::Extent extent = array.extent();
      const std::size_t components = extent.size() > 3 ? extent[3] : 1;
      text += fmt::format(
          R"(<Attribute Name="{}{}" AttributeType="{}"><DataItem Dimensions="{}{}" Precision="{}" Format="HDF">{}:/{}/{}</DataItem></Attribute>
)",
          group == "peak" ? "peak_" : "", name,
          components == 1   ? "Scalar"
          : components == 3 ? "Vector"
                            : "Matrix",
          counts, components > 1 ? fmt::format(" {}", components) : "", array.value_bytes(),
          output_name::grid, group, name);
    }
  }
  return text + "</Grid>\n";
}

void write_xdmf(const Path& file, const std::string& grids) {
  if (grids.empty()) return;
  replace_file(file,
               "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\"><Domain>\n<Grid Name=\"grid\" "
               "GridType=\"Collection\" CollectionType=\"Temporal\">\n" +
                   grids + "</Grid></Domain></Xdmf>\n");
}

}  // namespace

void write_grid_snapshot(const Space& space, const GridPlaces& grid, const SnapshotOptions& options,
                         const std::vector<PartAnswer>& answers, double time, std::size_t number,
                         const Path& directory) {
  const std::vector<const double*> at_points = values_by_point(grid, space.mesh.dim, answers);
  std::vector<Field> fields = space.traits.fields;
  std::erase_if(fields, [&](const Field& field) {
    return std::ranges::count(options.arrays, field.array, &PointArray::name) == 0;
  });
  std::filesystem::create_directories(directory / output_name::grid_folder);
  replace_file_by(grid_snapshot_file(directory, number), [&](const Path& draft) {
    const hdf5::Object file = hdf5::Object::create_file(draft), group = file.add_group("fields");
    file.add_array("time", std::vector{time});
    for (const PointArray& array : options.arrays) {
      GridArrays{space, grid, options.precision}.add(
          group, array.name, first_field(space, array.name).unit, array.components,
          [&](std::size_t point, Index /*cell*/, auto& values) {
            for (std::size_t i = 0; i < fields.size(); ++i) {
              if (fields[i].array == array.name)
                values[fields[i].component] = space.scales.of(fields[i]) * at_points[point][i];
            }
          });
    }
    file.flush();
  });
}

void require_grid_snapshots(const Path& directory, std::size_t count) {
  for (std::size_t number = 0; number < count; ++number)
    std::ignore = hdf5::Object::open_file(grid_snapshot_file(directory, number));
}

void remove_grid_snapshots(const Path& directory) {
  for (std::size_t number = 0; std::filesystem::remove(grid_snapshot_file(directory, number));) ++number;
  std::error_code not_empty;
  std::filesystem::remove(directory / output_name::grid_folder, not_empty);
}

void write_grid(const Simulation& simulation, Backend& backend, Parts& parts, double end,
                std::size_t snapshots, const Path& directory) {
  const Space& space = simulation.space;
  const OutputGrid& request = space.model.grid.value();
  const GridArrays arrays{space, simulation.observers.grid, space.model.precision};
  std::string maps, series;
  replace_file_by(directory / output_name::grid, [&](const Path& draft) {
    const hdf5::Object file = hdf5::Object::create_file(draft);
    file.set_attribute("format_version", format_version);
    file.set_attribute("dimension", space.mesh.dim);
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> places(request.counts[axis]);
      for (std::size_t i = 0; i < places.size(); ++i)
        places[i] = request.min[axis] + static_cast<double>(i) * request.spacing;
      file.add_array({"xyz"[axis]}, places);
    }
    const hdf5::Object peaks = file.add_group("peak"), spectra = file.add_group("spectra"),
                       fields = file.add_group("snapshots");
    const std::vector<double> held = downloaded(simulation, backend, ArrayId::grid_peaks);
    for (std::size_t map = 0; map < request.peaks.size(); ++map) {
      const Field& field = first_field(space, request.peaks[map]);
      arrays.add(peaks, request.peaks[map], field.unit, 1, [&](std::size_t point, Index cell, auto& values) {
        values[0] = simulation.sources.incidence.is_scattered(cell)
                        ? NAN
                        : simulation.sources.flow * space.scales.of(field) *
                              held[3 * (point * request.peaks.size() + map)];
      });
    }
    std::vector<double> sums = downloaded(simulation, backend, ArrayId::grid_spectra), times;
    add_remainders(simulation, parts, end, sums);
    for (std::size_t number = 0; const double frequency : request.frequencies) {
      add_amplitudes(arrays, parts, spectra.add_group(std::to_string(number)), frequency,
                     grid_amplitudes(simulation, sums, number, end));
      maps += xdmf_grid(request, file, {"peak", fmt::format("spectra/{}", number++)}, frequency);
    }
    if (maps.empty() && !request.peaks.empty()) maps = xdmf_grid(request, file, {"peak"}, 0);
    for (std::size_t number = 0; number < snapshots; ++number) {
      const hdf5::Object one = hdf5::Object::open_file(grid_snapshot_file(directory, number));
      times.push_back(one.open("time").read().at(0));
      fields.add_copy(std::to_string(number), one.open("fields"));
      series += xdmf_grid(request, file, {fmt::format("snapshots/{}", number)}, times.back());
    }
    file.add_array("frequency", request.frequencies);
    file.add_array("time", times);
    file.flush();
  });
  write_xdmf(directory / output_name::grid_maps, maps);
  write_xdmf(directory / output_name::grid_series, series);
}

double grid_bytes(const Space& space, const std::optional<SnapshotOptions>& snapshots) {
  const Model& model = space.model;
  if (!model.grid) return 0;
  double values = 4;
  for (const PointArray& array : point_arrays(space.traits)) values += 2 * array.components + 1;
  values = values * static_cast<double>(model.grid->frequencies.size()) +
           static_cast<double>(model.grid->peaks.size());
  return static_cast<double>(model.grid->size()) *
         (values * space.shape(0).real_bytes +
          (snapshots
               ? 2 * field_bytes_a_node(*snapshots) * output_count(model.end, model.snapshot_interval.value())
               : 0));
}

}  // namespace dgwave
