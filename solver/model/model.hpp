// What is to be solved on a mesh, in SI units. Each `key` is the case key that messages should cite.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mesh/mesh.hpp"
#include "room/response.hpp"
#include "solver/model/equation.hpp"
#include "solver/model/grid.hpp"
#include "solver/model/source.hpp"

namespace dgwave {

/// By the case's key.
using NamedGrids = std::map<std::string, std::shared_ptr<const Grid>>;

struct Material {
  std::string group;
  Medium medium;  // if it varies, only the count of its speeds means anything
  /// Refuses a point where it is not valid. One thread at a time may call it; copies are independent.
  std::function<Medium(const Point&)> varying{};
  std::string definition{};  // of one that varies, as the case gives it
  bool conducts_unevenly = false;
  Bounds grids = Bounds::everywhere();   // what all of its grids cover
  std::shared_ptr<const Grid> voxels{};  // one of them, if all have their samples in the same places
  NamedGrids samples{};

  [[nodiscard]] Medium at(const Point& point) const { return varying ? varying(point) : medium; }
  /// Where to sample it near a jump, in a cell of that size. A grid that is finer than the cell counts as
  /// voxels, since interpolating speeds across the jump would add a layer that is not there.
  [[nodiscard]] Point voxel_at(const Point& point, double size) const {
    return voxels ? voxels->snapped(point, 0.75 * size) : point;
  }
};

/// What lies beyond a wall; see riemann.hpp.
enum class Exterior { no_force, matched, no_flow };

constexpr double impedance_beyond(Exterior exterior, double own) {
  return exterior == Exterior::no_flow ? HUGE_VAL : exterior == Exterior::matched ? own : 0;
}

struct Wall {
  std::string group;
  std::string type;  // its name in the case
  Exterior exterior;
  /// A driven wall holds the force, or the inward normal flow, at amplitude x signal.
  std::optional<Signal> signal{};
  double amplitude = 0;
  std::optional<room::Surface> surface{};  // of an impedance wall, in the place of `exterior`
  std::optional<Medium> metal{};           // that lies behind a wall of `type: metal`
  /// A row of a table of materials. It holds for a group of about that name, unless an earlier wall names it.
  bool is_optional = false;
  /// The port that ends the mesh with it. Such a wall overrides any other, and is none between two cells.
  Index port = no_index;

  [[nodiscard]] bool is_port() const { return port != no_index; }
  [[nodiscard]] bool has_memory() const { return surface || metal || is_port(); }
};

struct Port {
  std::string key, surface;
  int mode = 0;                      // of a wave port, from 1
  double impedance = 0;              // of a lumped port
  std::optional<Point> direction{};  // of its E, a unit vector; none if that is radial

  [[nodiscard]] bool is_lumped() const { return mode == 0; }
};

/// In degrees.
struct EarthPosition {
  double longitude, latitude;
  double north;  // how far true north lies clockwise from the y axis
};

struct Receiver {
  std::string key, name;
  Point position;
  std::optional<double> depth{};  // below the surface, if the case gives its position so
  bool is_under_ground = false;   // its depth then counts from the sea floor, where there is a sea
};

/// The sources and receivers of one run.
struct Shot {
  std::span<const Source> sources;
  std::vector<Index> numbers;                           // of each, among the model's
  std::shared_ptr<const std::vector<Point>> receivers;  // where the model's lie
  std::shared_ptr<const std::vector<Source>> held{};    // its sources, unless they are the model's own

  [[nodiscard]] bool has_point() const { return !sources.empty() && !sources.front().emitters.empty(); }
  /// Of its first source, or else the origin.
  [[nodiscard]] Point first_point() const {
    return has_point() ? sources.front().emitters.front().position : Point{};
  }
};

/// Which of the receivers' fields are written, and in which formats beside HDF5.
struct TraceOutput {
  std::vector<std::string> fields;  // or their arrays; empty for all
  bool csv = true, segy = false, mseed = false;

  [[nodiscard]] bool takes(const Field& field) const {
    return fields.empty() ||
           std::ranges::any_of(fields, [&](const std::string& name) { return field.is_called(name); });
  }
};

/// A regular map of the ground's peak motion.
struct GroundMotionRequest {
  std::optional<double> spacing;
};

/// Two boundary groups that are one.
struct Period {
  std::string group, with;
};

struct Pml {
  double thickness;
  std::vector<int> sides;  // 2 x axis, plus one for its upper end; empty for all that can have a layer
  std::optional<double> damping{};
};

/// The wall that a model with a PML has for the faces behind it.
inline const std::string behind_pml = "behind the PML";

struct FarFieldRequest {
  std::string surface;
  std::vector<double> frequencies, thetas, phis;  // in Hz and degrees
};

/// A regular grid of results. The x of its points varies fastest.
struct OutputGrid {
  Point min;
  double spacing;
  std::array<std::size_t, 3> counts;
  std::vector<double> frequencies{};
  std::vector<std::string> peaks{};

