#include "engine/confinement.h"

namespace stowage::engine {

class Confinement::DomainRule final : public Rule {
 public:
  explicit DomainRule(const Confinement& confinement) : confinement_(confinement) { filters = true; }

  Verdict check(const NodeView& node) const override {
    const bool inside = confinement_.topology().domain_of(node.index()) == confinement_.domain();
    return inside ? Verdict::pass() : Verdict::never();
  }

  std::vector<std::string> describe(Verdict /*verdict*/) const override {
    return {"node(s) were outside the gang's domain " + confinement_.label()};
  }

  void narrow(const Cluster& cluster, NodeSet& nodes) const override {
    const Topology& topology = confinement_.topology();
    if (topology.is_coarse()) {
      nodes.intersect(topology.set_of(confinement_.domain()));
      return;
    }
    NodeSet inside(cluster.nodes().size());
    for (const NodeIndex node : topology.nodes_in(confinement_.domain())) inside.insert(node);
    nodes.intersect(inside);
  }

 private:
  const Confinement& confinement_;
};

Confinement::Confinement(const Cluster& cluster, const Topology& topology, const Symbol& key)
    : cluster_(cluster),
      topology_(topology),
      key_(key),
      plugin_{.info = {.name = "GangTopology"}},
      part_{.plugin = &plugin_, .rule = std::make_unique<DomainRule>(*this)} {}

const Symbol& Confinement::value_of(Domain domain) const {
  return *model::find(cluster_.node(topology_.nodes_in(domain)[0]).node->labels, key_);
}

const Plan& Confinement::confine(const Plan& plan) {
  plan_ = plan;
  plan_.is_settled = false;
  plan_.variant.reset();  // So nothing that is learned of it is kept for the next pod.
  plan_.filters.insert(plan_.filters.begin(), &part_);
  plan_.other_filters.insert(plan_.other_filters.begin(), &part_);
  return plan_;
}

void Confinement::forget_outsiders(Findings& findings) const {
  if (!std::exchange(findings.is_whole, false)) return;
  findings.failed.clear();
  for (const NodeIndex node : topology_.nodes_in(domain_)) {
    if (cluster_.live().contains(node)) findings.failed.push_back(node);
  }
}

}  // namespace stowage::engine
