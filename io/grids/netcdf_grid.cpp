// One variable of a NetCDF file, read by the CF conventions.
#include <netcdf.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/shared_library.hpp"
#include "core/text.hpp"
#include "io/grids/formats.hpp"
#include "io/grids/projection.hpp"

#define NETCDF(name) DGWAVE_LOADED(DGWAVE_NETCDF, name)

namespace dgwave {
namespace {

class NetcdfFile {
 public:
  /// An absolute path is never taken for a URL.
  explicit NetcdfFile(const Path& file)
      : is_open_(NETCDF(nc_open)(std::filesystem::absolute(file).c_str(), NC_NOWRITE, &id_) == NC_NOERR) {}
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() {
    if (is_open_) NETCDF(nc_close)(id_);
  }

  [[nodiscard]] std::optional<int> root() const { return is_open_ ? std::optional(id_) : std::nullopt; }

 private:
  int id_ = 0;
  bool is_open_;
};

struct Variable {
  int group, id;
  std::string name;

  /// Empty if it has none.
  [[nodiscard]] std::string text(const char* attribute) const {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    if (NETCDF(nc_inq_att)(group, id, attribute, &type, &length) != NC_NOERR) return "";
    std::string found(type == NC_CHAR ? length : 0, '\0');
    if (type == NC_CHAR) NETCDF(nc_get_att_text)(group, id, attribute, found.data());
    if (char* held = nullptr; type == NC_STRING && length == 1 &&
                              NETCDF(nc_get_att_string)(group, id, attribute, &held) == NC_NOERR) {
      found = held != nullptr ? held : "";
      NETCDF(nc_free_string)(1, &held);
    }
    return std::string(trim(found.substr(0, found.find('\0'))));
  }

  [[nodiscard]] std::vector<double> numbers(const char* attribute) const {
    std::size_t length = 0;
    if (NETCDF(nc_inq_attlen)(group, id, attribute, &length) != NC_NOERR) return {};
    std::vector<double> found(length);
    if (NETCDF(nc_get_att_double)(group, id, attribute, found.data()) == NC_NOERR) return found;
    const std::optional<double> written = parse_number(text(attribute));
    return written ? std::vector{*written} : std::vector<double>();
  }

  [[nodiscard]] double number(const char* attribute, double otherwise) const {
    const std::vector<double> found = numbers(attribute);
    return found.empty() ? otherwise : found.front();
  }

