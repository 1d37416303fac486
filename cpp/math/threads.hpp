// Threads that live for one call. No pool outlasts it, so a process may fork at any other time.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <stdexcept>
#include <thread>
#include <vector>

#include "math/poll.hpp"

namespace pparc {

class ThreadGroup {
 public:
  // Runs work(team, thread) for each thread, the first on this thread. When one throws, the others
  // stop at their next `barrier`, and the exception is rethrown here.
  template <class Work>
  static void run(int size, Work&& work) {
    ThreadGroup group(std::max(size, 1));
    const auto run_as = [&](int thread) { group.guard([&] { work(group, thread); }); };
    std::vector<std::thread> others;
    group.guard([&] {
      for (int thread = 1; thread < size; ++thread) others.emplace_back(run_as, thread);
    });
    run_as(0);
    for (auto& other : others) other.join();
    if (group.error_) std::rethrow_exception(group.error_);
  }

  int size() const { return size_; }
  bool failed() const { return failed_; }

  // One thread's even part of [0, count).
  std::pair<std::ptrdiff_t, std::ptrdiff_t> share(std::ptrdiff_t count, int thread) const {
    return {count * thread / size_, count * (thread + 1) / size_};
  }

  // All threads call this, and each gets the sum of their `values`, added in the same order.
  void sum(int thread, std::span<float> values) {
    if (size_ == 1) return;
    addends_[thread].assign(values.begin(), values.end());
    barrier();
    std::ranges::fill(values, 0.f);
    for (const auto& addend : addends_) {
      std::ranges::transform(values, addend, values.begin(), std::plus{});
    }
    barrier();
  }

  // Waits for all threads. A step is shorter than a wake-up, so for a while it only yields: that
  // costs little, and frees the core if there are more threads than cores.
  void barrier() {
    const uint32_t round = round_;
    if (++arrived_ == size_) {
      arrived_ = 0;
      advance();
    } else if (!failed_) {
      const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
      while (round_ == round && std::chrono::steady_clock::now() < until) std::this_thread::yield();
      round_.wait(round);
    }
    if (failed_) throw Abandoned{};
  }

 private:
  struct Abandoned {};

  explicit ThreadGroup(int size) : size_(size), addends_(size) {}

  void advance() {
    ++round_;
    round_.notify_all();
  }

  template <class Work>
  void guard(Work&& work) {
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
      advance();
    }
  }

  const int size_;
  std::vector<std::vector<float>> addends_;
  std::atomic<int> arrived_ = 0;
  std::atomic<uint32_t> round_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

// Lets any thread of a group stop early, even in the middle of a long sentence, by throwing.
using InterruptCheck = std::function<void()>;

// The first thread polls with the present value of `done`, and the others follow it out.
inline InterruptCheck interrupt_check(const ThreadGroup& group, int thread, const Poll& poll,
                                      const int64_t& done) {
  return [&, thread] {
    if (group.failed()) throw std::runtime_error("another thread failed");
    if (thread == 0 && poll) poll(done);
  };
}

// Runs work(thread, begin, end) over [0, count) in chunks, each taken by the next free thread.
template <class Work>
void parallel_for(int64_t count, int64_t chunk, int threads, const Poll& poll, Work&& work) {
  std::atomic<int64_t> next = 0;
  const auto size = static_cast<int>(std::min<int64_t>(threads, (count + chunk - 1) / chunk));
  ThreadGroup::run(size, [&](ThreadGroup& group, int thread) {
    for (int64_t begin; !group.failed() && (begin = next.fetch_add(chunk)) < count;) {
      if (thread == 0 && poll) poll(begin);
      work(thread, begin, std::min(begin + chunk, count));
    }
  });
}

}  // namespace pparc
