find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS core/*.cpp io/*.cpp kernels/*.cpp mesh/*.cpp room/*.cpp solver/*.cpp)
add_executable(dgwave_tests ${test_sources})
target_link_libraries(dgwave_tests PRIVATE dgwave_io GTest::gtest_main)
if(DGWAVE_GPU)
  target_link_libraries(dgwave_tests PRIVATE CUDA::cudart_static)
endif()
target_compile_options(dgwave_tests PRIVATE -O1)
string(JOIN : heavy_units Compiler.* AutomaticStep.Energy* AutomaticStep.Holds* Planner.EveryRealCard* Planner.Padding*
  Cpu.EveryInstructionSet* PassiveFit.IsPassiveStable* LocalSteps.Energy* MixedOrders.Energy* Hexahedra.Energy*
  Planner.CubaturePlans* *Convergence*)
add_test(NAME units COMMAND dgwave_tests --gtest_brief=1 $<$<BOOL:${DGWAVE_SANITIZE}>:--gtest_filter=-${heavy_units}>)
# Its threads would spin on the cores that the other tests need.
set_tests_properties(units PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

# In CI the sanitizers have time for the units, and for the commands that read and write users' files.
if(DGWAVE_SANITIZE AND DEFINED ENV{CI})
  set(command_tests case_file fuzzed limits output)
  list(TRANSFORM command_tests REPLACE ".+" "tests/cli/test_\\0.py")
else()
  add_executable(dgwave_emulated_tests emulated/gpu_test.cpp emulated/intrinsics.cpp emulated/runtime.cpp)
  target_link_libraries(dgwave_emulated_tests PRIVATE dgwave_solver dgwave_cuda_back_end GTest::gtest_main)
  # The kernels read bytes as any type, as device code does.
  target_compile_options(dgwave_emulated_tests PRIVATE -O1 -fno-strict-aliasing)
  add_test(NAME emulated COMMAND dgwave_emulated_tests --gtest_brief=1)
endif()

# Every build compiles the fuzzer's target, so that it keeps up with the readers.
add_library(dgwave_fuzz_target OBJECT fuzz/readers.cpp)
target_link_libraries(dgwave_fuzz_target PUBLIC dgwave_app)
if(DGWAVE_FUZZ)
  add_executable(dgwave_fuzz)
  target_link_libraries(dgwave_fuzz PRIVATE dgwave_fuzz_target)
  target_link_options(dgwave_fuzz PRIVATE -fsanitize=fuzzer)
endif()

# The tests start the program thousands of times. So in CI, those without a geometry run a copy that starts sooner.
set(quick_program $<TARGET_FILE:dgwave>)
find_program(PATCHELF patchelf)
# Conda's compilers bind every symbol at the start.
if(DEFINED ENV{CI} AND PATCHELF AND NOT DGWAVE_SANITIZE AND NOT DEFINED ENV{CONDA_PREFIX})
  set(quick_program ${PROJECT_BINARY_DIR}/late-gmsh/dgwave)
  add_custom_target(dgwave_late_gmsh ALL
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/unlink-gmsh $<TARGET_FILE:dgwave> ${quick_program})
endif()

# The Python that has the tests' packages: that of a conda build, the Makefile's, or the one that apt serves.
find_program(DGWAVE_PYTHON python3 NO_CACHE HINTS ${PROJECT_SOURCE_DIR}/.venv/bin /usr/bin)
add_test(NAME commands WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${DGWAVE_PYTHON} -m pytest -q -n auto --maxprocesses 8 -p no:cacheprovider
    -m "$<$<BOOL:${DGWAVE_SANITIZE}>:not heavy>" ${command_tests})
set_tests_properties(commands PROPERTIES ENVIRONMENT
  "DGWAVE=$<TARGET_FILE:dgwave>;DGWAVE_QUICK=${quick_program};DGWAVE_PYTHON=${DGWAVE_PYTHON};OMP_NUM_THREADS=1")
