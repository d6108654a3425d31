#pragma once

namespace dgwave {

/// What a device can do at best, as measured.
struct Ceilings {
  double bytes_per_second;  // read plus written, in a large copy
  double flops_per_second;  // of its fastest unit for one precision
};

}  // namespace dgwave
