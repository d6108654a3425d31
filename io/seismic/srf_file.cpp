#include "io/seismic/srf_file.hpp"

#include <cmath>

#include "core/text.hpp"
#include "io/seismic/lines.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_srf_bytes = 8'000'000'000;
constexpr double max_srf_points = 5e6, max_srf_samples = 1e6, centimetre = 0.01;

bool is_count(double value, double most) { return value >= 0 && value <= most && value == std::floor(value); }

/// The count on a line such as `POINTS 12`.
std::optional<std::size_t> count_after(const LineReader& lines, std::string_view word) {
  if (lower_case(lines.line().substr(0, word.size())) != word) return std::nullopt;
  const double count = parse_number(trim(lines.line().substr(word.size()))).value_or(-1);
  if (!is_count(count, max_srf_points))
    lines.refuse_line(fmt::format("a count of up to {:.0f} must follow the word", max_srf_points));
  return static_cast<std::size_t>(count);
}

SrfPoint read_srf_point(LineReader& lines, std::size_t number, std::size_t count) {
  std::vector<double> values;
  const auto add_line = [&] {
    if (!lines.next())
      lines.refuse_line(
          fmt::format("the file ends within point {} of {}, so it is cut short", number + 1, count));
    lines.append_numbers(values);
  };
  add_line();
  const std::size_t line = lines.number();
  if (values.size() != 8 && values.size() != 10)
    lines.refuse_line(
        fmt::format("point {} must start with LON LAT DEP STK DIP AREA TINIT DT, and perhaps VS DEN, but the "
                    "line has {} numbers",
                    number + 1, values.size()));
  values.resize(10);
  SrfPoint point{line,
                 values[0],
                 values[1],
                 1e3 * values[2],
                 values[3],
                 values[4],
                 values[5] * centimetre * centimetre,
                 values[6],
                 values[7],
                 values[8] > 0 && values[9] > 0 ? 1e3 * values[9] * std::pow(centimetre * values[8], 2) : 0,
                 0};
  if (point.area < 0 || point.area > 1e14 || std::abs(point.start) > 1e5 || std::abs(point.dip) > 180)
    lines.refuse_line("its AREA, TINIT or DIP is out of range");
  if (point.rigidity > 0 && (values[8] < 1e3 || values[8] > 2e6 || values[9] > 20))
    lines.refuse_line(
        fmt::format("VS is {:g} and DEN {:g}, but they must be in cm/s and g/cm³", values[8], values[9]));
  values.clear();
  add_line();
  if (values.size() != 7 || !is_count(values[2], max_srf_samples) || !is_count(values[4], max_srf_samples) ||
      !is_count(values[6], max_srf_samples))
    lines.refuse_line(fmt::format(
        "this must be RAKE SLIP1 NT1 SLIP2 NT2 SLIP3 NT3, with counts of up to {:.0f}", max_srf_samples));
  point.rake = values[0];
  const auto samples = static_cast<std::size_t>(values[2] + values[4] + values[6]);
  if (samples > 0 && !(point.interval >= 1e-9 && point.interval <= 100))
    lines.refuse_line(
        fmt::format("the DT of the line above is {:g} s. It must be from 1e-9 to 100", point.interval));
  while (values.size() < 7 + samples) add_line();
  if (values.size() > 7 + samples)
    lines.refuse_line(fmt::format(
        "the point on line {} has {} slip rates, which do not end with this line. Some are missing or spare",
        line, samples));
  const double* rate = values.data() + 7;
  for (int part = 0; part < 3; ++part) {
    double slip = 0, path = 0;
    for (int i = 0; i < values[2 + 2 * part]; ++i, ++rate) {
      slip += point.interval * *rate;
      path += point.interval * std::abs(*rate);
      point.rates[part].push_back(centimetre * *rate);
    }
    // Files round the slip to as little as two decimals, and drop the rates of slips that small.
    if (const double said = values[1 + 2 * part]; !(std::abs(slip - said) <= 0.1 + 0.1 * path) || path > 1e6)
      lines.refuse_line(
          fmt::format("the rates of the point on line {} add up to {:.4g} cm, but its SLIP{} is {:.4g} cm. "
                      "They must be in cm/s",
                      line, slip, part + 1, said));
  }
  return point;
}

}  // namespace

void read_srf_file(const Path& file, const std::string& key,
                   const std::function<void(const SrfPoint&)>& use) {
  LineReader lines(file, key, max_srf_bytes);
  const double version =
      lines.next() ? fortran_number(lines.line().substr(0, lines.line().find('#'))).value_or(0) : 0;
  if (version != 1 && version != 2) lines.refuse_line("an SRF file starts with its version, 1.0 or 2.0");
  double planned = 0, points = 0;
  while (lines.next()) {
    if (const std::optional<std::size_t> planes = count_after(lines, "plane")) {
      std::vector<double> values;
      while (values.size() < 11 * *planes && lines.next()) lines.append_numbers(values);
      if (values.size() != 11 * *planes) lines.refuse_line("each plane takes 11 numbers, on two lines");
      for (std::size_t first = 0; first < values.size(); first += 11)
        planned += values[first + 2] * values[first + 3];
    } else if (const std::optional<std::size_t> count = count_after(lines, "points")) {
      points += static_cast<double>(*count);
      if (points > max_srf_points)
        lines.refuse_line(fmt::format("there are too many points; the limit is {:.0f}", max_srf_points));
      for (std::size_t number = 0; number < *count; ++number) use(read_srf_point(lines, number, *count));
    } else {
      lines.refuse_line(
          "this must be `PLANE` or `POINTS` with a count. If it is a point, the count above is too small");
    }
  }
  if (points == 0 || points < planned)
    lines.refuse_line(fmt::format("the file ends after {:.0f} points{}, so it is cut short", points,
                                  planned > 0 ? fmt::format(" of its planes' {:.0f}", planned) : ""));
}

}  // namespace dgwave
