// The ranks of a parallel run, and the few ways in which they talk.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

struct RankInfo {
  int rank = 0, ranks = 1;
  int local_rank = 0, local_ranks = 1;  // on its machine
};

class World {
 public:
  virtual ~World() = default;

  [[nodiscard]] virtual const RankInfo& info() const = 0;

  /// From rank 0. These three sleep through long waits, so that an idle rank takes no core from a busy one.
  virtual void broadcast(std::string& bytes) = 0;
  virtual void send(int to, const std::string& bytes) = 0;
  virtual std::string receive(int from) = 0;

  [[nodiscard]] virtual bool takes_gpu_memory() const = 0;
  virtual void start_sending(int to, int tag, const char* bytes, std::size_t size) = 0;
  virtual void start_receiving(int from, int tag, char* bytes, std::size_t size) = 0;
  /// `arrived` takes the number of a reception, in the order in which they were started.
  virtual void finish_transfers(const std::function<void(std::size_t)>& arrived) = 0;

  /// Every rank calls it, and within `work` the same functions below in the same order. If `work` throws on
  /// one rank, this throws there, and on the others returns from the next of those functions.
  void together(const std::function<void()>& work);
  /// Every rank's number.
  std::vector<std::uint64_t> share(std::uint64_t own);
  void meet() { share(0); }
  /// The first `counts[0]` values go to rank 0, and so on. Gives those that came, in the order of the ranks.
  template <class T>
  std::vector<T> trade(const std::vector<T>& values, const std::vector<std::uint64_t>& counts) {
    meet();
    const std::vector<std::uint64_t> coming = all_to_all(counts);
    std::vector<T> came(std::accumulate(coming.begin(), coming.end(), std::size_t{0}));
    trade_bytes(reinterpret_cast<const char*>(values.data()), counts, reinterpret_cast<char*>(came.data()),
                coming, sizeof(T));
    return came;
  }
  /// The same for one string to each rank, and from each.
  std::vector<std::string> trade(const std::vector<std::string>& going);
  using Merge = std::function<void(std::string& earlier, const std::string& later)>;
  /// Gives every rank the same result, of merging all in the order of the ranks.
  std::string merged(std::string own, const Merge& merge);
  /// Rank 0 takes each rank's in turn.
  void gather(const std::string& own, const std::function<void(const std::string&)>& take);
  /// Fills an empty file with every rank's piece in turn.
  void write_pieces(const Path& file, std::string_view piece);
  /// Calls `open` with a name that MPI-IO takes for the file. Fails unless every rank finds it.
  void with_shared(const Path& file, const std::function<void(const Path& name)>& open);

  /// Ends every rank, for a failure that leaves them out of step.
  virtual void abort(const std::string& reason) = 0;
  /// Aborts if `work` throws, since others wait for its messages.
  void in_step(const std::function<void()>& work);

 private:
  virtual std::vector<std::uint64_t> all_gather(std::uint64_t own) = 0;
  virtual std::vector<std::uint64_t> all_to_all(const std::vector<std::uint64_t>& own) = 0;
  /// Whether it succeeded.
  virtual bool write_at(const Path& file, std::size_t start, std::string_view piece) = 0;
  void trade_bytes(const char* from, const std::vector<std::uint64_t>& going, char* to,
                   const std::vector<std::uint64_t>& coming, std::size_t size);

  bool is_together_ = false, has_heard_of_failure_ = false;
};

}  // namespace dgwave
