#include "io/table_layout.hpp"

#include <algorithm>
#include <regex>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "io/table_number.hpp"

namespace dgwave {
namespace {

struct Heading {
  std::string name;  // in lower case
  std::string unit;  // as written; empty if there is none
  /// Whether brackets or a slash set the unit off. A last word may as well be part of the name.
  bool is_marked = false;
};

/// Takes `t (ms)`, `t [ms]`, `t/ms`, `t_ms`, `t ms` and `t in ms`, after an optional #.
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

bool is_number(const std::string& cell) { return read_number(cell).has_value(); }

/// Between blanks, a bracketed unit belongs to the heading before it, and a leading # to the one after.
void join_headings(std::vector<std::string>& cells) {
  for (std::size_t i = 1; i < cells.size();) {
    const std::string& last = cells[i - 1];
    const bool open =
        last.find_first_of("([") != std::string::npos && !last.ends_with(')') && !last.ends_with(']');
    const bool opens = (cells[i].starts_with('(') || cells[i].starts_with('[')) &&
                       last.find_first_of("([") == std::string::npos;
    if (last != "#" && !open && !opens) {
      ++i;
      continue;
    }
    cells[i - 1] += ' ' + cells[i];
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// What a column's numbers are multiplied by if they are in that unit; nothing if they cannot be.
std::optional<double> factor_for(const Column& column, const std::string& unit) {
  const std::optional<Unit> given = parse_unit(unit), wanted = parse_unit(column.unit);
  if (!given || (!column.unit.empty() && !given->measures_as(wanted.value()))) return std::nullopt;
  return given->factor / wanted.value().factor;
}

/// A last word is a unit only if it fits. Where any unit would, the A of "Channel A" is none.
bool has_unit(const Column& column, const Heading& heading) {
  const bool wordlike =
      column.unit.empty() && (heading.unit.size() < 2 || heading.unit == "in" || heading.unit == "min");
  return heading.is_marked || (column.numeric && !wordlike && factor_for(column, heading.unit));
}

bool is_headed(const Column& column, const Heading& heading) {
  return std::ranges::count(column.names, heading.name) > 0 &&
         (heading.unit.empty() || has_unit(column, heading));
}

bool matches(const Heading& heading, const std::regex& pattern) {
  return std::regex_match(heading.name, pattern);
}

/// Whether it heads the names of the rows.
bool is_name(const Heading& heading) {
  static const std::regex pattern(
      "(station|site|receiver|mic|microphone|sensor|label|id)([ _]?(name|id|code))?");
  return matches(heading, pattern);
}

/// Whether it heads what only tells the rows apart. Data frames leave their index without a heading.
bool is_label(const Heading& heading) {
  static const std::regex pattern(
      "|i|n|row|seat|channel|sample|step|group|network|notes?|comments?|remarks?|unnamed: 0|"
      "(.*[ _])?(id|idx|index|(no|nr|num)\\.?|number|#)");
  return is_name(heading) || matches(heading, pattern);
}

/// Whether it heads coordinates that are not along the mesh's axes.
bool is_other_coordinate(const Heading& heading) {
  static const std::regex pattern("(lat|lon|azim|angle|theta|phi|radi).*|r|.*depth.*");
  return matches(heading, pattern);
}

class LayoutSearch {
 public:
  LayoutSearch(std::string_view text, const TableForm& form, Path file, std::string key)
      : start_(text.substr(0, header_search_bytes)),
        form_(form),
        columns_(form.columns),
        file_(std::move(file)),
        key_(std::move(key)) {
    found_.factors.resize(columns_.size());
  }

  bool has_header() { return search(&LayoutSearch::match_header); }

  TableLayout find() {
    find_columns();
    RecordReader records(start_, found_.separator);
    for (Record record; records.next(record) && !record.cells.empty();) {
      if (found_.skips(record)) continue;
      if (!take_units(record)) break;
      found_.first_line = record.line + 1;
    }
    if (!header_.empty() && std::ranges::none_of(found_.factors, &std::optional<double>::has_value)) {
      for (const Record& title : above_) refuse_loose_unit(title);
    }
    return found_;
  }

 private:
  void find_columns() {
    if (has_header()) return take_header();
    if (form_.may_be_bare && search(&LayoutSearch::match_numbers)) {
      if (!found_.unused.empty() && found_.positions.back() == absent) refuse_numbered_rows();
      return take_foreign_headings();
    }
    const auto names = transformed(columns_, [](const Column& column) { return column.names[0]; });
    refuse(key_, "{} has no header row with the columns {}. Add one: `{}`.", file_.string(), join(names),
           join(names, ","));
  }

  /// Takes a row such as `ms,Pa` below `t,value`, if the record is one.
  bool take_units(const Record& record) {
    std::vector<std::string> units(columns_.size());
    bool known = false, unknown = false;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (found_.positions[i] >= record.cells.size() || !columns_[i].numeric) continue;
      const std::string& cell = record.cells[found_.positions[i]];
      if (is_number(cell)) return false;
      units[i] = cell.starts_with('(') || cell.starts_with('[') ? read_heading(cell).unit
                 : cell == "-"                                  ? ""
                                                                : cell;
      if (!units[i].empty()) (parse_unit(units[i]) ? known : unknown) = true;
    }
    if (unknown && !known) return false;
    for (std::size_t i = 0; i < columns_.size(); ++i) take_unit(i, units[i], record.line);
    return true;
  }

  [[noreturn]] void refuse_line(std::size_t line, const std::string& message) const {
    refuse(key_, "{}:{}: {}.", file_.string(), line, message);
  }

  [[nodiscard]] std::vector<Heading> headings_of(Record record) const {
    if (found_.separator == ' ') join_headings(record.cells);
    return transformed(record.cells, [&](const std::string& cell) { return read_heading(cell); });
  }

  void take_unit(std::size_t column, const std::string& unit, std::size_t line) {
    if (unit.empty() || !columns_[column].numeric) return;
    const std::optional<double> factor = factor_for(columns_[column], unit);
    if (!factor) {
      refuse_line(
          line,
          fmt::format(
              "the column '{}' is in '{}', which cannot be converted to {}. Convert it, or remove the unit",
              columns_[column].names[0], unit,
              columns_[column].unit.empty() ? "SI units" : columns_[column].unit));
    }
    if (found_.factors[column].value_or(*factor) != *factor)
      refuse_line(line, fmt::format("the column '{}' has two units. Remove one", columns_[column].names[0]));
    found_.factors[column] = factor;
  }

  /// Takes the record as the header if it names every column that is needed.
  bool match_header(const Record& record) {
    const std::vector<Heading> headings = headings_of(record);
    std::vector<std::size_t> positions;
    for (const Column& column : columns_) {
      const auto found =
          std::ranges::find_if(headings, [&](const Heading& each) { return is_headed(column, each); });
      if (found == headings.end() && !column.optional) {
        above_.push_back(record);
        return false;
      }
      positions.push_back(found == headings.end() ? absent : found - headings.begin());
    }
    found_.positions = positions;
    header_ = headings;
    found_.width = headings.size();
    found_.first_line = record.line + 1;
    return true;
  }

  void take_header() {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (std::ranges::count_if(header_, [&](const Heading& each) { return is_headed(columns_[i], each); }) >
          1)
        refuse_line(found_.first_line - 1,
                    fmt::format("two columns are '{}'. Remove one", columns_[i].names[0]));
      if (found_.positions[i] != absent)
        take_unit(i, header_[found_.positions[i]].unit, found_.first_line - 1);
    }
    for (std::size_t i = 0; i < header_.size(); ++i) {
      if (std::ranges::count(found_.positions, i) > 0) continue;
      if (is_name(header_[i]) && found_.positions.back() == absent) found_.positions.back() = i;
      if (!is_label(header_[i]) && std::ranges::count(form_.derived, header_[i].name) == 0)
        found_.unused.push_back({i, header_[i].name});
    }
  }

  /// With a column to spare, 1, 2, 3 may be the rows' numbers or their first coordinates.
  void refuse_numbered_rows() const {
    RecordReader records(start_, found_.separator);
    int rows = 0, first = 0;
    for (Record record; rows < 20 && records.next(record) && !record.cells.empty();) {
      if (found_.skips(record)) continue;
      if (rows == 0) first = record.cells[0] == "0" ? 0 : 1;
      if (record.cells[0] != std::to_string(first + rows++)) return;
    }
    refuse_line(found_.first_line, "it is unclear whether the first column numbers the rows. Add a header");
  }

  bool match_numbers(const Record& record) {
    const auto numbers = static_cast<std::size_t>(std::ranges::count(columns_, true, &Column::numeric));
    const std::size_t texts =
        numbers < columns_.size() && !record.cells[0].starts_with('#') && !is_number(record.cells[0]) ? 1 : 0;
    const std::size_t spare = record.cells.size() == texts + numbers + 1 && columns_.back().optional ? 1 : 0;
    if (record.cells.size() != texts + numbers + spare ||
        !std::all_of(record.cells.begin() + texts, record.cells.end(), is_number)) {
      above_.push_back(record);
      return false;
    }
    found_.positions.clear();
    for (std::size_t next = texts; const Column& column : columns_)
      found_.positions.push_back(column.numeric ? next++ : texts > 0 ? 0 : absent);
    if (spare > 0) found_.unused.push_back({texts + numbers, std::to_string(texts + numbers + 1)});
    found_.width = record.cells.size();
    found_.first_line = record.line;
    return true;
  }

  /// The lines above bare numbers may hold headings in other words, or units.
  void take_foreign_headings() {
    for (const Record& record : above_) {
      const std::vector<Heading> headings = headings_of(record);
      if (headings.size() != found_.width || &record + 2 < above_.data() + above_.size()) {
        refuse_loose_unit(record);
        continue;
      }
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const auto found =
            std::ranges::find_if(headings, [&](const Heading& each) { return is_headed(columns_[i], each); });
        if (found == headings.end() || !columns_[i].numeric) continue;
        const auto place = static_cast<std::size_t>(found - headings.begin());
        std::ranges::replace(found_.positions, place, found_.positions[i]);
        found_.positions[i] = place;
      }
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (found_.positions[i] == absent) continue;
        const Heading& heading = headings[found_.positions[i]];
        if (columns_[i].unit == "m" && !heading.name.empty() &&
            (is_label(heading) || is_other_coordinate(heading)))
          refuse_line(
              record.line,
              fmt::format("'{}' cannot stand for the coordinate {}. Give that in metres, and head it so",
                          heading.name, columns_[i].names[0]));
        const bool alone =
            heading.unit.empty() && !columns_[i].unit.empty() && factor_for(columns_[i], heading.name);
        if (alone || has_unit(columns_[i], heading))
          take_unit(i, alone ? heading.name : heading.unit, record.line);
      }
      if (!found_.factors[0]) refuse_loose_unit(record, found_.positions[0]);
    }
  }

