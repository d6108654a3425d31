// A receiver's CSV file: a header, then a row for each time. Its numbers read back to the bit.
#pragma once

#include <span>

#include "core/files.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

Path csv_file_of(const Path& folder, const Receiver& receiver);

std::string csv_header(std::span<const Field> fields);

/// The time comes first.
void append_csv_row(std::string& text, std::span<const double> values);

/// False unless `row` is exactly `values.size()` numbers.
bool parse_csv_row(std::string_view row, std::span<double> values);

}  // namespace dgwave
