// The two ways that dgwave fails: bad input (exit 2) and a run that cannot go on (exit 1).
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace dgwave {

/// Something that the user can correct. `key` is the dotted path of the case key at fault, or empty;
/// the command line turns it into a file and line.
class InputError : public std::runtime_error {
 public:
  InputError(std::string key, const std::string& message)
      : std::runtime_error(message), key_(std::move(key)) {}
  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
};

/// Input that runs, but probably not as its author meant.
struct Warning {
  std::string key;
  std::string message;
};

template <class... Args>
[[noreturn]] void refuse(const std::string& key, fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(key, fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace dgwave
