// Where a problem runs: the reference, the CPU or a GPU, behind one interface.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernels/ceilings.hpp"
#include "kernels/cuda/description.hpp"
#include "kernels/cuda/device/cubature_plan.hpp"
#include "kernels/problem/backend.hpp"
#include "kernels/verify/trial.hpp"

namespace dgwave {

/// Facts for a run's summary.
using Facts = std::map<std::string, std::variant<long, std::string>>;

struct Tuning {
  std::optional<cuda::Family> family;  // the only one to consider for cubature elements
  bool afresh = false;                 // whatever the cache holds
  double seconds = 15;                 // after which the search starts no more compilations
  double budget = HUGE_VAL;       // the most seconds that one run spends on it; later runs go on from there
  bool is_budget_shared = false;  // with the runs before it
  bool exhaustive = false;
  std::string kept_plan;  // the description of one to go on with, where the device runs it
  bool search = true;     // else the first plan that passes is taken, and the cache is left alone
  std::function<void(const std::string&)> inform = [](const std::string&) {};
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  std::function<void(const std::string&)> explain;  // if set, hears of every plan
};

template <class AnyBackend>
struct Prepared {
  std::unique_ptr<AnyBackend> backend;
  Facts plan;
  double tuning_seconds = 0;
};

/// One kernel's difference from the reference.
struct Verdict {
  std::string kernel;
  double error;
};

class Device {
 public:
  virtual ~Device() = default;

  /// As `--device` spells it, then the hardware.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Facts versions() const { return {}; }
  /// Tells one GPU from all others, whatever its number in this process. Empty for any other device.
  [[nodiscard]] virtual std::string uuid() const { return {}; }
  /// Bytes free for states and operators, where those have a memory of their own.
  [[nodiscard]] virtual std::optional<std::size_t> own_memory() const { return std::nullopt; }

  /// While the result lives, the calling thread may use a back end that another has prepared, beside other
  /// such threads, and fills one of so many parts of the device. Its batches run fastest if they repeat.
  [[nodiscard]] virtual std::shared_ptr<void> serve_this_thread(int /*parts*/) const { return nullptr; }

  /// A back end with verified kernels, for elements of one type. `problem` must outlive it.
  [[nodiscard]] virtual Prepared<SubproblemBackend> prepare(const Problem& problem,
                                                            const Tuning& tuning) const = 0;

  /// Puts each kind of kernel that this device runs through the trial.
  [[nodiscard]] virtual std::vector<Verdict> verify(const Trial& trial) const = 0;
  [[nodiscard]] virtual Ceilings ceilings(Precision precision) const = 0;
};

/// The GPUs, or why there are none.
struct GpuInventory {
  std::vector<cuda::DeviceDescription> gpus;
  std::string absence;
};
GpuInventory find_gpus();

/// Refuses anything but auto, cpu, cuda, cuda:N and reference. Touches no device.
void check_device_choice(const std::string& choice);

/// The number of the GPU that open_device would take, if any. It leaves the card free for another process.
std::optional<std::size_t> chosen_gpu(const std::string& choice, int turn = 0);

/// `auto` takes a GPU, or else the CPU and tells `inform` why. Processes on one machine take GPUs by their
/// `turn`.
std::unique_ptr<Device> open_device(const std::string& choice,
                                    const std::function<void(const std::string&)>& inform, int turn = 0);

/// Refuses a device whose own memory has less than `bytes` free.
void require_device_memory(const Device& device, double bytes);

/// Of a GPU's plan, for Tuning::kept_plan; empty for any other.
std::string description_of(const Facts& plan);

/// What a back end allocates for the fields and geometry of so many elements, in bytes.
double element_bytes(const Shape& shape, double elements, int states);
/// All that it allocates for a problem, but for the loads.
double backend_bytes(const Problem& problem, const Levels& levels);

}  // namespace dgwave
