// SIGINT, SIGTERM and SIGUSR1 as a request to stop in good order.
#pragma once

namespace dgwave {

/// Until catch_stop_signals, they end the program at once with this status: nothing is yet worth saving.
void exit_on_stop_signals(int status);

/// From here on they are only noted. A second Ctrl-C ends the program at once.
void catch_stop_signals();

void request_stop();
bool stop_requested();

}  // namespace dgwave
