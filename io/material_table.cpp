#include "io/material_table.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/records.hpp"
#include "io/table.hpp"
#include "io/table_number.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_materials = 10'000, most_lines_above = 100;

using Sheet = std::vector<Record>;

/// That of an octave or a third of one.
bool is_standard_band(std::string_view text) {
  const double centre = band_centre(text), thirds = 10 * std::log10(centre);
  return centre >= 15 && std::abs(thirds - std::round(thirds)) < 0.15;
}

std::optional<double> coefficient_in(const std::string& cell) {
  const bool percent = cell.ends_with('%');
  const auto number = read_number(std::string(trim(cell.substr(0, cell.size() - (percent ? 1 : 0)))));
  return number ? std::optional(number->value / (percent ? 100 : 1)) : std::nullopt;
}

/// The cells of a header that hold its bands: two or more in a run, which start by an octave at most, and
/// rise or start again. Empty for other rows.
std::vector<std::size_t> band_cells(const Record& record) {
  std::vector<std::size_t> cells;
  for (std::size_t i = 0; i < record.cells.size(); ++i) {
    if (!is_standard_band(record.cells[i])) continue;
    const double centre = band_centre(record.cells[i]);
    if (cells.size() > 1 && centre == band_centre(record.cells[cells.front()]) && cells.front() > 0) {
      cells.push_back(i);  // for add_band to refuse
      break;
    }
    const double ratio = cells.empty() ? 2 : centre / band_centre(record.cells[cells.back()]);
    const bool may_skip = cells.size() > 1 && cells.front() > 0;
    if (ratio < 1.2 || (ratio > 2.1 && !may_skip) || (!cells.empty() && cells.back() + 1 != i)) return {};
    cells.push_back(i);
  }
  // `500,1.000` is a band with its coefficient.
  const bool is_pair =
      cells.size() == 2 && cells.front() == 0 && coefficient_in(record.cells[1]).value_or(HUGE_VAL) <= 1.5;
  return cells.size() < 2 || is_pair ? std::vector<std::size_t>() : cells;
}

Sheet sheet_of(std::string_view text, char separator, const Path& file, const std::string& key) {
  Sheet sheet;
  RecordReader reader(text, separator);
  for (Record record; sheet.size() <= max_materials + most_lines_above && reader.next(record);) {
    if (record.too_long)
      refuse(key, "{}:{}: the row is too long; the limit is {} bytes.", file.string(), record.line,
             max_record_bytes);
    if (!record.cells[0].starts_with('#') || !band_cells(record).empty()) sheet.push_back(record);
  }
  return sheet;
}

/// Its columns as rows, from the row above the first band on.
Sheet transposed(const Sheet& sheet) {
  const auto first =
      std::ranges::find_if(sheet, [](const Record& row) { return is_standard_band(row.cells[0]); });
  if (first == sheet.begin() || sheet.end() - first > 2 * static_cast<std::ptrdiff_t>(most_lines_above))
    return {};
  Sheet columns(std::prev(first)->cells.size());
  for (auto row = std::prev(first); row != sheet.end(); ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i].cells.push_back(i < row->cells.size() ? row->cells[i] : "");
  }
  return columns;
}

class SheetReader {
 public:
  SheetReader(const Path& file, const std::string& key, char separator)
      : file_(file), key_(key), separator_(separator) {}

  [[nodiscard]] std::vector<NamedAbsorption> materials(const Sheet& sheet) const {
    const auto last = sheet.begin() + static_cast<std::ptrdiff_t>(std::min(sheet.size(), most_lines_above));
    const auto header =
        std::find_if(sheet.begin(), last, [](const Record& row) { return !band_cells(row).empty(); });
    std::vector<NamedAbsorption> found;
    if (header == last) return found;
    if (sheet.size() > max_materials + most_lines_above)
      refuse(key_, "{} has too many materials; the limit is {}.", file_.string(), max_materials);
    const std::vector<std::size_t> bands = band_cells(*header);
    for (const std::size_t i : {bands.front() - 1, bands.back() + 1}) {
      if (separator_ != ' ' && i < header->cells.size() && !is_standard_band(header->cells[i]) &&
          header->cells[i].find_first_of("123456789") == 0)
        refuse(key_, "{}'{}' is not the centre of an octave or a third. Correct it, or remove its values.",
               place_of(*header), header->cells[i].substr(0, 80));
    }
    for (auto row = std::next(header); row != sheet.end(); ++row) {
      if (const std::vector<std::size_t> own = band_cells(*row);
          !own.empty() && own.front() == bands.front() && own.size() > 2) {
        if (row->cells != header->cells)
          refuse(key_, "{}a second row of bands. Keep one for all materials.", place_of(*row));
      } else if (NamedAbsorption material = material_in(*row, *header); !material.bands.empty()) {
        found.push_back(std::move(material));
      }
    }
    if (found.empty()) refuse(key_, "{} has no coefficients below its bands.", file_.string());
    return found;
  }

