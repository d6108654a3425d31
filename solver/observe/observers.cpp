#include "solver/observe/observers.hpp"

#include "mesh/top_surface.hpp"
#include "solver/space/points.hpp"

namespace dgwave {
namespace {

void close_probe(Probes& probes) { probes.starts.push_back(static_cast<Index>(probes.terms.size())); }

/// A point other than a monopole still drives a hexahedron's highest polynomial along each axis, in all
/// the cells that are level with it on that axis. Receivers in those cells leave it out.
Smoothing as_receiver(const Space& space, const Shot& shot) {
  const Mesh& mesh = space.mesh;
  std::array<std::vector<double>, 3> places;  // of those points, along each axis
  for (const Source& source : shot.sources) {
    if (source.transducer || source.extent) continue;
    for (const Emitter& emitter : source.emitters) {
      for (int axis = 0; axis < mesh.dim && !space.is_monopole(source, emitter); ++axis)
        places[axis].push_back(emitter.position[axis]);
    }
  }
  for (std::vector<double>& along : places) std::ranges::sort(along);
  return [&space, &mesh, places = std::move(places)](std::size_t cell) {
    Degrees degrees;
    degrees.fill(space.point_degrees[cell]);
    const Bounds bounds = cell_bounds(mesh, cell);
    for (int own = 0; own < mesh.dim && mesh.shape(cell) == CellShape::hex; ++own) {
      CellPoint end = mesh.topology(cell).centre;
      end[own + 1] = 1;
      const Point way = position_of(mesh, cell, end) - cell_centre(mesh, cell);
      const auto axis =
          std::ranges::max_element(way, {}, [](double part) { return std::abs(part); }) - way.begin();
      const double rounding = 1e-6 * bounds.extent()[axis];
      const auto next = std::ranges::lower_bound(places[axis], bounds.min[axis] - rounding);
      if (next != places[axis].end() && *next < bounds.max[axis] + rounding)
        degrees[own] = as_source(space)(cell)[own];
    }
    return degrees;
  };
}

void add_receivers(const Space& space, const Sources& sources, Observers& observers) {
  const Incidence& incidence = sources.incidence;
  const Smoothing smoothing = as_receiver(space, sources.shot);
  for (std::size_t number = 0; const Receiver& receiver : space.model.receivers) {
    const Point& position = (*sources.shot.receivers)[number++];
    const ElementVectors point =
        point_weights(space, position, receiver.key, "receiver '" + receiver.name + "'", smoothing);
    double all = 0;
    for (const Index cell : point.elements) all += space.measures[cell];
    std::vector<WaveTerm>& background = observers.backgrounds.emplace_back();
    for (std::size_t term = 0; term < point.size(); ++term) {
      const Index cell = point.elements[term];
      observers.probes.terms.append(cell, point.at(term));
      if (!incidence.is_scattered(cell)) continue;
      for (WaveTerm part : incidence.terms_at(cell, position)) {
        part.state = space.measures[cell] / all * part.state;
        const auto alike = std::ranges::find_if(background, [&](const WaveTerm& each) {
          return each.drive == part.drive && each.delay == part.delay;
        });
        if (alike == background.end()) {
          background.push_back(part);
        } else {
          alike->state = alike->state + part.state;
        }
      }
    }
    close_probe(observers.probes);
  }
}

/// A probe weighs all fields alike, so each field takes its own. One warp sums a probe, so they are kept
/// short.
void add_port(const Space& space, const PortMode& port, Index first_channel, Observers& observers) {
  constexpr std::size_t most_terms = 4;
  const auto fields = static_cast<Index>(space.fields());
  std::map<std::array<Index, 3>, std::vector<double>> moments;  // by channel, field and cell
  for (std::size_t point = 0; point < port.points.size(); ++point) {
    const Index cell = cell_of(port.points[point].face);
    const std::vector<double> basis = space.element(cell).basis_at(port.points[point].place);
    for (Index channel = 0; channel < 2 * port.terms.size(); ++channel) {
      const std::vector<PointState>& weights =
          channel % 2 == 0 ? port.terms[channel / 2].voltage : port.terms[channel / 2].current;
      if (point >= weights.size()) continue;
      const PointState& weight = weights[point];
      for (Index field = 0; field < fields; ++field) {
        if (weight[field] * weight[field] <= 1e-24 * dot(weight, weight)) continue;
        std::vector<double>& sums = moments[{first_channel + channel, field, cell}];
        sums.resize(basis.size());
        for (std::size_t node = 0; node < basis.size(); ++node)
          sums[node] += weight[field] * space.unit_of(field) * basis[node];
      }
    }
  }
  Probes& probes = observers.probes;
  for (auto entry = moments.begin(); entry != moments.end();) {
    const auto [channel, field, cell] = entry->first;
    probes.terms.append(cell, entry->second);
    if (++entry != moments.end() && entry->first[0] == channel && entry->first[1] == field &&
        probes.terms.size() < probes.starts.back() + most_terms)
      continue;
    observers.port_terms.push_back({static_cast<Index>(probes.size()) * fields + field, channel});
    close_probe(probes);
  }
}

void add_witnesses(const Space& space, Probes& probes) {
  constexpr std::size_t count = 256;
  const Mesh& mesh = space.mesh;
  const Distribution& distribution = mesh.distribution;
  // In whole numbers, so that their sums do not depend on the ranks.
  const double unit = 0x1p-20 * distribution.max(std::ranges::max(space.measures));
  std::vector<std::size_t> volumes(mesh.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.owns(cell) && space.pml.sides_of(cell) == 0 && !mesh.is_added(cell))
      volumes[cell] = 1 + std::llround(space.measures[cell] / unit);
  }
  const std::size_t volume = distribution.count(std::reduce(volumes.begin(), volumes.end()));
  const std::vector<std::size_t> before = distribution.sums_before(volumes);
  const auto passed = [&](std::size_t sum) { return (count * sum + volume - 1) / volume; };
  std::vector<Index> chosen;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (volumes[cell] > 0 && passed(before[cell]) != passed(before[cell] + volumes[cell]))
      chosen.push_back(distribution.number(cell));
  }
  for (const Index number : distribution.united(chosen)) {
    if (const std::optional<std::size_t> cell = distribution.own_cell(number)) {
      // Off the centre, where a symmetric mode may have a node.
      const Topology& topology = mesh.topology(*cell);
      probes.terms.append(
          *cell, space.element(*cell).basis_at(
                     between(topology.centre, topology.corners[number % topology.corners.size()], 0.37)));
    }
    close_probe(probes);
  }
}

}  // namespace

