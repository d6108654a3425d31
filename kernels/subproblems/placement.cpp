#include "kernels/subproblems/placement.hpp"

namespace dgwave {
namespace {

std::size_t values_in(const std::vector<Segment>& segments) {
  std::size_t sum = 0;
  for (const Segment& segment : segments) sum += segment.count;
  return sum;
}

/// Calls `move(first of the subproblem's values, those of the segments)` once for all segments that adjoin
/// there.
template <class Move>
void move_joined(const std::vector<Segment>& segments, std::span<double> values, const Move& move) {
  for (auto segment = segments.begin(); segment != segments.end();) {
    const std::size_t first = segment->own;
    std::size_t count = 0;
    for (; segment != segments.end() && segment->own == first + count; ++segment) count += segment->count;
    move(first, values.first(count));
    values = values.subspan(count);
  }
}

}  // namespace

std::vector<Segment> segments_within(const std::vector<Segment>& segments, std::size_t first,
                                     std::size_t count, std::size_t Segment::*start_of) {
  std::vector<Segment> found;
  for (auto segment = std::ranges::partition_point(
           segments, [&](const Segment& each) { return each.*start_of + each.count <= first; });
       segment != segments.end() && (*segment).*start_of < first + count; ++segment) {
    const std::size_t start = (*segment).*start_of, skipped = std::max(first, start) - start;
    found.push_back({segment->whole + skipped, segment->own + skipped,
                     std::min(first + count - start, segment->count) - skipped});
  }
  std::ranges::sort(found, {}, &Segment::own);
  return found;
}

std::optional<std::size_t> place_among(std::span<const std::uint32_t> ascending, std::uint32_t element) {
  const auto found = std::ranges::lower_bound(ascending, element);
  return found != ascending.end() && *found == element ? std::optional(found - ascending.begin())
                                                       : std::nullopt;
}

std::vector<std::size_t> starts_in(const Problem& problem, const StateArray& array) {
  std::vector<std::size_t> starts;
  std::size_t next = 0;
  array.for_entries(problem, [&](std::uint32_t element, std::size_t values) {
    if (values == 0) return;
    starts.resize(problem.op.elements);
    starts[element] = std::exchange(next, next + values);
  });
  return starts;
}

std::vector<Segment> segments_of(const Problem& own, const StateArray& array,
                                 const std::function<std::optional<std::size_t>(std::uint32_t)>& start_of) {
  std::vector<Segment> segments;
  std::size_t next = 0;
  array.for_entries(own, [&](std::uint32_t place, std::size_t values) {
    const std::size_t here = std::exchange(next, next + values);
    const std::optional<std::size_t> start = values > 0 ? start_of(place) : std::nullopt;
    if (!start) return;
    if (segments.empty() || segments.back().whole + segments.back().count != *start ||
        segments.back().own + segments.back().count != here)
      segments.push_back({*start, here, 0});
    segments.back().count += values;
  });
  std::ranges::sort(segments, {}, &Segment::whole);
  return segments;
}

void Gathered::scatter(std::size_t first, std::span<double> piece) const {
  const double* from = values.data();
  for (const Segment& segment : segments) {
    std::copy_n(from, segment.count, &piece[segment.whole - first]);
    from += segment.count;
  }
}

void PartialRecords::add_to(Records& whole) const {
  if (!probes.empty())
    whole.samples.resize(
        std::max(whole.samples.size(), records.samples.size() / probes.size() * whole_probes));
  for (std::size_t i = 0; i < records.samples.size(); ++i) {
    const std::size_t sample = i / fields;
    whole.samples[(sample / probes.size() * whole_probes + probes[sample % probes.size()]) * fields +
                  i % fields] += records.samples[i];
  }
  for (const auto series : {&Records::energies, &Records::powers, &Records::load_powers}) {
    (whole.*series).resize(std::max((whole.*series).size(), (records.*series).size()));
    for (std::size_t i = 0; i < (records.*series).size(); ++i) (whole.*series)[i] += (records.*series)[i];
  }
}

std::optional<std::uint32_t> Placement::place_of(std::uint32_t element) const {
  if (const auto place = place_among(std::span(elements).first(border), element)) return place;
  if (const auto place = place_among(std::span(elements).subspan(border), element)) return border + *place;
  return std::nullopt;
}

Loads Placement::loads_of(const Loads& whole) const {
  std::vector<std::pair<std::uint32_t, std::size_t>> found;
  for (std::size_t load = 0; load < whole.signals.size(); ++load) {
    if (const auto place = place_of(whole.vectors.elements[load])) found.emplace_back(*place, load);
  }
  std::ranges::sort(found);
  Loads own{whole.signal_count};
  for (const auto& [place, load] : found) {
    own.vectors.append(place, whole.vectors.at(load));
    own.signals.push_back(whole.signals[load]);
  }
  return own;
}

Probes Placement::probes_of(const Probes& whole, std::vector<std::uint32_t>& numbers) const {
  Probes own;
  numbers.clear();
  for (std::uint32_t probe = 0; probe < whole.size(); ++probe) {
    for (std::size_t term = whole.starts[probe]; term < whole.starts[probe + 1]; ++term) {
      const auto place = place_of(whole.terms.elements[term]);
      if (place && counts(*place)) own.terms.append(*place, whole.terms.at(term));
    }
    if (own.terms.size() == own.starts.back()) continue;
    own.starts.push_back(static_cast<std::uint32_t>(own.terms.size()));
    numbers.push_back(probe);
  }
  return own;
}

Monitors Placement::monitors_of(const Monitors& all) const {
  Monitors monitors;
  monitors.peaks = {all.peaks.weights, all.peaks.wave_samples, all.peaks.wave_states};
  monitors.grid = {all.grid.frequencies, all.grid.weights};
  monitors.has_ground = all.has_ground;
  for (std::size_t i = 0; i < all.transforms.size(); ++i)
    monitors.transforms[i].frequencies = all.transforms[i].frequencies;
  for (std::uint32_t place = 0; place < elements.size(); ++place) {
    const std::uint32_t element = elements[place];
    for (std::size_t i = 0; i < all.transforms.size() && counts(place); ++i) {
      if (place_among(all.transforms[i].elements, element)) monitors.transforms[i].elements.push_back(place);
    }
    if (const auto member = place_among(all.peaks.unlit.elements, element))
      monitors.peaks.unlit.append(place, all.peaks.unlit.at(*member));
    if (const auto member = place_among(all.grid.places.elements, element); member && counts(place))
      monitors.grid.places.append(place, all.grid.places.at(*member));
    if (const auto member = place_among(all.ground.elements, element); member && counts(place))
      monitors.ground.append(place, all.ground.at(*member));
  }
  const Fluxes& fluxes = all.fluxes;
  for (std::size_t surface = 0; surface < fluxes.surfaces(); ++surface) {
    for (std::size_t face = fluxes.starts[surface]; face < fluxes.starts[surface + 1]; ++face) {
      const std::uint32_t link = fluxes.faces.elements[face];
      if (const auto place = place_of(cell_of(link)); place && counts(*place))
        monitors.fluxes.faces.append(link_to(*place, face_of(link)), fluxes.faces.at(face));
    }
    monitors.fluxes.starts.push_back(static_cast<std::uint32_t>(monitors.fluxes.faces.size()));
  }
  return monitors;
}

void Placement::upload(Backend& own, ArrayId array, int state, std::size_t first,
                       std::span<const double> piece) const {
  const std::vector<Segment> found = segments_within(segments[static_cast<int>(array)], first, piece.size());
  std::vector<double> values;
  values.reserve(values_in(found));
  for (const Segment& segment : found)
    values.insert(values.end(), &piece[segment.whole - first], &piece[segment.whole - first] + segment.count);
  move_joined(found, values,
              [&](std::size_t start, std::span<double> part) { own.upload(array, state, start, part); });
}

Gathered Placement::download(Backend& own, ArrayId array, int state, std::size_t first,
                             std::size_t count) const {
  Gathered found{segments_within(segments[static_cast<int>(array)], first, count), {}};
  found.values.resize(values_in(found.segments));
  move_joined(found.segments, found.values,
              [&](std::size_t start, std::span<double> part) { own.download(array, state, start, part); });
  return found;
}

Gathered Placement::download_field(Backend& own, int state, int field, std::size_t fields) const {
  Gathered found{segments_within(segments[static_cast<int>(ArrayId::fields)], 0, SIZE_MAX), {}};
  for (Segment& segment : found.segments)
    segment = {segment.whole / fields, segment.own / fields, segment.count / fields};
  found.values.resize(values_in(found.segments));
  own.download_field(state, field, found.values);
  return found;
}

}  // namespace dgwave
