// The one band of a GeoTIFF, through libgeotiff and libtiff.
#include <geo_normalize.h>
#include <geotiff.h>
#include <geovalues.h>
#include <xtiffio.h>

#include <cstring>
#include <regex>

#include "core/error.hpp"
#include "core/shared_library.hpp"
#include "core/text.hpp"
#include "io/grids/formats.hpp"
#include "io/grids/projection.hpp"

#define GEOTIFF(name) DGWAVE_LOADED(DGWAVE_GEOTIFF, name)

namespace dgwave {
namespace {

constexpr std::uint32_t gdal_metadata = 42112, gdal_nodata = 42113, most_pixels_across = 10'000'000;

template <class Sample>
double sample_from(const char* bytes) {
  Sample value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): libgeotiff's type of callback
void stay_silent(GTIF* /*keys*/, int /*level*/, const char* /*message*/, ...) {}

class GeoTiff {
 public:
  explicit GeoTiff(const GridRequest& request) : request_(request) {
    GEOTIFF(TIFFSetWarningHandler)(nullptr);
    GEOTIFF(TIFFSetErrorHandler)(nullptr);
    TIFF* opened = GEOTIFF(XTIFFOpen)(request.file.c_str(), "rm");
    if (opened == nullptr) request_.refuse_file("is not a TIFF file, or is damaged");
    tiff_.reset(opened, GEOTIFF(XTIFFClose));
    GTIF* keys = GEOTIFF(GTIFNewEx)(opened, stay_silent, nullptr);
    if (keys == nullptr) request_.refuse_file("has damaged GeoTIFF keys");
    keys_.reset(keys, GEOTIFF(GTIFFree));
  }

  [[nodiscard]] StoredArray read() const {
    if (const auto bands = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL); bands != 1)
      request_.refuse_file(fmt::format("has {} bands, as a picture does. Give a model with one", bands));
    const auto width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
               height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    if (std::max(width, height) > most_pixels_across)
      request_.refuse_file(fmt::format("is over {} pixels across", most_pixels_across));
    StoredArray array{{{height, "y", 1}, {width, "x", 0}}};
    if (request_.dim != 2)
      request_.refuse_file(
          "holds a map, which can give only a surface of a 3D mesh, or a material of a 2D one");
    add_coordinates(array);
    add_crs(array);
    crop_to_mesh(request_, array);
    array.values = read_wrapped(array.indices,
                                [&](const std::vector<StoredIndex>& block) { return read_samples(block); });
    const std::optional<double> none = parse_number(trim(text(gdal_nodata)));
    const double scale = parse_number(metadata("scale")).value_or(1),
                 offset = parse_number(metadata("offset")).value_or(0);
    const double factor = unit_factor(request_, "the band", unit());
    for (double& value : array.values) {
      // Many elevation models mark their voids without saying so.
      const bool is_void =
          std::abs(value) > 1e30 || (none ? static_cast<float>(value) == static_cast<float>(*none)
                                          : value == -32768 || value == -32767 || value == -9999);
      value = is_void ? NAN : factor * (scale * value + offset);
    }
    return array;
  }

 private:
  template <class T>
  [[nodiscard]] T tag(std::uint32_t number) const {
    T value{};
    GEOTIFF(TIFFGetFieldDefaulted)(tiff_.get(), number, &value);
    return value;
  }

  [[nodiscard]] int key(geokey_t name) const {
    unsigned short value = 0;
    GEOTIFF(GTIFKeyGetSHORT)(keys_.get(), name, &value, 0, 1);
    return value;
  }

  /// One of GDAL's tags, which libtiff counts only if it does not know them.
  [[nodiscard]] std::string text(std::uint32_t number) const {
    const TIFFField* field = GEOTIFF(TIFFFindField)(tiff_.get(), number, TIFF_ASCII);
    if (field == nullptr) return "";
    const char* letters = nullptr;
    std::uint32_t count = UINT32_MAX;
    GEOTIFF(TIFFFieldPassCount)
    (field) != 0 ? GEOTIFF(TIFFGetField)(tiff_.get(), number, &count, &letters)
                 : GEOTIFF(TIFFGetField)(tiff_.get(), number, &letters);
    return letters != nullptr ? std::string(letters, strnlen(letters, count)) : "";
  }

  [[nodiscard]] std::string metadata(const std::string& role) const {
    const std::string all = text(gdal_metadata);
    std::smatch found;
    return std::regex_search(all, found, std::regex("role=\"" + role + "\">([^<]{1,40})<")) ? found.str(1)
                                                                                            : "";
  }

  /// Empty if it names none.
  [[nodiscard]] std::string unit() const {
    // EPSG's codes of the foot, the US survey foot, and the vertical systems in those.
    constexpr std::array in_feet{9002, 9003, 5702, 5754, 6130, 6358, 6360, 8050, 8051, 8052, 8053, 8228};
    const std::string named = metadata("unittype");
    const bool is_feet = std::regex_search(named, std::regex("foot|feet|ftus|us-ft", std::regex::icase)) ||
                         std::ranges::count(in_feet, key(VerticalUnitsGeoKey)) +
                                 std::ranges::count(in_feet, key(VerticalCSTypeGeoKey)) >
                             0;
    return is_feet ? "ft" : named;
  }

