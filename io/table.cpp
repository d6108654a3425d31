#include "io/table.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "io/heading.hpp"
#include "io/records.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_table_bytes = 100'000'000;
constexpr std::size_t header_search_bytes = 65536;

/// Whether more than `limit` lines hold a digit before any `#`. It is many times faster than reading them.
bool has_more_rows(std::string_view text, std::size_t limit) {
  std::size_t rows = 0;
  bool judged = false;
  for (const char c : text) {
    if (c == '\n' || c == '\r') {
      judged = false;
    } else if (!judged && (c == '#' || (c >= '0' && c <= '9'))) {
      judged = true;
      if (c != '#' && ++rows > limit) return true;
    }
  }
  return false;
}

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

bool is_number(const std::string& cell) { return either_decimal(cell) || either_decimal(plain(cell)); }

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

class TableReader {
 public:
  TableReader(const Path& file, const std::string& key, const TableForm& form)
      : file_(file),
        key_(key),
        form_(form),
        columns_(form.columns),
        text_(read_text(file, key, max_table_bytes)) {}

  bool has_header() { return search(&TableReader::match_header); }

  void read(const std::function<void(const TableRow&)>& use) {
    const std::size_t max_rows = form_.max_rows;
    const auto refuse_size = [&] {
      refuse(key_, "{} has too many rows; the limit is {}.", file_.string(), max_rows);
    };
    if (has_more_rows(text_, max_rows + header_search_bytes)) refuse_size();
    find_layout();
    std::size_t rows = 0;
    RecordReader records(text_, separator_);
    for (Record record; records.next(record);) {
      if (record.too_long)
        refuse_line(record.line, fmt::format("the row is too long; the limit is {} bytes", max_record_bytes));
      const bool comment =
          (record.cells.size() < width_ || separator_ == ' ') && record.cells[0].starts_with('#');
      if (record.line < first_line_ || comment || (rows == 0 && take_units(record))) continue;
      if (++rows > max_rows) refuse_size();
      use(convert(record));
    }
    if (rows == 0) refuse(key_, "{} has no rows below its header.", file_.string());
    if (comma_ && !commas_are_decimal_ && separator_ != ';') {
      refuse_line(
          comma_->line,
          fmt::format("the comma in '{}' may mark decimals or thousands. Write it with a decimal point, "
                      "or with no mark",
                      comma_->text));
    }
  }

 private:
  [[noreturn]] void refuse_line(std::size_t line, const std::string& message) const {
    refuse(key_, "{}:{}: {}.", file_.string(), line, message);
  }

  [[nodiscard]] std::vector<Heading> headings_of(Record record) const {
    if (separator_ == ' ') join_headings(record.cells);
    std::vector<Heading> headings;
    headings.reserve(record.cells.size());
    for (const std::string& cell : record.cells) headings.push_back(read_heading(cell));
    return headings;
  }

  /// What a column's numbers are multiplied by if they are in that unit; nothing if they cannot be.
  [[nodiscard]] static std::optional<double> factor_for(const Column& column, const std::string& unit) {
    const std::optional<Unit> given = parse_unit(unit), wanted = parse_unit(column.unit);
    if (!given || (!column.unit.empty() && !given->measures_as(wanted.value()))) return std::nullopt;
    return given->factor / wanted.value().factor;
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
    if (factors_[column].value_or(*factor) != *factor)
      refuse_line(line, fmt::format("the column '{}' has two units. Remove one", columns_[column].names[0]));
    factors_[column] = factor;
  }

  /// A last word is a unit only if it fits. Where any unit would, the A of "Channel A" is none.
  static bool has_unit(const Column& column, const Heading& heading) {
    const bool wordlike =
        column.unit.empty() && (heading.unit.size() < 2 || heading.unit == "in" || heading.unit == "min");
    return heading.is_marked || (column.numeric && !wordlike && factor_for(column, heading.unit));
  }

  static bool is_headed(const Column& column, const Heading& heading) {
    return std::ranges::count(column.names, heading.name) > 0 &&
           (heading.unit.empty() || has_unit(column, heading));
  }

  /// Takes the record as the header if it names every column that is needed.
  bool match_header(const Record& record) {
    const std::vector<Heading> headings = headings_of(record);
    std::vector<std::size_t> positions;
    for (const Column& column : columns_) {
      const auto found =
          std::ranges::find_if(headings, [&](const Heading& each) { return is_headed(column, each); });
      if (found == headings.end() && !column.optional) return false;
      positions.push_back(found == headings.end() ? absent : found - headings.begin());
    }
    positions_ = positions;
    header_ = headings;
    width_ = headings.size();
    first_line_ = record.line + 1;
    return true;
  }

