#include "solver/scene/assignment.hpp"

#include <set>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "mesh/layers.hpp"
#include "mesh/periodic.hpp"

namespace dgwave {
namespace {

std::string titles(const std::vector<Group>& groups, const std::vector<int>& numbers) {
  std::vector<std::string> names;
  for (const Group& group : groups) {
    if (std::ranges::binary_search(numbers, group.number))
      names.push_back(fmt::format("'{}'", group.title()));
  }
  return join(names);
}

[[noreturn]] void refuse_unknown(const std::string& key, const std::string& name, const Grouping& all,
                                 bool region, bool has_default) {
  std::vector<std::string> valid = transformed(region ? all.regions : all.surfaces, &Group::title);
  if (has_default) valid.push_back(default_group);
  const char* other = region ? "; that is a boundary group" : "; that is a region";
  refuse(key, "the mesh has no {} '{}'{}. {}", region ? "region" : "boundary group", name,
         groups_called(name, region ? all.surfaces : all.regions).empty() ? "" : other,
         valid.empty() ? "It has none at all." : suggest(name, valid));
}

/// Those that any cell of the whole has.
std::vector<Index> labels_of_cells(const Mesh& mesh) {
  std::vector<bool> is_met(mesh.groups.labels.size());
  std::vector<Index> labels;
  for (const Index label : mesh.cell_labels) {
    if (!is_met[label]) labels.push_back(label);
    is_met[label] = true;
  }
  return mesh.distribution.united(labels);
}

/// The settings of one section of the case, by the groups that they name.
struct Section {
  std::string key;
  std::map<int, Index> by_group;
  Index fallback = no_index;

  template <class Setting>
  Section(std::string section, const std::vector<Setting>& settings, const Grouping& all)
      : key(std::move(section)) {
    const bool regions = key != "boundaries";
    for (Index i = 0; i < settings.size(); ++i) {
      const std::string& name = settings[i].group;
      if constexpr (std::is_same_v<Setting, Wall>) {
        if (name == behind_pml || settings[i].is_port()) continue;
      }
      const std::vector<int> numbers = groups_called(name, regions ? all.regions : all.surfaces);
      if (name == default_group || (numbers.empty() && lower_case(name) == default_group)) {
        fallback = i;
        continue;
      }
      if constexpr (std::is_same_v<Setting, Wall>) {
        if (settings[i].is_optional) {
          for (const Group& group : all.surfaces) {
            if (plain_name(group.title()) == plain_name(name)) by_group.emplace(group.number, i);
          }
          continue;
        }
      }
      if (numbers.empty()) refuse_unknown(key + "." + name, name, all, regions, true);
      for (const int number : numbers) {
        if (const auto [entry, added] = by_group.emplace(number, i); !added) {
          refuse(key + "." + name, "'{}' and '{}' are the same group. Remove one.",
                 settings[entry->second].group, name);
        }
      }
    }
  }

