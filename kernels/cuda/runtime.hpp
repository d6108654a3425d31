// The CUDA runtime and driver behind owning types that throw on failure. Each host thread queues its
// work on a stream of its own, so the work of several runs side by side.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernels/cuda/description.hpp"

struct CUevent_st;
struct CUmod_st;
struct CUfunc_st;

namespace dgwave::cuda {

/// Throws, with the reason and a remedy, where no GPU can be used.
std::vector<DeviceDescription> describe_devices();

/// Makes a device this thread's own.
void select_device(int index);
std::size_t free_memory();
std::string driver_version();

/// Device seconds that the work which `enqueue` queues takes.
double time_on_device(const std::function<void()>& enqueue);

class DeviceArray {
 public:
  DeviceArray() = default;
  /// Zeroed.
  explicit DeviceArray(std::size_t bytes);
  template <class T>
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size() * sizeof(T)) {
    write(0, values.data(), size_);
  }
  DeviceArray(DeviceArray&& other) noexcept { *this = std::move(other); }
  DeviceArray& operator=(DeviceArray&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~DeviceArray();

  template <class T = char>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Grows to at least `bytes`, forgetting the content.
  void reserve(std::size_t bytes) {
    if (bytes > size_) *this = DeviceArray(bytes);
  }
  void write(std::size_t offset, const void* from, std::size_t bytes);
  void read(std::size_t offset, void* to, std::size_t bytes) const;
  void clear_from(std::size_t offset);
  void copy_from(const DeviceArray& other);

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Host memory that kernels read and write across the bus.
using PinnedMemory = std::shared_ptr<char>;
PinnedMemory allocate_pinned(std::size_t bytes);

/// A place in the queue of work.
class Event {
 public:
  Event();
  void record() const;
  /// Until all that was queued before `record` is done.
  void wait() const;
  [[nodiscard]] double seconds_since(const Event& earlier) const;

 private:
  std::shared_ptr<CUevent_st> event_;
};

/// One entry point of a compiled image.
class Kernel {
 public:
  Kernel(const std::string& image, const char* name, int threads, int shared_bytes);
  ~Kernel();
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  /// Lets it start before the kernel ahead of it has ended. It must then call wait_for_previous_kernel.
  void start_early() { early_ = true; }

  template <class... Arguments>
  void launch(std::size_t blocks, Arguments... arguments) const {
    void* pointers[] = {&arguments...};
    launch_with(blocks, pointers);
  }

 private:
  void launch_with(std::size_t blocks, void** arguments) const;

  [[maybe_unused]] CUmod_st* module_ = nullptr;  // the emulated runtime has none
  CUfunc_st* function_ = nullptr;
  unsigned threads_, shared_bytes_;
  bool early_ = false;
};

}  // namespace dgwave::cuda
