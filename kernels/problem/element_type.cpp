#include "kernels/problem/element_type.hpp"

#include "kernels/physics/equations.hpp"

namespace dgwave {

Shape make_shape(Equation equation, int dim, int order, Precision precision, CellShape cell) {
  return with_physics(equation, dim, [&]<class Physics>(Physics) {
    return shape_of<Physics>(equation, order, precision, cell);
  });
}

}  // namespace dgwave
