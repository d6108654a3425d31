#include "io/netcdf_grid.hpp"

#include <netcdf.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace dgwave {
namespace {

constexpr double max_grid_samples = 2e9;

class NetcdfFile {
 public:
  /// An absolute path is never taken for a URL.
  explicit NetcdfFile(const Path& file)
      : is_open_(nc_open(std::filesystem::absolute(file).c_str(), NC_NOWRITE, &id_) == NC_NOERR) {}
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() {
    if (is_open_) nc_close(id_);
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
    if (nc_inq_att(group, id, attribute, &type, &length) != NC_NOERR) return "";
    std::string found(type == NC_CHAR ? length : 0, '\0');
    if (type == NC_CHAR) nc_get_att_text(group, id, attribute, found.data());
    if (char* held = nullptr;
        type == NC_STRING && length == 1 && nc_get_att_string(group, id, attribute, &held) == NC_NOERR) {
      found = held != nullptr ? held : "";
      nc_free_string(1, &held);
    }
    return std::string(trim(found.substr(0, found.find('\0'))));
  }

  [[nodiscard]] std::vector<double> numbers(const char* attribute) const {
    std::size_t length = 0;
    if (nc_inq_attlen(group, id, attribute, &length) != NC_NOERR) return {};
    std::vector<double> found(length);
    if (nc_get_att_double(group, id, attribute, found.data()) == NC_NOERR) return found;
    const std::optional<double> written = parse_number(text(attribute));
    return written ? std::vector{*written} : std::vector<double>();
  }

  [[nodiscard]] double number(const char* attribute, double otherwise) const {
    const std::vector<double> found = numbers(attribute);
    return found.empty() ? otherwise : found.front();
  }

