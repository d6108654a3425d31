#include "kernels/subproblems/decomposition.hpp"

#include <algorithm>

namespace dgwave {
namespace {

/// One level's elements, and its faces that lead out of them.
class LevelDomain {
 public:
  LevelDomain(const Problem& whole, int level)
      : whole_(whole),
        spans_(whole.levels.spans),
        level_(level),
        places_(whole.op.elements, Subproblem::absent) {
    for (std::uint32_t element = 0; element < whole.op.elements; ++element) {
      if (!spans_[element].has(level)) continue;
      places_[element] = static_cast<std::uint32_t>(elements_.size());
      elements_.push_back(element);
    }
  }

  [[nodiscard]] Subproblem cut(bool joined) const {
    Subproblem::Cut cut{[&](std::size_t element) { return places_[element]; }};
    if (joined) {
      cut.mend = [&](Problem& own) { join(own); };
      cut.counts = [&](std::size_t element) { return spans_[element].own == level_; };
    }
    return subproblem_of(whole_, {{}, elements_}, cut);
  }

 private:
  void join(Problem& own) const {
    const std::vector<std::uint32_t> ghosts = add_halo(own);
    const std::size_t faces = own.op.shape.faces;
    for (std::uint32_t place = 0; place < elements_.size(); ++place) {
      const LevelSpan span = spans_[elements_[place]];
      if (span.coarsest < level_) own.level_interface.lent.push_back(place);
      if (span.own > level_) own.level_interface.borrowed.push_back(place);
      for (std::size_t face = 0; face < faces; ++face) {
        std::size_t beyond = cell_of(whole_.op.links[elements_[place] * faces + face]);
        std::uint32_t& link = own.op.links[place * faces + face];
        if (beyond >= whole_.op.elements) {
          const std::size_t trace = beyond - padded_elements(whole_.op.elements);
          if (beyond == whole_.op.elements || trace >= ghosts.size()) continue;  // a wall
          link = ghosts[trace];
          beyond = whole_.op.elements + trace;
        }
        const std::uint32_t here = link_to(place, static_cast<int>(face));
        if (span.coarsest < level_ && spans_[beyond].coarsest == level_)
          own.level_interface.coarser_edges.insert(own.level_interface.coarser_edges.end(), {here, link});
        if (spans_[beyond].own < level_) {
          link = link_to(own.first_level_ghost() + own.level_interface.ghosts++, 0);
        } else if (spans_[beyond].coarsest > level_) {
          own.level_interface.edges.push_back(here);
        } else if (spans_[beyond].own == level_ && span.own > level_) {
          own.level_interface.watched.push_back(link);
        }
      }
    }
    std::size_t ghost = own.first_level_ghost() + own.level_interface.ghosts;
    for (const std::uint32_t edge : own.level_interface.edges)
      own.op.links[cell_of(edge) * faces + face_of(edge)] = link_to(ghost++, 0);
  }

  /// Gives the link to the level's ghost for each trace that the whole receives.
  [[nodiscard]] std::vector<std::uint32_t> add_halo(Problem& own) const {
    const Halo& all = whole_.halo;
    for (std::size_t trace = 0; trace < all.sent.size(); ++trace) {
      if (whole_.levels.sent[trace].has(level_))
        own.halo.sent.push_back(link_to(places_[cell_of(all.sent[trace])], face_of(all.sent[trace])));
    }
    std::vector<std::uint32_t> ghosts(all.received);
    for (std::size_t trace = 0; trace < all.received; ++trace) {
      if (whole_.levels.received[trace].has(level_))
        ghosts[trace] = link_to(padded_elements(elements_.size()) + own.halo.received++, 0);
    }
    own.halo.border = aligned_elements(std::lower_bound(elements_.begin(), elements_.end(), all.border) -
                                       elements_.begin());
    return ghosts;
  }

  const Problem& whole_;
  const std::vector<LevelSpan>& spans_;
  int level_;
  std::vector<std::uint32_t> elements_, places_;
};

}  // namespace

Subproblem isolated_level(const Problem& whole, int level) { return LevelDomain(whole, level).cut(false); }

std::vector<Subproblem> split_levels(const Problem& whole) {
  std::vector<Subproblem> levels;
  levels.reserve(whole.levels.count());
  for (int level = 0; level < whole.levels.count(); ++level)
    levels.push_back(LevelDomain(whole, level).cut(true));
  return levels;
}

}  // namespace dgwave
