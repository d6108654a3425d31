#include "solver/model/anisotropy.hpp"

#include <Eigen/Eigenvalues>
#include <numbers>
#include <numeric>

#include "kernels/physics/equations.hpp"
#include "solver/model/point_physics.hpp"

namespace dgwave {
namespace {

using SmallMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, 6, 6>;

SmallMatrix unpacked(const std::vector<double>& matrix, int size) {
  SmallMatrix whole(size, size);
  for (int i = 0; i < size * size; ++i)
    whole(i / size, i % size) = matrix[symmetric_place(size, i / size, i % size)];
  return whole;
}

/// On half a circle or half a sphere, about evenly.
std::vector<Point> directions_in(int dim, int count) {
  std::vector<Point> all;
  for (int i = 0; i < count; ++i) {
    const double height = dim == 3 ? (i + 0.5) / count : 0,
                 angle = dim == 3 ? 2.399963 * i : std::numbers::pi * i / count;
    const double radius = std::sqrt(1 - height * height);
    all.push_back({radius * std::cos(angle), radius * std::sin(angle), height});
  }
  return all;
}

}  // namespace

Anisotropy::Anisotropy(Equation equation, int dim) : equation_(equation), dim_(dim) {
  with_physics(equation, dim, [&]<class Physics>(Physics) {
    size_ = Physics::directionals;
    first_ = Physics::first_directional;
    fields_ = Physics::fields;
    on_forces_ = Physics::is_force(first_);
  });
}

MediumResponse Anisotropy::response_of(const Medium& medium) const {
  const double modulus = medium.modulus(0);
  MediumResponse response{medium.tensor, on_forces_ ? 1 / medium.inertia : modulus};
  if (medium.tensor.empty()) {
    const bool solid = equation_ == Equation::elastic;
    const double shear = std::pow(medium.speeds.back() / medium.speeds[0], 2);
    for (int i = 0; i < size_; ++i) {
      for (int j = i; j < size_; ++j)
        response.matrix.push_back(!solid     ? (i == j ? 1 : 0)
                                  : j < dim_ ? (i == j ? 1 : 1 - 2 * shear)
                                  : i == j   ? shear
                                             : 0);
    }
  }
  for (double& entry : response.matrix) entry *= on_forces_ ? modulus : 1 / medium.inertia;
  return response;
}

/// Christoffel's matrix, on the fields that are not directional, which are at most three.
std::array<double, 3> Anisotropy::speeds_along(const MediumResponse& response, const Point& direction) const {
  const PointPhysics physics = physics_of(equation_, dim_);
  const int count = fields_ - size_, first = first_ == 0 ? size_ : 0;
  std::array<PointState, 3> fluxes{};
  for (int i = 0; i < count; ++i) {
    PointState seed{};
    seed[first + i] = 1;
    fluxes[i] = physics.flux(direction, seed);
  }
  Eigen::Matrix3d christoffel = Eigen::Matrix3d::Zero();
  for (int a = 0; a < size_; ++a) {
    for (int b = 0; b < size_; ++b) {
      const double entry = response.scalar * response.matrix[symmetric_place(size_, a, b)];
      for (int i = 0; i < 9; ++i)
        christoffel(i / 3, i % 3) += fluxes[i / 3][first_ + a] * entry * fluxes[i % 3][first_ + b];
    }
  }
  const Eigen::Vector3d squares = Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>()
                                      .computeDirect(christoffel, Eigen::EigenvaluesOnly)
                                      .eigenvalues()
                                      .cwiseMax(0);
  return {std::sqrt(squares[2]), std::sqrt(squares[1]), std::sqrt(squares[0])};
}

Medium Anisotropy::medium_of(const MediumResponse& response) const {
  const bool solid = equation_ == Equation::elastic;
  double fastest = 0, second = 0, slowest = HUGE_VAL, inertia = 1 / response.scalar;
  if (solid) {
    static const std::array directions{directions_in(2, 12), directions_in(3, 24)};
    for (const Point& direction : directions[dim_ - 2]) {
      const std::array<double, 3> speeds = speeds_along(response, direction);
      fastest = std::max(fastest, speeds[0]);
      second = std::max(second, speeds[1]);
      slowest = std::min(slowest, speeds[dim_ - 1]);
    }
  } else {
    const std::vector<double> sizes = symmetric_eigenvalues(response.matrix, size_);
    second = fastest = std::sqrt(response.scalar * sizes.back());
    slowest = std::sqrt(response.scalar * sizes.front());
    if (!on_forces_) inertia = 1 / sizes.back();
  }
  Medium medium{inertia, {fastest}, 0, response.matrix, second > 0 ? slowest / second : 1};
  if (solid) medium.speeds.push_back(second);
  for (double& entry : medium.tensor) entry *= on_forces_ ? response.scalar / (fastest * fastest) : inertia;
  return medium;
}

std::vector<double> Anisotropy::coefficients(const Medium& medium) const {
  const MediumResponse response = response_of(medium);
  std::vector<double> row = response.matrix;
  row.push_back(response.scalar);
  std::ranges::copy(symmetric_inverse(response.matrix, size_), std::back_inserter(row));
  row.push_back(1 / response.scalar);
  return row;
}

Medium Anisotropy::along(const Medium& medium, const Point& direction) const {
  const MediumResponse response = response_of(medium);
  const std::array<double, 3> speeds = speeds_along(response, direction);
  const double last = speeds[branches() - 1];
  if (equation_ == Equation::elastic) return {medium.inertia, {speeds[0], (speeds[1] + last) / 2}};
  const double speed = (speeds[0] + last) / 2;
  return {on_forces_ ? medium.inertia : response.scalar / (speed * speed), {speed}};
}

double Anisotropy::backwardness(const Medium& medium, int axis) const {
  if (medium.tensor.empty()) return 0;
  static const std::array directions{directions_in(2, 180), directions_in(3, 1000)};
  constexpr double nudge = 1e-4;
  const MediumResponse response = response_of(medium);
  double most = 0;
  for (Point direction : directions[dim_ - 2]) {
    const std::array<double, 3> speeds = speeds_along(response, direction);
    direction[axis] *= 1 + nudge;
    const std::array<double, 3> stretched = speeds_along(response, direction);
    for (int i = 0; i < branches(); ++i)
      most = std::max(most, speeds[i] > 0.02 * speeds[0] ? (1 - stretched[i] / speeds[i]) / nudge : 0);
  }
  return most < 1e-3 ? 0 : most;
}

std::vector<double> symmetric_eigenvalues(const std::vector<double>& matrix, int size) {
  const Eigen::SelfAdjointEigenSolver<SmallMatrix> solver(unpacked(matrix, size), Eigen::EigenvaluesOnly);
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

std::vector<double> symmetric_inverse(const std::vector<double>& matrix, int size) {
  const Eigen::SelfAdjointEigenSolver<SmallMatrix> solver(unpacked(matrix, size));
  std::vector<double> inverse(matrix.size());
  for (int k = 0; k < size; ++k) {
    const double value = solver.eigenvalues()[k];
    for (int i = 0; i < size && value > 1e-10 * solver.eigenvalues()[size - 1]; ++i) {
      for (int j = i; j < size; ++j)
        inverse[symmetric_place(size, i, j)] +=
            solver.eigenvectors()(i, k) * solver.eigenvectors()(j, k) / value;
    }
  }
  return inverse;
}

std::vector<double> swelling_of(const std::vector<double>& stiffness, int dim) {
  std::vector<double> stress(dim * (dim + 1) / 2);
  const auto size = static_cast<int>(stress.size());
  for (int i = 0; i < size * dim; ++i) stress[i / dim] += stiffness[symmetric_place(size, i / dim, i % dim)];
  return stress;
}

double mean_shear_of(const std::vector<double>& stiffness, int dim) {
  const int size = dim * (dim + 1) / 2;
  const std::vector<double> swelling = swelling_of(stiffness, dim);
  double sum = -std::accumulate(swelling.begin(), swelling.begin() + dim, 0.0) / dim;
  for (int i = 0; i < size; ++i) sum += (i < dim ? 1 : 2) * stiffness[symmetric_place(size, i, i)];
  return sum / (2 * (size - 1));
}

}  // namespace dgwave
