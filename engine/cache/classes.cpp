#include "engine/cache/classes.h"

#include <algorithm>
#include <cstring>

#include "engine/framework/attempt_error.h"
#include "parallel/prefetch.h"

namespace stowage::engine {
namespace {

constexpr std::size_t kPodsPerShard = 256;
// Threads may only look classes up, and must store the key of a pod whose class is new. So pods are hashed
// in waves, and the new classes are added between waves.
constexpr std::size_t kShardsPerWave = 16;
constexpr std::size_t kTransientKeysRemembered = 4096;

// A class key is the profile's number and then, for each plugin, what its key() wrote and this trailer.
// Those bytes and their trailer are the key of the plugin's PreparedRule.
struct RuleTrailer {
  std::uint32_t size;
  std::uint16_t profile;
  std::uint16_t plugin;
};
// In place of a plugin's number: key() failed, and the bytes are its message.
constexpr std::uint16_t kFailedKey = 0xffff;

template <class T>
T read_at(std::string_view bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

PodClass* note_replica(PodClass* pod_class) {
  // It writes only once, since each write would take the cache line away from the other threads.
  if (!pod_class->has_replicas.load(std::memory_order_relaxed))
    pod_class->has_replicas.store(true, std::memory_order_relaxed);
  return pod_class;
}

void prefetch_head(const Pod& pod) {
  parallel::prefetch_bytes(&pod, sizeof(model::Object) + sizeof pod.spec);
}

// Prefetches the members of the spec that the built-in plugins' keys read, which are declared together.
// The benchmark `place/basic` shows the gain.
void prefetch_spec_and_labels(const Pod& pod) {
  parallel::prefetch_bytes(&pod.spec->tolerations,
                           offsetof(model::PodSpec, priority) - offsetof(model::PodSpec, tolerations));
  parallel::prefetch_items(pod.labels);
  if (pod.controller) parallel::prefetch(*pod.controller);
}

void prefetch_lists(const model::PodSpec& spec) {
  parallel::prefetch_items(spec.tolerations);
  parallel::prefetch_items(spec.node_selector);
  parallel::prefetch_items(spec.topology_spread_constraints);
  if (spec.affinity) parallel::prefetch(*spec.affinity);
}

}  // namespace

void Classes::classify(std::span<const PodId> pods, std::span<PodClass*> classes, const Visit& visit) {
  for (std::size_t first = 0; first < pods.size();) {
    // The first waves are short, so that the commonest classes exist early.
    const std::size_t count =
        std::min(pods.size() - first, std::clamp(2 * first, kPodsPerShard, kPodsPerShard * kShardsPerWave));
    const std::size_t shard_count = (count + kPodsPerShard - 1) / kPodsPerShard;
    if (shards_.size() < shard_count) shards_.resize(shard_count);
    if (shard_count == 1) {
      hash_pods(pods, first, first + count, shards_[0], classes, visit);
    } else {
      workers_.for_each_shard(count, kPodsPerShard, [&](std::size_t begin, std::size_t end) {
        hash_pods(pods, first + begin, first + end, shards_[begin / kPodsPerShard], classes, visit);
      });
    }
    for (const Shard& shard : std::span(shards_).first(shard_count)) {
      const Shard::Newcomer* previous = nullptr;
      for (const Shard::Newcomer& newcomer : shard.newcomers) {
        if (previous != nullptr && previous->offset == newcomer.offset) {
          classes[newcomer.position] = note_replica(classes[previous->position]);
        } else {
          classes[newcomer.position] =
              intern({shard.keys.bytes().substr(newcomer.offset, newcomer.size), newcomer.hash});
        }
        previous = &newcomer;
      }
    }
    first += count;
  }
}

void Classes::hash_pods(std::span<const PodId> pods, std::size_t begin, std::size_t end, Shard& shard,
                        std::span<PodClass*> classes, const Visit& visit) const {
  shard.keys.clear();
  shard.newcomers.clear();
  shard.last_known = nullptr;
  const auto record = [&](std::size_t i) -> const PodRecord& { return cluster_.pod(pods[begin + i]); };
  parallel::pipeline(
      end - begin, 5, [&](std::size_t i) { parallel::prefetch(record(i)); },
      [&](std::size_t i) { prefetch_head(*record(i).pod); },
      [&](std::size_t i) { prefetch_spec_and_labels(*record(i).pod); },
      [&](std::size_t i) { prefetch_lists(*record(i).pod->spec); },
      [&](std::size_t i) {
        visit(begin + i, record(i));
        classes[begin + i] = hash_pod(record(i), begin + i, shard);
      });
}

// Null if no profile takes the pod, or if its class is new: it is then one of the shard's newcomers.
PodClass* Classes::hash_pod(const PodRecord& pod, std::size_t position, Shard& shard) const {
  const Profile* profile = profiles_.find(pod.pod->spec->scheduler_name);
  if (profile == nullptr) return nullptr;
  const std::size_t offset = shard.keys.size();
  write_key(pod, *profile, shard.keys);
  const std::string_view key = shard.keys.bytes().substr(offset);

  // Replicas are neighbours in a batch, and comparing with the last key is quicker than hashing this one.
  if (shard.last_known == nullptr || shard.last_known->key != key) {
    const Shard::Newcomer* last_new = shard.newcomers.empty() ? nullptr : &shard.newcomers.back();
    if (last_new != nullptr && shard.keys.bytes().substr(last_new->offset, last_new->size) == key) {
      shard.newcomers.push_back({position, last_new->offset, last_new->size, last_new->hash});
      shard.keys.truncate(offset);
      return nullptr;
    }
    const Key hashed(key, KeyHash()(key));
    const auto known = by_key_.find(hashed);
    if (known == by_key_.end()) {
      shard.newcomers.push_back({position, offset, key.size(), hashed.hash});
      return nullptr;
    }
    shard.last_known = note_replica(*known);
  }
  shard.keys.truncate(offset);
  return shard.last_known;
}

void Classes::write_key(const PodRecord& pod, const Profile& profile, KeyWriter& key) const {
  const auto number = static_cast<std::uint16_t>(&profile - profiles_.all().data());
  key.write(number);
  const std::size_t first_rule = key.size();
  try {
    for (const Profile::Keyed& keyed : pod.features == 0 ? profile.keyed_without_features : profile.keyed) {
      if (keyed.only_for_pods_with != 0 && (keyed.only_for_pods_with & pod.features) == 0) continue;
      const std::size_t start = key.size();
      keyed.plugin->key(pod, cluster_, key);
      if (key.size() != start || keyed.is_never_skipped) {
        key.write(static_cast<std::uint32_t>(key.size() - start), number, keyed.position);
      }
    }
  } catch (const AttemptError& error) {
    const std::string_view message = error.what();
    key.truncate(first_rule);
    key.write(message, static_cast<std::uint32_t>(message.size()), number, kFailedKey);
  }
}

PodClass* Classes::intern(const Key& key) {
  const std::size_t known = classes_.size();
  PodClass* pod_class = *by_key_.lazy_emplace(key, [&](const auto& construct) {
    PodClass& added = classes_.emplace_back();
    added.key = key.bytes;
    added.hash = key.hash;
    construct(&added);
  });
  return classes_.size() == known ? note_replica(pod_class) : pod_class;
}

Plan& Classes::plan_for_attempt(PodClass& pod_class, const PodRecord& pod) {
  const std::uint32_t earlier = pod_class.attempts++;
  // A class of one pod is likely tried only once. Arranging the spare plan, whose memory is warm, is cheaper
  // than allocating one, even if a retry then arranges again. The benchmark `place/distinct` shows the gain.
  if (earlier == 0 && pod_class.plan == nullptr && !pod_class.has_replicas)
    return arrange_spare(pod_class, pod);
  Plan& lasting = plan(pod_class, pod);
  // The prefetch list is made after the first attempt, which creates the columns and counters, and once more
  // when their vectors have likely stopped moving.
  constexpr std::uint32_t kFewAttempts = 8;
  if (earlier == 1 || earlier == kFewAttempts) {
    pod_class.prefetch_list.restart();
    lasting.list_memory(pod_class.prefetch_list);
  }
  return lasting;
}

void Classes::arrange(PodClass& pod_class, const PodRecord& pod) {
  if (pod_class.plan == nullptr) pod_class.plan = &plans_.emplace_back();
  Plan& plan = *pod_class.plan;
  if (plan.rules.empty()) find_rules(pod_class, plan);
  plan.arrange(pod, cluster_, cache_, scratch_);
}

Plan& Classes::arrange_spare(const PodClass& pod_class, const PodRecord& pod) {
  spare_plan_.rules.clear();
  spare_plan_.ranks = nullptr;
  find_rules(pod_class, spare_plan_);
  spare_plan_.arrange(pod, cluster_, cache_, scratch_);
  spare_plan_.variant.reset();  // Diagnoses are kept by plan, and this one is reused.
  return spare_plan_;
}

void Classes::find_rules(const PodClass& pod_class, Plan& plan) {
  plan.profile = &profiles_.all()[read_at<std::uint16_t>(pod_class.key, 0)];
  for (std::string_view rest = std::string_view(pod_class.key).substr(sizeof(std::uint16_t));
       !rest.empty();) {
    const auto trailer = read_at<RuleTrailer>(rest, rest.size() - sizeof(RuleTrailer));
    const std::string_view key = rest.substr(rest.size() - sizeof trailer - trailer.size);
    if (trailer.plugin == kFailedKey) throw AttemptError(std::string(key.substr(0, trailer.size)));
    plan.rules.push_back(&rule_for(key, plan.profile->plugins[trailer.plugin], &plan == &spare_plan_));
    rest.remove_suffix(key.size());
  }
  std::reverse(plan.rules.begin(), plan.rules.end());
}

// Pods that are alone in their class mostly differ in their requests. So the rule of a ranking plugin is
// transient the first time that its key is seen, and is kept, with its column, only from the second time.
PreparedRule& Classes::rule_for(std::string_view key, const ActivePlugin& plugin, bool may_be_transient) {
  const std::size_t hash = KeyHash()(key);
  if (const auto known = rules_.find(key, hash); known != rules_.end()) return *known->second;
  if (may_be_transient && is_ranking(plugin)) {
    transient_keys_.resize(kTransientKeysRemembered);
    const auto mark = static_cast<std::uint16_t>(hash >> 48);
    if (std::exchange(transient_keys_[hash % kTransientKeysRemembered], mark) != mark) {
      const std::size_t position = &plugin - spare_plan_.profile->plugins.data();
      if (spare_rules_.size() <= position) spare_rules_.resize(position + 1);
      return spare_rules_[position] = {.plugin = &plugin, .is_transient = true};
    }
  }
  return *(rules_[key] = std::make_unique<PreparedRule>(PreparedRule{.plugin = &plugin}));
}

void Classes::clear() {
  by_key_.clear();
  classes_.clear();
  plans_.clear();
  rules_.clear();
  spare_rules_.clear();
}

}  // namespace stowage::engine
