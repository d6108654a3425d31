// The walls' part of a stage: their memory is stepped, and what it reflects goes to their ghosts.
#pragma once

#include "kernels/cuda/device/config.cuh"

namespace dgwave::cuda {

/// A thread for each node of the walls.
template <class S>
DGWAVE_INLINE void step_walls(const WallArguments& arguments) {
  using Real = typename S::Real;
  using State = typename S::State;
  using Pair = Array<Real, 2>;
  constexpr int fields = S::shape.fields, forces = S::shape.forces, face_nodes = S::shape.face_nodes;
  constexpr int element_bytes = S::shape.nodes * sizeof(State), row_bytes = face_nodes * sizeof(Pair);
  constexpr unsigned at_once = 3;  // sections, whose reads then wait together
  const unsigned thread = block_index() * observer_threads + thread_index();
  const unsigned number = thread / face_nodes, node = thread % face_nodes;
  if (number >= arguments.count) return;

  const WallFace face = arguments.faces[number];
  const Real coefficient = coefficient_of<Real>(arguments);
  const char* waves =
      advance(arguments.waves, face.first_wave + node * face.wave_step, 2 * forces * sizeof(State));
  const State q =
      read_fresh<Real, fields>(advance(arguments.input, cell_of(face.link), element_bytes) +
                               arguments.face_nodes[face_of(face.link) * face_nodes + node] * sizeof(State));
  State ghost{};
  DGWAVE_UNROLL_BY(1)
  for (unsigned force = 0; force < forces; ++force, waves += 2 * sizeof(State)) {
    Real reflected = 0;
    DGWAVE_UNROLL_BY(1)
    for (unsigned first = 0; first < face.sections; first += at_once) {
      const auto memory = [&](auto* array, unsigned i) DGWAVE_LAMBDA {
        return advance(array, (face.first_memory + first + i) * forces + force, row_bytes) +
               node * sizeof(Pair);
      };
      Array<Pair, at_once> input, base;
      DGWAVE_UNROLL
      for (unsigned i = 0; i < at_once; ++i) {
        if (first + i >= face.sections) continue;
        input[i] = read_fresh<Real, 2>(memory(arguments.input_memory, i));
        if (arguments.base_memory != arguments.input_memory)
          base[i] = read_fresh<Real, 2>(memory(arguments.base_memory, i));
      }
      const Real outgoing = dot(read<Real, fields>(waves), q);
      DGWAVE_UNROLL
      for (unsigned i = 0; i < at_once; ++i) {
        if (first + i >= face.sections) continue;
        const WallSection<Real> section = section_from(read<Real, section_values>(
            advance(arguments.sections, face.first_section + first + i, sizeof(WallSection<Real>))));
        const Pair x = (arguments.base_memory == arguments.input_memory ? input[i] : base[i]) +
                       coefficient * section.rate(input[i], outgoing);
        write(memory(arguments.output_memory, i), x);
        reflected += dot(section.c, x);
      }
    }
    ghost = ghost + reflected * read<Real, fields>(waves + sizeof(State));
  }
  write(advance(arguments.ghosts, number, element_bytes) + node * sizeof(State), ghost);
}

}  // namespace dgwave::cuda
