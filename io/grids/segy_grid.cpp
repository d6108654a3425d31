// A model in SEG-Y, through segyio: a trace for each place, with a sample for each depth.
#ifdef DGWAVE_SEGYIO
#include <segyio/segy.h>
#endif

#include <cstring>

#include "core/error.hpp"
#include "io/grids/formats.hpp"
#include "io/seismic/segy_traces.hpp"

namespace dgwave {
#ifndef DGWAVE_SEGYIO
StoredArray read_segy_array(const GridRequest& request) { refuse_for_lack_of_segyio(request.key + ".file"); }
#else
namespace {

class SegyModel {
 public:
  explicit SegyModel(const GridRequest& request) : request_(request) {
    segy_file* opened = segy_open(request.file.c_str(), "rb");
    if (opened == nullptr) request_.refuse_file("cannot be opened");
    file_.reset(opened, segy_close);
    read_binary_header();
    // A little-endian file's format is a multiple of 256.
    if (binary(SEGY_BIN_FORMAT) % 256 == 0) {
      segy_set_format(opened, SEGY_LSB);
      read_binary_header();
    }
    format_ = binary(SEGY_BIN_FORMAT);
    samples_ = binary(SEGY_BIN_SAMPLES);
    if (samples_ == 0 || std::ranges::count(std::array{1, 2, 3, 5, 8}, format_) == 0)
      request_.refuse_file(
          fmt::format("is no SEG-Y that dgwave reads: its header gives {} samples a trace in format {}. The "
                      "formats are 1, 2, 3, 5 and 8",
                      samples_, format_));
    segy_set_format(opened, format_);
    trace_bytes_ = segy_trsize(format_, samples_);
    // Before revision 1 the count of further headers was free for any use.
    first_trace_ +=
        binary(SEGY_BIN_SEGY_REVISION) > 0 ? SEGY_TEXT_HEADER_SIZE * binary(SEGY_BIN_EXT_HEADERS) : 0;
    const long bytes = static_cast<long>(std::filesystem::file_size(request.file)) - first_trace_;
    traces_ = std::max(0L, bytes / (SEGY_TRACE_HEADER_SIZE + trace_bytes_));
    if (traces_ == 0 || bytes % (SEGY_TRACE_HEADER_SIZE + trace_bytes_) != 0)
      request_.refuse_file(
          fmt::format("is cut short in trace {}, if each has {} samples as its header says. Copy it again",
                      traces_ + 1, samples_));
  }

  [[nodiscard]] StoredArray read() const {
    if (request_.dim == 1) request_.refuse_file("holds a model of a volume, not a surface");
    StoredArray array{horizontal_indices()};
    StoredIndex& depth =
        array.indices.emplace_back(StoredIndex{static_cast<std::size_t>(samples_), "depth", 2});
    // Where a time would be in milliseconds, a depth is in metres.
    const double interval = (binary(SEGY_BIN_INTERVAL) > 0 ? binary(SEGY_BIN_INTERVAL)
                                                           : field(0, SEGY_TR_SAMPLE_INTER) & 0xffff) /
                            1e3;
    if (!request_.spacing && interval == 0) refuse_lack("sample interval");
    const int last = request_.dim - 1;
    depth.coordinates = evenly(depth.size, request_.origin ? (*request_.origin)[last] : 0,
                               request_.spacing ? (*request_.spacing)[last] : -metres() * interval);
    array.values.reserve(count_samples(request_, array.indices));
    const double factor = unit_factor(request_, "the model", "");
    std::vector<char> bytes(trace_bytes_);
    for (int trace = 0; trace < traces_; ++trace) {
      if (const int own = field(trace, SEGY_TR_SAMPLE_COUNT) & 0xffff; own != 0 && own != samples_)
        request_.refuse_file(
            fmt::format("has {} samples in trace {}, where its header says {}", own, trace + 1, samples_));
      if (segy_readtrace(file_.get(), trace, bytes.data(), first_trace_, trace_bytes_) != SEGY_OK)
        request_.refuse_file(fmt::format("cannot be read at trace {}", trace + 1));
      segy_to_native(format_, samples_, bytes.data());
      for (int i = 0; i < samples_; ++i) {
        if (!std::isfinite(array.values.emplace_back(factor * sample(bytes, i))))
          request_.refuse_file(
              fmt::format("is damaged: sample {} of trace {} is not a number", i + 1, trace + 1));
      }
    }
    return array;
  }

 private:
  [[noreturn]] void refuse_lack(const char* what) const {
    refuse(request_.key + ".spacing",
           "the key is missing, and the headers of {} give no {}. Add it, with a negative last entry if the "
           "mesh's last axis points up.",
           request_.file.string(), what);
  }

  void read_binary_header() {
    if (segy_binheader(file_.get(), header_.data()) != SEGY_OK)
      request_.refuse_file("is cut short: SEG-Y's headers alone take 3,600 bytes");
  }

  [[nodiscard]] int binary(int place) const {
    std::int32_t value = 0;
    segy_get_bfield(header_.data(), place, &value);
    return value & 0xffff;
  }

  [[nodiscard]] std::int32_t field(long trace, int place) const {
    std::array<char, SEGY_TRACE_HEADER_SIZE> header{};
    std::int32_t value = 0;
    segy_traceheader(file_.get(), static_cast<int>(trace), header.data(), first_trace_, trace_bytes_);
    segy_get_field(header.data(), place, &value);
    return value;
  }

