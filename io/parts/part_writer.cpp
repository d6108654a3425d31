#include "io/parts/part_writer.hpp"

#include "io/parts/stored_state.hpp"
#include "io/parts/volume_maps.hpp"

namespace dgwave {

PartAnswer PartWriter::perform(const PartTask& task, Backend* backend) {
  PartAnswer answer;
  if (const auto* open = std::get_if<OpenSnapshots>(&task)) {
    snapshots_.reset();
    arrays_ = open->options.arrays;
    snapshots_ = (open->options.format == SnapshotFormat::vtu ? open_vtu_series : open_vtkhdf_series)(
        part_, writers_, open->options, open->directory, open->kept);
  } else if (const auto* which = std::get_if<FetchSnapshot>(&task)) {
    fetch(*which, *backend);
  } else if (const auto* background = std::get_if<AddBackground>(&task)) {
    add(*background);
  } else if (const auto* snapshot = std::get_if<WriteSnapshot>(&task)) {
    snapshots_->write(snapshot->time, fields_);
    answer.on_grid = on_grid();
  } else if (std::holds_alternative<FinishSnapshots>(task)) {
    if (snapshots_) snapshots_->finish();
  } else if (const auto* peaks = std::get_if<WritePeaks>(&task)) {
    write_peaks(part_, writers_, *backend, *peaks);
  } else if (const auto* spectra = std::get_if<WriteSpectra>(&task)) {
    write_spectra(part_, writers_, *backend, *spectra);
  } else if (const auto* save = std::get_if<SaveState>(&task)) {
    answer.checksums = save_state(part_, writers_, *backend, save->file);
  } else {
    load_state(part_, *backend, std::get<LoadState>(task).file);
  }
  return answer;
}

void PartWriter::fetch(const FetchSnapshot& task, Backend& backend) {
  const Space& space = part_.space;
  for (int field = 0; field < space.fields(); ++field) {
    if (std::ranges::count(arrays_, space.traits.fields[field].array, &PointArray::name) == 0) continue;
    std::vector<double>& values = fields_[field];
    values.resize(space.nodes());
    backend.download_field(task.state, field, values);
    for (double& value : values) value *= task.flow;
  }
}

void PartWriter::add(const AddBackground& task) {
  const Space& space = part_.space;
  for (std::size_t i = 0; i < task.background.size(); ++i) {
    const std::optional<Index> cell = part_.placement.place_of(task.background.elements[i]);
    if (!cell || !part_.placement.counts(*cell)) continue;
    for (auto& [field, values] : fields_) {
      for (int node = 0; node < space.shape(*cell).nodes; ++node)
        values[space.node_starts[*cell] + node] +=
            task.flow * task.background.at(i)[node * space.fields() + field];
    }
  }
}

ElementVectors PartWriter::on_grid() const {
  const Space& space = part_.space;
  const ElementVectors& places = part_.outputs.grid_places;
  const std::size_t dim = space.mesh.dim;
  ElementVectors found;
  for (std::size_t i = 0; i < places.size(); ++i) {
    found.elements.push_back(part_.placement.elements[places.elements[i]]);
    found.starts.push_back(places.starts[i + 1] / dim * fields_.size());
  }
  found.values.resize(found.starts.back());
#pragma omp parallel for schedule(dynamic, 16) if (found.values.size() > 10000)
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Index cell = places.elements[i];
    for (std::size_t at = places.starts[i], to = found.starts[i]; at < places.starts[i + 1]; at += dim) {
      for (const auto& field : fields_)
        found.values[to++] =
            value_at(space, cell, &places.values[at], &field.second[space.node_starts[cell]], 1);
    }
  }
  return found;
}

}  // namespace dgwave
