#include "io/records.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace dgwave {

bool RecordReader::next(Record& record) {
  while (!rest_.empty()) {
    read(record);
    if (!record.cells.empty() || record.too_long) return true;
  }
  return false;
}

void RecordReader::read(Record& record) {
  record.line = line_++;
  record.cells.clear();
  std::string_view window = rest_.substr(0, max_record_bytes + 1);
  const std::size_t window_size = window.size();
  const auto take_until = [&](const auto& stop) {
    const std::string_view taken =
        window.substr(0, std::find_if(window.begin(), window.end(), stop) - window.begin());
    window.remove_prefix(taken.size());
    return taken;
  };
  for (;; window.remove_prefix(1)) {
    take_until([&](char c) { return c != ' ' && (c != '\t' || separator_ == '\t'); });
    std::string cell = take_quoted(window);
    cell += take_until([&](char c) { return c == separator_ || c == '\n' || c == '\r'; });
    record.cells.emplace_back(trim(cell));
    if (!window.starts_with(separator_)) break;
  }
  while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
  record.spans_lines = line_ > record.line + 1;
  record.too_long = window.empty() && window_size > max_record_bytes;
  rest_.remove_prefix(record.too_long ? rest_.size() : window_size - window.size());
  if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
}

/// What lies between the quotes that `window` starts with, if it does.
std::string RecordReader::take_quoted(std::string_view& window) {
  if (!window.starts_with('"')) return "";
  std::string text;
  std::size_t breaks = 0;
  for (std::size_t at = 1; at < window.size(); ++at) {
    if (window[at] == '"' && (++at == window.size() || window[at] != '"')) {
      window.remove_prefix(at);
      line_ += breaks;
      return text;
    }
    if (window[at] == '\r' || (window[at] == '\n' && window[at - 1] != '\r')) ++breaks;
    text += window[at];
  }
  return "";
}

}  // namespace dgwave
