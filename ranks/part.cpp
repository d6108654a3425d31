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

void Holding::hold(Store store, std::size_t first, std::size_t count) {
  std::vector<Run>& runs = stores[static_cast<int>(store)];
  if (count == 0) return;
  if (runs.empty() || runs.back().last != first) runs.push_back({first, first});
  runs.back().last += count;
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
  const std::size_t ordinary = whole.ordinary_elements();
  std::vector<bool> on_border(op.elements);
  for (std::size_t face = 0; face < op.links.size(); ++face) {
    const std::size_t element = face / op.shape.faces;
    const std::size_t beyond = op.links[face] / 4;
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
  add_cubature(rank, part);
  add_monitors(rank, part);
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
    const std::size_t size = std::size_t{2} * whole_.op.shape.face_nodes;
    part.holding.hold(Store::walls, face.first_memory * size, face.sections * size);
  }
}

std::vector<std::size_t> Division::owned(int rank, const std::vector<std::uint32_t>& elements) const {
  std::vector<std::size_t> members;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (owners_[elements[i]] == rank) members.push_back(i);
  }
  std::sort(members.begin(), members.end(),
            [&](std::size_t a, std::size_t b) { return places_[elements[a]] < places_[elements[b]]; });
  return members;
}

void Division::add_cubature(int rank, Part& part) const {
  const Cubature& all = whole_.cubature;
  part.problem.cubature = {all.matrices, all.shift, {}};
  std::size_t memory = 0;
  for (const CubatureGroup& group : all.groups) {
    const ElementLayout at = all.layout_of(whole_.op.shape, group);
    CubatureGroup own{group.of, {}, {}};
    for (const std::size_t member : owned(rank, group.elements)) {
      own.elements.push_back(places_[group.elements[member]]);
      own.data.insert(own.data.end(), &group.data[member * at.data], &group.data[member * at.data] + at.data);
      part.holding.hold(Store::cubature, memory + member * at.memory, at.memory);
    }
    memory += group.elements.size() * at.memory;
    if (!own.elements.empty()) part.problem.cubature.groups.push_back(std::move(own));
  }
}

void Division::add_monitors(int rank, Part& part) const {
  const Monitors& all = whole_.monitors;
  Monitors& own = part.problem.monitors;
  for (std::size_t i = 0; i < all.transforms.size(); ++i) {
    const Transform& transform = all.transforms[i];
    const std::size_t size = 2 * transform.frequencies * whole_.op.element_values();
    own.transforms[i].frequencies = transform.frequencies;
    for (const std::size_t member : owned(rank, transform.elements)) {
      own.transforms[i].elements.push_back(places_[transform.elements[member]]);
      part.holding.hold(i == 0 ? Store::spectra : Store::far_field, member * size, size);
    }
  }
  own.peaks = all.peaks;
  const std::size_t peaks = whole_.store_values(Store::peaks) / whole_.op.elements;
  for (const std::size_t element : part.holding.elements)
    part.holding.hold(Store::peaks, element * peaks, peaks);

  const Fluxes& fluxes = all.fluxes;
  own.fluxes.values = fluxes.values;
  const std::size_t size = fluxes.values.size() / whole_.op.shape.face_nodes * whole_.op.shape.dim;
  for (std::size_t surface = 0; surface < fluxes.surfaces(); ++surface) {
    for (std::size_t face = fluxes.starts[surface]; face < fluxes.starts[surface + 1]; ++face) {
      const std::uint32_t link = fluxes.links[face];
      if (owners_[link / 4] != rank) continue;
      own.fluxes.links.push_back(link_to(places_[link / 4], static_cast<int>(link % 4)));
      own.fluxes.normals.insert(own.fluxes.normals.end(), &fluxes.normals[face * size],
                                &fluxes.normals[face * size] + size);
    }
    own.fluxes.starts.push_back(static_cast<std::uint32_t>(own.fluxes.links.size()));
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
