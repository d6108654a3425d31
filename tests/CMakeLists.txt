find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(dgwave_tests ${test_sources})
target_link_libraries(dgwave_tests PRIVATE dgwave_solver GTest::gtest_main)
if(DGWAVE_GPU)
  target_link_libraries(dgwave_tests PRIVATE CUDA::cudart_static)
endif()
# The emulated kernels read bytes as any type, as device code does.
target_compile_options(dgwave_tests PRIVATE -O1 -fno-strict-aliasing)
add_test(NAME units COMMAND dgwave_tests --gtest_brief=1 $<$<BOOL:${DGWAVE_SANITIZE}>:--gtest_filter=-Compiler.*>)

# The system's Python first, since that is where apt puts pytest, SciPy and h5py.
find_program(DGWAVE_PYTHON python3 HINTS /usr/bin)
add_test(NAME commands WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${DGWAVE_PYTHON} -m pytest -q -n auto --maxprocesses 8 -p no:cacheprovider -m "$<$<BOOL:${DGWAVE_SANITIZE}>:not heavy>")
set_tests_properties(commands PROPERTIES ENVIRONMENT "DGWAVE=$<TARGET_FILE:dgwave>;OMP_NUM_THREADS=1")
