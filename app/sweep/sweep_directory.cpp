#include "app/sweep/sweep_directory.hpp"

#include <map>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "io/directory.hpp"

namespace dgwave::sweep {
namespace {

namespace fs = std::filesystem;

Json summary_in(const Path& results) {
  const Path file = results / output_name::summary;
  const Json summary = fs::is_regular_file(file) ? Json::parse(read_file(file), nullptr, false) : Json();
  return summary.is_object() && summary.contains("case_digest") ? summary : Json();
}

Path set_aside(const Path& from) {
  Path aside = from.parent_path() / ("former-" + from.filename().string());
  while (fs::exists(aside)) aside += "+";
  fs::rename(from, aside);
  return aside;
}

/// The last error that a member's log holds.
std::string last_error(const Path& log) {
  constexpr std::string_view mark = "error: ";
  const std::string text = fs::is_regular_file(log) ? "\n" + read_file(log) : "";
  const std::size_t at = text.rfind("\n" + std::string(mark));
  if (at == std::string::npos) return "";
  const std::size_t first = at + 1 + mark.size();
  return text.substr(first, text.find('\n', first) - first);
}

}  // namespace

std::string member_name(std::size_t member) { return fmt::format("{:04}", member); }

void SweepDirectory::require_usable() const {
  if (fs::exists(manifest_file())) return;
  if (fs::exists(path) && !fs::is_directory(path))
    refuse("", "{} is a file. Choose another directory with --output.", path.string());
  for (const Path& taken :
       {table(), traces(), path / "cases", path / "members", path / output_name::summary}) {
    if (fs::exists(taken))
      refuse("", "{} belongs to no sweep. Choose another directory with --output.", taken.string());
  }
}

Manifest SweepDirectory::read_manifest() const {
  if (!fs::exists(manifest_file())) refuse("", "no sweep has been started in {}.", path.string());
  try {
    const Json stored = Json::parse(read_file(manifest_file()));
    if (stored.at("format_version") > format_version)
      refuse("", "{} is of a newer format. Use a newer dgwave.", manifest_file().string());
    Manifest manifest{stored.at("keys"), stored.at("units"), {}};
    manifest.units.resize(manifest.keys.size());
    for (const Json& member : stored.at("members"))
      manifest.members.push_back({member.at("values"), member.at("case_digest")});
    for (Member& member : manifest.members) member.values.resize(manifest.keys.size());
    return manifest;
  } catch (const Json::exception&) {
    refuse("", "{} is damaged. Running the sweep again mends it, and keeps the results.",
           manifest_file().string());
  }
}

void SweepDirectory::adopt(const Manifest& manifest,
                           const std::function<std::string(std::size_t)>& case_text) const {
  Json stored{{"format_version", format_version},
              {"keys", manifest.keys},
              {"units", manifest.units},
              {"members", Json::array()}};
  for (const Member& member : manifest.members)
    stored["members"].push_back({{"values", member.values}, {"case_digest", member.digest}});
  replace_file(manifest_file(), json_text(stored));
  fs::create_directories(path / "members");
  fs::create_directories(path / "cases");
  for (std::size_t member = 0; member < manifest.members.size(); ++member) {
    const Path file = case_file(member_name(member));
    const std::string text = case_text(member);
    if (!fs::exists(file) || read_file(file) != text) replace_file(file, text);
  }
  renumber(manifest);
}

void SweepDirectory::renumber(const Manifest& manifest) const {
  std::map<std::string, std::string> held;  // digests, by directory
  for (const fs::directory_entry& entry : fs::directory_iterator(path / "members")) {
    if (const Json summary = summary_in(entry.path()); !summary.is_null())
      held[entry.path().filename()] = summary["case_digest"];
  }
  std::vector<std::size_t> wanting;
  for (std::size_t member = 0; member < manifest.members.size(); ++member) {
    const auto own = held.find(member_name(member));
    if (own == held.end() || own->second != manifest.members[member].digest) {
      wanting.push_back(member);
    } else {
      held.erase(own);
    }
  }
  std::map<std::string, std::string> spare;  // directories, by digest
  for (const auto& [name, digest] : held) spare[digest] = name;
  // Every move passes through a name of its own, where a later sweep would find it after a kill.
  std::vector<std::pair<Path, Path>> moves;
  for (const std::size_t member : wanting) {
    if (auto found = spare.extract(manifest.members[member].digest))
      moves.emplace_back(set_aside(results(found.mapped())), results(member_name(member)));
  }
  for (const auto& [from, to] : moves) {
    if (fs::exists(to)) set_aside(to);
    fs::rename(from, to);
    replace_file(to / output_name::case_file, read_file(case_file(to.filename())));
  }
}

std::vector<Path> SweepDirectory::keep_former_results(const Manifest& manifest) const {
  std::vector<Path> kept;
  for (std::size_t member = 0; member < manifest.members.size(); ++member) {
    const Json summary = summary_in(results(member_name(member)));
    if (!summary.is_null() && summary["status"] == "completed" &&
        summary["case_digest"] != manifest.members[member].digest)
      kept.push_back(set_aside(results(member_name(member))));
  }
  return kept;
}

Outcome SweepDirectory::outcome(const Manifest& manifest, std::size_t member) const {
  const std::string name = member_name(member);
  Outcome outcome{"pending", "", summary_in(results(name))};
  if (!outcome.summary.is_null() && outcome.summary["case_digest"] != manifest.members[member].digest)
    outcome.summary = {};
  if (!outcome.summary.is_null()) outcome.status = outcome.summary["status"];
  if (outcome.status == "completed") return outcome;
  // A member that fails before stepping, or is killed, leaves only its log.
  outcome.error = last_error(log(name));
  if (outcome.error.starts_with("stopped")) outcome.error.clear();
  if (!outcome.error.empty()) outcome.status = "failed";
  return outcome;
}

std::vector<std::size_t> SweepDirectory::unfinished(const Manifest& manifest) const {
  return numbers_where<std::size_t>(manifest.members.size(), [&](std::size_t member) {
    return outcome(manifest, member).status != "completed";
  });
}

void SweepDirectory::make_ready(std::size_t member) const {
  fs::create_directories(results(member_name(member)));
  fs::remove(log(member_name(member)));
}

Words SweepDirectory::run_options(const DeviceArguments& device, std::size_t members) const {
  Words words{"--resume",    "--overwrite", "--meshes",     meshes(),    "--device",
              device.device, "--kernels",   device.kernels, "--members", std::to_string(members)};
  if (device.threads > 0) words.insert(words.end(), {"--threads", std::to_string(device.threads)});
  return words;
}

}  // namespace dgwave::sweep
