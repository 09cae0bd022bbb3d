#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "kube/json/writer.h"
#include "stowage/objects.h"
#include "stowage/placement.h"

// The files of this folder are the one schema of results, for the command line, C and Go. Each function adds
// members to the writer's open map. Fields are published: add to them, but do not rename or drop one.
namespace stowage::api {

// Which pods a row's `victims` names. The caller of the library chose the kind of preemption, so it also gets
// those that were only proposed, for a pod that stays unschedulable.
enum class VictimsShown : std::uint8_t { evicted, proposed_too };

void add_row_fields(kube::JsonWriter& json, const Placement& row, VictimsShown shown = VictimsShown::evicted);
// The field `pods`. Row i of a what-if was displaced from the node `displaced_from[i]`.
void add_pod_rows(kube::JsonWriter& json, const Placements& rows,
                  std::span<const std::string> displaced_from = {});

void add_pod_fields(kube::JsonWriter& json, const PodInfo& pod);

}  // namespace stowage::api
