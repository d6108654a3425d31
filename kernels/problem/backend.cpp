#include "kernels/problem/backend.hpp"

namespace dgwave {

void SubproblemBackend::upload_zeros(const Problem& problem, ArrayId array, int state) {
  const std::size_t size = state_array(array).size(problem), each = problem.shape().element_values();
  const std::vector<double> zeros(array == ArrayId::fields ? std::min(size, piece_values / each * each)
                                                           : size);
  for (std::size_t first = 0; first < size; first += zeros.size())
    upload(array, state, first, std::span(zeros).first(std::min(zeros.size(), size - first)));
}

}  // namespace dgwave
