find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(dgwave_tests ${test_sources})
target_link_libraries(dgwave_tests PRIVATE dgwave_io GTest::gmock GTest::gtest_main)
# The emulated kernels read bytes as any type, as device code does.
target_compile_options(dgwave_tests PRIVATE -O1 -fno-strict-aliasing)
