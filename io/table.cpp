#include "io/table.hpp"

#include <csv.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <regex>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_table_bytes = 100'000'000;
constexpr std::size_t header_search_bytes = 65536;

struct Record {
  std::size_t line = 1;
  std::vector<std::string> cells;
};

/// Calls `use` with each record that is not empty, without its empty last cells.
void for_each_record(std::string_view text, char separator, const std::function<void(const Record&)>& use) {
  struct State {
    bool keep_empty;
    Record open;
    std::vector<Record> closed;
  } state{separator != ' ', {}, {}};
  const auto on_cell = [](void* data, std::size_t size, void* user) {
    auto& to = *static_cast<State*>(user);
    const std::string_view cell = trim({static_cast<char*>(data), size});
    if (to.keep_empty || !cell.empty()) to.open.cells.emplace_back(cell);
  };
  const auto on_record = [](int /*terminator*/, void* user) {
    auto& to = *static_cast<State*>(user);
    while (!to.open.cells.empty() && to.open.cells.back().empty()) to.open.cells.pop_back();
    if (!to.keep_empty && to.open.cells.size() > 1 && to.open.cells[0] == "#") {
      to.open.cells.erase(to.open.cells.begin());
      to.open.cells[0].insert(0, "#");
    }
    if (!to.open.cells.empty()) to.closed.push_back({to.open.line, std::exchange(to.open.cells, {})});
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, &csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, 1 << 16);
  for (bool last = false; !last; ++state.open.line) {
    std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    length = std::min(length + (text.substr(length, 2) == "\r\n" ? 2 : 1), text.size());
    csv_parse(&parser, text.data(), length, on_cell, on_record, &state);
    text.remove_prefix(length);
    last = text.empty();
    if (last) csv_fini(&parser, on_cell, on_record, &state);
    for (const Record& record : std::exchange(state.closed, {})) use(record);
  }
}

std::optional<double> either_decimal(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  return parse_number(cell);
}

class TableReader {
 public:
  TableReader(const Path& file, const std::string& key, const std::vector<Column>& columns)
      : file_(file), key_(key), columns_(columns), text_(read_text(file, key, max_table_bytes)) {}

  bool has_header() { return search(&TableReader::match_header); }

  std::vector<TableRow> read() {
    find_layout();
    std::vector<TableRow> rows;
    for_each_record(text_, separator_, [&](const Record& record) {
      const bool comment =
          (record.cells.size() < width_ || separator_ == ' ') && record.cells[0].starts_with('#');
      if (record.line >= first_line_ && !comment) rows.push_back(convert(record));
    });
    if (rows.empty()) refuse(key_, "{} has no rows below its header.", file_.string());
    if (comma_ && point_) {
      refuse_line(comma_->line,
                  fmt::format("'{}' has a comma, but '{}' on line {} has a point, so one may mark thousands. "
                              "Use one decimal mark and no other",
                              comma_->cells[0], point_->cells[0], point_->line));
    }
    if (comma_ && !commas_are_decimal_ && separator_ != ';') {
      refuse_line(
          comma_->line,
          fmt::format("the comma in '{}' may mark decimals or thousands. Write it with a decimal point, "
                      "or with no mark",
                      comma_->cells[0]));
    }
    return rows;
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
        if (!column.unit.empty() && parts[2].matched && parts[2] != column.unit) {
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
      if (!columns_[i].numeric || !either_decimal(record.cells[i])) return false;
    }
    positions_.resize(width_ = columns_.size());
    std::iota(positions_.begin(), positions_.end(), 0);
    first_line_ = record.line;
    return true;
  }

  bool search(bool (TableReader::*match)(const Record&)) {
    for (const char separator : {';', '\t', ',', '|', ' '}) {
      separator_ = separator;
      for_each_record(std::string_view(text_).substr(0, header_search_bytes), separator,
                      [&](const Record& record) {
                        if (positions_.empty()) (this->*match)(record);
                      });
      if (!positions_.empty()) return true;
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

  double number(const std::string& cell, std::size_t line, const Column& column) {
    const std::optional<double> value = either_decimal(cell);
    if (!value)
      refuse_line(
          line, fmt::format("'{}' in column {} is not a plain number", cell.substr(0, 60), column.names[0]));
    if (cell.find('.') != std::string::npos && !point_) point_ = Record{line, {cell}};
    if (cell.find(',') != std::string::npos && !commas_are_decimal_) {
      static const std::regex thousands("[-+]?[1-9][0-9]{0,2},[0-9]{3}");
      comma_ = Record{line, {cell}};
      commas_are_decimal_ = cell.size() > 8 || !std::regex_match(cell, thousands);
    }
    return *value;
  }

  TableRow convert(const Record& record) {
    if (record.cells.size() > width_) {
      refuse_line(record.line,
                  fmt::format("{} values, but {} columns. With commas between values, decimals need a point",
                              record.cells.size(), width_));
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
      } else {
        row.texts.push_back(cell);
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
  std::optional<Record> comma_, point_;  // a number with each decimal mark
  bool commas_are_decimal_ = false;
};

}  // namespace

bool has_columns(const Path& file, const std::string& key, const std::vector<Column>& columns) {
  return TableReader(file, key, columns).has_header();
}

std::vector<TableRow> read_table(const Path& file, const std::string& key,
                                 const std::vector<Column>& columns) {
  return TableReader(file, key, columns).read();
}

}  // namespace dgwave
