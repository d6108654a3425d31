// What the time loop asks of a device. Work is queued, and only collect and download wait for it.
#pragma once

#include <span>
#include <vector>

#include "kernels/problem/problem.hpp"

namespace dgwave {

/// output = base + coefficient (L input + loads). The three are numbers of state arrays;
/// base may be either of the other two, which differ.
struct Stage {
  int input, base, output;
  double coefficient;
  std::size_t signal_row;  // of the batch's table
  int level = 0;
};

/// What a batch recorded, in the order of the calls.
struct Records {
  std::vector<double> samples;  // [sample][probe][field]
  std::vector<double> energies;
  std::vector<double> powers{};  // [sample][surface]
  std::vector<double> load_powers{};
};

/// Carries a halo's traces, [trace][face node][field] in the problem's precision, to and from the other
/// parts.
class Exchange {
 public:
  virtual ~Exchange() = default;
  [[nodiscard]] virtual bool takes_gpu_memory() const = 0;
  virtual void start(const char* sent, char* received) = 0;
  virtual void finish() = 0;
};

/// States start at zero. A back end may refer to its Problem for as long as it lives.
class Backend {
 public:
  virtual ~Backend() = default;

  /// A problem with a halo needs this before its first stage. `exchange` must outlive the back end's use.
  void connect(Exchange& exchange) { exchange_ = &exchange; }
  /// One level's back end needs this likewise. The other is of the same device.
  void join(Backend& coarser) { coarser_ = &coarser; }

  /// Of whole elements, from number `first` on.
  virtual void upload(int state, std::size_t first, std::span<const double> values) = 0;
  virtual void download(int state, std::size_t first, std::span<double> values) = 0;
  /// `values` is [element][node].
  virtual void download_field(int state, int field, std::span<double> values) = 0;
  /// All of it. The monitors' stores belong to no state, and ignore its number.
  virtual void upload_store(Store store, int state, std::span<const double> values) = 0;
  virtual void download_store(Store store, int state, std::span<double> values) = 0;

  /// Starts a batch of at most `records` of each kind. `signals` is [row][signal], then any phases.
  virtual void begin(std::span<const double> signals, std::size_t records) = 0;
  virtual void apply(const Stage& stage) = 0;
  virtual void transfer(const LevelTransfer& transfer) = 0;
  /// Copies the elements that a level has lent, with their memory, over those of the coarser level.
  virtual void hand_back(int level, int state) = 0;
  virtual void record_probes(int state) = 0;
  virtual void record_energy(int state) = 0;
  /// The rate at which the loads, with that row of signals, add to the state's energy. As in the ordinary
  /// stage, an element counts with its own row of the material table.
  virtual void record_load_power(int state, std::size_t signal_row) = 0;
  /// Feeds the monitors, with the phases that start at that place in the batch's table.
  virtual void monitor(int state, std::size_t phases) = 0;
  virtual Records collect() = 0;

 protected:
  [[nodiscard]] Exchange& exchange() const { return *exchange_; }
  template <class Same>
  [[nodiscard]] Same& coarser() const {
    return static_cast<Same&>(*coarser_);
  }

 private:
  Exchange* exchange_ = nullptr;
  Backend* coarser_ = nullptr;
};

}  // namespace dgwave
