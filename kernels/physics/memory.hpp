// A medium with memory, for any equation. Its compliance or permittivity is a rational function of the
// frequency, so each force f drives one memory variable for each pole:
//
//     m_t = drive f - decay m + coupling m',      -f_t gains  conduction f + sum (on_rate m_t + extra m).
//
// Poles 2 k and 2 k + 1 are each other's m', and a real pole has no coupling. None of this holds a derivative
// in space, so it is the same in every kind of element, and leaves the PML matched.
//
// In a solid `extra` multiplies the trace of m_t instead, which gives the bulk modulus a loss of its own.
#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave {

/// A medium's rows in the table of memories: first its own, then one for each pole.
constexpr int memory_row_values = 8;

template <class T>
struct MemoryMedium {
  T conduction;
  /// In a solid, the stress that a change of volume makes, with a trace of one. Otherwise the symmetric
  /// matrix that turns the sum into a rate of the forces.
  Array<T, 6> directions;
  T unused;
};

template <class T>
struct MemoryPole {
  T drive, decay, coupling, on_rate, extra;
  /// The part of a load on the stress that the memory takes too. A moment is stress that the medium lacks,
  /// and does not relax.
  T glut;
  Array<T, 2> unused;
};

/// One element's memory, which is [pole][force][site]. Its sites are the nodes, or where a simplex's medium
/// varies, the points of its cubature.
struct alignas(16) MemoryRecord {
  unsigned long long first;  // of its values
  unsigned row;              // its medium's; or if that varies, the first of its sites' in a list of rows
  unsigned short sites;      // zero if it has no such medium
  unsigned char poles;
  bool varies;
};

/// Gives m_t of one force's memory, and adds to that force's two sums.
template <class Physics, class T>
DGWAVE_INLINE T relax(const MemoryPole<T>& pole, T force, T memory, T partner, T& sum, T& extra) {
  const T rate = pole.drive * force - pole.decay * memory + pole.coupling * partner;
  sum += pole.on_rate * rate;
  if constexpr (Physics::is_solid || Physics::is_electric)
    extra += pole.extra * (Physics::is_solid ? rate : memory);
  return rate;
}

/// What -f_t gains, from the sums over all poles.
template <class Physics, class T, int Forces>
DGWAVE_INLINE Array<T, Forces> memory_loss(const MemoryMedium<T>& medium, const Array<T, Forces>& force,
                                           const Array<T, Forces>& sum, const Array<T, Forces>& extra) {
  if constexpr (Physics::is_solid) {
    T trace = extra[0];
    DGWAVE_UNROLL
    for (int i = 1; i < Physics::dim; ++i) trace += extra[i];
    return sum + trace * slice<0, Forces>(medium.directions);
  } else if constexpr (Physics::is_electric) {
    return symmetric_times(medium.directions, medium.conduction * force + sum + extra);
  } else {
    return sum;
  }
}

}  // namespace dgwave
