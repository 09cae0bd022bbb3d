#include "controllers/cluster/saved_state.h"

#include <algorithm>
#include <map>

#include "controllers/cluster/pod_roles.h"
#include "kube/client/snapshot_redaction.h"
#include "kube/decode/reader.h"
#include "kube/encode/manifests.h"
#include "kube/input/document.h"
#include "model/policy.h"
#include "model/resource_claim.h"
#include "stowage/error.h"

namespace stowage::controllers {
namespace {

class StateWriter {
 public:
  explicit StateWriter(engine::Cluster& cluster) {
    cluster.objects().for_each<model::ResourceClaim>([&](const model::ResourceClaim& claim) {
      if (!claim.is_made_up || !claim.controller) return;
      made_claims_[{claim.ns, claim.controller->name}].push_back({claim.pod_claim_name, claim.name});
    });
    cluster.renumber();
    for (const engine::NodeRecord* node : cluster.nodes()) {
      if (node->live) add_object(*node->node);
    }
    for (const engine::PodRecord* record : cluster.pods()) {
      const model::Pod& pod = *record->pod;
      add(pod.kind, kube::pod_manifest(with_made_claims(pod),
                                       record->node != nullptr ? record->node->name : pod.node_name));
      if (is_ready(*record)) ready_pods_[pod.ns].push_back(&pod);
    }
    for (std::size_t kind = 0; kind < model::kKindCount; ++kind) {
      for (const auto& [name, object] : cluster.objects().all(static_cast<model::Kind>(kind))) {
        if (object->kind == model::Kind::PodDisruptionBudget) {
          add_object(without_stale_counts(static_cast<const model::PodDisruptionBudget&>(*object)));
        } else {
          add_object(*object);
        }
      }
    }
  }

  std::string text() && { return std::move(text_) + "\n]}\n"; }

 private:
  // Placing a pod leaves its status as it was.
  model::Pod with_made_claims(model::Pod pod) const {
    const auto made = made_claims_.find({pod.ns, pod.name});
    if (made == made_claims_.end()) return pod;
    auto status = std::make_shared<model::PodClaimStatus>(pod.status.claims ? *pod.status.claims
                                                                            : model::PodClaimStatus{});
    for (const auto& [entry, claim] : made->second) model::set(status->claim_names, entry, claim);
    pod.status.claims = std::move(status);
    return pod;
  }

  // A budget without counts is worked out from its spec when it is next needed.
  model::PodDisruptionBudget without_stale_counts(model::PodDisruptionBudget budget) {
    const auto covers = [&](const model::Pod* pod) { return matches(budget.selector, pod->labels); };
    if (budget.counts &&
        budget.counts->current_healthy != std::ranges::count_if(ready_pods_[budget.ns], covers)) {
      budget.counts.reset();
    }
    return budget;
  }

  void add_object(const model::Object& object) {
    const std::string manifest = kube::object_manifest(object);
    if (manifest.empty()) throw Error(Error::Code::unanswerable, kube::describe(object) + " cannot be saved");
    add(object.kind, manifest);
  }

  void add(model::Kind kind, const std::string& manifest) {
    text_ += text_.ends_with('[') ? "\n" : ",\n";
    text_ +=
        kube::SnapshotRedaction().manifest(kind, kube::Document::parse_json(manifest, "an object").root());
  }

  std::string text_ = R"({"apiVersion":"v1","kind":"List","items":[)";
  std::map<model::Symbol, std::vector<const model::Pod*>> ready_pods_;  // By namespace.
  std::map<model::ObjectName, model::Labels> made_claims_;  // By pod: each entry, and its ResourceClaim.
};

}  // namespace

std::string saved_state(ClusterReplica& replica) {
  if (!replica.setup().keeps_manifests) {
    throw Error(Error::Code::invalid_input, "saving the state needs the option `keep_manifests`");
  }
  return StateWriter(replica.cluster()).text();
}

}  // namespace stowage::controllers
