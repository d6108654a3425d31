#include "kernels/host/host_memory.hpp"

#include "kernels/host/subnormals.hpp"
#include "kernels/host/threads.hpp"
#include "kernels/physics/equations.hpp"

namespace dgwave {

/// One thread's work on an element. Its arrays are [force][site], so that the loops over sites are vectors.
template <class Real>
template <class Physics>
class HostMemory<Real>::Element {
  static constexpr int forces = Physics::forces;
  using Values = std::array<std::array<Real, max_nodes>, forces>;

 public:
  Element(const HostMemory& all, const Stage& stage, std::size_t member)
      : all_(all),
        stage_(stage),
        record_(all.problem_.memory.records[member]),
        element_(all.problem_.memory.elements[member]),
        rows_(all.problem_.memory.rows_of(record_)),
        nodes_(all.problem_.shape().nodes),
        sites_(record_.sites),
        at_points_(record_.varies && !all.problem_.shape().is_hex()) {}

  void step() {
    read(all_.states_.element(stage_.input, element_), all_.lanes_);
    for (int i = 0; i < forces; ++i) {
      std::fill_n(sums_[i].begin(), sites_, 0);
      std::fill_n(extras_[i].begin(), sites_, 0);
    }
    for (int pole = 0; pole < record_.poles; ++pole)
      record_.varies ? step_pole<true>(pole) : step_pole<false>(pole);
    for (int site = 0; site < sites_; ++site) {
      Array<Real, forces> force, sum, extra;
      for (int i = 0; i < forces; ++i)
        std::tie(force[i], sum[i], extra[i]) = std::tie(forces_[i][site], sums_[i][site], extras_[i][site]);
      sum = memory_loss<Physics>(row_at<MemoryMedium<Real>>(site, 0), force, sum, extra);
      for (int i = 0; i < forces; ++i) sums_[i][site] = sum[i];
    }
    if (at_points_) multiply(all_.projection_, sites_, nodes_, sums_);
    Real* to = all_.states_.element(stage_.output, element_);
    for (int node = 0; node < nodes_; ++node) {
      for (int i = 0; i < forces; ++i)
        to[place_of(node, i) * all_.lanes_] -= static_cast<Real>(stage_.coefficient) * sums_[i][node];
    }
  }

  /// After `step`.
  void add_glut(const double* load, double factor) {
    read(load, 1);
    for (int pole = 0; pole < record_.poles; ++pole) {
      for (int i = 0; i < forces; ++i) {
        Real* output = memory_of(stage_.output, pole, i);
        for (int site = 0; site < sites_; ++site)
          output[site] +=
              static_cast<Real>(factor * row_at<MemoryPole<Real>>(site, 1 + pole).glut * forces_[i][site]);
      }
    }
  }

 private:
  static std::size_t place_of(int node, int force) {
    return node * Physics::fields + Physics::first_force + force;
  }

  template <class Row>
  [[nodiscard]] const Row& row_at(int site, int row) const {
    return reinterpret_cast<const Row*>(all_.table_.data())[rows_[record_.varies ? site : 0] + row];
  }
  [[nodiscard]] Real* memory_of(int state, int pole, int force) const {
    return all_.states_.array(ArrayId::medium_memory, state) + record_.first +
           (pole * forces + force) * sites_;
  }

  template <class Number>
  void read(const Number* fields, std::size_t stride) {
    for (int node = 0; node < nodes_; ++node) {
      for (int i = 0; i < forces; ++i)
        forces_[i][node] = static_cast<Real>(fields[place_of(node, i) * stride]);
    }
    if (at_points_) multiply(all_.values_, nodes_, sites_, forces_);
  }

  /// In place. `matrix` is [column][row].
  static void multiply(const std::vector<Real>& matrix, int columns, int rows, Values& values) {
    for (std::array<Real, max_nodes>& each : values) {
      std::array<Real, max_nodes> product;
      std::fill_n(product.begin(), rows, 0);
      for (int column = 0; column < columns; ++column) {
#pragma omp simd
        for (int row = 0; row < rows; ++row) product[row] += matrix[column * rows + row] * each[column];
      }
      std::copy_n(product.begin(), rows, each.begin());
    }
  }

  template <bool Varies>
  void step_pole(int pole) {
    const auto coefficient = static_cast<Real>(stage_.coefficient);
    const auto shared = row_at<MemoryPole<Real>>(0, 1 + pole);
    const int sites = sites_;
    const Real paired = (pole ^ 1) < record_.poles ? 1 : 0;
    for (int i = 0; i < forces; ++i) {
      const Real *input = memory_of(stage_.input, pole, i),
                 *partner = memory_of(stage_.input, std::min(pole ^ 1, record_.poles - 1), i);
      const Real *base = memory_of(stage_.base, pole, i), *force = forces_[i].data();
      Real *output = memory_of(stage_.output, pole, i), *sum = sums_[i].data(), *extra = extras_[i].data();
#pragma omp simd
      for (int site = 0; site < sites; ++site)
        output[site] =
            base[site] +
            coefficient * relax<Physics>(Varies ? row_at<MemoryPole<Real>>(site, 1 + pole) : shared,
                                         force[site], input[site], paired * partner[site], sum[site],
                                         extra[site]);
    }
  }

  const HostMemory& all_;
  const Stage& stage_;
  const MemoryRecord& record_;
  std::uint32_t element_;
  std::span<const std::uint32_t> rows_;
  int nodes_, sites_;
  bool at_points_;
  Values forces_, sums_, extras_;
};

template <class Real>
HostMemory<Real>::HostMemory(const Problem& problem, const HostStates<Real>& states, std::size_t lanes)
    : problem_(problem),
      states_(states),
      lanes_(lanes),
      table_(problem.memory.table.begin(), problem.memory.table.end()) {
  const CubatureMatrices& matrices = problem.type().cubature;
  if (problem.memory.site_rows.empty() || matrices.values.empty()) return;
  std::ranges::copy(transposed(matrices.values, problem.shape().nodes), std::back_inserter(values_));
  std::ranges::copy(transposed(matrices.projection, matrices.weights.size()),
                    std::back_inserter(projection_));
}

template <class Real>
void HostMemory<Real>::step(const Stage& stage, const Loads& loads, std::span<const double> signals) const {
  const std::vector<std::uint32_t>&elements = problem_.memory.elements, &loaded = loads.vectors.elements;
  if (elements.empty()) return;
  const Shape& shape = problem_.shape();
  with_physics(shape.equation, shape.dim, [&]<class Physics>(Physics) {
    cpu::share_out(
        elements.size(), cpu::threads_if(elements.size() * shape.element_values() > 10000),
        [&](std::size_t member) {
          [[maybe_unused]] const cpu::FlushSubnormals flush;
          Element<Physics> element(*this, stage, member);
          element.step();
          if constexpr (Physics::is_solid) {
            for (std::size_t load = std::ranges::lower_bound(loaded, elements[member]) - loaded.begin();
                 load < loaded.size() && loaded[load] == elements[member]; ++load) {
              if (const double signal = signals[loads.signals[load]]; signal != 0)
                element.add_glut(loads.vectors.at(load).data(), stage.coefficient * signal);
            }
          }
        });
  });
}

template class HostMemory<float>;
template class HostMemory<double>;

}  // namespace dgwave
