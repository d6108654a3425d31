#include "io/parts/stored_cells.hpp"

#include "core/lists.hpp"
#include "io/stored_mesh.hpp"

namespace dgwave {
namespace {

Curvature slice_of_curvature(const Mesh& part) {
  const Distribution& distribution = part.distribution;
  const Curvature& own = part.curvature;
  std::vector<std::size_t> curved(part.size());
  std::vector<Index> cells;
  std::vector<Point> offsets;
  for (Index cell = 0; cell < part.size(); ++cell) {
    if (!part.is_curved(cell) || !part.owns(cell)) continue;
    curved[cell] = 1;
    cells.push_back(cell);
    offsets.insert(offsets.end(), own.of(cell), own.of(cell) + own.stride);
  }
  const std::vector<std::size_t> before = distribution.sums_before(curved);
  std::vector<Index> places(part.size(), no_index);
  for (const Index cell : cells) places[cell] = static_cast<Index>(before[cell]);
  Distribution of_curved = distribution.of_cells(cells);
  of_curved.numbers = gather(places, cells);
  of_curved.whole_count = distribution.count(cells.size());
  return {own.order, distribution.slice_of(places), of_curved.slice_of(offsets, own.stride), own.stride};
}

Mesh slice_of_mesh(const Mesh& part) {
  const Distribution& distribution = part.distribution;
  std::vector<Corners> cells = part.cells;
  for (Corners& corners : cells) {
    for (Index& vertex : corners)
      vertex = vertex == no_index ? vertex : part.vertex_distribution.number(vertex);
  }
  std::vector<Index> neighbours = part.neighbours;
  for (Index& beyond : neighbours)
    beyond = beyond == no_index ? beyond : link_to(distribution.number(cell_of(beyond)), face_of(beyond));
  Mesh slice;
  slice.vertices = part.vertex_distribution.slice_of(part.vertices);
  slice.cells = distribution.slice_of(cells);
  slice.cell_numbers = distribution.slice_of(part.cell_numbers);
  slice.cell_labels = distribution.slice_of(part.cell_labels);
  slice.neighbours = distribution.slice_of(neighbours, face_slots);
  slice.face_labels = distribution.slice_of(part.face_labels, face_slots);
  if (!part.curvature.places.empty()) slice.curvature = slice_of_curvature(part);
  return slice;
}

/// The items with those numbers, each of so many rows. It reads only around them.
std::vector<double> items_of(const hdf5::Object& dataset, const std::vector<Index>& numbers,
                             std::size_t rows = 1) {
  const hdf5::Extent extent = dataset.extent();
  const std::size_t width = rows * (extent.size() > 1 ? extent[1] : 1), at_once = (1 << 16) / rows + 1;
  std::vector<Index> order = sequence<Index>(numbers.size());
  std::ranges::sort(order, {}, [&](Index i) { return numbers[i]; });
  std::vector<double> items(numbers.size() * width), read;
  for (std::size_t first = 0; const Index i : order) {
    if (rows * numbers[i] >= extent[0]) fail("its arrays do not fit its mesh");
    if (numbers[i] >= first + read.size() / width) {
      first = numbers[i];
      read = dataset.read_rows(rows * first, std::min(rows * at_once, extent[0] - rows * first));
    }
    std::copy_n(&read[(numbers[i] - first) * width], width, &items[i * width]);
  }
  return items;
}

std::vector<Point> points_from(const std::vector<double>& numbers) {
  std::vector<Point> points(numbers.size() / 3);
  for (std::size_t i = 0; i < numbers.size(); ++i) points[i / 3][i % 3] = numbers[i];
  return points;
}

std::vector<LevelSpan> spans_from(const std::vector<double>& numbers) {
  std::vector<LevelSpan> spans(numbers.size() / 2);
  for (std::size_t i = 0; i < spans.size(); ++i)
    spans[i] = {static_cast<std::uint8_t>(numbers[2 * i]), static_cast<std::uint8_t>(numbers[2 * i + 1])};
  return spans;
}

/// But for another machine's rounding.
void require_same(const Mesh& part, const std::vector<Point>& own, const std::vector<double>& stored) {
  const double rounding = 1e-13 * norm(part.bounds.farthest({}));
  if (!std::ranges::equal(own, points_from(stored),
                          [&](const Point& a, const Point& b) { return norm(a - b) <= rounding; }))
    fail("its mesh has another shape");
}

/// Gives the stored numbers of the part's vertices.
std::vector<Index> require_same_cells(const Mesh& part, const hdf5::Object& mesh) {
  const std::vector<Index>& numbers = part.distribution.numbers;
  if (mesh.open("corners").extent().at(0) != part.whole_size() ||
      !std::ranges::equal(part.cell_labels, items_of(mesh.open("cell_labels"), numbers)) ||
      mesh.has("curvature") == part.curvature.places.empty())
    fail("its mesh has other cells");
  // A vertex that no cell has passes for the first stored one.
  std::vector<Index> vertices(part.vertices.size());
  std::vector<Point> expected(part.vertices.size(), points_from(mesh.open("vertices").read_rows(0, 1)).at(0));
  const std::vector<double> corners = items_of(mesh.open("corners"), numbers);
  for (std::size_t cell = 0; cell < part.size(); ++cell) {
    for (std::size_t i = cell * Corners().size(); const Index vertex : part.vertices_of(cell)) {
      vertices[vertex] = static_cast<Index>(std::llround(corners[i++]));
      expected[vertex] = part.vertices[vertex];
    }
  }
  require_same(part, expected, items_of(mesh.open("vertices"), vertices));
  if (part.curvature.places.empty()) return vertices;
  std::vector<Index> places;
  expected.clear();
  for (std::size_t cell = 0; const double place : items_of(mesh.open("curvature/places"), numbers)) {
    if (part.is_curved(cell) != (place >= 0)) fail("its mesh has other curves");
    if (place >= 0) {
      places.push_back(static_cast<Index>(place));
      expected.insert(expected.end(), part.curvature.of(cell),
                      part.curvature.of(cell) + part.curvature.stride);
    }
    ++cell;
  }
  require_same(part, expected, items_of(mesh.open("curvature/offsets"), places, part.curvature.stride));
  return vertices;
}

}  // namespace

CellSlice slice_of(const Simulation& part) {
  const Mesh& mesh = part.space.mesh;
  CellSlice slice{slice_of_mesh(mesh), continuation_of(part, 0)};
  Continuation& kept = slice.continuation;
  kept.orders = mesh.distribution.slice_of(kept.orders);
  kept.point_degrees = mesh.distribution.slice_of(kept.point_degrees);
  kept.time.levels.spans = mesh.distribution.slice_of(kept.time.levels.spans);
  if (kept.pml) {
    kept.pml->moves = mesh.vertex_distribution.slice_of(kept.pml->moves);
    kept.pml->guide_decays = mesh.distribution.slice_of(kept.pml->guide_decays);
  }
  return slice;
}

void add_cells(const hdf5::SliceSaver& save, const Mesh& mesh, const Continuation& continuation) {
  add_mesh_rows(save, mesh);
  save("orders", continuation.orders);
  save("point_degrees", continuation.point_degrees);
  if (continuation.pml) {
    save("pml/moves", continuation.pml->moves);
    save("pml/guide_decays", continuation.pml->guide_decays);
  }
  if (!continuation.time.levels.is_local()) return;
  std::vector<double> spans;
  for (const LevelSpan span : continuation.time.levels.spans)
    spans.insert(spans.end(), {1.0 * span.coarsest, 1.0 * span.own});
  save("level_spans", spans);
}

void read_cells(const hdf5::Object& file, Continuation& continuation) {
  const std::size_t cells = read_mesh(file).size();
  const hdf5::Loader load{file};
  if (file.has("orders")) load("orders", continuation.orders);
  if (file.has("point_degrees")) load("point_degrees", continuation.point_degrees);
  if (continuation.pml) {
    load("pml/moves", continuation.pml->moves);
    load("pml/guide_decays", continuation.pml->guide_decays);
  }
  Levels& levels = continuation.time.levels;
  if (!levels.is_local()) return;
  levels.spans = spans_from(file.open("level_spans").read());
  if (levels.spans.size() != cells) fail("its levels do not fit its mesh");
}

void read_cells_of(const Mesh& part, const hdf5::Object& file, Continuation& continuation) {
  const std::vector<Index>& numbers = part.distribution.numbers;
  const std::vector<Index> vertices = require_same_cells(part, file.open("mesh"));
  const std::vector<double> orders = items_of(file.open("orders"), numbers);
  continuation.orders.assign(orders.begin(), orders.end());
  if (file.has("point_degrees")) {
    const std::vector<double> degrees = items_of(file.open("point_degrees"), numbers);
    continuation.point_degrees.assign(degrees.begin(), degrees.end());
  }
  if (continuation.pml) {
    continuation.pml->moves = points_from(items_of(file.open("pml/moves"), vertices));
    if (const hdf5::Object decays = file.open("pml/guide_decays"); decays.extent().at(0) > 0)
      continuation.pml->guide_decays = items_of(decays, numbers);
  }
  if (Levels& levels = continuation.time.levels; levels.is_local())
    levels.spans = spans_from(items_of(file.open("level_spans"), numbers, 2));
}

}  // namespace dgwave
