add_library(dgwave_io STATIC
  checkpoint.cpp directory.cpp grid_file.cpp hdf5.cpp heading.cpp lagrange_grid.cpp monitor_files.cpp netcdf_grid.cpp
  records.cpp result_writer.cpp room_files.cpp scene.cpp signal_file.cpp stored_mesh.cpp stored_run.cpp surface_file.cpp
  table.cpp table_layout.cpp table_number.cpp traces.cpp vtk_xml.cpp vtkhdf.cpp vtu.cpp)
target_link_libraries(dgwave_io
  PUBLIC dgwave_solver
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json dependency::netcdf dependency::sndfile dependency::vtk dependency::yaml)
dgwave_embed(dgwave_io paraview_scripts ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/open_in_paraview.py)
