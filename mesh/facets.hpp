// A polygon soup: facets with no record of which meet which.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// A triangle; or a segment, whose last two corners are the same.
struct Facet {
  std::array<Point, 3> corners;
  Index label;

  [[nodiscard]] bool is_segment() const { return corners[1] == corners[2]; }
  [[nodiscard]] Bounds bounds(double margin = 0) const;
  [[nodiscard]] Point centre() const;
  /// Its length is the area, or in 2D the length.
  [[nodiscard]] Point area_vector(int dim) const;
  [[nodiscard]] double longest_edge() const;
  [[nodiscard]] Point nearest(const Point& point) const;
  /// Whether a segment passes through it or touches it.
  [[nodiscard]] bool meets(int dim, const Point& from, const Point& to) const;
};

/// The boundaries, interfaces and groups' faces of a mesh of simplices, without their bends. A label is a
/// link.
std::vector<Facet> wall_facets(const Mesh& mesh);

Bounds bounds_of(const std::vector<Facet>& facets);

/// A hierarchy of bounding boxes. It refers to the facets.
class FacetTree {
 public:
  explicit FacetTree(const std::vector<Facet>& facets);

  struct Nearest {
    double distance;
    Index facet = no_index;  // if there is none within the limit
  };
  [[nodiscard]] Nearest nearest(const Point& point, double limit = HUGE_VAL) const;

  [[nodiscard]] Point nearest_point(const Point& point) const {
    return facets_[nearest(point).facet].nearest(point);
  }
  [[nodiscard]] bool blocks(int dim, const Point& from, const Point& to) const;

  /// Those whose bounds meet these, ascending.
  [[nodiscard]] std::vector<Index> within(const Bounds& bounds) const;
  [[nodiscard]] std::vector<Index> within(const Point& point, double distance) const {
    return within(Facet{{point, point, point}, 0}.bounds(distance));
  }

 private:
  struct Node {
    Bounds bounds;
    Index facet, second;  // of a leaf; or else the second child, the first being the next node
  };

  void build(std::span<Index> numbers);
  void descend(Index node, const Point& point, Nearest& best) const;

  const std::vector<Facet>& facets_;
  std::vector<Node> nodes_;
};

}  // namespace dgwave
