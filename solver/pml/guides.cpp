#include "solver/pml/guides.hpp"

#include <numbers>

namespace dgwave {
namespace {

/// A guide's leak is the mean over its two surfaces of minus the logarithm of the reflection coefficient.
/// These bound the spectra of plates and layers with vp / vs from 1.5 to 10: with the usual shift none grows
/// above the first leak, and with guide_shift none above the second.
constexpr double harmless_leak = 0.7, undamped_leak = 0.4;
/// Without a leak, the growth times the slowest wave's time across the guide.
constexpr double backward_growth = 0.7;

/// A straight line through the cells.
class Ray {
 public:
  /// From just inside a face.
  Ray(const Mesh& mesh, Index face, const Point& direction)
      : mesh_(mesh), cell_(cell_of(face)), direction_(direction) {
    // A little off the centre, so that it meets no edge.
    const Topology& topology = mesh.topology(cell_);
    CellPoint place = topology.face_centre(face_of(face));
    for (int i = 1; const int corner : topology.faces[face_of(face)])
      place = between(place, topology.corners[corner], 1e-3 * i++);
    place = between(place, topology.centre, 2e-3);
    position_ = straight_position(mesh, cell_, place);
  }

  struct Exit {
    Index face;
    double length, cosine;  // travelled in the cell, and with the face's normal
  };

  [[nodiscard]] Index cell() const { return cell_; }

  Exit leave_cell() {
    const Topology& topology = mesh_.topology(cell_);
    Exit exit{link_to(cell_, 0), HUGE_VAL, 0};
    for (int face = 0; face < mesh_.face_count(cell_); ++face) {
      const CellPoint centre = topology.face_centre(face);
      const Point gradient = straight_geometry(mesh_, cell_, centre).gradients[face];
      const double approach = -dot(gradient, direction_);
      const double length = dot(gradient, position_ - straight_position(mesh_, cell_, centre)) / approach;
      if (approach > 1e-9 * norm(gradient) && length < exit.length)
        exit = {link_to(cell_, face), length, approach / norm(gradient)};
    }
    position_ = position_ + exit.length * direction_;
    return exit;
  }

  void cross(Index face) {
    const Index beyond = mesh_.neighbours[face];
    if (mesh_.is_periodic(face))
      position_ = position_ + face_centre(mesh_, beyond) - face_centre(mesh_, face);
    cell_ = cell_of(beyond);
  }

 private:
  const Mesh& mesh_;
  Index cell_;
  Point direction_, position_{};
};

struct Reflector {
  double time;  // from the ray's start
  double loss;  // minus the logarithm of its reflection coefficient
  bool head_on;
};

/// The walls, and the changes of impedance that reflect better than any before them.
std::vector<Reflector> reflectors_along(const Scene& scene, Index face, const Point& direction) {
  const auto impedance = [&](Index cell) {
    return scene.media.of_cell(cell).inertia * scene.media.of_cell(cell).speeds.back();
  };
  std::vector<Reflector> found;
  Ray ray(scene.mesh, face, direction);
  const double own = impedance(ray.cell());
  double time = 0, best = 0;
  // Faces that are not flat could lead a ray in a circle.
  for (std::size_t wraps = 0, cells = 0; wraps < 3 && best < 1 && cells < 4 * scene.mesh.size(); ++cells) {
    const Ray::Exit exit = ray.leave_cell();
    time += std::max(0.0, exit.length) / scene.media.of_cell(ray.cell()).speeds.back();
    double reflection = 1;
    if (const Index wall = scene.assignment.wall(exit.face); wall == no_index) {
      wraps += scene.mesh.is_periodic(exit.face) ? 1 : 0;
      ray.cross(exit.face);
      reflection = std::abs(own - impedance(ray.cell())) / (own + impedance(ray.cell()));
    } else if (scene.is_open(exit.face)) {
      break;
    }
    if (reflection <= best) continue;
    best = reflection;
    // A graded material changes within its cells, whatever way their faces lie.
    found.push_back({time, -std::log(reflection),
                     exit.cosine > 0.8 || (reflection < 1 && scene.media.is_graded(ray.cell()))});
  }
  return found;
}

/// Between opposite surfaces, or else within a section that is closed all round. Negative if there is no
/// guide.
double rate_at(const Scene& scene, int side, Index face) {
  const int axis = side / 2, count = scene.mesh.dim == 2 ? 1 : 8;
  double opposed = -1, enclosed = HUGE_VAL;
  for (int i = 0; i < count; ++i) {
    Point direction{};
    direction[(axis + 1) % scene.mesh.dim] = std::cos(std::numbers::pi * i / count);
    if (count > 1) direction[(axis + 2) % 3] = std::sin(std::numbers::pi * i / count);
    const std::vector<Reflector> ahead = reflectors_along(scene, face, direction);
    double most = -1;
    for (const Reflector& one : ahead.empty() ? ahead : reflectors_along(scene, face, -1 * direction)) {
      for (const Reflector& other : ahead) {
        const double leak = (one.loss + other.loss) / 2;
        if (leak > harmless_leak) continue;
        const double rate =
            backward_growth * std::max(0.0, 1 - leak / undamped_leak) / (one.time + other.time);
        most = std::max(most, rate);
        if (count == 1 || (one.head_on && other.head_on)) opposed = std::max(opposed, rate);
      }
    }
    enclosed = std::min(enclosed, most);
  }
  return std::max(opposed, enclosed);
}

}  // namespace

std::vector<GuideFace> find_guides(const Scene& scene, int side) {
  std::vector<GuideFace> faces;
  Bounds speeds;
  for (const Index face : scene.faces_behind(side)) {
    const Medium& medium = scene.media.of_cell(cell_of(face));
    if (!medium.is_fluid() && medium.damping == 0) faces.push_back({face, 0});
    speeds.include({medium.speeds[0], 0, 0});
  }
  // Scalar waves never travel backwards, and those of a hollow metal guide or a plane layer are such.
  constexpr double harmless_contrast = 2;
  const bool hybrid = scene.model.equation == Equation::maxwell && scene.mesh.dim == 3 &&
                      speeds.max[0] > harmless_contrast * speeds.min[0];
  if (scene.model.equation != Equation::elastic && !hybrid) return {};
#pragma omp parallel for schedule(dynamic, 16) if (faces.size() > 500)
  for (GuideFace& each : faces) each.rate = rate_at(scene, side, each.face);
  std::erase_if(faces, [](const GuideFace& each) { return each.rate < 0; });
  return faces;
}

std::vector<Index> column_before(const Scene& scene, int side, Index face) {
  Point inwards{};
  inwards[side / 2] = side % 2 == 0 ? 1 : -1;
  std::vector<Index> cells;
  for (Ray ray(scene.mesh, face, inwards); (scene.pml.sides_of(ray.cell()) >> side & 1) != 0;) {
    cells.push_back(ray.cell());
    const Index exit = ray.leave_cell().face;
    if (scene.mesh.neighbours[exit] == no_index) break;
    ray.cross(exit);
  }
  return cells;
}

}  // namespace dgwave
