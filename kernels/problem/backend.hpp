// What the time loop asks of a device. Work is queued, and only collect and download wait for it.
#pragma once

#include "kernels/problem/command.hpp"
#include "kernels/problem/loads.hpp"
#include "kernels/problem/state.hpp"

namespace dgwave {

/// What a batch recorded, in the order of the calls.
struct Records {
  std::vector<double> samples;  // [sample][probe][field]
  std::vector<double> energies;
  std::vector<double> powers{};  // [sample][surface]
  std::vector<double> load_powers{};
};

/// States start at zero, with no loads or probes. A back end may refer to its Problem for as long as it
/// lives.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void set_loads(const Loads& loads) = 0;
  virtual void set_probes(const Probes& probes) = 0;

  /// The array's values from number `first` on. The fields may be moved in pieces of whole elements, and the
  /// others only whole. An array that is not stepped belongs to no state, and ignores its number.
  virtual void upload(ArrayId array, int state, std::size_t first, std::span<const double> values) = 0;
  virtual void download(ArrayId array, int state, std::size_t first, std::span<double> values) = 0;
  virtual void clear(ArrayId array, int state) = 0;
  /// `values` is [element][node].
  virtual void download_field(int state, int field, std::span<double> values) = 0;

  /// Starts a batch of at most `records` of each kind. `signals` is [row][signal], then any phases.
  virtual void begin(std::span<const double> signals, std::size_t records) = 0;
  virtual void enqueue(const Command& command) = 0;
  virtual Records collect() = 0;
  /// The wall time that a batch should grow to. It bounds the delay of progress and of a stop.
  [[nodiscard]] virtual double batch_seconds() const { return 0.2; }
};

/// A device's own back end, for elements of one type. These functions let several work as one.
class SubproblemBackend : public Backend {
 public:
  /// All are of the same device, and must outlive this one's use.
  struct Neighbours {
    SubproblemBackend* coarser = nullptr;      // of the same type, if this one has lent it elements
    std::vector<SubproblemBackend*> across{};  // [interface], for those within the rank
    bool gpu_messages = false;                 // whether messages may lie in a GPU's memory
  };
  /// The traces of the interfaces with other ranks, each in turn.
  struct MessageBuffers {
    char *sent, *received;
  };
  enum class Reach {
    all,
    interior,  // what needs no message
    border     // the rest
  };

  virtual void connect(const Neighbours& neighbours) = 0;
  /// Puts each interface's traces, in the other side's type, into that side's ghosts or into a message.
  /// Here and in `apply`, `beside` says that another subproblem was just given the same work, and that the
  /// two may overlap.
  virtual void send_traces(int state, bool beside) = 0;
  virtual MessageBuffers messages() = 0;
  /// Until a message is ready to be sent. By then the last ones that were received have been read.
  virtual void await_message(std::size_t /*number*/) {}
  /// Says that one has arrived, so that it can start on its way to the device.
  virtual void take_message(std::size_t /*number*/) {}
  /// From the messages into the ghosts.
  virtual void receive_traces(int state) = 0;
  virtual void apply(const Stage& stage, Reach reach, bool beside) = 0;
  /// Whether `apply` returns before its work is done.
  [[nodiscard]] virtual bool is_asynchronous() const = 0;

 protected:
  void upload_zeros(const Problem& problem, ArrayId array, int state);
};

}  // namespace dgwave
