#include "api/json/questions.h"

#include <fmt/core.h>

#include "api/json/placements.h"

namespace stowage::api {
namespace {

void add_shares(kube::JsonWriter& json, std::string_view name, const std::vector<Capacity::Share>& shares) {
  json.key(name).open_map();
  for (const Capacity::Share& share : shares) json.add(share.name, share.pods);
  json.close();
}

}  // namespace

void add_capacity_fields(kube::JsonWriter& json, const Capacity& answer, const CapacityQuestion& question) {
  json.add("capacity", answer.sets).add("podsPerSet", answer.pods_per_set);
  if (answer.quota_allows) json.add("quotaAllows", *answer.quota_allows);
  if (answer.ended_by != Status::placed)
    json.add("pod", answer.pod).add("status", to_string(answer.ended_by));
  json.add("message", answer.message);
  if (!question.group_by.empty()) add_shares(json, "groups", answer.groups);
  add_shares(json, "nodes", answer.nodes);
}

void add_what_if_fields(kube::JsonWriter& json, const WhatIf& answer, std::string_view like) {
  if (!like.empty()) json.add("nodesAdded", answer.nodes_added);
  if (!answer.stuck_pod.empty()) {
    json.add("message", fmt::format("no number of nodes like {} is enough for {}: {}", like, answer.stuck_pod,
                                    answer.stuck_message));
  }
  json.add("displaced", answer.displaced_from.size());
  json.add_list("lost", answer.lost);
  json.add_list("blockedBy", answer.blocked_by, &WhatIf::Blocker::budget);
  add_pod_rows(json, answer.pods, answer.displaced_from);
}

void add_scenario_rows(kube::JsonWriter& json, const std::vector<Scenario>& scenarios) {
  json.add_rows("scenarios", scenarios, [&](const Scenario& scenario) {
    json.add("value", scenario.value).add("nodes", scenario.nodes).add("displaced", scenario.displaced);
    json.add("unplaced", scenario.unplaced).add("lost", scenario.lost);
    json.add_unless_empty("unknown", scenario.unknown);
    json.add_unless_empty("pod", scenario.pod).add_unless_empty("message", scenario.message);
  });
}

}  // namespace stowage::api
