#include "kernels/subproblems/decomposition.hpp"

#include <map>

namespace dgwave {
namespace {

auto terms_to(const Problem& problem, std::uint32_t face) {
  return std::span(std::ranges::lower_bound(problem.mortars, face, {}, &MortarTerm::to),
                   std::ranges::upper_bound(problem.mortars, face, {}, &MortarTerm::to));
}

}  // namespace

std::vector<int> counted_from(int first, int ranks, std::vector<int> owners) {
  for (int& owner : owners) owner = (owner + ranks - first) % ranks;
  return owners;
}

Decomposition::Decomposition(const Problem& whole, const Levels& levels, std::vector<int> owners, int ranks)
    : whole_(whole), levels_(levels), owners_(std::move(owners)), parts_(ranks), cutter_(whole) {
  const Operator& op = whole.op;
  const std::size_t plain = whole.plain_elements();
  // The other elements wait for the messages anyway, and stay last.
  const auto on_border = [&](std::uint32_t element) {
    return element < plain && std::ranges::any_of(op.links_of(element), [&](std::uint32_t link) {
             return cell_of(link) < op.elements && owner(cell_of(link)) != owner(element);
           });
  };
  for (const bool border : {true, false}) {
    for (std::uint32_t element = 0; element < op.elements; ++element) {
      if (on_border(element) != border) continue;
      parts_[owner(element)].elements.push_back(element);
      if (border) ++parts_[owner(element)].border;
    }
  }
}

std::vector<Subproblem> Decomposition::subproblems_of(int rank) {
  const Placement& part = parts_[rank];
  std::vector<Subproblem> all;
  for (int level = 0; level < levels_.count(); ++level) {
    std::vector<Placement> by_type(whole_.types.size());
    for (std::size_t i = 0; i < part.elements.size(); ++i) {
      const LevelSpan span = levels_.span_of(part.elements[i]);
      if (!span.has(level)) continue;
      Placement& placement = by_type[whole_.op.types[part.elements[i]]];
      placement.elements.push_back(part.elements[i]);
      placement.borrowed.push_back(span.own > level ? 1 : 0);
      if (i < part.border) ++placement.border;
    }
    for (Placement& placement : by_type) {
      if (placement.elements.empty()) continue;
      Problem problem = cutter_.cut(placement, [&](Problem& own) {
        add_halo(placement, level, own);
        if (levels_.is_local()) add_level_interface(placement, level, own);
      });
      placement.segments = cutter_.segments_of(problem, placement.elements);
      all.push_back({std::move(problem), std::move(placement), level});
    }
  }
  return all;
}

void Decomposition::add_halo(const Placement& placement, int level, Problem& own) const {
  const Operator& op = whole_.op;
  const int rank = owner(placement.elements.front());
  // Both sides order ghosts by the link, in the whole, of the face that reads them.
  struct Shared {
    std::map<std::uint32_t, std::uint32_t> readers;  // to their own links
    std::map<std::uint32_t, std::vector<TraceTerm>> sent;
  };
  std::map<std::pair<int, int>, Shared> shared;  // by the other's rank and type
  std::map<std::uint32_t, std::uint32_t> map_numbers;
  const auto own_map = [&](std::uint32_t number) {
    const auto [entry, added] = map_numbers.try_emplace(number, own.trace_maps.size());
    if (added) own.trace_maps.push_back(whole_.trace_maps[number]);
    return entry->second;
  };
  for (std::uint32_t place = 0; place < own.op.elements; ++place) {
    const std::uint32_t element = placement.elements[place];
    for (int face = 0; const std::uint32_t link : op.links_of(element)) {
      const std::uint32_t beyond = cell_of(link), here = link_to(element, face),
                          own_link = link_to(place, face);
      ++face;
      if (beyond >= op.elements || !levels_.span_of(beyond).has(level)) continue;
      const auto terms = terms_to(whole_, here);
      if (terms.empty() && owner(beyond) == rank && op.types[beyond] == op.types[element]) continue;
      Shared& with = shared[{owner(beyond) == rank ? Interface::same_rank : owner(beyond), op.types[beyond]}];
      with.readers[here] = own_link;
      if (terms.empty())
        with.sent[link] = {{own_link, own_map(op.types[element] * whole_.types.size() + op.types[beyond])}};
      for (const MortarTerm& term : terms) {
        const auto back = terms_to(whole_, term.from.link);
        const auto mine =
            std::ranges::find(back, here, [](const MortarTerm& each) { return each.from.link; });
        with.sent[term.from.link].push_back({own_link, own_map(mine->from.map), mine->from.force_factor});
      }
    }
  }
  std::size_t ghost = padded_elements(own.op.elements);
  for (const auto& [other, with] : shared) {
    Interface& interface =
        own.halo.interfaces.emplace_back(Interface{other.first, other.second, with.readers.size()});
    for (const auto& reader : with.readers)
      own.op.links[own.op.place_of(reader.second)] = link_to(ghost++, 0);
    for (const auto& trace : with.sent) {
      interface.terms.insert(interface.terms.end(), trace.second.begin(), trace.second.end());
      interface.starts.push_back(static_cast<std::uint32_t>(interface.terms.size()));
    }
  }
  own.halo.border = aligned_elements(placement.border);
}

/// An element that two levels step meets the coarser in its own rank and type, even where the face beyond is
/// a ghost's.
void Decomposition::add_level_interface(const Placement& placement, int level, Problem& own) const {
  LevelInterface& interface = own.level_interface;
  const std::size_t first_ghost = own.first_level_ghost();
  for (std::uint32_t place = 0; place < own.op.elements; ++place) {
    const LevelSpan span = levels_.spans[placement.elements[place]];
    if (span.coarsest < level) interface.lent.push_back(place);
    if (span.own > level) interface.borrowed.push_back(place);
    for (int face = 0; const std::uint32_t across : whole_.op.links_of(placement.elements[place])) {
      const std::uint32_t here = link_to(place, face++);
      if (cell_of(across) >= whole_.op.elements) continue;  // a wall
      const LevelSpan beyond = levels_.spans[cell_of(across)];
      std::uint32_t& link = own.op.links[own.op.place_of(here)];
      if (span.coarsest < level && beyond.coarsest == level)
        interface.coarser_edges.insert(interface.coarser_edges.end(),
                                       {here, link, own.op.turns[own.op.place_of(here)]});
      if (beyond.own < level) {
        link = link_to(first_ghost + interface.ghosts++, 0);
      } else if (beyond.coarsest > level) {
        interface.edges.push_back(here);
      } else if (beyond.own == level && span.own > level) {
        interface.watched.push_back(link);
      }
    }
  }
  std::size_t ghost = first_ghost + interface.ghosts;
  for (const std::uint32_t edge : interface.edges) {
    own.op.links[own.op.place_of(edge)] = link_to(ghost++, 0);
    own.op.turns[own.op.place_of(edge)] = 0;  // its ghost starts from its own trace
  }
}

}  // namespace dgwave