  [[nodiscard]] std::size_t size() const { return counts[0] * counts[1] * counts[2]; }
  [[nodiscard]] Point point(std::size_t number) const {
    Point found = min;
    for (int axis = 0; axis < 3; number /= counts[axis++])
      found[axis] += spacing * static_cast<double>(number % counts[axis]);
    return found;
  }
  [[nodiscard]] Bounds bounds() const { return {min, point(size() - 1)}; }
};

struct RegionOrder {
  std::string group;
  int order;
};

/// What the orders and sizes that a case leaves out are chosen for.
struct Accuracy {
  std::optional<double> error;  // of the traces; without it, the room's criterion alone holds
  std::optional<double> max_frequency;
};

/// How media's losses are fitted.
struct LossFit {
  std::optional<double> from, to;           // in Hz; else the band of the sources and initial fields
  double attenuation = 0.01, speed = 1e-4;  // the relative errors allowed
};

enum class Local { where_it_wins, on, off };

struct Model {
  Equation equation = Equation::acoustics;
  int order = 4;  // of the elements in no region of `region_orders`
  std::vector<RegionOrder> region_orders;
  std::optional<Accuracy> accuracy;
  Precision precision = Precision::f64;
  std::vector<Material> materials;
  LossFit loss_fit;
  std::vector<Wall> walls;
  std::vector<Period> periods;
  std::optional<Pml> pml;
  std::map<int, Expression> initial, exact;  // by field
  std::vector<Source> sources;
  std::vector<Receiver> receivers;
  std::vector<Shot> shots;  // of a survey, whose sources and receivers are those above, moved or picked
  std::optional<double> origin_time;                    // of t = 0, in seconds since 1970 in UTC
  std::function<EarthPosition(const Point&)> on_earth;  // if the mesh has a place there
  std::vector<Port> ports;
  std::vector<double> port_frequencies;  // of the S-parameters, ascending. Without them no port is driven

  double end = 0;
  double cfl = 1;
  std::optional<double> step;  // of the coarsest level
  Local local = Local::where_it_wins;
  std::optional<double> receiver_rate;  // else every step
  bool displacement = false;            // receivers also integrate the velocity
  TraceOutput traces;
  std::optional<double> snapshot_interval;
  std::optional<GroundMotionRequest> ground_motion;
  std::vector<double> spectra;                    // their frequencies
  std::vector<std::string> peaks, flux_surfaces;  // names of fields or arrays, and of groups
  std::vector<double> flux_frequencies;
  std::optional<FarFieldRequest> far_field;
  std::optional<OutputGrid> grid;
  double tone = 0;  // the frequency of all signals, if they are sines. Spectra are then steady amplitudes
  std::optional<Interval> resonances;  // their band, in Hz
  std::optional<room::Options> room;
  std::optional<double>
      decay;  // in dB; the run ends early when the energy, or a room's bands, have fallen by it

  /// All sources and receivers, as they are listed.
  [[nodiscard]] Shot as_listed() const;
  /// Calls `visit` with each shot, or without shots with that.
  void for_shots(const std::function<void(const Shot&)>& visit) const;
  /// Wherever an emitter, or a receiver, lies in any shot.
  [[nodiscard]] std::vector<Point> source_points() const;
  [[nodiscard]] std::vector<Point> receiver_points() const;

  /// One for each shot; or one for each driven port, and one for any sources.
  [[nodiscard]] std::size_t run_count() const {
    if (port_frequencies.empty()) return std::max<std::size_t>(1, shots.size());
    const bool driven = !sources.empty() ||
                        std::ranges::any_of(walls, [](const Wall& wall) { return wall.signal.has_value(); });
    return ports.size() + (driven ? 1 : 0);
  }

  /// At which the fields beside surfaces are transformed: the far field's, and then the fluxes'.
  [[nodiscard]] std::vector<double> surface_frequencies() const {
    std::vector<double> all = far_field ? far_field->frequencies : std::vector<double>();
    all.insert(all.end(), flux_frequencies.begin(), flux_frequencies.end());
    return all;
  }
  /// All that the results must be right at.
  [[nodiscard]] std::vector<double> monitored_frequencies() const {
    std::vector<double> all = surface_frequencies();
    all.insert(all.end(), spectra.begin(), spectra.end());
    if (grid) all.insert(all.end(), grid->frequencies.begin(), grid->frequencies.end());
    all.insert(all.end(), port_frequencies.begin(), port_frequencies.end());
    if (resonances) all.insert(all.end(), {resonances->first, resonances->last});
    return all;
  }

  /// What the time step or the PML may add to a trace: their `usual` error, or their share of the one asked
  /// for.
  [[nodiscard]] double allowance(double usual) const {
    return accuracy && accuracy->error ? std::min(usual, 0.3 * *accuracy->error) : usual;
  }
};

}  // namespace dgwave
