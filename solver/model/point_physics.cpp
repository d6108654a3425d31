#include "solver/model/point_physics.hpp"

#include <cstring>
#include "kernels/physics/equations.hpp"

namespace dgwave {
namespace {

template <class Row>
Row row_at(const double* values) {
  Row row;
  std::memcpy(&row, values, sizeof row);
  return row;
}

template <int Count>
PointState widened(const Array<double, Count>& q) {
  PointState wide{};
  std::copy_n(q.values, Count, wide.values);
  return wide;
}

}  // namespace

PointPhysics physics_of(Equation equation, int dim) {
  return with_physics(equation, dim, []<class Physics>(Physics) {
    using Vector = Array<double, Physics::dim>;
    constexpr int fields = Physics::fields;
    return PointPhysics{

        [](const Point& n, const PointState& q) {
          return widened(Physics::flux(row_at<Vector>(n.data()), slice<0, fields>(q)));
        },
        [](const double* material, bool anisotropic, const PointState& t) {
          return widened(MaterialRow<Physics>{material, anisotropic}.respond(slice<0, fields>(t)));
        },
        [](const double* coupling, const Point& n, const PointState& jump) {
          return widened(Physics::upwind(row_at<Array<Coupling<double>, Physics::waves>>(coupling),
                                         row_at<Vector>(n.data()), slice<0, fields>(jump)));
        }};
  });
}

}  // namespace dgwave
