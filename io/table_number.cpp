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

std::optional<double> either_decimal(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  // Fortran writes the exponent of a double with a D.
  std::ranges::replace_if(
      cell, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  return parse_number(cell);
}

}  // namespace

std::optional<TableNumber> read_number(const std::string& cell) {
  if (const std::optional<double> value = either_decimal(cell)) return TableNumber{*value, cell};
  const std::string text = plain(cell);
  if (const std::optional<double> value = either_decimal(text)) return TableNumber{*value, text};
  return std::nullopt;
}

}  // namespace dgwave
