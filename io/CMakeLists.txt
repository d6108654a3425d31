file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(dgwave_io STATIC ${sources})
target_link_libraries(dgwave_io
  PUBLIC dgwave_ranks dgwave_solver
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json dependency::geotiff dependency::mpi dependency::netcdf dependency::proj
    dependency::segyio dependency::sndfile dependency::vtk dependency::yaml)
dgwave_embed(dgwave_io paraview_scripts ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/open_in_paraview.py)
