#include "tests/emulated/intrinsics.hpp"

#include <ucontext.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

namespace dgwave::cuda {
namespace {

constexpr std::size_t stack_bytes = 1 << 18;

struct Fibre {
  ucontext_t context{};
  std::unique_ptr<char[]> stack{new char[stack_bytes]};
  const std::function<bool()>* awaited = nullptr;
  bool finished = false;
  int exchanges = 0;
  std::vector<std::function<void()>> stores;
};

struct Barrier {
  int arrived = 0, generation = 0;
};

struct Mailbox {
  int balance = 0, phase = 0;
  bool expecting = false;

  void add(int bytes) {
    balance += bytes;
    if (expecting && balance == 0) *this = {0, phase + 1, false};
  }
};

struct Block {
  int index, count;
  const std::function<void()>& kernel;
  std::vector<char> shared;
  std::vector<Fibre> fibres;
  std::map<int, Barrier> barriers{};
  std::map<const char*, Mailbox> mailboxes{};
  std::map<unsigned, Array<LaneValues, 32>> exchanged{};
  unsigned running = 0;
  ucontext_t scheduler{};
};

Block* block = nullptr;

Fibre& fibre() { return block->fibres[block->running]; }

void run_block() {
  for (Fibre& each : block->fibres) {
    getcontext(&each.context);
    each.context.uc_stack = {each.stack.get(), 0, stack_bytes};
    each.context.uc_link = &block->scheduler;
    makecontext(
        &each.context,
        [] {
          block->kernel();
          fibre().finished = true;
        },
        0);
  }
  for (std::size_t left = block->fibres.size(); left > 0;) {
    bool moved = false;
    for (block->running = 0; block->running < block->fibres.size(); ++block->running) {
      if (fibre().finished || (fibre().awaited != nullptr && !(*fibre().awaited)())) continue;
      swapcontext(&block->scheduler, &fibre().context);
      moved = true;
      if (fibre().finished) --left;
    }
    if (!moved) throw std::runtime_error("the block is deadlocked");
  }
}

}  // namespace

void emulate(int blocks, int threads, int shared_bytes, const std::function<void()>& kernel) {
  for (int index = 0; index < blocks; ++index) {
    Block current{index, blocks, kernel, std::vector<char>(shared_bytes, -1), std::vector<Fibre>(threads)};
    block = &current;
    run_block();
    block = nullptr;
  }
}

unsigned thread_index() { return block->running; }
int block_index() { return block->index; }
int block_count() { return block->count; }
char* shared_memory() { return block->shared.data(); }

void wait_until(const std::function<bool()>& ready) {
  if (ready()) return;
  fibre().awaited = &ready;
  swapcontext(&fibre().context, &block->scheduler);
  fibre().awaited = nullptr;
}

void sync_named(int barrier, int threads) {
  Barrier& state = block->barriers[barrier];
  const int generation = state.generation;
  if (++state.arrived == threads) state = {0, generation + 1};
  wait_until([&] { return state.generation != generation; });
}

void sync_warp() { sync_named(-1 - static_cast<int>(thread_index() / 32), 32); }
void sync_block() { sync_named(0, static_cast<int>(block->fibres.size())); }

const Array<LaneValues, 32>& exchange(const LaneValues& mine) {
  // Two tables in turn, since a lane may reach the next exchange before another has read this one.
  Array<LaneValues, 32>& table = block->exchanged[thread_index() / 32 * 2 + fibre().exchanges++ % 2];
  table[static_cast<int>(thread_index() % 32)] = mine;
  sync_warp();
  return table;
}

void open_mailbox(char* mailbox) { block->mailboxes[mailbox] = {}; }

void expect_bytes(char* mailbox, int bytes) {
  block->mailboxes.at(mailbox).expecting = true;
  block->mailboxes.at(mailbox).add(bytes);
}

void wait_for_mailbox(char* mailbox, int parity) {
  wait_until([&] { return block->mailboxes.at(mailbox).phase % 2 != parity; });
}

void bulk_load(char* to, const char* from, int bytes, char* mailbox) {
  std::memcpy(to, from, bytes);
  block->mailboxes.at(mailbox).add(-bytes);
}

void defer(std::function<void()> store) { fibre().stores.push_back(std::move(store)); }

void wait_for_bulk_stores() {
  for (const auto& store : std::exchange(fibre().stores, {})) store();
}

}  // namespace dgwave::cuda
