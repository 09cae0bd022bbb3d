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

}  // namespace

void read_object(DecodeContext& context, Value object, model::PodGroup& group) {
  const Value spec = object["spec"];
  group.min_member = read_count(spec["minMember"]).value_or(0);
  if (group.kind == model::Kind::VolcanoPodGroup) read_volcano_group(context, spec, group);
  if (group.kind == model::Kind::KaiPodGroup) read_kai_group(context, spec, group);
}

}  // namespace stowage::kube::decode
