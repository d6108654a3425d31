#include "core/shared_library.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace dgwave {

void* library_symbol(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr)
    fail("this case needs the library {}, which cannot be loaded: {}", library, dlerror());
  return symbol;
}

}  // namespace dgwave
