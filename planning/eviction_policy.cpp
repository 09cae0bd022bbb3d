#include "planning/eviction_policy.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

namespace stowage::planning {
namespace {

constexpr const char* kDoNotDisrupt = "karpenter.sh/do-not-disrupt";
constexpr const char* kSafeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict";

std::string_view annotation_of(const model::Object& object, std::string_view key) {
  for (const model::Label& annotation : object.annotations) {
    if (annotation.key == key) return annotation.value.view();
  }
  return {};
}

// Karpenter also takes a duration there, and a dump does not tell whether that has run out.
bool is_set(const model::Object& object, std::string_view key) {
  const std::string_view value = annotation_of(object, key);
  return !value.empty() && value != "false";
}

// Null if there is none whose loss the pod's annotations do not accept.
const model::Symbol* first_local_volume(const model::Pod& pod) {
  if (pod.spec->local_volumes.empty() || annotation_of(pod, kSafeToEvict) == "true") return nullptr;
  const std::vector<std::string> accepted = absl::StrSplit(
      std::string(annotation_of(pod, "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes")), ',');
  for (const model::Symbol& name : pod.spec->local_volumes) {
    const auto names_it = [&](const std::string& text) {
      return absl::StripAsciiWhitespace(text) == name.str();
    };
    if (std::ranges::none_of(accepted, names_it)) return &name;
  }
  return nullptr;
}

}  // namespace

std::string why_not_to_disrupt(const model::Pod& pod) {
  for (const char* key : {kDoNotDisrupt, "karpenter.sh/do-not-evict"}) {
    if (is_set(pod, key)) return fmt::format("it is annotated {}", key);
  }
  return annotation_of(pod, kSafeToEvict) == "false" ? fmt::format("it is annotated {}: false", kSafeToEvict)
                                                     : "";
}

std::string why_not_to_move(const engine::PodRecord& record) {
  static const model::Taint kCordon = {.key = "node.kubernetes.io/unschedulable"};
  const model::Pod& pod = *record.pod;
  if (std::string reason = why_not_to_disrupt(pod); !reason.empty()) return reason;
  if (const model::Symbol* volume = first_local_volume(pod))
    return fmt::format("its volume {} is local storage, and it is not annotated {}: true", volume->view(),
                       kSafeToEvict);
  if (record.in_gang) return "it is a member of a gang";
  return model::tolerates(pod.spec->tolerations, kCordon) ? "it tolerates a cordon, so it could come back"
                                                          : "";
}

std::string why_not_to_remove(const engine::NodeRecord& node) {
  for (const char* key : {kDoNotDisrupt, "cluster-autoscaler.kubernetes.io/scale-down-disabled"}) {
    if (is_set(*node.node, key)) return fmt::format("it is annotated {}", key);
  }
  for (const model::Label& label : node.node->labels) {
    if (label.key == "node-role.kubernetes.io/control-plane" || label.key == "node-role.kubernetes.io/master")
      return "it is part of the control plane";
  }
  return node.nominees.empty()
             ? ""
             : fmt::format("pod {} is nominated for it", node.nominees.front()->pod->full_name());
}

}  // namespace stowage::planning
