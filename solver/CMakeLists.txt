add_library(dgwave_solver STATIC
  absorber.cpp accuracy.cpp advice.cpp assembly.cpp assignment.cpp cell_rule.cpp clustering.cpp conductors.cpp cubature.cpp delays.cpp
  discretisation.cpp equation.cpp expression.cpp far_field.cpp fields.cpp grid.cpp impedance.cpp incidence.cpp layer.cpp
  loads.cpp local_steps.cpp media.cpp monitoring.cpp point_physics.cpp points.cpp quadrature.cpp reference_element.cpp
  resampler.cpp responses.cpp schedule.cpp scheduling.cpp scheme.cpp signal.cpp stable_step.cpp standing_wave.cpp stretch.cpp
  step_limit.cpp stepper.cpp time_loop.cpp)
target_link_libraries(dgwave_solver PUBLIC dgwave_mesh dgwave_kernels dgwave_room PRIVATE Eigen3::Eigen dependency::muparser)
# Slow to compile, and seldom changed.
set_source_files_properties(reference_element.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
# Threads would make the operators' last bits, and so the time step, depend on their number.
target_compile_definitions(dgwave_solver PRIVATE EIGEN_DONT_PARALLELIZE)
