#include <algorithm>
#include <limits>

#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

void note_unmodelled(Value field, model::PodGroup& group) {
  if (field && group.unmodelled_field.empty()) group.unmodelled_field = field.path();
}

void read_volcano_group(DecodeContext& context, Value spec, model::PodGroup& group) {
  group.roles = read_map<model::PodGroup::Role>(
      context, spec["minTaskMember"], [](const Member& role) { return read_count(role.value).value_or(0); });
  // Its domains are HyperNode objects, not node labels.
  const Value network = spec["networkTopology"];
  if (network["mode"].string() != "soft") note_unmodelled(network, group);
  for (const Value policy : spec["subGroupPolicy"].items()) note_unmodelled(policy, group);
}

void read_kai_group(DecodeContext& context, Value spec, model::PodGroup& group) {
  group.topology_key = context.symbol(spec["topologyConstraint"]["requiredTopologyLevel"]);
  note_unmodelled(spec["minSubGroup"], group);
  for (const Value part : spec["subGroups"].items()) {
    group.roles.push_back({context.symbol(part["name"]), read_count(part["minMember"]).value_or(0)});
    note_unmodelled(part["parent"], group);
    note_unmodelled(part["topologyConstraint"]["requiredTopologyLevel"], group);
  }
}

// 0 for the policy `basic`, which makes no gang.
std::int32_t read_min_count(Value policy) {
  const Value gang = policy["gang"];
  return gang ? read_in_range(gang.required("minCount"), 1, std::numeric_limits<std::int32_t>::max()) : 0;
}

void read_native_workload(DecodeContext& context, Value spec, model::PodGroup& workload) {
  workload.roles = read_list(context, spec["podGroups"], [](DecodeContext& inner, Value group) {
    return model::PodGroup::Role{read_required_name(inner, Syntax::dns_label, group, "name"),
                                 read_min_count(group["policy"])};
  });
}

void read_native_group(DecodeContext& context, Value spec, model::PodGroup& group) {
  const model::Release& release = context.release();
  group.min_member =
      read_min_count(context.is_manifest ? spec.required("schedulingPolicy") : spec["schedulingPolicy"]);
  note_unmodelled(spec["parentCompositePodGroupName"], group);
  for (const Value claim : spec["resourceClaims"].items()) note_unmodelled(claim, group);
  for (const Value constraint : spec["schedulingConstraints"]["topology"].items()) {
    if (!release.gang_topology) {
      context.warn_of_dropped_field("TopologyAwareWorkloadScheduling", constraint);
    } else if (group.topology_key.empty()) {
      group.topology_key = context.symbol(constraint.required("key"));
    }
  }
  const Value mode = spec["disruptionMode"];
  if (!release.gangs_preempt_as_one) {
    for (const Value field : {spec["priority"], spec["priorityClassName"], mode})
      context.warn_of_dropped_field("WorkloadAwarePreemption", field);
    return;
  }
  if (spec["priority"]) group.priority = spec["priority"].int32();
  group.priority_class_name = context.symbol(spec["priorityClassName"]);
  group.is_evicted_whole = mode.is_string() ? mode.string() == "PodGroup" : !mode["all"].is_null();
}

void read_native_object(DecodeContext& context, Value spec, model::PodGroup& group) {
  if (!context.release().gang_scheduling) {
    if (context.options.applied)
      context.warn_of_dropped_field(context.release().pod_groups ? "GangScheduling" : "GenericWorkload",
                                    spec);
  } else if (group.kind == model::Kind::NativeWorkload) {
    read_native_workload(context, spec, group);
  } else {
    read_native_group(context, spec, group);
  }
}

}  // namespace

void read_object(DecodeContext& context, Value object, model::PodGroup& group) {
  const Value spec = object["spec"];
  if (model::is_native_pod_group(group.kind)) return read_native_object(context, spec, group);
  // A custom resource may have been stored with any number.
  group.min_member = context.is_manifest ? read_count(spec["minMember"]).value_or(0)
                                         : std::max(spec["minMember"].int32(), 0);
  if (group.kind == model::Kind::VolcanoPodGroup) read_volcano_group(context, spec, group);
  if (group.kind == model::Kind::KaiPodGroup) read_kai_group(context, spec, group);
}

}  // namespace stowage::kube::decode
