#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "engine/framework/filter.h"
#include "engine/framework/ranker.h"
#include "engine/framework/reserver.h"
#include "engine/framework/scorer.h"

namespace stowage::engine {

class PrefetchList;

// An answer for the pod as a whole, which ends its attempt before any node is seen.
struct Refusal {
  enum class Kind : std::uint8_t {
    gated,          // At PreEnqueue.
    held_back,      // At PreEnqueue too, but the pod is unschedulable, with the reason as its whole message.
    unschedulable,  // At PreFilter.
    unknown,        // The pod uses something that stowage does not model.
  };
  Kind kind;
  std::string message;
};

// What one plugin has prepared for the pods of one key: upstream's PreFilter and PreScore state, together
// with the code that reads it. Derive from RuleWith. Any function of a role may throw AttemptError.
class Rule {
 public:
  // A rule that has only a refusal.
  static std::unique_ptr<Rule> refusing(Refusal::Kind kind, std::string message) {
    auto rule = std::make_unique<Rule>();
    rule->refusal = {kind, std::move(message)};
    return rule;
  }
  virtual ~Rule() = default;

  // Each is null if the rule lacks that role, or skips it for these pods.
  const Filter* as_filter() const { return filter_; }
  Scorer* as_scorer() const { return scorer_; }
  const Ranker* as_ranker() const { return ranker_; }
  const Reserver* as_reserver() const { return reserver_; }

  // For a rule that serves one attempt. Writes all that check() and score() depend on besides the node, so
  // that pods with equal needs still share a column. False if no column would pay.
  virtual bool column_key(KeyWriter& /*key*/) const { return false; }
  // For Reads::counts: adds what an attempt reads of the rule, so that it can be fetched ahead.
  virtual void list_memory(PrefetchList& /*prefetch_list*/) const {}

  std::optional<Refusal> refusal;
  std::optional<std::vector<Symbol>> only_nodes;  // Upstream's PreFilterResult.
  // check() may throw on some nodes only, so preemption must try every node that kube-scheduler would.
  bool may_fail_on_a_node = false;
  bool is_for_one_attempt = false;  // As PluginInfo::prepared_each_attempt, for this key alone.

 protected:
  // Upstream's Skip status, for a constructor that finds nothing to do in a role.
  void skip_filter() { filter_ = nullptr; }
  void skip_score() { scorer_ = nullptr; }
  void skip_reserve() { reserver_ = nullptr; }

 private:
  template <class... Roles>
  friend class RuleWith;

  const Filter* filter_ = nullptr;
  Scorer* scorer_ = nullptr;
  const Ranker* ranker_ = nullptr;
  const Reserver* reserver_ = nullptr;
};

// A rule in some of the roles Filter, Reserver, and Scorer or its kinds NodeScorer and Ranker. The engine
// calls each role that is listed, and the compiler asks for what each needs.
template <class... Roles>
class RuleWith : public Rule, public Roles... {
 public:
  RuleWith(const RuleWith&) = delete;
  RuleWith& operator=(const RuleWith&) = delete;

 protected:
  RuleWith() {
    if constexpr (kHas<Filter>) filter_ = this;
    if constexpr (kHas<Scorer>) scorer_ = this;
    if constexpr (kHas<Ranker>) ranker_ = this;
    if constexpr (kHas<Reserver>) reserver_ = this;
  }

 private:
  template <class Role>
  static constexpr bool kHas = (std::is_base_of_v<Role, Roles> || ...);
};

}  // namespace stowage::engine
