#include "controllers/disruption/node_states.h"

#include <algorithm>

namespace stowage::controllers {
namespace {

const model::Taint& unreachable_taint() {
  static const model::Taint kTaint = {.key = "node.kubernetes.io/unreachable",
                                      .effect = model::TaintEffect::NoExecute};
  return kTaint;
}

void add_taint(model::Node& node, const model::Taint& taint) {
  if (std::ranges::find(node.taints, taint) == node.taints.end()) node.taints.push_back(taint);
}

}  // namespace

void cordon(engine::Cluster& cluster, const model::Symbol& node) {
  auto cordoned = std::make_shared<model::Node>(*cluster.find_node(node)->node);
  cordoned->unschedulable = true;
  add_taint(*cordoned, {.key = "node.kubernetes.io/unschedulable"});
  cluster.put_node(std::move(cordoned));
}

void make_unreachable(engine::Cluster& cluster, const model::Symbol& node) {
  auto failed = std::make_shared<model::Node>(*cluster.find_node(node)->node);
  add_taint(*failed, {.key = unreachable_taint().key});
  add_taint(*failed, unreachable_taint());
  cluster.put_node(std::move(failed));
}

bool is_unreachable(const model::Node& node) {
  return std::ranges::find(node.taints, unreachable_taint().key, &model::Taint::key) != node.taints.end();
}

// Upstream reads only the first toleration that matches.
bool stays_on_unreachable_node(const model::Pod& pod) {
  const auto& tolerations = pod.spec->tolerations;
  const auto first = std::ranges::find_if(tolerations, [](const model::Toleration& toleration) {
    return toleration.tolerates(unreachable_taint());
  });
  return first != tolerations.end() && !first->has_seconds;
}

}  // namespace stowage::controllers
