#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "api/session/setup.h"
#include "controllers/cluster/cluster_replica.h"

namespace stowage::api {

// The replicas of one cluster, and the log of commits that keeps them equal.
//
// Every call borrows a replica for itself alone. There is one, and no log, until two are needed at once.
// Then one is copied, and from there on each catches up from the log when it is next borrowed.
class ReplicaPool {
 public:
  enum class Use : std::uint8_t {
    look,            // So brief that waiting for a replica beats making one.
    brief_question,  // Others wait for it as for a look, but it does not wait for long work.
    question,        // Leaves its replica as it found it.
    change,          // Commits when it ends.
    trial,           // Lasts over many calls, between which its replica can be copied.
    transaction,     // The same, and may commit.
  };

  struct Slot {
    std::shared_ptr<ClusterReplica> replica;
    std::uint64_t version = 0;  // How many commits it has seen.
    bool lent = false;
    Use use = Use::look;
    std::thread::id caller;  // The thread that is in it now, if any.
  };

  explicit ReplicaPool(const Options& options);
  const Setup& setup() const { return setup_; }

  // A replica that shows the last commit, with the calling thread in it.
  Slot& borrow(Use use);
  // With the calling thread in it. What a change or a transaction has left there becomes the last commit.
  void give_back(Slot& slot, bool changed) noexcept;

  // For a trial or a transaction, around each call.
  void enter(Slot& slot);
  void leave(Slot& slot) noexcept;

  // Names savepoints, so that one transaction never takes another's for its own.
  std::uint64_t next_serial() { return ++serial_; }
  static Error called_back();

 private:
  using Lock = std::unique_lock<std::mutex>;
  static bool writes(Use use) { return use == Use::change || use == Use::transaction; }

  void refuse_if_called_back() const;
  void become_writer(Lock& lock, Use use);
  bool should_wait(Use use) const;
  Slot* freshest(bool lent_too);
  Slot& copy(Lock& lock, Use use);
  using Commits = std::vector<std::shared_ptr<const Commit>>;
  Commits commits_since(std::uint64_t version) const;
  void catch_up(Lock& lock, Slot& slot);
  void discard(Lock& lock, Slot& slot);
  void publish(std::optional<Commit> commit, std::size_t cluster_size) noexcept;
  bool append_to_log(Commit commit) noexcept;
  std::list<Slot> prune() noexcept;
  std::uint64_t head() const { return log_start_ + log_.size(); }

  const Setup setup_;
  controllers::OpenReserves open_reserves_;  // Only the writer touches it.
  std::atomic<std::uint64_t> serial_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Slot> slots_;
  std::deque<std::shared_ptr<const Commit>> log_;
  std::uint64_t log_start_ = 0;  // A replica older than this cannot catch up.
  std::size_t log_weight_ = 0;
  std::optional<Use> writer_;
  std::size_t waiting_to_copy_ = 0;
  bool logs_ = false;
  bool is_broken_ = false;  // A replica came back broken, and it may have been the only one.
};

}  // namespace stowage::api
