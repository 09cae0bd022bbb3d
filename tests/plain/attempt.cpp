#include "tests/plain/attempt.h"

#include <algorithm>

#include "tests/plain/devices.h"

namespace stowage::plain {

std::string summary(std::size_t nodes, const std::map<std::string, std::size_t>& reasons) {
  std::set<std::string> counted;
  for (const auto& [reason, count] : reasons) counted.insert(std::to_string(count) + " " + reason);
  std::string body;
  for (const std::string& each : counted) body += (body.empty() ? " " : ", ") + each;
  return "0/" + std::to_string(nodes) + " nodes are available:" + body + (body.empty() ? "" : ".");
}

Attempt::Attempt(const World& world, const model::Profile& profile, const PodState& incoming, Domain domain)
    : world_(world),
      profile_(profile),
      incoming_(incoming),
      domain_(std::move(domain)),
      nodes_(snapshot(world)) {
  const PluginContext context{*incoming.pod, profile.args, nodes_, world.objects, world.release};
  for (const auto add : {add_node_plugins, add_resource_plugins, add_topology_spread, add_pod_affinity,
                         add_volume_plugins, add_volume_binding, add_dynamic_resources}) {
    add(plugins_, context);
  }
  plugins_["NodeName"] = std::make_unique<Plugin>(context);  // A waiting pod names no node.
  finding_.cursor = world.cursor;
}

Finding Attempt::run() {
  const std::string held_back = claims_of(*incoming_.pod, world_.objects).why_held_back;
  if (!held_back.empty()) return {.cursor = world_.cursor, .message = held_back};
  try {
    return try_nodes();
  } catch (const FilterError& error) {
    return {.cursor = finding_.cursor, .message = error.message, .loses_nomination = true};
  }
}

Finding Attempt::try_nodes() {
  if (nodes_.empty()) {
    return {
        .cursor = world_.cursor, .message = "no nodes available to schedule pods", .loses_nomination = true};
  }
  const std::string rejection = pre_filter();
  const NodeList found = rejection.empty() ? search() : NodeList{};
  if (found.empty()) {
    fail(rejection);
    return finding_;
  }
  const NodeInfo& chosen = found.size() == 1 ? *found.front() : select(found);
  finding_.node = chosen.node->name;
  finding_.feasible_nodes = found.size();
  finding_.evaluated_nodes = found.size() + finding_.failures.size();
  reserve(chosen);
  return finding_;
}

std::vector<Symbol> Attempt::feasible_nodes() {
  std::vector<Symbol> names;
  if (!claims_of(*incoming_.pod, world_.objects).why_held_back.empty() || !pre_filter().empty()) return names;
  try {
    for (const NodeInfo& info : nodes_) {
      if ((!only_nodes_ || only_nodes_->contains(info.node->name)) && passes(info))
        names.push_back(info.node->name);
    }
  } catch (const FilterError&) {
    return {};
  }
  return names;
}

std::string Attempt::pre_filter() {
  std::set<std::string> skipped;
  for (const std::string& name : profile_.pre_filter) {
    const PreFilter result = plugins_.at(name)->pre_filter();
    claims_were_checked_ |= name == "DynamicResources";
    if (!result.rejection.empty()) return result.rejection;
    if (result.skip) skipped.insert(name);
    if (result.only_nodes) only_nodes_ = result.only_nodes;
  }
  for (const std::string& name : profile_.filter) {
    if (!skipped.contains(name)) filters_.push_back(plugins_.at(name).get());
  }
  return "";
}

Verdict Attempt::filter_once(const NodeInfo& node) const {
  if (domain_ && !model::contains_all(node.node->labels, {*domain_}))
    return Verdict::never("outside the domain");
  for (const Plugin* plugin : filters_) {
    if (Verdict verdict = plugin->filter(node); !verdict.passed()) return verdict;
  }
  return {};
}

Verdict Attempt::filter(const NodeInfo& node) const {
  if (node.nominees.empty()) return filter_once(node);
  NodeInfo crowded = node;
  for (const PodState* nominee : node.nominees) {
    if (!world_.scheduler_names.contains(nominee->pod->spec->scheduler_name)) continue;
    if (nominee != &incoming_ && nominee->pod->priority() >= incoming_.pod->priority()) crowded.add(*nominee);
  }
  const Verdict with_nominees = filter_once(crowded);
  return with_nominees.passed() ? filter_once(node) : with_nominees;
}

bool Attempt::passes(const NodeInfo& node) {
  const Verdict verdict = filter(node);
  if (!verdict.passed()) finding_.failures[node.node->name] = verdict;
  return verdict.passed();
}

const NodeInfo* Attempt::nominated_node() const {
  for (const NodeInfo& info : nodes_) {
    if (info.node->name == incoming_.nominated_node) return &info;
  }
  return nullptr;
}

NodeList Attempt::scan_order() const {
  NodeList order;
  if (only_nodes_) {
    for (const NodeInfo& info : nodes_) {
      if (only_nodes_->contains(info.node->name)) order.push_back(&info);
    }
    return order;
  }
  std::map<std::pair<Symbol, Symbol>, std::size_t> positions;
  std::vector<NodeList> zones;
  for (const NodeInfo& info : nodes_) {
    const auto read = [&](const Symbol& old_key, const Symbol& key) {
      const Symbol* value = info.label(old_key) != nullptr ? info.label(old_key) : info.label(key);
      return value != nullptr ? *value : Symbol();
    };
    const auto [at, is_new] =
        positions.try_emplace({read(kOldRegion, kRegion), read(kOldZone, kZone)}, zones.size());
    if (is_new) zones.emplace_back();
    zones[at->second].push_back(&info);
  }
  for (std::size_t round = 0; order.size() < nodes_.size(); ++round) {
    for (const NodeList& zone : zones) {
      if (round < zone.size()) order.push_back(zone[round]);
    }
  }
  return order;
}

std::size_t Attempt::nodes_to_find(std::size_t scanned) const {
  if (!profile_.percentage_of_nodes_to_score) return scanned;
  if (profile_.score.empty()) return 1;
  if (scanned < 100) return scanned;
  int percentage = *profile_.percentage_of_nodes_to_score;
  if (percentage == 0) percentage = std::max(5, 50 - static_cast<int>(scanned) / 125);
  return std::max<std::size_t>(100, scanned * percentage / 100);
}

NodeList Attempt::search() {
  try {
    if (const NodeInfo* nominated = nominated_node(); nominated != nullptr && passes(*nominated))
      return {nominated};
  } catch (const FilterError&) {  // Upstream only logs it.
  }
  const NodeList order = scan_order();
  NodeList found;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const NodeInfo* info = order[(world_.cursor + i) % order.size()];
    finding_.cursor = (world_.cursor + i) % nodes_.size();  // In case this node has an error.
    if (!passes(*info)) continue;
    if (found.size() == nodes_to_find(order.size())) break;
    found.push_back(info);
  }
  finding_.cursor = (world_.cursor + found.size() + finding_.failures.size()) % nodes_.size();
  return found;
}

