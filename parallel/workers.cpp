#include "parallel/workers.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

// Debian's oneTBB is not built for TSan and gives false reports, so plain threads stand in for it there.
#if defined(__SANITIZE_THREAD__)
#define STOWAGE_PLAIN_THREADS
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define STOWAGE_PLAIN_THREADS
#endif
#endif

#ifndef STOWAGE_PLAIN_THREADS
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#endif

namespace stowage::parallel {

#ifdef STOWAGE_PLAIN_THREADS

struct Workers::Arena {
  explicit Arena(int limit)
      : threads(limit > 0 ? limit : std::max(2, static_cast<int>(std::thread::hardware_concurrency()))) {}
  int concurrency() const { return threads; }
  void run(int copies, const std::function<void(int copy)>& job) const {
    std::vector<std::jthread> others;
    for (int i = 1; i < copies; ++i) others.emplace_back(job, i);
    job(0);
  }
  int threads;
};

#else

struct Workers::Arena {
  // TBB prints a warning when asked for more threads than there are cores.
  explicit Arena(int limit)
      : threads(std::min(limit, tbb::info::default_concurrency())), own(std::max(threads, 1)) {}
  int concurrency() const { return threads > 0 ? threads : tbb::this_task_arena::max_concurrency(); }
  void run(int copies, const std::function<void(int copy)>& job) {
    // Isolation keeps a waiting caller, which may hold a lock, from taking up unrelated tasks.
    const auto spread = [&] { tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, copies, job); }); };
    if (threads > 0) {
      own.execute(spread);
    } else {
      spread();
    }
  }
  int threads;
  tbb::task_arena own;
};

#endif

Workers::Workers(int threads) : arena_(std::make_unique<Arena>(threads)) {}
Workers::~Workers() = default;

int Workers::concurrency() const { return arena_->concurrency(); }

void Workers::for_each_shard(std::size_t count, std::size_t grain, const Shard& shard) const {
  const std::size_t shards = (count + grain - 1) / grain;
  const auto run = [&](std::size_t index) { shard(index * grain, std::min(count, (index + 1) * grain)); };
  if (shards <= 1 || concurrency() == 1) {
    for (std::size_t index = 0; index < shards; ++index) run(index);
    return;
  }
  // Each thread starts on a stretch of its own, and then helps with the others'. So from one call to the
  // next a shard tends to meet the core whose cache has its data, though TBB does not promise it.
  struct alignas(64) Stretch {
    std::atomic<std::size_t> claimed = 0;
  };
  std::vector<Stretch> stretches(std::min<std::size_t>(shards, concurrency()));
  const auto first_of = [&](std::size_t stretch) { return stretch * shards / stretches.size(); };
  std::mutex mutex;
  std::atomic<std::size_t> failed_shard = shards;
  std::exception_ptr error;
  const auto work_on = [&](std::size_t stretch) {
    const std::size_t first = first_of(stretch);
    const std::size_t end = first_of(stretch + 1);
    // Shards before a failed one still run, since one of them may fail too.
    for (std::size_t index = 0;
         (index = first + stretches[stretch].claimed++) < std::min(end, failed_shard.load());) {
      try {
        run(index);
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (index < failed_shard) {
          failed_shard = index;
          error = std::current_exception();
        }
      }
    }
  };
  arena_->run(static_cast<int>(stretches.size()), [&](int own) {
    for (std::size_t i = 0; i < stretches.size(); ++i) work_on((own + i) % stretches.size());
  });
  if (error) std::rethrow_exception(error);
}

}  // namespace stowage::parallel
