#include "core/stop.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>

namespace dgwave {
namespace {

std::atomic<bool> requested = false;
std::atomic<int> early_status = 0;
std::atomic<pid_t> speaker = 0;  // a forked child inherits the handler

void handle(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGUSR1}) {
    struct sigaction action {};
    action.sa_handler = handler;
    // Batch systems often send theirs twice.
    action.sa_flags = static_cast<int>(number == SIGINT ? SA_RESETHAND | SA_RESTART : SA_RESTART);
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

void exit_on_stop_signals(int status) {
  early_status = status;
  speaker = getpid();
  handle([](int /*signal*/) {
    constexpr std::string_view message =
        "error: stopped by a signal before the first step. Nothing was changed.\n";
    if (getpid() == speaker) std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(early_status);
  });
}

void catch_stop_signals() {
  handle([](int /*signal*/) { requested = true; });
  // These would end the program without a word; ignored, they make a write fail.
  for (const int number : {SIGXFSZ, SIGPIPE}) std::signal(number, SIG_IGN);
}

void request_stop() { requested = true; }
bool stop_requested() { return requested; }

}  // namespace dgwave
