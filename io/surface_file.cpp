#include "io/surface_file.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/table.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_bands = 64, max_impedance_rows = 1'000'000;

room::ImpedanceTable read_impedance(const Path& file, const std::string& key) {
  const std::vector<Column> columns{{{"frequency", "f", "freq"}, true, "Hz"},
                                    {{"real", "re"}, true, "Pa s/m"},
                                    {{"imag", "im", "imaginary"}, true, "Pa s/m"}};
  room::ImpedanceTable table;
  TableForm form{columns, max_impedance_rows};
  form.derived = {"absorption", "alpha", "magnitude", "abs", "phase"};
  read_table(file, key, form, [&](const TableRow& row) {
    const std::vector<double>& numbers = row.numbers;
    if (numbers[0] < 0 || std::hypot(numbers[0], numbers[1], numbers[2]) > 1e30)
      refuse(key, "{}:{}: the frequency must not be negative, nor any number above 1e30.", file.string(),
             row.line);
    if (!table.try_emplace(numbers[0], numbers[1], numbers[2]).second)
      refuse(key, "{}:{}: {:g} Hz is listed twice. Keep one row.", file.string(), row.line, numbers[0]);
  });
  if (table.size() < 2)
    refuse(key, "{} needs at least two rows. For a constant impedance, give `value`.", file.string());
  return table;
}

}  // namespace

void add_band(room::Absorption& table, std::string_view frequency, double absorption, const std::string& key,
              const std::string& place) {
  std::string text = lower_case(trim(frequency));
  if (text.ends_with("hz")) text.resize(text.size() - 2);
  const bool kilo = text.ends_with('k');
  const double centre =
      parse_number(trim(text.substr(0, text.size() - (kilo ? 1 : 0)))).value_or(0) * (kilo ? 1000 : 1);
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

room::Surface read_surface_file(const Path& file, const std::string& key) {
  if (!has_column(file, key, {"absorption", "alpha"}) || has_column(file, key, {"real", "re"}))
    return read_impedance(file, key);
  room::Absorption table;
  const std::vector<Column> columns{{{"frequency", "f", "freq", "band"}, true, "Hz"},
                                    {{"absorption", "alpha"}, true, "1"}};
  read_table(file, key, {columns, max_bands, true}, [&](const TableRow& row) {
    add_band(table, fmt::format("{}", row.numbers[0]), row.numbers[1], key,
             fmt::format("{}:{}: ", file.string(), row.line));
  });
  if (table.empty()) refuse(key, "{} has no rows.", file.string());
  return table;
}

}  // namespace dgwave
