#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/plain/plugin.h"

namespace stowage::plain {

// What one attempt found.
struct Finding {
  Symbol node;
  std::size_t evaluated_nodes = 0;
  std::size_t feasible_nodes = 0;
  std::size_t cursor = 0;
  std::map<Symbol, Verdict> failures;
  std::map<Symbol, std::map<std::string, std::int64_t>> scores;  // Normalised and weighted.

  std::string message;
  Symbol preemption_node;
  std::vector<PodRef> victims;
  bool loses_nomination = false;
  ObjectRef deallocated;
  std::vector<ObjectRef> reserved;  // On `node`, or else on `preemption_node`.
};

// Limits a member of a gang to one topology domain.
using Domain = std::optional<model::Label>;

// One pod's way through the scheduling cycle. It changes nothing.
class Attempt {
 public:
  Attempt(const World& world, const model::Profile& profile, const PodState& incoming, Domain domain = {});

  Finding run();
  // Every node that passes the filters.
  std::vector<Symbol> feasible_nodes();

 private:
  struct Candidate {
    const NodeInfo* node = nullptr;
    std::vector<const PodState*> victims;
    std::int64_t violations = 0;
  };

  Finding try_nodes();
  std::string pre_filter();
  Verdict filter_once(const NodeInfo& node) const;
  Verdict filter(const NodeInfo& node) const;
  bool passes(const NodeInfo& node);
  NodeList scan_order() const;
  std::size_t nodes_to_find(std::size_t scanned) const;
  NodeList search();
  const NodeInfo& select(const NodeList& found);
  void reserve(const NodeInfo& node);
  void fail(const std::string& rejection);

  // These are in preemption.cpp. preempt() returns its part of the message.
  std::string preempt();
  std::string ineligibility() const;
  Verdict select_victims(Candidate& candidate) const;
  bool could_be_helped(const NodeInfo& node) const;

  const NodeInfo* nominated_node() const;

  const World& world_;
  const model::Profile& profile_;
  const PodState& incoming_;
  const Domain domain_;
  const std::vector<NodeInfo> nodes_;
  Plugins plugins_;
  std::vector<const Plugin*> filters_;
  std::optional<std::set<Symbol>> only_nodes_;
  bool claims_were_checked_ = false;
  Finding finding_;
};

// "0/3 nodes are available: 1 this, 2 that."
std::string summary(std::size_t nodes, const std::map<std::string, std::size_t>& reasons);

// The budgets that an eviction of this pod is charged to.
std::vector<ObjectName> budgets_of(const World& world, const Pod& pod);

}  // namespace stowage::plain
