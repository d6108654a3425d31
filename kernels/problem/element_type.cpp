#include "kernels/problem/element_type.hpp"

#include "kernels/physics/equations.hpp"

namespace dgwave {

Shape make_shape(Equation equation, int dim, int order, Precision precision, CellShape cell,
                 bool anisotropic) {
  return with_physics(equation, dim, [&]<class Physics>(Physics) {
    return (anisotropic ? shape_of<Anisotropic<Physics>> : shape_of<Physics>)(equation, order, precision,
                                                                              cell, anisotropic);
  });
}

std::vector<double> transposed(const std::vector<double>& matrix, std::size_t columns) {
  const std::size_t rows = matrix.size() / columns;
  std::vector<double> other(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) other[i] = matrix[i % rows * columns + i / rows];
  return other;
}

}  // namespace dgwave