  /// A title such as "times in ms" gives a unit to no column in particular.
  void refuse_loose_unit(const Record& record, std::size_t cell = absent) const {
    static const std::regex mention(R"((?:[\[(]|\bin\s|\bunits?\s*[:=]?)\s*([^\s\[\](),;]+))",
                                    std::regex::icase);
    const std::string text =
        (cell == absent || found_.separator == ' ' ? join(record.cells, " ") : record.cells[cell])
            .substr(0, 1000);
    for (std::sregex_iterator found(text.begin(), text.end(), mention); found != std::sregex_iterator();
         ++found) {
      if (factor_for(columns_[0], found->str(1)).value_or(1) == 1) continue;
      refuse_line(
          record.line,
          fmt::format("it is unclear which column is in '{}'. Put units in the header, as in `{} ({})`",
                      found->str(1), columns_[0].names[0], found->str(1)));
    }
  }

  bool search(bool (LayoutSearch::*match)(const Record&)) {
    for (const char separator : {';', '\t', ',', '|', ' '}) {
      found_.separator = separator;
      above_.clear();
      RecordReader records(start_, separator);
      for (Record record; records.next(record) && !record.cells.empty();) {
        if ((this->*match)(record)) return true;
      }
    }
    return false;
  }

  static constexpr std::size_t absent = TableLayout::absent;
  std::string_view start_;
  const TableForm& form_;
  const std::vector<Column>& columns_;
  Path file_;
  std::string key_;
  TableLayout found_;
  std::vector<Heading> header_;
  std::vector<Record> above_;  // the lines above the header, or above the first row of bare numbers
};

}  // namespace

bool has_column(std::string_view text, const Column& column) {
  return LayoutSearch(text, {{column}, 0}, {}, {}).has_header();
}

TableLayout find_layout(std::string_view text, const TableForm& form, const Path& file,
                        const std::string& key) {
  return LayoutSearch(text, form, file, key).find();
}

}  // namespace dgwave
