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

}  // namespace

int init_command(const std::string& example, const Path& directory) {
  if (example.empty()) {
    list_examples();
    return exit_done;
  }
  std::vector<std::string> names;
  std::vector<const EmbeddedFile*> files;
  for (const EmbeddedFile& file : example_files()) {
    if (!name_of(file).empty()) names.push_back(name_of(file));
    if (name_of(file) == lower_case(example)) files.push_back(&file);
  }
  if (files.empty()) refuse("", "there is no example '{}'. {}", example, suggest(example, names));
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const EmbeddedFile& file : example_files()) {
      if (files[i]->text.find(fmt::format(": {}", file.name)) != std::string_view::npos)
        files.push_back(&file);
    }
  }

  for (const EmbeddedFile* file : files) {
    const Path target = directory / file->name;
    if (std::filesystem::exists(target) && read_file(target) != file->text) {
      refuse("", "{} exists, and differs from the example. Name another directory.", target.string());
    }
  }
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) refuse("", "cannot create {}: {}.", directory.string(), error.message());
  for (const EmbeddedFile* file : files) {
    replace_file(directory / file->name, file->text);
    print_line("Wrote " + (directory / file->name).lexically_normal().string());
  }
  const bool sweep = files.front()->text.find("\ncase: ") != std::string_view::npos;
  print_line((sweep ? "Next: dgwave sweep " : "Next: dgwave run ") +
             (directory / files.front()->name).lexically_normal().string());
  return exit_done;
}

}  // namespace dgwave
