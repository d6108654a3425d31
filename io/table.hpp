// The one reader of users' tables, as editors and spreadsheets save them: commas, semicolons, tabs or blanks;
// decimal commas; any letter case and column order; titles, comments and empty rows.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

struct Column {
  std::vector<std::string> names;  // in lower case; the first is the documented one
  bool numeric = true;
  /// That its numbers are converted to. If this is empty, they are converted to SI from any unit.
  std::string unit{};
  /// The last column may be a text that is missing or blank, and then empty.
  bool optional = false;
};

/// Of a table as a whole.
struct TableForm {
  std::vector<Column> columns;
  std::size_t max_rows;
  /// Without a header, a row may hold just the numeric columns in their order, perhaps after an optional
  /// text.
  bool may_be_bare = false;
  /// A clause that says why a further column of numbers must not vary.
  std::string why_unused = "dgwave has no use for it";
  /// Further columns that follow from the others, and so may.
  std::vector<std::string> derived{};
};

struct TableRow {
  std::size_t line;
  std::vector<std::string> texts;  // of the text columns, in the order asked for
  std::vector<double> numbers;     // of the numeric ones, likewise
};

/// Refuses, under `key`, a file that is too large.
std::string read_table_text(const Path& file, const std::string& key);
/// Whether it has a header with one of the column's names.
bool has_column(std::string_view text, const Column& column);

/// Further columns of text or labels are passed over. Refuses, under `key`, what is wrong or ambiguous, with
/// its line.
void read_table(std::string text, const Path& file, const std::string& key, const TableForm& form,
                const std::function<void(const TableRow&)>& use);

}  // namespace dgwave
