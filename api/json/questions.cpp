#include "api/json/questions.h"

#include <fmt/format.h>

#include "api/json/placements.h"
#include "api/json/triage.h"
#include "api/json/workloads.h"

namespace stowage::api {
namespace {

void add_shares(kube::JsonWriter& json, std::string_view name, const std::vector<Capacity::Share>& shares) {
  json.key(name).open_map();
  for (const Capacity::Share& share : shares) json.add(share.name, share.pods);
  json.close();
}

// `answer` is a WhatIf or Failures.
template <class Answer>
void add_new_node_fields(kube::JsonWriter& json, const Answer& answer, std::span<const std::string> likes) {
  if (!likes.empty()) json.add("nodesAdded", answer.nodes_added);
  if (likes.size() > 1) {
    json.key("nodesAddedLike").open_map();
    for (std::size_t i = 0; i < likes.size(); ++i) json.add(likes[i], answer.nodes_added_like[i]);
    json.close();
  }
  if (!answer.stuck_pod.empty()) {
    json.add("message", fmt::format("no number of nodes like {} is enough for {}: {}",
                                    fmt::join(likes, " and "), answer.stuck_pod, answer.stuck_message));
  }
}

}  // namespace

void add_usage_fields(kube::JsonWriter& json, const Usage& usage) {
  const auto add_size = [&](std::string_view name, const Usage::PodSize& size) {
    json.key(name).open_map(kube::JsonWriter::Layout::one_line);
    json.add("cpuMilli", size.cpu_milli).add("memoryBytes", size.memory_bytes).add("gpus", size.gpus).close();
  };
  add_size("typicalPod", usage.typical_pod);
  add_size("typicalGpuPod", usage.typical_gpu_pod);
  const auto add_amount = [&](const std::string& name, const Usage::Amount& amount) {
    json.add(name, amount.allocatable)
        .add(name + "Requested", amount.requested)
        .add(name + "Usable", amount.usable);
  };
  json.add_rows("nodes", usage.nodes, [&](const Usage::NodeUsage& node) {
    json.add("name", node.name).add("zone", node.zone).add("cordoned", node.cordoned);
    add_amount("cpuMilli", node.cpu_milli);
    add_amount("memoryBytes", node.memory_bytes);
    add_amount("gpus", node.gpus);
    add_amount("pods", node.pods);
  });
}

void add_capacity_fields(kube::JsonWriter& json, const Capacity& answer, const CapacityQuestion& question) {
  json.add("capacity", answer.sets).add("podsPerSet", answer.pods_per_set);
  if (answer.quota_allows) json.add("quotaAllows", *answer.quota_allows);
  if (answer.ended_by != Status::placed)
    json.add("pod", answer.pod).add("status", to_string(answer.ended_by));
  json.add("message", answer.message);
  if (!question.group_by.empty()) add_shares(json, "groups", answer.groups);
  add_shares(json, "nodes", answer.nodes);
}

void add_what_if_fields(kube::JsonWriter& json, const WhatIf& answer, const Triage& triage,
                        std::span<const std::string> likes) {
  add_new_node_fields(json, answer, likes);
  json.add("displaced", answer.displaced);
  json.add_list("lost", answer.lost);
  json.add_list("blockedBy", answer.blocked_by, &WhatIf::Blocker::budget);
  json.add_rows("blockers", answer.blocked_by, [&](const WhatIf::Blocker& blocker) {
    json.add("budget", blocker.budget).add("forGood", blocker.for_good);
    json.add("evictions", blocker.evictions).add("disruptionsAllowed", blocker.disruptions_allowed);
  });
  json.add_rows("stranded", answer.stranded, [&](const WhatIf::Stranded& stranded) {
    json.add("pod", stranded.pod).add("node", stranded.node).add("message", stranded.reason);
  });
  add_causes(json, triage, answer.pods);
  add_pod_rows(json, answer.pods, answer.displaced_from);
  add_workload_rows(json, answer.pods.workloads(), triage.fixes);
}

void add_failure_fields(kube::JsonWriter& json, const Failures& answer, FailAs fail_as,
                        std::span<const std::string> likes) {
  add_new_node_fields(json, answer, likes);
  json.add_rows("scenarios", answer.scenarios, [&](const Scenario& scenario) {
    json.add("value", scenario.value).add("nodes", scenario.nodes).add("displaced", scenario.displaced);
    if (fail_as != FailAs::outage) json.add("unplaced", scenario.unplaced).add("lost", scenario.lost);
    if (fail_as != FailAs::deletion) {
      json.add("unplacedInOutage", scenario.unplaced_in_outage).add("lostInOutage", scenario.lost_in_outage);
    }
    json.add_unless_empty("stuck", scenario.stuck).add_unless_empty("unknown", scenario.unknown);
    json.add_unless_empty("pod", scenario.pod).add_unless_empty("message", scenario.message);
  });
}

}  // namespace stowage::api
