add_library(dgwave_room STATIC absorption.cpp decay.cpp response.cpp surface.cpp)
target_link_libraries(dgwave_room PUBLIC dgwave_fitting PRIVATE Eigen3::Eigen)
target_compile_options(dgwave_room PRIVATE $<$<BOOL:${DGWAVE_SANITIZE}>:-O1>)
