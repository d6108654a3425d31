#include "solver/losses/fits.hpp"

#include <numeric>

#include <bit>
#include "kernels/physics/memory.hpp"

namespace dgwave {
namespace {

double rounded(double value, int bits) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, bits)), exponent - bits);
}

/// So that the points of a varying medium share their fits. A loss is kept to 0.2%.
Medium with_rounded_loss(Medium medium) {
  constexpr int bits = 9, fine_bits = 13;
  Loss& loss = medium.loss;
  for (double* value : {&medium.damping, &loss.sizes[0]}) *value = rounded(*value, bits);
  // It only divides a loss between the two moduli.
  loss.shear_share = rounded(loss.shear_share, 7);
  loss.sizes[1] = rounded(loss.sizes[1], loss.law == Loss::Law::power ? fine_bits : bits);
  loss.frequency = rounded(loss.frequency, fine_bits);
  for (fitting::Section& pole : loss.poles) {
    for (double* value : {&pole.decay, &pole.turn, &pole.strengths[0], &pole.strengths[2]})
      *value = rounded(*value, fine_bits);
  }
  return medium;
}

/// Takes Medium::insulation out of the matrix that turns a current into a rate of E.
void insulate(const Point& lack, int size, std::vector<double>& matrix) {
  if (lack == Point{}) return;
  double across = 0;
  for (int i = 0; i < size * size; ++i)
    across +=
        lack[i / size] * matrix[symmetric_place(size, i / size, i % size)] * lack[i % size] / dot(lack, lack);
  for (int i = 0; i < size; ++i) {
    for (int j = i; j < size; ++j) matrix[symmetric_place(size, i, j)] -= across * lack[i] * lack[j];
  }
}

}  // namespace

MediaFits::MediaFits(const Scene& scene, FitPlan plan, bool has_moments)
    : plan_(std::move(plan)),
      goal_{plan_.band, scene.model.loss_fit},
      equation_(scene.model.equation),
      dim_(scene.mesh.dim),
      anisotropy_(equation_, dim_),
      has_moments_(has_moments) {
  for (const Material& material : scene.model.materials)
    varying_.push_back(static_cast<bool>(material.varying));
  // The memory cannot tell a moment's load on the stress from any other.
  for (const Source& source : scene.model.sources) {
    if (has_moments_ && (source.wave || source.transducer) &&
        std::ranges::count(plan_.materials, MaterialFit::Kind::memory, &MaterialFit::kind) > 0)
      refuse(source.key,
             "in a lossy solid, a moment cannot share a run with a plane wave or a transducer. Run each by "
             "itself, and add the results.");
  }
}

Relaxation MediaFits::relaxation(Index material, const Medium& given) const {
  const MaterialFit& fit = plan_.materials[material];
  if (!fit.is_fitted()) return relaxation_of(fit, given, goal_);
  const Medium medium = varying_[material] ? with_rounded_loss(given) : given;
  const std::tuple key(material, medium.damping, medium.loss);
  std::unique_lock lock(cache_->mutex);
  if (const auto found = cache_->known.find(key); found != cache_->known.end()) return found->second;
  lock.unlock();
  Relaxation found = relaxation_of(fit, medium, goal_);
  lock.lock();
  return cache_->known.emplace(key, std::move(found)).first->second;
}

Medium MediaFits::instant(Medium medium, const Relaxation& relaxation) const {
  const double bulk = relaxation[0].constant, shear = relaxation[1].constant;
  medium.speeds[0] *= medium.index;
  if (medium.tensor.empty() || medium.loss.law == Loss::Law::tangent || !anisotropy_.is_on_forces()) {
    const double share = medium.loss.shear_share;
    std::vector<double> speeds{medium.speeds[0] * std::sqrt((1 - share) / bulk + share / shear)};
    if (medium.speeds.size() > 1) speeds.push_back(medium.speeds[1] / std::sqrt(shear));
    return {medium.inertia, speeds, 0, medium.tensor, medium.spread};
  }
  MediumResponse response = anisotropy_.response_of(medium);
  const int size = anisotropy_.size();
  if (equation_ == Equation::elastic) {
    // Every compliance relaxes as shear does, but that to a change of volume.
    const std::vector<double> swelling = swelling_of(response.matrix, dim_);
    const double factor =
        (1 / bulk - 1 / shear) / std::accumulate(swelling.begin(), swelling.begin() + dim_, 0.0);
    for (int i = 0, place = 0; i < size; ++i) {
      for (int j = i; j < size; ++j, ++place)
        response.matrix[place] = response.matrix[place] / shear + factor * swelling[i] * swelling[j];
    }
  } else {
    // Poles add the same to the permittivity in every direction.
    std::vector<double> permittivity = symmetric_inverse(response.matrix, size);
    for (int i = 0; i < size; ++i)
      permittivity[symmetric_place(size, i, i)] += (bulk - 1) / medium.modulus(0);
    response.matrix = symmetric_inverse(permittivity, size);
  }
  return anisotropy_.medium_of(response);
}

Medium MediaFits::stepped(Index material, Medium medium) const {
  if (!has_memory(material)) return medium;
  const Relaxation found = relaxation(material, medium);
  medium = instant(std::move(medium), found);
  const fitting::Rates bulk = found[0].rates(), shear = found[1].rates();
  medium.memory = {std::max(bulk.damping, shear.damping), std::max(bulk.turning, shear.turning), shear.reach};
  return medium;
}

std::vector<double> MediaFits::memory_rows(Index material, const Medium& medium, double time_unit) const {
  const Relaxation found = relaxation(material, medium);
  const fitting::PassiveSum bulk = found[0].quickened(time_unit), own = found[1].quickened(time_unit);
  const bool solid = equation_ == Equation::elastic;
  std::vector<double> directions{1};
  if (solid) {
    directions = swelling_of(anisotropy_.response_of(medium).matrix, dim_);
    const double trace = std::accumulate(directions.begin(), directions.begin() + dim_, 0.0);
    for (int i = 0; i < std::ssize(directions); ++i)
      directions[i] = medium.tensor.empty() ? (i < dim_ ? 1.0 / dim_ : 0) : directions[i] / trace;
  } else if (anisotropy_.is_on_forces()) {
    const bool alike = medium.tensor.empty() || medium.loss.law == Loss::Law::tangent;
    directions = alike ? anisotropy_.response_of({1, {1}}).matrix : instant(medium, found).tensor;
    // Where conduction outweighs the permittivity, layers are as good as isotropic.
    if (!alike && own.constant == 1) insulate({medium.insulation}, anisotropy_.size(), directions);
  }
  std::vector<double> rows(memory_row_values);
  rows[0] = own.conduction / own.constant;
  std::ranges::copy(directions, rows.begin() + 1);
  for (std::size_t i = 0; i < own.sections.size(); ++i) {
    const std::vector<fitting::MemoryVariable> of_bulk = bulk.sections[i].variables();
    for (std::size_t k = 0;
         const auto& [drive, decay, coupling, on_rate, extra, at_rest] : own.sections[i].variables()) {
      const MemoryPole<double> pole{
          drive,
          decay,
          coupling,
          on_rate / own.constant,
          solid ? of_bulk[k++].on_rate / bulk.constant - on_rate / own.constant : extra / own.constant,
          has_moments_ ? at_rest : 0,
          {}};
      std::ranges::copy(std::bit_cast<std::array<double, memory_row_values>>(pole), std::back_inserter(rows));
    }
  }
  return rows;
}

}  // namespace dgwave
