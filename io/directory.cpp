#include "io/directory.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <set>

#include "core/error.hpp"
#include "io/stored_run.hpp"

namespace dgwave {
namespace {

namespace fs = std::filesystem;
const char* const directory_key = "output.directory";

/// The files there that bear a result's name, but for the summary. The checkpoint is first, since it needs
/// the rest.
std::vector<Path> result_files(const Path& directory) {
  std::vector<Path> files;
  for (const char* name :
       {output_name::checkpoint, output_name::case_file, output_name::results, output_name::pvd,
        output_name::vtkhdf, output_name::setup, output_name::paraview_script, output_name::report}) {
    if (fs::exists(fs::symlink_status(directory / name))) files.push_back(directory / name);
  }
  std::vector<std::pair<const char*, const char*>> kinds{{output_name::receivers, ".csv"},
                                                         {output_name::vtu_folder, ".vtu"}};
  // A folder of that name is as likely to be the user's own.
  const bool has_room = fs::exists(directory / output_name::room_metrics);
  if (has_room) kinds.insert(kinds.end(), {{output_name::room, ".wav"}, {output_name::ambisonics, ".wav"}});
  // So are these, unless the run there asked for them.
  const Path case_file = directory / output_name::case_file;
  const std::string ran = fs::is_regular_file(case_file) ? read_file(case_file) : "";
  for (const char* name :
       {output_name::spectra, output_name::peak, output_name::flux, output_name::far_field}) {
    if (ran.find(fmt::format("\n  {}:", Path(name).stem().string()), ran.find("\noutput:")) ==
        std::string::npos)
      continue;
    if (fs::exists(fs::symlink_status(directory / name))) files.push_back(directory / name);
    if (name == output_name::spectra) kinds.emplace_back(output_name::spectra_folder, ".vtu");
  }
  for (const auto& [folder, extension] : kinds) {
    if (!fs::is_directory(directory / folder)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory / folder)) {
      if (entry.path().extension() == extension) files.push_back(entry.path());
    }
  }
  if (has_room) files.push_back(directory / output_name::room_metrics);
  return files;
}

Path nearest_existing(Path path) {
  std::error_code ignored;
  while (!fs::exists(path, ignored) && path != path.parent_path()) path = path.parent_path();
  return path;
}

}  // namespace

void require_writable(const Path& directory, bool overwrite, const std::vector<Path>& inputs) {
  const Path existing = nearest_existing(directory);
  if (!fs::is_directory(existing))
    refuse(directory_key, "{} is a file. Choose another directory with --output.", existing.string());
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    refuse(directory_key, "cannot write in {}: {}. Choose another directory with --output.",
           existing.string(), std::strerror(errno));
  }
  if (existing != directory) return;

  const std::optional<std::string> status = stored_status(directory);
  std::set<Path> wanted;
  for (const Path& input : inputs) wanted.insert(fs::weakly_canonical(input));
  std::vector<Path> files = result_files(directory);
  if (fs::exists(directory / output_name::summary)) files.push_back(directory / output_name::summary);
  for (const Path& file : files) {
    // A run's own case.yaml may be run again in place, since it is written back.
    const bool rewritten =
        file.filename() == output_name::case_file && read_file(file).starts_with(case_heading);
    if (wanted.contains(fs::weakly_canonical(file)) && !rewritten) {
      refuse(directory_key, "the results would replace the input {}. Choose another directory with --output.",
             file.string());
    }
    if (!status && !overwrite) {
      refuse(directory_key,
             "the results would replace {}, which belongs to no run. Choose another directory with --output, "
             "or pass --overwrite.",
             file.string());
    }
  }
  if (status == "completed" && !overwrite) {
    refuse(directory_key,
           "{} holds finished results. Pass --overwrite to replace them, or choose another directory with "
           "--output.",
           directory.string());
  }
  if (fs::exists(directory / output_name::checkpoint) && !overwrite) {
    refuse(directory_key,
           "{} holds a checkpoint. Pass --resume to go on from it, or --overwrite to start afresh.",
           directory.string());
  }
}

double free_space(const Path& directory) {
  auto bytes = static_cast<double>(fs::space(nearest_existing(directory)).available);
  std::error_code not_a_file;
  for (const Path& file : result_files(directory)) {
    if (const std::uintmax_t size = fs::file_size(file, not_a_file); !not_a_file)
      bytes += static_cast<double>(size);
  }
  return bytes;
}

bool is_claimed(const Path& directory) {
  return access((directory / ".lock").c_str(), W_OK) == 0 &&
         !FileLock(directory / ".lock", FileLock::Wait::no).held();
}

DirectoryClaim::DirectoryClaim(Path directory) : directory_(std::move(directory)) {
  std::error_code error;
  fs::create_directories(directory_, error);
  if (error) refuse(directory_key, "cannot create {}: {}.", directory_.string(), error.message());
  try {
    // is_claimed holds it for an instant, and a killed run for a moment more.
    for (int tries = 0; tries < 20 && !(lock_ && lock_->held()); ++tries) {
      if (tries > 0) usleep(10'000);
      lock_ = std::make_unique<FileLock>(directory_ / ".lock", FileLock::Wait::no);
    }
  } catch (const std::runtime_error& failure) {
    refuse(directory_key, "{}.", failure.what());
  }
  if (!lock_->held()) {
    refuse(directory_key,
           "another run is writing to {}. Wait for it, or choose another directory with --output.",
           directory_.string());
  }
  remove_drafts(directory_);
  for (const char* folder :
       {output_name::vtu_folder, output_name::spectra_folder, output_name::room, output_name::ambisonics})
    remove_drafts(directory_ / folder);
}

void DirectoryClaim::clear() const {
  for (const Path& file : result_files(directory_)) fs::remove(file);
  std::error_code not_empty;
  for (const char* folder : {output_name::receivers, output_name::vtu_folder, output_name::spectra_folder,
                             output_name::ambisonics, output_name::room})
    fs::remove(directory_ / folder, not_empty);
}

}  // namespace dgwave
