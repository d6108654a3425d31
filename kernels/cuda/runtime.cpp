#include "kernels/cuda/runtime.hpp"

#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda.h>
#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstring>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"

namespace dgwave::cuda {
namespace {

/// The driver is looked up at run time, so that the program starts on machines that have none.
template <class Function>
Function* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) fail("the NVIDIA driver has no {}", name);
  return reinterpret_cast<Function*>(function);
}
#define DGWAVE_DRIVER(name) driver_function<decltype(name)>(#name)

void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) fail("the GPU failed while {}: {}", doing, cudaGetErrorString(status));
}

void check(CUresult status, const char* doing) {
  if (status == CUDA_SUCCESS) return;
  const char* text = "unknown error";
  DGWAVE_DRIVER(cuGetErrorString)(status, &text);
  fail("the GPU failed while {}: {}", doing, text);
}

thread_local cudaStream_t current_stream = cudaStreamPerThread;

class GraphLauncher {
 public:
  /// This thread's, if it has one.
  static inline thread_local GraphLauncher* current = nullptr;
  const int parts;  // of the GPU, of which this thread fills one

  explicit GraphLauncher(int count) : parts(count) { current = this; }
  GraphLauncher(const GraphLauncher&) = delete;
  GraphLauncher& operator=(const GraphLauncher&) = delete;
  ~GraphLauncher() { current = nullptr; }

  struct Launch {
    CUfunction function;
    unsigned blocks, threads, shared_bytes, early;
    std::array<unsigned, 2> sizes;  // of the arguments that follow it
  };

  static void launch_now(const Launch& launch, void** arguments) {
    static const auto launch_kernel = DGWAVE_DRIVER(cuLaunchKernelEx);
    CUlaunchAttribute early{};
    early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    early.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{
        launch.blocks,       1,      1,           launch.threads, 1, 1, launch.shared_bytes,
        cudaStreamPerThread, &early, launch.early};
    check(launch_kernel(&config, launch.function, arguments, nullptr), "launching a kernel");
  }

  void hold(const Launch& launch, void** arguments) {
    held_.append(reinterpret_cast<const char*>(&launch), sizeof launch);
    for (std::size_t i = 0; i < launch.sizes.size() && launch.sizes[i] > 0; ++i)
      held_.append(static_cast<const char*>(arguments[i]), launch.sizes[i]);
  }

  /// A graph takes longer to make than its launches do, so it is made when they come a second time.
  void flush() {
    constexpr std::size_t most_graphs = 64;
    if (held_.empty()) return;
    if (graphs_.size() == most_graphs) graphs_.clear();
    const auto [entry, is_new] = graphs_.try_emplace(std::exchange(held_, {}));
    if (is_new) return for_launches(entry->first, launch_now);
    if (!entry->second) entry->second = graph_of(entry->first);
    check(cudaGraphLaunch(entry->second.get(), cudaStreamPerThread), "launching kernels");
  }

 private:
  static void for_launches(std::string bytes, const std::function<void(const Launch&, void**)>& visit) {
    for (char* at = bytes.data(); at != bytes.data() + bytes.size();) {
      Launch launch{};
      std::memcpy(&launch, at, sizeof launch);
      std::array<void*, 2> arguments{at + sizeof launch, at + sizeof launch + launch.sizes[0]};
      at += sizeof launch + launch.sizes[0] + launch.sizes[1];
      visit(launch, arguments.data());
    }
  }

  static std::shared_ptr<CUgraphExec_st> graph_of(const std::string& launches) {
    static const auto add_node = driver_function<decltype(cuGraphAddKernelNode)>("cuGraphAddKernelNode_v2");
    cudaGraph_t made = nullptr;
    check(cudaGraphCreate(&made, 0), "making a graph");
    const std::shared_ptr<CUgraph_st> graph(made, cudaGraphDestroy);
    CUgraphNode last = nullptr;
    for_launches(launches, [&](const Launch& launch, void** arguments) {
      const CUDA_KERNEL_NODE_PARAMS node{
          launch.function,     launch.blocks, 1,       1,       launch.threads, 1, 1,
          launch.shared_bytes, arguments,     nullptr, nullptr, nullptr};
      CUgraphNode before = last;
      check(add_node(&last, made, &before, before != nullptr ? 1 : 0, &node), "making a graph");
    });
    cudaGraphExec_t ready = nullptr;
    check(cudaGraphInstantiate(&ready, made, 0), "making a graph");
    return {ready, cudaGraphExecDestroy};
  }

