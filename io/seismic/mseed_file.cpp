// The layout is that of the SEED manual, version 2.4, chapter 8.
#include "io/seismic/mseed_file.hpp"

#include <bit>
#include <ctime>
#include <numbers>
#include <regex>

#include "core/error.hpp"
#include "core/utc.hpp"

namespace dgwave {
namespace {

constexpr std::size_t record_bytes = 4096, record_header_bytes = 128;

struct SeedName {
  std::string network, station;
};

/// Unless all names fit the format, the stations are numbered, as python/dgwave/seismograms.py does too.
std::vector<SeedName> seed_names(const Model& model) {
  static const std::regex pattern(R"((?:(\w{1,2})\.)?([\w-]{1,5}))");
  std::vector<SeedName> names;
  std::smatch found;
  for (const Receiver& receiver : model.receivers) {
    if (std::regex_match(receiver.name, found, pattern))
      names.push_back({found[1].matched ? found.str(1) : "XX", found[2]});
  }
  if (names.size() == model.receivers.size()) return names;
  names.resize(model.receivers.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = {"XX", fmt::format("{:05}", i)};
  return names;
}

/// The X marks a synthetic.
std::string seed_channel(const Model& model, const Field& field) {
  const double rate = model.receiver_rate.value() * (1 + 1e-9);
  const char band = rate >= 1000  ? 'F'
                    : rate >= 250 ? 'C'
                    : rate >= 80  ? 'H'
                    : rate >= 10  ? 'B'
                    : rate >= 1.5 ? 'M'
                                  : 'L';
  return {band, 'X', field.array == "p" ? 'H' : (model.on_earth ? "ENZ" : "XYZ")[field.component]};
}

void put_big_endian(std::string& bytes, std::initializer_list<std::pair<long, int>> values_and_sizes) {
  for (const auto& [value, size] : values_and_sizes) {
    for (int i = size - 1; i >= 0; --i) bytes.push_back(static_cast<char>(value >> 8 * i));
  }
}

long bits_of(double value) { return std::bit_cast<std::uint32_t>(static_cast<float>(value)); }

void append_record(std::string& bytes, const std::string& codes, double start, double rate,
                   std::span<const double> samples) {
  const std::size_t first = bytes.size();
  const auto microseconds = std::lround(1e6 * (start - std::floor(start)));
  const auto whole = static_cast<std::time_t>(std::floor(start)) + microseconds / 1'000'000;
  std::tm time{};
  gmtime_r(&whole, &time);
  const long fraction = microseconds % 1'000'000;
  // The header's rate is a ratio of small numbers, and blockette 100 has it as a float.
  const long factor =
      rate >= 1 ? std::lround(std::min(rate, 32767.0)) : -std::lround(std::min(1 / rate, 32767.0));
  bytes += fmt::format("{:06}D {}", first / record_bytes % 999'999 + 1, codes);
  put_big_endian(bytes, {{1900 + time.tm_year, 2},
                         {1 + time.tm_yday, 2},
                         {time.tm_hour, 1},
                         {time.tm_min, 1},
                         {time.tm_sec, 1},
                         {0, 1},
                         {fraction / 100, 2}});
  put_big_endian(bytes, {{std::ssize(samples), 2},
                         {factor, 2},
                         {1, 2},
                         {0, 3},
                         {3, 1},
                         {0, 4},
                         {record_header_bytes, 2},
                         {48, 2}});
  put_big_endian(bytes, {{1000, 2}, {56, 2}, {4, 1}, {1, 1}, {std::countr_zero(record_bytes), 1}, {0, 1}});
  put_big_endian(bytes, {{1001, 2}, {64, 2}, {0, 1}, {fraction % 100, 1}, {0, 2}});
  put_big_endian(bytes, {{100, 2}, {0, 2}, {bits_of(rate), 4}, {0, 4}});
  bytes.resize(first + record_header_bytes);
  for (const double sample : samples) put_big_endian(bytes, {{bits_of(sample), 4}});
  bytes.resize(first + record_bytes);
}

bool is_seismic(const Field& field) { return std::ranges::count(mseed_arrays, field.array) > 0; }

}  // namespace

void require_mseed_traces(const Model& model, const std::vector<Field>& recorded) {
  if (std::ranges::none_of(
          recorded, [&](const Field& field) { return is_seismic(field) && model.traces.takes(field); }))
    refuse("output.receivers.fields",
           "miniSEED holds velocity, displacement and pressure. Add one, or remove the format.");
  for (std::size_t i = 1; i < recorded.size() && model.on_earth; ++i) {
    if (is_seismic(recorded[i]) && recorded[i].component == 1 &&
        model.traces.takes(recorded[i]) != model.traces.takes(recorded[i - 1]))
      refuse("output.receivers.fields", "miniSEED's east and north each need both {} and {}. Give both.",
             recorded[i - 1].name, recorded[i].name);
  }
  if (model.receivers.size() > 100'000 || model.receiver_rate > 1e5)
    refuse("output.receivers.formats",
           "miniSEED holds up to 100,000 stations, at up to 100 kHz. Use `segy`.");
}

std::string mseed_records(const Model& model, const std::vector<Point>& receivers,
                          std::vector<FieldTraces> traces) {
  constexpr std::size_t most = (record_bytes - record_header_bytes) / 4;
  const std::vector<SeedName> names = seed_names(model);
  const std::size_t samples = traces.front().values.size() / names.size();
  const double rate = model.receiver_rate.value();
  std::string bytes;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (model.on_earth && traces.size() > 1) {
      const double north = model.on_earth(receivers[i]).north * std::numbers::pi / 180;
      for (std::size_t at = i * samples; at < (i + 1) * samples; ++at) {
        double &x = traces[0].values[at], &y = traces[1].values[at];
        std::tie(x, y) =
            std::pair(std::cos(north) * x - std::sin(north) * y, std::sin(north) * x + std::cos(north) * y);
      }
    }
    for (const auto& [field, values] : traces) {
      const std::string codes =
          fmt::format("{:5}  {}{:2}", names[i].station, seed_channel(model, field), names[i].network);
      for (std::size_t first = 0; first < samples; first += most)
        append_record(bytes, codes, model.origin_time.value_or(0) + static_cast<double>(first) / rate, rate,
                      std::span(values).subspan(i * samples + first, std::min(most, samples - first)));
    }
  }
  return bytes;
}

std::string station_xml(const Model& model, const std::vector<Point>& receivers,
                        const std::vector<Field>& written) {
  const std::vector<SeedName> names = seed_names(model);
  std::map<std::string, Field> channels;
  for (const Field& field : written) {
    if (is_seismic(field)) channels.emplace(seed_channel(model, field), field);
  }
  std::map<std::string, std::string> networks;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const EarthPosition place = model.on_earth(receivers[i]);
    const auto where = [&](double elevation) {
      return fmt::format(
          "<Latitude>{:.8f}</Latitude><Longitude>{:.8f}</Longitude><Elevation>{:.3f}</Elevation>",
          place.latitude, place.longitude, elevation);
    };
    const double depth = model.receivers[i].depth.value_or(0);
    std::string& text = networks[names[i].network];
    text += fmt::format("  <Station code=\"{0}\">{1}<Site><Name>{0}</Name></Site>\n", names[i].station,
                        where(receivers[i][2] + depth));
    for (const auto& [code, field] : channels)
      text += fmt::format(
          "   <Channel code=\"{}\" "
          "locationCode=\"\">{}<Depth>{}</Depth><Azimuth>{}</Azimuth><Dip>{}</Dip><SampleRate>{}</"
          "SampleRate></Channel>\n",
          code, where(receivers[i][2]), depth, code[2] == 'E' ? 90 : 0, code[2] == 'Z' ? -90 : 0,
          model.receiver_rate.value());
    text += "  </Station>\n";
  }
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<FDSNStationXML "
      "xmlns=\"http://www.fdsn.org/xml/station/1\" schemaVersion=\"1.1\">\n"
      " <Source>dgwave</Source><Created>{}</Created>\n",
      utc_text(model.origin_time.value_or(0)));
  for (const auto& [code, stations] : networks)
    text += fmt::format(" <Network code=\"{}\">\n{} </Network>\n", code, stations);
  return text + "</FDSNStationXML>\n";
}

}  // namespace dgwave
