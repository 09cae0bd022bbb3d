#pragma once

#include <string>

#include "engine/cluster/records.h"

// What pods and nodes ask of a tool that would move them, beyond what the Eviction API enforces. Each
// function gives the reason, which is empty if there is none.
namespace stowage::planning {

// By an annotation of Karpenter or cluster-autoscaler.
std::string why_not_to_disrupt(const model::Pod& pod);
// The same, and what makes a move that is not needed a bad trade: local data, a gang, a tolerated cordon.
std::string why_not_to_move(const engine::PodRecord& record);
std::string why_not_to_remove(const engine::NodeRecord& node);

}  // namespace stowage::planning
