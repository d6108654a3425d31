# dgwave_embed(TARGET FUNCTION BASE FILE...) defines `std::span<const EmbeddedFile> dgwave::FUNCTION()`,
# which lists the FILEs under their paths relative to BASE.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(dgwave_embed target function base)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.embedded.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -Doutput=${output} -Dfunction=${function} -Dbase=${base} "-Dfiles=${ARGN}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

set(entries "")
foreach(file IN LISTS files)
  file(RELATIVE_PATH name ${base} ${file})
  if(file MATCHES "\\.(tif|sgy)$")
    file(READ ${file} digits HEX)
    file(SIZE ${file} size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
    string(APPEND entries "{\"${name}\", {\"${bytes}\", ${size}}},\n")
    continue()
  endif()
  file(READ ${file} text)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${output} "#include <span>
#include \"core/embedded.hpp\"
namespace dgwave {
std::span<const EmbeddedFile> ${function}() {
static const EmbeddedFile files[] = {${entries}};
return files;
}
}
")
