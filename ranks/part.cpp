#include "ranks/part.hpp"

#include <algorithm>
#include <map>

namespace dgwave::ranks {

Division::Division(const Problem& whole, std::vector<int> owners, int ranks)
    : whole_(whole),
      owners_(std::move(owners)),
      placements_(ranks),
      places_(whole.op.elements),
      reads_(ranks),
      serves_(ranks) {
  const Operator& op = whole.op;
  const std::size_t ordinary = whole.ordinary_elements();
  std::vector<bool> on_border(op.elements);
  for (std::size_t face = 0; face < op.links.size(); ++face) {
    const std::size_t element = face / op.shape.faces;
    const std::size_t beyond = cell_of(op.links[face]);
    if (beyond >= op.elements || owners_[beyond] == owners_[element]) continue;
    on_border[element] = element < ordinary;  // the others wait for the halo anyway, and stay last
    reads_[owners_[element]].push_back({owners_[element], owners_[beyond], face});
  }
  for (std::vector<Cut>& cuts : reads_) {
    std::stable_sort(cuts.begin(), cuts.end(),
                     [](const Cut& a, const Cut& b) { return a.holder < b.holder; });
    for (const Cut& cut : cuts) serves_[cut.holder].push_back(cut);
  }
  for (const bool border : {true, false}) {
    for (std::uint32_t element = 0; element < op.elements; ++element) {
      if (on_border[element] != border) continue;
      Placement& placement = placements_[owners_[element]];
      places_[element] = static_cast<std::uint32_t>(placement.elements.size());
      placement.elements.push_back(element);
      if (border) ++placement.border;
    }
  }
}

Part Division::part(int rank) const {
  std::vector<Neighbour> neighbours;
  Subproblem subproblem = subproblem_of(
      whole_, placements_[rank],
      {[&](std::size_t element) { return owners_[element] == rank ? places_[element] : Subproblem::absent; },
       [&](Problem& own) { add_halo(rank, own, neighbours); }});
  if (whole_.levels.is_local()) subproblem.problem.levels = levels_of(rank);
  return {std::move(subproblem), std::move(neighbours)};
}

void Division::add_halo(int rank, Problem& own, std::vector<Neighbour>& listed) const {
  Operator& op = own.op;
  Halo& halo = own.halo;
  const std::size_t faces = op.shape.faces;
  std::map<int, Neighbour> neighbours;
  const auto neighbour = [&](int other) -> Neighbour& {
    return neighbours.try_emplace(other, Neighbour{other, 0, 0}).first->second;
  };
  for (const Cut& cut : reads_[rank]) {
    op.links[places_[cut.face / faces] * faces + cut.face % faces] =
        link_to(padded_elements(op.elements) + halo.received++, 0);
    ++neighbour(cut.holder).received;
  }
  for (const Cut& cut : serves_[rank]) {
    const std::uint32_t link = whole_.op.links[cut.face];
    halo.sent.push_back(link_to(places_[cell_of(link)], face_of(link)));
    ++neighbour(cut.reader).sent;
  }
  for (const auto& entry : neighbours) listed.push_back(entry.second);
  halo.border = aligned_elements(placements_[rank].border);
}

Levels Division::levels_of(int rank) const {
  const std::vector<LevelSpan>& spans = whole_.levels.spans;
  const auto beyond = [&](const Cut& cut) { return spans[cell_of(whole_.op.links[cut.face])]; };
  const auto both = [&](const Cut& cut) {
    return spans[cut.face / whole_.op.shape.faces].shared_with(beyond(cut));
  };
  Levels own{whole_.levels.ratios};
  for (const std::uint32_t element : placements_[rank].elements) own.spans.push_back(spans[element]);
  for (const Cut& cut : reads_[rank]) {
    own.spans.push_back(beyond(cut));
    own.received.push_back(both(cut));
  }
  for (const Cut& cut : serves_[rank]) own.sent.push_back(both(cut));
  return own;
}

std::vector<Neighbour> Part::neighbours_at(int level) const {
  if (!problem.levels.is_local()) return neighbours;
  const LevelSpan* sent = problem.levels.sent.data();
  const LevelSpan* received = problem.levels.received.data();
  const auto take = [&](const LevelSpan*& next, std::size_t traces) {
    next += traces;
    return static_cast<std::size_t>(
        std::count_if(next - traces, next, [&](LevelSpan span) { return span.has(level); }));
  };
  std::vector<Neighbour> found;
  for (const Neighbour& all : neighbours) {
    const Neighbour some{all.rank, take(sent, all.sent), take(received, all.received)};
    if (some.sent + some.received > 0) found.push_back(some);
  }
  return found;
}

}  // namespace dgwave::ranks
