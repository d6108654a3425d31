#include "io/table_number.hpp"

#include <algorithm>
#include <regex>

#include "core/text.hpp"

namespace dgwave {
namespace {

/// Without a typeset minus, and without marks for thousands where they can be nothing else.
std::string plain(std::string cell) {
  static const std::regex grouped(
      R"([-+]?[1-9]\d{0,2}(?:(,)\d{3}(?:,\d{3})*(?:\.\d*|,\d{3})|(\.)\d{3}(?:\.\d{3})*(?:,\d*|\.\d{3})|)"
      "( |'|\u00A0|\u202F)"
      R"(\d{3}(?:\3\d{3})*(?:[.,]\d*)?))");
  constexpr std::string_view minus = "\u2212";
  if (cell.starts_with(minus)) cell.replace(0, minus.size(), "-");
  std::smatch parts;
  if (cell.size() > 40 || !std::regex_match(cell, parts, grouped)) return cell;
  const std::string mark = parts.str(1) + parts.str(2) + parts.str(3);
  std::erase_if(cell, [&](char c) { return mark.find(c) != std::string::npos; });
  return cell;
}

}  // namespace

std::optional<double> fortran_number(std::string_view word) {
  std::string text = lower_case(word);
  std::ranges::replace(text, 'd', 'e');
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

std::optional<TableNumber> read_number(const std::string& cell) {
  if (const std::optional<double> value = fortran_number(cell)) return TableNumber{*value, cell};
  const std::string text = plain(cell);
  if (const std::optional<double> value = fortran_number(text)) return TableNumber{*value, text};
  return std::nullopt;
}

}  // namespace dgwave
