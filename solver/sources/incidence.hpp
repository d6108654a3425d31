// Plane waves that fall on the mesh. Cells hold the total field, but those in and next to the PML hold only
// what is scattered, so that the layer sees nothing else. The waves enter as loads: on the faces between the
// two kinds of cell, and on absorbing walls.
#pragma once

#include "core/error.hpp"
#include "solver/model/point_physics.hpp"
#include "solver/signals/drives.hpp"
#include "solver/space/operator.hpp"

namespace dgwave {

struct IncidentWave {
  const Drive* drive;
  PointState state;  // for a signal of one, in SI units
  Point origin, slowness;

  [[nodiscard]] double delay(const Point& point) const { return dot(point - origin, slowness); }
};

class Incidence {
 public:
  /// Refuses waves that have nowhere to come from. It refers to the drives.
  Incidence(const Space& space, const std::vector<Drive>& drives);

  /// Gives each wave's drive the least delay with which it meets a scatterer. Refuses a wall that scatters a
  /// wave and has no end.
  void time_first_contact(const Space& space, const Operator& op, std::vector<Drive>& drives) const;

  [[nodiscard]] const std::vector<IncidentWave>& waves() const { return waves_; }
  /// Whether the waves must be added to what a cell holds.
  [[nodiscard]] bool is_scattered(std::size_t cell) const {
    return !kinds_.empty() && kinds_[cell] == Kind::scattered;
  }
  /// Whether a cell holds the total field, in the medium that the waves travel in.
  [[nodiscard]] bool is_lit(std::size_t cell) const { return !kinds_.empty() && kinds_[cell] == Kind::lit; }

  /// The multiple of the waves that the jump across a face lacks: -1, 0 or 1.
  [[nodiscard]] int missing_jump(const Space& space, std::size_t face) const;

  /// In SI units.
  [[nodiscard]] PointState at(const Point& point, double time) const;
  /// Adds them to one cell's coefficients, [node][field], which are in units of `flow`.
  void add_to(const Space& space, std::size_t cell, double time, double flow, double* coefficients) const;

 private:
  enum class Kind : std::uint8_t { lit, scattered, body };

  std::vector<IncidentWave> waves_;
  std::vector<Kind> kinds_;
};

/// The medium of the cells that waves leave through: those of the PML and at absorbing walls. Refuses, under
/// `key`, any that is not one uniform, lossless medium.
std::optional<Medium> open_medium(const Space& space, const std::string& key);

}  // namespace dgwave
