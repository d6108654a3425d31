// The threads that share a microblock: their barrier, and their copies between global and shared memory.
#pragma once

#include "kernels/cuda/device/config.cuh"

namespace dgwave::cuda {

template <class C>
class Team {
  using Real = typename C::Real;
  static constexpr int threads = C::layout.team_threads;
  static constexpr int state_bytes = C::plan.elements * C::layout.element_bytes;
  /// No access may straddle the padding between two runs.
  static constexpr int width =
      C::plan.padding == 0 ? access_width(state_bytes) : access_width(C::layout.run_bytes | C::plan.padding);
  static constexpr int records_bytes = C::plan.elements * C::layout.record_bytes;

  /// The hexahedra in flight nearly fill L2, which should keep their input for the neighbours.
  static constexpr bool streaming = C::shape.is_hex();
  static constexpr bool bulk = C::plan.copies != Copies::threads;
  /// Bulk copies move a microblock whole or, to pad it, by run.
  static constexpr int runs = C::plan.padding == 0 ? 1 : state_bytes / C::layout.run_bytes;
  static constexpr int run_bytes = state_bytes / runs;
  static_assert(!bulk || (width == 16 && records_bytes % 16 == 0));

 public:
  DGWAVE_INLINE Team()
      : number_(C::plan.microblocks > 1 ? thread_index() / threads : 0), thread_(thread_index() % threads) {
    if constexpr (bulk) {
      if (thread_ == 0) open_mailbox(mailbox());
      fence_for_bulk();
    }
  }

  [[nodiscard]] DGWAVE_INLINE unsigned thread() const { return opaque(thread_, threads); }
  [[nodiscard]] DGWAVE_INLINE char* memory() const { return mailbox() + mailbox_bytes; }

  DGWAVE_INLINE void sync() const {
    if constexpr (threads == warp_size) {
      sync_warp();
    } else if constexpr (C::plan.microblocks == 1) {
      sync_block();
    } else {
      sync_named(number_ + 1, threads);
    }
  }

  /// A barrier after which fetch and store may touch what this thread has.
  DGWAVE_INLINE void hand_over() const {
    if constexpr (bulk) fence_for_bulk();
    sync();
  }

  /// Calls `work(item)` for this thread's share of Count items.
  template <int Count, class Work>
  DGWAVE_INLINE void share(const Work& work) const {
    const unsigned first = thread();
    DGWAVE_UNROLL
    for (int round = 0; round < divide_up(Count, threads); ++round) {
      const unsigned item = round * threads + first;
      if ((round + 1) * threads <= Count || item < Count) work(item);
    }
  }

  /// A small mesh is spread over all multiprocessors before any takes a second team. A team that is left out
  /// starts past the end.
  [[nodiscard]] DGWAVE_INLINE int first_microblock(const StageArguments& arguments) const {
    return number_ < busy_teams(arguments)
               ? arguments.first_microblock + block_index() * busy_teams(arguments) + number_
               : arguments.end_microblock;
  }
  [[nodiscard]] static DGWAVE_INLINE int leap(const StageArguments& arguments) {
    return busy_teams(arguments) * block_count();
  }

  /// Keeps DRAM busy a microblock ahead, so that the phases wait on L2 at worst.
  DGWAVE_INLINE void prefetch(const StageArguments& arguments, int microblock, int next) const {
    if (arguments.base != arguments.input) prefetch<state_bytes>(arguments.base, microblock);
    const bool one_array = arguments.base == arguments.input;
    if ((streaming ? C::plan.prefetching && one_array : C::plan.prefetching || one_array) &&
        next < arguments.end_microblock) {
      prefetch<state_bytes>(arguments.input, next);
      prefetch<records_bytes>(arguments.records, next);
    }
  }

  /// From global to shared memory, by the next finish_copies.
  template <int Bytes>
  static DGWAVE_INLINE void copy(char* to, const char* from) {
    if constexpr (C::plan.instructions >= 80) {
      copy_async<Bytes>(to, from);
    } else {
      write(to, read<Real, Bytes / sizeof(Real)>(from));
    }
  }

  /// Starts to copy a microblock's records and its nodes.
  DGWAVE_INLINE void fetch(const StageArguments& arguments, int microblock, char* records,
                           char* nodes) const {
    const char* records_from = advance(arguments.records, microblock, records_bytes);
    const char* nodes_from = advance(arguments.input, microblock, state_bytes);
    if constexpr (bulk) {
      if (thread_ == 0) {
        expect_bytes(mailbox(), records_bytes + state_bytes);
        bulk_load(records, records_from, records_bytes, mailbox());
      }
      share<runs>([&](unsigned run) {
        bulk_load(nodes + run * C::layout.run_stride, nodes_from + run * run_bytes, run_bytes, mailbox());
      });
    } else {
      constexpr int each = access_width(records_bytes);
      share<records_bytes / each>(
          [&](unsigned chunk) { copy<each>(records + chunk * each, records_from + chunk * each); });
      share<state_bytes / width>(
          [&](unsigned chunk) { copy<width>(nodes + padded(chunk), nodes_from + chunk * width); });
    }
  }