  [[nodiscard]] double sample(const std::vector<char>& bytes, std::size_t number) const {
    const auto as = [&](auto value) {
      std::memcpy(&value, &bytes[number * sizeof value], sizeof value);
      return static_cast<double>(value);
    };
    return format_ == SEGY_SIGNED_INTEGER_4_BYTE ? as(std::int32_t())
           : format_ == SEGY_SIGNED_SHORT_2_BYTE ? as(std::int16_t())
           : format_ == SEGY_SIGNED_CHAR_1_BYTE  ? as(std::int8_t())
                                                 : as(0.0F);
  }

  /// In a unit of the headers' lengths.
  [[nodiscard]] double metres() const { return binary(SEGY_BIN_MEASUREMENT_SYSTEM) == 2 ? 0.3048 : 1; }

  /// The midpoint's, the receiver's or the source's: the first that the file fills in.
  [[nodiscard]] Point position(long trace) const {
    const auto scalar = static_cast<std::int16_t>(field(trace, SEGY_TR_SOURCE_GROUP_SCALAR));
    const double unit = metres() * (scalar < 0 ? -1.0 / scalar : std::max<double>(scalar, 1));
    for (const int x : {SEGY_TR_CDP_X, SEGY_TR_GROUP_X, SEGY_TR_SOURCE_X}) {
      if (field(0, x) != field(traces_ - 1, x) || field(0, x + 4) != field(traces_ - 1, x + 4))
        return {unit * field(trace, x), unit * field(trace, x + 4), 0};
    }
    return {};
  }

  static std::vector<double> evenly(std::size_t count, double first, double spacing) {
    std::vector<double> coordinates(count);
    for (std::size_t i = 0; i < count; ++i) coordinates[i] = first + static_cast<double>(i) * spacing;
    return coordinates;
  }

  /// The traces of one line: those from the first on that share its inline number, or else its crossline's.
  [[nodiscard]] long line_length() const {
    const int shared =
        field(0, SEGY_TR_INLINE) == field(1, SEGY_TR_INLINE) ? SEGY_TR_INLINE : SEGY_TR_CROSSLINE;
    long length = 1;
    while (length < traces_ && field(length, shared) == field(0, shared)) ++length;
    if (length == 1 || length == traces_)
      request_.refuse_file(
          "holds one line, and the mesh is 3D. A volume has its inline and crossline numbers in bytes 189 "
          "and 193");
    for (long trace = 0; trace < traces_; ++trace) {
      if (traces_ % length != 0 || field(trace, shared) != field(trace / length * length, shared))
        request_.refuse_file(
            fmt::format("has lines of unequal length: the first has {} of its {} traces", length, traces_));
    }
    return length;
  }

  /// The case's keys overrule the headers, which many programs leave empty or wrong.
  [[nodiscard]] std::vector<StoredIndex> horizontal_indices() const {
    const long length = request_.dim == 3 ? line_length() : traces_;
    std::vector<std::pair<long, long> > runs{{length, 1}};  // each index's count and stride
    if (request_.dim == 3) runs.insert(runs.begin(), {traces_ / length, length});
    const Point first = position(0), across = position(runs[0].second) - first;
    const bool turned = request_.dim == 3 && std::abs(across[1]) > std::abs(across[0]);
    std::vector<StoredIndex> indices;
    for (const auto& [count, stride] : runs) {
      const int axis = static_cast<int>(indices.size()) ^ (turned ? 1 : 0);
      const Point step =
          1 / std::max(1.0, static_cast<double>(count - 1)) * (position((count - 1) * stride) - first);
      const bool askew = std::abs(step[1 - axis]) * static_cast<double>(count) > 0.5 * std::abs(step[axis]);
      if (!request_.spacing && count > 1 && (norm(step) == 0 || (askew && request_.dim == 3)))
        refuse_lack(askew ? "grid along the mesh's axes" : "coordinates");
      // A 2D line that runs across the map is measured along itself.
      const std::vector<double> own = evenly(count,
                                             request_.origin ? (*request_.origin)[axis]
                                             : askew         ? 0
                                                             : first[axis],
                                             request_.spacing ? (*request_.spacing)[axis]
                                             : askew          ? norm(step)
                                                              : step[axis]);
      for (long i = 0; i < count && !request_.spacing; ++i) {
        // Coordinates may be rounded to the metre.
        if (norm(position(i * stride) - first - static_cast<double>(i) * step) >
            std::max(1.0, 0.25 * norm(step)))
          request_.refuse_file(
              fmt::format("is not an even grid: trace {} lies at {}. If its headers are wrong, give `origin` "
                          "and `spacing`",
                          i * stride + 1, format_point(position(i * stride), 2)));
      }
      indices.push_back({own.size(), "trace", axis, own});
    }
    return indices;
  }

  const GridRequest& request_;
  std::shared_ptr<segy_file> file_;
  std::array<char, SEGY_BINARY_HEADER_SIZE> header_{};
  int format_ = 0, samples_ = 0, trace_bytes_ = 0;
  long first_trace_ = SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE, traces_ = 0;
};

}  // namespace

StoredArray read_segy_array(const GridRequest& request) { return SegyModel(request).read(); }
#endif

}  // namespace dgwave