  [[nodiscard]] std::vector<int> dimensions() const {
    int count = 0;
    NETCDF(nc_inq_varndims)(group, id, &count);
    std::vector<int> ids(count);
    NETCDF(nc_inq_vardimid)(group, id, ids.data());
    return ids;
  }
};

/// In a group, or else in the nearest one above it.
std::optional<Variable> find_variable(int group, const std::string& name) {
  for (int id = 0;;) {
    if (NETCDF(nc_inq_varid)(group, name.c_str(), &id) == NC_NOERR) return Variable{group, id, name};
    if (NETCDF(nc_inq_grp_parent)(group, &group) != NC_NOERR) return std::nullopt;
  }
}

/// The stored values that stand for none.
std::vector<double> gaps_of(const Variable& variable, nc_type type) {
  std::vector<double> gaps = variable.numbers("missing_value");
  const double unwritten = type == NC_SHORT ? NC_FILL_SHORT : type == NC_INT ? NC_FILL_INT : NC_FILL_DOUBLE;
  gaps.push_back(variable.number("_FillValue", unwritten));
  for (double& gap : gaps) gap = type == NC_FLOAT ? static_cast<float>(gap) : gap;
  return gaps;
}

/// Those that the indices keep, times `factor`.
std::vector<double> read_values(const GridRequest& request, const Variable& variable,
                                const std::vector<StoredIndex>& indices, double factor) {
  std::vector<std::size_t> starts, counts;
  for (const StoredIndex& index : indices) {
    starts.push_back(index.first);
    counts.push_back(index.size);
  }
  std::vector<double> values(count_samples(request, indices));
  if (const int status = NETCDF(nc_get_vara_double)(variable.group, variable.id, starts.data(), counts.data(),
                                                    values.data());
      status != NC_NOERR)
    refuse(request.key + ".dataset", "'{}' cannot be read as numbers ({}).", variable.name,
           NETCDF(nc_strerror)(status));
  nc_type type = NC_NAT;
  NETCDF(nc_inq_vartype)(variable.group, variable.id, &type);
  const double wrap = lower_case(variable.text("_Unsigned")) != "true" ? 0
                      : type == NC_BYTE                                ? 0x1p8
                      : type == NC_SHORT                               ? 0x1p16
                                                                       : 0x1p32;
  const auto unwrapped = [&](double value) { return value < 0 ? value + wrap : value; };
  const std::vector<double> gaps = gaps_of(variable, type);
  std::vector<double> valid = variable.numbers("valid_range");
  if (valid.size() != 2)
    valid = {variable.number("valid_min", wrap > 0 ? 0 : -HUGE_VAL), variable.number("valid_max", HUGE_VAL)};
  const double scale = variable.number("scale_factor", 1), offset = variable.number("add_offset", 0);
  const bool is_packed = type != NC_FLOAT && type != NC_DOUBLE && !variable.numbers("scale_factor").empty();
  for (double& value : values) {
    const bool none = std::ranges::count(gaps, value) > 0 || unwrapped(value) < unwrapped(valid[0]) ||
                      unwrapped(value) > unwrapped(valid[1]);
    value = scale * unwrapped(value) + offset;
    // Packing leaves no exact zero, which is what tells a fluid from a solid.
    if (is_packed && std::abs(value) <= 0.501 * std::abs(scale)) value = 0;
    value = none ? NAN : factor * value;
  }
  return values;
}

/// The classic formats read what a file lacks as zeros.
bool is_cut_short(const Path& file, int root) {
  int format = 0;
  NETCDF(nc_inq_format)(root, &format);
  if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) return false;
  double total = 0;
  nc_type type = NC_NAT;
  for (Variable each{root, 0, ""}; NETCDF(nc_inq_vartype)(root, each.id, &type) == NC_NOERR; ++each.id) {
    std::size_t size = 0;
    NETCDF(nc_inq_type)(root, type, nullptr, &size);
    auto bytes = static_cast<double>(size);
    for (const int dimension : each.dimensions()) {
      NETCDF(nc_inq_dimlen)(root, dimension, &size);
      bytes *= static_cast<double>(size);
    }
    total += bytes;
  }
  return total > static_cast<double>(std::filesystem::file_size(file));
}

std::optional<int> axis_called(const std::string& name) {
  const std::array<std::vector<std::string>, 3> names{
      {{"x", "nx", "east", "easting", "distance", "projection_x_coordinate"},
       {"y", "ny", "north", "northing", "projection_y_coordinate"},
       {"z", "nz", "depth", "height", "altitude", "elevation"}}};
  for (int axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(names[axis], lower_case(name)) > 0) return axis;
  }
  return std::nullopt;
}

/// 0 for a longitude, and 1 for a latitude.
std::optional<int> angle_of(const Variable& variable) {
  const std::string name = lower_case(variable.name), units = lower_case(variable.text("units"));
  const bool is_angle = units.starts_with("deg");
  for (const std::string& word :
       {lower_case(variable.text("standard_name")), lower_case(variable.text("long_name")), name}) {
    if (word == "lon" || word == "long" || word == "longitude") return 0;
    if (word == "lat" || word == "latitude") return 1;
  }
  if (!is_angle) return std::nullopt;
  return units.ends_with('n') || units.ends_with("north") || name == "y" ? 1 : 0;
}

