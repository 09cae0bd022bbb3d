#include "perf/scheduler_perf/device_ops.h"

#include <fmt/core.h>

#include "kube/json/writer.h"

namespace stowage::perf {
namespace {

using kube::JsonWriter;

JsonWriter test_device(std::int64_t index) {
  JsonWriter attributes;
  attributes.add("model", JsonWriter().add("string", "A100"))
      .add("family", JsonWriter().add("string", "GPU"));
  attributes.add("driverVersion", JsonWriter().add("version", "1.2.3"));
  attributes.add("dra.example.com/numa", JsonWriter().add("int", index));
  return JsonWriter()
      .add("name", fmt::format("instance-{}", index))
      .add("attributes", attributes)
      .add("capacity", JsonWriter().add("memory", JsonWriter().add("value", "1Gi")));
}

// A pod that asks for nothing but the claim, and that no taint keeps away.
std::shared_ptr<model::Pod> pod_using(const model::ResourceClaim& claim, const Symbol& scheduler_name) {
  auto pod = std::make_shared<model::Pod>();
  pod->ns = claim.ns;
  pod->name = Symbol("user of " + claim.name.str());  // No real pod has such a name.
  model::PodSpec& spec = pod->spec.edit();
  spec.scheduler_name = scheduler_name;
  spec.tolerations = {{.exists = true}};
  spec.resource_claims = {{.name = "claim", .claim_name = claim.name}};
  return pod;
}

void confine_to(model::Pod& pod, const Symbol& node) {
  const model::NodeSelector selector{
      .terms = {{.match_fields = {{.key = "metadata.name", .values = {node}}}}}};
  pod.spec.edit().affinity =
      std::make_shared<model::Affinity>(model::Affinity{.node = {.required = selector}});
}

}  // namespace

Draft test_driver_slice(const op::CreateResourceDriver& op, const Symbol& node) {
  JsonWriter spec;
  spec.add("driver", op.driver).add("nodeName", node);
  spec.add("pool", JsonWriter().add("name", node).add("resourceSliceCount", 1)).key("devices").open_list();
  for (std::int64_t index = 0; index < op.devices_per_node; ++index) spec.value(test_device(index));
  JsonWriter slice;
  slice.add("metadata", JsonWriter().add("name", node)).add("spec", spec.close());
  return {.object =
              kube::Decoder().decode_json(slice.str(), "createResourceDriver", model::Kind::ResourceSlice)};
}

model::ResourceClaimRef allocated_for_nobody(engine::Scheduler& scheduler, const model::ResourceClaim& claim,
                                             const Symbol& scheduler_name, std::uint64_t choice) {
  engine::Cluster& cluster = scheduler.cluster();
  const engine::Scheduler::Savepoint start = scheduler.savepoint();
  const std::vector<Symbol> nodes =
      scheduler.feasible_nodes(cluster.put_pod(pod_using(claim, scheduler_name))).nodes;
  std::shared_ptr<model::ResourceClaim> result;
  if (!nodes.empty()) {
    const std::shared_ptr<model::Pod> pod = pod_using(claim, scheduler_name);
    confine_to(*pod, nodes[choice % nodes.size()]);
    const engine::PodId id = cluster.put_pod(pod);
    if (scheduler.place({&id, 1}, {.preemption = engine::Preemption::skip, .retry = false})
            .front()
            .has_node()) {
      result = std::make_shared<model::ResourceClaim>(claim);
      result->allocation = cluster.objects().find<model::ResourceClaim>(claim.ns, claim.name)->allocation;
    }
  }
  scheduler.rollback(start);
  return result;
}

}  // namespace stowage::perf
