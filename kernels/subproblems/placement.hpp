// Where the values of an subproblem lie among those of the whole problem.
#pragma once

#include "kernels/problem/backend.hpp"

namespace dgwave {

/// Which elements, probes and stored values of the whole an subproblem holds.
struct Placement {
  struct Run {
    std::size_t first, last;
  };

  Shape shape{};
  /// Those before `border` ascend, and so do the others.
  std::vector<std::uint32_t> elements;
  std::size_t border = 0;
  std::vector<std::uint32_t> probes{};
  /// Of each store, the values of the whole's that the subproblem's are, in turn.
  std::array<std::vector<Run>, all_stores.size()> stores{};

  void hold(Store store, std::size_t first, std::size_t count);

  /// To and from the subproblem's back end, whatever it holds of the whole's elements from `first` on.
  void upload(Backend& own, int state, std::size_t first, std::span<const double> whole) const;
  [[nodiscard]] std::vector<double> download(Backend& own, int state, std::size_t first,
                                             std::size_t count) const;
  [[nodiscard]] std::vector<double> pick_store(Store store, std::span<const double> whole) const;

  /// Each puts what the subproblem gave in its place among the whole's.
  void place_piece(std::span<const double> own, std::size_t first, std::span<double> whole) const;
  void place_field(std::span<const double> own, std::span<double> whole) const;
  void place_store(Store store, std::span<const double> own, std::span<double> whole) const;
  /// A probe on a border is the sum of what each subproblem finds.
  void add_records(const Records& own, std::size_t whole_probes, Records& whole) const;

 private:
  [[nodiscard]] std::size_t element_values() const { return std::size_t{1} * shape.nodes * shape.fields; }
  [[nodiscard]] std::array<Run, 2> runs_in(std::size_t first, std::size_t count) const;
};

}  // namespace dgwave