  std::string held_;
  std::map<std::string, std::shared_ptr<CUgraphExec_st>> graphs_;  // by their launches
};

/// Before any other work on this thread's stream.
void flush_launches() {
  if (GraphLauncher::current != nullptr) GraphLauncher::current->flush();
}

std::string cuda_version(int number) { return fmt::format("{}.{}", number / 1000, number % 1000 / 10); }

DeviceDescription describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describing itself");
  DeviceDescription device;
  device.name = properties.name;
  device.capability = 10 * properties.major + properties.minor;
  device.multiprocessors = properties.multiProcessorCount;
  device.warp_size = properties.warpSize;
  device.banks = 32;
  device.threads_per_block = properties.maxThreadsPerBlock;
  device.threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor;
  device.blocks_per_multiprocessor = properties.maxBlocksPerMultiProcessor;
  device.registers_per_multiprocessor = properties.regsPerMultiprocessor;
  device.shared_per_block = static_cast<int>(properties.sharedMemPerBlockOptin);
  device.shared_per_multiprocessor = static_cast<int>(properties.sharedMemPerMultiprocessor);
  device.shared_reserved = static_cast<int>(properties.reservedSharedMemPerBlock);
  device.memory = properties.totalGlobalMem;
  device.uuid.assign(properties.uuid.bytes, sizeof properties.uuid.bytes);
  int mode = 0;
  check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, index), "describing itself");
  device.is_exclusive = mode == cudaComputeModeExclusiveProcess;
  // For a card newer than the toolkit, the coarsest granule yet is the safe guess.
  const cudaOccDeviceProp occupancy(properties);
  if (cudaOccSMemAllocationGranularity(&device.shared_granularity, &occupancy) != CUDA_OCC_SUCCESS) {
    device.shared_granularity = 256;
  }
  return device;
}

}  // namespace

std::vector<DeviceDescription> describe_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) fail("no NVIDIA driver is installed");
    if (status == cudaErrorInsufficientDriver) {
      fail("the NVIDIA driver supports CUDA {}, but dgwave was built with {}; update the driver or rebuild",
           cuda_version(driver), cuda_version(CUDART_VERSION));
    }
    fail("{}", cudaGetErrorString(status));
  }
  return transformed(sequence<int>(count), describe);
}

void select_device(int index) { check(cudaSetDevice(index), "starting"); }

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reporting its memory");
  return free;
}

std::string driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "reporting its driver");
  // The driver's own release changes more often than the CUDA version it supports, and names its library.
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(DGWAVE_DRIVER(cuInit)), &library);
  const std::unique_ptr<char, decltype(&std::free)> file(realpath(library.dli_fname, nullptr), &std::free);
  const std::string name = file ? file.get() : "";
  const std::size_t suffix = name.rfind(".so.");
  return fmt::format("{} (CUDA {})", suffix == std::string::npos ? "unknown" : name.substr(suffix + 4),
                     cuda_version(version));
}

void queue_copy(char* to, const char* from, std::size_t bytes, std::size_t rows, std::size_t stride) {
  check(rows == 1
            ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, current_stream)
            : cudaMemcpy2DAsync(to, stride, from, bytes, bytes, rows, cudaMemcpyDefault, current_stream),
        "copying");
}

void on_second_stream(const std::function<void()>& enqueue) {
  thread_local CUstream_st* const second = [] {
    cudaStream_t made = nullptr;
    check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "making a stream");
    return made;
  }();
  flush_launches();
  const std::unique_ptr<CUstream_st, void (*)(cudaStream_t)> restore(
      std::exchange(current_stream, second), [](cudaStream_t first) { current_stream = first; });
  enqueue();
}

Event::Event(bool is_timed) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, is_timed ? cudaEventDefault : cudaEventDisableTiming), "timing");
  event_.reset(event, cudaEventDestroy);
}

