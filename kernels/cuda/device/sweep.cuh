// The derivative across a face, less the lift from it, as straight-line code: one thread keeps a layer of
// nodes in registers, and sweeps from the face to the opposite vertex. The formulas are in bernstein.hpp.
#pragma once

#include "kernels/bernstein.hpp"

namespace dgwave::cuda {

/// Calls `work<I>()` for each I in [First, Last).
template <int First, int Last, class Work>
DGWAVE_INLINE void unrolled(const Work& work) {
  if constexpr (Last - First == 1) {
    work.template operator()<First>();
  } else if constexpr (Last > First) {
    unrolled<First, (First + Last) / 2>(work);
    unrolled<(First + Last) / 2, Last>(work);
  }
}

/// Of Count channels at once.
template <int Dim, int Order, class Real, int Count>
class Sweep {
  static constexpr int nodes = simplex_nodes(Dim, Order), face_nodes = simplex_nodes(Dim - 1, Order);

 public:
  using Value = Array<Real, Count>;

  /// `fetch<Slot>()` gives a node off the face, and `emit<Slot>(value)` takes every node's result.
  template <class Fetch, class Emit>
  static DGWAVE_INLINE void run(const Array<Value, face_nodes>& on_face, const Fetch& fetch,
                                const Emit& emit) {
    Array<Value, nodes> c;
    Array<Value, simplex_nodes(Dim, Order + 1)> y;
    unrolled<0, simplex_nodes(Dim - 1, Order + 1)>([&]<int B>() {
      constexpr Terms terms = terms_of(bernstein::face_term, B);
      y[B] = static_cast<Real>(terms.list[0].weight) * on_face[terms.list[0].node];
      add<terms, 1>(y[B], on_face);
    });
    unrolled<0, nodes>([&]<int Slot>() {
      unrolled<fetched_for(Slot - 1), fetched_for(Slot)>(
          [&]<int S>() { c[S] = fetch.template operator()<S>(); });
      constexpr bernstein::Term lift = bernstein::lift(Dim, Order, Slot);
      y[lift.node] = y[above<Slot, 1>] + y[above<Slot, 2>];
      if constexpr (Dim == 3) y[lift.node] = y[lift.node] + y[above<Slot, 3>];
      constexpr auto factor = static_cast<Real>(-lift.weight);
      Value result = factor * y[lift.node];
      add<terms_of(bernstein::derivative, Slot), 0>(result, c);
      emit.template operator()<Slot>(result);
    });
  }

 private:
  struct Terms {
    struct Entry {
      int node, weight;
    } list[4];
    int count;
  };

  static constexpr Terms terms_of(bernstein::Term (*term_of)(int, int, int, int), int node) {
    Terms terms{};
    for (int j = 0; j <= Dim; ++j) {
      const bernstein::Term term = term_of(Dim, Order, node, j);
      if (term.weight != 0) terms.list[terms.count++] = {term.node, static_cast<int>(term.weight)};
    }
    return terms;
  }

  template <Terms Those, int First, int Size>
  static DGWAVE_INLINE void add(Value& sum, const Array<Value, Size>& values) {
    if constexpr (First < Those.count) {
      constexpr auto term = Those.list[First];
      sum = sum + static_cast<Real>(term.weight) * values[term.node];
      add<Those, First + 1>(sum, values);
    }
  }

  template <int Slot, int J>
  static constexpr int above = bernstein::above(Dim, Order, Slot, J);

  /// The end of the slots that are fetched before `slot` is emitted. The compiler moves no read of shared
  /// memory past a write, so they run a few ahead of need here, to hide their latency.
  static constexpr int fetched_for(int slot) {
    constexpr int ahead = Count * sizeof(Real) > 8 ? 4 : 6;
    int end = face_nodes;
    for (int earlier = slot; earlier >= 0 && earlier > slot - 2 * Order - 2; --earlier) {
      const Terms terms = terms_of(bernstein::derivative, earlier);
      for (int i = 0; i < terms.count; ++i)
        end = end > terms.list[i].node + ahead ? end : terms.list[i].node + ahead;
    }
    return end < nodes ? end : nodes;
  }
};

}  // namespace dgwave::cuda
