// What is to be solved on a mesh, in SI units. Each `key` is the case key that messages should cite.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "room/response.hpp"
#include "solver/equation.hpp"
#include "solver/signal.hpp"

namespace dgwave {

/// The name that stands for every group not named.
inline const std::string default_group = "default";

struct Material {
  std::string group;
  Medium medium;
};

/// What lies beyond a wall; see riemann.hpp.
enum class Exterior { no_force, matched, no_flow };

struct Wall {
  std::string group;
  std::string type;  // its name in the case
  Exterior exterior;
  /// A driven wall holds the force, or the inward normal flow, at amplitude x signal.
  std::optional<Signal> signal{};
  double amplitude = 0;
  std::optional<room::Surface> surface{};  // of an impedance wall, in the place of `exterior`
};

struct Emitter {
  Point position;
  double delay = 0;
  Array<double, 9> strength{};  // by field
  std::size_t line = 0;         // in the table that gave it
};

/// One point or many. Each adds strength x s(t - delay) delta(x - position) to Q q_t; a moment, which is a
/// stress that the medium lacks, adds minus strength x s'(t - delay) delta to q_t.
struct Source {
  std::string key;
  Signal signal;
  std::vector<Emitter> emitters{};
  bool is_moment = false;
  bool is_cardioid = false;  // its force is given over the impedance of the medium that it lies in
};

struct Receiver {
  std::string key, name;
  Point position;
};

struct Model {
  Equation equation = Equation::acoustics;
  int order = 4;
  Precision precision = Precision::f64;
  std::vector<Material> materials;
  std::vector<Wall> walls;
  std::map<int, Expression> initial, exact;  // by field
  std::vector<Source> sources;
  std::vector<Receiver> receivers;

  double end = 0;
  double cfl = 1;
  std::optional<double> step;
  std::optional<double> receiver_rate;  // else every step
  bool displacement = false;            // receivers also integrate the velocity
  std::optional<double> snapshot_interval;
  std::optional<room::Options> room;
  std::optional<double> decay;  // in dB; the run ends early when the room's responses have fallen by it
};

}  // namespace dgwave
