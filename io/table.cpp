#include "io/table.hpp"

#include <algorithm>
#include <optional>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "io/table_layout.hpp"
#include "io/table_number.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_table_bytes = 100'000'000;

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

class TableReader {
 public:
  TableReader(std::string text, const Path& file, const std::string& key, const TableForm& form)
      : file_(file), key_(key), form_(form), columns_(form.columns), text_(std::move(text)) {}

  void read(const std::function<void(const TableRow&)>& use) {
    const std::size_t max_rows = form_.max_rows;
    const auto refuse_size = [&] {
      refuse(key_, "{} has too many rows; the limit is {}.", file_.string(), max_rows);
    };
    if (has_more_rows(text_, max_rows + header_search_bytes)) refuse_size();
    layout_ = find_layout(text_, form_, file_, key_);
    constants_.resize(layout_.unused.size());
    std::size_t rows = 0;
    RecordReader records(text_, layout_.separator);
    for (Record record; records.next(record);) {
      if (record.too_long)
        refuse_line(record.line, fmt::format("the row is too long; the limit is {} bytes", max_record_bytes));
      if (layout_.skips(record)) continue;
      if (++rows > max_rows) refuse_size();
      use(convert(record));
    }
    if (rows == 0) refuse(key_, "{} has no rows below its header.", file_.string());
    if (comma_ && !commas_are_decimal_ && layout_.separator != ';') {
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

  void require_constant(const Record& record) {
    for (std::size_t i = 0; i < constants_.size(); ++i) {
      const auto& [position, name] = layout_.unused[i];
      if (position >= record.cells.size()) continue;
      const std::string& cell = record.cells[position];
      if (name.starts_with("unit") && parse_unit(cell).value_or(Unit{}).factor != 1)
        refuse_line(record.line,
                    fmt::format("it is unclear which columns are in '{}'. Put units in the header", cell));
      const auto number = read_number(cell);
      if (!number) continue;
      if (constants_[i].value_or(number->value) != number->value)
        refuse_line(
            record.line,
            fmt::format("the column '{}' varies, but {}. Remove it, or put its values where they belong",
                        name, form_.why_unused));
      constants_[i] = number->value;
    }
  }

  double number(const std::string& written, std::size_t line, const Column& column) {
    const std::optional<TableNumber> found = read_number(written);
    if (!found)
      refuse_line(line, fmt::format("'{}' in column {} is not a plain number", written.substr(0, 60),
                                    column.names[0]));
    const std::string& cell = found->text;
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
    return found->value;
  }

  TableRow convert(const Record& record) {
    if (record.cells.size() > layout_.width) {
      refuse_line(record.line,
                  fmt::format("{} values, but {} columns. With commas between values, decimals need a point",
                              record.cells.size(), layout_.width));
    }
    for (const std::string& cell : record.cells) {
      if (record.spans_lines &&
          static_cast<std::size_t>(std::count(cell.begin(), cell.end(), layout_.separator)) + 1 >=
              layout_.width) {
        refuse_line(record.line, "a quote opened here takes in the rows below it. Close it, or remove it");
      }
    }
    require_constant(record);
    TableRow row{record.line, {}, {}};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (layout_.positions[i] >= record.cells.size() || record.cells[layout_.positions[i]].empty()) {
        if (columns_[i].optional) {
          row.texts.emplace_back();
          continue;
        }
        refuse_line(record.line,
                    fmt::format("column {} has no value. Fill it, or remove the row", columns_[i].names[0]));
      }
      const std::string& cell = record.cells[layout_.positions[i]];
      if (columns_[i].numeric) {
        row.numbers.push_back(layout_.factors[i].value_or(1) * number(cell, record.line, columns_[i]));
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
  TableLayout layout_;
  std::vector<std::optional<double>> constants_;  // the values of its unused columns
  struct Cell {
    std::size_t line;
    std::string text;
  };
  std::optional<Cell> comma_, point_;  // a number with each decimal mark
  bool commas_are_decimal_ = false;
};

}  // namespace

std::string read_table_text(const Path& file, const std::string& key) {
  return read_text(file, key, max_table_bytes);
}

void read_table(std::string text, const Path& file, const std::string& key, const TableForm& form,
                const std::function<void(const TableRow&)>& use) {
  TableReader(std::move(text), file, key, form).read(use);
}

}  // namespace dgwave
