# What `cmake --install` and `cpack` deliver. The program holds its kernels and examples; the copies are to read.
include(GNUInstallDirs)

set_target_properties(dgwave PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
foreach(file IN LISTS DGWAVE_LOADED_LIBRARIES)
  cmake_path(GET file PARENT_PATH folder)
  if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    set_property(TARGET dgwave APPEND PROPERTY BUILD_RPATH ${folder})
    set_property(TARGET dgwave APPEND PROPERTY INSTALL_RPATH ${folder})
  endif()
endforeach()
install(TARGETS dgwave)
install(DIRECTORY configs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/dgwave/examples PATTERN *.out EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY python DESTINATION ${CMAKE_INSTALL_DATADIR}/dgwave
  REGEX "/(build|__pycache__|.*egg-info)$" EXCLUDE)

install(FILES app/shells/dgwave.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME dgwave)
install(FILES app/shells/dgwave.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _dgwave)
install(FILES app/shells/dgwave.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

foreach(kind case sweep)
  set(schema ${PROJECT_BINARY_DIR}/dgwave-${kind}.schema.json)
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:dgwave>]] schema ${kind}
    OUTPUT_FILE [[${schema}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${schema} DESTINATION ${CMAKE_INSTALL_DATADIR}/dgwave)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "dgwave" CACHE STRING "The maintainer that the package names")
set(CPACK_PACKAGE_DESCRIPTION "It solves acoustics, Maxwell's equations and elasticity on Gmsh meshes.\n\
The program links Gmsh, so Gmsh's GPL applies to it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# That finds only the libraries that are linked.
execute_process(COMMAND realpath ${DGWAVE_LOADED_LIBRARIES} COMMAND xargs dpkg-query -S OUTPUT_VARIABLE owners ERROR_QUIET)
string(REGEX REPLACE ":[^\n]*\n" ", " owners "${owners}")
string(REGEX REPLACE ", $" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${owners}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-h5py, python3-lz4, python3-matplotlib, python3-xarray")
include(CPack)
