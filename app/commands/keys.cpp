#include "app/case/keys.hpp"

#include "app/commands/commands.hpp"
#include "app/console.hpp"

namespace dgwave {

int keys_command() {
  print_line(
      "# Case keys\n\n"
      "`dgwave keys` prints this page from the declarations that check a case. `N` is a place in a list, "
      "from 0.\n"
      "The keys below a `type` belong to that type.\n\n" +
      reference_table(case_spec(Equation::acoustics)));
  return exit_done;
}

}  // namespace dgwave
