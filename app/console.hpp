// What the user sees: news on standard output, warnings and errors on standard error.
#pragma once

#include <string>

#include "core/stopwatch.hpp"

namespace dgwave {

/// Never throws: a closed pipe must not end a run.
void print_line(const std::string& text);
void print_warning(const std::string& text);
void print_error(const std::string& text);

/// A bar that redraws itself on a terminal; in a log, a plain line for each tenth and at least one a minute.
class Progress {
 public:
  Progress(std::size_t first_step, std::size_t steps);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(std::size_t step, double node_stages_per_second);

 private:
  std::size_t first_step_, steps_;
  bool terminal_;
  Stopwatch watch_;
  double shown_at_ = -1;
  int shown_tenth_ = 0;
};

}  // namespace dgwave
