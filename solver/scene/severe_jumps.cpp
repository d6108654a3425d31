#include "solver/scene/severe_jumps.hpp"

#include "core/bisection.hpp"
#include "core/lists.hpp"

namespace dgwave {
namespace {

/// As a part of an edge. An interface that only touches its ends does not count.
constexpr double end_margin = 1e-6;
/// Along an edge of the mesh as it was given. A thinner layer may be missed.
constexpr int edge_samples = 96;

bool differ_severely(const Medium& a, const Medium& b) { return contrast(a, b) > severe_contrast; }

/// The part of the way at which it lies.
std::optional<double> severe_jump_between(const Point& from, const Point& to, const MediumField& medium) {
  const auto at = [&](double part) { return medium(from + part * (to - from)); };
  const Medium first = at(end_margin), last = at(1 - end_margin);
  if (!differ_severely(first, last)) return std::nullopt;
  // A grid's ramp is even in the values, not in their logarithms.
  const auto distance = [&](const Medium& a, const Medium& b) {
    return std::abs(a.inertia - b.inertia) / (first.inertia + last.inertia) +
           std::abs(a.speeds.back() - b.speeds.back()) / (first.speeds.back() + last.speeds.back());
  };
  const double low = bisect(end_margin, 1 - end_margin, 1e-13, [&](double part) {
    const Medium here = at(part);
    return distance(here, first) < distance(here, last);
  });
  // A ramp that is still rising at the nearer end lies across that vertex already.
  const bool on_ramp = low < 0.5 ? distance(first, at(1e-3)) > 1e-3 * distance(first, last)
                                 : distance(last, at(1 - 1e-3)) > 1e-3 * distance(first, last);
  const bool abrupt =
      !on_ramp && distance(at(std::max(end_margin, low - 0.15)), at(std::min(1 - end_margin, low + 0.15))) >
                      0.7 * distance(first, last);
  return abrupt ? std::optional(low) : std::nullopt;
}

/// The points of a sequence that fills the cell evenly, wherever it starts.
CellPoint scattered_place(const Topology& topology, std::size_t number) {
  constexpr std::array steps{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  CellPoint place{};
  for (int axis = 0; axis < topology.dim; ++axis)
    place[1 + axis] = 0.001 + 0.998 * std::fmod(0.5 + static_cast<double>(number) * steps[axis], 1.0);
  if (topology.shape == CellShape::hex) return place;
  for (const int i : {1, topology.dim - 1, 1}) {
    if (place[i] > place[i + 1]) std::swap(place[i], place[i + 1]);
  }
  place[0] = 1 - place[topology.dim];
  for (int axis = topology.dim; axis > 1; --axis) place[axis] -= place[axis - 1];
  return place;
}

double least_height(const Mesh& mesh, std::size_t cell) {
  const CellGeometry geometry = straight_geometry(mesh, cell);
  double least = HUGE_VAL;
  for (int face = 0; face < mesh.face_count(cell); ++face)
    least = std::min(least,
                     mesh.topology(cell).depth(mesh.topology(cell).centre) / norm(geometry.gradients[face]));
  return least;
}

}  // namespace

/// The medium of one cell, and a little beyond it.
class SevereJumps::Sampler {
 public:
  Sampler(const SevereJumps& jumps, const std::vector<Material>& materials, const Mesh& mesh,
          std::size_t cell, double given_size)
      : jumps_(jumps),
        mesh_(mesh),
        cell_(cell),
        number_(jumps.assignment_.material_of_label(mesh.cell_labels[cell])),
        material_(materials[number_]),
        given_size_(given_size) {}

  Medium operator()(const Point& point) const {
    return material_.at(material_.voxel_at(jumps_.sampled_[number_].nearest(point), given_size_));
  }

  /// Just inside, since a medium may be anything on the faces that it is meshed with.
  [[nodiscard]] Point corner(int number) const {
    return mesh_.corner(cell_, number) + 1e-6 * (cell_centre(mesh_, cell_) - mesh_.corner(cell_, number));
  }

  /// A grid's spacing; or zero.
  [[nodiscard]] double voxel() const { return material_.voxels ? material_.voxels->spacing() : 0; }

