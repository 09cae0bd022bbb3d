#include "engine/gangs/gangs.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/cluster/counters.h"
#include "engine/gangs/native_gang.h"
#include "model/gang.h"

namespace stowage::engine {
namespace {

bool is_placed(const Gang::Member& member) { return member.decision->has_node(); }

// The value on the first waiting member that has one.
Symbol first_value(const Gang& gang, std::span<const model::MetadataKey> keys) {
  for (const Gang::Member& member : gang.waiting) {
    if (const Symbol* value = model::find_value(*member.pod->pod, keys)) return *value;
  }
  return {};
}

std::optional<std::int32_t> positive_number(std::string_view text) {
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 1) return std::nullopt;
  return number;
}

std::string subject_of(const Gang& gang) { return "gang " + gang.name.ns.str() + "/" + gang.name.name.str(); }

std::string members_in_words(std::int64_t count) {
  return std::to_string(count) + (count == 1 ? " member" : " members");
}

// As in ", and 2 more are gated". Empty for none.
std::string others_in_words(std::int64_t count, const std::string& what) {
  if (count == 0) return {};
  return ", and " + std::to_string(count) + (count == 1 ? " more is " : " more are ") + what;
}

std::string misfit_in_words(const Gang& gang, const GangTrial& trial, std::int64_t needed,
                            const GangDomainFilter* domain_filter) {
  const std::int64_t placed = std::ranges::count_if(trial.decisions(), &Decision::has_node);
  std::string text = "needs " + members_in_words(needed);
  if (needed < gang.minimum) text += " besides the " + std::to_string(gang.minimum - needed) + " that it has";
  if (domain_filter != nullptr) text += " in one domain";
  text += ", but " + std::to_string(placed) + (placed == 1 ? " fits" : " fit");
  if (domain_filter != nullptr) text += " in " + domain_filter->label() + ", which comes closest";
  if (placed + trial.shortfall().count() > needed) text += ", and only by evicting members that run";
  if (const model::PodGroup::Role* role = trial.shortfall().first_short_role()) {
    text += fmt::format("; the role {} lacks {}", role->name.view(), members_in_words(role->min_member));
  }
  const auto misfit = std::ranges::find_if(trial.decisions(), [](const Decision& decision) {
    return !decision.has_node() && decision.status != Status::untried;
  });
  if (misfit == trial.decisions().end() || !misfit->details) return text;
  return text + ". For " + misfit->pod->name.str() + ": " + misfit->details->message;
}

}  // namespace

void Gangs::enlist(const Gang::Member& member) {
  const GangName name = *gang_of(*member.pod->pod);
  State& gang = gangs_.try_emplace(name, State{{.name = name}}).first->second;
  switch (cycle_.screen(*member.pod, member.pod_class)) {
    case Status::gated:
      ++gang.gated;
      break;
    case Status::skipped:
      ++gang.skipped;
      break;
    case Status::unknown:
      ++gang.unknown;
      break;
    default:
      gang.waiting.push_back(member);
      gang_by_member_[member.pod] = &gang;
  }
}

void Gangs::read_declaration(State& gang) {
  gang.is_read = true;
  // Even in a queue that is not sorted, no member may evict one that was placed with it.
  std::ranges::stable_sort(gang.waiting, std::greater(),
                           [](const auto& member) { return member.pod->priority; });
  gang.topology_key = first_value(gang, {&model::kGangTopologyKey, 1});
  read_minimum(gang);
  if (gang.topology_key.empty()) return;
  Cluster& cluster = state_.cluster;
  const Topology& topology = cluster.counters().topology(gang.topology_key);
  gang.domain_filter = std::make_unique<GangDomainFilter>(cluster, topology, gang.topology_key);
}

void Gangs::read_minimum(State& gang) {
  const model::GangStyleInfo& style = model::info(gang.name.style);
  const model::Object* object =
      style.group_kind ? state_.cluster.objects().find(*style.group_kind, gang.name.ns, gang.name.name)
                       : nullptr;
  if (gang.name.style == model::GangStyle::job) {
    // A live scheduler keeps no Jobs and meets their pods one by one, so it must not choose a domain for
    // them.
    if (object == nullptr) {
      gang.topology_key = {};
      return;
    }
    gang.minimum = std::ranges::count_if(
        state_.cluster.gangs().members(gang.name),
        [](const PodRecord* member) { return member->is_waiting() || runs_for_gang(*member); });
  } else if (object != nullptr) {
    const auto& group = static_cast<const model::PodGroup&>(*object);
    gang.minimum = group.min_member;
    gang.roles = group.roles;
    if (!group.topology_key.empty()) gang.topology_key = group.topology_key;
    if (!group.unmodelled_field.empty()) {
      gang.unmodelled = "has a PodGroup with " + group.unmodelled_field + ", which stowage does not model";
    }
  } else if (const Symbol count = first_value(gang, style.minimum_keys); style.group_kind && count.empty()) {
    gang.fault = fmt::format("cannot be placed: its PodGroup ({}) is missing",
                             model::info(*style.group_kind).api_version);
  } else if (const std::optional<std::int32_t> minimum = positive_number(count.view())) {
    gang.minimum = *minimum;
  } else {
    const model::MetadataKey& key = style.minimum_keys[0];
    gang.fault =
        fmt::format("needs a positive number in the {} {}",
                    key.place == model::MetadataKey::Place::label ? "label" : "annotation", key.text);
  }
}

