// The subproblems of one rank, stepped as one.
#pragma once

#include "kernels/device.hpp"
#include "kernels/subproblems/subproblem.hpp"

namespace dgwave {

/// One interface's traces, to and from another rank.
struct Message {
  int rank, sent_tag, received_tag;
  std::size_t sent_bytes, received_bytes;
  char *sent = nullptr, *received = nullptr;
};

class Exchange {
 public:
  virtual ~Exchange() = default;
  [[nodiscard]] virtual bool takes_gpu_memory() const = 0;
  /// Takes a message's place in the list.
  using Hook = std::function<void(std::size_t)>;
  /// Calls `await` for each message before it sends it, and for the first before it receives any.
  virtual void start(std::span<const Message> messages, const Hook& await) = 0;
  /// Calls `arrived` for each, as it does.
  virtual void finish(const Hook& arrived) = 0;
};

/// It takes and gives the whole problem's values. Between the coarsest level's steps, all subproblems that
/// hold an element have the same values of it.
class CoupledBackend final : public Backend {
 public:
  /// Subproblems that meet another rank need `exchange`, which must outlive this.
  CoupledBackend(std::vector<Subproblem> subproblems, const Device& device, const Tuning& tuning,
                 Exchange* exchange = nullptr);

  /// That of the first subproblem, with the descriptions of all.
  [[nodiscard]] const Facts& plan() const { return plan_; }
  [[nodiscard]] double tuning_seconds() const { return tuning_seconds_; }

  void set_loads(const Loads& loads) override;
  void set_probes(const Probes& probes) override;
  void upload(ArrayId array, int state, std::size_t first, std::span<const double> values) override;
  void download(ArrayId array, int state, std::size_t first, std::span<double> values) override;
  void clear(ArrayId array, int state) override;
  void download_field(int state, int field, std::span<double> values) override;
  void begin(std::span<const double> signals, std::size_t records) override;
  void enqueue(const Command& command) override;
  Records collect() override;

  /// The same as collect, a subproblem at a time.
  std::vector<PartialRecords> collect_parts();

  /// Those that a command trades, without their memory.
  [[nodiscard]] std::vector<Message> messages_of(const Command& command) const;

 private:
  struct Member {
    Subproblem subproblem;
    std::unique_ptr<SubproblemBackend> backend{};
    std::vector<Message> messages{};
    std::vector<std::uint32_t> probes{};
  };

  void connect(Member& member);
  /// With a stage, applies it too.
  void trade_traces(int level, int state, const Stage* stage);

  std::vector<Member> members_;
  Exchange* exchange_;
  std::size_t probes_ = 0;
  Facts plan_;
  double tuning_seconds_ = 0;
};

/// A back end of the device for any problem on one rank. `problem` must outlive it.
Prepared<Backend> prepare_serial(const Device& device, const Problem& problem, const Levels& levels,
                                 const Tuning& tuning);

}  // namespace dgwave
