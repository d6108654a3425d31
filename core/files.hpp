// Whole-file reads and writes that report why they failed.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace dgwave {

using Path = std::filesystem::path;

/// Absolute, with its folder resolved. The last name stays, since a link's name may tell its format.
Path tidy_path(const Path& path);

/// Refuses, under the case key `key`, anything but a readable regular file.
void require_file(const Path& file, const std::string& key);

std::string read_file(const Path& file);

/// A user's file; refused if larger than `limit` bytes.
std::string read_input(const Path& file, const std::string& key, std::size_t limit);

/// The same for UTF-8, without its byte-order mark.
std::string read_text(const Path& file, const std::string& key, std::size_t limit);

void append_to_file(const Path& file, std::string_view content);

/// Makes sure that a file can grow by so much, and throws if it cannot. For formats that a failed write would
/// spoil.
void reserve_space(const Path& file, double bytes);

/// Readers and concurrent writers see the old content or the new, never a part.
void replace_file(const Path& file, std::string_view content);

/// The same, for content that `write` puts in a new file.
void replace_file_by(const Path& file, const std::function<void(const Path& draft)>& write);

/// With a checksum in front, and a line that says what it is for.
void replace_sealed_file(const Path& file, const std::string& purpose, std::string_view content);
/// Nothing if it is absent, damaged or for another purpose.
std::optional<std::string> read_sealed_file(const Path& file, const std::string& purpose);

/// Removes what a killed process left of those in a directory.
void remove_drafts(const Path& directory);

/// Waits until a file, or all that its file system has been given, would survive a crash of the machine.
void sync_file(const Path& file);
void sync_file_system(const Path& file);

/// A lock that lasts as long as this object, or its process. Some cluster file systems have none; that must
/// not stop a run, so there it is always granted.
class FileLock {
 public:
  enum class Wait { no, yes };

  /// Creates the file if need be. Throws if it cannot.
  FileLock(const Path& file, Wait wait);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

/// A private directory that is removed with its content.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace dgwave
