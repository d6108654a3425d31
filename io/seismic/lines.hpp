// Seismologists' text files, line by line.
#pragma once

#include <vector>

#include "core/error.hpp"
#include "core/files.hpp"
#include "io/table_number.hpp"

namespace dgwave {

class LineReader {
 public:
  /// Refuses, under `key`, a file of over `most_bytes`.
  LineReader(Path file, std::string key, std::size_t most_bytes);

  /// Moves to the next line that is neither empty nor a comment. False at the end.
  bool next();
  /// Trimmed.
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  /// Whether the file ends within this line.
  [[nodiscard]] bool is_unended() const { return is_unended_; }

  /// Appends all that the line holds. Refuses anything else on it.
  void append_numbers(std::vector<double>& numbers) const;

  [[noreturn]] void refuse_line(const std::string& fault) const {
    refuse(key_, "{}:{}: {}.", file_.string(), number_, fault);
  }

 private:
  Path file_;
  std::string key_, text_;
  std::string_view line_;
  std::size_t place_ = 0, number_ = 0;
  bool is_unended_ = false;
};

}  // namespace dgwave