  [[nodiscard]] std::vector<int> dimensions() const {
    int count = 0;
    nc_inq_varndims(group, id, &count);
    std::vector<int> ids(count);
    nc_inq_vardimid(group, id, ids.data());
    return ids;
  }
};

/// In a group, or else in the nearest one above it.
std::optional<Variable> find_variable(int group, const std::string& name) {
  for (int id = 0;;) {
    if (nc_inq_varid(group, name.c_str(), &id) == NC_NOERR) return Variable{group, id, name};
    if (nc_inq_grp_parent(group, &group) != NC_NOERR) return std::nullopt;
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

std::vector<double> read_values(const GridRequest& request, const Variable& variable, std::size_t count,
                                const std::string& unit) {
  const std::string units = variable.text("units");
  const std::optional<Unit> given = parse_unit(units), wanted = parse_unit(unit);
  if (!units.empty() && !(given && given->measures_as(wanted.value()))) {
    refuse(request.key + ".dataset",
           "'{}' in {} is in '{}', which cannot be converted to {}. Convert the file.", variable.name,
           request.file.string(), units.substr(0, 60), unit.empty() ? "a pure number" : unit);
  }
  std::vector<double> values(count);
  if (const int status = nc_get_var_double(variable.group, variable.id, values.data()); status != NC_NOERR)
    refuse(request.key + ".dataset", "'{}' cannot be read as numbers ({}).", variable.name,
           nc_strerror(status));
  nc_type type = NC_NAT;
  nc_inq_vartype(variable.group, variable.id, &type);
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
    value = none ? NAN : given.value().factor * value;
  }
  return values;
}

/// The classic formats read what a file lacks as zeros.
bool is_cut_short(const Path& file, int root) {
  int format = 0;
  nc_inq_format(root, &format);
  if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) return false;
  double total = 0;
  nc_type type = NC_NAT;
  for (Variable each{root, 0, ""}; nc_inq_vartype(root, each.id, &type) == NC_NOERR; ++each.id) {
    std::size_t size = 0;
    nc_inq_type(root, type, nullptr, &size);
    auto bytes = static_cast<double>(size);
    for (const int dimension : each.dimensions()) {
      nc_inq_dimlen(root, dimension, &size);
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

void describe_index(const GridRequest& request, int group, StoredIndex& index) {
  index.axis = axis_called(index.name);
  index.points_down = lower_case(index.name) == "depth";
  const std::optional<Variable> own = find_variable(group, index.name);
  if (!own || own->dimensions().size() != 1 || index.size == 1) return;
  const std::string name = lower_case(index.name);
  if (lower_case(own->text("units")).starts_with("degree") || name.starts_with("lon") ||
      name.starts_with("lat")) {
    refuse(request.key + ".file",
           "the axis '{}' of {} is in degrees. Project the model to the mesh's metres.", index.name,
           request.file.string());
  }
  for (const char* attribute : {"standard_name", "axis"}) {
    if (const std::optional<int> axis = axis_called(own->text(attribute))) index.axis = axis;
  }
  const std::string positive = lower_case(own->text("positive"));
  index.points_down =
      positive.empty() ? index.points_down || own->text("standard_name") == "depth" : positive == "down";
  if (!positive.empty()) index.axis = 2;
  index.coordinates = read_values(request, *own, index.size, "m");
}

}  // namespace

void fit_indices(const GridRequest& request, std::vector<StoredIndex>& indices) {
  const std::size_t stored = indices.size();
  for (const bool named_too : {false, true}) {
    for (std::size_t i = 0; i < indices.size() && std::ssize(indices) > request.dim;) {
      const bool spare =
          indices[i].size == 1 && !indices[i].name.empty() && (named_too || !axis_called(indices[i].name));
      spare ? void(indices.erase(indices.begin() + static_cast<std::ptrdiff_t>(i))) : void(++i);
    }
  }
  if (std::ssize(indices) != request.dim) {
    refuse(request.key + ".dataset",
           "'{}' has {} indices, and the mesh is {}D. Give it one for each axis; an axis along which nothing "
           "varies may have one sample.",
           request.dataset, stored, request.dim);
  }
  double count = 1;
  for (const StoredIndex& index : indices) count *= static_cast<double>(index.size);
  if (count < 1 || count > max_grid_samples)
    refuse(request.key + ".dataset", "'{}' must have from 1 to {:.0e} samples. Crop or thin it.",
           request.dataset, max_grid_samples);
}

std::optional<StoredArray> read_netcdf_array(const GridRequest& request) {
  const NetcdfFile file(request.file);
  const Path path = Path("/") / request.dataset;
  int group = file.root().value_or(0);
  if (!file.root() || (path.parent_path() != "/" &&
                       nc_inq_grp_full_ncid(group, path.parent_path().c_str(), &group) != NC_NOERR))
    return std::nullopt;
  const std::optional<Variable> variable = find_variable(group, path.filename());
  if (!variable || variable->group != group) return std::nullopt;
  StoredArray array;
  std::size_t count = 1;
  for (const int dimension : variable->dimensions()) {
    std::array<char, NC_MAX_NAME + 1> name{};
    std::size_t size = 0;
    nc_inq_dim(group, dimension, name.data(), &size);
    // Plain HDF5 has no names for its indices.
    array.indices.push_back(
        {size, std::string_view(name.data()).starts_with("phony_dim") ? "" : name.data()});
    count *= size;
  }
  fit_indices(request, array.indices);
  if (is_cut_short(request.file, group))
    refuse(request.key + ".file", "{} is cut short. Copy it again.", request.file.string());
  for (StoredIndex& index : array.indices) describe_index(request, group, index);
  array.values = read_values(request, *variable, count, request.unit);
  return array;
}

std::vector<std::string> netcdf_variables(const Path& file) {
  const NetcdfFile opened(file);
  std::vector<std::string> names;
  for (std::array<char, NC_MAX_NAME + 1> name{};
       opened.root() &&
       nc_inq_varname(*opened.root(), static_cast<int>(names.size()), name.data()) == NC_NOERR;)
    names.emplace_back(name.data());
  return names;
}

}  // namespace dgwave
