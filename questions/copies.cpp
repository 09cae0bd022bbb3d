#include "questions/copies.h"

#include "kube/input/limits.h"
#include "model/gang.h"
#include "questions/set_of_pods.h"

namespace stowage::questions {
namespace {

model::Labels& holder_of(const model::MetadataKey& key, model::Pod& pod) {
  return key.place == model::MetadataKey::Place::label ? pod.labels : pod.annotations;
}

// The group keeps its priority, which its members must have.
void lift_native_gang_rules(const model::GangName& gang, engine::Cluster& cluster) {
  const model::Object* original = cluster.objects().find(*model::info(gang.style).group_kind, gang.ns,
                                                         model::native_group_name(gang).object);
  if (original == nullptr) return;
  auto group = std::make_shared<model::PodGroup>(static_cast<const model::PodGroup&>(*original));
  group->min_member = 1;
  for (model::PodGroup::Role& entry : group->roles) entry.min_member = 1;
  group->topology_key = {};
  cluster.put(std::move(group));
}

// Copies come one at a time, so none may wait for the rest of its gang. They keep the gang's label, which
// selectors may read.
void lift_gang_rules(model::Pod& pod, engine::Cluster& cluster) {
  const std::optional<model::GangName> gang = model::gang_of(pod);
  if (!gang) return;
  if (model::is_native(gang->style)) return lift_native_gang_rules(*gang, cluster);
  const model::GangStyleInfo& style = model::info(gang->style);
  for (const model::MetadataKey& key : style.minimum_keys)
    model::set(holder_of(key, pod), model::Symbol(key.text), "1");
  std::erase_if(holder_of(model::kGangTopologyKey, pod),
                [](const model::Label& entry) { return entry.key == model::kGangTopologyKey.text; });
  if (!style.group_kind) return;
  auto group = std::make_shared<model::PodGroup>(*style.group_kind);
  group->ns = gang->ns;
  group->name = gang->name;
  group->min_member = 1;
  cluster.put(std::move(group));
}

}  // namespace

Copies count_copies(ClusterReplica& replica, const engine::PodRecord& pod, std::size_t limit,
                    const Control& control) {
  const Undo undo(replica);
  engine::Cluster& cluster = replica.cluster();
  const std::shared_ptr<model::Pod> pattern = controllers::waiting_copy_of(*pod.pod);
  lift_gang_rules(*pattern, cluster);
  const SetOfPods set({pattern}, {}, cluster.objects());

  Supervisor supervisor(control, limit);
  Copies copies;
  for (; copies.count < limit; ++copies.count) {
    supervisor.proceed_or_throw(copies.count);
    if (cluster.pod_count() >= kube::Limits().pods) {
      throw Error(Error::Code::invalid_input, "more copies fit than the limit of 10,000,000 pods allows");
    }
    const std::vector<engine::PodId> copy =
        set.add_copy(cluster, static_cast<std::int64_t>(copies.count) + 1);
    engine::Decision decision =
        replica.place(copy, {.preemption = engine::Preemption::report, .retry = false}).front();
    if (decision.has_node()) continue;
    copies.last = std::move(decision);
    break;
  }
  copies.last.pod = pattern;
  return copies;
}

}  // namespace stowage::questions
