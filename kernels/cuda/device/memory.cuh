// The part of a stage that belongs to media with memory. A thread takes a site, so a warp reads whole lines
// of each memory variable. Plain elements and hexahedra do this within their stage, while their result is in
// shared memory. Cubature elements have a kernel for it, after theirs.
#pragma once

#include "kernels/cuda/device/config.cuh"

namespace dgwave::cuda {

template <class S>
class MemorySite {
  using Real = typename S::Real;
  using Physics = typename S::Physics;
  static constexpr int forces = Physics::forces, row_bytes = memory_row_values * sizeof(Real);

 public:
  using Forces = Array<Real, forces>;
  /// Where the forces start in a node, and the widest access that suits them.
  static constexpr int offset = Physics::first_force * sizeof(Real),
                       width = access_width(sizeof(typename S::State) | offset | sizeof(Forces));
  /// Poles whose reads wait together.
  static constexpr int at_once = 4;

  MemorySite() = default;
  DGWAVE_INLINE MemorySite(const MemoryArguments& media, const MemoryRecord& record, int site)
      : first_((record.first + site) * sizeof(Real)),
        rows_(advance(media.table,
                      record.varies ? read_only(media.site_rows + record.row + site) : record.row,
                      row_bytes)),
        poles_(record.poles),
        stride_(record.sites * static_cast<int>(sizeof(Real))) {}

  static DGWAVE_INLINE Forces forces_at(const char* state, unsigned element, int node) {
    return read<Real, forces, width>(advance(state, element, S::shape.nodes * sizeof(typename S::State)) +
                                     node * sizeof(typename S::State) + offset);
  }

  /// Steps the memory of several sites, and turns their forces into what -q_t gains.
  template <int Count>
  static DGWAVE_INLINE void step(const StageArguments& arguments, const Array<MemorySite, Count>& sites,
                                 Array<Forces, Count>& q) {
    const MemoryArguments& media = arguments.media;
    Array<Forces, Count> sums{}, extras{};
    int most = 0;
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) most = larger(most, sites[i].poles_);
    DGWAVE_UNROLL_BY(1)
    for (int first = 0; first < most; first += at_once) {
      Array<Array<Forces, at_once>, Count> inputs, bases;
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i) inputs[i] = sites[i].read_poles(media.input, first);
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i)
        bases[i] =
            media.base == media.input ? Array<Forces, at_once>{} : sites[i].read_poles(media.base, first);
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i) {
        DGWAVE_UNROLL
        for (int k = 0; k < at_once; ++k) {
          if (first + k >= sites[i].poles_) continue;
          const auto pole = sites[i].template row<MemoryPole<Real>>(1 + first + k);
          DGWAVE_UNROLL
          for (int f = 0; f < forces; ++f) {
            const Real rate =
                relax<Physics>(pole, q[i][f], inputs[i][k][f], inputs[i][k ^ 1][f], sums[i][f], extras[i][f]);
            const Real base = media.base == media.input ? inputs[i][k][f] : bases[i][k][f];
            write_streaming(sites[i].at(media.output, first + k, f),
                            Array<Real, 1>{base + coefficient_of<Real>(arguments) * rate});
          }
        }
      }
    }
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (sites[i].is_used())
        q[i] = memory_loss<Physics>(sites[i].template row<MemoryMedium<Real>>(0), q[i], sums[i], extras[i]);
    }
  }

  /// After `step`. `fetch(array, number)` gives the site's forces in one of an array of elements.
  template <class Fetch>
  DGWAVE_INLINE void add_gluts(const StageArguments& arguments, unsigned element, const Fetch& fetch) const {
    const unsigned* starts = arguments.media.load_starts + element;
    if (starts[0] == starts[1]) return;
    Forces sum{};
    DGWAVE_UNROLL_BY(1)
    for (unsigned load = starts[0]; load < starts[1]; ++load) {
      const Real signal = reinterpret_cast<const Real*>(arguments.signals)[arguments.load_signals[load]];
      if (signal != 0) sum = sum + signal * fetch(arguments.load_values, load);
    }
    DGWAVE_UNROLL_BY(1)
    for (int pole = 0; pole < poles_; ++pole) {
      const Real factor = coefficient_of<Real>(arguments) * row<MemoryPole<Real>>(1 + pole).glut;
      DGWAVE_UNROLL
      for (int f = 0; f < forces; ++f)
        *reinterpret_cast<Real*>(at(arguments.media.output, pole, f)) += factor * sum[f];
    }
  }

  [[nodiscard]] DGWAVE_INLINE bool is_used() const { return stride_ > 0; }

 private:
  template <class Byte>
  [[nodiscard]] DGWAVE_INLINE Byte* at(Byte* array, int pole, int force) const {
    return array + first_ + (pole * forces + force) * stride_;
  }
  template <class Row>
  [[nodiscard]] DGWAVE_INLINE Row row(int number) const {
    return __builtin_bit_cast(Row, read<Real, memory_row_values>(rows_ + number * row_bytes));
  }
  [[nodiscard]] DGWAVE_INLINE Array<Forces, at_once> read_poles(const char* array, int first) const {
    Array<Forces, at_once> values{};
    DGWAVE_UNROLL
    for (int k = 0; k < at_once; ++k) {
      DGWAVE_UNROLL
      for (int f = 0; f < forces; ++f) {
        if (first + k < poles_) values[k][f] = read_streaming<Real, 1>(at(array, first + k, f))[0];
      }
    }
    return values;
  }

  unsigned long long first_ = 0;  // in bytes, as is the stride
  const char* rows_ = nullptr;
  int poles_ = 0, stride_ = 0;
};

