#include "core/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <sys/resource.h>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

/// Appends to `file`, and gives errno on failure, when the file is left as it was.
int try_append(const Path& file, std::string_view content) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  const off_t size = lseek(descriptor, 0, SEEK_END);
  int error = 0;
  while (!content.empty() && error == 0) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written >= 0) content.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (error != 0 && ftruncate(descriptor, size) != 0) error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  return error;
}

[[noreturn]] void fail_to_write(const Path& file, std::size_t bytes, int error) {
  fail("cannot write {} to {}: {}", format_bytes(static_cast<double>(bytes)), file.string(),
       std::strerror(error));
}

constexpr std::string_view draft_prefix = ".draft-";

void synchronise(const Path& file, int (*call)(int)) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || call(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0 && error != EINVAL && error != ENOSYS)
    fail("cannot write {}: {}", file.string(), std::strerror(error));
}

}  // namespace

Path tidy_path(const Path& path) {
  Path whole = std::filesystem::absolute(path);
  if (!whole.has_filename()) whole = whole.parent_path();
  std::error_code unresolved;
  const Path folder = std::filesystem::weakly_canonical(whole.parent_path(), unresolved);
  return unresolved ? whole : (folder / whole.filename()).lexically_normal();
}

void require_file(const Path& file, const std::string& key) {
  if (access(file.c_str(), R_OK) != 0) {
    refuse(key, "cannot read {}: {}.{}", file.string(), std::strerror(errno),
           key.empty() ? "" : " Paths are relative to the case file.");
  }
  if (!std::filesystem::is_regular_file(file)) {
    refuse(key, "{} is {}. Name a regular file.", file.string(),
           std::filesystem::is_directory(file) ? "a directory" : "a device or a pipe");
  }
}

std::string read_file(const Path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail("cannot read {}: {}", file.string(), std::strerror(errno));
  std::string text;
  std::error_code unknown;
  if (const std::uintmax_t size = std::filesystem::file_size(file, unknown); !unknown) text.reserve(size);
  for (std::array<char, 1 << 16> block; stream.read(block.data(), block.size()).gcount() > 0;)
    text.append(block.data(), stream.gcount());
  if (stream.bad()) fail("cannot read {}: {}", file.string(), std::strerror(errno));
  return text;
}

std::string read_input(const Path& file, const std::string& key, std::size_t limit) {
  require_file(file, key);
  const std::size_t size = std::filesystem::file_size(file);
  if (size > limit) {
    refuse(key, "{} holds {}; the limit is {}.", file.string(), format_bytes(static_cast<double>(size)),
           format_bytes(static_cast<double>(limit)));
  }
  return read_file(file);
}

std::string read_text(const Path& file, const std::string& key, std::size_t limit) {
  std::string text = read_input(file, key, limit);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) {
    refuse(key, "{} is not UTF-8 text: it may be UTF-16, or a binary file. Save it as UTF-8.", file.string());
  }
  return text;
}

void append_to_file(const Path& file, std::string_view content) {
  if (const int error = try_append(file, content); error != 0) fail_to_write(file, content.size(), error);
}

void reserve_space(const Path& file, double bytes) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return;  // the user has moved it, and the writer still holds it
  const off_t size = lseek(descriptor, 0, SEEK_END);
  rlimit limit{};
  int error = getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
                      static_cast<double>(size) + bytes > static_cast<double>(limit.rlim_cur)
                  ? EFBIG
                  : 0;
  if (error == 0 && fallocate(descriptor, FALLOC_FL_KEEP_SIZE, size, static_cast<off_t>(bytes)) != 0)
    error = errno;
  close(descriptor);
  // Some cluster file systems cannot set space aside.
  if (error == EOPNOTSUPP)
    error = static_cast<double>(std::filesystem::space(file).available) < bytes ? ENOSPC : 0;
  if (error == ENOSPC || error == EDQUOT || error == EFBIG)
    fail_to_write(file, static_cast<std::size_t>(bytes), error);
}

void replace_file(const Path& file, std::string_view content) {
  replace_file_by(file, [&](const Path& draft) {
    if (const int error = try_append(draft, content); error != 0) fail_to_write(file, content.size(), error);
  });
}

void replace_file_by(const Path& file, const std::function<void(const Path& draft)>& write) {
  std::random_device random;
  const Path draft = file.parent_path() / fmt::format("{}{:08x}{:08x}", draft_prefix, random(), random());
  try {
    write(draft);
    if (rename(draft.c_str(), file.c_str()) != 0)
      fail("cannot write {}: {}", file.string(), std::strerror(errno));
  } catch (const std::runtime_error& error) {
    unlink(draft.c_str());
    std::string message = error.what();
    if (const std::size_t at = message.find(draft.string()); at != std::string::npos)
      message.replace(at, draft.string().size(), file);
    fail("{}", message);
  }
}

void replace_sealed_file(const Path& file, const std::string& purpose, std::string_view content) {
  replace_file(file, (digest(content) + '\n' + purpose + '\n').append(content));
}

std::optional<std::string> read_sealed_file(const Path& file, const std::string& purpose) try {
  std::string content = read_file(file);
  const std::string heading = content.substr(0, digest("").size() + purpose.size() + 2);
  content.erase(0, heading.size());
  return heading == digest(content) + '\n' + purpose + '\n' ? std::optional(std::move(content))
                                                            : std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void remove_drafts(const Path& directory) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(directory, absent)) {
    if (entry.path().filename().string().starts_with(draft_prefix))
      std::filesystem::remove(entry.path(), absent);
  }
}

void sync_file(const Path& file) { synchronise(file, fsync); }
void sync_file_system(const Path& file) { synchronise(file, syncfs); }

FileLock::FileLock(const Path& file, Wait wait)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("cannot write in {}: {}", file.parent_path().string(), std::strerror(errno));
  held_ = flock(descriptor_, wait == Wait::yes ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

FileLock::~FileLock() { close(descriptor_); }

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "dgwave-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("cannot create {}: {}", name, std::strerror(errno));
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace dgwave