  void take_header() {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (std::ranges::count_if(header_, [&](const Heading& each) { return is_headed(columns_[i], each); }) >
          1)
        refuse_line(first_line_ - 1, fmt::format("two columns are '{}'. Remove one", columns_[i].names[0]));
      if (positions_[i] != absent) take_unit(i, header_[positions_[i]].unit, first_line_ - 1);
    }
    for (std::size_t i = 0; i < header_.size(); ++i) {
      if (std::ranges::count(form_.unusable, header_[i].name) > 0) unusable_.push_back({i, header_[i].name});
    }
  }

  bool match_numbers(const Record& record) {
    const auto numbers = static_cast<std::size_t>(std::ranges::count(columns_, true, &Column::numeric));
    const std::size_t texts =
        numbers < columns_.size() && !record.cells[0].starts_with('#') && !is_number(record.cells[0]) ? 1 : 0;
    const std::size_t spare = record.cells.size() == texts + numbers + 1 && !form_.unusable.empty() ? 1 : 0;
    if (record.cells.size() != texts + numbers + spare ||
        !std::all_of(record.cells.begin() + texts, record.cells.end(), is_number)) {
      above_.push_back(record);
      return false;
    }
    positions_.clear();
    for (std::size_t next = texts; const Column& column : columns_)
      positions_.push_back(column.numeric ? next++ : texts > 0 ? 0 : absent);
    if (spare > 0) unusable_.push_back({texts + numbers, std::to_string(texts + numbers + 1)});
    width_ = record.cells.size();
    first_line_ = record.line;
    return true;
  }

  /// The lines above bare numbers may hold headings in other words, or units.
  void take_foreign_headings() {
    for (const Record& record : above_) {
      const std::vector<Heading> headings = headings_of(record);
      if (headings.size() != width_ || &record + 2 < above_.data() + above_.size()) {
        refuse_loose_unit(record);
        continue;
      }
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const auto found =
            std::ranges::find_if(headings, [&](const Heading& each) { return is_headed(columns_[i], each); });
        if (found == headings.end() || !columns_[i].numeric) continue;
        const auto place = static_cast<std::size_t>(found - headings.begin());
        std::ranges::replace(positions_, place, positions_[i]);
        positions_[i] = place;
      }
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (positions_[i] == absent) continue;
        const Heading& heading = headings[positions_[i]];
        const bool alone =
            heading.unit.empty() && !columns_[i].unit.empty() && factor_for(columns_[i], heading.name);
        if (alone || has_unit(columns_[i], heading))
          take_unit(i, alone ? heading.name : heading.unit, record.line);
      }
    }
  }

  /// A title such as "times in ms" gives a unit to no column in particular.
  void refuse_loose_unit(const Record& record) const {
    static const std::regex mention(R"((?:[\[(]|\bin\s|\bunits?\s*[:=]?)\s*([^\s\[\](),;]+))",
                                    std::regex::icase);
    const std::string text = join(record.cells, " ").substr(0, 1000);
    for (std::sregex_iterator found(text.begin(), text.end(), mention); found != std::sregex_iterator();
         ++found) {
      if (factor_for(columns_[0], found->str(1)).value_or(1) == 1) continue;
      refuse_line(
          record.line,
          fmt::format("it is unclear which column is in '{}'. Add a header, with `{} ({})` if it is that one",
                      found->str(1), columns_[0].names[0], found->str(1)));
    }
  }

  bool search(bool (TableReader::*match)(const Record&)) {
    for (const char separator : {';', '\t', ',', '|', ' '}) {
      separator_ = separator;
      above_.clear();
      RecordReader records(std::string_view(text_).substr(0, header_search_bytes), separator);
      for (Record record; records.next(record) && !record.cells.empty();) {
        if ((this->*match)(record)) return true;
      }
    }
    return false;
  }

  void find_layout() {
    if (has_header()) return take_header();
    if (form_.may_be_bare && search(&TableReader::match_numbers)) return take_foreign_headings();
    std::vector<std::string> names;
    for (const Column& column : columns_) names.push_back(column.names[0]);
    refuse(key_, "{} has no header row with the columns {}. Add one: `{}`.", file_.string(), join(names),
           join(names, ","));
  }

  /// Takes a row such as `ms,Pa` below `t,value`, if the record is one.
  bool take_units(const Record& record) {
    std::vector<std::string> units(columns_.size());
    bool known = false, unknown = false;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (positions_[i] >= record.cells.size() || !columns_[i].numeric) continue;
      const std::string& cell = record.cells[positions_[i]];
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

  void require_constant(const Record& record) {
    for (Unusable& column : unusable_) {
      const double value = column.position < record.cells.size()
                               ? either_decimal(plain(record.cells[column.position])).value_or(0)
                               : 0;
      if (column.value.value_or(value) != value)
        refuse_line(
            record.line,
            fmt::format("the column '{}' varies, but {}. Remove it, or put its values where they belong",
                        column.name, form_.why_unusable));
      column.value = value;
    }
  }

  double number(std::string cell, std::size_t line, const Column& column) {
    std::optional<double> value = either_decimal(cell);
    if (!value) value = either_decimal(cell = plain(cell));
    if (!value)
      refuse_line(
          line, fmt::format("'{}' in column {} is not a plain number", cell.substr(0, 60), column.names[0]));
    if (cell.find('.') != std::string::npos && !point_) point_ = Cell{line, cell};
    if (cell.find(',') != std::string::npos && !commas_are_decimal_) {
      static const std::regex thousands("[-+]?[1-9][0-9]{0,2},[0-9]{3}");
      comma_ = Cell{line, cell};
      commas_are_decimal_ = cell.size() > 8 || !std::regex_match(cell, thousands);
    }
    if (comma_ && point_) {
      refuse_line(comma_->line,
                  fmt::format("'{}' has a comma, but '{}' on line {} has a point, so one may mark thousands. "
                              "Use one decimal mark and no other",
                              comma_->text, point_->text, point_->line));
    }
    return *value;
  }

  TableRow convert(const Record& record) {
    if (record.cells.size() > width_) {
      refuse_line(record.line,
                  fmt::format("{} values, but {} columns. With commas between values, decimals need a point",
                              record.cells.size(), width_));
    }
    for (const std::string& cell : record.cells) {
      if (record.spans_lines &&
          static_cast<std::size_t>(std::count(cell.begin(), cell.end(), separator_)) + 1 >= width_) {
        refuse_line(record.line, "a quote opened here takes in the rows below it. Close it, or remove it");
      }
    }
    require_constant(record);
    TableRow row{record.line, {}, {}};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (positions_[i] >= record.cells.size() || record.cells[positions_[i]].empty()) {
        if (columns_[i].optional) {
          row.texts.emplace_back();
          continue;
        }
        refuse_line(record.line,
                    fmt::format("column {} has no value. Fill it, or remove the row", columns_[i].names[0]));
      }
      const std::string& cell = record.cells[positions_[i]];
      if (columns_[i].numeric) {
        row.numbers.push_back(factors_[i].value_or(1) * number(cell, record.line, columns_[i]));
      } else if (is_utf8(cell)) {
        row.texts.push_back(cell);
      } else {
        refuse_line(record.line,
                    "the text here is not UTF-8. Save the file in that encoding, as `CSV UTF-8`");
      }
    }
    return row;
  }

  const Path& file_;
  const std::string& key_;
  const TableForm& form_;
  const std::vector<Column>& columns_;
  std::string text_;
  char separator_ = ',';
  std::vector<std::size_t> positions_;  // of the columns asked for
  static constexpr std::size_t absent = SIZE_MAX;
  std::vector<std::optional<double>> factors_ = std::vector<std::optional<double>>(columns_.size());
  std::size_t width_ = 0, first_line_ = 0;
  std::vector<Heading> header_;
  std::vector<Record> above_;  // the first row of bare numbers

  struct Unusable {
    std::size_t position;
    std::string name;
    std::optional<double> value{};
  };
  std::vector<Unusable> unusable_;
  struct Cell {
    std::size_t line;
    std::string text;
  };
  std::optional<Cell> comma_, point_;  // a number with each decimal mark
  bool commas_are_decimal_ = false;
};

}  // namespace

bool has_column(const Path& file, const std::string& key, std::initializer_list<const char*> names) {
  const TableForm form{{Column{std::vector<std::string>(names.begin(), names.end())}}, 0};
  return TableReader(file, key, form).has_header();
}

void read_table(const Path& file, const std::string& key, const TableForm& form,
                const std::function<void(const TableRow&)>& use) {
  TableReader(file, key, form).read(use);
}

}  // namespace dgwave
