// Kernel parameters. All that grows with a case is behind a pointer, so their size is fixed.
#pragma once

#include "kernels/cuda/device/layout.hpp"
#include "kernels/physics/memory.hpp"
#include "kernels/physics/wall.hpp"
#include "kernels/problem/slice.hpp"

namespace dgwave::cuda {

/// One element in device memory; record_bytes gives its size.
template <class Real, int Dim>
struct alignas(sizeof(Real) == 8 ? 16 : 4) ElementRecord {
  Matrix<Real, Dim> gradients;
  Array<unsigned, Dim + 1> links, couplings;
  unsigned material;
  /// The first says whether any of its aligned run of max_microblock elements has a load; another is padding.
  Array<unsigned, sizeof(Real) == 4 && Dim == 2 ? 2 : 1> near_load;
};

template <class Real, int Dim>
struct alignas(16) HexRecord {
  unsigned long long data, memory;  // where its own start, in values
  Array<Real, Dim> slopes, rates;
  Array<unsigned, 2 * Dim> links, couplings;
  unsigned material;
  Array<unsigned, 1> near_load;
  unsigned turns;  // three bits a face
  HexClass of;
};

template <CellShape Cell, class Real, int Dim>
struct RecordOf {
  using Type = ElementRecord<Real, Dim>;
};
template <class Real, int Dim>
struct RecordOf<CellShape::hex, Real, Dim> {
  using Type = HexRecord<Real, Dim>;
};

/// Of the media with memory.
struct MemoryArguments {
  const MemoryRecord* records;  // [element]
  const unsigned* site_rows;
  const char* table;
  const unsigned* load_starts;  // [element + 1], of cubature elements too
  const char* input;
  const char* base;
  char* output;
  unsigned plain_elements;
};

struct StageArguments {
  const char* input;
  const char* base;
  char* output;
  const char* records;
  const char* coupling_table;
  const char* material_table;

  const char* face_table;       // of hexahedra, the points of a line
  const unsigned* load_starts;  // [element + 1]
  const unsigned* load_signals;
  const char* load_values;
  const char* signals;  // this stage's row
  int first_microblock, end_microblock;
  float coefficient_f32;  // both, so that single precision needs no conversion
  float shift_f32;
  double coefficient_f64, shift_f64;
  const char* hex_data;
  const char* input_memory;
  const char* base_memory;
  char* output_memory;
  MemoryArguments media;
  bool beside = false;  // see in_turn
};

constexpr int memory_threads = 128;

/// For the cubature elements, from the first to before `end`.
struct CubatureMemoryArguments {
  StageArguments stage;
  const char *values, *projection;  // [node][point] and [point][node]
  unsigned first, end;
};

struct WallArguments {
  const char* input;
  char* ghosts;  // the walls' first, in the output
  const char* input_memory;
  const char* base_memory;
  char* output_memory;
  const WallFace* faces;
  const char* waves;
  const char* sections;
  const int* face_nodes;  // [face][face node]
  unsigned count;
  float coefficient_f32;
  double coefficient_f64;
};

struct ProbeArguments {
  const char* state;
  const unsigned* starts;
  const unsigned* elements;
  const char* weights;
  char* samples;  // [probe][field]
  int probes;
};

constexpr int observer_threads = 256;
constexpr unsigned long long observer_blocks(unsigned long long threads) {
  return (threads - 1) / observer_threads + 1;
}

struct FieldArguments {
  const char* first;  // the field's value at the first node wanted
  double* values;
  int nodes;
};

constexpr int max_states = 3;

/// Where one interface's traces go: into another subproblem's ghosts, or into a message.
struct TraceTarget {
  Array<char*, max_states> first;  // [state]
  unsigned first_trace;            // of the interface, among all that are sent
  unsigned stride;                 // in bytes
  unsigned nodes;                  // of a trace there
};

struct SentTerm {
  const char* map;  // [face node][other's face node]; null for a copy
  unsigned link;
  float single_force_factor;
  double force_factor;
};

/// The kernel that sends has this much shared memory for each thread.
constexpr int staged_node_bytes(const Shape& shape) { return round_up(shape.fields * shape.real_bytes, 16); }

struct SendArguments {
  const char* state;
  const unsigned* starts;  // [trace + 1]
  const SentTerm* terms;
  const unsigned* interfaces;  // [trace]
  const TraceTarget* targets;  // [interface]
  const int* face_nodes;       // [face][face node]
  int state_number;
  unsigned count;
  bool beside;
};

struct SampleFactors {
  Array<double, time_samples> f64;
  Array<float, time_samples> f32;
};

struct LevelTransferArguments {
  const int* face_nodes;  // [face][face node]
  const unsigned *coarser_edges, *watched, *edges;
  const char *jump_state, *watched_state;
  char* ghost_state;
  char* samples;  // [watched face][sample][face node][field]
  const char* coarser_samples;
  const char* jumps;  // [edge][face node][field]
  char* coarser_jumps;
  unsigned jump_count, watched_count, ghost_count, edge_count;
  unsigned first_ghost;
  bool first, beside_stage;
  SampleFactors gains, weights;
};

using StateArrays = Array<char*, stepped_arrays>;

struct SliceArguments {
  StateArrays from, to;
  const Slice *lent, *borrowed;
  unsigned count;
};

struct TransformArguments {
  const char* state;
  const unsigned* elements;
  const char* phases;
  char* sums;
  unsigned count, frequencies;
};

struct PeakArguments {
  const char* state;
  const char* values;  // [node][point]
  const char* weights;
  char* peaks;
  const int* unlit_numbers;  // [element]: among the unlit ones, or -1
  const char* places;
  const char* wave_states;
  const char* wave_samples;
  unsigned elements, maps, waves;
};

struct GridArguments {
  const char* state;
  const unsigned* elements;  // [point]
  const char *places, *line, *phases, *weights;
  char *sums, *peaks;
  unsigned points, frequencies, maps;
};

struct GroundArguments {
  const char* state;
  const unsigned* elements;  // [point]
  const char *places, *line, *steps_a_time;
  char* held;
  unsigned points;
};

struct PowerArguments {
  const char* state;
  const unsigned* runs;  // [block + 1], into the faces
  const unsigned* links;
  const char* normals;
  const char* values;
  const int* face_nodes;
  double* partial_sums;  // [block]
  unsigned points;
};

struct LoadPowerArguments {
  const char* state;
  const char* records;
  const char* material_table;
  const char* measures;
  const double* mass;
  const unsigned* starts;  // [loaded element + 1], into the loads
  const unsigned* elements;
  const unsigned* load_signals;
  const char* load_values;
  const char* signals;
  double* partial_sums;  // [block]
  unsigned count;        // of loaded elements
};

struct EnergyArguments {
  const char* state;
  const char* records;
  const char* material_table;
  const char* mass_root;  // of hexahedra, the weights of the nodes
  const char* measures;
  double* partial_sums;  // [block]
  int elements;
  const char *hex_data, *line_points;
};

}  // namespace dgwave::cuda
