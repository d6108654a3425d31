#include "mesh/import.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "mesh/gmsh_session.hpp"
#include "mesh/model_file.hpp"

namespace dgwave {
namespace {

/// What the child sends back.
struct Reply {
  RawMesh mesh;
  std::string error_key, error;
};

/// Writes it to a pipe in the child, or reads it in the parent, and closes that end. False if the other end
/// went away first.
bool carry_reply(int descriptor, bool writing, Reply& reply) try {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(fdopen(descriptor, writing ? "w" : "r"), &fclose);
  traverse(reply, [&](char* bytes, std::size_t size) {
    if ((writing ? fwrite(bytes, 1, size, stream.get()) : fread(bytes, 1, size, stream.get())) != size)
      fail("the pipe has closed");
  });
  return !writing || fflush(stream.get()) == 0;
} catch (const std::runtime_error&) {
  return false;
}

/// A child process that answers through a pipe. It ends with this object.
class Child {
 public:
  explicit Child(const std::function<RawMesh()>& work) {
    std::array<int, 2> ends{};
    fflush(nullptr);
    process_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (process_ < 0) fail("cannot start a process to read the mesh: {}", std::strerror(errno));
    if (process_ == 0) serve(ends[1], work);
    close(ends[1]);
    pipe_ = ends[0];
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pipe_ < 0) return;
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
    close(pipe_);
  }

  [[nodiscard]] pollfd answer() const { return {pipe_, POLLIN, 0}; }

  /// Waits for its end. Throws what it refused; nothing if it did not answer.
  std::optional<RawMesh> finish(int& status) {
    Reply reply;
    const bool answered = carry_reply(std::exchange(pipe_, -1), false, reply);
    waitpid(process_, &status, 0);
    if (answered && !reply.error.empty()) throw InputError(reply.error_key, reply.error);
    return answered ? std::optional(std::move(reply.mesh)) : std::nullopt;
  }

 private:
  [[noreturn]] static void serve(int pipe, const std::function<RawMesh()>& work) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // OpenCASCADE chatters on standard output, which may be carrying JSON.
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    Reply reply;
    try {
      // The tests' builds leave Gmsh to the child; see cmake/gmsh.cmake.
      if (dlsym(RTLD_DEFAULT, "gmshInitialize") == nullptr &&
          dlopen(DGWAVE_GMSH_LIBRARY, RTLD_LAZY | RTLD_GLOBAL) == nullptr)
        refuse("mesh.file", "{}", dlerror());
      reply.mesh = work();
    } catch (const InputError& error) {
      reply.error_key = error.key();
      reply.error = error.what();
    } catch (...) {
      _exit(1);
    }
    _exit(carry_reply(pipe, true, reply) ? 0 : 1);
  }

  pid_t process_;
  int pipe_ = -1;
};

/// A script can size its elements in many ways, so only meshing tells their count. If the mesher is not done
/// soon, a second process estimates that beside it.
void watch_element_count(const Child& mesher, const MeshFile& file, const ScreenedFile& screened,
                         const Path& directory) {
  constexpr int patience_ms = 500;
  std::array<pollfd, 2> answers{mesher.answer()};
  if (poll(answers.data(), 1, patience_ms) != 0) return;
  const std::optional<ScreenedFile> geometry = geometry_alone(screened, directory);
  if (!geometry) return;
  Child estimator([&] {
    vet_element_count(file, *geometry);
    return RawMesh{};
  });
  answers[1] = estimator.answer();
  int status = 0;
  if (poll(answers.data(), 2, -1) > 0 && answers[0].revents == 0) estimator.finish(status);
}

}  // namespace

double MeshFile::region_size(const std::vector<int>& numbers, const std::vector<Group>& groups) const {
  double named = HUGE_VAL, rest = HUGE_VAL;
  for (const auto& [name, own] : region_sizes) {
    const std::vector<int> called = groups_called(name, groups);
    if (called.empty()) rest = own;
    if (std::ranges::find_first_of(called, numbers) != called.end()) named = std::min(named, own);
  }
  return named < HUGE_VAL ? named : rest;
}

RawMesh import_model(const Path& file) {
  constexpr double max_bytes = 5e8;
  require_file(file, "mesh.file");
  const auto bytes = static_cast<double>(std::filesystem::file_size(file));
  if (bytes > max_bytes)
    refuse("mesh.file", "{} has {}; the limit is {}. Export it with less detail.", file.string(),
           format_bytes(bytes), format_bytes(max_bytes));
  Child reader([&] {
    // A damaged header can claim any count. A .gltf file's data lie in another file.
    const double allowed = lower_case(file.extension().string()) == ".gltf" ? max_bytes / 10 : bytes;
    rlimit limit{};
    limit.rlim_cur = limit.rlim_max = static_cast<rlim_t>(5 + allowed / 1e6);
    setrlimit(RLIMIT_CPU, &limit);
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    limit.rlim_cur = limit.rlim_max = static_cast<rlim_t>(pages * getpagesize() + 1.5e9 + 60 * allowed);
    setrlimit(RLIMIT_AS, &limit);
    return read_model_file(file);
  });
  int status = 0;
  std::optional<RawMesh> model = reader.finish(status);
  if (!model)
    refuse("mesh.file",
           "cannot read the model {}: it is damaged, or far larger than its file. Export it again.",
           file.string());
  return *std::move(model);
}

Imported import_mesh(const MeshFile& file) {
  const TemporaryDirectory directory;
  const ScreenedFile screened = screen(file, directory.path());
  Child mesher([&] { return run_gmsh(file, screened, directory.path()); });
  watch_element_count(mesher, file, screened, directory.path());
  int status = 0;
  std::optional<RawMesh> mesh = mesher.finish(status);

  if (!mesh && WIFSIGNALED(status)) {
    refuse("mesh.file",
           "Gmsh crashed on {} ({}). The file is damaged, or too large for this machine's memory.",
           file.path.string(), strsignal(WTERMSIG(status)));
  }
  if (!mesh) {
    refuse("mesh.file", "Gmsh stopped before it had a mesh from {}. If that is a script, remove its `Exit;`.",
           file.path.string());
  }
  return {*std::move(mesh), screened.is_geometry() && !screened.has_fixed_counts, screened.sets_sizes};
}

}  // namespace dgwave