bool Gangs::take_turn(const Gang::Member& member, bool message) {
  State& gang = *gang_by_member_.at(member.pod);
  if (member.decision->has_node() || gang.failed_in_pass == pass_) return false;
  if (model::is_native(gang.name.style)) return take_native_turn(gang, message);
  if (!gang.is_read) read_declaration(gang);
  bool placed_others = false;
  if (gang.complete_at != state_.cluster.pod_count()) {
    std::erase_if(gang.waiting, is_placed);
    if (!complete(gang, message)) {
      gang.failed_in_pass = pass_;
      return false;
    }
    placed_others = std::ranges::any_of(gang.waiting, is_placed);
    gang.complete_at = state_.cluster.pod_count();
  }
  if (member.decision->has_node()) return true;

  const Cycle::Options options{.preemption = options_.preemption,
                               .message = message,
                               .explanation = options_.explanation_for(*member.pod),
                               .domain_filter = gang.domain_filter.get()};
  cycle_.attempt(*member.pod, member.pod_class, options, *member.decision);
  return member.decision->has_node() || placed_others;
}

bool Gangs::take_native_turn(State& gang, bool message) {
  gang.failed_in_pass = pass_;  // All its members are tried now.
  std::erase_if(gang.waiting, is_placed);
  std::ranges::stable_sort(gang.waiting, std::greater(),
                           [](const auto& member) { return member.pod->priority; });
  return NativeGangTurn(state_, cycle_, options_, gang, {gang.gated, gang.unknown}).run(message);
}

bool Gangs::complete(State& gang, bool message) {
  if (!gang.fault.empty() || !gang.unmodelled.empty()) {
    fail(gang, gang.unknown + 1, gang.fault);
    return false;
  }
  Shortfall needed = gang.shortfall(state_.cluster);
  std::vector<Domain> domains = occupied_domains(gang);
  if (gang.domain_filter && domains.empty()) {
    needed.need_at_least_one();  // Its first member settles the domain.
    domains = live_domains(gang);
  }
  if (needed.count() == 0) {
    if (gang.domain_filter) gang.domain_filter->move_to(domains[0]);
    return true;
  }

  if (!has_enough_members(gang, needed)) return false;
  if (gang.domain_filter && domains.empty()) {
    fail(gang, gang.unknown + 1,
         "needs one domain of " + gang.topology_key.str() + ", but no node has that label");
    return false;
  }
  return place_together(gang, needed, domains, message);
}

bool Gangs::has_enough_members(State& gang, const Shortfall& needed) {
  Shortfall left = needed;
  for (const Gang::Member& member : gang.waiting) left.add(*member.pod->pod);
  if (left.count() == 0) return true;
  const model::PodGroup::Role* role = left.first_short_role();
  const std::string reason =
      role != nullptr
          ? fmt::format("lacks {} in the role {}", members_in_words(role->min_member), role->name.view())
          : fmt::format("needs {}, but has {}", members_in_words(gang.minimum), gang.minimum - left.count());
  fail(
      gang, left.count(),
      reason + others_in_words(gang.gated, "gated") + others_in_words(gang.skipped, "for another scheduler"));
  return false;
}

std::vector<Domain> Gangs::occupied_domains(const State& gang) const {
  std::vector<Domain> domains;
  if (!gang.domain_filter) return domains;
  for (const PodRecord* member : state_.cluster.gangs().members(gang.name)) {
    if (!runs_for_gang(*member)) continue;
    const Domain domain = gang.domain_filter->topology().domain_of(member->node->index);
    if (domain != kNoDomain && std::ranges::find(domains, domain) == domains.end()) domains.push_back(domain);
  }
  std::ranges::sort(domains, {}, [&](Domain domain) { return gang.domain_filter->value_of(domain); });
  return domains;
}

