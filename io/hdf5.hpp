// The part of HDF5 that results need. Failures throw. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace dgwave::hdf5 {

using Extent = std::vector<std::size_t>;

enum class Type { u8, i32, i64, f32, f64 };

template <class T>
constexpr Type type_of = std::is_same_v<T, double>  ? Type::f64
                         : std::is_same_v<T, float> ? Type::f32
                         : sizeof(T) == 8           ? Type::i64
                         : sizeof(T) == 4           ? Type::i32
                                                    : Type::u8;

/// Before MPI starts. HDF5 would otherwise end with MPI, and can then crash on a file that failed.
void start();

/// A file, group or dataset; closed with its last copy.
class Object {
 public:
  /// Without locks, so that ParaView can read it during the run.
  static Object create_file(const Path& file);
  /// With checksums on all that it holds, but for texts and attributes of them.
  static Object create_checked_file(const Path& file);
  static Object open_file(const Path& file);
  static Object open_file_to_append(const Path& file);
  static Object open_checked_file_to_append(const Path& file);
  /// Through parallel HDF5, for write_rows alone. All ranks open it together, and close it together.
  static Object open_file_on_all_ranks(const Path& file);

  /// For messages, after the file has been renamed.
  void call_it(Path file) { file_ = std::move(file); }

  /// What has been written survives the program's death from here on.
  void flush() const;

  [[nodiscard]] Object add_group(const std::string& name) const;
  void add_copy(const std::string& name, const Object& original) const;
  /// Without values, write_rows fills it.
  void add_fixed(const std::string& name, Type type, const Extent& extent, const void* values) const;
  template <class T>
  void add_array(const std::string& name, const std::vector<T>& values, const Extent& extent = {}) const {
    add_fixed(name, type_of<T>, extent.empty() ? Extent{values.size()} : extent, values.data());
  }
  /// With the attribute `units`.
  template <class T>
  void add_quantity(const std::string& name, const std::string& unit, const std::vector<T>& values,
                    const Extent& extent = {}) const {
    add_array(name, values, extent);
    open(name).set_attribute("units", unit);
  }
  void add_texts(const std::string& name, const std::vector<std::string>& texts) const;
  /// Empty along `axis`, which `append` extends; the other sizes are those of `extent`. One that
  /// `allocates` has its space in the file as soon as it is extended, which several ranks need to write it.
  [[nodiscard]] Object add_growing(const std::string& name, Type type, Extent extent, int axis,
                                   const Extent& chunk, bool allocates = false) const;
  [[nodiscard]] bool allocates() const;
  /// With all of its space in the file from the start, so that a kill during `write_at` spoils nothing else.
  [[nodiscard]] Object add_allocated(const std::string& name, Type type, const Extent& extent) const;
  /// Fills the part whose first indices are `start`.
  void write_at(Extent start, std::span<const double> values) const;
  /// Fills entries of the first axis, from `first` on.
  void write_rows(std::size_t first, Type type, const void* values, std::size_t count) const;
  template <class Values>
  void write_rows(std::size_t first, const Values& values) const {
    write_rows(first, type_of<typename Values::value_type>, values.data(), values.size());
  }
  void add_rows(std::size_t count) const;
  /// Takes doubles, whatever the dataset stores.
  void append(int axis, std::span<const double> values) const;

  /// The most that the file grows by if so many values are appended.
  [[nodiscard]] double growth_by(int axis, std::size_t values) const;
  /// Throws, before anything is half written, if the file cannot grow by that and by its own bookkeeping.
  void reserve(double bytes) const;

  void set_attribute(const std::string& name, std::int64_t value) const;
  void set_attribute(const std::string& name, const std::vector<std::int64_t>& values) const;
  void set_attribute(const std::string& name, const std::string& text) const;
  /// As a fixed-length ASCII string, which VTK requires.
  void set_ascii_attribute(const std::string& name, const std::string& text) const;

  [[nodiscard]] Object open(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> members() const;
  [[nodiscard]] bool has(const std::string& member) const;
  [[nodiscard]] Extent extent() const;
  [[nodiscard]] std::size_t value_bytes() const;
  /// `count` entries of the first axis, from `first` on.
  [[nodiscard]] std::vector<double> read_rows(std::size_t first, std::size_t count) const;
  [[nodiscard]] std::vector<double> read() const { return read_rows(0, extent().at(0)); }
  /// All of it.
  void read_into(Type type, void* values) const;
  [[nodiscard]] std::int64_t integer_attribute(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> read_texts() const;

 private:
  enum class Mode { plain, checked, parallel };

  Object(std::int64_t id, Path file, Mode mode = Mode::plain);
  static Object unlocked_access(const Path& file);
  static Object ordered_access(const Path& file);
  static Object checked_access(const Path& file);
  [[nodiscard]] Object own(std::int64_t id) const { return {id, file_, mode_}; }
  [[nodiscard]] std::int64_t id() const { return *id_; }
  void check(std::int64_t status) const;
  [[nodiscard]] Object space(const Extent& extent) const;
  [[nodiscard]] Object selection(const Extent& start, const Extent& count) const;
  [[nodiscard]] Object text_type() const;
  [[nodiscard]] Object chunked(const Extent& chunk) const;
  void allocate_early() const;
  void write_attribute(const std::string& name, std::int64_t type, const Extent& extent,
                       const void* values) const;

  std::shared_ptr<std::int64_t> id_;
  Path file_;
  Mode mode_;
};

}  // namespace dgwave::hdf5
