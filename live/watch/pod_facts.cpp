#include "live/watch/pod_facts.h"

#include <algorithm>

#include "kube/client/paths.h"
#include "model/gang.h"

namespace stowage::live {
namespace {

using kube::Value;

// Gangs of one name in two styles, such as Kueue's and Volcano's, share a key. That only puts them in one
// batch.
std::string gang_key(Value metadata) {
  for (const model::MetadataKey& key : model::gang_name_keys()) {
    const Value name =
        metadata[key.place == model::MetadataKey::Place::label ? "labels" : "annotations"][key.text];
    if (!name.string().empty())
      return std::string(metadata["namespace"].string()).append("/").append(name.string());
  }
  return {};
}

bool is_managed_by(const model::ExtenderConfig& extender, Value spec) {
  if (extender.managed_resources.empty()) return true;
  for (const Value containers : {spec["containers"], spec["initContainers"]}) {
    for (const Value container : containers.items()) {
      const Value resources = container["resources"];
      if (std::ranges::any_of(extender.managed_resources, [&](const model::Symbol& name) {
            return resources["requests"][name.view()] || resources["limits"][name.view()];
          }))
        return true;
    }
  }
  return false;
}

}  // namespace

std::string PodReference::path() const { return kube::object_path(model::Kind::Pod, ns, name); }

PodFacts read_pod_facts(Value pod, const Settings& settings) {
  const Value metadata = pod["metadata"];
  const Value spec = pod["spec"];
  const Value status = pod["status"];
  PodFacts facts{.pod = {.ns = std::string(metadata["namespace"].string()),
                         .name = std::string(metadata["name"].string()),
                         .uid = std::string(metadata["uid"].string())},
                 .version = std::string(metadata["resourceVersion"].string()),
                 .generation = metadata["generation"].integer(),
                 .priority = spec["priority"].int32(),
                 .nominated_node = std::string(status["nominatedNodeName"].string()),
                 .gang = gang_key(metadata)};
  for (const Value volume : spec["volumes"].items()) {
    if (const Value claim = volume["persistentVolumeClaim"])
      facts.claims.emplace_back(claim["claimName"].string());
    if (volume["ephemeral"])
      facts.claims.push_back(facts.pod.name + '-' + std::string(volume["name"].string()));
  }
  for (const Value entry : spec["resourceClaims"].items())
    facts.awaits_claims |= entry["resourceClaimTemplateName"] && status["resourceClaimStatuses"].size() == 0;
  const model::ExtenderConfig* extender = settings.binding_extender();
  facts.bound_by_extender = extender != nullptr && is_managed_by(*extender, spec);
  for (const Value condition : status["conditions"].items()) {
    if (condition["type"].string() != "PodScheduled" || condition["status"].string() != "False") continue;
    facts.is_unscheduled = true;
    facts.condition = {std::string(condition["reason"].string()), std::string(condition["message"].string())};
  }
  return facts;
}

bool has_finished(Value pod) {
  const std::string_view phase = pod["status"]["phase"].string();
  return phase == "Succeeded" || phase == "Failed";
}

bool waits_for(Value pod, std::string_view scheduler_name) {
  const Value spec = pod["spec"];
  return spec["nodeName"].string().empty() && spec["schedulerName"].string() == scheduler_name &&
         !pod["metadata"]["deletionTimestamp"] && !has_finished(pod);
}

bool is_irrelevant(Value pod) { return has_finished(pod) && gang_key(pod["metadata"]).empty(); }

}  // namespace stowage::live
