#include "kernels/subproblems/subproblem.hpp"

#include <utility>

namespace dgwave {
namespace {

constexpr std::uint32_t absent = UINT32_MAX;

std::optional<std::size_t> place_among(const std::vector<std::uint32_t>& ascending, std::uint32_t element) {
  const auto found = std::ranges::lower_bound(ascending, element);
  return found != ascending.end() && *found == element ? std::optional(found - ascending.begin())
                                                       : std::nullopt;
}

}  // namespace

Problem isolated_part(const Problem& whole, const std::vector<std::uint32_t>& elements) {
  Problem part = Cutter(whole).cut({elements}, [](Problem& /*own*/) {});
  part.trace_maps = whole.trace_maps;
  for (const MortarTerm& term : whole.mortars) {
    const auto to = place_among(elements, cell_of(term.to)),
               from = place_among(elements, cell_of(term.from.link));
    if (to && from)
      part.mortars.push_back(
          {link_to(*to, face_of(term.to)),
           {link_to(*from, face_of(term.from.link)), term.from.map, term.from.force_factor}});
  }
  part.monitors = {};
  return part;
}

Cutter::Cutter(const Problem& whole)
    : whole_(whole),
      block_numbers_(whole.op.elements),
      places_(whole.op.elements, absent),
      starts_(state_arrays().size()) {
  for (std::uint32_t number = 0; number < whole.blocks.size(); ++number) {
    for (const std::uint32_t element : whole.blocks[number].elements) block_numbers_[element] = number;
  }
}

Problem Cutter::cut(const Placement& placement, const std::function<void(Problem&)>& add_ghosts) {
  const std::vector<std::uint32_t>& elements = placement.elements;
  Problem own{whole_.types, selection_of(whole_.op, elements), {}, whole_.pml_shift};
  own.states = whole_.states;
  for (std::uint32_t place = 0; place < elements.size(); ++place) {
    places_[elements[place]] = place;
    if (!placement.counts(place)) own.op.measures[place] = 0;
  }
  for (std::uint32_t& link : own.op.links) {
    const std::uint32_t place = cell_of(link) < whole_.op.elements ? places_[cell_of(link)] : absent;
    link = place != absent ? link_to(place, face_of(link)) : link_to(elements.size(), 0);
  }
  add_ghosts(own);
  add_blocks(placement, own);
  add_walls(placement, own);
  own.memory.table = whole_.memory.table;
  for (std::uint32_t place = 0; place < elements.size(); ++place)
    own.memory.add_copy(place, own.type_of(place).shape, whole_.memory, elements[place]);
  add_monitors(placement, own);
  for (const std::uint32_t element : elements) places_[element] = absent;
  return own;
}

void Cutter::add_blocks(const Placement& placement, Problem& own) const {
  for (const Block& block : whole_.blocks) own.blocks.push_back({block.type, block.of, {}, {}, block.hex});
  const int responses = whole_.shape().responses;
  for (std::uint32_t place = 0; place < own.op.elements; ++place) {
    const std::uint32_t element = placement.elements[place];
    const Block& from = whole_.blocks[block_numbers_[element]];
    Block& to = own.blocks[block_numbers_[element]];
    to.elements.push_back(place);
    if (from.is_plain()) continue;
    const std::size_t size = from.data.size() / from.elements.size();
    const double* data = &from.data[place_among(from.elements, element).value() * size];
    to.data.insert(to.data.end(), data, data + size);
    if (placement.counts(place) || from.is_hex() || from.of.kind == BlockKind::pml) continue;
    const ElementLayout at = whole_.layout_of(from);
    const int energy = at.materials + responses * at.sites;
    std::fill_n(to.data.end() - at.data + energy, responses * at.sites, 0);
  }
  std::erase_if(own.blocks, [](const Block& block) { return block.elements.empty(); });
}

void Cutter::add_walls(const Placement& placement, Problem& own) const {
  const Walls& all = whole_.walls;
  own.walls.sections = all.sections;
  for (std::uint32_t place = 0; place < own.op.elements && !all.faces.empty(); ++place) {
    const std::uint32_t element = placement.elements[place];
    for (auto face = std::ranges::lower_bound(all.faces, link_to(element, 0), {}, &WallFace::link);
         face != all.faces.end() && cell_of(face->link) == element; ++face) {
      const Shape& shape = whole_.type_of(element).shape;
      const std::size_t pair = std::size_t{2} * shape.forces * shape.fields;
      own.add_wall(link_to(place, face_of(face->link)), face->first_section, face->sections,
                   std::span(all.waves).subspan(face->first_wave * pair,
                                                face->wave_step > 0 ? pair * shape.face_nodes : pair));
    }
  }
}

void Cutter::add_monitors(const Placement& placement, Problem& own) const {
  const Monitors& all = whole_.monitors;
  Monitors& monitors = own.monitors;
  monitors.peaks = {all.peaks.weights, all.peaks.wave_samples, all.peaks.wave_states};
  monitors.grid = {all.grid.frequencies, all.grid.weights};
  monitors.has_ground = all.has_ground;
  for (std::size_t i = 0; i < all.transforms.size(); ++i)
    monitors.transforms[i].frequencies = all.transforms[i].frequencies;
  for (std::uint32_t place = 0; place < own.op.elements; ++place) {
    const std::uint32_t element = placement.elements[place];
    for (std::size_t i = 0; i < all.transforms.size() && placement.counts(place); ++i) {
      if (place_among(all.transforms[i].elements, element)) monitors.transforms[i].elements.push_back(place);
    }
    if (const auto member = place_among(all.peaks.unlit.elements, element))
      monitors.peaks.unlit.append(place, all.peaks.unlit.at(*member));
    if (const auto member = place_among(all.grid.places.elements, element); member && placement.counts(place))
      monitors.grid.places.append(place, all.grid.places.at(*member));
    if (const auto member = place_among(all.ground.elements, element); member && placement.counts(place))
      monitors.ground.append(place, all.ground.at(*member));
  }
  const Fluxes& fluxes = all.fluxes;
  for (std::size_t surface = 0; surface < fluxes.surfaces(); ++surface) {
    for (std::size_t face = fluxes.starts[surface]; face < fluxes.starts[surface + 1]; ++face) {
      const std::uint32_t link = fluxes.faces.elements[face], place = places_[cell_of(link)];
      if (place != absent && placement.counts(place))
        monitors.fluxes.faces.append(link_to(place, face_of(link)), fluxes.faces.at(face));
    }
    monitors.fluxes.starts.push_back(static_cast<std::uint32_t>(monitors.fluxes.faces.size()));
  }
}

std::vector<std::vector<Segment>> Cutter::segments_of(const Problem& own,
                                                      const std::vector<std::uint32_t>& elements) {
  std::vector<std::vector<Segment>> all;
  for (const StateArray& array : state_arrays()) {
    std::vector<Segment>& segments = all.emplace_back();
    if (array.size(own) == 0) continue;
    std::vector<std::size_t>& starts = starts_[array.number()];
    std::size_t next = 0;
    if (starts.empty()) {
      starts.resize(whole_.op.elements);
      array.for_entries(whole_, [&](std::uint32_t element, std::size_t values) {
        starts[element] = std::exchange(next, next + values);
      });
    }
    next = 0;
    array.for_entries(own, [&](std::uint32_t place, std::size_t values) {
      if (values == 0) return;
      const std::size_t start = starts[elements[place]];
      if (segments.empty() || segments.back().whole + segments.back().count != start)
        segments.push_back({start, next, 0});
      segments.back().count += values;
      next += values;
    });
    std::ranges::sort(segments, {}, &Segment::whole);
  }
  return all;
}

}  // namespace dgwave
