add_library(dgwave_io STATIC
  checkpoint.cpp directory.cpp hdf5.cpp lagrange_grid.cpp result_writer.cpp signal_file.cpp stored_mesh.cpp stored_run.cpp table.cpp traces.cpp
  vtkhdf.cpp vtu.cpp)
target_link_libraries(dgwave_io
  PUBLIC dgwave_solver
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json dependency::csv dependency::sndfile dependency::vtk)
