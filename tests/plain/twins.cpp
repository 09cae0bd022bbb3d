#include "tests/plain/twins.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "model/policy.h"
#include "model/resource_claim.h"
#include "plugins/registry.h"

namespace stowage::plain {
namespace {

// Both sides are written out as facts by subject, so that a failure shows only where they differ.
using Facts = std::map<std::string, std::string>;

void require_same(const std::string& engine, Facts plain, Facts actual) {
  if (plain == actual) return;
  for (const auto& [subject, fact] : actual) plain.try_emplace(subject);
  std::string differences;
  for (const auto& [subject, fact] : plain) {
    if (fact == actual[subject] || differences.size() > 1500) continue;
    differences += "\n" + subject + "\n  plain:  " + fact + "\n  engine: " + actual[subject];
  }
  if (!differences.empty()) FAIL(("the engine " + engine + " differs:" + differences));
}

std::string words_for(const Result& result) {
  constexpr const char* kStatuses[] = {"untried", "placed",  "held",   "unschedulable",
                                       "gated",   "skipped", "unknown"};
  std::string text = kStatuses[static_cast<int>(result.status)];
  const Finding& finding = result.finding;
  if (!finding.node.empty()) text += " on " + finding.node.str();
  if (!finding.node.empty() && finding.victims.empty() && !result.in_gang) {
    text += ", " + std::to_string(finding.feasible_nodes) + " of " + std::to_string(finding.evaluated_nodes);
  }
  if (!finding.victims.empty()) text += ", making room on " + finding.preemption_node.str() + " by";
  for (const PodRef& victim : finding.victims) text += " " + victim->name.str();
  if (result.evicted_by) text += ", evicted by " + result.evicted_by->name.str();
  if (result.status == engine::Status::unschedulable && !result.in_gang) text += ": " + finding.message;
  return text;
}

Result result_of(const engine::Decision& decision, bool in_gang) {
  Result result{decision.status, {decision.node, decision.evaluated_nodes, decision.feasible_nodes}};
  result.in_gang = in_gang;
  if (!decision.details) return result;
  result.finding.message = decision.details->message;
  result.finding.victims = decision.details->victims;
  result.finding.preemption_node = decision.node.empty() ? decision.details->nominated_node : decision.node;
  result.evicted_by = decision.details->evicted_by;
  return result;
}

void note_failure(Facts& facts, const Symbol& node, std::vector<std::string> reasons, bool unresolvable) {
  std::sort(reasons.begin(), reasons.end());
  std::string& fact = facts["failure on " + node.str()] = unresolvable ? "unresolvable" : "resolvable";
  for (const std::string& reason : reasons) fact += ", " + reason;
}

void note_attempt(Facts& facts, const Finding& finding) {
  for (const auto& [node, verdict] : finding.failures)
    note_failure(facts, node, verdict.reasons, verdict.unresolvable);
  for (const auto& [node, scores] : finding.scores) {
    for (const auto& [plugin, score] : scores) facts[plugin + " on " + node.str()] = std::to_string(score);
  }
}

// An explanation also covers nodes that the search did not reach, of which `plain` knows nothing.
void note_attempt(Facts& facts, const engine::Explanation& explanation, const Finding& plain) {
  for (const engine::Explanation::NodeReport& report : explanation.nodes) {
    const Symbol& node = report.name();
    if (!report.failures.empty() && plain.failures.contains(node)) {
      note_failure(facts, node, report.failures.front().reasons, report.failures.front().unresolvable);
    }
    if (!report.scored_at) continue;
    for (const engine::Explanation::ScoreRow& row : explanation.scores) {
      const std::int64_t score = row.normalised[*report.scored_at];
      if (score != 0) facts[row.plugin + " on " + node.str()] = std::to_string(score * row.weight);
    }
  }
}

// What placements change in other objects.
void note_objects(Facts& facts, const model::ObjectStore& objects) {
  for (std::size_t kind = 0; kind < model::kKindCount; ++kind) {
    facts[std::string(model::info(Kind(kind)).api_version) + " " +
          std::string(model::info(Kind(kind)).plural)] = std::to_string(objects.all(Kind(kind)).size());
  }
  objects.for_each<model::PodDisruptionBudget>([&](const model::PodDisruptionBudget& budget) {
    facts["budget " + budget.full_name()] = std::to_string(budget.disruptions_allowed);
  });
  objects.for_each<model::PersistentVolume>([&](const model::PersistentVolume& volume) {
    if (volume.claim_ref) facts["volume " + volume.name.str()] = volume.claim_ref->name.str();
  });
  objects.for_each<model::ResourceClaim>([&](const model::ResourceClaim& claim) {
    std::string& fact =
        facts["devices of " + (claim.controller ? claim.controller->name.str() : claim.full_name())];
    for (const model::AllocatedDevice& it : claim.allocation.value_or(model::Allocation()).devices)
      fact += it.request.str() + "=" + it.driver.str() + "/" + it.pool.str() + "/" + it.device.str() + " ";
    for (const model::ClaimUser& user : claim.reserved_for) fact += "for " + user.name.str() + " ";
  });
  objects.for_each<model::PersistentVolumeClaim>([&](const model::PersistentVolumeClaim& claim) {
    if (const Symbol* node = model::find(claim.annotations, kSelectedNode)) {
      facts["claim " + claim.full_name()] = node->str();
    }
  });
}

std::string whereabouts(const Pod& pod, const Symbol& node) {
  return pod.is_finished() ? "finished" : node.empty() ? "waiting" : "on " + node.str();
}

Facts state_of(const World& world) {
  Facts facts = {{"nodes", std::to_string(world.nodes.size())}};
  note_objects(facts, world.objects);
  for (const auto& [name, pod] : world.pods) facts[name.name.str()] = whereabouts(*pod.pod, pod.node);
  for (const NodeInfo& info : snapshot(world)) {
    facts[info.node->name.str()] =
        std::to_string(info.requested("cpu")) + "m, " + std::to_string(info.ports.size()) + " ports";
    for (const PodState* nominee : info.nominees)
      facts[nominee->pod->name.str()] += " for " + info.node->name.str();
  }
  return facts;
}

Facts state_of(const engine::Cluster& cluster, const World& world) {
  Facts facts = {{"nodes", std::to_string(cluster.node_count())}};
  note_objects(facts, cluster.objects());
  for (const engine::PodRecord* record : cluster.pods()) {
    facts[record->pod->name.str()] = whereabouts(*record->pod, record->node ? record->node->name : Symbol());
  }
  for (const auto& [name, node] : world.nodes) {
    const engine::NodeRecord* record = cluster.find_node(name);
    if (record == nullptr || record->node != node) continue;
    facts[name.str()] = std::to_string(record->usage.cpu_milli.requested) + "m, " +
                        std::to_string(record->usage.host_ports.size()) + " ports";
    for (const engine::PodRecord* nominee : record->nominees)
      facts[nominee->pod->name.str()] += " for " + name.str();
  }
  return facts;
}

}  // namespace

engine::PodId Twins::Engine::id_of(const ObjectName& pod) const {
  return scheduler->cluster().find_pod(pod.ns, pod.name)->id;
}

Twins::Twins(model::Configuration configuration)
    : configuration_(std::move(configuration)), registry_(plugins::built_in(configuration_.release)) {
  world_.release = configuration_.release;
  for (const model::Profile& profile : configuration_.profiles)
    world_.scheduler_names.insert(profile.scheduler_name);
}

void Twins::add_engine(std::string name, const engine::SchedulerOptions& options) {
  engines_.push_back(
      {std::move(name), std::make_unique<engine::Scheduler>(configuration_, registry_, options)});
}

void Twins::put(const ObjectRef& object) {
  world_.put(object);
  for (Engine& each : engines_) each.scheduler->cluster().put(object);
}

void Twins::remove(Kind kind, const ObjectName& name) {
  for (Engine& each : engines_) each.scheduler->cluster().remove(kind, name.ns, name.name);
  world_.remove(kind, name);
}

void Twins::bind(const ObjectName& pod, const Symbol& node) {
  world_.bind(pod, node);
  for (Engine& each : engines_) each.scheduler->cluster().bind(each.id_of(pod), node);
}

void Twins::unbind(const ObjectName& pod) {
  world_.unbind(pod);
  for (Engine& each : engines_) each.scheduler->cluster().unbind(each.id_of(pod));
}

void Twins::nominate(const ObjectName& pod, const Symbol& node) {
  world_.pods.at(pod).nominated_node = node;
  for (Engine& each : engines_) each.scheduler->cluster().nominate(each.id_of(pod), node);
}

Results Twins::place(const std::vector<ObjectName>& pods, const engine::PlaceOptions& options, bool explain) {
  Results results = plain::place(world_, configuration_, pods, options);
  const Result& first = results.at(pods.front());
  explain = explain && !first.in_gang;
  Facts expected;
  for (auto& [name, result] : results) {
    if (!options.messages) result.finding.message.clear();
    expected[name.name.str()] = words_for(result);
  }
  if (explain) note_attempt(expected, first.finding);

  for (Engine& each : engines_) {
    std::vector<engine::PodId> ids;
    ids.reserve(pods.size());
    for (const ObjectName& pod : pods) ids.push_back(each.id_of(pod));
    engine::Explanation explanation;
    engine::PlaceOptions own = options;
    own.explanation = explain ? &explanation : nullptr;
    own.explained = ids.front();
    const std::vector<engine::Decision> decisions = each.scheduler->place(ids, own);
    Facts actual;
    for (std::size_t i = 0; i < pods.size(); ++i) {
      Result result = result_of(decisions[i], results.at(pods[i]).in_gang);
      if (!options.messages) result.finding.message.clear();
      actual[pods[i].name.str()] = words_for(result);
    }
    note_attempt(actual, explanation, first.finding);
    require_same(each.name, expected, actual);
  }
  return results;
}

void Twins::compare_feasible_nodes(const ObjectName& pod) {
  const auto listed = [](const std::vector<Symbol>& nodes) {
    Facts facts;
    for (const Symbol& node : nodes) facts[node.str()] = "feasible";
    return facts;
  };
  const PodState& state = world_.pods.at(pod);
  const model::Profile* profile = profile_for(configuration_, *state.pod);
  const bool is_tried = profile != nullptr && state.pod->spec->scheduling_gates.empty();
  const Facts expected = is_tried ? listed(Attempt(world_, *profile, state).feasible_nodes()) : Facts{};
  for (Engine& each : engines_) {
    require_same(each.name, expected, listed(each.scheduler->feasible_nodes(each.id_of(pod)).nodes));
  }
}

void Twins::savepoint() {
  saved_.push_back(world_);
  for (Engine& each : engines_) each.savepoints.push_back(each.scheduler->savepoint());
}

void Twins::rollback(std::size_t depth) {
  world_ = saved_[depth];
  saved_.resize(depth);
  for (Engine& each : engines_) {
    each.scheduler->rollback(each.savepoints[depth]);
    each.savepoints.resize(depth);
  }
}

void Twins::release(std::size_t depth) {
  saved_.resize(depth);
  for (Engine& each : engines_) {
    each.scheduler->release(each.savepoints[depth]);
    each.savepoints.resize(depth);
  }
}

void Twins::compare_states() {
  const bool samples = std::ranges::any_of(configuration_.profiles, [](const model::Profile& profile) {
    return profile.percentage_of_nodes_to_score.has_value();
  });
  Facts expected = state_of(world_);
  if (samples) expected["cursor"] = std::to_string(world_.cursor);
  for (Engine& each : engines_) {
    Facts actual = state_of(each.scheduler->cluster(), world_);
    if (samples) actual["cursor"] = std::to_string(each.scheduler->cursor());
    require_same(each.name, expected, actual);
  }
}

void Twins::self_check() {
  for (Engine& each : engines_) {
    for (const std::string& fault : each.scheduler->self_check())
      FAIL(("the engine " + each.name + ": " + fault));
  }
}

}  // namespace stowage::plain
