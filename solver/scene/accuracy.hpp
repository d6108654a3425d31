// How large an element of each order may be, if a case's traces are to meet `accuracy` or its room's
// criterion.
#pragma once

#include "solver/scene/sharp_edges.hpp"
#include "solver/scene/slowest_waves.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {

/// Sizes are Gmsh's, in metres.
class SizeLimits {
 public:
  SizeLimits(const Scene& scene, const std::vector<Drive>& drives);

  /// In a cell's medium, if all elements had that size and order. Infinite if nothing moves.
  [[nodiscard]] double largest(std::size_t cell, int order) const {
    return limit_of(cell, order).seconds * speed(cell);
  }
  /// Along flat layers, where waves may be longer than across them.
  [[nodiscard]] double widest(std::size_t cell, int order) const {
    return limit_of(cell, order).seconds * std::max(speed(cell), horizontal_speed(cell));
  }
  /// For elements of the cell's own proportions.
  [[nodiscard]] double largest_like(std::size_t cell, int order) const;
  /// The error with elements of that size, over what is allowed.
  [[nodiscard]] double excess(std::size_t cell, int order, double size) const {
    const double ratio = size / largest_like(cell, order);
    return std::pow(ratio, ratio > 1 ? limit_of(cell, order).power_beyond : limit_of(cell, order).power);
  }

  /// Whether polynomials of that degree can follow the waves within a hexahedron, whatever carries them
  /// there.
  [[nodiscard]] bool follows_waves(std::size_t cell, int degree) const;

  /// A point source's field is singular, and errs for some elements around it.
  struct NearField {
    Point position;
    double distance;   // to the nearest receiver
    double clearance;  // that counts against the size: on bricks, more than the distance unless it is along
                       // an axis
    double phase;      // that the source's typical wave has at least gained over that distance
    bool is_monopole, is_moment;
    bool is_static;  // its field stays, and the error of that creeps further out
  };
  [[nodiscard]] const std::vector<NearField>& near_fields() const { return near_fields_; }
  [[nodiscard]] double largest_at(const NearField& source, int order) const;
  /// [near field]: what `value` gives for the first cell that holds it, on the rank that owns that. It must
  /// not be negative, which stands for a point outside the mesh.
  [[nodiscard]] std::vector<double> at_near_fields(
      const Locator& locator, const std::function<double(std::size_t cell)>& value) const;

  /// None where the room's criterion alone holds.
  [[nodiscard]] const std::vector<SharpEdge>& edges() const { return edges_; }
  [[nodiscard]] double largest_at(const SharpEdge& edge, int order) const;

  /// The largest size for the roughness of a cell's medium, or for the jump that it averages.
  [[nodiscard]] double largest_for_medium(std::size_t cell, int order) const;

  /// Where geometry sets the size, fields vary within an element however long the waves are.
  [[nodiscard]] int least_order() const;
  /// The least in a curved cell. A solid's stresses need more there than other fields do.
  [[nodiscard]] int curved_order(std::size_t cell) const {
    return least_order() + (scene_.medium(cell).has_shear() ? 3 : 1);
  }
  /// The least between a source and a receiver near it.
  [[nodiscard]] int near_order(const NearField& source) const {
    return has_hexahedra_ ? design_order()
                          : std::min(least_order() + (source.is_monopole ? 1 : 2), max_simplex_order);
  }
  /// Sizes are chosen for this order, which leaves one in hand for a mesh that turns out coarser.
  [[nodiscard]] int design_order() const { return scene_.model.room && !has_hexahedra_ ? 6 : 7; }

 private:
  struct Limit {
    double seconds;               // that the slowest wave takes for the largest size
    double power;                 // of the size, that the error goes with
    double power_beyond = power;  // on coarser meshes, which miss more than a spectrum's weak tail
  };

  [[nodiscard]] const Limit& limit_of(std::size_t cell, int order) const {
    const CellShape shape = scene_.mesh.shape(cell);
    return limits_[static_cast<int>(shape)][std::min(order, highest_order(shape))];
  }
  void add_near_fields(const Shot& shot, const std::vector<Drive>& drives, bool on_bricks, double speed);
  [[nodiscard]] double speed(std::size_t cell) const;
  [[nodiscard]] double horizontal_speed(std::size_t cell) const {
    return horizontal_speeds_.empty() ? 0 : horizontal_speeds_[scene_.assignment.material(cell)];
  }
  [[nodiscard]] double wavenumber(std::size_t cell) const;
  [[nodiscard]] double weight_of_edges(double age) const;

  const Scene& scene_;
  double error_, typical_frequency_ = 0;
  SlowestWaves speeds_;
  bool has_hexahedra_;
  std::array<std::array<Limit, max_order + 1>, 2> limits_{};  // [shape][order]
  std::array<double, max_order + 1> followed_seconds_{};      // [degree]; as a Limit's, for follows_waves
  std::vector<double> horizontal_speeds_;                     // by material: the least along flat layers
  std::vector<NearField> near_fields_;
  std::vector<SharpEdge> edges_;
  std::vector<std::array<double, 3>> edge_starts_;  // of all ranks' edges
  double edge_error_ = 0;                           // what each may add to the wave that it scatters
};

/// That of the Gmsh mesh whose elements are typically like this one, or a hexahedron's longest edge.
double size_of_cell(const Mesh& mesh, std::size_t cell);

}  // namespace dgwave
