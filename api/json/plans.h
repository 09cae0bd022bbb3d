#pragma once

#include <string_view>

#include "kube/json/writer.h"
#include "stowage/plans.h"

namespace stowage::api {

// The one key of a step: cordon, evict, delete or uncordon.
std::string_view key_of(Consolidation::Step::Action action);

void add_plan_fields(kube::JsonWriter& json, const Consolidation& plan);
void add_plan_fields(kube::JsonWriter& json, const Provision& plan);
void add_plan_fields(kube::JsonWriter& json, const DrainPlan& plan);

}  // namespace stowage::api
