#include "io/hdf5_driver.hpp"

#include <fcntl.h>
#include <hdf5.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace dgwave::hdf5 {
namespace {

struct Overwrite {
  haddr_t address;
  std::string bytes;
  H5FD_mem_t type;

  /// First the superblock, which says where the file ends, and the heaps of names. Then the B-trees from
  /// their roots down, since a node that splits gives up entries. Last the headers, which hold the extents.
  [[nodiscard]] int turn() const {
    if (type == H5FD_MEM_OHDR) return 257;
    if (type != H5FD_MEM_BTREE) return 0;
    return bytes.starts_with("TREE") ? 255 - static_cast<unsigned char>(bytes[5]) : 256;
  }
};

void copy_overlap(haddr_t from, std::span<const char> source, haddr_t to, std::span<char> target) {
  const haddr_t first = std::max(from, to), end = std::min(from + source.size(), to + target.size());
  if (first < end) std::copy_n(&source[first - from], end - first, &target[first - to]);
}

struct OrderedFile : H5FD_t {
  int descriptor;
  std::pair<dev_t, ino_t> identity;
  haddr_t size, allocated = 0;
  std::vector<Overwrite> held{};
  int error = 0;  // of the first write that failed; from then on, the file stays as it was last flushed

  [[nodiscard]] bool read(haddr_t address, std::span<char> bytes) const {
    std::span<char> rest = bytes;
    for (ssize_t count = 1; count > 0 && !rest.empty(); rest = rest.subspan(count)) {
      count = TEMP_FAILURE_RETRY(pread64(descriptor, rest.data(), rest.size(),
                                         static_cast<off_t>(address + bytes.size() - rest.size())));
      if (count < 0) return false;
    }
    std::ranges::fill(rest, 0);
    for (const Overwrite& newer : held) copy_overlap(newer.address, newer.bytes, address, bytes);
    return true;
  }

  bool succeeds(bool call) {
    if (!call && error == 0) error = errno != 0 ? errno : EIO;
    return call;
  }

  bool write_now(haddr_t address, std::span<const char> bytes) {
    while (!bytes.empty()) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(pwrite64(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(address)));
      if (!succeeds(count > 0)) return false;
      bytes = bytes.subspan(count);
      size = std::max(size, address += count);
    }
    return true;
  }

  bool write(H5FD_mem_t type, haddr_t address, std::span<const char> bytes) {
    // Nothing points to a place that is still blank.
    std::string old(type == H5FD_MEM_DRAW || address >= size ? 0 : bytes.size(), 0);
    if (!read(address, old)) return false;
    for (Overwrite& older : held) copy_overlap(address, bytes, older.address, older.bytes);
    if (old.find_first_not_of('\0') == std::string::npos) return write_now(address, bytes);
    held.push_back({address, {bytes.begin(), bytes.end()}, type});
    return true;
  }

  bool resize() {
    return succeeds(TEMP_FAILURE_RETRY(ftruncate(descriptor, static_cast<off_t>(size = allocated))) == 0);
  }

  bool flush() {
    if (error != 0) {
      errno = error;
      return false;
    }
    // A reader refuses a file that is shorter than its superblock says.
    if (allocated > size && !resize()) return false;
    std::ranges::stable_sort(held, {}, &Overwrite::turn);
    for (const Overwrite& next : held) {
      if (!write_now(next.address, next.bytes)) return false;
    }
    held.clear();
    return allocated >= size || resize();
  }
};

OrderedFile& ordered(H5FD_t* file) { return *static_cast<OrderedFile*>(file); }
const OrderedFile& ordered(const H5FD_t* file) { return *static_cast<const OrderedFile*>(file); }

H5FD_class_t ordered_class() {
  H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
  driver.version = H5FD_CLASS_VERSION;
  driver.value = H5_VFD_RESERVED;  // the first that is not the library's own
#endif
  driver.name = "dgwave";
  driver.maxaddr = std::numeric_limits<off_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.open = [](const char* name, unsigned flags, hid_t, haddr_t) -> H5FD_t* {
    const auto as = [&](unsigned flag, int mode) { return (flags & flag) != 0 ? mode : 0; };
    const int descriptor = open(name,
                                O_RDWR | O_CLOEXEC | as(H5F_ACC_CREAT, O_CREAT) | as(H5F_ACC_EXCL, O_EXCL) |
                                    as(H5F_ACC_TRUNC, O_TRUNC),
                                0666);
    struct stat status {};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) return nullptr;
    return new OrderedFile{
        {}, descriptor, {status.st_dev, status.st_ino}, static_cast<haddr_t>(status.st_size)};
  };
  driver.close = [](H5FD_t* file) {
    // HDF5 crashes on a file that fails to close. Whoever must know has flushed it.
    if (!ordered(file).held.empty()) ordered(file).flush();
    close(ordered(file).descriptor);
    delete &ordered(file);
    return 0;
  };
  driver.cmp = [](const H5FD_t* a, const H5FD_t* b) {
    return ordered(a).identity < ordered(b).identity ? -1 : ordered(a).identity > ordered(b).identity ? 1 : 0;
  };
  driver.query = [](const H5FD_t*, unsigned long* features) {
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
  };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return ordered(file).allocated; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    ordered(file).allocated = end;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return ordered(file).size; };
  driver.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t address, std::size_t size, void* bytes) {
    return ordered(file).read(address, {static_cast<char*>(bytes), size}) ? 0 : -1;
  };
  driver.write = [](H5FD_t* file, H5FD_mem_t type, hid_t, haddr_t address, std::size_t size,
                    const void* bytes) {
    return ordered(file).write(type, address, {static_cast<const char*>(bytes), size}) ? 0 : -1;
  };
  // HDF5 calls this when it flushes a whole file, and not when it flushes one dataset.
  driver.truncate = [](H5FD_t* file, hid_t, hbool_t) { return ordered(file).flush() ? 0 : -1; };
  constexpr H5FD_mem_t free_lists[] = H5FD_FLMAP_DICHOTOMY;
  std::ranges::copy(free_lists, driver.fl_map);
  return driver;
}

}  // namespace

std::int64_t ordered_driver() {
  static const H5FD_class_t driver = ordered_class();
  static const hid_t id = H5FDregister(&driver);
  return id;
}

}  // namespace dgwave::hdf5
