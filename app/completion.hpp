// Completion in shells. Their scripts only ask the program, so they cannot fall behind it.
#pragma once

#include <CLI/CLI.hpp>

#include "core/process.hpp"

namespace dgwave {

/// What an option or an argument may be. Without an entry, the shell offers file names.
using Offers = std::map<const CLI::Option*, std::function<Words()>>;

/// What the last of `words` may become. They follow the program's name.
Words completions(const CLI::App& app, const Offers& offers, const Words& words);

/// The dotted keys of a case, each up to its `=`, or to the dot before a name of the user's.
Words settable_keys();

std::string_view completion_script(const std::string& shell);

}  // namespace dgwave
