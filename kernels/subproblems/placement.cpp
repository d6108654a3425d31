#include "kernels/subproblems/placement.hpp"

#include <algorithm>

namespace dgwave {

std::array<Placement::Run, 2> Placement::runs_in(std::size_t first, std::size_t count) const {
  const auto within = [&](std::size_t from, std::size_t to) {
    const auto place = [&](std::size_t element) {
      return static_cast<std::size_t>(
          std::lower_bound(elements.data() + from, elements.data() + to, element) - elements.data());
    };
    return Run{place(first), place(first + count)};
  };
  return {within(0, border), within(border, elements.size())};
}

void Placement::hold(Store store, std::size_t first, std::size_t count) {
  std::vector<Run>& runs = stores[static_cast<int>(store)];
  if (count == 0) return;
  if (runs.empty() || runs.back().last != first) runs.push_back({first, first});
  runs.back().last += count;
}

void Placement::upload(Backend& own, int state, std::size_t first, std::span<const double> whole) const {
  const std::size_t size = element_values();
  for (const Run& run : runs_in(first, whole.size() / size)) {
    std::vector<double> values((run.last - run.first) * size);
    for (std::size_t i = run.first; i < run.last; ++i)
      std::copy_n(&whole[(elements[i] - first) * size], size, &values[(i - run.first) * size]);
    own.upload(state, run.first, values);
  }
}

std::vector<double> Placement::download(Backend& own, int state, std::size_t first, std::size_t count) const {
  std::vector<double> values;
  for (const Run& run : runs_in(first, count)) {
    const std::size_t before = values.size();
    values.resize(before + (run.last - run.first) * element_values());
    own.download(state, run.first, std::span(values).subspan(before));
  }
  return values;
}

std::vector<double> Placement::pick_store(Store store, std::span<const double> whole) const {
  std::vector<double> values;
  for (const auto& [first, last] : stores[static_cast<int>(store)])
    values.insert(values.end(), whole.data() + first, whole.data() + last);
  return values;
}

void Placement::place_piece(std::span<const double> own, std::size_t first, std::span<double> whole) const {
  const std::size_t size = element_values();
  const double* from = own.data();
  for (const Run& run : runs_in(first, whole.size() / size)) {
    for (std::size_t i = run.first; i < run.last; ++i, from += size)
      std::copy_n(from, size, &whole[(elements[i] - first) * size]);
  }
}

void Placement::place_field(std::span<const double> own, std::span<double> whole) const {
  const std::size_t nodes = shape.nodes;
  for (std::size_t i = 0; i < elements.size(); ++i)
    std::copy_n(&own[i * nodes], nodes, &whole[elements[i] * nodes]);
}

void Placement::place_store(Store store, std::span<const double> own, std::span<double> whole) const {
  const double* from = own.data();
  for (const auto& [first, last] : stores[static_cast<int>(store)]) {
    std::copy_n(from, last - first, &whole[first]);
    from += last - first;
  }
}

void Placement::add_records(const Records& own, std::size_t whole_probes, Records& whole) const {
  const std::size_t fields = shape.fields;
  if (!probes.empty())
    whole.samples.resize(std::max(whole.samples.size(), own.samples.size() / probes.size() * whole_probes));
  for (std::size_t i = 0; i < own.samples.size(); ++i) {
    const std::size_t sample = i / fields;
    whole.samples[(sample / probes.size() * whole_probes + probes[sample % probes.size()]) * fields +
                  i % fields] += own.samples[i];
  }
  for (const auto series : {&Records::energies, &Records::powers, &Records::load_powers}) {
    (whole.*series).resize(std::max((whole.*series).size(), (own.*series).size()));
    for (std::size_t i = 0; i < (own.*series).size(); ++i) (whole.*series)[i] += (own.*series)[i];
  }
}

}  // namespace dgwave
