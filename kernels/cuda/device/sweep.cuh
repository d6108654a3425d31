// The derivative across a face, less the lift from it: one thread keeps a layer of nodes in registers, and
// sweeps from the face to the opposite vertex. The formulas are in bernstein.hpp. The loops are unrolled
// whole, which leaves straight-line code with the tables as its constants.
#pragma once

#include "kernels/simplex/bernstein.hpp"

namespace dgwave::cuda {

template <int Dim, int Order, class Real>
struct SweepTables {
  static constexpr int nodes = simplex_nodes(Dim, Order), face_nodes = simplex_nodes(Dim - 1, Order);
  static constexpr int raised_face_nodes = simplex_nodes(Dim - 1, Order + 1);

  struct Term {
    int node;
    Real weight;
  };
  struct Step {
    unsigned nodes;  // of the slot, a byte for each face
    int fetched;     // the slot to fetch first; 0 for none
    int above[Dim];
    Term lift, derivative[Dim + 1];
  };

  Term face_terms[raised_face_nodes][Dim]{};
  Step steps[nodes]{};
  int fetched_first = face_nodes;  // the end of the slots to fetch before any step

  /// The compiler moves no read of shared memory past a write, so slots are fetched `ahead` steps before
  /// their use, to hide the latency.
  constexpr explicit SweepTables(int ahead) {
    const auto rounded = [](const bernstein::Term& term) {
      return Term{term.node, static_cast<Real>(term.weight)};
    };
    for (int b = 0; b < raised_face_nodes; ++b) {
      for (int j = 0; j < Dim; ++j) face_terms[b][j] = rounded(bernstein::face_term(Dim, Order, b, j + 1));
    }
    int first_use[nodes]{};
    for (int slot = nodes - 1; slot >= 0; --slot) {
      Step& step = steps[slot];
      step.nodes = bernstein::nodes_of_slot(Dim, Order, slot);
      step.lift = rounded(bernstein::lift(Dim, Order, slot));
      for (int j = 0; j <= Dim; ++j) {
        if (j > 0) step.above[j - 1] = bernstein::above(Dim, Order, slot, j);
        step.derivative[j] = rounded(bernstein::derivative(Dim, Order, slot, j));
        first_use[step.derivative[j].node] = slot;
      }
    }
    for (int slot = nodes - 1, at = nodes; slot >= face_nodes && fetched_first == face_nodes; --slot) {
      at = at - 1 < first_use[slot] - ahead ? at - 1 : first_use[slot] - ahead;
      if (at >= 0) steps[at].fetched = slot;
      if (at < 0) fetched_first = slot + 1;
    }
  }
};

/// Of Count channels at once.
template <int Dim, int Order, class Real, int Count>
class Sweep {
  using Tables = SweepTables<Dim, Order, Real>;
  static constexpr Tables tables{Count * sizeof(Real) > 8 ? 4 : 6};

 public:
  using Value = Array<Real, Count>;

  static DGWAVE_INLINE unsigned nodes_of_slot(int slot) { return tables.steps[slot].nodes; }

  /// `fetch(slot)` gives a node off the face, and `emit(slot, value)` takes every node's result.
  template <class Fetch, class Emit>
  static DGWAVE_INLINE void run(const Array<Value, Tables::face_nodes>& on_face, const Fetch& fetch,
                                const Emit& emit) {
    Array<Value, Tables::nodes> c;
    Array<Value, simplex_nodes(Dim, Order + 1)> y;
    DGWAVE_UNROLL
    for (int slot = Tables::face_nodes; slot < tables.fetched_first; ++slot) c[slot] = fetch(slot);
    DGWAVE_UNROLL
    for (int b = 0; b < Tables::raised_face_nodes; ++b) y[b] = add(nothing(), tables.face_terms[b], on_face);
    DGWAVE_UNROLL
    for (int slot = 0; slot < Tables::nodes; ++slot) {
      const auto& step = tables.steps[slot];
      if (step.fetched > 0) c[step.fetched] = fetch(step.fetched);
      Value lifted = y[step.above[0]] + y[step.above[1]];
      if constexpr (Dim == 3) lifted = lifted + y[step.above[2]];
      y[step.lift.node] = lifted;
      emit(slot, add(-step.lift.weight * lifted, step.derivative, c));
    }
  }

 private:
  /// Minus zero, which unlike zero changes no number that it is added to, and so costs no addition.
  static DGWAVE_INLINE Value nothing() { return -Value{}; }

  template <int Terms, int Size>
  static DGWAVE_INLINE Value add(Value sum, const typename Tables::Term (&terms)[Terms],
                                 const Array<Value, Size>& values) {
    DGWAVE_UNROLL
    for (int j = 0; j < Terms; ++j) {
      if (terms[j].weight != 0) sum = sum + terms[j].weight * values[terms[j].node];
    }
    return sum;
  }
};

}  // namespace dgwave::cuda
