#include "mesh/screening.hpp"

#include <fstream>
#include <regex>
#include <set>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "mesh/model_file.hpp"

namespace dgwave {
namespace {

/// The 32 bytes after the first `marker`, which is sought in blocks, whatever the file's size.
std::optional<std::string> find_in_file(const Path& file, std::string_view marker) {
  constexpr std::size_t block = 1 << 20;
  constexpr std::size_t following = 32;
  std::ifstream stream(file, std::ios::binary);
  std::string text(block + marker.size() + following, '\0');
  for (std::streamoff start = 0; stream; start += block) {
    stream.seekg(start).read(text.data(), std::ssize(text));
    const std::string_view got(text.data(), stream.gcount());
    if (const std::size_t at = got.find(marker); at < block || (at != std::string_view::npos && !stream)) {
      return std::string(got.substr(at + marker.size(), following));
    }
  }
  return std::nullopt;
}

ScreenedFile screen_msh(const Path& file, const Path& link) {
  std::ifstream stream(file, std::ios::binary);
  std::string head(1024, '\0');
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  const std::size_t start =
      std::min(head.find_first_not_of(" \t\r\n", head.starts_with("\xEF\xBB\xBF") ? 3 : 0), head.size());
  if (head.starts_with("version https://git-lfs")) {
    refuse("mesh.file", "{} is a Git LFS pointer, not a mesh. Fetch the mesh with `git lfs pull`.",
           file.string());
  }
  std::istringstream header(head.substr(start));
  std::string marker;
  double version = 0;
  int binary = 0;
  if (!(header >> marker >> version >> binary) || marker != "$MeshFormat") {
    refuse("mesh.file",
           "{} is not a Gmsh mesh: {}. Export it from Gmsh as MSH 4.1 or 2.2; name a script .geo.",
           file.string(), head.empty() ? "it is empty" : "it does not begin with $MeshFormat");
  }
  if (version < 2 || version >= 5 || (version == 4 && binary != 0)) {
    refuse("mesh.file", "{} is {} MSH {:.1f}, which Gmsh cannot read. Export it as MSH 4.1 or 2.2.",
           file.string(), binary != 0 ? "binary" : "text", version);
  }
  if (binary != 0 && head.find("$MeshFormat\r\n") == start) {
    refuse(
        "mesh.file",
        "{} is a binary mesh whose line endings were converted, which damages it. Copy it again as binary.",
        file.string());
  }
  if (!find_in_file(file, "$EndElements")) {
    refuse("mesh.file",
           "{} is truncated or holds no elements: it has no $EndElements. Save or copy it again.",
           file.string());
  }

  ScreenedFile screened{link, version < 3 ? MeshFormat::msh2 : MeshFormat::msh4};
  if (const auto after = version >= 4 ? find_in_file(file, "$PartitionedEntities") : std::nullopt) {
    screened.partitions =
        binary != 0 && after->size() > 2
            ? static_cast<unsigned char>((*after)[1]) + 256 * static_cast<unsigned char>((*after)[2])
            : static_cast<int>(std::strtol(after->c_str(), nullptr, 10));
  }
  if (start == 0) {
    std::filesystem::create_symlink(std::filesystem::absolute(file), link);
  } else {
    stream.clear();
    stream.seekg(static_cast<std::streamoff>(start));
    if (!(std::ofstream(link, std::ios::binary) << stream.rdbuf()).flush())
      fail("cannot write {}", link.string());
  }
  return screened;
}

/// The identifiers in a script and in those it includes, outside comments and strings.
void collect_names(const Path& script, std::set<std::string>& names, std::set<Path>& visited) {
  std::error_code no_such_name;
  if (!std::filesystem::is_regular_file(script, no_such_name) ||
      !visited.insert(std::filesystem::canonical(script)).second)
    return;
  const std::string text = read_file(script);
  std::string word;
  for (std::size_t at = 0; at < text.size();) {
    const auto skip_past = [&](std::string_view end, std::size_t from) {
      at = std::min(text.find(end, from), text.size()) + end.size();
    };
    const std::size_t first = at;
    if (text.compare(at, 2, "//") == 0) {
      skip_past("\n", at);
    } else if (text.compare(at, 2, "/*") == 0) {
      skip_past("*/", at + 2);
    } else if (text[at] == '"') {
      skip_past("\"", at + 1);
      const Path named = script.parent_path() / text.substr(first + 1, at - first - 2);
      if (word == "Include" || (word == "Merge" && named.extension() == ".geo"))
        collect_names(named, names, visited);
    } else {
      while (at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_'))
        ++at;
      if (at > first) names.insert(word = text.substr(first, at - first));
      if (at == first) ++at;
    }
  }
}

void require_parameters(const MeshFile& file, const std::set<std::string>& names) {
  for (const auto& [name, value] : file.parameters) {
    if (!names.contains(name) || std::isdigit(static_cast<unsigned char>(name[0])) != 0) {
      refuse("mesh.parameters." + name,
             "{} has no parameter '{}'. Correct the name, or add `DefineConstant[{} = {}];` and use it.",
             file.path.string(), name, name, value);
    }
  }
}

/// Gmsh takes paths from a script's folder, which a link called `folder` beside a copy stands for.
std::string for_copy(const std::string& line) {
  static const std::regex reading(R"(((Merge|Include|ShapeFromFile\s*\()\s*")(?!/))");
  return line.size() < 1000 ? std::regex_replace(line, reading, "$1folder/") : line;
}

/// Of a last line without a line break, Gmsh reads only the first statement.
Path with_last_line_ended(const Path& script, const Path& private_directory) {
  const std::string given = read_file(script);
  if (std::ranges::count(given.substr(given.rfind('\n') + 1), ';') < 2) return script;
  const Path folder = private_directory / "ended";
  std::filesystem::create_directory(folder);
  std::filesystem::create_directory_symlink(std::filesystem::absolute(script).parent_path(),
                                            folder / "folder");
  std::string text;
  std::istringstream lines(given);
  for (std::string line; std::getline(lines, line);) text += for_copy(line) + '\n';
  replace_file(folder / "script.geo", text);
  return folder / "script.geo";
}

}  // namespace

std::optional<ScreenedFile> geometry_alone(const ScreenedFile& screened, const Path& private_directory) {
  if (screened.format != MeshFormat::geo)
    return screened.is_geometry() ? std::optional(screened) : std::nullopt;
  std::set<std::string> names;
  std::set<Path> visited;
  collect_names(screened.path, names, visited);
  for (const char* call : {"System", "SystemCall", "NonBlockingSystemCall", "OnelabRun"}) {
    if (names.contains(call)) return std::nullopt;
  }
  if (visited.size() > 1 && names.contains("Save")) return std::nullopt;
  static const std::regex command(R"((^|[;)])\s*(Mesh\s+[123]\s*;|Save\b))"),
      printing(R"(Printf.*\)\s*>[^;]*;)"), refining(R"(^[^/]*\bRefineMesh\b)");
  std::filesystem::create_directory_symlink(std::filesystem::absolute(screened.path).parent_path(),
                                            private_directory / "folder");
  ScreenedFile cut{private_directory / "geometry.geo", MeshFormat::geo};
  std::string text;
  bool is_cut = false;
  std::istringstream script(read_file(screened.path));
  for (std::string line; std::getline(script, line);) {
    if (line.size() < 1000) {
      cut.refinements += std::regex_search(line, refining) ? 1 : 0;
      line = for_copy(std::regex_replace(line, printing, ""));
    }
    if (is_cut) continue;
    std::smatch found;
    is_cut = line.size() < 1000 && std::regex_search(line, found, command);
    text += (is_cut ? found.prefix().str() + found.str(1) : line) + '\n';
  }
  replace_file(cut.path, text);
  return cut;
}

ScreenedFile screen(const MeshFile& file, const Path& private_directory) {
  require_file(file.path, "mesh.file");
  const std::string extension = lower_case(file.path.extension().string());
  if (extension != ".geo" && !file.parameters.empty()) {
    refuse("mesh.parameters", "only a .geo script takes parameters, and {} is not one. Remove them.",
           file.path.string());
  }
  if (extension == ".geo") {
    std::set<std::string> names;
    std::set<Path> visited;
    collect_names(file.path, names, visited);
    require_parameters(file, names);
    return {.path = with_last_line_ended(file.path, private_directory),
            .format = MeshFormat::geo,
            .has_fixed_counts = names.contains("Transfinite") || names.contains("Layers"),
            .sets_sizes = std::ranges::any_of(names, [](const std::string& name) {
              return name == "Point" || name == "Field" || name.starts_with("MeshSize") ||
                     name.starts_with("Characteristic");
            })};
  }
  if (extension == ".msh") {
    if (file.is_sized()) {
      const char* key = file.refinements.empty() ? "size" : "refine";
      refuse(fmt::format("mesh.{}", key),
             "{} is already a mesh, so `{}` would do nothing. Remove it, or name the geometry.",
             file.path.string(), key);
    }
    return screen_msh(file.path, private_directory / "mesh.msh");
  }
  if (extension != ".step" && extension != ".stp" && extension != ".brep") {
    refuse("mesh.file",
           "cannot tell the format of {}. Its name must end in .msh, .geo, .step, .stp or .brep, or for a "
           "surface model in one of {}.",
           file.path.string(), model_extensions());
  }
  const Path link = private_directory / ("shape" + extension);
  std::filesystem::create_symlink(std::filesystem::absolute(file.path), link);
  return {link, extension == ".brep" ? MeshFormat::brep : MeshFormat::step};
}

}  // namespace dgwave
