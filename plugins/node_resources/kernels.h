#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "parallel/kernels.h"

// The resource plugins' filter and scores for many nodes at once, in floats.
//
// Floats can land on the wrong side of a boundary, so each kernel also marks the nodes that are too close
// to one to tell, and the plugin works those out exactly. Words that are 0 in `nodes` are passed over.
namespace stowage::plugins {

struct NodeWords {
  parallel::Word* nodes;
  parallel::Word* unsure;  // Kernels only add to it.
  std::size_t words;
};

// One resource, from the first node of the words on.
struct Utilisation {
  const float* percent;  // With ResourceFloats::kBias.
  const float* percent_per_unit;
  float request;  // Not negative.
  float weight;
};
inline constexpr std::size_t kMostKernelResources = 8;

// Clears the nodes whose free amount is below the request. No node of a word has less than its `least`.
void keep_with_room(const float* free, const float* least, std::int64_t request, const NodeWords& words);
// LeastAllocated or MostAllocated.
void allocation_scores(std::span<const Utilisation> resources, bool most, const NodeWords& words,
                       std::uint8_t* scores);
// RequestedToCapacityRatio, given the score of each whole percentage.
using ScoreByPercent = std::array<float, 101>;
void ratio_scores(std::span<const Utilisation> resources, const ScoreByPercent& shape, const NodeWords& words,
                  std::uint8_t* scores);
// BalancedAllocation of two resources.
void balance_scores(const Utilisation& a, const Utilisation& b, const NodeWords& words, std::uint8_t* scores);
// Turns those into score_of_change(), given each node's balance `before` the pod.
void balance_change_scores(const std::uint8_t* before, const NodeWords& words, std::uint8_t* scores);

}  // namespace stowage::plugins