/// Adds their loss to a microblock's `result`, in shared memory.
template <class C>
DGWAVE_INLINE void relax_microblock(unsigned thread, const StageArguments& arguments, int microblock,
                                    char* result, bool near_load) {
  using Real = typename C::Real;
  using Site = MemorySite<C>;
  constexpr int nodes = C::shape.nodes, items = C::plan.elements * nodes, threads = C::layout.team_threads;
  constexpr int together = C::shape.forces > 1 || items <= threads    ? 1
                           : C::shape.is_hex() && items > 2 * threads ? 4
                                                                      : 2;
  constexpr int width = access_width(Site::width | C::layout.node_width);
  const unsigned first_element = microblock * C::plan.elements;
  DGWAVE_UNROLL_BY(1)
  for (unsigned first = thread; first < items; first += together * threads) {
    Array<Site, together> sites;
    Array<typename Site::Forces, together> q{};
    DGWAVE_UNROLL
    for (int i = 0; i < together; ++i) {
      const unsigned item = first + i * threads, element = first_element + item / nodes;
      if (item >= items || element >= arguments.media.plain_elements) continue;
      q[i] = Site::forces_at(arguments.input, element, item % nodes);
      sites[i] = Site(arguments.media, arguments.media.records[element], item % nodes);
    }
    Site::step(arguments, sites, q);
    DGWAVE_UNROLL
    for (int i = 0; i < together; ++i) {
      if (!sites[i].is_used()) continue;
      const unsigned item = first + i * threads, node = item % nodes;
      char* to = result + item / nodes * C::layout.element_stride + node * C::layout.node_bytes +
                 Site::offset + (C::shape.is_hex() ? node / C::shape.face_nodes * C::plan.padding : 0);
      write<Real, C::shape.forces, width>(
          to, read<Real, C::shape.forces, width>(to) - coefficient_of<Real>(arguments) * q[i]);
      if (C::Physics::is_solid && near_load)
        sites[i].add_gluts(arguments, first_element + item / nodes,
                           [&](const char* array, unsigned number)
                               DGWAVE_LAMBDA { return Site::forces_at(array, number, node); });
    }
  }
}

/// A warp for each element. Where a medium varies, each warp needs shared memory for the forces at all
/// points.
template <class S>
DGWAVE_INLINE void relax_cubature_elements(const CubatureMemoryArguments& all) {
  using Real = typename S::Real;
  using Site = MemorySite<S>;
  using Forces = typename Site::Forces;
  constexpr int nodes = S::shape.nodes;
  const StageArguments& arguments = all.stage;
  const unsigned warp = thread_index() / warp_size,
                 element = all.first + block_index() * (memory_threads / warp_size) + warp;
  if (element >= all.end) return;
  const MemoryRecord record = arguments.media.records[element];
  const int lane = static_cast<int>(thread_index() % warp_size), count = record.sites;
  Forces* losses = reinterpret_cast<Forces*>(shared_memory()) + warp * count;
  const auto finish = [&](int node, const Forces& loss) DGWAVE_LAMBDA {
    write<Real, S::shape.forces, Site::width>(
        advance(arguments.output, element, nodes * sizeof(typename S::State)) +
            node * sizeof(typename S::State) + Site::offset,
        Site::forces_at(arguments.output, element, node) - coefficient_of<Real>(arguments) * loss);
  };
  for (int number = lane; number < count; number += warp_size) {
    const auto fetch = [&](const char* array, unsigned member) DGWAVE_LAMBDA {
      if (!record.varies) return Site::forces_at(array, member, number);
      Forces sum{};
      DGWAVE_UNROLL_BY(5)
      for (int node = 0; node < nodes; ++node)
        sum = sum + reinterpret_cast<const Real*>(all.values)[node * count + number] *
                        Site::forces_at(array, member, node);
      return sum;
    };
    const Array<Site, 1> site{Site(arguments.media, record, number)};
    Array<Forces, 1> q{fetch(arguments.input, element)};
    Site::step(arguments, site, q);
    if constexpr (S::Physics::is_solid) site[0].add_gluts(arguments, element, fetch);
    record.varies ? void(losses[number] = q[0]) : finish(number, q[0]);
  }
  if (!record.varies) return;
  sync_warp();
  for (int node = lane; node < nodes; node += warp_size) {
    Forces sum{};
    DGWAVE_UNROLL_BY(4)
    for (int point = 0; point < count; ++point)
      sum = sum + reinterpret_cast<const Real*>(all.projection)[point * nodes + node] * losses[point];
    finish(node, sum);
  }
}

}  // namespace dgwave::cuda
