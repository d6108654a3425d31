#include "io/surface_file.hpp"

#include "core/error.hpp"
#include "io/table.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_impedance_rows = 1'000'000;

room::ImpedanceTable read_impedance(std::string text, const Path& file, const std::string& key) {
  const std::vector<Column> columns{{{"frequency", "f", "freq"}, true, "Hz"},
                                    {{"real", "re"}, true, "Pa s/m"},
                                    {{"imag", "im", "imaginary"}, true, "Pa s/m"}};
  room::ImpedanceTable table;
  TableForm form{columns, max_impedance_rows};
  form.derived = {"absorption", "alpha", "magnitude", "abs", "phase"};
  read_table(std::move(text), file, key, form, [&](const TableRow& row) {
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

std::vector<NamedSurface> read_surface_file(const Path& file, const std::string& key) {
  std::string text = read_table_text(file, key);
  if (has_column(text, {{"real", "re"}})) return {{"", read_impedance(std::move(text), file, key)}};
  std::vector<NamedSurface> materials;
  for (NamedAbsorption& row : read_material_table(text, file, key))
    materials.push_back({row.name, std::move(row.bands)});
  if (!materials.empty()) return materials;
  if (!has_column(text, {{"absorption", "alpha"}})) return {{"", read_impedance(std::move(text), file, key)}};
  room::Absorption table;
  const std::vector<Column> columns{{{"frequency", "f", "freq", "band"}, true, "Hz"},
                                    {{"absorption", "alpha"}, true, "1"}};
  read_table(std::move(text), file, key, {columns, max_bands, true}, [&](const TableRow& row) {
    add_band(table, fmt::format("{}", row.numbers[0]), row.numbers[1], key,
             fmt::format("{}:{}: ", file.string(), row.line));
  });
  if (table.empty()) refuse(key, "{} has no rows.", file.string());
  return {{"", table}};
}

}  // namespace dgwave
