#include "kernels/subproblems/subproblem.hpp"

#include <algorithm>

namespace dgwave {
namespace {

template <class T>
void append_row(std::vector<T>& to, const std::vector<T>& from, std::size_t row, std::size_t size) {
  to.insert(to.end(), from.data() + row * size, from.data() + (row + 1) * size);
}

class Cutter {
 public:
  Cutter(const Problem& whole, const Subproblem::Cut& cut, Subproblem& subproblem)
      : whole_(whole), cut_(cut), own_(subproblem.problem), placement_(subproblem.placement) {}

  void add_operator() {
    Operator& op = own_.op = selection_of(whole_.op, placement_.elements);
    for (std::uint32_t& link : op.links)
      link = cell_of(link) < whole_.op.elements && has(cell_of(link)) ? moved(link) : link_to(op.elements, 0);
    for (std::size_t element = 0; element < op.elements; ++element) {
      if (!cut_.counts(placement_.elements[element])) op.measures[element] = 0;
    }
  }

  void add_walls() {
    const Walls& all = whole_.walls;
    const std::size_t size = std::size_t{2} * whole_.op.shape.face_nodes;
    own_.walls.sections = all.sections;
    for (std::size_t wall = 0; wall < all.faces.size(); ++wall) {
      const WallFace& face = all.faces[wall];
      if (!has(cell_of(face.link))) continue;
      own_.add_wall(cut_.place(cell_of(face.link)), face_of(face.link), face.first_section, face.sections,
                    &all.waves[wall * 2 * whole_.op.shape.fields]);
      placement_.hold(Store::walls, face.first_memory * size, face.sections * size);
    }
  }

  void add_cubature() {
    const Cubature& all = whole_.cubature;
    own_.cubature = {all.matrices, all.shift, {}};
    std::size_t memory = 0;
    for (const Block& group : all.groups) {
      const ElementLayout at = all.layout_of(whole_.op.shape, group);
      Block own{group.of, {}, {}};
      for (const std::size_t member : members_among(group.elements)) {
        own.elements.push_back(cut_.place(group.elements[member]));
        append_row(own.data, group.data, member, at.data);
        placement_.hold(Store::cubature, memory + member * at.memory, at.memory);
        if (cut_.counts(group.elements[member]) || group.of.kind == BlockKind::pml) continue;
        const int energy = at.materials + responses() * at.sites;
        std::fill_n(own.data.end() - at.data + energy, responses() * at.sites, 0);
      }
      memory += group.elements.size() * at.memory;
      if (!own.elements.empty()) own_.cubature.groups.push_back(std::move(own));
    }
  }

  void add_monitors() {
    const Monitors& all = whole_.monitors;
    Monitors& own = own_.monitors;
    for (std::size_t i = 0; i < all.transforms.size(); ++i) {
      const Transform& transform = all.transforms[i];
      const std::size_t size = 2 * transform.frequencies * whole_.op.element_values();
      own.transforms[i].frequencies = transform.frequencies;
      for (const std::size_t member : members_among(transform.elements)) {
        if (!cut_.counts(transform.elements[member])) continue;
        own.transforms[i].elements.push_back(cut_.place(transform.elements[member]));
        placement_.hold(i == 0 ? Store::spectra : Store::far_field, member * size, size);
      }
    }
    own.peaks = {all.peaks.weights, all.peaks.values, all.peaks.wave_samples, all.peaks.wave_states};
    for (const std::size_t member : members_among(all.peaks.unlit)) {
      own.peaks.unlit.push_back(cut_.place(all.peaks.unlit[member]));
      append_row(own.peaks.places, all.peaks.places, member,
                 all.peaks.places.size() / all.peaks.unlit.size());
    }
    const std::size_t peaks = whole_.store_values(Store::peaks) / whole_.op.elements;
    for (const std::size_t element : placement_.elements)
      placement_.hold(Store::peaks, element * peaks, peaks);

    const Fluxes& fluxes = all.fluxes;
    own.fluxes.values = fluxes.values;
    const std::size_t size = fluxes.values.size() / whole_.op.shape.face_nodes * whole_.op.shape.dim;
    for (std::size_t surface = 0; surface < fluxes.surfaces(); ++surface) {
      for (std::size_t face = fluxes.starts[surface]; face < fluxes.starts[surface + 1]; ++face) {
        if (!observes(cell_of(fluxes.links[face]))) continue;
        own.fluxes.links.push_back(moved(fluxes.links[face]));
        append_row(own.fluxes.normals, fluxes.normals, face, size);
      }
      own.fluxes.starts.push_back(static_cast<std::uint32_t>(own.fluxes.links.size()));
    }
  }

  void add_loads() {
    const Loads& all = whole_.loads;
    own_.loads.signal_count = all.signal_count;
    for (const std::size_t load : members_among(all.elements)) {
      own_.loads.elements.push_back(cut_.place(all.elements[load]));
      own_.loads.signals.push_back(all.signals[load]);
      append_row(own_.loads.values, all.values, load, whole_.op.element_values());
    }
  }

  void add_probes() {
    const Probes& all = whole_.probes;
    Probes& own = own_.probes;
    for (std::uint32_t probe = 0; probe < all.size(); ++probe) {
      for (std::size_t term = all.starts[probe]; term < all.starts[probe + 1]; ++term) {
        if (!observes(all.elements[term])) continue;
        own.elements.push_back(cut_.place(all.elements[term]));
        append_row(own.weights, all.weights, term, whole_.op.shape.nodes);
      }
      if (own.elements.size() == own.starts.back()) continue;
      own.starts.push_back(static_cast<std::uint32_t>(own.elements.size()));
      placement_.probes.push_back(probe);
    }
  }

 private:
  [[nodiscard]] bool has(std::size_t element) const { return cut_.place(element) != Subproblem::absent; }
  [[nodiscard]] bool observes(std::size_t element) const { return has(element) && cut_.counts(element); }
  [[nodiscard]] std::uint32_t moved(std::uint32_t link) const {
    return link_to(cut_.place(cell_of(link)), face_of(link));
  }
  [[nodiscard]] int responses() const {
    return with_physics(whole_.op.shape.equation, whole_.op.shape.dim,
                        []<class Physics>(Physics) { return Physics::responses; });
  }

  /// The places in `elements` of those that the subproblem has, in its order.
  [[nodiscard]] std::vector<std::size_t> members_among(const std::vector<std::uint32_t>& elements) const {
    std::vector<std::pair<std::uint32_t, std::size_t>> found;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (has(elements[i])) found.emplace_back(cut_.place(elements[i]), i);
    }
    std::sort(found.begin(), found.end());
    std::vector<std::size_t> members(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) members[i] = found[i].second;
    return members;
  }

  const Problem& whole_;
  const Subproblem::Cut& cut_;
  Problem& own_;
  Placement& placement_;
};

}  // namespace

Subproblem subproblem_of(const Problem& whole, Placement placement, const Subproblem::Cut& cut) {
  Subproblem subproblem{{{}, {}, {}, whole.states}, std::move(placement)};
  subproblem.placement.shape = whole.op.shape;
  Cutter cutter(whole, cut, subproblem);
  cutter.add_operator();
  cut.mend(subproblem.problem);
  cutter.add_walls();
  cutter.add_cubature();
  cutter.add_monitors();
  cutter.add_loads();
  cutter.add_probes();
  return subproblem;
}

}  // namespace dgwave
