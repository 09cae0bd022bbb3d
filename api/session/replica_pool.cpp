#include "api/session/replica_pool.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

namespace stowage::api {
namespace {

std::size_t weight_of(const Commit& commit) { return 1 + commit.changes.size() + commit.volumes.size(); }

void lend(ReplicaPool::Slot& slot, ReplicaPool::Use use) {
  slot.lent = true;
  slot.use = use;
  slot.caller = std::this_thread::get_id();
}

}  // namespace

ReplicaPool::ReplicaPool(const Options& options) : setup_(options) {
  slots_.push_back({.replica = std::make_shared<ClusterReplica>(setup_)});
}

ReplicaPool::Slot& ReplicaPool::borrow(Use use) {
  Lock lock(mutex_);
  refuse_if_called_back();
  if (writes(use)) become_writer(lock, use);
  try {
    changed_.wait(lock,
                  [&] { return freshest(false) != nullptr ? waiting_to_copy_ == 0 : !should_wait(use); });
    if (is_broken_) throw ClusterReplica::broken();
    Slot* slot = freshest(false);
    if (slot != nullptr) {
      lend(*slot, use);
      catch_up(lock, *slot);
    } else {
      slot = &copy(lock, use);
    }
    if (writes(use) && logs_) slot->replica->start_recording();
    return *slot;
  } catch (...) {
    if (writes(use)) writer_.reset();
    changed_.notify_all();
    throw;
  }
}

void ReplicaPool::give_back(Slot& slot, bool changed) noexcept {
  std::optional<Commit> commit;
  std::size_t cluster_size = 0;
  if (writes(slot.use)) {
    ClusterReplica& replica = *slot.replica;
    replica.reserves().commit(open_reserves_);
    commit = replica.finish_recording();
    cluster_size = replica.cluster().node_count() + replica.cluster().pod_count();
  }

  std::list<Slot> dropped;  // Freed once the lock is open.
  const Lock lock(mutex_);
  is_broken_ |= slot.replica->is_broken();
  if (writes(slot.use)) {
    writer_.reset();
    if (changed) publish(std::move(commit), cluster_size);
    slot.version = head();
  }
  slot.lent = false;
  slot.caller = {};
  dropped = prune();
  changed_.notify_all();
}

void ReplicaPool::enter(Slot& slot) {
  Lock lock(mutex_);
  // Or a busy transaction could keep a thread that needs a copy waiting for good.
  changed_.wait(lock, [&] {
    return slot.caller == std::thread::id() && (waiting_to_copy_ == 0 || slot.version < log_start_);
  });
  slot.caller = std::this_thread::get_id();
}

void ReplicaPool::leave(Slot& slot) noexcept {
  const Lock lock(mutex_);
  slot.caller = {};
  changed_.notify_all();
}

Error ReplicaPool::called_back() {
  return {Error::Code::conflict, "a plugin or a progress callback may not call the cluster"};
}

void ReplicaPool::refuse_if_called_back() const {
  for (const Slot& slot : slots_) {
    if (slot.caller == std::this_thread::get_id()) throw called_back();
  }
}

void ReplicaPool::become_writer(Lock& lock, Use use) {
  changed_.wait(lock, [&] { return writer_ != Use::change; });
  if (writer_) {
    throw Error(Error::Code::conflict, "a transaction is open: make the change through it, or end it first");
  }
  writer_ = use;
}

// Whether a replica will soon be given back, and is a better bet than one more copy.
bool ReplicaPool::should_wait(Use use) const {
  const auto lent_for = [&](Use other) {
    return static_cast<std::size_t>(std::count_if(
        slots_.begin(), slots_.end(), [&](const Slot& slot) { return slot.lent && slot.use == other; }));
  };
  if (lent_for(Use::look) + lent_for(Use::brief_question) > 0) return true;
  if (use == Use::look) return lent_for(Use::question) + lent_for(Use::change) > 0;
  if (use != Use::question && use != Use::brief_question) return false;
  return lent_for(Use::question) + waiting_to_copy_ >= std::max(2U, std::thread::hardware_concurrency());
}

// Among the replicas that nobody is in and that can catch up.
ReplicaPool::Slot* ReplicaPool::freshest(bool lent_too) {
  Slot* best = nullptr;
  for (Slot& slot : slots_) {
    if (slot.caller != std::thread::id() || slot.version < log_start_ || (slot.lent && !lent_too)) continue;
    if (best == nullptr || slot.version > best->version) best = &slot;
  }
  return best;
}

ReplicaPool::Slot& ReplicaPool::copy(Lock& lock, Use use) {
  ++waiting_to_copy_;
  changed_.wait(lock, [&] { return freshest(true) != nullptr; });
  --waiting_to_copy_;
  changed_.notify_all();
  Slot& source = *freshest(true);
  Slot& slot = slots_.emplace_back(Slot{.version = head()});
  const Commits missed = commits_since(source.version);
  lend(slot, use);
  logs_ = true;

  const bool was_free = !source.lent;
  if (was_free) lend(source, Use::look);
  source.caller = slot.caller;
  const auto read_source = [&] {
    const absl::Cleanup let_go = [&] {
      const Lock relock(mutex_);
      source.caller = {};
      if (was_free) source.lent = false;
      changed_.notify_all();
    };
    return source.replica->committed_state();
  };

  lock.unlock();
  try {
    const Commit state = read_source();
    slot.replica = std::make_shared<ClusterReplica>(setup_);
    slot.replica->apply(state);
    for (const auto& commit : missed) slot.replica->apply(*commit);
  } catch (...) {
    discard(lock, slot);
    throw;
  }
  lock.lock();
  return slot;
}

ReplicaPool::Commits ReplicaPool::commits_since(std::uint64_t version) const {
  return {log_.begin() + static_cast<std::ptrdiff_t>(version - log_start_), log_.end()};
}

void ReplicaPool::catch_up(Lock& lock, Slot& slot) {
  if (slot.version == head()) return;
  const Commits commits = commits_since(slot.version);
  slot.version = head();
  lock.unlock();
  try {
    for (const auto& commit : commits) slot.replica->apply(*commit);
  } catch (...) {
    discard(lock, slot);
    throw;
  }
  lock.lock();
}

// For a replica that ran out of memory half way. Takes the lock.
void ReplicaPool::discard(Lock& lock, Slot& slot) {
  lock.lock();
  slots_.remove_if([&](const Slot& other) { return &other == &slot; });
}

void ReplicaPool::publish(std::optional<Commit> commit, std::size_t cluster_size) noexcept {
  // There was no log when the change began, or there is no memory for one more entry. So the other
  // replicas cannot catch up, and new copies take their place.
  if (!commit || !append_to_log(std::move(*commit))) {
    log_start_ = head() + 1;
    log_.clear();
    log_weight_ = 0;
    return;
  }
  // Past this, a new copy is cheaper than catching up, and an idle one must not pin the log.
  constexpr std::size_t kLeastLogWeight = 4096;
  for (; log_weight_ > kLeastLogWeight + 2 * cluster_size; ++log_start_) {
    log_weight_ -= weight_of(*log_.front());
    log_.pop_front();
  }
}

bool ReplicaPool::append_to_log(Commit commit) noexcept {
  try {
    log_.push_back(std::make_shared<const Commit>(std::move(commit)));
  } catch (const std::bad_alloc&) {
    return false;
  }
  log_weight_ += weight_of(*log_.back());
  return true;
}

// Takes out the idle replicas that cannot catch up, and forgets the commits that all others have seen.
std::list<ReplicaPool::Slot> ReplicaPool::prune() noexcept {
  std::list<Slot> dropped;
  std::uint64_t oldest = head();
  for (auto next = slots_.begin(); next != slots_.end();) {
    const auto slot = next++;
    if (slot->version >= log_start_) {
      oldest = std::min(oldest, slot->version);
    } else if (!slot->lent) {
      dropped.splice(dropped.end(), slots_, slot);
    }
  }
  for (; log_start_ < oldest; ++log_start_) {
    log_weight_ -= weight_of(*log_.front());
    log_.pop_front();
  }
  return dropped;
}

}  // namespace stowage::api
