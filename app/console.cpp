#include "app/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/text.hpp"

namespace dgwave {
namespace {

/// Users' names reach messages, and must not steer the terminal.
void put(std::FILE* stream, std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

int terminal_columns() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void print_line(const std::string& text) { put(stdout, text.ends_with('\n') ? text : text + '\n'); }
void print_warning(const std::string& text) { put(stderr, "warning: " + text + '\n'); }
void print_error(const std::string& text) { put(stderr, "error: " + text + '\n'); }

Progress::Progress(std::size_t first_step, std::size_t steps)
    : first_step_(first_step), steps_(steps), terminal_(isatty(STDOUT_FILENO) != 0) {}

Progress::~Progress() {
  if (terminal_ && shown_at_ >= 0) put(stdout, "\n");
}

void Progress::update(std::size_t step, double node_stages_per_second) {
  const double now = watch_.seconds();
  const double done = static_cast<double>(step) / static_cast<double>(steps_);
  const int tenth = static_cast<int>(10 * done);
  const bool due =
      terminal_ ? now > shown_at_ + 0.1 || step == steps_ : tenth > shown_tenth_ || now > shown_at_ + 60;
  if (!due) return;
  shown_at_ = now;
  shown_tenth_ = tenth;
  const std::string figures = fmt::format(
      "{:3d}%  step {}/{}  {:.3g} Gnode-stages/s  {} left", static_cast<int>(100 * done), step, steps_,
      node_stages_per_second / 1e9,
      format_duration(now * static_cast<double>(steps_ - step) / static_cast<double>(step - first_step_)));
  if (!terminal_) return print_line(figures);
  const int columns = terminal_columns() - 1;
  const int width = std::clamp(columns - 62, 5, 40);
  const std::string bar =
      fmt::format("[{:<{}}] {}", std::string(static_cast<int>(done * width), '#'), width, figures);
  std::fputs(fmt::format("\r{}\033[K", bar.substr(0, columns)).c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace dgwave
