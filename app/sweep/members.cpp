#include "app/sweep/members.hpp"

#include <fmt/ranges.h>

#include <set>

#include "app/case/fingerprint.hpp"
#include "app/case/mesh_keys.hpp"
#include "app/case/shot_keys.hpp"
#include "app/setup.hpp"
#include "core/text.hpp"
#include "solver/space/points.hpp"

namespace dgwave::sweep {
namespace {

void try_assignment(const Model& model, const Mesh& mesh, const Locator& locator) {
  std::vector<Warning> warnings;
  if (model.periods.empty()) {
    Assignment(model, mesh, PmlRegion(model, mesh, {})).require_whole(locator, warnings);
    return;
  }
  Mesh joined = mesh;
  const std::vector<Point> periods = join_periods(model, joined);
  Assignment(model, joined, PmlRegion(model, joined, periods)).require_whole(Locator(joined), warnings);
}

/// All of a model that an Assignment reads.
std::string groups_of(const Model& model) {
  std::string text;
  for (const Material& material : model.materials) text += material.group + '\n';
  for (const Wall& wall : model.walls) text += '\t' + wall.group + '\t' + wall.type;
  for (const Period& period : model.periods) text += '\n' + period.group + '\t' + period.with;
  if (model.pml) text += fmt::format("\n{} {}", model.pml->thickness, fmt::join(model.pml->sides, " "));
  return text;
}

}  // namespace

Members::Members(const SweepFile& file, const SweepDirectory& directory)
    : file_(file),
      directory_(directory),
      case_document_(read_document(file.case_file())),
      manifest_{file.keys(), std::vector<std::string>(file.keys().size()), {}} {
  Fingerprint::FileDigests files;
  for (std::size_t number = 0; number < file.size(); ++number) {
    with_member(number, [&](const Case& the_case) {
      const Fingerprint fingerprint(the_case, files);
      Member& member = manifest_.members.emplace_back(
          Member{std::vector<std::string>(file.keys().size()), fingerprint.digest()});
      for (const Setting* setting : file.settings(number)) {
        member.values[setting->key] = setting->shown;
        if (std::string& unit = manifest_.units[setting->key]; unit.empty())
          unit = the_case.unit(file.keys()[setting->key]);
      }
      mesh_digests_.push_back(fingerprint.mesh_digest());
      shots_.push_back(shot_count(the_case.values()));
    });
  }
}

void Members::with_member(std::size_t member, const std::function<void(const Case&)>& use) const {
  const std::vector<const Setting*> settings = file_.settings(member);
  CaseArguments arguments{file_.case_file(), {}, directory_.results(member_name(member))};
  for (const Setting* setting : settings)
    arguments.settings.push_back(file_.keys()[setting->key] + "=" + setting->yaml);
  std::optional<Case> the_case;
  try {
    the_case.emplace(arguments, case_document_).validate();
    use(*the_case);
  } catch (const InputError& error) {
    std::vector<std::string> values;
    int line = settings.empty() ? 1 : settings.front()->line;
    for (const Setting* setting : settings) {
      const std::string& key = file_.keys()[setting->key];
      values.push_back(key + " = " + setting->shown);
      if (!error.key().empty() && (error.key().starts_with(key) || key.starts_with(error.key())))
        line = setting->line;
    }
    std::string message = the_case ? the_case->cite(error.key(), error.what()) : error.what();
    // What the sweep set has no line in the case.
    for (const std::string_view flag : {"--set: ", "--set "}) {
      if (message.starts_with(flag)) message.erase(0, flag.size());
    }
    refuse("", "{}:{}: member {} ({}): {}", file_.path().string(), line, member, join(values), message);
  }
}

std::size_t Members::runs_of(const std::vector<std::size_t>& members) const {
  std::size_t runs = 0;
  for (const std::size_t member : members) runs += std::max<std::size_t>(1, shots_[member]);
  return runs;
}

std::string Members::case_text(std::size_t member) const {
  std::string text;
  with_member(member, [&](const Case& the_case) { text = the_case.resolved_text(); });
  return text;
}

double Members::check_against_meshes(const std::vector<std::size_t>& members, const Path& meshes) const {
  std::map<std::string, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> by_mesh;
  for (const std::size_t member : members) {
    const auto [entry, added] = numbers.try_emplace(mesh_digests_[member], by_mesh.size());
    if (added) by_mesh.emplace_back();
    by_mesh[entry->second].push_back(member);
  }
  double most_memory = 0;
  Mesh mesh;
  for (std::size_t number = 0; number < by_mesh.size(); ++number) {
    std::optional<Locator> locator;
    std::set<std::string> assigned;
    for (const std::size_t member : by_mesh[number]) {
      with_member(member, [&](const Case& the_case) {
        if (number < meshes_checked && !locator) {
          const auto vet = host_memory_check(the_case);
          mesh = obtain_mesh(the_case, choose_mesh_keys(the_case, {nullptr, meshes}, vet), {nullptr, meshes},
                             vet);
          locator.emplace(mesh);
        }
        // A mesh that is not made yet is taken to be like the last.
        const Json& given = the_case.values()["mesh"];
        const int dim = dimension_of(given).value_or(mesh.dim);
        const Model model = the_case.make_model(dim, locator ? &mesh : nullptr);
        std::ignore = the_case.snapshots(dim);
        if (!locator) return;
        if (assigned.insert(groups_of(model)).second) try_assignment(model, mesh, *locator);
        require_points_inside(model, mesh, *locator);
        const MemoryNeed need = memory_need(the_case, dim, static_cast<double>(mesh.size()));
        most_memory = std::max(most_memory, need.host + need.backend);
      });
    }
  }
  return most_memory;
}

}  // namespace dgwave::sweep
