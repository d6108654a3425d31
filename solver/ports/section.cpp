#include "solver/ports/section.hpp"

#include <set>

#include "core/lists.hpp"

namespace dgwave {
namespace {

/// With so many triangles, a rectangular guide's cut-off errs by 1e-4.
constexpr double wanted_pieces = 5000;

/// A face's edge, or in 2D its end.
using RidgeKey = std::array<Index, 2>;

RidgeKey ridge_key(Index one, Index other) { return {std::min(one, other), std::max(one, other)}; }

/// One face's copy of a ridge.
struct SectionRidge {
  std::vector<Index> nodes;  // from its lower vertex on
  Point first, last;
};

class SectionBuilder {
 public:
  SectionBuilder(const Space& space, const std::vector<Index>& faces) : space_(space), mesh_(space.mesh) {
    double count = 0;
    for (const Index face : faces) count += size_of(mesh_.face_corners(face)) == 4 ? 2 : 1;
    parts_ = static_cast<int>(
        std::ceil(mesh_.dim == 3 ? std::sqrt(wanted_pieces / count) : 0.4 * wanted_pieces / count));
    parts_ = std::max(parts_, mesh_.dim == 3 ? 3 : 8);
    for (const Index face : faces) add_face(face);
    const Bounds bounds = Bounds::of(positions_);
    for (const PortPoint& point : section.points) {
      section.area += norm(point.at.normal);
      section.centre = section.centre + norm(point.at.normal) * (point.at.position - bounds.min);
    }
    section.centre = bounds.min + 1 / section.area * section.centre;
    section.normal = normalised(section.points[0].at.normal);
    section.width = norm(bounds.extent());
  }

  /// Numbers the nodes of neighbouring faces alike, unless a wall parts them.
  void join(const Port& port) {
    roots_ = sequence<Index>(positions_.size());
    const std::map<RidgeKey, bool> walls = walls_on_ridges(port);
    std::vector<const SectionRidge*> loose;
    for (const auto& [key, copies] : ridges_) {
      const auto wall = walls.find(key);
      for (const SectionRidge& copy : copies) {
        if (wall == walls.end() && copies.size() == 1) loose.push_back(&copy);
        if (wall != walls.end() && wall->second) fix(copy);
        if (wall == walls.end() || wall->second) unite(copy, copies.front(), false);
      }
    }
    for (const SectionRidge* ridge : loose) {
      if (!unite_across_period(*ridge, loose)) close(*ridge, loose, port);
    }
    std::vector<Index> numbers(roots_.size());
    for (Index node = 0; node < roots_.size(); ++node)
      numbers[node] = root_in(roots_, node) == node ? section.nodes++ : 0;
    for (PortSection::Piece& piece : section.pieces) {
      for (Index& node : piece.nodes) node = numbers[root_in(roots_, node)];
    }
    for (RidgeKey& side : section.fixed_sides)
      side = ridge_key(numbers[root_in(roots_, side[0])], numbers[root_in(roots_, side[1])]);
  }

  PortSection section;

 private:
  void add_face(Index face) {
    const Index cell = cell_of(face);
    const Topology& topology = mesh_.topology(cell);
    const std::vector<int>& corners = topology.faces[face_of(face)];
    const auto place_at = [&](double i, double j) {
      CellPoint place = between(topology.corners[corners[0]], topology.corners[corners[1]], i / parts_);
      for (int k = 0; k < 4 && mesh_.dim == 3; ++k)
        place[k] += j / parts_ * (topology.corners[corners[2]][k] - topology.corners[corners[0]][k]);
      return place;
    };
    const int rows = mesh_.dim == 3 ? parts_ : 0;
    const auto length_of = [&](int row) { return corners.size() == 3 ? parts_ - row : parts_; };
    std::vector<Index> starts;
    for (int j = 0; j <= rows; ++j) {
      starts.push_back(static_cast<Index>(positions_.size()));
      for (int i = 0; i <= length_of(j); ++i)
        positions_.push_back(position_of(mesh_, cell, places_.emplace_back(place_at(i, j))));
    }
    const Point inward = inward_at(mesh_, face);
    const auto add_piece = [&](const std::array<Index, 3>& nodes, double i, double j) {
      const std::array at{positions_[nodes[0]], positions_[nodes[1]], positions_[nodes[2]]};
      const double area =
          mesh_.dim == 3 ? norm(cross(at[1] - at[0], at[2] - at[0])) / 2 : norm(at[1] - at[0]);
      const Point centre = position_of(mesh_, cell, place_at(i, j));
      section.points.push_back({face, place_at(i, j), {centre, -area / norm(inward) * inward}});
      section.pieces.push_back({nodes,
                                at,
                                {places_[nodes[0]], places_[nodes[1]], places_[nodes[2]]},
                                medium_number(cell, centre)});
    };
    for (int i = 0; i < parts_ && rows == 0; ++i)
      add_piece({starts[0] + i, starts[0] + i + 1, starts[0] + i}, i + 0.5, 0);
    for (int j = 0; j < rows; ++j) {
      for (int i = 0; i < length_of(j); ++i) {
        const Index low = starts[j] + i, high = starts[j + 1] + i;
        add_piece({low, low + 1, high}, i + 1.0 / 3, j + 1.0 / 3);
        if (i < length_of(j + 1)) add_piece({low + 1, high + 1, high}, i + 2.0 / 3, j + 2.0 / 3);
      }
    }

    const Corners vertices = mesh_.face_corners(face);
    const auto add_ridge = [&](int from, int to, const auto& node_at) {
      std::vector<Index> nodes(rows + 1);
      for (int k = 0; k <= rows; ++k) nodes[vertices[from] <= vertices[to] ? k : rows - k] = node_at(k);
      ridges_[ridge_key(vertices[from], vertices[to])].push_back(
          {nodes, positions_[nodes.front()], positions_[nodes.back()]});
    };
    add_ridge(0, rows > 0 ? 2 : 0, [&](int k) { return starts[k]; });
    add_ridge(1, static_cast<int>(corners.size()) - 1, [&](int k) { return starts[k] + length_of(k); });
    if (rows > 0) add_ridge(0, 1, [&](int k) { return starts[0] + k; });
    if (corners.size() == 4) add_ridge(2, 3, [&](int k) { return starts[rows] + k; });
  }

