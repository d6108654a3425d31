#include "io/seismic/lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace dgwave {

LineReader::LineReader(Path file, std::string key, std::size_t most_bytes)
    : file_(std::move(file)), key_(std::move(key)), text_(read_text(file_, key_, most_bytes)) {}

bool LineReader::next() {
  while (place_ < text_.size()) {
    std::size_t end = place_;
    while (end < text_.size() && text_[end] != '\n' && text_[end] != '\r') ++end;
    line_ = trim(std::string_view(text_).substr(place_, end - place_));
    is_unended_ = end == text_.size();
    place_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++number_;
    if (!line_.empty() && line_[0] != '#') return true;
  }
  return false;
}

void LineReader::append_numbers(std::vector<double>& numbers) const {
  const auto is_gap = [](char c) { return c == ' ' || c == '\t'; };
  const char* const end = line_.data() + line_.size();
  for (const char* at = line_.data(); at != end; at = std::find_if_not(at, end, is_gap)) {
    double value = 0;
    const auto [after, error] = std::from_chars(at, end, value);
    // Fixed columns leave no blank before a minus.
    if (error == std::errc() && std::isfinite(value) &&
        (after == end || is_gap(*after) || (*after == '-' && after[1] != '-' && after - at > 4))) {
      numbers.push_back(value);
      at = after;
      continue;
    }
    const std::string_view word(at, std::find_if(at, end, is_gap));
    const std::optional<double> other = fortran_number(word);
    if (!other) refuse_line(fmt::format("'{}' is not a number", word.substr(0, 40)));
    numbers.push_back(*other);
    at += word.size();
  }
}

}  // namespace dgwave
