#include "solver/pml/guides.hpp"

#include <numbers>

#include "mesh/parts.hpp"
#include "solver/scene/slowest_waves.hpp"

namespace dgwave {
namespace {

/// These bound the spectra of plates and layers with vp / vs from 1.5 to 10: with the usual shift none grows
/// above the first leak, and with guide_shift none above the second. scripts/guides.py computes them.
constexpr double harmless_leak = 0.7, undamped_leak = 0.4;
/// Without a leak, the growth times the slowest wave's time across the guide.
constexpr double backward_growth = 0.7;
/// Up to this leak a backward wave may be slower than the S waves around the guide, and then does not leak.
constexpr double trapping_leak = 0.1;

/// A straight line through the cells.
struct Ray {
  Index cell;
  Point direction, position;

  struct Exit {
    Index face;
    double length, cosine;  // travelled in the cell, and with the face's normal
  };

  Exit leave_cell(const Mesh& mesh) {
    const Topology& topology = mesh.topology(cell);
    Exit exit{link_to(cell, 0), HUGE_VAL, 0};
    for (int face = 0; face < mesh.face_count(cell); ++face) {
      const CellPoint centre = topology.face_centre(face);
      const Point gradient = straight_geometry(mesh, cell, centre).gradients[face];
      const double approach = -dot(gradient, direction);
      const double length = dot(gradient, position - straight_position(mesh, cell, centre)) / approach;
      if (approach > 1e-9 * norm(gradient) && length < exit.length)
        exit = {link_to(cell, face), length, approach / norm(gradient)};
    }
    position = position + exit.length * direction;
    return exit;
  }

  void cross(const Mesh& mesh, Index face) {
    const Index beyond = mesh.neighbours[face];
    if (mesh.is_periodic(face)) position = position + face_centre(mesh, beyond) - face_centre(mesh, face);
    cell = cell_of(beyond);
  }
};

/// From just inside a face.
Ray ray_from(const Mesh& mesh, Index face, const Point& direction) {
  // A little off the centre, so that it meets no edge.
  const Topology& topology = mesh.topology(cell_of(face));
  CellPoint place = topology.face_centre(face_of(face));
  for (int i = 1; const int corner : topology.faces[face_of(face)])
    place = between(place, topology.corners[corner], 1e-3 * i++);
  place = between(place, topology.centre, 2e-3);
  return {cell_of(face), direction, straight_position(mesh, cell_of(face), place)};
}

struct Reflector {
  double time, length;  // from the ray's start
  double loss;          // minus the logarithm of its reflection coefficient
  bool head_on;
};

double impedance_of(const Scene& scene, Index cell) {
  return scene.medium(cell).inertia * scene.medium(cell).speeds.back();
}

/// A ray on its way, which passes from rank to rank.
struct Sounding {
  Ray ray;
  double impedance;  // at its start
  int rank;          // that sent it out,
  std::size_t face;  // from the face with this place in its list
  double time = 0, length = 0, best = 0;
  std::size_t wraps = 0, cells = 0;
  bool has_ended = false;
  /// The walls, and the changes of impedance that reflect better than any before them.
  std::vector<Reflector> found{};