  /// The parts of the way at which the medium jumps, up to where the line leaves the material.
  [[nodiscard]] std::vector<double> jumps_along(const Point& from, const Point& to, bool may_leave) const {
    const double length = norm(to - from);
    const int count =
        std::max(6, static_cast<int>(length / std::max(given_size_ / edge_samples, voxel() / 2)));
    const auto at = [&](double part) { return from + part * (to - from); };
    std::vector<double> parts;
    Medium before = (*this)(from);
    for (int i = 1; i <= count && (!may_leave || holds(at(1.0 * i / count))); ++i) {
      Medium next = (*this)(at(1.0 * i / count));
      if (differ_severely(before, next))
        parts.push_back(bisect((i - 1.0) / count, 1.0 * i / count, 1e-5,
                               [&](double part) { return !differ_severely(before, (*this)(at(part))); }));
      before = std::move(next);
    }
    return parts;
  }

  /// How far the medium at one corner goes on away from another, as a part of their edge; at most one.
  [[nodiscard]] double reach_behind(int own, int other) const {
    const std::vector<double> parts = jumps_along(corner(own), 2 * corner(own) - corner(other), true);
    return parts.empty() ? 1 : parts.front();
  }

  /// Whether the medium at a point lies about evenly around it at that distance. Just under the surface of a
  /// thick body it lies to one side.
  [[nodiscard]] bool is_thin(const Point& point, double distance) const {
    const Medium own = (*this)(point);
    Point deepest{};
    for (int i = 0; i < (mesh_.dim == 2 ? 9 : 27); ++i) {
      const std::array digits{i % 3 - 1, i / 3 % 3 - 1, mesh_.dim == 2 ? 0 : i / 9 - 1};
      const Point way{1.0 * digits[0], 1.0 * digits[1], 1.0 * digits[2]};
      if (norm(way) == 0) continue;
      const Point there = point + std::max(distance, 2 * voxel()) / norm(way) * way;
      if (holds(there) && !differ_severely(own, (*this)(there))) deepest = deepest + normalised(way);
    }
    return norm(deepest) < (mesh_.dim == 2 ? 1.5 : 4);
  }

