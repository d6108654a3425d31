#include "solver/model/lamination.hpp"

#include <numeric>

#include "kernels/physics/equations.hpp"
#include "solver/model/point_physics.hpp"

namespace dgwave {
namespace {

double& entry_of(Lamination::Numbers& numbers, int row, int column) { return numbers[1 + 6 * row + column]; }

/// Exchanges one field with its rate in the linear relation between all of them. Twice undoes it.
void exchange_field(Lamination::Numbers& numbers, int size, int field) {
  const double inverse = 1 / entry_of(numbers, field, field);
  for (int i = 0; i < size; ++i) {
    if (i == field) continue;
    const double factor = entry_of(numbers, i, field) *= inverse;
    for (int j = 0; j < size; ++j)
      entry_of(numbers, i, j) -= j == field ? 0 : factor * entry_of(numbers, field, j);
  }
  for (int j = 0; j < size; ++j) entry_of(numbers, field, j) *= -inverse;
  entry_of(numbers, field, field) = inverse;
}

}  // namespace

Lamination::Lamination(Equation equation, int dim, const std::optional<Point>& normal)
    : anisotropy_(equation, dim), normal_(normal.value_or(Point{})), size_(normal ? anisotropy_.size() : 0) {
  const auto add = [&](std::array<double, 6> vector) {
    for (const std::array<double, 6>& other : frame_) {
      const double along = std::inner_product(other.begin(), other.end(), vector.begin(), 0.0);
      for (int i = 0; i < size_; ++i) vector[i] -= along * other[i];
    }
    const double length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
    for (double& each : vector) each /= length;
    if (length > 1e-4) frame_.push_back(vector);
  };
  if (!normal) return;
  // What is continuous is the flux across the layers.
  with_physics(equation, dim, [&]<class Physics>(Physics) {
    for (int field = 0; field < Physics::fields; ++field) {
      PointState seed{};
      seed[field] = 1;
      const PointState flux = physics_of(equation, dim).flux(*normal, seed);
      std::array<double, 6> vector{};
      std::copy_n(flux.values + Physics::first_directional, size_, vector.begin());
      add(vector);
    }
  });
  continuous_ = static_cast<int>(frame_.size());
  for (int field = 0; field < size_; ++field) {
    std::array<double, 6> vector{};
    vector[field] = 1;
    add(vector);
  }
}

Lamination::Numbers Lamination::numbers_of(const Medium& medium) const {
  Numbers numbers{medium.inertia};
  if (size_ == 0) {
    for (int wave = 0; wave < std::ssize(medium.speeds) && medium.speeds[wave] > 0; ++wave)
      numbers[1 + wave] = 1 / medium.modulus(wave);
    return numbers;
  }
  const MediumResponse response = anisotropy_.response_of(medium);
  numbers[0] = 1 / response.scalar;
  for (int i = 0; i < size_; ++i) {
    std::array<double, 6> image{};
    for (int a = 0; a < size_; ++a) {
      for (int b = 0; b < size_; ++b)
        image[a] += response.matrix[symmetric_place(size_, a, b)] * frame_[i][b];
    }
    for (int j = 0; j < size_; ++j)
      entry_of(numbers, i, j) = std::inner_product(image.begin(), image.end(), frame_[j].begin(), 0.0);
  }
  for (int field = 0; field < continuous_; ++field) exchange_field(numbers, size_, field);
  return numbers;
}

Medium Lamination::medium_of(const Numbers& given, const Medium& like) const {
  if (size_ == 0) {
    Medium medium{given[0], like.speeds};
    for (int wave = 0; wave < std::ssize(like.speeds) && like.speeds[wave] > 0; ++wave)
      medium.speeds[wave] = 1 / std::sqrt(given[0] * given[1 + wave]);
    return medium;
  }
  Numbers numbers = given;
  for (int field = 0; field < continuous_; ++field) exchange_field(numbers, size_, field);
  MediumResponse response{{}, 1 / numbers[0]};
  for (int a = 0; a < size_; ++a) {
    for (int b = a; b < size_; ++b) {
      double& sum = response.matrix.emplace_back();
      for (int i = 0; i < size_; ++i) {
        for (int j = 0; j < size_; ++j) sum += frame_[i][a] * entry_of(numbers, i, j) * frame_[j][b];
      }
    }
  }
  return anisotropy_.medium_of(response);
}

bool Lamination::are_positive(Numbers numbers, const Medium& like) const {
  if (size_ == 0) {
    // A solid's bulk modulus too.
    return numbers[0] > 0 && numbers[1] > 0 && (!like.has_shear() || numbers[2] > 4.0 / 3 * numbers[1]);
  }
  // The blocks that couple the two kinds of field are skew, so only the other two count.
  for (int field = 0; field < size_; ++field) {
    if (entry_of(numbers, field, field) <= 0) return false;
    const int end = field < continuous_ ? continuous_ : size_;
    for (int i = field + 1; i < end; ++i) {
      const double factor = entry_of(numbers, i, field) / entry_of(numbers, field, field);
      for (int j = field + 1; j < end; ++j) entry_of(numbers, i, j) -= factor * entry_of(numbers, field, j);
    }
  }
  return numbers[0] > 0;
}

bool laminate_is_anisotropic(Equation equation, int dim, const Medium& a, const Medium& b) {
  const auto differ = [](double one, double other) { return std::abs(std::log(one / other)) > 0.12; };
  if (!Anisotropy(equation, dim).is_on_forces()) return differ(a.inertia, b.inertia);
  if (equation == Equation::elastic) return a.has_shear() && differ(a.modulus(1), b.modulus(1));
  return differ(a.modulus(0), b.modulus(0));
}

}  // namespace dgwave