  void add_coordinates(StoredArray& array) const {
    const double half = key(GTRasterTypeGeoKey) == RasterPixelIsPoint ? 0 : 0.5;
    std::array<Point, 3> corners{{{half, half, 0}, {half + 1, half, 0}, {half, half + 1, 0}}};
    for (Point& corner : corners) {
      if (GEOTIFF(GTIFImageToPCS)(keys_.get(), corner.data(), &corner[1]) == 0) return;
    }
    const std::array steps{corners[1] - corners[0], corners[2] - corners[0]};
    if (steps[0][1] != 0 || steps[1][0] != 0) request_.refuse_file("is rotated. Warp it so that north is up");
    for (StoredIndex& index : array.indices) {
      const int axis = index.axis.value();
      for (std::size_t i = 0; i < index.size; ++i)
        index.coordinates.push_back(corners[0][axis] + static_cast<double>(i) * steps[axis][axis]);
    }
  }

  void add_crs(StoredArray& array) const {
    const int model = key(GTModelTypeGeoKey);
    if (array.indices[0].coordinates.empty() || (model != ModelTypeGeographic && model != ModelTypeProjected))
      return;
    array.is_in_degrees = model == ModelTypeGeographic;
    const int code = key(array.is_in_degrees ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey);
    if (array.is_in_degrees && (code == GCS_WGS_84 || code == 0 || code == KvUserDefined)) {
      array.crs = long_lat_crs;
    } else if (code != 0 && code != KvUserDefined) {
      array.crs = fmt::format("EPSG:{}", code);
    } else if (GTIFDefn definition{}; GEOTIFF(GTIFGetDefn)(keys_.get(), &definition) != 0) {
      const std::shared_ptr<char> words(GEOTIFF(GTIFGetProj4Defn)(&definition), GEOTIFF(GTIFFreeMemory));
      if (words && std::strstr(words.get(), "+proj=") != nullptr) array.crs = words.get();
    }
  }

  [[nodiscard]] auto sample_reader(int bits) const {
    const int format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    using Reader = double (*)(const char*);
    const std::array<std::tuple<int, int, Reader>, 8> all{
        {{SAMPLEFORMAT_UINT, 8, sample_from<std::uint8_t>},
         {SAMPLEFORMAT_UINT, 16, sample_from<std::uint16_t>},
         {SAMPLEFORMAT_UINT, 32, sample_from<std::uint32_t>},
         {SAMPLEFORMAT_INT, 8, sample_from<std::int8_t>},
         {SAMPLEFORMAT_INT, 16, sample_from<std::int16_t>},
         {SAMPLEFORMAT_INT, 32, sample_from<std::int32_t>},
         {SAMPLEFORMAT_IEEEFP, 32, sample_from<float>},
         {SAMPLEFORMAT_IEEEFP, 64, sample_from<double>}}};
    for (const auto& [its_format, its_bits, reader] : all) {
      if (its_format == format && its_bits == bits) return reader;
    }
    request_.refuse_file(
        fmt::format("has samples of {} bits in TIFF's format {}. Convert them to floats", bits, format));
  }

  /// From the tiles or strips that hold them.
  [[nodiscard]] std::vector<double> read_samples(const std::vector<StoredIndex>& indices) const {
    constexpr double most_block_bytes = 4e9;
    TIFF* tiff = tiff_.get();
    const bool tiled = GEOTIFF(TIFFIsTiled)(tiff) != 0;
    const std::size_t bytes = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8;
    const auto reader = sample_reader(tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE));
    const std::size_t wide = tag<std::uint32_t>(tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH),
                      high = tiled ? tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                                   : std::min(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                              tag<std::uint32_t>(TIFFTAG_IMAGELENGTH));
    if (wide * high == 0 || static_cast<double>(wide * high) * static_cast<double>(bytes) > most_block_bytes)
      request_.refuse_file("is damaged, or has strips of over 4 GB");
    const StoredIndex &rows = indices[0], &columns = indices[1];
    count_samples(request_, indices);
    std::vector<double> values;
    const auto block = std::make_unique_for_overwrite<char[]>(wide * high * bytes);
    for (std::size_t top = rows.first / high * high; top < rows.first + rows.size; top += high) {
      const std::size_t bottom = std::min(top + high, rows.first + rows.size);
      for (std::size_t left = columns.first / wide * wide; left < columns.first + columns.size;
           left += wide) {
        const tmsize_t read = tiled ? GEOTIFF(TIFFReadTile)(tiff, block.get(), left, top, 0, 0)
                                    : GEOTIFF(TIFFReadEncodedStrip)(tiff, top / high, block.get(), -1);
        if (read < static_cast<tmsize_t>((bottom - top) * wide * bytes))
          request_.refuse_file(fmt::format("is cut short or damaged at row {}. Copy it again", top + 1));
        values.resize((bottom - rows.first) * columns.size);
        for (std::size_t y = std::max(top, rows.first); y < bottom; ++y) {
          for (std::size_t x = std::max(left, columns.first);
               x < std::min(left + wide, columns.first + columns.size); ++x)
            values[(y - rows.first) * columns.size + x - columns.first] =
                reader(&block[((y - top) * wide + x - left) * bytes]);
        }
      }
    }
    return values;
  }

  const GridRequest& request_;
  std::shared_ptr<TIFF> tiff_;
  std::shared_ptr<GTIF> keys_;
};

}  // namespace

StoredArray read_geotiff_array(const GridRequest& request) { return GeoTiff(request).read(); }

}  // namespace dgwave
