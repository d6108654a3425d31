# Most of the program's start goes on binding the symbols of Gmsh and OpenCASCADE, which only mesh/import.cpp's
# child process calls.

set_target_properties(dependency::gmsh PROPERTIES INTERFACE_COMPILE_DEFINITIONS "DGWAVE_GMSH_LIBRARY=\"${gmsh_LIBRARY}\"")

if(DGWAVE_SANITIZE)
  # That child opens the library itself. Other builds link it, so that ldd and packaging tools see it.
  set_target_properties(dependency::gmsh PROPERTIES
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}"
    INTERFACE_COMPILE_OPTIONS -fplt
    INTERFACE_LINK_OPTIONS "LINKER:--unresolved-symbols=ignore-all,--export-dynamic,-z,lazy")
  return()
endif()

# The loader looks for each symbol in one library after another, and OpenCASCADE's, which hold most, would come far
# down its list. So the program names them first, the largest foremost. Gmsh keeps its place: some builds export
# their own METIS or MPI.
execute_process(COMMAND ldd ${gmsh_LIBRARY} OUTPUT_VARIABLE listing ERROR_QUIET)
string(REGEX MATCHALL "libTK[A-Za-z0-9]+\\.so[.0-9]*" names "${listing}")
list(REMOVE_DUPLICATES names)
cmake_path(GET gmsh_LIBRARY PARENT_PATH folder)
set(cascade "")
foreach(name IN LISTS names)
  if(EXISTS ${folder}/${name})
    file(SIZE ${folder}/${name} size)
    list(APPEND cascade "${size} ${folder}/${name}")
  endif()
endforeach()
list(SORT cascade COMPARE NATURAL ORDER DESCENDING)
list(TRANSFORM cascade REPLACE "^[0-9]+ " "")
target_link_options(dependency::gmsh INTERFACE LINKER:--push-state,--no-as-needed ${cascade} LINKER:--pop-state)