 private:
  [[nodiscard]] std::string place_of(const Record& row) const {
    return row.line > 0 ? fmt::format("{}:{}: ", file_.string(), row.line)
                        : fmt::format("{}, column '{}': ", file_.string(), row.cells[0]);
  }

  /// A heading between the rows has no numbers, and gives no bands.
  [[nodiscard]] NamedAbsorption material_in(Record row, const Record& header) const {
    const std::vector<std::size_t> columns = band_cells(header);
    const auto is_number = [](const std::string& cell) { return coefficient_in(cell).has_value(); };
    if (separator_ == ' ') {
      // Blanks also part the words of a name, so the cells are counted from the right.
      const std::size_t numbers = header.cells.size() - columns.front();
      if (row.cells.size() < numbers || !is_number(row.cells.back())) return {};
      const auto first = row.cells.end() - static_cast<std::ptrdiff_t>(numbers);
      const std::string name = join({row.cells.begin(), first}, " ");
      row.cells.insert(row.cells.erase(row.cells.begin(), first), columns.front(), "");
      return with_bands({name, {}}, row, header);
    }
    if (row.cells.size() > header.cells.size() && is_number(row.cells.back()))
      refuse(key_,
             "{}the row has more cells than the header. If its numbers have decimal commas, write points.",
             place_of(row));
    row.cells.resize(header.cells.size());
    if (std::ranges::none_of(columns, [&](std::size_t i) { return is_number(row.cells[i]); })) return {};
    std::size_t named = 0;
    for (std::size_t i = columns.front(); i-- > 0;) {
      const std::string title = lower_case(header.cells[i]);
      if (title.starts_with("material") || title.starts_with("name")) named = i;
    }
    return with_bands({columns.front() > 0 ? row.cells[named] : "", {}}, row, header);
  }

  [[nodiscard]] NamedAbsorption with_bands(NamedAbsorption material, const Record& row,
                                           const Record& header) const {
    for (const std::size_t i : band_cells(header)) {
      const std::string& cell = row.cells[i];
      if (cell.empty() || cell == "-" || cell == "–") continue;
      const std::optional<double> number = coefficient_in(cell);
      if (!number) refuse(key_, "{}'{}' is not a coefficient.", place_of(row), cell.substr(0, 80));
      add_band(material.bands, header.cells[i], *number, key_, place_of(row));
    }
    return material;
  }

  const Path& file_;
  const std::string& key_;
  char separator_;
};

}  // namespace

double band_centre(std::string_view text) {
  std::string own = lower_case(trim(text));
  for (const std::string_view symbol : {"α", "alpha"}) {
    if (own.starts_with(symbol)) own.erase(0, own.find_first_not_of(" _", symbol.size()));
  }
  if (own.ends_with("hz")) own = trim(own.substr(0, own.size() - 2));
  const bool kilo = own.ends_with('k');
  const auto number = read_number(std::string(trim(own.substr(0, own.size() - (kilo ? 1 : 0)))));
  // No band lies under 10 Hz, so the mark in 1,000 or 1.000 is for thousands.
  const bool is_grouped = own.size() == 5 && (own[1] == ',' || own[1] == '.') && own[0] != '0' &&
                          own.find_first_not_of("0123456789", 2) == std::string::npos;
  return number ? number->value * (kilo || is_grouped ? 1000 : 1) : 0;
}

void add_band(room::Absorption& table, std::string_view frequency, double absorption, const std::string& key,
              const std::string& place) {
  const double centre = band_centre(frequency);
  if (!(centre > 1e-30 && centre < 1e30))
    refuse(key, "{}'{}' is not a band's centre. Write it in Hz, like 125 or 1k.", place,
           frequency.substr(0, 80));
  // Reverberation rooms do measure somewhat above 1.
  if (absorption < 0 || absorption > 1.5)
    refuse(key,
           "{}the absorption {:g} is not a fraction from 0 to about 1. If it is in percent, divide by 100.",
           place, absorption);
  if (!table.emplace(centre, absorption).second)
    refuse(key, "{}{:g} Hz is listed twice. Keep one.", place, centre);
  if (table.size() > max_bands) refuse(key, "{}there are too many bands; the limit is {}.", place, max_bands);
}

std::vector<NamedAbsorption> read_material_table(std::string_view text, const Path& file,
                                                 const std::string& key) {
  for (const char separator : {';', '\t', ',', ' '}) {
    const Sheet sheet = sheet_of(text, separator, file, key);
    if (auto found = SheetReader(file, key, separator).materials(sheet); !found.empty()) return found;
    if (const Sheet columns = transposed(sheet);
        columns.size() > 1 && !has_column(text, {{"absorption", "alpha"}})) {
      if (auto found = SheetReader(file, key, '\t').materials(columns); !found.empty()) return found;
    }
  }
  return {};
}

}  // namespace dgwave
