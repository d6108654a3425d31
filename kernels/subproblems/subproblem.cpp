#include "kernels/subproblems/subproblem.hpp"

namespace dgwave {
namespace {

constexpr std::uint32_t absent = UINT32_MAX;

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
  own.monitors = placement.monitors_of(whole_.monitors);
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
    if (from.data.empty()) continue;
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

std::vector<std::vector<Segment>> Cutter::segments_of(const Problem& own,
                                                      const std::vector<std::uint32_t>& elements) {
  std::vector<std::vector<Segment>> all;
  for (const StateArray& array : state_arrays()) {
    std::vector<std::size_t>& starts = starts_[array.number()];
    if (starts.empty() && array.size(own) > 0) starts = starts_in(whole_, array);
    all.push_back(
        dgwave::segments_of(own, array, [&](std::uint32_t place) { return starts[elements[place]]; }));
  }
  return all;
}

}  // namespace dgwave