  Index medium_number(Index cell, const Point& point) {
    const Medium medium =
        space_.media.is_graded(cell)
            ? space_.media.at(space_.model.materials, cell, point + 1e-6 * (cell_centre(mesh_, cell) - point))
            : space_.medium(cell);
    // Regions are few, and a medium that varies seldom repeats.
    constexpr std::size_t most_compared = 32;
    for (Index i = 0; i < std::min(most_compared, section.media.size()); ++i) {
      if (section.media[i] == medium) return i;
    }
    section.media.push_back(medium);
    return static_cast<Index>(section.media.size() - 1);
  }

  /// The unknown is p, E, or in 2D with E in the plane, H. What holds no force holds the first two at zero.
  [[nodiscard]] bool fixes(std::optional<Exterior> exterior) const {
    if (space_.model.equation == Equation::acoustics) return exterior == Exterior::no_force;
    return (exterior == Exterior::no_flow) == (space_.model.equation == Equation::maxwell_te);
  }

  /// For each ridge on a wall, whether that fixes the unknown.
  [[nodiscard]] std::map<RidgeKey, bool> walls_on_ridges(const Port& port) const {
    const std::vector<Index> own = faces_in(mesh_, surface_groups(mesh_, port.surface, port.key));
    const std::set<Index> in_port(own.begin(), own.end());
    std::vector<bool> touched(mesh_.vertices.size());
    for (const auto& entry : ridges_) touched[entry.first[0]] = touched[entry.first[1]] = true;
    std::map<RidgeKey, bool> walls;
    for (Index cell = 0; cell < mesh_.size(); ++cell) {
      if (space_.is_metal(cell) ||
          std::ranges::none_of(mesh_.vertices_of(cell), [&](Index each) { return touched[each]; }))
        continue;
      for (const Index face : mesh_.faces_of(cell)) {
        if (space_.beyond(face) != no_index || in_port.contains(face)) continue;
        const Index wall = space_.assignment.wall(face);
        const bool fixed = fixes(wall == no_index ? Exterior::no_force : space_.model.walls[wall].exterior);
        const std::vector<Index> loop = face_loop(mesh_, face);
        for (std::size_t i = 0; i < loop.size(); ++i) {
          const RidgeKey key = ridge_key(loop[i], loop[mesh_.dim == 3 ? (i + 1) % loop.size() : i]);
          if (ridges_.contains(key)) walls[key] = walls[key] || fixed;
        }
      }
    }
    return walls;
  }

  void unite(const SectionRidge& one, const SectionRidge& other, bool reversed) {
    for (std::size_t i = 0; i < one.nodes.size(); ++i)
      roots_[root_in(roots_, one.nodes[i])] =
          root_in(roots_, other.nodes[reversed ? one.nodes.size() - 1 - i : i]);
  }

  bool unite_across_period(const SectionRidge& ridge, const std::vector<const SectionRidge*>& loose) {
    const double tolerance = 1e-6 * section.width;
    for (const Point& period : space_.periods) {
      for (const SectionRidge* other : loose) {
        const Point shift = 0.5 * (other->first + other->last - ridge.first - ridge.last);
        if (std::min(norm(shift - period), norm(shift + period)) > tolerance) continue;
        unite(ridge, *other, norm(ridge.first + shift - other->first) > tolerance);
        return true;
      }
    }
    return false;
  }

