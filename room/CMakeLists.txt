add_library(dgwave_room STATIC
  absorption.cpp algebra.cpp decay.cpp passive_fit.cpp rational.cpp response.cpp surface.cpp)
target_link_libraries(dgwave_room PUBLIC dgwave_core PRIVATE Eigen3::Eigen)
target_compile_definitions(dgwave_room PRIVATE EIGEN_DONT_PARALLELIZE)
target_compile_options(dgwave_room PRIVATE $<$<BOOL:${DGWAVE_SANITIZE}>:-O1>)
