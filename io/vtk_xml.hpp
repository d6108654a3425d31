// Making and writing VTK's grids.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <vector>

#include "core/files.hpp"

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

/// Replaces `file` whole.
void write_vtu(vtkUnstructuredGrid& grid, const Path& file);

}  // namespace dgwave
