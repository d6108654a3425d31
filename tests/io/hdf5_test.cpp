#include "io/hdf5.hpp"

#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <numeric>
#include <utility>

namespace {
std::function<void()> after_each_write;
int next_error = 0, cut_nodes = 0;
constexpr off64_t page_bytes = 4096;
}  // namespace

/// In the place of the C library's, to see the file as a kill would leave it: at the end of any page.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t pwrite64(int descriptor, const void* bytes, std::size_t count, off64_t offset) {
  if (next_error != 0) {
    errno = std::exchange(next_error, 0);
    return -1;
  }
  if (const std::size_t room = page_bytes - offset % page_bytes; after_each_write && count > room) {
    cut_nodes += std::string_view(static_cast<const char*>(bytes), count).starts_with("TREE") ? 1 : 0;
    count = room;
  }
  const ssize_t written = syscall(SYS_pwrite64, descriptor, bytes, count, offset);
  if (after_each_write) after_each_write();
  return written;
}

namespace dgwave {
namespace {

TEST(Hdf5, AGrowingFileIsReadableAfterEveryWrite) {
  const TemporaryDirectory directory;
  const Path path = directory.path() / "growing.h5", copy = directory.path() / "killed.h5";
  // So many chunks split the index's leaves and its root.
  std::vector<double> values(200);
  std::iota(values.begin(), values.end(), 1);
  constexpr std::size_t batch = 10;
  std::size_t flushed = 0;
  std::vector<std::pair<std::size_t, std::string>> states;
  const hdf5::Object file = hdf5::Object::create_file(path);
  std::ignore = file.add_growing("values", hdf5::Type::f64, {0}, 0, {1});
  file.flush();
  after_each_write = [&] { states.emplace_back(flushed, read_file(path)); };
  for (; flushed < values.size(); flushed += batch) {
    file.open("values").append(0, std::span(values).subspan(flushed, batch));
    if (flushed < 4 * batch) std::ignore = file.add_group("group " + std::to_string(flushed));
    file.flush();
  }
  after_each_write = nullptr;

  EXPECT_GT(states.size(), values.size());
  EXPECT_EQ(cut_nodes, 0);
  for (const auto& [least, bytes] : states) {
    replace_file(copy, bytes);
    const hdf5::Object killed = hdf5::Object::open_file(copy);
    ASSERT_GT(killed.members().size(), std::min<std::size_t>(least / batch, 4));
    const std::vector<double> found = killed.open("values").read();
    ASSERT_GE(found.size(), least);
    ASSERT_TRUE(std::equal(found.begin(), found.end(), values.begin()));
  }
}

TEST(Hdf5, AnInterruptedWriteIsRepeatedAndAFailedOneKeepsItsCause) {
  const TemporaryDirectory directory;
  const Path path = directory.path() / "growing.h5";
  const hdf5::Object file = hdf5::Object::create_file(path);
  std::ignore = file.add_growing("values", hdf5::Type::f64, {0}, 0, {1});
  const auto append_with = [&](int error) {
    next_error = error;
    file.open("values").append(0, std::array{1.0});
    file.flush();
  };
  append_with(EINTR);
  try {
    append_with(ENOSPC);
    FAIL();
  } catch (const std::exception& error) {
    EXPECT_TRUE(std::string_view(error.what()).ends_with(std::strerror(ENOSPC))) << error.what();
  }
  replace_file(directory.path() / "copy.h5", read_file(path));
  EXPECT_EQ(hdf5::Object::open_file(directory.path() / "copy.h5").open("values").read(), std::vector{1.0});
}

}  // namespace
}  // namespace dgwave