  /// A barrier after which the last fetch is visible to all, and the last store's buffer is free.
  /// `turn` is the parity of the number of earlier calls.
  DGWAVE_INLINE void finish_copies(int turn) const {
    if constexpr (C::plan.instructions >= 80) wait_for_copies();
    if constexpr (bulk) {
      finish_stores();
      wait_for_mailbox(mailbox(), turn);
    }
    sync();
  }

  DGWAVE_INLINE void finish_stores() const {
    if constexpr (bulk) wait_for_bulk_stores();
  }

  /// output = result, in whole lines whatever the number of fields.
  DGWAVE_INLINE void store_state(char* output, const char* result, int microblock) const {
    char* to = advance(output, microblock, state_bytes);
    if constexpr (bulk) {
      share<runs>([&](unsigned run) {
        (streaming ? bulk_store_streaming : bulk_store)(to + run * run_bytes,
                                                        result + run * C::layout.run_stride, run_bytes);
      });
    } else {
      share<state_bytes / width>([&](unsigned chunk) {
        store(to + chunk * width, read<Real, width / sizeof(Real)>(result + padded(chunk)));
      });
    }
  }

  /// output = base + result. The two may be one array, so the loads are batched by hand.
  DGWAVE_INLINE void store_sum(char* output, const char* base, const char* result, int microblock) const {
    constexpr int each = width / sizeof(Real);
    constexpr int chunks = state_bytes / width;
    constexpr int rounds = divide_up(chunks, threads);
    // The accumulators are spent by now, so most of a thread's registers are free.
    constexpr int registers = 65536 / (round_up(C::layout.threads * C::plan.blocks, 128));
    constexpr int room = registers > 200 ? 640 : registers > 100 ? 3 * registers - 60 : 128;
    constexpr int batch = divide_up(rounds, divide_up(rounds, room / width));
    const char* from = advance(base, microblock, state_bytes);
    char* to = advance(output, microblock, state_bytes);
    if constexpr (C::plan.copies == Copies::bulk_adding) {
      if (base == output) {
        share<runs>([&](unsigned run) {
          bulk_add<Real>(to + run * run_bytes, result + run * C::layout.run_stride, run_bytes);
        });
        return;
      }
    }
    const unsigned mine = thread();
    DGWAVE_UNROLL
    for (int first = 0; first < rounds; first += batch) {
      Matrix<Real, batch, each> held{};
      DGWAVE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const unsigned chunk = (first + i) * threads + mine;
        if ((first + i + 1) * threads <= chunks || chunk < chunks)
          held[i] = streaming ? read_streaming<Real, each>(from + chunk * width)
                              : read<Real, each>(from + chunk * width);
      }
      DGWAVE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const unsigned chunk = (first + i) * threads + mine;
        if ((first + i + 1) * threads <= chunks || chunk < chunks) {
          store(to + chunk * width, held[i] + read<Real, each>(result + padded(chunk)));
        }
      }
    }
  }

 private:
  static DGWAVE_INLINE void store(char* to, const Array<Real, width / sizeof(Real)>& values) {
    streaming ? write_streaming(to, values) : write(to, values);
  }

  [[nodiscard]] static DGWAVE_INLINE int busy_teams(const StageArguments& arguments) {
    const int wanted = divide_up(arguments.end_microblock - arguments.first_microblock, block_count());
    return wanted < C::plan.microblocks ? wanted : C::plan.microblocks;
  }

  /// Asks L2 for the Bytes that belong to a microblock.
  template <int Bytes>
  DGWAVE_INLINE void prefetch(const char* array, int microblock) const {
    const char* first = advance(array, microblock, Bytes);
    if constexpr (C::plan.instructions >= 90 && Bytes % 16 == 0) {
      if (thread_ == 0) prefetch_range(first, Bytes);
    } else {
      share<divide_up(Bytes, 128)>([&](unsigned line) { prefetch_line(advance(first, line, 128)); });
    }
  }

  [[nodiscard]] DGWAVE_INLINE char* mailbox() const {
    return shared_memory() + number_ * C::layout.team_bytes;
  }

  static DGWAVE_INLINE unsigned padded(unsigned chunk) {
    if constexpr (C::plan.padding == 0) {
      return chunk * width;
    } else {
      return chunk * width + chunk / (C::layout.run_bytes / width) * C::plan.padding;
    }
  }

  int number_;
  unsigned thread_;
};

}  // namespace dgwave::cuda
