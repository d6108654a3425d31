// A field on a port's pieces, as the elements' faces can hold it: its L2 projection, at the points of their
// rules.
#pragma once

#include "fitting/algebra.hpp"
#include "solver/ports/section.hpp"

namespace dgwave {

class FaceProjection {
 public:
  FaceProjection(const Space& space, const PortSection& section);

  [[nodiscard]] const std::vector<PortPoint>& points() const { return points_; }
  [[nodiscard]] std::vector<Point> of(const std::vector<Point>& by_piece) const;

 private:
  std::vector<PortPoint> points_;
  std::vector<std::size_t> first_pieces_;  // [point]: of its face
  fitting::Rows shares_;                   // [point][piece of its face]
};

}  // namespace dgwave
