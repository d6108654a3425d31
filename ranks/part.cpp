#include "ranks/part.hpp"

#include <algorithm>
#include <map>

namespace dgwave::ranks {

std::array<Holding::Run, 2> Holding::runs_in(std::size_t first, std::size_t last) const {
  const auto within = [&](std::size_t from, std::size_t to) {
    const auto place = [&](std::size_t element) {
      return static_cast<std::size_t>(
          std::lower_bound(elements.data() + from, elements.data() + to, element) - elements.data());
    };
    return Run{place(first), place(last)};
  };
  return {within(0, border), within(border, elements.size())};
}

Division::Division(const Problem& whole, std::vector<int> owners, int ranks)
    : whole_(whole),
      owners_(std::move(owners)),
      holdings_(ranks),
      places_(whole.op.elements),
      reads_(ranks),
      serves_(ranks),
      loads_(ranks),
      walls_(ranks) {
  const Operator& op = whole.op;
  std::vector<bool> on_border(op.elements);
  for (std::size_t face = 0; face < op.links.size(); ++face) {
    const std::size_t element = face / op.shape.faces;
    const std::size_t beyond = op.links[face] / 4;
    if (beyond >= op.elements || owners_[beyond] == owners_[element]) continue;
    on_border[element] = true;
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
      Holding& holding = holdings_[owners_[element]];
      places_[element] = static_cast<std::uint32_t>(holding.elements.size());
      holding.elements.push_back(element);
      if (border) ++holding.border;
    }
  }
  for (std::uint32_t load = 0; load < whole.loads.elements.size(); ++load)
    loads_[owners_[whole.loads.elements[load]]].push_back(load);
  for (std::uint32_t wall = 0; wall < whole.walls.faces.size(); ++wall)
    walls_[owners_[whole.walls.faces[wall].link / 4]].push_back(wall);
  for (std::uint32_t probe = 0; probe < whole.probes.size(); ++probe) {
    for (std::size_t term = whole.probes.starts[probe]; term < whole.probes.starts[probe + 1]; ++term) {
      std::vector<std::uint32_t>& probes = holdings_[owners_[whole.probes.elements[term]]].probes;
      if (probes.empty() || probes.back() != probe) probes.push_back(probe);
    }
  }
}

Part Division::part(int rank) const {
  Part part{{selection_of(whole_.op, holdings_[rank].elements), {}, {}, whole_.states}, holdings_[rank], {}};
  Operator& op = part.problem.op;
  for (std::uint32_t& link : op.links) {
    link = link / 4 >= whole_.op.elements ? link_to(op.elements, 0)
                                          : link_to(places_[link / 4], static_cast<int>(link % 4));
  }
  add_halo(rank, part);
  add_walls(rank, part);
  add_loads(rank, part);
  add_probes(rank, part);
  return part;
}

void Division::add_halo(int rank, Part& part) const {
  Operator& op = part.problem.op;
  Halo& halo = part.problem.halo;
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
    halo.sent.push_back(link_to(places_[link / 4], static_cast<int>(link % 4)));
    ++neighbour(cut.reader).sent;
  }
  for (const auto& entry : neighbours) part.neighbours.push_back(entry.second);
  halo.border = (part.holding.border + element_alignment - 1) / element_alignment * element_alignment;
}

void Division::add_walls(int rank, Part& part) const {
  const Walls& all = whole_.walls;
  part.problem.walls.sections = all.sections;
  for (const std::size_t wall : walls_[rank]) {
    const WallFace& face = all.faces[wall];
    part.problem.copy_wall(all, wall, places_[face.link / 4]);
    for (std::uint32_t i = 0; i < face.sections; ++i) part.holding.memories.push_back(face.first_memory + i);
  }
}

void Division::add_loads(int rank, Part& part) const {
  const Loads& all = whole_.loads;
  const std::size_t size = whole_.op.element_values();
  std::vector<std::uint32_t> order = loads_[rank];
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return places_[all.elements[a]] < places_[all.elements[b]];
  });
  Loads& loads = part.problem.loads;
  loads.signal_count = all.signal_count;
  for (const std::size_t load : order) {
    loads.elements.push_back(places_[all.elements[load]]);
    loads.signals.push_back(all.signals[load]);
    loads.values.insert(loads.values.end(), &all.values[load * size], &all.values[load * size] + size);
  }
}

/// A probe on a border is the sum of what each part finds.
void Division::add_probes(int rank, Part& part) const {
  const Probes& all = whole_.probes;
  const std::size_t nodes = whole_.op.shape.nodes;
  Probes& probes = part.problem.probes;
  for (const std::uint32_t probe : part.holding.probes) {
    for (std::size_t term = all.starts[probe]; term < all.starts[probe + 1]; ++term) {
      if (owners_[all.elements[term]] != rank) continue;
      probes.elements.push_back(places_[all.elements[term]]);
      probes.weights.insert(probes.weights.end(), &all.weights[term * nodes],
                            &all.weights[term * nodes] + nodes);
    }
    probes.starts.push_back(static_cast<std::uint32_t>(probes.elements.size()));
  }
}

}  // namespace dgwave::ranks
