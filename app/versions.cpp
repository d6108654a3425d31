#include "app/versions.hpp"

#include <H5public.h>
#include <fmt/core.h>
#include <gmsh.h>
#include <vtkVersionMacros.h>

namespace dgwave {

Facts versions(const Device& device) {
  Facts facts = device.versions();
  facts.insert({{"dgwave", DGWAVE_VERSION},
                {"compiler", DGWAVE_COMPILER},
                {"eigen", DGWAVE_EIGEN_VERSION},
                {"gmsh", GMSH_API_VERSION},
                {"hdf5", fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE)},
                {"vtk", VTK_VERSION}});
  return facts;
}

}  // namespace dgwave
