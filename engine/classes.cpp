#include "engine/classes.h"

#include <algorithm>
#include <cstring>

#include "engine/attempt_error.h"
#include "parallel/prefetch.h"

namespace stowage::engine {
namespace {

constexpr std::size_t kPodsPerShard = 256;
// Pods are hashed in waves, so that later ones find the classes of earlier ones and keep no key.
constexpr std::size_t kShardsPerWave = 64;

// A class key is the profile's number and then its parts, each a plugin's bytes followed by a trailer.
// The bytes and trailer together are the part's key.
struct PartTrailer {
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

constexpr std::size_t kPodsAhead = 8;

// Fetches the pod at `front`, and more of each of those before it. Each step needs what the last has fetched.
void prefetch_pods(const Cluster& cluster, std::span<const PodId> pods, std::size_t front) {
  const auto behind = [&](std::size_t distance) {
    return front - distance < pods.size() ? &cluster.pod(pods[front - distance]) : nullptr;
  };
  if (const PodRecord* record = behind(0)) parallel::prefetch(*record);
  if (const PodRecord* record = behind(2)) parallel::prefetch(*record->pod);
  if (const PodRecord* record = behind(4)) parallel::prefetch(*record->pod->spec);
  if (const PodRecord* record = behind(6)) {
    const Pod& pod = *record->pod;
    const model::PodSpec& spec = *pod.spec;
    parallel::prefetch_bytes(pod.labels.data(), pod.labels.size() * sizeof(model::Label));
    parallel::prefetch_bytes(spec.tolerations.data(), spec.tolerations.size() * sizeof(model::Toleration));
    if (pod.controller) parallel::prefetch(*pod.controller);
    if (spec.affinity) parallel::prefetch(*spec.affinity);
    if (!spec.topology_spread_constraints.empty()) parallel::prefetch(spec.topology_spread_constraints[0]);
  }
}

}  // namespace

void Classes::classify(std::span<const PodId> pods, std::span<PodClass*> classes, const Visit& visit) {
  for (std::size_t first = 0; first < pods.size();) {
    // A short first wave finds the commonest classes.
    const std::size_t count =
        std::min(pods.size() - first, kPodsPerShard * (first == 0 ? 1 : kShardsPerWave));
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
        classes[newcomer.position] =
            previous != nullptr && previous->offset == newcomer.offset
                ? classes[previous->position]
                : intern({shard.keys.bytes().substr(newcomer.offset, newcomer.size), newcomer.hash});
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
  PodClass* last_known = nullptr;
  const std::span<const PodId> own = pods.subspan(begin, end - begin);
  for (std::size_t front = 0; front < kPodsAhead; ++front) prefetch_pods(cluster_, own, front);
  for (std::size_t position = begin; position < end; ++position) {
    prefetch_pods(cluster_, own, position - begin + kPodsAhead);
    const PodRecord& pod = cluster_.pod(pods[position]);
    visit(position, pod);
    classes[position] = nullptr;
    const Profile* profile = profiles_.find(pod.pod->spec->scheduler_name);
    if (profile == nullptr) continue;

    const std::size_t offset = shard.keys.size();
    write_key(pod, *profile, shard.keys);
    const std::string_view key = shard.keys.bytes().substr(offset);
    // Replicas come together, and comparing is quicker than hashing.
    const Shard::Newcomer* last_new = shard.newcomers.empty() ? nullptr : &shard.newcomers.back();
    if (last_known != nullptr && last_known->key == key) {
      classes[position] = last_known;
    } else if (last_new != nullptr && shard.keys.bytes().substr(last_new->offset, last_new->size) == key) {
      shard.newcomers.push_back({position, last_new->offset, last_new->size, last_new->hash});
    } else {
      const Key hashed(key, KeyHash()(key));
      const auto known = by_key_.find(hashed);
      if (known == by_key_.end()) {
        shard.newcomers.push_back({position, offset, key.size(), hashed.hash});
        continue;
      }
      classes[position] = last_known = *known;
    }
    shard.keys.truncate(offset);
  }
}

void Classes::write_key(const PodRecord& pod, const Profile& profile, KeyWriter& key) const {
  const auto number = static_cast<std::uint16_t>(&profile - profiles_.all().data());
  key.write(number);
  const std::size_t first_part = key.size();
  try {
    for (const Profile::Keyed& keyed : profile.keyed) {
      const std::size_t start = key.size();
      keyed.plugin->key(pod, cluster_, key);
      if (key.size() != start || keyed.is_never_skipped) {
        key.write(static_cast<std::uint32_t>(key.size() - start), number, keyed.position);
      }
    }
  } catch (const AttemptError& error) {
    const std::string_view message = error.what();
    key.truncate(first_part);
    key.write(message, static_cast<std::uint32_t>(message.size()), number, kFailedKey);
  }
}

PodClass* Classes::intern(const Key& key) {
  return *by_key_.lazy_emplace(key, [&](const auto& construct) {
    PodClass& added = classes_.emplace_back();
    added.key = key.bytes;
    added.hash = key.hash;
    added.plan.profile = &profiles_.all()[read_at<std::uint16_t>(key.bytes, 0)];
    construct(&added);
  });
}

void Classes::arrange(PodClass& pod_class, const PodRecord& pod) {
  Plan& plan = pod_class.plan;
  std::string_view rest = std::string_view(pod_class.key).substr(sizeof(std::uint16_t));
  if (!plan.parts.empty()) rest = {};
  while (!rest.empty()) {
    const auto trailer = read_at<PartTrailer>(rest, rest.size() - sizeof(PartTrailer));
    const std::string_view key = rest.substr(rest.size() - sizeof trailer - trailer.size);
    if (trailer.plugin == kFailedKey) throw AttemptError(std::string(key.substr(0, trailer.size)));
    std::unique_ptr<Part>& part = parts_[key];
    if (!part) part = std::make_unique<Part>(Part{.plugin = &plan.profile->plugins[trailer.plugin]});
    plan.parts.insert(plan.parts.begin(), part.get());
    rest.remove_suffix(key.size());
  }
  plan.arrange(pod, cluster_, cache_, scratch_);
}

void Classes::clear() {
  by_key_.clear();
  classes_.clear();
  parts_.clear();
}

}  // namespace stowage::engine
