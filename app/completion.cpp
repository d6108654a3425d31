#include "app/completion.hpp"

#include <set>
#include <span>

#include "app/case/keys.hpp"
#include "core/embedded.hpp"

namespace dgwave {

std::span<const EmbeddedFile> completion_scripts();

namespace {

Words options_of(const CLI::App& command) {
  Words names;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_group().empty() && !option->get_lnames().empty())
      names.push_back("--" + option->get_lnames().front());
  }
  return names;
}

Words candidates(const CLI::App& app, const Offers& offers, const Words& words) {
  const bool dashed = words.back().starts_with('-');
  Words commands;
  const CLI::App* command = nullptr;
  for (const CLI::App* each : app.get_subcommands({})) {
    commands.push_back(each->get_name());
    if (each->get_name() == words.front()) command = each;
  }
  if (words.size() == 1) return dashed ? options_of(app) : commands;
  if (command == nullptr) return {};
  if (dashed) return options_of(*command);

  const std::string& previous = words[words.size() - 2];
  const CLI::Option* wanted = previous.starts_with("--") ? command->get_option_no_throw(previous) : nullptr;
  const auto arguments = command->get_options([](const CLI::Option* each) { return each->get_positional(); });
  if (words.size() == 2 && !arguments.empty()) wanted = arguments.front();
  return offers.contains(wanted) ? offers.at(wanted)() : Words{};
}

void add_settable(const Spec& spec, const std::string& prefix, std::set<std::string>& keys) {
  for (const Key& key : spec.keys) {
    if (key.spec.kind == Spec::Kind::record) {
      add_settable(key.spec, prefix + key.name + ".", keys);
    } else {
      const bool deeper = key.spec.kind == Spec::Kind::map ||
                          (key.spec.kind == Spec::Kind::list && !key.spec.keys[0].spec.keys.empty());
      keys.insert(prefix + key.name + (deeper ? "." : "="));
    }
  }
}

}  // namespace

Words completions(const CLI::App& app, const Offers& offers, const Words& words) {
  if (words.empty()) return {};
  Words found = candidates(app, offers, words);
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

Words settable_keys() {
  std::set<std::string> keys;
  for (const Equation equation : all_equations()) add_settable(case_spec(equation), "", keys);
  return {keys.begin(), keys.end()};
}

std::string_view completion_script(const std::string& shell) {
  return std::ranges::find(completion_scripts(), "dgwave." + shell, &EmbeddedFile::name)->text;
}

}  // namespace dgwave
