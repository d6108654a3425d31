#include "kernels/device.hpp"

#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "kernels/cpu/cpu.hpp"
#include "kernels/cuda/packing.hpp"
#include "kernels/reference/reference.hpp"
#ifdef DGWAVE_CUDA
#include "kernels/cuda/runtime.hpp"
#include "kernels/tuning/gpu.hpp"
#endif

namespace dgwave {
namespace {

class Cpu : public Device {
 public:
  [[nodiscard]] std::string name() const override {
    return fmt::format("cpu ({}, {}, {} thread{})", cpu::processor_name(),
                       cpu::instruction_sets().front().name, cpu::threads(), cpu::threads() == 1 ? "" : "s");
  }

  [[nodiscard]] Prepared<SubproblemBackend> prepare(const Problem& problem,
                                                    const Tuning& /*tuning*/) const override {
    const cpu::InstructionSet widest = cpu::instruction_sets().front();
    return {cpu::make_backend(problem, widest),
            {{"family", "simd"},
             {"instructions", widest.name},
             {"elements", widest.vector_bytes / problem.shape().real_bytes},
             {"threads", cpu::threads()}}};
  }

  [[nodiscard]] std::vector<Verdict> verify(const Trial& trial) const override {
    return transformed(cpu::instruction_sets(), [&](const cpu::InstructionSet& each) {
      return Verdict{each.name, trial.error_of(*cpu::make_backend(trial.problem(), each))};
    });
  }

  [[nodiscard]] Ceilings ceilings(Precision precision) const override {
    return cpu::measure_ceilings(precision);
  }
};

class Reference final : public Cpu {
 public:
  [[nodiscard]] std::string name() const override { return "reference"; }

  [[nodiscard]] Prepared<SubproblemBackend> prepare(const Problem& problem,
                                                    const Tuning& /*tuning*/) const override {
    return {make_reference_backend(problem, problem.shape().precision), {{"family", "reference"}}};
  }

