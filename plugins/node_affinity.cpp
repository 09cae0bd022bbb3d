#include <fmt/format.h>

#include <algorithm>

#include "engine/framework/attempt_error.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

// The only nodes that a pod's required node affinity allows, if each of its terms names some.
std::optional<std::vector<model::Symbol>> named_nodes(const model::PodSpec& spec) {
  if (!spec.affinity || !spec.affinity->node.required || spec.affinity->node.required->terms.empty())
    return std::nullopt;
  std::vector<model::Symbol> names;
  for (const model::NodeSelectorTerm& term : spec.affinity->node.required->terms) {
    std::optional<std::vector<model::Symbol>> common;
    for (const model::Requirement& field : term.match_fields) {
      if (field.key != "metadata.name" || field.op != model::Operator::In) continue;
      if (!common) common = field.values;
      std::erase_if(*common, [&](const model::Symbol& name) {
        return std::find(field.values.begin(), field.values.end(), name) == field.values.end();
      });
    }
    if (!common) return std::nullopt;
    names.insert(names.end(), common->begin(), common->end());
  }
  return names;
}

// What upstream says of the values in preferred terms that the API server lets through and a selector
// refuses.
std::vector<std::string> faults_of(const model::NodeSelectorTerm& term, std::size_t position) {
  std::vector<std::string> faults;
  for (std::size_t i = 0; i < term.match_expressions.size(); ++i) {
    const model::Requirement& expression = term.match_expressions[i];
    const bool compares = expression.op == model::Operator::Gt || expression.op == model::Operator::Lt;
    for (std::size_t j = 0; j < expression.values.size(); ++j) {
      const std::string_view value = expression.values[j].view();
      const std::string path = fmt::format("[{}].matchExpressions[{}].values[{}]", position, i, j);
      if (compares && !model::parse_integer(value)) {
        faults.push_back(
            fmt::format(R"({}: Invalid value: "{}": for 'Gt', 'Lt' operators, the value must be an integer)",
                        path, value));
      }
      if (model::is_label_value(value)) continue;
      faults.push_back(fmt::format(R"({}[{}]: Invalid value: "{}": {})", path, expression.key.view(), value,
                                   model::label_value_fault(value)));
    }
  }
  return faults;
}

class NodeAffinityRule final : public engine::RuleWith<engine::Filter, engine::NodeScorer> {
 public:
  NodeAffinityRule(const model::PodSpec& spec, const model::NodeAffinity& added) : own_(spec) {
    if (added.required) enforced_ = added.required->well_formed();
    if (!enforced_ && own_.is_unconstrained()) skip_filter();
    if (added.preferred.empty() && (!spec.affinity || spec.affinity->node.preferred.empty())) skip_score();
    prefer(added.preferred);
    if (!spec.affinity) return;
    prefer(spec.affinity->node.preferred);
    only_nodes = named_nodes(spec);
    if (only_nodes && only_nodes->empty())
      refusal = {engine::Refusal::Kind::unschedulable, "pod affinity terms conflict"};
  }

  engine::Verdict check(const engine::NodeView& node) const override {
    if (enforced_ && !enforced_->matches(node.node())) return engine::Verdict::never(kEnforced);
    return own_.matches(node.node()) ? engine::Verdict::pass() : engine::Verdict::never(kOwn);
  }
  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    return {verdict.reasons == kEnforced ? "node(s) didn't match scheduler-enforced node affinity"
                                         : "node(s) didn't match Pod's node affinity/selector"};
  }

  std::int64_t score_node(const engine::NodeView& node) const override {
    if (!error_.empty()) throw engine::AttemptError(error_);
    std::int64_t sum = 0;
    for (const model::PreferredSchedulingTerm& term : preferred_) {
      if (term.preference.matches(node.node())) sum += term.weight;
    }
    return sum;
  }
  void normalise(std::span<std::int64_t> values) const override { engine::normalise_to_largest(values); }

 private:
  static constexpr std::uint64_t kEnforced = 1;
  static constexpr std::uint64_t kOwn = 2;

  void prefer(const std::vector<model::PreferredSchedulingTerm>& terms) {
    std::vector<std::string> faults;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (terms[i].weight == 0) continue;
      if (terms[i].preference.is_well_formed()) preferred_.push_back(terms[i]);
      for (std::string& fault : faults_of(terms[i].preference, i)) faults.push_back(std::move(fault));
    }
    if (faults.empty()) return;
    const std::string list = fmt::format("{}", fmt::join(faults, ", "));
    error_ = "running PreScore plugin \"NodeAffinity\": " + (faults.size() == 1 ? list : '[' + list + ']');
  }

  model::RequiredNodeAffinity own_;
  std::optional<model::NodeSelector> enforced_;
  std::vector<model::PreferredSchedulingTerm> preferred_;
  std::string error_;
};

class NodeAffinityPlugin final : public engine::Plugin {
 public:
  explicit NodeAffinityPlugin(const model::PluginArgs& args)
      : added_(args.added_affinity), adds_(added_.required || !added_.preferred.empty()) {}

  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    const model::PodSpec& spec = *pod.pod->spec;
    const bool has_terms =
        spec.affinity && (spec.affinity->node.required || !spec.affinity->node.preferred.empty());
    if (has_terms || adds_ || !spec.node_selector.empty()) key.write(spec.node_selector);
    if (has_terms) key.write(spec.affinity->node.required, spec.affinity->node.preferred);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& /*cluster*/) override {
    return std::make_unique<NodeAffinityRule>(*pod.pod->spec, added_);
  }

 private:
  model::NodeAffinity added_;
  bool adds_;
};

}  // namespace

engine::PluginInfo node_affinity() {
  return {.name = "NodeAffinity",
          .points = kFiltersAndScores,
          .reads = engine::Reads::node_spec,
          .default_weight = 2,
          .make = construct<NodeAffinityPlugin>};
}

}  // namespace stowage::plugins
