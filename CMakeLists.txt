cmake_minimum_required(VERSION 3.22)
project(dgwave VERSION 0.1.0 DESCRIPTION "Discontinuous Galerkin wave solver for GPUs" LANGUAGES C CXX)

option(DGWAVE_CUDA "Build the GPU back end, if there is a CUDA toolkit" ON)
option(DGWAVE_MPI "Run on several ranks, if there is an MPI library" ON)
option(DGWAVE_TESTS "Build the tests" ON)
option(DGWAVE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(DGWAVE_FUZZ "Build the fuzzer of the readers; needs Clang" OFF)
option(DGWAVE_WERROR "Treat compiler warnings as errors" $ENV{DGWAVE_WERROR})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most compile time goes on the libraries' templates, which a batch of files instantiates once.
option(CMAKE_UNITY_BUILD "Compile each folder's files in batches" ON)
if(DEFINED ENV{CI})
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # whole folders: the fastest from scratch, the slowest after an edit
else()
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(DGWAVE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE -O0)  # instrumented templates take many minutes to optimise
else()
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")  # the CPU stage asks for -O3
endif()

add_compile_options(-Wall -Wextra -Wno-missing-braces $<$<BOOL:${DGWAVE_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)
if(DGWAVE_SANITIZE)
  # The checks of every pointer take a third of the compile time, and the address sanitizer catches most of what they do.
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize=null,alignment,vptr,pointer-overflow
    -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  # Checks as calls compile sooner. Clang also faults libstdc++ 12's own sort, and loops that it cannot vectorise here.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_compile_options(-fsanitize-address-outline-instrumentation -Wno-deprecated-declarations -Wno-pass-failed)
  endif()
  add_link_options(-fsanitize=address,undefined)
endif()
if(DGWAVE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/gmsh.cmake)

# Each folder may use those before it.
add_subdirectory(core)
add_subdirectory(mesh)
add_subdirectory(kernels)
add_subdirectory(ranks)
add_subdirectory(fitting)
add_subdirectory(room)
add_subdirectory(solver)
add_subdirectory(io)
add_subdirectory(app)
include(cmake/install.cmake)

if(DGWAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
