#include "mesh/distribution.hpp"

#include <map>
#include <span>

#include "core/lists.hpp"

namespace dgwave {
namespace {

/// The keys of one list that may still be the one sought.
struct Candidates {
  std::span<const Distribution::Key> own;  // ascending
  std::size_t count, place;                // of all ranks', and among those
  std::optional<Distribution::Key> found{};

  /// Some 64 of all ranks', and at least one of each rank that has any.
  [[nodiscard]] std::vector<Distribution::Key> samples() const {
    std::vector<Distribution::Key> some;
    const std::size_t stride = count / 64 + 1;
    for (std::size_t i = std::min(stride, own.size()) / 2; i < own.size() && !found; i += stride)
      some.push_back(own[i]);
    return some;
  }

  /// `bounds` has the count of all ranks' keys below each sample, and that of those up to it.
  void narrow(const std::vector<Distribution::Key>& samples, const double* bounds) {
    std::size_t next = 0;
    while (next < samples.size() && bounds[2 * next + 1] <= static_cast<double>(place)) ++next;
    if (next < samples.size()) {
      count = static_cast<std::size_t>(bounds[2 * next]);
      if (count <= place) found = samples[next];
      own = {own.begin(), std::ranges::lower_bound(own, samples[next])};
    }
    if (next == 0 || found) return;
    const auto passed = static_cast<std::size_t>(bounds[2 * next - 1]);
    own = {std::ranges::upper_bound(own, samples[next - 1]), own.end()};
    count -= passed;
    place -= passed;
  }
};

}  // namespace

std::optional<std::size_t> Distribution::own_cell(std::size_t whole_number) const {
  if (is_whole()) return whole_number;
  const std::size_t cell = std::ranges::lower_bound(numbers, whole_number) - numbers.begin();
  return cell < numbers.size() && numbers[cell] == whole_number && owns(cell) ? std::optional(cell)
                                                                              : std::nullopt;
}

Distribution Distribution::of_cells(const Numbers& cells) const {
  if (is_whole()) return {};
  Distribution some{world, rank, ranks, {}, {}, whole_count, sent, received};
  Numbers places(owners.size(), UINT32_MAX);
  for (const std::uint32_t cell : cells) {
    places[cell] = static_cast<std::uint32_t>(some.owners.size());
    some.owners.push_back(owners[cell]);
    some.numbers.push_back(numbers[cell]);
  }
  for (std::vector<Numbers>* lists : {&some.sent, &some.received}) {
    for (Numbers& list : *lists) {
      for (std::uint32_t& cell : list) cell = places[cell];
      std::erase(list, UINT32_MAX);
    }
  }
  return some;
}

std::vector<double> Distribution::sums(std::vector<double> own) const {
  return merged(std::move(own), [](std::vector<double>& earlier, const std::vector<double>& later) {
    std::ranges::transform(earlier, later, earlier.begin(), std::plus());
  });
}

std::vector<double> Distribution::maxima(std::vector<double> own) const {
  return merged(std::move(own), [](std::vector<double>& earlier, const std::vector<double>& later) {
    for (std::size_t i = 0; i < earlier.size(); ++i) earlier[i] = std::max(earlier[i], later[i]);
  });
}

void Distribution::add_up(std::initializer_list<double*> values) const {
  std::vector<double> all = transformed(values, [](const double* value) { return *value; });
  for (const auto* value = values.begin(); const double total : sums(std::move(all))) **value++ = total;
}

std::uint64_t Distribution::bits(std::uint64_t own) const {
  return merged(own, [](std::uint64_t& earlier, std::uint64_t later) { earlier |= later; });
}

/// Each round counts the keys between samples, and keeps those of one interval.
std::vector<Distribution::Key> Distribution::nth_of_each(std::vector<std::vector<Key>> own,
                                                         std::vector<std::size_t> places) const {
  using Lists = std::vector<std::vector<Key>>;
  std::vector<double> counts;
  for (std::vector<Key>& list : own) {
    std::ranges::sort(list);
    counts.push_back(static_cast<double>(list.size()));
  }
  std::vector<Candidates> all;
  for (const double count : sums(counts)) {
    if (static_cast<double>(places[all.size()]) >= count) fail("a list has no key at that place");
    all.push_back({own[all.size()], static_cast<std::size_t>(count), places[all.size()]});
  }
  while (std::ranges::any_of(all, [](const Candidates& each) { return !each.found; })) {
    Lists samples = transformed(all, &Candidates::samples);
    samples = merged(std::move(samples), [](Lists& earlier, const Lists& later) {
      for (std::size_t i = 0; i < earlier.size(); ++i) {
        const auto middle = earlier[i].insert(earlier[i].end(), later[i].begin(), later[i].end());
        std::ranges::inplace_merge(earlier[i], middle);
      }
    });
    std::vector<double> bounds;
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (const Key& sample : samples[i]) {
        const auto [first, end] = std::ranges::equal_range(all[i].own, sample);
        for (const auto at : {first, end}) bounds.push_back(static_cast<double>(at - all[i].own.begin()));
      }
    }
    bounds = sums(std::move(bounds));
    for (std::size_t i = 0, first = 0; i < all.size(); first += 2 * samples[i++].size())
      all[i].narrow(samples[i], bounds.data() + first);
  }
  return transformed(all, [](const Candidates& each) { return each.found.value(); });
}

double Distribution::nth(std::vector<double> own, std::size_t place) const {
  if (is_whole()) {
    std::ranges::nth_element(own, own.begin() + static_cast<std::ptrdiff_t>(place));
    return own[place];
  }
  std::vector<std::vector<Key>> keys(1);
  for (const double value : own) keys[0].push_back({value});
  return nth_of_each(std::move(keys), {place})[0][0];
}

double Distribution::median(std::vector<double> own) const {
  const std::size_t all = count(own.size());
  return all > 0 ? nth(std::move(own), all / 2) : 0;
}

/// Each rank sums its run of the whole.
std::vector<std::size_t> Distribution::sums_before(const std::vector<std::size_t>& values,
                                                   const Numbers& classes) const {
  struct Term {
    std::uint32_t of_class, number;
    std::size_t value;
  };
  std::vector<std::vector<Term>> terms(ranks);
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (owns(cell))
      terms[slice_holding(number(cell))].push_back(
          {classes.empty() ? 0 : classes[cell], number(cell), values[cell]});
  }
  terms = trade(std::move(terms));

  std::vector<Term*> in_order;
  std::map<std::uint32_t, std::size_t> by_class;
  for (std::vector<Term>& list : terms) {
    for (Term& term : list) by_class[in_order.emplace_back(&term)->of_class] += term.value;
  }
  std::ranges::sort(in_order, {}, &Term::number);
  std::vector<std::array<std::size_t, 3>> totals;
  totals.reserve(by_class.size());
  for (const auto& [of_class, total] : by_class) totals.push_back({of_class, std::size_t{1} * rank, total});
  for (std::size_t before = 0; const auto& [of_class, of_rank, total] : united(totals)) {
    if (std::cmp_equal(of_rank, rank)) by_class[of_class] = before;
    before += total;
  }
  for (Term* term : in_order)
    term->value = std::exchange(by_class[term->of_class], by_class[term->of_class] + term->value);

  terms = trade(std::move(terms));
  std::vector<std::size_t> before(values.size()), next(ranks);
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (const int from = slice_holding(number(cell)); owns(cell))
      before[cell] = terms[from][next[from]++].value;
  }
  update_ring(before);
  return before;
}

}  // namespace dgwave
