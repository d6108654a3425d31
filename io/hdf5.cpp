#include "io/hdf5.hpp"

#include <hdf5.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "io/hdf5_driver.hpp"

namespace dgwave::hdf5 {
namespace {

constexpr hsize_t page_bytes = 4096;

/// HDF5 prints its errors unless each thread says not to, and at exit can crash on a file that failed.
void silence() {
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
}

hid_t native(Type type) {
  switch (type) {
    case Type::u8:
      return H5T_NATIVE_UINT8;
    case Type::i32:
      return H5T_NATIVE_INT32;
    case Type::i64:
      return H5T_NATIVE_INT64;
    case Type::f32:
      return H5T_NATIVE_FLOAT;
    default:
      return H5T_NATIVE_DOUBLE;
  }
}

/// Only chunks wait in memory. A flush looks at all of the file's unwritten bookkeeping, so others are spared
/// it.
bool caches_values(hid_t object) {
  if (H5Iget_type(object) != H5I_DATASET) return false;
  const hid_t creation = H5Dget_create_plist(object);
  const bool chunked = H5Pget_layout(creation) == H5D_CHUNKED;
  H5Pclose(creation);
  return chunked;
}

std::vector<hsize_t> sizes(const Extent& extent) { return {extent.begin(), extent.end()}; }

std::size_t product(const Extent& extent) {
  return std::accumulate(extent.begin(), extent.end(), std::size_t{1}, std::multiplies());
}

}  // namespace

void start() {
  silence();
  H5open();
}

Object::Object(std::int64_t id, Path file, Mode mode) : file_(std::move(file)), mode_(mode) {
  check(id);
  id_ = std::shared_ptr<std::int64_t>(new std::int64_t(id), [mode](const std::int64_t* held) {
    // HDF5 frees a dataset that fails to close, yet keeps its id and crashes on it. So one that cannot be
    // written stays open, and the file's next flush reports it.
    if (mode == Mode::parallel || !caches_values(*held) || H5Dflush(*held) >= 0) H5Idec_ref(*held);
    delete held;
  });
}

void Object::check(std::int64_t status) const {
  if (status < 0)
    fail("cannot access {}: {}", file_.string(),
         errno != 0 ? std::strerror(errno) : "it is damaged or incomplete");
}

Object Object::unlocked_access(const Path& file) {
  silence();
  Object access(H5Pcreate(H5P_FILE_ACCESS), file);
  access.check(H5Pset_file_locking(access.id(), false, true));
  access.check(H5Pset_sieve_buf_size(access.id(), 0));
  return access;
}

Object Object::ordered_access(const Path& file) {
  Object access = unlocked_access(file);
  access.check(H5Pset_driver(access.id(), ordered_driver(), nullptr));
  // A kill can cut a write between two pages. So a B-tree's node, or a block of headers, starts a page.
  access.check(H5Pset_alignment(access.id(), 2048, page_bytes));
  return access;
}

Object Object::create_file(const Path& file) {
  return {H5Fcreate(file.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, ordered_access(file).id()), file};
}

Object Object::checked_access(const Path& file) {
  Object access = unlocked_access(file);
  access.check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V110, H5F_LIBVER_V110));
  return access;
}

Object Object::create_checked_file(const Path& file) {
  return {H5Fcreate(file.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, checked_access(file).id()), file, Mode::checked};
}

Object Object::open_checked_file_to_append(const Path& file) {
  return {H5Fopen(file.c_str(), H5F_ACC_RDWR, checked_access(file).id()), file, Mode::checked};
}

Object Object::open_file(const Path& file) {
  return {H5Fopen(file.c_str(), H5F_ACC_RDONLY, unlocked_access(file).id()), file};
}

Object Object::open_file_to_append(const Path& file) {
  return {H5Fopen(file.c_str(), H5F_ACC_RDWR, ordered_access(file).id()), file};
}

Object Object::open_file_on_all_ranks(const Path& file) {
  const Object access = unlocked_access(file);
#ifdef DGWAVE_MPI
  access.check(H5Pset_fapl_mpio(access.id(), MPI_COMM_WORLD, MPI_INFO_NULL));
#endif
  return {H5Fopen(file.c_str(), H5F_ACC_RDWR, access.id()), file, Mode::parallel};
}

void Object::flush() const {
  silence();
  check(H5Fflush(id(), H5F_SCOPE_LOCAL));
}

Object Object::space(const Extent& extent) const {
  return own(H5Screate_simple(static_cast<int>(extent.size()), sizes(extent).data(), nullptr));
}

