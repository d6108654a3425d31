// Libraries that few runs need are loaded when they are first called, so that the others start sooner.
#pragma once

namespace dgwave {

/// From that library, or one that it needs. Throws if either is missing.
void* library_symbol(const char* library, const char* name);

}  // namespace dgwave

/// The function that a library's header declares under that name.
#define DGWAVE_LOADED(library, name)                                                               \
  ([] {                                                                                            \
    static const auto found = reinterpret_cast<decltype(&(name))>(library_symbol(library, #name)); \
    return found;                                                                                  \
  }())
