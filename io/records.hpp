// Splits a table's text into rows of cells. Quoting is RFC 4180's; a quote that never closes is plain text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dgwave {

constexpr std::size_t max_record_bytes = 65536;

struct Record {
  std::size_t line = 0;  // where it starts
  bool spans_lines = false;
  std::vector<std::string> cells;  // trimmed, and without empty ones at the end
  bool too_long = false;           // then it is cut short, and is the last
};

class RecordReader {
 public:
  /// A blank as the separator stands for any run of blanks.
  RecordReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next record that is not empty. False at the end.
  bool next(Record& record);

 private:
  void read(Record& record);
  std::string take_quoted(std::string_view& window);

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

}  // namespace dgwave
