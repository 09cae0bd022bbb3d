#include "api/json/plans.h"

#include <array>

namespace stowage::api {
namespace {

void add_obstacles(kube::JsonWriter& json, std::string_view field, std::string_view subject,
                   const std::vector<Plan::Obstacle>& obstacles) {
  json.add_rows(field, obstacles, [&](const Plan::Obstacle& obstacle) {
    json.add(subject, obstacle.name).add("message", obstacle.message);
  });
}

void add_cost(kube::JsonWriter& json, const Plan::Cost& cost) {
  json.key("cost").open_map(kube::JsonWriter::Layout::one_line);
  json.add("before", cost.before).add("after", cost.after).add("bound", cost.bound).close();
}

void add_shared_plan_fields(kube::JsonWriter& json, const Plan& plan) {
  json.add("held", plan.held).add("trials", plan.trials);
  add_obstacles(json, "unplaced", "name", plan.unplaced);
}

}  // namespace

std::string_view key_of(Consolidation::Step::Action action) {
  constexpr std::array<std::string_view, 4> kNames = {"cordon", "evict", "delete", "uncordon"};
  return kNames[static_cast<std::size_t>(action)];
}

void add_plan_fields(kube::JsonWriter& json, const Consolidation& plan) {
  add_cost(json, plan.cost);
  add_shared_plan_fields(json, plan);
  json.add("evictions", plan.evictions).add("steered", plan.is_steered).add_list("freed", plan.freed);
  json.add_rows("steps", plan.steps,
                [&](const Consolidation::Step& step) { json.add_list(key_of(step.action), step.names); });
  add_obstacles(json, "kept", "node", plan.kept);
}

void add_plan_fields(kube::JsonWriter& json, const Provision& plan) {
  add_cost(json, plan.cost);
  add_shared_plan_fields(json, plan);
  json.key("nodes").open_map();
  for (const Provision::Purchase& purchase : plan.nodes) json.add(purchase.name, purchase.count);
  json.close().key("prices").open_map();
  for (const Provision::Purchase& purchase : plan.nodes) json.add(purchase.name, purchase.price);
  json.close();
}

void add_plan_fields(kube::JsonWriter& json, const DrainPlan& plan) {
  add_shared_plan_fields(json, plan);
  json.add_list("surgeLike", plan.surge_like).add_list("lost", plan.lost);
  json.add_rows("waves", plan.waves, [&](const DrainPlan::Wave& wave) {
    json.add("evictions", wave.evictions).add_list("nodes", wave.nodes);
  });
  add_obstacles(json, "blocked", "node", plan.blocked);
}

}  // namespace stowage::api
