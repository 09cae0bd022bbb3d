#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "plugins/devices/pod_claims.h"

namespace stowage::plugins::devices {

// DynamicResources' Filter, Score and Reserve, for the pods that have equal claims.
class ClaimsRule final : public engine::RuleWith<engine::Filter, engine::NodeScorer, engine::Reserver> {
 public:
  // The `reasons` of its verdicts.
  enum Reason : std::uint64_t { kCannotAllocate = 1, kNotAvailable, kInvalidPools, kSearchEnded };

  ClaimsRule(PodClaims claims, DeviceIndex& index, const engine::Cluster& cluster);

  const PodClaims& claims() const { return claims_; }

  engine::Verdict check(const engine::NodeView& node) const override;
  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& node) const override;
  void raise_error(const engine::PodRecord& pod, const engine::NodeView& node) const override;
  std::shared_ptr<const engine::MissExplainer> explainer(const engine::PodRecord& pod,
                                                         const engine::Cluster& cluster) const override;

  std::int64_t score_node(const engine::NodeView& node) const override;
  void normalise(std::span<std::int64_t> scores) const override { engine::normalise_to_largest(scores); }

  std::vector<model::ObjectRef> reserve(const engine::PodRecord& pod,
                                        const engine::NodeView& node) const override;
  bool column_key(model::KeyWriter& key) const override;

 private:
  // No pod gets such a rule any more, but the self-check still reads its columns.
  bool is_outdated() const { return inventory_version_ != index_.inventory_version(); }

  PodClaims claims_;
  DeviceIndex& index_;
  const engine::Cluster& cluster_;
  std::uint64_t inventory_version_;
  bool has_allocated_claims_;
};

}  // namespace stowage::plugins::devices
