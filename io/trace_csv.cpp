#include "io/trace_csv.hpp"

#include <fmt/ranges.h>

#include <charconv>

namespace dgwave {

Path csv_file_of(const Path& folder, const Receiver& receiver) { return folder / (receiver.name + ".csv"); }

std::string csv_header(std::span<const Field> fields) {
  std::string header = "t";
  for (const Field& field : fields) header += "," + field.name;
  return header + '\n';
}

void append_csv_row(std::string& text, std::span<const double> values) {
  fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(values, ","));
}

bool parse_csv_row(std::string_view row, std::span<double> values) {
  const char* at = row.data();
  const char* end = at + row.size();
  for (double& value : values) {
    if (&value != values.data() && (at == end || *at++ != ',')) return false;
    const auto [next, error] = std::from_chars(at, end, value);
    if (error != std::errc()) return false;
    at = next;
  }
  return at == end;
}

}  // namespace dgwave
