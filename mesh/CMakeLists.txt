file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(dgwave_mesh STATIC ${sources})
target_link_libraries(dgwave_mesh PUBLIC dgwave_core PRIVATE dependency::assimp dependency::gmsh dependency::metis)
