#pragma once

#include <span>
#include <string>

#include "api/triage/triage.h"
#include "kube/json/writer.h"
#include "stowage/questions.h"

namespace stowage::api {

void add_usage_fields(kube::JsonWriter& json, const Usage& usage);
void add_capacity_fields(kube::JsonWriter& json, const Capacity& answer, const CapacityQuestion& question);
// `likes` names the nodes that were copied.
void add_what_if_fields(kube::JsonWriter& json, const WhatIf& answer, const Triage& triage,
                        std::span<const std::string> likes);
void add_failure_fields(kube::JsonWriter& json, const Failures& answer, FailAs fail_as,
                        std::span<const std::string> likes);

}  // namespace stowage::api
