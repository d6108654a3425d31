#include "io/seismic/segy_traces.hpp"

#ifdef DGWAVE_SEGYIO
#include <segyio/segy.h>
#endif

#include <cerrno>
#include <cstring>

#include "core/error.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {
namespace {

constexpr double segy_most = 32767;

/// The format has whole microseconds. For radar and ultrasound, programs put a smaller unit in their place.
std::pair<double, const char*> segy_interval(const Model& model) {
  const double seconds = 1 / model.receiver_rate.value();
  if (seconds > 0.999999e-6) return {1e6 * seconds, "microseconds"};
  return 1e12 * seconds <= segy_most ? std::pair(1e12 * seconds, "picoseconds")
                                     : std::pair(1e9 * seconds, "nanoseconds");
}

}  // namespace

void refuse_for_lack_of_segyio(const std::string& key) {
  refuse(key, "this dgwave was built without SEG-Y. Install the library segyio, and build it again.");
}

void require_segy_sampling(const Model& model) {
#ifndef DGWAVE_SEGYIO
  refuse_for_lack_of_segyio("output.receivers.formats");
#endif
  const auto [interval, unit] = segy_interval(model);
  const double decade = std::pow(10, std::floor(std::log10(interval)));
  if (interval > segy_most || std::abs(interval - std::round(interval)) > 1e-7 * interval)
    refuse("output.receivers.rate",
           "SEG-Y holds the time between samples as a whole number of {} up to {}, and this makes {:.7g}. "
           "Use a rate such as {:.10g}.",
           unit, segy_most, interval,
           model.receiver_rate.value() * interval /
               std::clamp(decade * (interval >= 5 * decade   ? 5
                                    : interval >= 2 * decade ? 2
                                                             : 1),
                          1.0, 20000.0));
  if (const double count = output_count(model.end, 1 / model.receiver_rate.value()); count > segy_most)
    refuse("output.receivers.rate",
           "a rate of {:g} Hz makes {:.0f} samples a trace, and SEG-Y holds up to {}. Lower it, or shorten "
           "`time.end`.",
           model.receiver_rate.value(), count, segy_most);
}

#ifndef DGWAVE_SEGYIO
void write_segy(const Model&, const Mesh&, const Path&, const Field&, std::size_t, const Shot&, double,
                std::span<const double>) {
  refuse_for_lack_of_segyio("output.receivers.formats");
}
#else
namespace {

std::string segy_text_header(const Model& model, const Field& field) {
  std::vector<std::string> lines{
      "Synthetic traces from dgwave",
      fmt::format("Field {} in {}, along the mesh's axes; the last axis is up", field.name, field.unit),
      fmt::format("{} shots of {} traces; the field record counts the shots from 1",
                  std::max<std::size_t>(1, model.shots.size()), model.receivers.size()),
      fmt::format("The sample interval is in {}, and the first sample at t = 0", segy_interval(model).second),
      "Coordinates (73-88, 181-188) are the mesh's, in m, with the scalar at 71",
      "Elevations and the source's depth (41-52) are in m, with the scalar at 69"};
  lines.resize(38);
  lines.insert(lines.end(), {"SEG Y REV1", "END TEXTUAL HEADER"});
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) text += fmt::format("C{:2} {:76.76}", i + 1, lines[i]);
  return text;
}

}  // namespace

