#include "io/seismic/stations_file.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/records.hpp"
#include "io/seismic/lines.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_stations_bytes = 100'000'000;

/// Blanks part the cells, unless the file was saved from a spreadsheet.
std::vector<std::string> cells_of_station(std::string_view line) {
  std::string text(line.substr(0, std::min(line.find('#'), max_record_bytes)));
  std::ranges::replace(text, '\t', ' ');
  Record record;
  for (const char separator : {';', ' ', ','}) {
    if (RecordReader(text, separator).next(record) && record.cells.size() > 1 &&
        !record.cells[0].ends_with(','))
      break;
  }
  return record.cells;
}

long count_numbers(const std::vector<std::string>& cells) {
  return std::ranges::count_if(cells,
                               [](const std::string& cell) { return fortran_number(cell).has_value(); });
}

/// Passes over a title and a header.
bool find_first_station(LineReader& lines) {
  while (lines.next()) {
    if (count_numbers(cells_of_station(lines.line())) >= 2) return true;
  }
  return false;
}

}  // namespace

bool is_stations_file(const Path& file, const std::string& key) {
  LineReader lines(file, key, max_stations_bytes);
  if (!find_first_station(lines)) return false;
  const std::vector<std::string> cells = cells_of_station(lines.line());
  const bool is_named = file.filename().string().starts_with("STATIONS");
  return is_named ? cells.size() >= 6 || (cells.size() >= 4 && !fortran_number(cells[1]))
                  : cells.size() >= 6 && !fortran_number(cells[1]) && fortran_number(cells[2]);
}

void read_stations_file(const Path& file, const std::string& key,
                        const std::function<void(const Station&)>& use) {
  LineReader lines(file, key, max_stations_bytes);
  for (bool more = find_first_station(lines); more; more = lines.next()) {
    const std::vector<std::string> cells = cells_of_station(lines.line());
    if (cells.empty()) continue;
    if (cells.size() < 6 ||
        (cells.size() > 6 && std::ranges::count(lines.line(), ',') > 5 && fortran_number(cells[6])) ||
        !is_utf8(cells[0] + cells[1]))
      lines.refuse_line(
          fmt::format("a line of STATIONS has 6 entries in plain text: station, network, latitude, "
                      "longitude, elevation and burial. This has {}",
                      cells.size()));
    const auto number = [&](int place) {
      const std::optional<double> value = fortran_number(cells[place]);
      if (!value) lines.refuse_line(fmt::format("'{}' is not a number", cells[place].substr(0, 40)));
      return value.value();
    };
    std::ignore = number(4);
    use({lines.number(), cells[1] + "." + cells[0], number(2), number(3), number(5)});
  }
}

}  // namespace dgwave
