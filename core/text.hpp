// Words and numbers in messages and in users' files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dgwave {

std::string lower_case(std::string_view text);
/// For comparing names, whose letter case varies and whose blanks some files cannot hold.
std::string plain_name(std::string_view name);
std::string_view trim(std::string_view text);
bool is_utf8(std::string_view text);
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// The whole of `text` as a finite decimal number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// The valid name that `name` may be a slip for.
std::optional<std::string> closest(std::string_view name, const std::vector<std::string>& valid);

/// The end of a message about an unknown name: the nearest valid name, if one is near, then all.
std::string suggest(std::string_view name, const std::vector<std::string>& valid);

/// Quoted if need be. A text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_cell(const std::string& text);

std::string format_bytes(double bytes);
std::string format_duration(double seconds);

}  // namespace dgwave
