#include "app/case/fingerprint.hpp"

#include <fstream>
#include <set>
#include <sstream>

#include "core/digest.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

constexpr std::string_view unreadable = "unreadable";

/// A script's digest covers the files that it names in quotes, as Include and Merge do.
std::string digest_of_file(const Path& file, std::set<Path>& seen) {
  std::error_code ignored;
  std::ifstream stream;
  if (std::filesystem::is_regular_file(file, ignored)) stream.open(file, std::ios::binary);
  if (!stream.is_open()) return std::string(unreadable);
  if (!seen.insert(std::filesystem::weakly_canonical(file)).second) return "";
  const bool script = lower_case(file.extension().string()) == ".geo";
  std::string digests;
  for (std::string block(1 << 22, '\0'); stream.read(block.data(), std::ssize(block)).gcount() > 0;) {
    const std::string_view text(block.data(), stream.gcount());
    digests += digest(text);
    for (std::size_t open = text.find('"'), close = 0; script && open != std::string::npos;
         open = text.find('"', open + 1)) {
      close = text.find_first_of("\"\n", open + 1);
      const Path named = file.parent_path() / text.substr(open + 1, close - open - 1).substr(0, 4096);
      if (std::filesystem::is_regular_file(named, ignored)) digests += digest_of_file(named, seen);
    }
  }
  return digest(digests);
}

bool names_file(const std::string& key) { return key.ends_with(".file"); }

}  // namespace

Fingerprint::Fingerprint(const Case& the_case, FileDigests& known) { add("", the_case.values(), known); }

Fingerprint::Fingerprint(const Case& the_case) {
  FileDigests known;
  add("", the_case.values(), known);
}

void Fingerprint::add(const std::string& key, const Json& value, FileDigests& known) {
  if (key == "checkpoint" || key == "output.directory" || key == "format_version") return;
  if (key == "time.local" && value == "auto") return;  // results stored without this key still match
  if (key == "mesh") values_["mesh.order"] = "1";      // as results were stored when that was the default
  if (key.empty() && !value.contains("order") && !value.contains("accuracy"))
    values_["order"] = "4";                       // likewise, for a room
  if (key == "accuracy") values_[key] = "given";  // it may be empty
  if (value.is_structured()) {
    for (const auto& entry : value.items())
      add(key.empty() ? entry.key() : key + "." + entry.key(), entry.value(), known);
  } else if (value.is_string() && names_file(key)) {
    const auto [entry, added] = known.try_emplace(value.get<std::string>());
    std::set<Path> seen;
    if (added) entry->second = digest_of_file(entry->first, seen);
    values_[key] = entry->second;
  } else {
    values_[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
}

Fingerprint Fingerprint::with_mesh_of(const Case& resolved) const {
  Fingerprint other = *this;
  Json mesh = resolved.values()["mesh"];
  mesh.erase("file");
  FileDigests none;
  other.add("mesh", mesh, none);
  return other;
}

/// Keys and values in turn, each ended by a zero byte.
std::string Fingerprint::text() const {
  std::string text;
  for (const auto& [key, value] : values_) text.append(key).append(1, '\0').append(value).append(1, '\0');
  return text;
}

std::string Fingerprint::digest(const std::vector<std::string>& prefixes) const {
  Fingerprint part = *this;
  std::erase_if(part.values_, [&](const auto& entry) {
    return std::none_of(prefixes.begin(), prefixes.end(),
                        [&](const std::string& prefix) { return entry.first.starts_with(prefix); });
  });
  return dgwave::digest(part.text());
}

void Fingerprint::require_continuation_of(const std::string& earlier, const std::string& changeable) const {
  std::map<std::string, std::array<std::string, 2>> both;
  std::istringstream texts(earlier);
  for (std::string key, value; std::getline(texts, key, '\0') && std::getline(texts, value, '\0');)
    both[key][0] = value;
  for (const auto& [key, value] : values_) both[key][1] = value;
  for (const auto& [key, values] : both) {
    const auto& [was, is] = values;
    // The checkpoint holds the mesh.
    if (was == is || key.starts_with(changeable) || (key == "mesh.file" && is == unreadable)) continue;
    const auto shown = [](const std::string& value) { return value.empty() ? "absent" : value; };
    refuse(
        key, "{}. A resumed {}: undo the change, or start afresh with --overwrite.",
        names_file(key) && !was.empty() && !is.empty()
            ? fmt::format("the file {} since the checkpoint", is == unreadable ? "has gone" : "has changed")
            : fmt::format("this is {}, but was {} in the checkpoint", shown(is), shown(was)),
        changeable.starts_with("time") ? "run may change only `time` and `checkpoint`"
                                       : "survey may change only `checkpoint`");
  }
}

}  // namespace dgwave