const NodeInfo& Attempt::select(const NodeList& found) {
  Scores totals(found.size());
  for (const auto& [name, weight] : profile_.score) {
    const Scores scores = plugins_.at(name)->score(found);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      totals[i] += scores[i] * weight;
      if (scores[i] != 0) finding_.scores[found[i]->node->name][name] = scores[i] * weight;
    }
  }
  std::size_t best = 0;
  for (std::size_t i = 1; i < found.size(); ++i) {
    if (totals[i] > totals[best] ||
        (totals[i] == totals[best] && found[i]->node->name < found[best]->node->name)) {
      best = i;
    }
  }
  return *found[best];
}

void Attempt::reserve(const NodeInfo& node) {
  finding_.reserved = plugins_.at("VolumeBinding")->reserve(node);
}

void Attempt::fail(const std::string& rejection) {
  std::map<std::string, std::size_t> reasons;
  for (const auto& [node, verdict] : finding_.failures) {
    for (const std::string& reason : verdict.reasons) ++reasons[reason];
  }
  if (only_nodes_ && world_.release.counts_nodes_outside_pre_filter_result &&
      finding_.failures.size() < nodes_.size()) {
    reasons["node(s) didn't satisfy plugin(s) [NodeAffinity]"] = nodes_.size() - finding_.failures.size();
  }
  finding_.message = rejection.empty() ? summary(nodes_.size(), reasons)
                                       : summary(nodes_.size(), {}) + " " + rejection + ".";

  finding_.loses_nomination =
      profile_.post_filter.empty() && world_.release.failure_without_post_filter_clears_nomination;
  std::string suffix;
  if (std::ranges::count(profile_.post_filter, "DynamicResources") > 0) {
    const PostFilter result =
        claims_were_checked_ ? plugins_.at("DynamicResources")->post_filter() : PostFilter{"not found"};
    if (world_.release.says_no_new_claims || result.words != "no new claims to deallocate")
      suffix = result.words;
    finding_.deallocated = result.changed;
  }
  if (suffix != "not found" && std::ranges::count(profile_.post_filter, "DefaultPreemption") > 0) {
    const std::string words = preempt();
    if (words.find("filter plugin: ") != std::string::npos) suffix.clear();  // An error stands alone.
    suffix = words.empty() ? "" : suffix + (suffix.empty() ? "" : ", ") + "preemption: " + words;
    if (words.empty() && world_.release.says_where_preemption_fits) {
      suffix = "preemption: found a potential placement for pod on node " + finding_.preemption_node.str() +
               ", preempting " + std::to_string(finding_.victims.size()) + " victims";
    }
  }
  if (!suffix.empty()) finding_.message += " " + suffix;
}

}  // namespace stowage::plain
