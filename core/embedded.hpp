// Files that cmake/embed.cmake compiles into the program.
#pragma once

#include <string_view>

namespace dgwave {

struct EmbeddedFile {
  const char* name;
  std::string_view text;  // followed by a NUL
};

}  // namespace dgwave
