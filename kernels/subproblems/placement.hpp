// Where the values of some elements lie among those of the whole: a subproblem's, or those of a rank's part.
#pragma once

#include <optional>

#include "kernels/problem/backend.hpp"

namespace dgwave {

/// Values that follow each other in both.
struct Segment {
  std::size_t whole, own, count;
};

/// [element]: where its values start in an array. Empty if the array is.
std::vector<std::size_t> starts_in(const Problem& problem, const StateArray& array);

/// Ascending in the whole. `start_of` gives where an element's values start there, if they count.
std::vector<Segment> segments_of(const Problem& own, const StateArray& array,
                                 const std::function<std::optional<std::size_t>(std::uint32_t)>& start_of);

/// Their parts within a piece of the whole's array, or of their own. They ascend in that, and the result in
/// their own.
std::vector<Segment> segments_within(const std::vector<Segment>& segments, std::size_t first,
                                     std::size_t count, std::size_t Segment::*start_of = &Segment::whole);

std::optional<std::size_t> place_among(std::span<const std::uint32_t> ascending, std::uint32_t element);

/// Some values of one of the whole's arrays.
struct Gathered {
  std::vector<Segment> segments;
  std::vector<double> values;  // of each segment in turn

  /// Puts them into the piece that starts at value `first`.
  void scatter(std::size_t first, std::span<double> piece) const;
};

/// What one subproblem recorded.
struct PartialRecords {
  Records records;
  std::vector<std::uint32_t> probes;  // the numbers of its own among the whole's
  std::size_t whole_probes = 0, fields = 0;

  /// A probe on a border is the sum of what each subproblem finds.
  void add_to(Records& whole) const;
};

struct Placement {
  /// The whole's numbers. Those before `border` ascend, and so do the others.
  std::vector<std::uint32_t> elements;
  std::size_t border = 0;
  /// [element]: 1 if it belongs to a finer level or another rank, so that here it adds to no probe, monitor
  /// or energy. It may be empty.
  std::vector<std::uint8_t> borrowed{};
  std::vector<std::vector<Segment>> segments{};  // [array], ascending in the whole

  [[nodiscard]] bool counts(std::size_t own) const { return borrowed.empty() || borrowed[own] == 0; }
  [[nodiscard]] std::optional<std::uint32_t> place_of(std::uint32_t element) const;

  [[nodiscard]] Loads loads_of(const Loads& whole) const;
  /// Also lists their numbers among the whole's.
  [[nodiscard]] Probes probes_of(const Probes& whole, std::vector<std::uint32_t>& numbers) const;
  [[nodiscard]] Monitors monitors_of(const Monitors& all) const;

  /// To and from the subproblem's back end, whatever it holds of a piece of the whole's array.
  void upload(Backend& own, ArrayId array, int state, std::size_t first, std::span<const double> piece) const;
  [[nodiscard]] Gathered download(Backend& own, ArrayId array, int state, std::size_t first,
                                  std::size_t count) const;
  [[nodiscard]] Gathered download_field(Backend& own, int state, int field, std::size_t fields) const;
};

}  // namespace dgwave
