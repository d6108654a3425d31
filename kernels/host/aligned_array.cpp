#include "kernels/host/aligned_array.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace dgwave {

template <class Real>
AlignedArray<Real>::AlignedArray(std::size_t size) {
  constexpr std::size_t line = 64;
  constexpr std::size_t huge_page = 1 << 21;
  const std::size_t unit = size * sizeof(Real) < huge_page ? line : huge_page;
  const std::size_t lines = (size * sizeof(Real) / unit + 1) * unit / line;
  data_.reset(static_cast<Real*>(std::aligned_alloc(unit, lines * line)));
  if (!data_) throw std::bad_alloc();
  if (unit == huge_page) madvise(data_.get(), lines * line, MADV_HUGEPAGE);
  // Each page goes to the memory of the thread that touches it first, which is the one that will use it.
  auto* bytes = reinterpret_cast<char*>(data_.get());
#pragma omp parallel for schedule(static) if (lines > 100000)
  for (std::size_t i = 0; i < lines; ++i) std::memset(bytes + i * line, 0, line);
}

template class AlignedArray<float>;
template class AlignedArray<double>;

}  // namespace dgwave