  /// Nothing, since it is the measure of the others.
  [[nodiscard]] std::vector<Verdict> verify(const Trial& /*trial*/) const override { return {}; }
};

/// The values that a face needs on one level: for a ghost, and for the traces that other levels read.
std::size_t ghost_values(const Problem& problem, const Levels& levels, std::size_t element,
                         std::size_t beyond) {
  const Shape& shape = problem.type_of(element).shape;
  const LevelSpan own = levels.span_of(element), other = levels.span_of(beyond);
  const std::size_t ghost = problem.states * shape.element_values();
  std::size_t values = problem.op.types[beyond] != problem.op.types[element] ? ghost : 0;
  if (other.own < own.own) values += ghost + time_samples * shape.trace_values();
  if (other.coarsest > own.coarsest) values += ghost + shape.trace_values();
  return values;
}

}  // namespace

GpuInventory find_gpus() {
#ifdef DGWAVE_CUDA
  try {
    static const GpuInventory inventory{cuda::describe_devices(), ""};
    return inventory;
  } catch (const std::exception& error) {
    return {{}, error.what()};
  }
#else
  return {{}, "dgwave was built without a CUDA toolkit"};
#endif
}

void check_device_choice(const std::string& choice) {
  const std::string kind = lower_case(choice);
  const bool numbered = kind.starts_with("cuda:") && kind.size() > 5 && kind.size() < 10 &&
                        kind.find_first_not_of("0123456789", 5) == std::string::npos;
  if (!numbered && kind != "auto" && kind != "cpu" && kind != "cuda" && kind != "reference") {
    refuse("", "--device: unknown device '{}'. {}", choice,
           suggest(choice, {"auto", "cpu", "cuda", "cuda:N", "reference"}));
  }
}

std::optional<std::size_t> chosen_gpu(const std::string& choice, int turn) {
  check_device_choice(choice);
  const std::string kind = lower_case(choice);
  if (kind == "reference" || kind == "cpu") return std::nullopt;
  const GpuInventory inventory = find_gpus();
  const std::size_t index = kind.starts_with("cuda:")
                                ? std::stoul(kind.substr(5))
                                : turn % std::max<std::size_t>(1, inventory.gpus.size());
  if (index < inventory.gpus.size()) return index;
  if (kind == "auto") return std::nullopt;
  if (inventory.gpus.empty())
    refuse("", "--device {}: no GPU ({}). Use --device cpu.", choice, inventory.absence);
  refuse("", "--device {}: there is no GPU {}; they are numbered 0 to {}. See `dgwave devices`.", choice,
         index, inventory.gpus.size() - 1);
}

std::unique_ptr<Device> open_device(const std::string& choice,
                                    const std::function<void(const std::string&)>& inform, int turn) {
  [[maybe_unused]] const std::optional<std::size_t> index = chosen_gpu(choice, turn);
#ifdef DGWAVE_CUDA
  if (index) return cuda::open_gpu(static_cast<int>(*index), find_gpus().gpus[*index]);
#endif
  const std::string kind = lower_case(choice);
  if (kind == "reference") return std::make_unique<Reference>();
  if (kind == "auto") inform(fmt::format("No GPU ({}), so using the CPU.", find_gpus().absence));
  return std::make_unique<Cpu>();
}

void require_device_memory(const Device& device, double bytes) {
  const std::optional<std::size_t> own = device.own_memory();
  if (own && bytes > static_cast<double>(*own)) {
    refuse("mesh",
           "the case needs {} of GPU memory, and {} has {} free. Use more GPUs under MPI, a coarser mesh, a "
           "lower order or single precision.",
           format_bytes(bytes), device.name(), format_bytes(static_cast<double>(*own)));
  }
}

std::string description_of(const Facts& plan) {
  const auto found = plan.find("description");
  return found == plan.end() ? "" : std::get<std::string>(found->second);
}

double element_bytes(const Shape& shape, double elements, int states) {
  const int state_bytes = shape.nodes * shape.fields * shape.real_bytes;
  const int measure_and_load_start = shape.real_bytes + 4;
  return elements * (states * state_bytes + cuda::record_bytes(shape) + measure_and_load_start);
}

double backend_bytes(const Problem& problem, const Levels& levels) {
  const Operator& op = problem.op;
  const auto copies = [&](std::size_t element) -> std::size_t {
    return 1 + levels.span_of(element).own - levels.span_of(element).coarsest;
  };
  const std::size_t spare = problem.first_wall_ghost() - op.elements;
  double bytes = element_bytes(problem.shape(), static_cast<double>(spare), problem.states);
  std::size_t values = 0;
  for (const Block& block : problem.blocks) {
    const std::size_t data = problem.data_values(block);
    for (const std::uint32_t element : block.elements) {
      bytes += element_bytes(problem.types[block.type].shape, static_cast<double>(copies(element)), 0);
      values += copies(element) * data;
      for (const std::uint32_t link : op.links_of(element))
        values += cell_of(link) < op.elements ? ghost_values(problem, levels, element, cell_of(link)) : 0;
    }
  }
  for (const MortarTerm& term : problem.mortars)
    values += problem.states * problem.type_of(cell_of(term.to)).shape.element_values();
  if (!problem.memory.elements.empty())
    bytes +=
        static_cast<double>(op.elements * (sizeof(MemoryRecord) + 4) + 4 * problem.memory.site_rows.size());
  values += problem.memory.table.size() +
            3 * (problem.monitors.grid.places.values.size() + problem.monitors.ground.values.size()) / 2;
  for (const std::vector<double>& map : problem.trace_maps) values += map.size();
  for (const WallFace& face : problem.walls.faces)
    values += problem.states * problem.type_of(cell_of(face.link)).shape.element_values();
  for (const StateArray& array : state_arrays()) {
    array.for_entries(problem, [&](std::uint32_t element, std::size_t count) {
      values += count * (array.is_stepped() ? problem.states * copies(element) : 1);
    });
  }
  return bytes + static_cast<double>(values) * problem.shape().real_bytes;
}

}  // namespace dgwave
