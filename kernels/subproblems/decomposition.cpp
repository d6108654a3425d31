#include "kernels/subproblems/decomposition.hpp"

#include <map>

namespace dgwave {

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
  // By the other's rank and type: the lower of a face's two links in the whole, and its own link.
  std::map<std::pair<int, int>, std::map<std::uint32_t, std::uint32_t>> shared;
  for (std::uint32_t place = 0; place < own.op.elements; ++place) {
    const std::uint32_t element = placement.elements[place];
    for (int face = 0; const std::uint32_t link : op.links_of(element)) {
      const std::uint32_t beyond = cell_of(link);
      if (beyond < op.elements && levels_.span_of(beyond).has(level) &&
          (owner(beyond) != rank || op.types[beyond] != op.types[element])) {
        shared[{owner(beyond) == rank ? Interface::same_rank : owner(beyond), op.types[beyond]}]
              [std::min(link, link_to(element, face))] = link_to(place, face);
      }
      ++face;
    }
  }
  std::size_t ghost = padded_elements(own.op.elements);
  for (const auto& [other, faces] : shared) {
    Interface& interface = own.halo.interfaces.emplace_back(Interface{other.first, other.second, {}});
    for (const auto& face : faces) {
      interface.faces.push_back(face.second);
      own.op.links[own.op.place_of(face.second)] = link_to(ghost++, 0);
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
        interface.coarser_edges.insert(interface.coarser_edges.end(), {here, link});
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
  for (const std::uint32_t edge : interface.edges) own.op.links[own.op.place_of(edge)] = link_to(ghost++, 0);
}

}  // namespace dgwave
