#include "questions/digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "model/requests.h"
#include "stowage/questions.h"

namespace stowage::questions {
namespace {

using FullReport = engine::Explanation::NodeReport;
using Resident = engine::Explanation::Resident;

void rank_feasible(const Explanation& explanation, Digest& digest) {
  const auto& nodes = explanation.nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].feasible) digest.best.push_back(i);
  }
  std::ranges::stable_sort(digest.best, std::greater(), [&](std::size_t i) {
    return std::pair(nodes[i].total, nodes[i].name == explanation.node);
  });
  digest.tied = std::ranges::count_if(
      digest.best, [&](std::size_t i) { return nodes[i].total == nodes[digest.best.front()].total; });
}

std::vector<Digest::Stage> funnel_of(const Explanation& explanation) {
  std::vector<Digest::Stage> stages;
  stages.reserve(explanation.filters.size());
  for (const std::string& filter : explanation.filters) stages.push_back({.plugin = filter});
  std::map<std::string_view, std::map<std::string_view, std::size_t>> reasons;
  for (const Explanation::NodeReport& node : explanation.nodes) {
    if (node.failures.empty()) continue;
    const Explanation::Failure& first = node.failures.front();
    auto stage = std::ranges::find(stages, first.plugin, &Digest::Stage::plugin);
    if (stage == stages.end()) stage = stages.insert(stage, {.plugin = first.plugin});
    ++stage->removed;
    for (const std::string& reason : first.reasons) ++reasons[first.plugin][reason];
  }
  std::size_t left = explanation.nodes.size();
  for (Digest::Stage& stage : stages) {
    stage.left = left -= stage.removed;
    for (const auto& [text, nodes] : reasons[stage.plugin])
      stage.reasons.push_back({std::string(text), nodes});
    std::ranges::stable_sort(stage.reasons, std::greater(), &Digest::Reason::nodes);
  }
  return stages;
}

bool fails(const FullReport& node, std::string_view plugin) {
  return std::ranges::find(node.failures, plugin, &engine::Explanation::Failure::plugin) !=
         node.failures.end();
}

// A resource that NodeResourcesFit found too little of.
struct Shortage {
  model::Symbol resource;
  std::int64_t requested = 0;
  std::int64_t free = 0;

  std::int64_t in(const engine::Requests& requests) const {
    return resource == "pods" ? 1 : requests.of(resource);
  }
  std::string quantity(std::int64_t amount) const {
    return (resource == "cpu" ? model::Quantity::from_milli(amount) : model::Quantity::from_units(amount))
        .str();
  }
};

std::vector<Shortage> shortages_of(const FullReport& node, const engine::Requests& requests) {
  constexpr std::string_view kInsufficient = "Insufficient ";
  std::vector<Shortage> shortages;
  for (const engine::Explanation::Failure& failure : node.failures) {
    if (failure.plugin != "NodeResourcesFit") continue;
    for (const std::string_view reason : failure.reasons) {
      const bool slots = !reason.starts_with(kInsufficient);  // "Too many pods"
      Shortage shortage = {.resource = slots ? "pods" : model::Symbol(reason.substr(kInsufficient.size()))};
      const engine::NodeUsage::Amounts amounts = slots ? node.usage.pods : node.usage.of(shortage.resource);
      shortage.requested = shortage.in(requests);
      shortage.free = amounts.allocatable - amounts.requested;
      for (const Resident& resident : node.residents) {
        if (resident.nominated) shortage.free -= shortage.in(resident.requests);
      }
      shortages.push_back(std::move(shortage));
    }
  }
  return shortages;
}

Digest::Lack resource_lack(const FullReport& node, const Shortage& shortage) {
  Digest::Lack lack = {.what = shortage.resource.str(),
                       .requested = shortage.quantity(shortage.requested),
                       .free = shortage.quantity(std::max<std::int64_t>(shortage.free, 0)),
                       .missing = shortage.quantity(shortage.requested - shortage.free)};
  std::vector<std::tuple<std::int64_t, std::string, bool>> holders;
  for (const Resident& resident : node.residents) {
    const std::int64_t amount = shortage.in(resident.requests);
    if (amount > 0) holders.emplace_back(-amount, resident.pod->full_name(), resident.nominated);
  }
  std::ranges::sort(holders);
  for (const auto& [negated, pod, nominated] : holders) {
    lack.holders.push_back({pod, shortage.quantity(-negated), nominated});
  }
  return lack;
}