std::vector<Domain> Gangs::live_domains(const State& gang) const {
  const Topology& topology = gang.domain_filter->topology();
  const auto is_live = [&](NodeIndex node) { return state_.cluster.live().contains(node); };
  std::vector<Domain> domains;
  for (Domain domain = 0; domain < topology.domain_count(); ++domain) {
    if (std::ranges::any_of(topology.nodes_in(domain), is_live)) domains.push_back(domain);
  }
  return domains;
}

bool Gangs::place_together(State& gang, const Shortfall& needed, const std::vector<Domain>& domains,
                           bool message) {
  const bool evicts_at_once = options_.preemption == Preemption::evict;
  // Where there is a choice, or evictions would not happen now, a way without them is sought first.
  const bool tries_peace =
      (domains.size() > 1 || !evicts_at_once) && state_.cluster.has_pod_below(gang.waiting[0].pod->priority);
  for (const bool evicts : {false, true}) {
    if (!evicts && !tries_peace) continue;
    GangTrial::Setup setup{.domain_filter = gang.domain_filter.get(), .evicts = evicts};
    if (gang.domain_filter) {
      const DomainChoice choice = domains.size() == 1 ? DomainChoice{domains[0]}
                                                      : domain_chooser_.choose(gang, needed, domains, setup);
      if (choice.shortfall > 0 && !evicts) continue;
      gang.domain_filter->move_to(choice.domain);
    }
    setup.reports = &options_;
    setup.message = message && evicts;
    GangTrial trial(state_, cycle_, gang, needed, setup);
    if (trial.shortfall().count() > 0) {
      if (!evicts) continue;
      trial.undo();
      fail(gang, trial.shortfall().count(),
           message ? misfit_in_words(gang, trial, needed.count(), setup.domain_filter) : "",
           trial.unknown_members());
      return false;
    }
    if (trial.has_victims() && !evicts_at_once) {
      await_evictions(gang, trial);
      return false;
    }
    trial.keep();
    for (std::size_t i = 0; i < trial.decisions().size(); ++i) {
      if (trial.decisions()[i].has_node()) *gang.waiting[i].decision = trial.decisions()[i];
    }
    return true;
  }
  return false;
}

// No member is placed yet. Each that would be is nominated, with or without victims, to hold its room.
void Gangs::await_evictions(State& gang, GangTrial& trial) {
  trial.undo();
  Cluster& cluster = state_.cluster;
  const std::string message = subject_of(gang) + " fits only once pods of lower priority are evicted";
  for (std::size_t i = 0; i < gang.waiting.size(); ++i) {
    const Gang::Member& member = gang.waiting[i];
    auto details = std::make_shared<Decision::Details>(Decision::Details{.message = message});
    if (i < trial.decisions().size() && trial.decisions()[i].has_node()) {
      const Decision& planned = trial.decisions()[i];
      details->nominated_node = planned.node;
      if (planned.details) details->victims = planned.details->victims;
    }
    if (options_.preemption == Preemption::nominate && !details->nominated_node.empty()) {
      drop_lower_nominations(cluster, cluster.find_node(details->nominated_node)->index, *member.pod);
    }
    if (options_.preemption == Preemption::nominate)
      cluster.nominate(member.pod->id, details->nominated_node);
    *member.decision = {
        .pod = member.pod->pod, .status = Status::unschedulable, .details = std::move(details)};
  }
}

// The answer is unknown if the members that stowage cannot judge could make up the shortfall.
void Gangs::fail(State& gang, std::int64_t shortfall, const std::string& reason,
                 std::int64_t unknown_in_trial) {
  const std::int64_t unknown = gang.unknown + unknown_in_trial;
  const bool is_unknown = shortfall <= unknown || !gang.unmodelled.empty();
  std::shared_ptr<Decision::Details> details;
  if (is_unknown || !reason.empty()) {
    const std::string doubt = !gang.unmodelled.empty()
                                  ? gang.unmodelled
                                  : "depends on " + members_in_words(unknown) + " whose placement is unknown";
    details = std::make_shared<Decision::Details>();
    details->message = subject_of(gang) + " " + (is_unknown ? doubt : reason);
  }
  const Status status = is_unknown ? Status::unknown : Status::unschedulable;
  for (const Gang::Member& member : gang.waiting) {
    *member.decision = {.pod = member.pod->pod, .status = status, .details = details};
  }
  if (acts_on_failure(options_.preemption)) drop_idle_nominations(gang);
}

// A gang that cannot be placed holds no room, unless it still waits for victims to go.
void Gangs::drop_idle_nominations(const State& gang) {
  const auto awaits = [](const Gang::Member& member) { return awaits_victims(*member.pod); };
  if (std::ranges::any_of(gang.waiting, awaits)) return;
  for (const Gang::Member& member : gang.waiting) state_.cluster.nominate(member.pod->id, {});
}

}  // namespace stowage::engine
