#include "io/table.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"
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
  return parse_number(cell);
}

/// "Pa s/m", "Pa.s/m" and "pa*s/m" are one unit.
std::string bare_unit(const std::string& unit) {
  static const std::regex product("[ .*]|\u00B7|\u22C5");
  return std::regex_replace(lower_case(unit), product, "");
}

class TableReader {
 public:
  TableReader(const Path& file, const std::string& key, const std::vector<Column>& columns)
      : file_(file), key_(key), columns_(columns), text_(read_text(file, key, max_table_bytes)) {}

  bool has_header() { return search(&TableReader::match_header); }

  void read(std::size_t max_rows, const std::function<void(const TableRow&)>& use) {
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
      if (record.line < first_line_ || comment || (rows == 0 && holds_units(record))) continue;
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

  /// Takes the record as the header if it names every column.
  bool match_header(const Record& record) {
    static const std::regex heading(R"(#?\s*([^\[(]*?)\s*(?:[\[(]\s*(.*?)\s*[\])])?)");
    std::vector<std::size_t> positions;
    std::string fault;
    for (const Column& column : columns_) {
      const std::size_t before = positions.size();
      for (std::size_t i = 0; i < record.cells.size(); ++i) {
        const std::string cell = lower_case(record.cells[i].substr(0, 100));
        std::smatch parts;
        if (!std::regex_match(cell, parts, heading) ||
            std::count(column.names.begin(), column.names.end(), parts[1]) == 0)
          continue;
        if (positions.size() > before)
          fault = fmt::format("two columns are '{}'. Remove one", column.names[0]);
        if (!column.unit.empty() && parts[2].matched && bare_unit(parts[2]) != bare_unit(column.unit)) {
          fault = fmt::format("the column '{}' must be in {}. Convert it", record.cells[i], column.unit);
        }
        positions.push_back(i);
      }
      if (positions.size() == before) return false;
    }
    if (!fault.empty()) refuse_line(record.line, fault);
    positions_ = positions;
    width_ = record.cells.size();
    first_line_ = record.line + 1;
    return true;
  }

  bool match_numbers(const Record& record) {
    if (record.cells.size() != columns_.size()) return false;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (!columns_[i].numeric || !either_decimal(plain(record.cells[i]))) return false;
    }
    positions_.resize(width_ = columns_.size());
    std::iota(positions_.begin(), positions_.end(), 0);
    first_line_ = record.line;
    return true;
  }

  bool search(bool (TableReader::*match)(const Record&)) {
    for (const char separator : {';', '\t', ',', '|', ' '}) {
      separator_ = separator;
      RecordReader records(std::string_view(text_).substr(0, header_search_bytes), separator);
      for (Record record; records.next(record);) {
        if (separator == ' ' && record.cells.size() > 1 && record.cells[0] == "#") {
          record.cells.erase(record.cells.begin());
          record.cells[0].insert(0, "#");
        }
        if ((this->*match)(record)) return true;
      }
    }
    return false;
  }

  void find_layout() {
    if (has_header() || (columns_.size() == 2 && search(&TableReader::match_numbers))) return;
    std::vector<std::string> names;
    for (const Column& column : columns_) names.push_back(column.names[0]);
    refuse(key_, "{} has no header row with the columns {}. Add one: `{}`.", file_.string(), join(names),
           join(names, ","));
  }

  /// Such as `s,Pa` below `t,value`.
  [[nodiscard]] bool holds_units(const Record& record) const {
    bool confirmed = false;
    bool doubtful = false;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      std::string cell = positions_[i] < record.cells.size() ? lower_case(record.cells[positions_[i]]) : "";
      std::erase_if(cell, [](char c) { return c == '(' || c == ')' || c == '[' || c == ']'; });
      if (cell.empty() || cell == "-") continue;
      if (!columns_[i].unit.empty() && cell != columns_[i].unit) return false;
      (columns_[i].unit.empty() ? doubtful : confirmed) = true;
    }
    return confirmed || !doubtful;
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
    TableRow row{record.line, {}, {}};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (positions_[i] >= record.cells.size() || record.cells[positions_[i]].empty()) {
        refuse_line(record.line,
                    fmt::format("column {} has no value. Fill it, or remove the row", columns_[i].names[0]));
      }
      const std::string& cell = record.cells[positions_[i]];
      if (columns_[i].numeric) {
        row.numbers.push_back(number(cell, record.line, columns_[i]));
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
  const std::vector<Column>& columns_;
  std::string text_;
  char separator_ = ',';
  std::vector<std::size_t> positions_;  // of the columns asked for
  std::size_t width_ = 0, first_line_ = 0;
  struct Cell {
    std::size_t line;
    std::string text;
  };
  std::optional<Cell> comma_, point_;  // a number with each decimal mark
  bool commas_are_decimal_ = false;
};

}  // namespace

bool has_column(const Path& file, const std::string& key, std::initializer_list<const char*> names) {
  std::vector<Column> columns(1);
  columns[0].names.assign(names.begin(), names.end());
  return TableReader(file, key, columns).has_header();
}

void read_table(const Path& file, const std::string& key, const std::vector<Column>& columns,
                std::size_t max_rows, const std::function<void(const TableRow&)>& use) {
  TableReader(file, key, columns).read(max_rows, use);
}

}  // namespace dgwave
