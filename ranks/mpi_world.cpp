// The World of MPI_COMM_WORLD.

#include <fmt/core.h>
#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <thread>
#include <vector>

#include "core/process.hpp"
#include "core/stopwatch.hpp"
#include "ranks/launch.hpp"

namespace dgwave::ranks {
namespace {

enum Tag { message_tag, first_halo_tag };

/// Of a boolean setting of the library.
[[maybe_unused]] bool is_switched_on(const char* name) {
  int level = 0, index = 0, count = 0, value = 0;
  if (MPI_T_init_thread(MPI_THREAD_FUNNELED, &level) != MPI_SUCCESS) return false;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    MPI_T_cvar_read(handle, &value);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return value != 0;
}

/// Calls `transfer(first, count)` for pieces whose size fits an int.
template <class Transfer>
void in_pieces(std::size_t size, const Transfer& transfer) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  for (std::size_t first = 0; first < size; first += piece)
    transfer(first, static_cast<int>(std::min(piece, size - first)));
}

/// MPI's own waits spin.
template <class Start>
void doze_through(const Start& start) {
  std::vector<MPI_Request> request(1);
  start(request.data());
  const Stopwatch watch;
  for (int done = 0; MPI_Test(request.data(), &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    if (const double waited = watch.seconds(); waited > 2e-4)
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 50, 0.01)));
  }
}

/// An error inside MPI ends all ranks, which is its default.
class MpiWorld final : public World {
 public:
  MpiWorld() {
    // Open MPI's shared file pointers, which dgwave has no use for, overflow on long paths, and take a
    // semaphore whose name other users' runs share.
    setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &info_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &info_.ranks);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, info_.rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &info_.local_rank);
    MPI_Comm_size(machine, &info_.local_ranks);
    MPI_Comm_free(&machine);
  }
  ~MpiWorld() override { MPI_Finalize(); }
  MpiWorld(const MpiWorld&) = delete;
  MpiWorld& operator=(const MpiWorld&) = delete;

  [[nodiscard]] const RankInfo& info() const override { return info_; }

  void broadcast(std::string& bytes) override {
    std::uint64_t size = bytes.size();
    doze_through(
        [&](MPI_Request* request) { MPI_Ibcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, request); });
    bytes.resize(size);
    in_pieces(size, [&](std::size_t first, int count) {
      MPI_Bcast(&bytes[first], count, MPI_BYTE, 0, MPI_COMM_WORLD);
    });
  }

  void send(int to, const std::string& bytes) override {
    const std::uint64_t size = bytes.size();
    MPI_Send(&size, 1, MPI_UINT64_T, to, message_tag, MPI_COMM_WORLD);
    in_pieces(size, [&](std::size_t first, int count) {
      MPI_Send(&bytes[first], count, MPI_BYTE, to, message_tag, MPI_COMM_WORLD);
    });
  }

  std::string receive(int from) override {
    std::uint64_t size = 0;
    doze_through([&](MPI_Request* request) {
      MPI_Irecv(&size, 1, MPI_UINT64_T, from, message_tag, MPI_COMM_WORLD, request);
    });
    std::string bytes(size, '\0');
    in_pieces(size, [&](std::size_t first, int count) {
      MPI_Recv(&bytes[first], count, MPI_BYTE, from, message_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    return bytes;
  }

  [[nodiscard]] bool takes_gpu_memory() const override {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    // Before version 5 the query says only how Open MPI was built.
    static const bool takes =
        MPIX_Query_cuda_support() == 1 && (OMPI_MAJOR_VERSION >= 5 || is_switched_on("opal_cuda_support"));
    return takes;
#else
    return environment_variable("MPICH_GPU_SUPPORT_ENABLED") == "1";
#endif
  }

  void start_sending(int to, int tag, const char* bytes, std::size_t size) override {
    in_pieces(size, [&](std::size_t first, int count) {
      MPI_Isend(bytes + first, count, MPI_BYTE, to, first_halo_tag + tag, MPI_COMM_WORLD,
                &sends_.emplace_back());
    });
  }

  void start_receiving(int from, int tag, char* bytes, std::size_t size) override {
    int& left = pieces_left_.emplace_back();
    in_pieces(size, [&](std::size_t first, int count) {
      MPI_Irecv(bytes + first, count, MPI_BYTE, from, first_halo_tag + tag, MPI_COMM_WORLD,
                &receives_.emplace_back());
      receptions_.push_back(pieces_left_.size() - 1);
      ++left;
    });
  }

  void finish_transfers(const std::function<void(std::size_t)>& arrived) override {
    for (int done = 0; MPI_Waitany(static_cast<int>(receives_.size()), receives_.data(), &done,
                                   MPI_STATUS_IGNORE) == MPI_SUCCESS &&
                       done != MPI_UNDEFINED;) {
      if (--pieces_left_[receptions_[done]] == 0) arrived(receptions_[done]);
    }
    MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
    sends_.clear();
    receives_.clear();
    receptions_.clear();
    pieces_left_.clear();
  }

  void abort(const std::string& reason) override {
    fmt::print(stderr, "error: on rank {}, {}\n", info_.rank, reason);
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::abort();
  }

 private:
  std::vector<std::uint64_t> all_gather(std::uint64_t own) override {
    std::vector<std::uint64_t> all(info_.ranks);
    doze_through([&](MPI_Request* request) {
      MPI_Iallgather(&own, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD, request);
    });
    return all;
  }

  std::vector<std::uint64_t> all_to_all(const std::vector<std::uint64_t>& own) override {
    std::vector<std::uint64_t> theirs(info_.ranks);
    MPI_Alltoall(own.data(), 1, MPI_UINT64_T, theirs.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    return theirs;
  }

  bool write_at(const Path& file, std::size_t start, std::string_view piece) override {
    MPI_File opened = MPI_FILE_NULL;
    bool whole =
        MPI_File_open(MPI_COMM_WORLD, file.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &opened) == MPI_SUCCESS;
    if (!whole) return false;
    in_pieces(piece.size(), [&](std::size_t first, int count) {
      const std::size_t offset = start + first;
      MPI_Status status{};
      int written = 0;
      whole = whole &&
              MPI_File_write_at(opened, static_cast<MPI_Offset>(offset), &piece[first], count, MPI_BYTE,
                                &status) == MPI_SUCCESS &&
              MPI_Get_count(&status, MPI_BYTE, &written) == MPI_SUCCESS && written == count;
    });
    return MPI_File_close(&opened) == MPI_SUCCESS && whole;
  }

  RankInfo info_;
  std::vector<MPI_Request> sends_, receives_;
  std::vector<std::size_t> receptions_;  // that each of the receives is a piece of
  std::vector<int> pieces_left_;         // [reception]
};

}  // namespace

std::unique_ptr<World> make_mpi_world() { return std::make_unique<MpiWorld>(); }

}  // namespace dgwave::ranks
