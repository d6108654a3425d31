// Making and writing VTK's grids.
#pragma once

#include <vtkImageData.h>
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

/// It replaces any of that name.
void add_point_array(vtkDataSet& grid, const std::string& name, int components,
                     const std::vector<double>& values, Precision precision);

/// Replaces `file` whole.
void write_vtu(vtkUnstructuredGrid& grid, const Path& file);

/// Writes files of one geometry, which it encodes once, since that is most of each. Each writer's cells
/// become a piece of the file. It refers to them.
class VtuWriter {
 public:
  VtuWriter(const GridPiece& cells, const Writers& writers);

  /// At the points of the part's own cells.
  void add(const std::string& name, int components, std::vector<double> values, Precision precision);
  /// With the arrays added since the last. Replaces `file` whole.
  void write(const Path& file);

 private:
  const GridPiece& cells_;
  Writers writers_;
  std::string before_, after_;  // the point data
  vtkSmartPointer<vtkImageData> arrays_ = vtkSmartPointer<vtkImageData>::New();
};

/// A .pvd file lists a series of .vtu files, which lie in a folder beside it.
constexpr std::string_view series_time = "timestep=\"";

std::string series_entry(double time, const std::string& file);
void write_series(const Path& file, const std::string& entries);

}  // namespace dgwave
