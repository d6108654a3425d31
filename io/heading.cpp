#include "io/heading.hpp"

#include <regex>

#include "core/text.hpp"
#include "core/units.hpp"

namespace dgwave {

Heading read_heading(const std::string& cell) {
  static const std::regex bracketed(R"(([^\[(]*?)[\s_]*[\[(]\s*(.*?)\s*[\])]([^\[\]()]*))");
  static const std::regex parted(R"((.+?)(\s*/\s*|[\s_]+in[\s_]+|[\s_,-]+)(.+))", std::regex::icase);
  std::string text(trim(std::string_view(cell).substr(cell.starts_with('#') ? 1 : 0, 100)));
  std::smatch parts;
  if (std::regex_match(text, parts, bracketed) && (parts.length(3) == 0 || parse_unit(parts.str(2))))
    return {lower_case(parts.str(1)), parts[2], true};
  for (std::string name; std::regex_match(text, parts, parted); text = parts.str(3)) {
    name += parts.str(1);
    const bool slashed = parts.str(2).find('/') != std::string::npos;
    if (slashed || parse_unit(parts.str(3))) return {lower_case(name), parts[3], slashed};
    name += parts.str(2);
    if (const std::string rest = parts[3]; !std::regex_match(rest, parted))
      return {lower_case(name + rest), ""};
  }
  return {lower_case(text), ""};
}

}  // namespace dgwave