void add_port_lacks(std::vector<Digest::Lack>& lacks, const FullReport& node, const model::Pod& pod) {
  constexpr std::array<std::string_view, 3> kProtocols = {"TCP", "UDP", "SCTP"};
  for (const model::ContainerPort& wanted : model::host_ports(*pod.spec)) {
    const auto clashes = [&](const model::ContainerPort& held) {
      return held.host_port == wanted.host_port && held.protocol == wanted.protocol &&
             (held.host_ip == wanted.host_ip || held.host_ip == "0.0.0.0" || wanted.host_ip == "0.0.0.0");
    };
    Digest::Lack lack = {fmt::format("host port {}/{}", wanted.host_port,
                                     kProtocols[static_cast<std::size_t>(wanted.protocol)])};
    for (const Resident& resident : node.residents) {
      if (std::ranges::any_of(model::host_ports(*resident.pod->spec), clashes)) {
        lack.holders.push_back({.pod = resident.pod->full_name(), .nominated = resident.nominated});
      }
    }
    if (!lack.holders.empty()) lacks.push_back(std::move(lack));
  }
}

// An explanation lacks namespaces' own labels, so a selector is tried on the name label alone.
bool repels(const model::PodAffinityTerm& term, const model::Pod& owner, const model::Pod& other) {
  if (!model::matches(term.label_selector, other.labels)) return false;
  if (term.namespaces.empty() && !term.namespace_selector) return owner.ns == other.ns;
  return std::ranges::find(term.namespaces, other.ns) != term.namespaces.end() ||
         model::matches(term.namespace_selector, {{"kubernetes.io/metadata.name", other.ns}});
}

void add_anti_affinity_lacks(std::vector<Digest::Lack>& lacks, const FullReport& node,
                             const Attempt& attempt) {
  std::map<model::Symbol, std::map<std::string, bool>>
      holders;  // By topology key; whether each is nominated.
  for (const FullReport& other : attempt.explanation.nodes) {
    for (const Resident& resident : other.residents) {
      if (resident.nominated && &other != &node) continue;
      for (const auto& [owner, target] :
           {std::tie(*attempt.pod, *resident.pod), std::tie(*resident.pod, *attempt.pod)}) {
        if (!owner.spec->affinity) continue;
        for (const model::PodAffinityTerm& term : owner.spec->affinity->pod_anti.required) {
          const model::Symbol* here = model::find(node.node->labels, term.topology_key);
          const model::Symbol* there = model::find(other.node->labels, term.topology_key);
          if (here == nullptr || there == nullptr || *here != *there || !repels(term, owner, target))
            continue;
          holders[term.topology_key][resident.pod->full_name()] = resident.nominated;
        }
      }
    }
  }
  for (const auto& [key, pods] : holders) {
    lacks.push_back({fmt::format("anti-affinity on {}", key.view())});
    for (const auto& [pod, nominated] : pods)
      lacks.back().holders.push_back({.pod = pod, .nominated = nominated});
  }
}

Digest::Miss miss_at(std::size_t position, const Attempt& attempt) {
  const FullReport& node = attempt.explanation.nodes[position];
  Digest::Miss miss = {.node = position};
  for (const Shortage& shortage : shortages_of(node, attempt.explanation.requests)) {
    miss.lacks.push_back(resource_lack(node, shortage));
  }
  if (fails(node, "NodePorts")) add_port_lacks(miss.lacks, node, *attempt.pod);
  if (fails(node, "InterPodAffinity")) add_anti_affinity_lacks(miss.lacks, node, attempt);
  return miss;
}

std::vector<Digest::Miss> nearest_misses(const Attempt& attempt, std::size_t most, std::string_view only) {
  std::vector<std::tuple<bool, std::size_t, double, std::size_t>> distances;
  const auto& nodes = attempt.explanation.nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const FullReport& node = nodes[i];
    if (node.failures.empty() || (!only.empty() && node.node->name != only)) continue;
    double missing = 0;  // Each as a share of the request.
    for (const Shortage& shortage : shortages_of(node, attempt.explanation.requests)) {
      missing += 1 - static_cast<double>(shortage.free) / static_cast<double>(shortage.requested);
    }
    distances.emplace_back(std::ranges::any_of(node.failures, &engine::Explanation::Failure::unresolvable),
                           node.failures.size(), missing, i);
  }
  std::ranges::sort(distances);
  distances.resize(std::min(most, distances.size()));
  std::vector<Digest::Miss> misses;
  misses.reserve(distances.size());
  for (const auto& distance : distances) misses.push_back(miss_at(std::get<3>(distance), attempt));
  return misses;
}

}  // namespace

Digest digest(const Explanation& explanation, const Attempt* attempt, std::size_t misses,
              std::string_view node) {
  Digest result;
  if (explanation.nodes.empty()) return result;
  rank_feasible(explanation, result);
  result.funnel = funnel_of(explanation);
  if (attempt != nullptr) result.misses = nearest_misses(*attempt, misses, node);
  return result;
}

}  // namespace stowage::questions