  /// The setting that a set of groups has, and the lowest group that gives it.
  template <class Setting, class Same>
  [[nodiscard]] std::pair<Index, int> find(const std::vector<int>& numbers,
                                           const std::vector<Setting>& settings, const Same& same) const {
    std::pair<Index, int> found{no_index, numbers.empty() ? 0 : numbers.front()};
    for (const int number : numbers) {
      const auto entry = by_group.find(number);
      if (entry == by_group.end() || entry->second == found.first) continue;
      if (found.first == no_index) {
        found = {entry->second, number};
      } else if (!same(settings[found.first], settings[entry->second])) {
        refuse(
            key + "." + settings[entry->second].group,
            "the groups '{}' and '{}' overlap, but are given different {}. Remove one, or make them agree.",
            settings[found.first].group, settings[entry->second].group,
            key == "materials" ? key
            : key == "order"   ? "orders"
                               : "conditions");
      }
    }
    return found;
  }
};

}  // namespace

std::vector<Point> join_periods(const Model& model, Mesh& mesh) {
  std::vector<PeriodicPair> pairs;
  for (const Period& period : model.periods) {
    const std::string key = "boundaries." + period.group;
    const std::array groups{surface_groups(mesh, period.group, key),
                            surface_groups(mesh, period.with, key + ".with")};
    for (const Wall& wall : model.walls) {
      const std::vector<int> walled = groups_called(wall.group, mesh.groups.surfaces);
      if (walled == groups[0] || walled == groups[1])
        refuse("boundaries." + wall.group,
               "'{}' is one side of the periodic pair '{}' and '{}', so it takes no other condition. Remove "
               "one.",
               wall.group, period.group, period.with);
    }
    const auto earlier = std::find_if(pairs.begin(), pairs.end(), [&](const PeriodicPair& pair) {
      return std::find_first_of(groups.begin(), groups.end(), pair.groups.begin(), pair.groups.end()) !=
             groups.end();
    });
    if (earlier == pairs.end()) {
      pairs.push_back({key, {period.group, period.with}, groups});
    } else if (!std::is_permutation(groups.begin(), groups.end(), earlier->groups.begin())) {
      refuse(key, "'{}' and '{}' are a periodic pair already. A group can be in only one.", earlier->names[0],
             earlier->names[1]);
    }
  }
  return join_periodic(mesh, pairs);
}

Assignment::Assignment(const Model& model, const Mesh& mesh, const PmlRegion& pml) : mesh_(mesh), pml_(pml) {
  assign_materials(model);
  assign_walls(model);
  assign_ports(model);
}

void Assignment::assign_materials(const Model& model) {
  const Grouping& groups = mesh_.groups;
  const Section section("materials", model.materials, groups);
  materials_.assign(groups.labels.size(), no_index);
  regions_.assign(groups.labels.size(), 0);
  std::set<int> bare_groups;
  for (const Index label : labels_of_cells(mesh_)) {
    std::tie(materials_[label], regions_[label]) =
        section.find(groups.labels[label], model.materials, [](const Material& a, const Material& b) {
          return a.medium == b.medium && a.definition == b.definition;
        });
    if (materials_[label] == no_index) materials_[label] = section.fallback;
    if (materials_[label] == no_index)
      bare_groups.insert(groups.labels[label].begin(), groups.labels[label].end());
  }
  const auto bare = numbers_where<std::size_t>(
      mesh_.size(), [&](std::size_t cell) { return material(cell) == no_index && mesh_.owns(cell); });
  const Distribution& distribution = mesh_.distribution;
  if (!distribution.any(!bare.empty())) return;
  const std::size_t count = distribution.count(bare.size());
  const std::vector<int> numbers = distribution.united(bare_groups);
  const auto first =
      static_cast<std::size_t>(distribution.min(bare.empty() ? HUGE_VAL : distribution.number(bare.front())));
  refuse("materials",
         "{} elements, in {}, have no material; one is {}. Give them one by group, or add `default`.", count,
         numbers.empty() ? "no physical group" : titles(groups.regions, numbers),
         describe_in_whole(mesh_, first));
}

bool Assignment::is_of_model(Index label) const {
  const std::vector<int> numbers = groups_called(model_walls_group, mesh_.groups.surfaces);
  return std::ranges::find_first_of(numbers, mesh_.groups.labels[label]) != numbers.end();
}

void Assignment::assign_walls(const Model& model) {
  const Grouping& groups = mesh_.groups;
  const Section section("boundaries", model.walls, groups);
  for (Index i = 0; i < model.walls.size(); ++i) {
    if (model.walls[i].group == behind_pml) pml_wall_ = i;
  }
  default_wall_ = section.fallback;
  walls_.assign(groups.labels.size(), no_index);
  sheet_labels_.resize(groups.labels.size());
  std::vector<bool> seen(groups.labels.size());
  const auto same = [](const Wall& a, const Wall& b) {
    return a.exterior == b.exterior && a.surface == b.surface && a.metal == b.metal && !a.signal && !b.signal;
  };
  for (const Index label : mesh_.face_labels) {
    if (seen[label]) continue;
    seen[label] = true;
    walls_[label] = section.find(groups.labels[label], model.walls, same).first;
    if (walls_[label] == no_index && is_of_model(label)) sheet_labels_[label] = true;
  }
}

void Assignment::assign_ports(const Model& model) {
  const std::vector<std::vector<int>>& labels = mesh_.groups.labels;
  for (Index wall = 0; wall < model.walls.size(); ++wall) {
    if (!model.walls[wall].is_port()) continue;
    const Port& port = model.ports[model.walls[wall].port];
    const std::vector<int> groups = surface_groups(mesh_, port.surface, port.key + ".surface");
    ports_.resize(labels.size(), no_index);
    for (std::size_t label = 0; label < labels.size(); ++label) {
      if (std::ranges::find_first_of(groups, labels[label]) == groups.end()) continue;
      if (ports_[label] == no_index) {
        ports_[label] = wall;
        continue;
      }
      // Several modes may share a surface, which is then matched to the first.
      const Port& first = model.ports[model.walls[ports_[label]].port];
      if (port.is_lumped() || first.is_lumped() || port.mode == first.mode ||
          surface_groups(mesh_, first.surface, "") != groups)
        refuse(port.key + ".surface",
               "'{}' overlaps the port on '{}'. Only wave ports of different modes may share a surface.",
               port.surface, first.surface);
    }
  }
}

void Assignment::check_cracks(const Locator& locator, std::vector<Warning>& warnings) const {
  if (!mesh_.distribution.is_whole()) return;  // boxes and layers have none
  if (!groups_called(model_walls_group, mesh_.groups.surfaces).empty()) return;
  if (std::ranges::count(sea_labels(mesh_.groups), true) > 0) return;  // its shallows are no cracks
  const auto is_named = [&](std::size_t face) { return walls_[mesh_.face_labels[face]] != no_index; };
  const std::vector<std::size_t> cracks = locator.cracks(is_named);
  if (cracks.empty()) return;
  const auto unnamed = std::find_if_not(cracks.begin(), cracks.end(), is_named);
  const std::string finding = fmt::format(
      "the mesh has a crack: {} boundary faces lie against, inside or a hair from other elements, one at {}. "
      "Parts that "
      "touch must be "
      "fused, with BooleanFragments or Coherence",
      cracks.size(),
      format_point(face_centre(mesh_, unnamed == cracks.end() ? cracks.front() : *unnamed), mesh_.dim));
  if (unnamed != cracks.end())
    refuse("mesh", "{}. If a wall is meant, give its group a condition by name.", finding);
  warnings.push_back({"mesh", finding + "; as it is, their named boundary conditions make a wall there."});
}

void Assignment::require_walls() const {
  std::set<int> bare_groups;
  std::vector<std::size_t> bare;
  bool ungrouped = false;
  for (std::size_t face = 0; face < mesh_.neighbours.size(); ++face) {
    if (!mesh_.owns(cell_of(face)) || !needs_wall(face) || wall(face) != no_index) continue;
    bare.push_back(face);
    const std::vector<int>& numbers = mesh_.groups.labels[mesh_.face_labels[face]];
    bare_groups.insert(numbers.begin(), numbers.end());
    ungrouped = ungrouped || numbers.empty();
  }
  const Distribution& distribution = mesh_.distribution;
  const std::size_t count = distribution.count(bare.size());
  if (count == 0) return;
  std::string groups = titles(mesh_.groups.surfaces, distribution.united(bare_groups));
  const Point first = bare.empty() ? distribution.least({HUGE_VAL}, Point{})
                                   : distribution.least({1.0 * distribution.number(cell_of(bare.front()))},
                                                        face_centre(mesh_, bare.front()));
  if (ungrouped) groups += groups.empty() ? "no physical group" : " or no physical group";
  refuse(
      "boundaries",
      "{} boundary faces, in {}, have no condition; one is at {}. Give them one by group, or add `default`.",
      count, groups, format_point(first, mesh_.dim));
}

std::vector<int> orders_by_label(const Model& model, const Mesh& mesh) {
  const Section section("order", model.region_orders, mesh.groups);
  std::vector<int> orders(mesh.groups.labels.size());
  for (const Index label : labels_of_cells(mesh)) {
    Index setting = section
                        .find(mesh.groups.labels[label], model.region_orders,
                              [](const RegionOrder& a, const RegionOrder& b) { return a.order == b.order; })
                        .first;
    if (setting == no_index) setting = section.fallback;
    if (setting != no_index) orders[label] = model.region_orders[setting].order;
  }
  return orders;
}

std::vector<int> surface_groups(const Mesh& mesh, const std::string& name, const std::string& key) {
  std::vector<int> numbers = groups_called(name, mesh.groups.surfaces);
  if (numbers.empty()) refuse_unknown(key, name, mesh.groups, false, false);
  return numbers;
}

std::vector<int> surface_groups(const Mesh& mesh, const Source& source) {
  if (!source.has_surface()) return {};
  return surface_groups(mesh, source.extent->surface, source.key + ".surface");
}

}  // namespace dgwave
