add_library(dgwave_solver STATIC
  absorber.cpp absorber_migration.cpp accuracy.cpp advice.cpp arrangement.cpp assembly.cpp assignment.cpp band.cpp
  cell_rule.cpp clustering.cpp conductors.cpp cubature.cpp delays.cpp discretisation.cpp drives.cpp energy_bound.cpp
  equation.cpp expression.cpp far_field.cpp fields.cpp grid.cpp guides.cpp impedance.cpp incidence.cpp layer.cpp
  layer_obstacles.cpp layer_plan.cpp layer_profile.cpp loads.cpp local_steps.cpp low_pass.cpp media.cpp monitoring.cpp
  point_physics.cpp points.cpp quadrature.cpp reference_element.cpp resampler.cpp responses.cpp schedule.cpp
  scheduling.cpp scheme.cpp signal.cpp stable_step.cpp standing_wave.cpp step_limit.cpp stepper.cpp stretch.cpp
  survey.cpp time_loop.cpp)
target_link_libraries(dgwave_solver PUBLIC dgwave_mesh dgwave_kernels dgwave_room PRIVATE Eigen3::Eigen dependency::muparser)
# Slow to compile, and seldom changed.
set_source_files_properties(reference_element.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
# Threads would make the operators' last bits, and so the time step, depend on their number.
target_compile_definitions(dgwave_solver PRIVATE EIGEN_DONT_PARALLELIZE)