Object Object::selection(const Extent& start, const Extent& count) const {
  Object part = own(H5Dget_space(id()));
  check(H5Sselect_hyperslab(part.id(), H5S_SELECT_SET, sizes(start).data(), nullptr, sizes(count).data(),
                            nullptr));
  return part;
}

Object Object::text_type() const {
  Object type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), H5T_VARIABLE));
  check(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  return type;
}

Object Object::add_group(const std::string& name) const {
  return own(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

void Object::add_copy(const std::string& name, const Object& original) const {
  check(H5Ocopy(original.id(), ".", id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

/// Contiguous for an empty `chunk`.
Object Object::chunked(const Extent& chunk) const {
  Object creation = own(H5Pcreate(H5P_DATASET_CREATE));
  if (chunk.empty()) return creation;
  check(H5Pset_chunk(creation.id(), static_cast<int>(chunk.size()), sizes(chunk).data()));
  if (mode_ == Mode::checked) check(H5Pset_fletcher32(creation.id()));
  return creation;
}

void Object::add_fixed(const std::string& name, Type type, const Extent& extent, const void* values) const {
  Extent chunk = mode_ == Mode::checked && product(extent) > 0 ? extent : Extent{};
  if (!chunk.empty()) chunk[0] = std::min<std::size_t>(chunk[0], 1 << 16);
  const Object dataset = own(H5Dcreate2(id(), name.c_str(), native(type), space(extent).id(), H5P_DEFAULT,
                                        chunked(chunk).id(), H5P_DEFAULT));
  if (product(extent) > 0 && values != nullptr)
    check(H5Dwrite(dataset.id(), native(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

void Object::add_texts(const std::string& name, const std::vector<std::string>& texts) const {
  std::vector<const char*> pointers =
      transformed(texts, [](const std::string& text) { return text.c_str(); });
  const Object type = text_type();
  const Object dataset = own(H5Dcreate2(id(), name.c_str(), type.id(), space({texts.size()}).id(),
                                        H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  if (!texts.empty())
    check(H5Dwrite(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
}

Object Object::add_growing(const std::string& name, Type type, Extent extent, int axis, const Extent& chunk,
                           bool allocates) const {
  const Object creation = chunked(chunk);
  if (allocates) creation.allocate_early();
  extent[axis] = 0;
  const int rank = static_cast<int>(extent.size());
  const std::vector<hsize_t> unlimited(rank, H5S_UNLIMITED);
  const Object shape = own(H5Screate_simple(rank, sizes(extent).data(), unlimited.data()));
  return own(
      H5Dcreate2(id(), name.c_str(), native(type), shape.id(), H5P_DEFAULT, creation.id(), H5P_DEFAULT));
}

void Object::allocate_early() const {
  check(H5Pset_alloc_time(id(), H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(id(), H5D_FILL_TIME_NEVER));
}

bool Object::allocates() const {
  H5D_alloc_time_t time = H5D_ALLOC_TIME_DEFAULT;
  check(H5Pget_alloc_time(own(H5Dget_create_plist(id())).id(), &time));
  return time == H5D_ALLOC_TIME_EARLY;
}

Object Object::add_allocated(const std::string& name, Type type, const Extent& extent) const {
  const Object creation = chunked({});
  creation.allocate_early();
  return own(H5Dcreate2(id(), name.c_str(), native(type), space(extent).id(), H5P_DEFAULT, creation.id(),
                        H5P_DEFAULT));
}

void Object::write_at(Extent start, std::span<const double> values) const {
  silence();
  Extent count = extent();
  std::fill_n(count.begin(), start.size(), 1);
  start.resize(count.size());
  if (product(count) != values.size())
    fail("{} does not have the size of this case's results", file_.string());
  check(H5Dwrite(id(), H5T_NATIVE_DOUBLE, space(count).id(), selection(start, count).id(), H5P_DEFAULT,
                 values.data()));
}

void Object::write_rows(std::size_t first, Type type, const void* values, std::size_t count) const {
  if (count == 0) return;
  silence();
  Extent part = extent(), start(part.size());
  part[0] = 1;
  part[0] = count / product(part);
  start[0] = first;
  check(H5Dwrite(id(), native(type), space(part).id(), selection(start, part).id(), H5P_DEFAULT, values));
}

void Object::add_rows(std::size_t count) const {
  silence();
  Extent whole = extent();
  whole[0] += count;
  check(H5Dset_extent(id(), sizes(whole).data()));
}

void Object::append(int axis, std::span<const double> values) const {
  if (values.empty()) return;
  silence();
  Extent whole = extent();
  Extent count = whole;
  count[axis] = 1;
  count[axis] = values.size() / product(count);
  Extent start(whole.size());
  start[axis] = whole[axis];
  whole[axis] += count[axis];
  check(H5Dset_extent(id(), sizes(whole).data()));
  check(H5Dwrite(id(), H5T_NATIVE_DOUBLE, space(count).id(), selection(start, count).id(), H5P_DEFAULT,
                 values.data()));
}

double Object::growth_by(int axis, std::size_t values) const {
  if (values == 0) return 0;
  constexpr double index_bytes = 200 + page_bytes;  // for each chunk, with its padding
  constexpr double tree_bytes = 3 * page_bytes;     // where its tree splits
  Extent whole = extent();
  std::vector<hsize_t> chunk(whole.size());
  check(H5Pget_chunk(own(H5Dget_create_plist(id())).id(), static_cast<int>(chunk.size()), chunk.data()));
  const std::size_t before = std::exchange(whole[axis], 1);
  whole[axis] = before + values / product(whole);
  double chunks = 1, bytes = static_cast<double>(H5Tget_size(own(H5Dget_type(id())).id()));
  for (int i = 0; i < std::ssize(whole); ++i) {
    const auto begun = [&](std::size_t size) {
      return std::ceil(static_cast<double>(size) / static_cast<double>(chunk[i]));
    };
    chunks *= begun(whole[i]) - (i == axis ? begun(before) : 0);
    bytes *= static_cast<double>(chunk[i]);
  }
  return chunks > 0 ? chunks * (bytes + index_bytes) + tree_bytes : 0;
}

void Object::reserve(double bytes) const { reserve_space(file_, bytes + 8192); }

void Object::write_attribute(const std::string& name, std::int64_t type, const Extent& extent,
                             const void* values) const {
  const Object attribute =
      own(H5Aexists(id(), name.c_str()) > 0
              ? H5Aopen(id(), name.c_str(), H5P_DEFAULT)
              : H5Acreate2(id(), name.c_str(), type, space(extent).id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type, values));
}

void Object::set_attribute(const std::string& name, std::int64_t value) const {
  write_attribute(name, H5T_NATIVE_INT64, {}, &value);
}

void Object::set_attribute(const std::string& name, const std::vector<std::int64_t>& values) const {
  write_attribute(name, H5T_NATIVE_INT64, {values.size()}, values.data());
}

void Object::set_attribute(const std::string& name, const std::string& text) const {
  const char* pointer = text.c_str();
  write_attribute(name, text_type().id(), {}, &pointer);
}

void Object::set_ascii_attribute(const std::string& name, const std::string& text) const {
  const Object type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), text.size()));
  check(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  write_attribute(name, type.id(), {}, text.data());
}

Object Object::open(const std::string& name) const { return own(H5Oopen(id(), name.c_str(), H5P_DEFAULT)); }

std::vector<std::string> Object::members() const {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* to) {
    static_cast<std::vector<std::string>*>(to)->emplace_back(name);
    return 0;
  };
  check(H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

Extent Object::extent() const {
  std::vector<hsize_t> found(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(own(H5Dget_space(id())).id(), found.data(), nullptr);
  check(rank);
  return {found.begin(), found.begin() + rank};
}

std::size_t Object::value_bytes() const { return H5Tget_size(own(H5Dget_type(id())).id()); }

bool Object::has(const std::string& member) const { return H5Lexists(id(), member.c_str(), H5P_DEFAULT) > 0; }

std::vector<double> Object::read_rows(std::size_t first, std::size_t count) const {
  Extent part = extent();
  part.at(0) = count;
  Extent start(part.size());
  start[0] = first;
  std::vector<double> values(product(part));
  if (!values.empty())
    check(H5Dread(id(), H5T_NATIVE_DOUBLE, space(part).id(), selection(start, part).id(), H5P_DEFAULT,
                  values.data()));
  return values;
}

void Object::read_into(Type type, void* values) const {
  if (product(extent()) > 0) check(H5Dread(id(), native(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

std::int64_t Object::integer_attribute(const std::string& name) const {
  std::int64_t value = 0;
  check(H5Aread(own(H5Aopen(id(), name.c_str(), H5P_DEFAULT)).id(), H5T_NATIVE_INT64, &value));
  return value;
}

std::vector<std::string> Object::read_texts() const {
  std::vector<char*> pointers(product(extent()));
  if (!pointers.empty())
    check(H5Dread(id(), text_type().id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
  std::vector<std::string> texts;
  for (char* pointer : pointers) {
    texts.emplace_back(pointer != nullptr ? pointer : "");
    H5free_memory(pointer);
  }
  return texts;
}

}  // namespace dgwave::hdf5
