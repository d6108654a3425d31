// Tuned kernels on disk, a file for each key. Files are replaced whole and carry a checksum, so concurrent
// writers and damage cost at most another tuning.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "kernels/cuda/description.hpp"
#include "kernels/cuda/device/layout.hpp"

namespace dgwave::cuda {

/// What a search has learnt, so that another can go on from it.
struct SearchProgress {
  struct Timing {
    Plan plan;
    double seconds;  // infinite for one that failed
  };
  std::vector<Timing> timings{};
  double seconds = 0, compile_seconds = 0;  // so far, and of one compilation
  bool is_finished = true;
};

struct CacheEntry {
  Plan plan{};
  std::string stage, observers;  // compiled images
  SearchProgress search{};
};

/// Everything that a compiled and timed kernel depends on.
struct CacheKey {
  Shape shape;
  DeviceDescription device;
  std::string compiler;  // its version, the options and a digest of the source
  std::string driver;
  std::string circumstances;  // the class of mesh size, and any restriction of the search

  [[nodiscard]] std::string text() const;
};

/// $DGWAVE_CACHE, $XDG_CACHE_HOME/dgwave or ~/.cache/dgwave; empty if none is set.
Path cache_directory();

/// Nothing if the entry is absent, damaged or of another format.
std::optional<CacheEntry> load_entry(const Path& directory, const CacheKey& key);

/// Waits until no other process is tuning for this key. Null where the cache cannot be written.
std::unique_ptr<FileLock> lock_entry(const Path& directory, const CacheKey& key);

/// Throws if it cannot.
void store_entry(const Path& directory, const CacheKey& key, CacheEntry entry);

/// An image that goes with an entry, under a `name` of its own. It is made if need be, and kept if it can be.
std::string cached_image(const Path& directory, CacheKey key, const std::string& name,
                         const std::function<std::string()>& make);

}  // namespace dgwave::cuda
