#include "api/session/origin.h"

#include <algorithm>

#include "api/session/call.h"
#include "kube/decode/decoder.h"
#include "questions/node_selection.h"

namespace stowage::api {

StateOrigin origin_of(const Session& cluster) {
  const Call call(cluster, Intent::question);
  StateOrigin origin;
  const auto read = [](std::string& text, const model::Labels& from, std::string_view key) {
    const model::Symbol* value = model::find(from, model::Symbol(key));
    if (value != nullptr && text.empty()) text = value->str();
  };
  if (const model::Object* system =
          call.cluster().objects().find(model::Kind::Namespace, {}, "kube-system")) {
    read(origin.cluster_name, system->annotations, kube::kClusterNameAnnotation);
    read(origin.taken_at, system->annotations, kube::kTakenAtAnnotation);
  }
  const auto note_age = [&](const model::Object& object) {
    if (object.created == model::kNoTime || object.applied) return;
    if (origin.newest_object == model::kNoTime || object.created > origin.newest_object)
      origin.newest_object = object.created;
  };
  for (const engine::NodeRecord* node : questions::live_nodes(call.cluster())) {
    for (const char* key : {"alpha.eksctl.io/cluster-name", "cluster.x-k8s.io/cluster-name",
                            "kubernetes.azure.com/cluster", "minikube.k8s.io/name"}) {
      read(origin.cluster_name, node->node->labels, key);
    }
    note_age(*node->node);
    for (const engine::PodRecord* pod : node->pods) note_age(*pod->pod);
  }
  return origin;
}

std::size_t count_ready_nodes(const Session& cluster) {
  const Call call(cluster, Intent::question);
  return std::ranges::count_if(questions::live_nodes(call.cluster()), [](const engine::NodeRecord* record) {
    return std::ranges::none_of(record->node->taints, [](const model::Taint& taint) {
      return taint.key == "node.kubernetes.io/not-ready" || taint.key == "node.kubernetes.io/unreachable";
    });
  });
}

}  // namespace stowage::api
