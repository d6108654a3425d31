#pragma once

#include <cstdlib>
#include <memory>

namespace dgwave {

/// Zeroed storage on a cache-line boundary.
template <class Real>
class AlignedArray {
 public:
  explicit AlignedArray(std::size_t size);
  [[nodiscard]] Real* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(Real* memory) const { std::free(memory); }
  };
  std::unique_ptr<Real, Free> data_;
};

}  // namespace dgwave
