// OpenMP for the time loop. Even a team of one costs it microseconds, as much as a small mesh's stage.
#pragma once

#include <omp.h>

#include <cstddef>

namespace dgwave::cpu {

/// Each thread calls `work`, which shares out its loops with `omp for`.
template <class Work>
void on_threads(std::size_t team, const Work& work) {
  if (team == 1) return work();
#pragma omp parallel num_threads(team)
  work();
}

inline std::size_t threads_if(bool worth_waking) { return worth_waking ? omp_get_max_threads() : 1; }

template <class Work>
void share_out(std::size_t count, std::size_t team, const Work& work) {
  on_threads(team, [&] {
#pragma omp for schedule(static) nowait
    for (std::size_t number = 0; number < count; ++number) work(number);
  });
}

}  // namespace dgwave::cpu