void describe_index(const GridRequest& request, int group, StoredIndex& index, StoredArray& array) {
  index.axis = axis_called(index.name);
  index.points_down = lower_case(index.name) == "depth";
  const std::optional<Variable> own = find_variable(group, index.name);
  if (!own || own->dimensions().size() != 1) return;
  if (const std::optional<int> angle = angle_of(*own)) {
    index.axis = angle;
    if (index.size == 1) return;
    index.coordinates = read_values(request, *own, {index}, 1);
    array.is_in_degrees = true;
    return;
  }
  if (index.size == 1) return;
  for (const char* attribute : {"standard_name", "axis"}) {
    if (const std::optional<int> axis = axis_called(own->text(attribute))) index.axis = axis;
  }
  const std::string positive = lower_case(own->text("positive"));
  index.points_down =
      positive.empty() ? index.points_down || own->text("standard_name") == "depth" : positive == "down";
  if (!positive.empty()) index.axis = 2;
  const std::string about =
      lower_case(own->text("long_name") + own->text("standard_name") + own->text("description"));
  index.from_sea_level =
      std::ranges::any_of(std::array{"sea level", "sea-level", "sea_level", "geoid", "msl"},
                          [&](const char* words) { return about.find(words) != std::string::npos; });
  const GridRequest in_metres{request.key, request.file, "", 1, "m"};
  index.coordinates =
      read_values(request, *own, {index}, unit_factor(in_metres, own->name, own->text("units")));
}

/// That which its grid mapping names.
std::string crs_of(const Variable& variable) {
  const std::optional<Variable> mapping = find_variable(variable.group, variable.text("grid_mapping"));
  for (const char* attribute : {"crs_wkt", "spatial_ref", "epsg_code", "proj4text"}) {
    if (mapping && !mapping->text(attribute).empty()) return mapping->text(attribute);
  }
  return "";
}

/// Of a file that has just one array with so many indices.
std::string only_variable(const GridRequest& request, int root) {
  std::vector<std::string> names = netcdf_variables(request.file);
  std::erase_if(names, [&](const std::string& name) {
    return std::ssize(find_variable(root, name).value().dimensions()) < request.dim;
  });
  return names.size() == 1 ? names.front() : "";
}

}  // namespace

std::optional<StoredArray> read_netcdf_array(const GridRequest& request) {
  const NetcdfFile file(request.file);
  if (!file.root()) return std::nullopt;
  int group = *file.root();
  const Path path = Path("/") / (request.dataset.empty() ? only_variable(request, group) : request.dataset);
  if (path.parent_path() != "/" &&
      NETCDF(nc_inq_grp_full_ncid)(group, path.parent_path().c_str(), &group) != NC_NOERR)
    return std::nullopt;
  const std::optional<Variable> variable = find_variable(group, path.filename());
  if (!variable || variable->group != group) return std::nullopt;
  if (is_cut_short(request.file, group))
    refuse(request.key + ".file", "{} is cut short. Copy it again.", request.file.string());
  StoredArray array{.indices = {}, .crs = crs_of(*variable), .has_unit = !variable->text("units").empty()};
  for (const int dimension : variable->dimensions()) {
    std::array<char, NC_MAX_NAME + 1> name{};
    std::size_t size = 0;
    NETCDF(nc_inq_dim)(group, dimension, name.data(), &size);
    // Plain HDF5 has no names for its indices.
    array.indices.push_back(
        {size, std::string_view(name.data()).starts_with("phony_dim") ? "" : name.data()});
    describe_index(request, group, array.indices.back(), array);
  }
  if (array.is_in_degrees) array.crs = long_lat_crs;
  crop_to_mesh(request, array);
  const std::vector<StoredIndex> stored = array.indices;
  fit_indices(request, array.indices);
  // A bathymetry may hold depths, where a surface of layers wants heights.
  const bool is_depth = lower_case(variable->text("positive")) == "down" ||
                        variable->text("standard_name").starts_with("sea_floor_depth");
  const double factor = (is_depth && request.wants_heights ? -1 : 1) *
                        unit_factor(request, variable->name, variable->text("units"));
  array.values = read_wrapped(stored, [&](const std::vector<StoredIndex>& block) {
    return read_values(request, *variable, block, factor);
  });
  return array;
}

std::vector<std::string> netcdf_variables(const Path& file) {
  const NetcdfFile opened(file);
  std::vector<std::string> names;
  for (std::array<char, NC_MAX_NAME + 1> name{};
       opened.root() &&
       NETCDF(nc_inq_varname)(*opened.root(), static_cast<int>(names.size()), name.data()) == NC_NOERR;)
    names.emplace_back(name.data());
  return names;
}

}  // namespace dgwave