  void pass_cell(const Scene& scene) {
    const Ray::Exit exit = ray.leave_cell(scene.mesh);
    time += std::max(0.0, exit.length) / scene.medium(ray.cell).speeds.back();
    length += std::max(0.0, exit.length);
    double reflection = 1;
    if (scene.assignment.wall(exit.face) == no_index) {
      wraps += scene.mesh.is_periodic(exit.face) ? 1 : 0;
      ray.cross(scene.mesh, exit.face);
      const double beyond = impedance_of(scene, ray.cell);
      reflection = std::abs(impedance - beyond) / (impedance + beyond);
    } else if (scene.is_open(exit.face)) {
      has_ended = true;
      return;
    }
    if (reflection > best) {
      best = reflection;
      // A graded material changes within its cells, whatever way their faces lie.
      found.push_back({time, length, -std::log(reflection),
                       exit.cosine > 0.8 || (reflection < 1 && scene.media.is_graded(ray.cell))});
    }
    // Faces that are not flat could lead a ray in a circle.
    has_ended = wraps == 3 || best >= 1 || ++cells == 4 * scene.mesh.whole_size();
  }
};

using Reflectors = std::vector<std::vector<Reflector>>;

/// [face]. With `ahead`, only from those faces that have any there.
Reflectors reflectors_along(const Scene& scene, const std::vector<GuideFace>& faces, const Point& direction,
                            const Reflectors* ahead = nullptr) {
  const Distribution& distribution = scene.mesh.distribution;
  std::vector<Sounding> moving;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (ahead != nullptr && (*ahead)[i].empty()) continue;
    const Ray ray = ray_from(scene.mesh, faces[i].face, direction);
    moving.push_back({ray, impedance_of(scene, ray.cell), distribution.rank, i});
  }
  Reflectors found(faces.size());
  while (distribution.any(!moving.empty())) {
#pragma omp parallel for schedule(dynamic, 16) if (moving.size() > 500)
    for (Sounding& each : moving) {
      while (!each.has_ended && distribution.owns(each.ray.cell)) each.pass_cell(scene);
    }
    std::vector<std::vector<Sounding>> going(distribution.ranks);
    for (Sounding& each : std::exchange(moving, {})) {
      const Index cell = std::exchange(each.ray.cell, distribution.number(each.ray.cell));
      going[each.has_ended ? each.rank : distribution.owners[cell]].push_back(std::move(each));
    }
    for (std::vector<Sounding>& came : distribution.trade(std::move(going))) {
      for (Sounding& each : came) {
        if (each.has_ended) {
          found[each.face] = std::move(each.found);
        } else {
          each.ray.cell = static_cast<Index>(distribution.own_cell(each.ray.cell).value());
          moving.push_back(std::move(each));
        }
      }
    }
  }
  return found;
}

/// Between opposite surfaces, or else within a section that is closed all round. The rate is negative if
/// there is no guide.
void find_growth(const Scene& scene, int side, std::vector<GuideFace>& faces) {
  const int axis = side / 2, count = scene.mesh.dim == 2 ? 1 : 8;
  std::vector<Guide> opposed(faces.size(), {.growth = {-1}}), enclosed(faces.size(), {.growth = {HUGE_VAL}});
  for (int i = 0; i < count; ++i) {
    Point direction{};
    direction[(axis + 1) % scene.mesh.dim] = std::cos(std::numbers::pi * i / count);
    if (count > 1) direction[(axis + 2) % 3] = std::sin(std::numbers::pi * i / count);
    const Reflectors ahead = reflectors_along(scene, faces, direction),
                     behind = reflectors_along(scene, faces, -1 * direction, &ahead);
    for (std::size_t face = 0; face < faces.size(); ++face) {
      Guide most{.growth = {-1}};
      for (const Reflector& one : behind[face]) {
        for (const Reflector& other : ahead[face]) {
          const double leak = (one.loss + other.loss) / 2;
          if (leak > harmless_leak) continue;
          const double time = one.time + other.time, thickness = one.length + other.length;
          const Guide guide{growth_in(leak, time), leak, leak < undamped_leak ? time : 0,
                            leak == 0 ? bending_speed(1, thickness, thickness / time) : HUGE_VAL};
          most.include(guide);
          if (count == 1 || (one.head_on && other.head_on)) opposed[face].include(guide);
        }
      }
      if (most.growth.rate < enclosed[face].growth.rate) enclosed[face] = most;
    }
  }
  for (std::size_t face = 0; face < faces.size(); ++face) {
    faces[face].guide = opposed[face];
    faces[face].guide.include(enclosed[face]);
  }
}

}  // namespace

GuideGrowth growth_in(double leak, double crossing_time) {
  if (leak >= undamped_leak) return {};
  return {backward_growth * (1 - std::pow(leak / undamped_leak, 1.5)) / crossing_time,
          std::max(0.0, leak - trapping_leak) / (undamped_leak - trapping_leak)};
}

void Guide::include(const Guide& other) {
  growth.include(other.growth);
  leak = std::min(leak, other.leak);
  crossing_time = std::max(crossing_time, other.crossing_time);
  bending = std::min(bending, other.bending);
}

std::vector<GuideFace> find_guides(const Scene& scene, int side) {
  std::vector<GuideFace> faces;
  Bounds speeds;
  for (const Index face : scene.faces_behind(side)) {
    const Medium& medium = scene.media.of_cell(cell_of(face));
    if (!medium.is_fluid() && medium.damping == 0) faces.push_back({face});
    speeds.include({medium.speeds[0], 0, 0});
  }
  speeds = merged_bounds(scene.mesh.distribution, speeds);
  // Scalar waves never travel backwards, and those of a hollow metal guide or a plane layer are such.
  constexpr double harmless_contrast = 2;
  const bool hybrid = scene.model.equation == Equation::maxwell && scene.mesh.dim == 3 &&
                      speeds.max[0] > harmless_contrast * speeds.min[0];
  if (scene.model.equation != Equation::elastic && !hybrid) return {};
  find_growth(scene, side, faces);
  std::erase_if(faces, [](const GuideFace& each) { return each.guide.growth.rate < 0; });
  return faces;
}

std::vector<Index> column_before(const Scene& scene, int side, Index face) {
  Point inwards{};
  inwards[side / 2] = side % 2 == 0 ? 1 : -1;
  std::vector<Index> cells;
  for (Ray ray = ray_from(scene.mesh, face, inwards); (scene.pml.sides_of(ray.cell) >> side & 1) != 0;) {
    cells.push_back(ray.cell);
    const Index exit = ray.leave_cell(scene.mesh).face;
    if (scene.mesh.neighbours[exit] == no_index) break;
    ray.cross(scene.mesh, exit);
  }
  return cells;
}

}  // namespace dgwave
