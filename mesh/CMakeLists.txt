add_library(dgwave_mesh STATIC
  box.cpp extrusion.cpp geometry.cpp gmsh_curving.cpp gmsh_elements.cpp gmsh_session.cpp gmsh_sizes.cpp import.cpp lattice.cpp
  locator.cpp mesh.cpp ordering.cpp partition.cpp periodic.cpp screening.cpp surface.cpp)
target_link_libraries(dgwave_mesh PUBLIC dgwave_core PRIVATE dependency::gmsh dependency::metis)
