#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <deque>
#include <span>
#include <string>

#include "engine/plan.h"
#include "parallel/workers.h"

namespace stowage::engine {

// The pods that no plugin can tell apart.
struct PodClass {
  std::string key;  // The profile, then what each plugin reads of the pod.
  std::size_t hash = 0;
  Plan plan;
};

// Sorts pods into classes. Classes last for the cluster's epoch.
class Classes {
 public:
  Classes(Cluster& cluster, const Profiles& profiles, ColumnCache& cache, const parallel::Workers& workers)
      : cluster_(cluster), profiles_(profiles), cache_(cache), workers_(workers) {}

  // Called on the thread that hashed the pod, while the pod is in its cache.
  using Visit = std::function<void(std::size_t position, const PodRecord& pod)>;
  // Sets each pod's class, or null if no profile takes the pod.
  void classify(std::span<const PodId> pods, std::span<PodClass*> classes, const Visit& visit);

  // The plan for one attempt of a pod of the class. Throws AttemptError.
  Plan& plan(PodClass& pod_class, const PodRecord& pod) {
    if (!pod_class.plan.is_settled) arrange(pod_class, pod);
    return pod_class.plan;
  }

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
  // What one thread leaves for the serial step: the keys that had no class yet.
  struct Shard {
    struct Newcomer {
      std::size_t position;
      std::size_t offset;
      std::size_t size;
      std::size_t hash;
    };
    KeyWriter keys;
    std::vector<Newcomer> newcomers;
  };

  void hash_pods(std::span<const PodId> pods, std::size_t begin, std::size_t end, Shard& shard,
                 std::span<PodClass*> classes, const Visit& visit) const;
  void write_key(const PodRecord& pod, const Profile& profile, KeyWriter& key) const;
  PodClass* intern(const Key& key);
  void arrange(PodClass& pod_class, const PodRecord& pod);

  Cluster& cluster_;
  const Profiles& profiles_;
  ColumnCache& cache_;
  const parallel::Workers& workers_;
  std::deque<PodClass> classes_;
  absl::flat_hash_set<PodClass*, ByKey, ByKey> by_key_;
  KeyMap<std::unique_ptr<Part>> parts_;
  std::vector<Shard> shards_;
  KeyWriter scratch_;
};

}  // namespace stowage::engine
