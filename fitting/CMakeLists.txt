add_library(dgwave_fitting STATIC algebra.cpp harmonic_inversion.cpp passive_fit.cpp passive_sum.cpp pole_search.cpp rational.cpp)
target_link_libraries(dgwave_fitting PUBLIC dgwave_core PRIVATE Eigen3::Eigen)
target_compile_definitions(dgwave_fitting PRIVATE EIGEN_DONT_PARALLELIZE)
target_compile_options(dgwave_fitting PRIVATE $<$<BOOL:${DGWAVE_SANITIZE}>:-O1>)
