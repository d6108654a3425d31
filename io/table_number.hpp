// A number as spreadsheets and programs write it in a table.
#pragma once

#include <optional>
#include <string>

namespace dgwave {

/// Finite, and perhaps with Fortran's D for the exponent or with a decimal comma.
std::optional<double> fortran_number(std::string_view word);

struct TableNumber {
  double value;
  std::string text;  // without marks for thousands, so that a comma or point in it marks decimals
};

std::optional<TableNumber> read_number(const std::string& cell);

}  // namespace dgwave
