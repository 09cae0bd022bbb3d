#pragma once

#include <string_view>
#include <vector>

#include "kube/json/writer.h"
#include "stowage/questions.h"

namespace stowage::api {

void add_capacity_fields(kube::JsonWriter& json, const Capacity& answer, const CapacityQuestion& question);
// `like` names the node that was copied, and is empty if none was.
void add_what_if_fields(kube::JsonWriter& json, const WhatIf& answer, std::string_view like);
// The field `scenarios`.
void add_scenario_rows(kube::JsonWriter& json, const std::vector<Scenario>& scenarios);

}  // namespace stowage::api
