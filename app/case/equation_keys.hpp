// The part of a case that depends on its equation: materials, walls and sources. Each is declared beside the
// code that reads it.
#pragma once

#include "app/case/material_entry.hpp"
#include "app/case/schema.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

struct WallType {
  std::string name, meaning;
  Exterior exterior;
  std::string driven_unit{};  // of its amplitude; empty if it is not driven
  std::vector<Key> keys{};    // of a wall with memory, and their reader
  void (*read)(const Json& entry, const std::string& key, Wall& wall) = nullptr;
};

/// Reads a validated list as a position or a vector of the mesh's dimension.
Point point_from(const Json& list, int dim, const std::string& key);
/// The same, made of length one.
Point unit_vector_from(const Json& list, int dim, const std::string& key);

class Site;

struct SourceType {
  std::string name, meaning;
  std::vector<Key> keys;  // beside the signal
  /// Gives the source its emitters.
  std::function<void(const Json& entry, const Shape& shape, Source& source)> read;
  /// Or, from a file that holds places and histories, its signal too.
  void (*read_whole)(const Json& entry, const Site& site, Source& source, Model& model) = nullptr;

  /// Then it takes a `depth` too.
  [[nodiscard]] bool is_point() const { return keys.front().name == "position" && keys.front().required; }
};

/// Adds the emitter at an entry's `position`, with no strength yet.
Emitter& add_emitter(const Json& entry, const Shape& shape, Source& source);

Key position_key();

struct EquationKeys {
  MediumKeys material;
  std::vector<WallType> walls;
  std::vector<SourceType> sources;
  std::vector<Key> top{}, receivers{};  // further keys of the case, and of output.receivers
  bool has_rooms = false;
};

SourceType point_force(const char* name, const char* help, int first_velocity);
SourceType transducer_type();
/// Maxwell's.
SourceType dipole_type();
SourceType current_type();
/// From seismologists' files.
SourceType cmt_type();
SourceType srf_type();

EquationKeys elastic_keys();
EquationKeys keys_of(Equation equation);

}  // namespace dgwave
