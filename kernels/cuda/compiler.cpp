#include "kernels/cuda/compiler.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "core/digest.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"

namespace dgwave {
std::span<const EmbeddedFile> kernel_sources();
}

namespace dgwave::cuda {
namespace {

// Subnormal numbers are flushed, as on the CPU; that also shortens the inverse square root.
constexpr std::array common_options{"--std=c++20", "--device-as-default-execution-space", "--ftz=true"};

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail("NVRTC failed: {}", nvrtcGetErrorString(status));
}

const char* type_name(Precision precision) { return precision == Precision::f64 ? "double" : "float"; }

std::string specialisation(const Shape& shape) {
  return fmt::format("DGWAVE_SPECIALISATION=Equation({}),{},{},{},CellShape({}),{}",
                     static_cast<int>(shape.equation), shape.dim, shape.order, type_name(shape.precision),
                     static_cast<int>(shape.cell), shape.anisotropic);
}

/// The newest architecture that the compiler knows and the card runs.
int architecture_for(int capability) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::upper_bound(known.begin(), known.end(), capability);
  if (newer == known.begin()) {
    fail("{} needs compute capability {:.1f}, but this card has {:.1f}. Build with an older CUDA toolkit.",
         compiler_version(), known.front() / 10.0, capability / 10.0);
  }
  return *(newer - 1);
}

std::string fetch(nvrtcProgram program, nvrtcResult (*size_of)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check(size_of(program, &size));
  std::string text(size, '\0');
  check(get(program, text.data()));
  return text;
}

}  // namespace

Program stage_program(const Shape& shape, const Plan& plan) {
  return {"stage.cu",
          {specialisation(shape),
           fmt::format("DGWAVE_PLAN={},{},{},{},{},{},{},Copies({}),{},{},{{{},{},{},{},{},{},{},{}}}",
                       plan.instructions, plan.elements, plan.slices, plan.groups, plan.face_lanes,
                       plan.padding, plan.prefetching, static_cast<int>(plan.copies), plan.microblocks,
                       plan.blocks, plan.use.bricks, plan.use.trilinear, plan.use.curved, plan.use.graded,
                       plan.use.damped, plan.use.stretched, plan.use.memory, plan.use.beside)}};
}

Program cubature_program(const Shape& shape, PointCounts counts, const CubaturePlan& plan) {
  return {"cubature.cu",
          {specialisation(shape), fmt::format("DGWAVE_COUNTS={},{}", counts.points, counts.face_points),
           fmt::format("DGWAVE_PLAN={{BlockKind({}),{},{}}},{},{},{},{},{},{}",
                       static_cast<int>(plan.use.kind), plan.use.stretched, plan.use.filtered,
                       plan.instructions, plan.warps, plan.blocks, plan.in_shared, plan.fused, plan.staged)}};
}

Program observer_program(const Shape& shape) { return {"observers.cu", {specialisation(shape)}}; }

Program ceiling_program(Precision precision, int instructions) {
  return {"ceilings.cu",
          {fmt::format("DGWAVE_REAL={}", type_name(precision)),
           fmt::format("DGWAVE_INSTRUCTIONS={}", instructions)}};
}

Compiled compile(const Program& program, int capability) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedFile& file : kernel_sources()) {
    names.push_back(file.name);
    texts.push_back(file.text.data());
  }
  const std::string source = fmt::format("#include \"kernels/cuda/device/{}\"\n", program.file);
  nvrtcProgram handle = nullptr;
  check(nvrtcCreateProgram(&handle, source.c_str(), "dgwave.cu", static_cast<int>(names.size()), texts.data(),
                           names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&handle, &nvrtcDestroyProgram);

  const int architecture = architecture_for(capability);
  const bool native = architecture == capability;
  std::vector<std::string> own{
      fmt::format("--gpu-architecture={}_{}", native ? "sm" : "compute", architecture)};
  for (const std::string& definition : program.definitions) own.push_back("-D" + definition);
  std::vector<const char*> options(common_options.begin(), common_options.end());
  for (const std::string& option : own) options.push_back(option.c_str());

  const nvrtcResult status = nvrtcCompileProgram(handle, static_cast<int>(options.size()), options.data());
  if (status != NVRTC_SUCCESS) {
    fail("NVRTC could not compile {}: {}\n{}", program.file, nvrtcGetErrorString(status),
         fetch(handle, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  }
  Compiled compiled;
  compiled.ptx = fetch(handle, nvrtcGetPTXSize, nvrtcGetPTX);
  compiled.image = native ? fetch(handle, nvrtcGetCUBINSize, nvrtcGetCUBIN) : compiled.ptx;
  return compiled;
}

std::string compiler_version() {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return fmt::format("NVRTC {}.{}", major, minor);
}

std::string compiler_fingerprint() {
  std::string sources;
  for (const EmbeddedFile& file : kernel_sources()) sources.append(file.text);
  std::string fingerprint = fmt::format("{}, source {}", compiler_version(), digest(sources));
  for (const char* option : common_options) fingerprint.append(" ").append(option);
  return fingerprint;
}

}  // namespace dgwave::cuda
