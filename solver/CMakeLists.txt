file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(dgwave_solver STATIC ${sources})
target_link_libraries(dgwave_solver PUBLIC dgwave_mesh dgwave_kernels dgwave_room PRIVATE Eigen3::Eigen dependency::muparser)
# Slow to compile, and seldom changed.
set_source_files_properties(element/simplex_element.cpp  space/mortars.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
set_source_files_properties(model/anisotropy.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Threads would make the operators' last bits, and so the time step, depend on their number.
target_compile_definitions(dgwave_solver PRIVATE EIGEN_DONT_PARALLELIZE)
