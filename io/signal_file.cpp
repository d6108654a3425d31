#include "io/signal_file.hpp"

#include <sndfile.hh>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/table.hpp"

namespace dgwave {
namespace {

constexpr sf_count_t max_frames = 50'000'000;
constexpr std::size_t max_signal_rows = 10'000'000;

void read_wav(const Path& file, const std::string& key, std::vector<double>& times,
              std::vector<double>& values) {
  require_file(file, key);
  SndfileHandle sound(file.c_str());
  if (sound.error() != 0) refuse(key, "cannot read {} as WAV: {}", file.string(), sound.strError());
  if (sound.channels() != 1)
    refuse(key, "{} has {} channels. Save the one that is meant as a mono file.", file.string(),
           sound.channels());
  if (sound.frames() > max_frames)
    refuse(key, "{} has {} samples; the limit is {}.", file.string(), sound.frames(), max_frames);
  values.resize(sound.frames());
  values.resize(sound.readf(values.data(), sound.frames()));
  for (std::size_t i = 0; i < values.size(); ++i)
    times.push_back(static_cast<double>(i) / sound.samplerate());
}

void read_csv(const Path& file, const std::string& key, std::vector<double>& times,
              std::vector<double>& values) {
  const std::vector<Column> columns{{{"t", "time"}, true, "s"}, {{"value", "s", "signal", "amplitude"}}};
  read_table(
      read_table_text(file, key), file, key, {columns, max_signal_rows, true}, [&](const TableRow& row) {
        if (!times.empty() && row.numbers[0] <= times.back()) {
          refuse(
              key,
              "{}:{}: the time {} does not come after {}. Times must increase, in the first column unless it "
              "is headed `t`.",
              file.string(), row.line, row.numbers[0], times.back());
        }
        times.push_back(row.numbers[0]);
        values.push_back(row.numbers[1]);
      });
}

}  // namespace

Signal read_signal(const Path& file, const std::string& key) {
  std::vector<double> times;
  std::vector<double> values;
  (lower_case(file.extension().string()) == ".wav" ? read_wav : read_csv)(file, key, times, values);
  if (times.size() < 2) refuse(key, "{} needs at least two samples.", file.string());
  return sampled_signal(std::move(times), std::move(values));
}

}  // namespace dgwave
