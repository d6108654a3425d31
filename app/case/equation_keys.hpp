// The part of a case that depends on its equation: materials, walls and sources. Each is declared beside the
// code that reads it.
#pragma once

#include "app/case/schema.hpp"
#include "solver/model.hpp"

namespace dgwave {

struct WallType {
  std::string name, meaning;
  Exterior exterior;
  std::string driven_unit{};  // of its amplitude; empty if it is not driven
};

/// Reads a validated list as a position or a vector of the mesh's dimension.
Point point_from(const Json& list, int dim, const std::string& key);

struct SourceType {
  std::string name, meaning;
  std::vector<Key> keys;  // beside position and signal
  /// Sets the strength, which starts at zero.
  void (*read)(const Json& entry, int dim, PointSource& source);
};

struct EquationKeys {
  std::vector<Key> material;
  Medium (*read_medium)(const Json& entry, const std::string& key);
  std::vector<WallType> walls;
  std::vector<SourceType> sources;
};

EquationKeys keys_of(Equation equation);

}  // namespace dgwave
