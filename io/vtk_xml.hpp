// Making and writing VTK's grids.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <vector>

#include "core/files.hpp"
#include "io/parts/grid_piece.hpp"

namespace dgwave {

template <class VtkArray, class T>
vtkSmartPointer<VtkArray> to_vtk(const std::string& name, int components, const std::vector<T>& values) {
  auto array = vtkSmartPointer<VtkArray>::New();
  array->SetName(name.c_str());
  array->SetNumberOfComponents(components);
  if (!array->SetNumberOfValues(std::ssize(values))) throw std::bad_alloc();
  std::transform(values.begin(), values.end(), array->GetPointer(0),
                 [](T value) { return static_cast<typename VtkArray::ValueType>(value); });
  return array;
}

/// The cells and their regions, with no point array yet.
vtkSmartPointer<vtkUnstructuredGrid> to_vtk(const GridPiece& cells);
/// It replaces any of that name.
void add_point_array(vtkUnstructuredGrid& grid, const std::string& name, int components,
                     const std::vector<double>& values, Precision precision);

/// Replaces `file` whole. Each writer's grid becomes one of its pieces.
void write_vtu(vtkUnstructuredGrid& grid, const Path& file, const Writers& writers = Writers());

/// A .pvd file lists a series of .vtu files, which lie in a folder beside it.
constexpr std::string_view series_time = "timestep=\"";

std::string series_entry(double time, const std::string& file);
void write_series(const Path& file, const std::string& entries);

}  // namespace dgwave