Observers make_observers(const Space& space, const std::vector<PortMode>& ports, const Sources& sources) {
  Observers observers;
  add_receivers(space, sources, observers);
  for (Index channel = 0; const PortMode& port : ports) {
    add_port(space, port, channel, observers);
    channel += 2 * static_cast<Index>(port.terms.size());
  }
  observers.first_witness = observers.probes.size();
  if (space.model.tone > 0) add_witnesses(space, observers.probes);
  observers.grid = locate_grid(space);
  observers.ground = locate_ground_map(space);
  if (space.model.traces.segy && space.model.shots.empty())
    observers.top_over_source = TopSurface(space.mesh).height_over(sources.shot.first_point());
  return observers;
}

void append_port_values(const Observers& observers, const std::vector<PortMode>& ports,
                        const Sources& sources, const double* samples, double time,
                        std::vector<double>& values) {
  const std::size_t first = values.size();
  for (Index number = 0; number < ports.size(); ++number) {
    const double signal =
        number == sources.driven_port ? std::ranges::find(sources.drives, number, &Drive::port)->at(time) : 0;
    for (const PortTerm& term : ports[number].terms)
      values.insert(values.end(), {signal * term.direct[0], signal * term.direct[1]});
  }
  for (const auto& [sample, channel] : observers.port_terms)
    values[first + channel] += sources.flow * samples[sample];
}

}  // namespace dgwave
