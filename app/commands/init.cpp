#include <span>

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {

std::span<const EmbeddedFile> example_files();

namespace {

/// NAME.yaml; its first line is a comment that sums it up.
std::string name_of(const EmbeddedFile& file) {
  return Path(file.name).extension() == ".yaml" ? Path(file.name).stem() : "";
}

void list_examples() {
  print_line("Examples, which `dgwave init EXAMPLE [DIR]` writes:");
  for (const EmbeddedFile& file : example_files()) {
    if (!name_of(file).empty())
      print_line(fmt::format("  {:<12}{}", name_of(file), file.text.substr(2, file.text.find('\n') - 2)));
  }
}

/// An example's file, and those that it names.
std::vector<const EmbeddedFile*> files_of(const std::string& example) {
  std::vector<const EmbeddedFile*> files;
  for (const EmbeddedFile& file : example_files()) {
    if (name_of(file) == lower_case(example)) files.push_back(&file);
  }
  if (files.empty()) refuse("", "there is no example '{}'. {}", example, suggest(example, example_names()));
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const EmbeddedFile& file : example_files()) {
      if (files[i]->text.find(fmt::format(": {}", file.name)) != std::string_view::npos)
        files.push_back(&file);
    }
  }
  return files;
}

bool is_sweep(const EmbeddedFile& file) { return file.text.find("\ncase: ") != std::string_view::npos; }

struct NewFile {
  std::string name, text;
  bool generated = false;  // so an older version's may be replaced
};

/// Each YAML file names its schema, so that editors complete its keys.
std::vector<NewFile> with_schemas(const std::vector<const EmbeddedFile*>& files) {
  std::vector<NewFile> all;
  for (const EmbeddedFile* file : files) {
    all.push_back({std::string(file->name), std::string(file->text)});
    if (name_of(*file).empty()) continue;
    const std::string kind = is_sweep(*file) ? "sweep" : "case";
    const std::string schema = fmt::format("dgwave-{}.schema.json", kind);
    all.back().text.insert(0, fmt::format("# yaml-language-server: $schema={}\n", schema));
    all.push_back({schema, schema_text(kind), true});
  }
  return all;
}

}  // namespace

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : example_files()) {
    if (!name_of(file).empty()) names.push_back(name_of(file));
  }
  return names;
}

int init_command(const std::string& example, const Path& directory) {
  if (example.empty()) {
    list_examples();
    return exit_done;
  }
  const std::vector<const EmbeddedFile*> sources = files_of(example);
  const std::vector<NewFile> files = with_schemas(sources);
  for (const NewFile& file : files) {
    const Path target = directory / file.name;
    if (!std::filesystem::exists(target)) continue;
    const std::string present = read_file(target);
    const bool replaceable = file.generated && present.starts_with(file.text.substr(0, file.text.find(',')));
    if (present != file.text && !replaceable)
      refuse("", "{} exists, and differs from the example. Name another directory.", target.string());
  }
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) refuse("", "cannot create {}: {}.", directory.string(), error.message());
  for (const NewFile& file : files) {
    replace_file(directory / file.name, file.text);
    print_line("Wrote " + (directory / file.name).lexically_normal().string());
  }
  print_line((is_sweep(*sources.front()) ? "Next: dgwave sweep " : "Next: dgwave run ") +
             (directory / files.front().name).lexically_normal().string());
  return exit_done;
}

}  // namespace dgwave
