#pragma once

#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <cstddef>
#include <deque>
#include <span>
#include <string>

#include "engine/cache/plan.h"
#include "engine/cluster/prefetch_list.h"
#include "parallel/workers.h"

namespace stowage::engine {

// The pods that no plugin can tell apart.
struct PodClass {
  std::string key;  // The profile, then what each plugin reads of the pod.
  std::size_t hash = 0;
  Plan* plan = nullptr;  // Made when first needed.
  std::uint32_t attempts = 0;
  std::atomic<bool> has_replicas = false;  // More than one pod has had this class.
  PrefetchList prefetch_list;
};

// Sorts pods into classes. Classes last for the cluster's epoch.
class Classes {
 public:
  Classes(Cluster& cluster, const Profiles& profiles, ColumnCache& cache, const parallel::Workers& workers)
      : cluster_(cluster), profiles_(profiles), cache_(cache), workers_(workers) {}

  // Called for each pod on the thread that hashed it, while the pod is still in that processor's cache.
  using Visit = std::function<void(std::size_t position, const PodRecord& pod)>;
  // Sets each pod's class, or null if no profile takes the pod.
  void classify(std::span<const PodId> pods, std::span<PodClass*> classes, const Visit& visit);

  // The class's plan, ready for one attempt of the pod. Throws AttemptError.
  Plan& plan(PodClass& pod_class, const PodRecord& pod) {
    if (pod_class.plan == nullptr || !pod_class.plan->is_final) {
      arrange(pod_class, pod);
    } else {
      for (Plugin* plugin : pod_class.plan->to_catch_up) plugin->run_before_attempt(cluster_);
    }
    return *pod_class.plan;
  }
  // As plan(). But the first attempt of a class with one pod gets a spare plan, good until the next call.
  Plan& plan_for_attempt(PodClass& pod_class, const PodRecord& pod);

  std::deque<PodClass>& all() { return classes_; }
  void clear();

 private:
  struct Key {
    Key(std::string_view key, std::size_t key_hash) : bytes(key), hash(key_hash) {}
    Key(const PodClass* known) : bytes(known->key), hash(known->hash) {}
    std::string_view bytes;
    std::size_t hash;
  };
  struct ByKey {
    using is_transparent = void;
    std::size_t operator()(const Key& key) const { return key.hash; }
    bool operator()(const Key& a, const Key& b) const { return a.hash == b.hash && a.bytes == b.bytes; }
  };
  // What one thread leaves for classify() to finish: the pods whose keys had no class yet.
  struct alignas(parallel::kLineBytes) Shard {
    struct Newcomer {
      std::size_t position;
      std::size_t offset;
      std::size_t size;
      std::size_t hash;
    };
    KeyWriter keys;
    std::vector<Newcomer> newcomers;
    PodClass* last_known = nullptr;
  };

  void hash_pods(std::span<const PodId> pods, std::size_t begin, std::size_t end, Shard& shard,
                 std::span<PodClass*> classes, const Visit& visit) const;
  PodClass* hash_pod(const PodRecord& pod, std::size_t position, Shard& shard) const;
  void write_key(const PodRecord& pod, const Profile& profile, KeyWriter& key) const;
  PodClass* intern(const Key& key);
  void arrange(PodClass& pod_class, const PodRecord& pod);
  Plan& arrange_spare(const PodClass& pod_class, const PodRecord& pod);
  void find_rules(const PodClass& pod_class, Plan& plan);
  PreparedRule& rule_for(std::string_view key, const ActivePlugin& plugin, bool may_be_transient);

  Cluster& cluster_;
  const Profiles& profiles_;
  ColumnCache& cache_;
  const parallel::Workers& workers_;
  std::deque<PodClass> classes_;
  absl::flat_hash_set<PodClass*, ByKey, ByKey> by_key_;
  std::deque<Plan> plans_;
  KeyMap<std::unique_ptr<PreparedRule>> rules_;
  Plan spare_plan_;
  std::deque<PreparedRule> spare_rules_;       // By the plugin's position.
  std::vector<std::uint16_t> transient_keys_;  // A small hash table of recently seen transient keys.
  std::vector<Shard> shards_;
  KeyWriter scratch_;
};

}  // namespace stowage::engine