void Event::record() const {
  flush_launches();
  check(cudaEventRecord(event_.get(), current_stream), "timing");
}

void Event::hold_stream() const {
  check(cudaStreamWaitEvent(current_stream, event_.get(), 0), "queueing work");
}

void Event::wait() const { check(cudaEventSynchronize(event_.get()), "running a kernel"); }

double Event::seconds_since(const Event& earlier) const {
  wait();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.event_.get(), event_.get()), "timing");
  return milliseconds / 1e3;
}

double time_on_device(const std::function<void()>& enqueue) {
  const Event start(true), stop(true);
  start.record();
  enqueue();
  stop.record();
  return stop.seconds_since(start);
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocDefault), "pinning host memory");
  return {static_cast<char*>(memory), cudaFreeHost};
}

DeviceArray::DeviceArray(std::size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  flush_launches();  // they may use the array that this one replaces
  const cudaError_t status = cudaMalloc(&data_, bytes);
  if (status == cudaErrorMemoryAllocation) {
    fail(
        "the GPU has {} free, too little for {} more. Use a coarser mesh, a lower order or single precision.",
        format_bytes(static_cast<double>(free_memory())), format_bytes(static_cast<double>(bytes)));
  }
  check(status, "allocating memory");
  clear_from(0);
}

void DeviceArray::clear_from(std::size_t offset) {
  flush_launches();
  check(cudaMemsetAsync(data() + offset, 0, size_ - offset), "clearing memory");
}

DeviceArray::~DeviceArray() {
  if (data_ != nullptr) cudaFree(data_);
}

void DeviceArray::write(std::size_t offset, const void* from, std::size_t bytes) {
  flush_launches();
  if (bytes > 0) check(cudaMemcpy(data() + offset, from, bytes, cudaMemcpyHostToDevice), "receiving data");
}

void DeviceArray::read(std::size_t offset, void* to, std::size_t bytes) const {
  flush_launches();
  if (bytes > 0) check(cudaMemcpy(to, data() + offset, bytes, cudaMemcpyDeviceToHost), "running a kernel");
}

void DeviceArray::copy_from(const DeviceArray& other) {
  flush_launches();
  check(cudaMemcpyAsync(data_, other.data_, size_, cudaMemcpyDeviceToDevice), "copying");
}

Kernel::Kernel(const std::string& image, const char* name, int threads, int shared_bytes)
    : threads_(threads), shared_bytes_(shared_bytes) {
  check(DGWAVE_DRIVER(cuModuleLoadData)(&module_, image.c_str()), "loading a kernel");
  CUresult status = DGWAVE_DRIVER(cuModuleGetFunction)(&function_, module_, name);
  if (status == CUDA_SUCCESS) {
    status = DGWAVE_DRIVER(cuFuncSetAttribute)(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                               shared_bytes);
  }
  if (status != CUDA_SUCCESS) DGWAVE_DRIVER(cuModuleUnload)(module_);
  check(status, "preparing a kernel");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver that loaded the module can unload it
Kernel::~Kernel() {
  cudaDeviceSynchronize();
  DGWAVE_DRIVER(cuModuleUnload)(module_);
}

void Kernel::launch_with(std::size_t blocks, void** arguments, std::span<const std::size_t> sizes) const {
  GraphLauncher::Launch launch{
      function_, static_cast<unsigned>(blocks), threads_, shared_bytes_, early_ ? 1U : 0U, {}};
  for (std::size_t i = 0; i < sizes.size(); ++i) launch.sizes.at(i) = static_cast<unsigned>(sizes[i]);
  GraphLauncher::current != nullptr ? GraphLauncher::current->hold(launch, arguments)
                                    : GraphLauncher::launch_now(launch, arguments);
}

std::shared_ptr<void> launch_in_graphs(int parts) { return std::make_shared<GraphLauncher>(parts); }

std::size_t own_part_of(std::size_t blocks) {
  return GraphLauncher::current != nullptr ? 1 + (blocks - 1) / GraphLauncher::current->parts : blocks;
}

}  // namespace dgwave::cuda
