// Where a table's columns lie, and in which units, from the lines above its rows.
#pragma once

#include <optional>

#include "io/records.hpp"
#include "io/table.hpp"

namespace dgwave {

/// The header must lie this near to the start.
constexpr std::size_t header_search_bytes = 65536;

struct TableLayout {
  static constexpr std::size_t absent = SIZE_MAX;

  char separator = ',';
  std::size_t width = 0, first_line = 0;
  std::vector<std::size_t> positions;          // of the form's columns
  std::vector<std::optional<double>> factors;  // of their units, where the table gives one

  struct Unused {
    std::size_t position;
    std::string name;
  };
  std::vector<Unused> unused;  // whose numbers must not vary

  /// Whether it lies above the rows, or is a comment.
  [[nodiscard]] bool skips(const Record& record) const {
    return record.line < first_line ||
           ((record.cells.size() < width || separator == ' ') && record.cells[0].starts_with('#'));
  }
};

/// Refuses, under `key`, a table whose columns or units are missing or ambiguous.
TableLayout find_layout(std::string_view text, const TableForm& form, const Path& file,
                        const std::string& key);

}  // namespace dgwave
