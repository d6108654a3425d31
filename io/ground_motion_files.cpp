#include "io/ground_motion_files.hpp"

#include <vtkCellType.h>
#include <vtkNew.h>
#include <vtkPoints.h>

#include "io/directory.hpp"
#include "io/hdf5.hpp"
#include "io/vtk_xml.hpp"
#include "kernels/physics/ground_motion.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {
namespace {

/// Quadrilaterals, or in 2D lines, wherever all their corners lie on the mesh.
vtkSmartPointer<vtkUnstructuredGrid> draped_grid(const GroundMap& map, int dim) {
  const auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  grid->SetPoints(points);
  grid->Allocate();
  const vtkIdType across = std::ssize(map.axes[0]), all = std::ssize(map.heights);
  const double some_height = map.heights[map.places.numbers.front()];
  for (vtkIdType i = 0; i < all; ++i) {
    Point point{map.axes[0][i % across], map.axes[1][i / across], 0};
    point[dim - 1] = std::isnan(map.heights[i]) ? some_height : map.heights[i];
    points->InsertNextPoint(point.data());
    std::vector<vtkIdType> corners{i, i + 1, i + 1 + across, i + across};
    corners.resize(dim == 3 ? 4 : 2);
    if (i % across + 1 < across && std::ranges::all_of(corners, [&](vtkIdType each) {
          return each < all && !std::isnan(map.heights[each]);
        }))
      grid->InsertNextCell(dim == 3 ? VTK_QUAD : VTK_LINE, std::ssize(corners), corners.data());
  }
  return grid;
}

}  // namespace

void write_ground_motion(const Simulation& simulation, Backend& backend, const Path& directory) {
  const Space& space = simulation.space;
  const GroundMap& map = simulation.observers.ground;
  std::vector<double> held(simulation.totals.values[state_array(ArrayId::ground_motion).number()]);
  backend.download(ArrayId::ground_motion, TimeLoop::solution, 0, held);
  const hdf5::Object results = hdf5::Object::open_file_to_append(directory / output_name::results);
  results.reserve(8 * sizeof(double) * static_cast<double>(map.heights.size()));
  const hdf5::Object group = results.add_group("ground_motion");
  hdf5::Extent extent{map.axes[1].size(), map.axes[0].size()};
  if (space.mesh.dim == 2) extent.erase(extent.begin());
  for (int axis = 0; axis + 1 < space.mesh.dim; ++axis)
    group.add_quantity(axis == 0 ? "x" : "y", "m", map.axes[axis]);
  group.add_quantity("elevation", "m", map.heights, extent);
  const vtkSmartPointer<vtkUnstructuredGrid> grid = draped_grid(map, space.mesh.dim);
  for (std::size_t peak = 0; const char* name : {"pgv", "pgv_horizontal", "pga", "pga_horizontal"}) {
    const double unit = simulation.sources.flow / (peak < 2 ? 1 : space.scales.time());
    std::vector<double> values(map.heights.size(), NAN);
    for (std::size_t i = 0; i < map.places.numbers.size(); ++i)
      values[map.places.numbers[i]] = unit * held[i * ground_values + 3 * peak];
    group.add_quantity(name, peak++ < 2 ? "m/s" : "m/s²", values, extent);
    add_point_array(*grid, name, 1, values, space.model.precision);
  }
  if (space.model.on_earth) {
    std::vector<double> longitudes(map.heights.size()), latitudes(map.heights.size());
    for (std::size_t i = 0; i < map.heights.size(); ++i) {
      const EarthPosition place =
          space.model.on_earth({map.axes[0][i % extent[1]], map.axes[1][i / extent[1]], 0});
      longitudes[i] = place.longitude;
      latitudes[i] = place.latitude;
    }
    group.add_quantity("longitude", "degrees_east", longitudes, extent);
    group.add_quantity("latitude", "degrees_north", latitudes, extent);
  }
  results.flush();
  write_vtu(*grid, directory / output_name::ground_motion);
}

}  // namespace dgwave
