#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <list>
#include <vector>

#include "engine/cluster/journal_reader.h"
#include "plugins/node_resources/demand.h"

// BalancedAllocation's arithmetic, in upstream's order of operations.
namespace stowage::plugins {

inline double used_fraction(engine::NodeUsage::Amounts amounts, std::int64_t request) {
  return std::min(
      1.0, static_cast<double>(amounts.requested + request) / static_cast<double>(amounts.allocatable));
}

inline std::int64_t balance_of_deviation(double deviation) {
  return static_cast<std::int64_t>((1 - deviation) * engine::kMaxScore);
}

// The balance of two resources, with these requests added.
inline std::int64_t balance_of_two(engine::NodeUsage::Amounts a, std::int64_t a_request,
                                   engine::NodeUsage::Amounts b, std::int64_t b_request) {
  if (a.allocatable == 0 || b.allocatable == 0) return engine::kMaxScore;
  return balance_of_deviation(std::abs((used_fraction(a, a_request) - used_fraction(b, b_request)) / 2));
}

// The score of the releases that judge how a pod changes the balance: 75 if it does not.
inline std::int64_t score_of_change(std::int64_t before, std::int64_t after) {
  constexpr std::int64_t kHalf = engine::kMaxScore / 2;
  return kHalf + (kHalf + after - before) / 2;
}

// Each node's balance of two resources as it stands. It is kept exact, and not worked out in a kernel,
// because an empty node lies right on a rounding boundary, where kernels are unsure.
class NodeBalances {
 public:
  // A byte for each node, padded to whole words, current until the cluster next changes. It means nothing
  // for a node that ResourceFloats leaves unmeasured.
  const std::uint8_t* read(const engine::Cluster& cluster, const Demand& a, const Demand& b);

 private:
  struct Pair {
    model::Symbol a;
    model::Symbol b;
    engine::JournalReader changed_nodes;
    std::vector<std::uint8_t> balances;
  };
  std::list<Pair> pairs_;
};

}  // namespace stowage::plugins