  /// A point of another medium than the centre's, in the cell shrunk to that share of its size. Without
  /// `along_edges` it looks at fewer.
  [[nodiscard]] std::optional<Point> stray(double share, bool along_edges) const {
    const Topology& topology = mesh_.topology(cell_);
    const Medium own = (*this)(cell_centre(mesh_, cell_));
    const auto at = [&](const CellPoint& place) {
      return position_of(mesh_, cell_, between(topology.centre, place, share));
    };
    // The tail of a ramp that the faces follow is no stray: it differs less than they do.
    const auto distance = [&](const Medium& other) {
      return std::abs(other.inertia - own.inertia) / own.inertia +
             std::abs(other.speeds.back() - own.speeds.back()) / own.speeds[0];
    };
    // Nor is a formula whose shear fades gently to nothing, which no cell is small enough to hold.
    const auto is_gentle = [&](const Point& point) {
      const Medium there = (*this)(point);
      if (differ_severely({own.inertia, {own.speeds[0]}}, {there.inertia, {there.speeds[0]}})) return false;
      double last = 0;
      double steepest = 0;
      for (int i = 1; i <= 8; ++i) {
        const double now = distance((*this)(at(topology.centre) + i / 8.0 * (point - at(topology.centre))));
        steepest = std::max(steepest, std::abs(now - std::exchange(last, now)));
      }
      return steepest < std::max(0.5 * last, 0.002);
    };
    const auto is_stray = [&](const Point& point) {
      const Medium here = (*this)(point);
      bool is_beyond = differ_severely(own, here);
      for (int i = 0; is_beyond && along_edges && i < std::ssize(mesh_.vertices_of(cell_)); ++i)
        is_beyond = distance(here) > 0.8 * distance((*this)(corner(i)));
      return is_beyond && (voxel() > 0 || !is_gentle(point));
    };
    std::vector<Point> points;
    const double voxels = voxel() > 0 ? straight_measure(mesh_, cell_) / std::pow(voxel(), mesh_.dim) : 0;
    const auto count = static_cast<std::size_t>(
        std::clamp(voxels / 8, (topology.shape == CellShape::hex ? 24.0 : 12.0) * (mesh_.dim - 1), 4096.0));
    points.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
      points.push_back(at(scattered_place(topology, cell_ * count + i)));
    for (int face = 0; face < mesh_.face_count(cell_); ++face)
      points.push_back(at(topology.face_centre(face)));
    for (const Point& point : points) {
      if (is_stray(point)) return point;
    }
    for (std::size_t i = 0; along_edges && !mesh_.is_curved(cell_) && i < topology.edges.size(); ++i) {
      // A sliver of the wrong medium at a vertex has next to no volume.
      const auto [a, b] = topology.edges[i];
      const Point from = at(between(topology.corners[a], topology.corners[b], 0.15)),
                  to = at(between(topology.corners[a], topology.corners[b], 0.85));
      if (is_stray(from)) return from;
      for (const double part : jumps_along(from, to, false)) {
        if (const Point point = from + std::min(1.0, part + 1e-3) * (to - from); is_stray(point))
          return point;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool corners_differ() const {
    const Medium first = (*this)(corner(0));
    for (int i = 1; i < std::ssize(mesh_.vertices_of(cell_)); ++i) {
      if (differ_severely(first, (*this)(corner(i)))) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] bool holds(const Point& point) const {
    const std::vector<Location> found = jumps_.locator_.value().locate(point);
    return !found.empty() && std::ranges::all_of(found, [&](const Location& at) {
      return jumps_.assignment_.material(at.cell) == number_;
    });
  }

  const SevereJumps& jumps_;
  const Mesh& mesh_;
  std::size_t cell_;
  Index number_;
  const Material& material_;
  double given_size_;
};

/// A few points of each cell find some part of a body, and a closer look at the neighbours finds the rest.
SevereJumps::SevereJumps(const Model& model, const Mesh& mesh, const std::vector<Point>& periods)
    : model_(model),
      pml_(model, mesh, periods),
      assignment_(model, mesh, pml_),
      sampled_(sampled_bounds(model, mesh, pml_)) {
  auto cells = numbers_where<std::size_t>(
      mesh.size(), [&](std::size_t cell) { return model.materials[assignment_.material(cell)].varying; });
  const std::vector<std::size_t> varying = cells;
  std::vector<bool> is_near(mesh.vertices.size());
  for (bool closely = false; !cells.empty(); closely = true) {
    std::vector<char> found(cells.size());
    with_materials(model, cells.size(), [&](std::size_t i, const std::vector<Material>& materials) {
      const Sampler sampler(*this, materials, mesh, cells[i], mean_edge(mesh, cells[i]));
      found[i] = static_cast<char>(sampler.corners_differ() || sampler.stray(0.999, closely));
    });
    for (std::size_t i = 0; i < cells.size(); ++i) {
      for (const Index vertex : mesh.vertices_of(cells[i]))
        is_near[vertex] = is_near[vertex] || found[i] != 0;
    }
    cells.clear();
    for (const std::size_t cell : varying) {
      if (std::ranges::any_of(mesh.vertices_of(cell), [&](Index vertex) { return is_near[vertex]; }) &&
          sizes_.try_emplace(mesh.cell_numbers[cell], mean_edge(mesh, cell)).second)
        cells.push_back(cell);
    }
  }
  if (empty()) return;
  locator_.emplace(mesh);
  for_cells(mesh, [&](std::size_t cell, const Sampler& sampler) {
    const Medium medium = sampler(cell_centre(mesh, cell));
#pragma omp critical
    {
      slowest_ = std::min(slowest_, std::max(medium.slowest(), medium.speeds[0] / 10));
      size_ = std::max(size_, mean_edge(mesh, cell));
    }
  });
}

template <class Work>
void SevereJumps::for_cells(const Mesh& mesh, const Work& work) const {
  const auto cells = numbers_where<std::size_t>(mesh.size(), [&](std::size_t cell) {
    return sizes_.contains(mesh.cell_numbers[cell]) && material_of(mesh, cell).varying;
  });
  with_materials(model_, cells.size(), [&](std::size_t i, const std::vector<Material>& materials) {
    work(cells[i], Sampler(*this, materials, mesh, cells[i], sizes_.at(mesh.cell_numbers[cells[i]])));
  });
}

Crossings SevereJumps::crossings(const Mesh& mesh) const {
  Crossings found;
  // [vertex]: the distance to its nearest crossing, and whether the medium ends soon behind it too
  std::map<Index, std::pair<double, bool>> nearest;
  for_cells(mesh, [&](std::size_t cell, const Sampler& sampler) {
    std::vector<Medium> corners;
    for (int i = 0; i < std::ssize(mesh.vertices_of(cell)); ++i)
      corners.push_back(sampler(sampler.corner(i)));
    for (auto [a, b] : mesh.topology(cell).edges) {
      if (!differ_severely(corners[a], corners[b])) continue;
      if (mesh.cells[cell][a] > mesh.cells[cell][b]) std::swap(a, b);
      const std::optional<double> part =
          severe_jump_between(mesh.corner(cell, a), mesh.corner(cell, b), sampler);
      if (!part) continue;
      if (*part > 0.5) std::swap(a, b);
      const double share = std::min(*part, 1 - *part);
      const std::pair own(share * norm(mesh.corner(cell, a) - mesh.corner(cell, b)),
                          share + sampler.reach_behind(a, b) < 0.8);
#pragma omp critical
      {
        found.add(edge_between(mesh.cells[cell][a], mesh.cells[cell][b]), *part);
        std::pair<double, bool>& kept = nearest.try_emplace(mesh.cells[cell][a], own).first->second;
        kept = std::min(kept, own);
      }
    }
  });
  for (const auto& [vertex, own] : nearest) {
    if (own.second) found.enclosed.insert(vertex);
  }
  return found;
}

Crossings SevereJumps::middles(const Mesh& mesh) const {
  Crossings found;
  for_cells(mesh, [&](std::size_t cell, const Sampler& sampler) {
    for (auto [a, b] : mesh.topology(cell).edges) {
      if (mesh.cells[cell][a] > mesh.cells[cell][b]) std::swap(a, b);
      std::vector<double> parts = sampler.jumps_along(sampler.corner(a), sampler.corner(b), false);
      if (parts.empty()) continue;
      parts.insert(parts.begin(), -sampler.reach_behind(a, b));
      parts.push_back(1 + sampler.reach_behind(b, a));
      const double length = norm(mesh.corner(cell, a) - mesh.corner(cell, b));
      for (std::size_t i = 1; i < parts.size(); ++i) {
        const double middle = (parts[i - 1] + parts[i]) / 2, width = parts[i] - parts[i - 1];
        if (width > 0.8 || width < 1e-4 || middle < 0.1 * width || middle > 1 - 0.1 * width) continue;
        // A ramp may pass through several such steps.
        const auto at = [from = sampler.corner(a), to = sampler.corner(b)](double part) {
          return from + std::clamp(part, 0.0, 1.0) * (to - from);
        };
        if (i > 1 && i + 1 < parts.size() &&
            differ_severely(sampler(at(parts[i - 1] - width)), sampler(at(parts[i] + width))))
          continue;
        // A line that grazes a thick body, or its staircase of voxels, cuts a short piece too.
        if (!sampler.is_thin(at(middle), width * length)) continue;
#pragma omp critical
        found.add(edge_between(mesh.cells[cell][a], mesh.cells[cell][b]), middle);
        break;
      }
    }
  });
  return found;
}

std::map<std::size_t, Point> SevereJumps::strays(const Mesh& mesh,
                                                 const std::function<double(std::size_t)>& tolerance) const {
  std::map<std::size_t, Point> points;
  for_cells(mesh, [&](std::size_t cell, const Sampler& sampler) {
    const double height = least_height(mesh, cell);
    const auto deeper_than = [&](double depth) {
      depth = std::max(depth, sampler.voxel());
      return depth < height ? sampler.stray(1 - depth / height, true) : std::nullopt;
    };
    std::optional<Point> stray = deeper_than(tolerance(cell));
    if (!stray && tolerance(cell) > height / 2) {
      // A layer that is thinner than the tolerance must still have no holes.
      stray = deeper_than(height / 2);
      if (stray && !sampler.is_thin(*stray, tolerance(cell) / 2)) stray.reset();
    }
#pragma omp critical
    if (stray) points[cell] = *stray;
  });
  return points;
}

}  // namespace dgwave
