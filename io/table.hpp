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
  std::string unit{};  // that a header may give in brackets; empty takes any
};

struct TableRow {
  std::size_t line;
  std::vector<std::string> texts;  // of the text columns, in the order asked for
  std::vector<double> numbers;     // of the numeric ones, likewise
};

/// Whether the file has a header with one of these names.
bool has_column(const Path& file, const std::string& key, std::initializer_list<const char*> names);

/// Other columns are ignored. A table of just two numeric columns needs no header.
/// Refuses, under `key`, what is wrong or ambiguous, with its line.
void read_table(const Path& file, const std::string& key, const std::vector<Column>& columns,
                std::size_t max_rows, const std::function<void(const TableRow&)>& use);

}  // namespace dgwave
