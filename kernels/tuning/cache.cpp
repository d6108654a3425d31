// A file is sealed with its key, and holds a CacheEntry as bytes. The key covers the source, and so the
// plan's layout.
#include "kernels/tuning/cache.hpp"

#include "core/bytes.hpp"
#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/process.hpp"

namespace dgwave::cuda {
namespace {

constexpr int format_version = 3;

Path file_of(const Path& directory, const CacheKey& key) {
  return directory / (digest(key.text()) + ".kernel");
}

}  // namespace

std::string CacheKey::text() const {
  return fmt::format(
      "format_version {}; equation {}{}, {}D, shape {}, order {}, {}-byte reals; {}, capability {}, {} SMs; "
      "{}; driver "
      "{}; {}",
      format_version, static_cast<int>(shape.equation), shape.anisotropic ? " anisotropic" : "", shape.dim,
      static_cast<int>(shape.cell), shape.order, shape.real_bytes, device.name, device.capability,
      device.multiprocessors, compiler, driver, circumstances);
}

Path cache_directory() {
  if (Path own = environment_variable("DGWAVE_CACHE"); !own.empty()) return own;
  if (const Path caches = environment_variable("XDG_CACHE_HOME"); !caches.empty()) return caches / "dgwave";
  if (const Path home = environment_variable("HOME"); !home.empty()) return home / ".cache" / "dgwave";
  return {};
}

std::optional<CacheEntry> load_entry(const Path& directory, const CacheKey& key) {
  if (directory.empty()) return std::nullopt;
  const std::optional<std::string> content = read_sealed_file(file_of(directory, key), key.text());
  return content ? std::optional(from_bytes<CacheEntry>(*content)) : std::nullopt;
}

std::unique_ptr<FileLock> lock_entry(const Path& directory, const CacheKey& key) {
  try {
    std::filesystem::create_directories(directory);
    return std::make_unique<FileLock>(file_of(directory, key).replace_extension(".lock"),
                                      FileLock::Wait::yes);
  } catch (const std::exception&) {
    return nullptr;
  }
}

void store_entry(const Path& directory, const CacheKey& key, CacheEntry entry) {
  if (directory.empty()) fail("neither DGWAVE_CACHE nor HOME is set");
  std::filesystem::create_directories(directory);
  replace_sealed_file(file_of(directory, key), key.text(), to_bytes(entry));
}

std::string cached_image(const Path& directory, CacheKey key, const std::string& name,
                         const std::function<std::string()>& make) {
  key.circumstances = name;
  if (std::optional<CacheEntry> entry = load_entry(directory, key)) return std::move(entry->stage);
  const CacheEntry entry{{}, make(), ""};
  try {
    store_entry(directory, key, entry);
  } catch (const std::exception&) {
    // The tuner has warned of such a cache.
  }
  return entry.stage;
}

}  // namespace dgwave::cuda
