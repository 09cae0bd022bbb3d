#include "engine/cycle/gang_domain_filter.h"

namespace stowage::engine {

class GangDomainFilter::DomainRule final : public RuleWith<Filter> {
 public:
  explicit DomainRule(const GangDomainFilter& domain_filter) : domain_filter_(domain_filter) {}

  Verdict check(const NodeView& node) const override {
    const bool inside = domain_filter_.topology().domain_of(node.index()) == domain_filter_.domain();
    return inside ? Verdict::pass() : Verdict::never();
  }

  std::vector<std::string> describe(Verdict /*verdict*/, const Node& /*node*/) const override {
    return {"node(s) were outside the gang's domain " + domain_filter_.label()};
  }

  void narrow(const Cluster& cluster, NodeSet& nodes) const override {
    const Topology& topology = domain_filter_.topology();
    if (topology.is_coarse()) {
      nodes.intersect(topology.set_of(domain_filter_.domain()));
      return;
    }
    NodeSet inside(cluster.nodes().size());
    for (const NodeIndex node : topology.nodes_in(domain_filter_.domain())) inside.insert(node);
    nodes.intersect(inside);
  }

 private:
  const GangDomainFilter& domain_filter_;
};

GangDomainFilter::GangDomainFilter(const Cluster& cluster, const Topology& topology, const Symbol& key)
    : cluster_(cluster),
      topology_(topology),
      key_(key),
      plugin_{.info = {.name = "GangTopology", .reads = Reads::node_spec}},
      prepared_{.plugin = &plugin_, .rule = std::make_unique<DomainRule>(*this)} {}

const Symbol& GangDomainFilter::value_of(Domain domain) const {
  return *model::find(cluster_.node(topology_.nodes_in(domain)[0]).node->labels, key_);
}

const Plan& GangDomainFilter::confine(const Plan& plan) {
  plan_ = plan;
  plan_.is_final = false;
  plan_.variant.reset();  // Diagnoses are kept by plan, and this one is reused.
  plan_.filters.insert(plan_.filters.begin(), &prepared_);
  plan_.other_filters.insert(plan_.other_filters.begin(), &prepared_);
  return plan_;
}

void GangDomainFilter::forget_outsiders(FilterResult& filtered) const {
  if (!std::exchange(filtered.is_whole, false)) return;
  filtered.failed.clear();
  for (const NodeIndex node : topology_.nodes_in(domain_)) {
    if (cluster_.live().contains(node)) filtered.failed.push_back(node);
  }
}

}  // namespace stowage::engine
