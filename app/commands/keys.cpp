#include "app/case/keys.hpp"

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/sweep/sweep_file.hpp"
#include "core/text.hpp"

namespace dgwave {

int keys_command() {
  std::vector<std::vector<std::string>> tables;
  for (const Equation equation : all_equations()) tables.push_back(reference_rows(case_spec(equation)));
  const auto common = [&](const std::string& row) {
    const bool typed = row.starts_with("| `sources.N") || row.starts_with("| `boundaries.GROUP.");
    return !typed && std::all_of(tables.begin(), tables.end(), [&](const auto& rows) {
      return std::count(rows.begin(), rows.end(), row) > 0;
    });
  };
  const auto section = [&](const std::string& title, const std::vector<std::string>& rows, bool shared) {
    std::string text =
        "\n## " + title + "\n\n| Key | Values | Unit | Default | Meaning |\n|---|---|---|---|---|\n";
    for (const std::string& row : rows) text += common(row) == shared ? row : "";
    return text;
  };
  std::string page =
      "# Case keys\n\n"
      "`dgwave keys` prints this page from the declarations that check a case. `N` is a place in a list, "
      "from 0.\n"
      "The keys below a `type` belong to that type.\n" +
      section("Every equation", tables.front(), true);
  for (std::size_t i = 0; i < tables.size(); ++i)
    page += section("`equation: " + traits_of(all_equations()[i], 3).name + "`", tables[i], false);
  page += "\n## Sweep files\n\n| Key | Values | Unit | Default | Meaning |\n|---|---|---|---|---|\n" +
          join(reference_rows(sweep::sweep_spec()), "");
  print_line(page);
  return exit_done;
}

}  // namespace dgwave
