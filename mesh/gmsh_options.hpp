// Gmsh's numerical options.
#pragma once

#include <gmsh.h>

namespace dgwave {

inline double gmsh_option(const char* name) {
  double value = 0;
  gmsh::option::getNumber(name, value);
  return value;
}

/// Gmsh then only logs its errors. Otherwise it throws them, and skips a change of order after any earlier
/// one.
template <class Work>
void without_aborting(const Work& work) {
  const double before = gmsh_option("General.AbortOnError");
  gmsh::option::setNumber("General.AbortOnError", 0);
  work();
  gmsh::option::setNumber("General.AbortOnError", before);
}

inline void set_gmsh_order(int order) {
  without_aborting([&] { gmsh::model::mesh::setOrder(order); });
}

}  // namespace dgwave
