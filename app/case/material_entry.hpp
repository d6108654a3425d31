// One entry of `materials`, as an equation reads its medium from it.
#pragma once

#include <span>

#include "app/case/schema.hpp"
#include "core/error.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

/// Any of its numbers may vary, so a reader learns only where each lies among the values at a point.
struct MaterialEntry {
  const Json& given;
  std::string key;
  Equation equation;
  int dim;
  std::map<std::string, std::size_t> places{};  // by dotted key within the entry

  [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
  /// Place 0 is for all that are left out, and holds zero.
  [[nodiscard]] std::size_t operator[](const std::string& name) const {
    return places.contains(name) ? places.at(name) : 0;
  }

  /// Refuses the entry if it has `name` without `other`, or with it.
  void require_with(const std::string& name, const std::string& other, const char* meaning) const {
    if (has(name) && !has(other))
      refuse(key + "." + other, "the key is missing, and `{}` needs it. Add it: {}.", name, meaning);
  }
  void refuse_with(const std::string& name, std::initializer_list<const char*> others) const {
    for (const char* other : others) {
      if (has(name) && has(other)) refuse(key + "." + other, "give either `{}` or `{}`.", name, other);
    }
  }
};

/// Refuses values that make no medium.
using MediumMaker = std::function<Medium(std::span<const double> values)>;

/// The material keys of one equation, and their reader.
struct MediumKeys {
  std::vector<Key> keys;
  MediumMaker (*read)(const MaterialEntry& entry);
};

MediumKeys fluid_keys();
MediumKeys solid_keys();
MediumKeys dielectric_keys();

/// Of relative values, and a conductivity in S/m.
Medium make_dielectric(double permittivity, double permeability, double conductivity);

}  // namespace dgwave