void write_segy(const Model& model, const Mesh& mesh, const Path& file, const Field& field,
                std::size_t number, const Shot& shot, double top_over_source,
                std::span<const double> traces) {
  const auto check = [&](bool is_done) {
    if (!is_done) fail("cannot write {}: {}", file.string(), std::strerror(errno));
  };
  const bool is_new = !std::filesystem::exists(file);
  const std::unique_ptr<segy_file, decltype(&segy_close)> segy(
      segy_open(file.c_str(), is_new ? "w+b" : "r+b"), segy_close);
  check(segy != nullptr);
  const auto count = static_cast<int>(model.receivers.size()),
             samples = static_cast<int>(traces.size()) / count;
  const auto interval = static_cast<int>(std::lround(segy_interval(model).first));
  if (is_new) {
    std::array<char, SEGY_BINARY_HEADER_SIZE> header{};
    for (const auto& [place, value] :
         std::initializer_list<std::pair<int, int> >{{SEGY_BIN_TRACES, count <= segy_most ? count : 0},
                                                     {SEGY_BIN_INTERVAL, interval},
                                                     {SEGY_BIN_SAMPLES, samples},
                                                     {SEGY_BIN_FORMAT, SEGY_IEEE_FLOAT_4_BYTE},
                                                     {SEGY_BIN_ENSEMBLE_FOLD, 1},
                                                     {SEGY_BIN_SORTING_CODE, 1},
                                                     {SEGY_BIN_MEASUREMENT_SYSTEM, 1},
                                                     {SEGY_BIN_TRACE_FLAG, 1}})
      segy_set_bfield(header.data(), place, value);
    // The major revision. Versions of segyio disagree on how wide that field is.
    header[SEGY_BIN_SEGY_REVISION - SEGY_TEXT_HEADER_SIZE - 1] = 1;
    check(segy_write_textheader(segy.get(), 0, segy_text_header(model, field).c_str()) == SEGY_OK &&
          segy_write_binheader(segy.get(), header.data()) == SEGY_OK);
  }
  const Point source = shot.first_point();
  const int up = mesh.dim - 1;
  const double surface =
      std::max(top_over_source,
               source[up] + (shot.has_point() ? shot.sources.front().emitters.front().depth.value_or(0) : 0));
  const double farthest = 2 * norm(mesh.bounds.farthest({}));
  double per_metre = 1;  // of the headers' coordinates and elevations
  while (per_metre < 1e4 && 10 * per_metre * farthest < INT32_MAX) per_metre *= 10;
  const double y = mesh.dim == 3 ? per_metre : 0, scalar = per_metre > 1 ? -per_metre : 1;
  std::vector<float> values(samples);
  for (int i = 0; i < count; ++i) {
    const Point &receiver = (*shot.receivers)[i], way = receiver - source, middle = source + 0.5 * way;
    const auto trace = static_cast<int>(number) * count + i;
    const auto record = static_cast<double>(number + 1);
    std::array<char, SEGY_TRACE_HEADER_SIZE> header{};
    for (const auto& [place, value] : std::initializer_list<std::pair<int, double> >{
             {SEGY_TR_SEQ_LINE, trace + 1},
             {SEGY_TR_SEQ_FILE, trace + 1},
             {SEGY_TR_FIELD_RECORD, record},
             {SEGY_TR_NUMBER_ORIG_FIELD, i + 1},
             {SEGY_TR_ENERGY_SOURCE_POINT, record},
             {SEGY_TR_TRACE_ID, 1},
             {SEGY_TR_DATA_USE, 1},
             {SEGY_TR_OFFSET, mesh.dim == 2 ? way[0] : std::hypot(way[0], way[1])},
             {SEGY_TR_RECV_GROUP_ELEV, per_metre * receiver[up]},
             {SEGY_TR_SOURCE_SURF_ELEV, per_metre * surface},
             {SEGY_TR_SOURCE_DEPTH, per_metre * (surface - source[up])},
             {SEGY_TR_ELEV_SCALAR, scalar},
             {SEGY_TR_SOURCE_GROUP_SCALAR, scalar},
             {SEGY_TR_SOURCE_X, per_metre * source[0]},
             {SEGY_TR_SOURCE_Y, y * source[1]},
             {SEGY_TR_GROUP_X, per_metre * receiver[0]},
             {SEGY_TR_GROUP_Y, y * receiver[1]},
             {SEGY_TR_COORD_UNITS, 1},
             {SEGY_TR_SAMPLE_COUNT, samples},
             {SEGY_TR_SAMPLE_INTER, interval},
             {SEGY_TR_CDP_X, per_metre * middle[0]},
             {SEGY_TR_CDP_Y, y * middle[1]}})
      segy_set_field(header.data(), place, static_cast<std::int32_t>(std::lround(value)));
    std::ranges::transform(traces.subspan(values.size() * i, samples), values.begin(),
                           [](double value) { return static_cast<float>(value); });
    segy_from_native(SEGY_IEEE_FLOAT_4_BYTE, samples, values.data());
    constexpr long first = SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE;
    check(segy_write_traceheader(segy.get(), trace, header.data(), first, 4 * samples) == SEGY_OK &&
          segy_writetrace(segy.get(), trace, values.data(), first, 4 * samples) == SEGY_OK);
  }
  check(segy_flush(segy.get(), false) == SEGY_OK);
}
#endif

}  // namespace dgwave