  /// Where the port ends and no wall does.
  void close(const SectionRidge& ridge, const std::vector<const SectionRidge*>& loose, const Port& port) {
    const double length = norm(ridge.last - ridge.first);
    for (const SectionRidge* other : loose) {
      const Point middle = 0.5 * (other->first + other->last);
      if (other != &ridge && norm(middle - ridge.first) + norm(middle - ridge.last) < (1 + 1e-9) * length)
        refuse(port.key + ".surface",
               "the elements of '{}' do not line up at {}. Give its hexahedra one size.", port.surface,
               format_point(middle, mesh_.dim));
    }
    if (fixes(std::nullopt)) fix(ridge);
  }

  void fix(const SectionRidge& ridge) {
    for (std::size_t i = ridge.nodes.size() > 1 ? 1 : 0; i < ridge.nodes.size(); ++i)
      section.fixed_sides.push_back({ridge.nodes[i > 0 ? i - 1 : 0], ridge.nodes[i]});
  }

  const Space& space_;
  const Mesh& mesh_;
  int parts_ = 0;
  std::vector<Point> positions_;
  std::vector<CellPoint> places_;
  std::vector<Index> roots_;
  std::map<RidgeKey, std::vector<SectionRidge>> ridges_;
};

/// How far the mesh's bounds reach from a point along a direction.
double room_ahead(const Mesh& mesh, const Point& point, const Point& direction) {
  double least = HUGE_VAL;
  for (int axis = 0; axis < mesh.dim; ++axis) {
    if (std::abs(direction[axis]) > 1e-9)
      least = std::min(least, (mesh.bounds.side(2 * axis + (direction[axis] > 0 ? 1 : 0)) - point[axis]) /
                                  direction[axis]);
  }
  return least;
}

}  // namespace

std::vector<Index> faces_of_port(const Space& space, const Port& port) {
  const Mesh& mesh = space.mesh;
  const std::string key = port.key + ".surface";
  std::vector<Index> faces = faces_in(mesh, surface_groups(mesh, port.surface, key));
  std::erase_if(faces,
                [&](Index face) { return mesh.is_added(cell_of(face)) || space.is_metal(cell_of(face)); });
  if (faces.empty()) refuse(key, "'{}' has no face that waves can reach.", port.surface);
  Bounds bounds;
  for (const Index face : faces) {
    for (const Index vertex : face_loop(mesh, face)) bounds.include(mesh.vertices[vertex]);
    if (mesh.is_periodic(face))
      refuse(key, "'{}' is one side of a periodic pair. Remove one of the two.", port.surface);
    if (mesh.is_boundary(face) != mesh.is_boundary(faces[0]) ||
        (!mesh.is_boundary(face) && space.beyond(face) == no_index))
      refuse(key,
             "'{}' lies partly on a wall and partly inside the mesh, as at {}. Let it do one or the other.",
             port.surface, format_point(face_centre(mesh, face), mesh.dim));
    if (!space.medium(cell_of(face)).tensor.empty())
      refuse(
          key,
          "at {}, '{}' lies in an anisotropic material, which no port can. Lead it through an isotropic one.",
          format_point(face_centre(mesh, face), mesh.dim), port.surface);
  }
  const Point inward = inward_at(mesh, faces[0]), origin = face_centre(mesh, faces[0]);
  for (const Index face : faces) {
    std::vector<Point> points{
        position_of(mesh, cell_of(face), mesh.topology(cell_of(face)).face_centre(face_of(face)))};
    for (const Index vertex : face_loop(mesh, face)) points.push_back(mesh.vertices[vertex]);
    for (const Point& point : points) {
      const double height = std::abs(dot(point - origin, inward)) / norm(inward);
      if (height > 1e-4 * norm(bounds.extent()))
        refuse(
            key,
            "'{}' is not flat: {} lies {:.3g} m off the plane of its face at {}. A port is one flat surface.",
            port.surface, format_point(point, mesh.dim), height, format_point(origin, mesh.dim));
    }
  }
  return faces;
}

PortSection sampled_section(const Space& space, const std::vector<Index>& faces) {
  return SectionBuilder(space, faces).section;
}

PortSection guide_section(const Space& space, const Port& port) {
  const Mesh& mesh = space.mesh;
  std::vector<Index> faces = faces_of_port(space, port);
  if (!mesh.is_boundary(faces[0])) {
    const Point centre = face_centre(mesh, faces[0]), inward = inward_at(mesh, faces[0]);
    const double ahead = room_ahead(mesh, centre, inward), behind = room_ahead(mesh, centre, -1 * inward);
    if (std::abs(ahead - behind) < 0.02 * (ahead + behind))
      refuse(port.key + ".surface",
             "a wave port inside the mesh faces away from the nearer end, but '{}' lies midway. Move it.",
             port.surface);
    std::erase_if(faces,
                  [&](Index face) { return (dot(inward_at(mesh, face), inward) > 0) != (ahead > behind); });
  }
  SectionBuilder builder(space, faces);
  builder.join(port);
  return std::move(builder.section);
}

}  // namespace dgwave
