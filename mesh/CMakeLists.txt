add_library(dgwave_mesh STATIC
  box.cpp geometry.cpp gmsh_session.cpp import.cpp locator.cpp mesh.cpp ordering.cpp partition.cpp screening.cpp)
target_link_libraries(dgwave_mesh PUBLIC dgwave_core PRIVATE dependency::gmsh dependency::metis)
