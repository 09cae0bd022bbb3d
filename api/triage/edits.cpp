#include "api/triage/edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "controllers/new_nodes/transient_taints.h"
#include "model/policy.h"
#include "questions/node_selection.h"

namespace stowage::api {
namespace {

using model::PodSpec;
using model::Quantity;
using model::Symbol;

constexpr std::size_t kMostOfAKind = 6;

// A template has had no defaults, so its limit may stand for its request.
Quantity request_for(const model::ResourceRequirements& resources, const Symbol& resource) {
  const Quantity* amount = model::find(resources.requests, resource);
  if (amount == nullptr) amount = model::find(resources.limits, resource);
  return amount != nullptr ? *amount : Quantity();
}

void lower_request(model::ResourceRequirements& resources, const Symbol& resource, Quantity amount) {
  if (request_for(resources, resource) <= amount) return;
  model::entry(resources.requests, resource) = amount;
  if (model::is_scalar_resource(resource.view())) model::entry(resources.limits, resource) = amount;
}

Quantity running_request(const PodSpec& spec, const Symbol& resource) {
  Quantity total;
  for (const model::Container& one : spec.containers) total += request_for(one.resources, resource);
  for (const model::Container& one : spec.init_containers) {
    if (one.restart_always) total += request_for(one.resources, resource);
  }
  return total;
}

Quantity largest_request(const PodSpec& spec, const Symbol& resource) {
  Quantity most = std::max(running_request(spec, resource), request_for(spec.resources, resource));
  for (const model::Container& one : spec.init_containers)
    most = std::max(most, request_for(one.resources, resource));
  return most;
}

// The step in which people write such amounts.
__int128_t milli_step(const Symbol& resource) {
  if (resource == "cpu") return 10;
  if (model::is_huge_pages(resource.view())) {
    const auto page = Quantity::parse(resource.view().substr(resource.view().find('-') + 1));
    if (page && page->exact_milli() > 0) return page->exact_milli();
  }
  const bool is_bytes = resource == "memory" || resource == "ephemeral-storage";
  return is_bytes ? __int128_t{1000} << 20 : 1000;
}

// Containers that run together shrink in proportion.
void cap_request(PodSpec& spec, const Symbol& resource, Quantity cap) {
  const Quantity total = running_request(spec, resource);
  const auto shrink = [&](model::Container& container) {
    if (total <= cap) return;
    const auto share = static_cast<long double>(request_for(container.resources, resource).exact_milli()) /
                       static_cast<long double>(total.exact_milli());
    auto milli = static_cast<__int128_t>(share * static_cast<long double>(cap.exact_milli()));
    if (resource != "cpu") milli -= milli % milli_step(resource);
    lower_request(container.resources, resource, Quantity::from_milli(milli));
  };
  std::ranges::for_each(spec.containers, shrink);
  for (model::Container& one : spec.init_containers) {
    if (one.restart_always) shrink(one);
    lower_request(one.resources, resource, cap);
  }
  lower_request(spec.resources, resource, cap);
}

Edit smaller_request(const Symbol& resource, Quantity largest) {
  const __int128_t step = milli_step(resource);
  const auto steps = static_cast<std::int64_t>((largest.exact_milli() + step - 1) / step);
  const auto cap = [=](std::int64_t strength) { return Quantity::from_milli((steps - strength) * step); };
  return {
      .kind = "request",
      .words =
          [=](std::int64_t strength) {
            return fmt::format("lower each pod's {} request to {}, from {}", resource.view(),
                               model::format_amount(resource, cap(strength)),
                               model::format_amount(resource, largest));
          },
      .strongest = steps - 1,
      .of_pod = [=](PodSpec& spec, std::int64_t strength) { cap_request(spec, resource, cap(strength)); }};
}

Edit plain_edit(std::string_view kind, const std::string& words,
                const std::function<void(PodSpec&)>& change) {
  return {.kind = kind,
          .words = [words](std::int64_t /*strength*/) { return words; },
          .of_pod = [change](PodSpec& spec, std::int64_t /*strength*/) { change(spec); }};
}

Edit affinity_edit(const std::string& words, const std::function<void(model::Affinity&)>& change) {
  return plain_edit("rule", words, [change](PodSpec& spec) {
    if (!spec.affinity) return;
    auto affinity = std::make_shared<model::Affinity>(*spec.affinity);
    change(*affinity);
    spec.affinity = std::move(affinity);
  });
}

Edit preferred_terms(std::string_view name, model::PodAffinity model::Affinity::*which, const Symbol& key) {
  return affinity_edit(
      fmt::format("make the {} on {} preferred", name, key.view()), [=](model::Affinity& affinity) {
        model::PodAffinity& terms = affinity.*which;
        const auto is_on_key = [&](const model::PodAffinityTerm& term) { return term.topology_key == key; };
        for (const model::PodAffinityTerm& term : terms.required) {
          if (is_on_key(term)) terms.preferred.emplace_back(term).weight = 100;
        }
        std::erase_if(terms.required, is_on_key);
      });
}

class EditFinder {
 public:
  explicit EditFinder(std::span<const engine::Decision* const> failures) {
    std::set<const PodSpec*> seen;
    std::set<std::string_view> messages;
    for (const engine::Decision* failure : failures) {
      if (seen.insert(&*failure->pod->spec).second) specs_.push_back(&*failure->pod->spec);
      if (failure->details) messages.insert(failure->details->message);
      is_skipped_ |= failure->status == engine::Status::skipped;
    }
    messages_ = fmt::to_string(fmt::join(messages, "\n"));
  }

  std::vector<Edit> find(engine::Cluster& cluster) && {
    add_requests();
    add_tolerations(cluster);
    add_node_rules();
    add_pod_rules();
    add_others();
    return std::move(edits_);
  }

 private:
  // The first few different keys that `collect` gives for the specs.
  template <class Collect>
  std::vector<Symbol> keys(Collect collect) const {
    std::vector<Symbol> found;
    for (const PodSpec* spec : specs_) {
      collect(*spec, [&](const Symbol& key) {
        if (found.size() < kMostOfAKind && std::ranges::count(found, key) == 0) found.push_back(key);
      });
    }
    return found;
  }
  template <class Test>
  bool any_spec(Test test) const {
    return std::ranges::any_of(specs_, [&](const PodSpec* spec) { return test(*spec); });
  }

  void add_requests() {
    const std::vector<Symbol> resources = keys([](const PodSpec& spec, const auto& add) {
      for (const auto& [name, amount] : spec.resources.requests) add(name);
      for (const auto* containers : {&spec.containers, &spec.init_containers}) {
        for (const model::Container& container : *containers) {
          for (const auto& [name, amount] : container.resources.requests) add(name);
        }
      }
    });
    for (const Symbol& resource : resources) {
      Quantity largest;
      for (const PodSpec* spec : specs_) largest = std::max(largest, largest_request(*spec, resource));
      if (Edit edit = smaller_request(resource, largest); edit.strongest > 0)
        edits_.push_back(std::move(edit));
    }
  }

  void add_tolerations(engine::Cluster& cluster) {
    if (messages_.find("taint") == std::string::npos) return;
    std::map<std::string, std::pair<model::Taint, std::size_t>> by_words;
    for (const engine::NodeRecord* node : questions::live_nodes(cluster)) {
      for (const model::Taint& taint : node->node->taints) {
        if (taint.effect == model::TaintEffect::PreferNoSchedule || controllers::is_transient(taint))
          continue;
        const std::string words = fmt::format(
            "tolerate the taint {}{}{}:{}", taint.key.view(), taint.value.empty() ? "" : "=",
            taint.value.view(), taint.effect == model::TaintEffect::NoExecute ? "NoExecute" : "NoSchedule");
        ++by_words.try_emplace(words, taint, 0).first->second.second;
      }
    }
    std::vector<std::pair<std::string, std::pair<model::Taint, std::size_t>>> taints(by_words.begin(),
                                                                                     by_words.end());
    std::erase_if(taints, [&](const auto& entry) {
      return !any_spec(
          [&](const PodSpec& spec) { return !model::tolerates(spec.tolerations, entry.second.first); });
    });
    std::ranges::stable_sort(taints, std::greater(), [](const auto& entry) { return entry.second.second; });
    taints.resize(std::min(taints.size(), 2 * kMostOfAKind));
    for (const auto& entry : taints) {
      edits_.push_back(plain_edit("toleration", entry.first, [taint = entry.second.first](PodSpec& spec) {
        spec.tolerations.push_back({.key = taint.key, .value = taint.value, .effect = taint.effect});
      }));
    }
  }

  void add_node_rules() {
    for (const Symbol& key : keys([](const PodSpec& spec, const auto& add) {
           for (const auto& [name, value] : spec.node_selector) add(name);
         })) {
      edits_.push_back(
          plain_edit("rule", fmt::format("drop {} from the nodeSelector", key.view()), [key](PodSpec& spec) {
            std::erase_if(spec.node_selector, [&](const auto& label) { return label.key == key; });
          }));
    }
    // A term on the node's name is how a DaemonSet's controller pins its pod.
    const auto is_by_labels = [](const model::Affinity& affinity) {
      return affinity.node.required &&
             std::ranges::all_of(affinity.node.required->terms,
                                 [](const auto& term) { return term.match_fields.empty(); });
    };
    if (any_spec([&](const PodSpec& spec) { return spec.affinity && is_by_labels(*spec.affinity); })) {
      edits_.push_back(affinity_edit("drop the required node affinity", [=](model::Affinity& affinity) {
        if (is_by_labels(affinity)) affinity.node.required.reset();
      }));
    }
  }

  void add_terms(std::string_view name, model::PodAffinity model::Affinity::*which) {
    for (const Symbol& key : keys([&](const PodSpec& spec, const auto& add) {
           if (!spec.affinity) return;
           for (const model::PodAffinityTerm& term : ((*spec.affinity).*which).required)
             add(term.topology_key);
         })) {
      edits_.push_back(preferred_terms(name, which, key));
    }
  }

  void add_pod_rules() {
    add_terms("pod affinity", &model::Affinity::pod);
    add_terms("anti-affinity", &model::Affinity::pod_anti);
    for (const Symbol& key : keys([](const PodSpec& spec, const auto& add) {
           for (const model::TopologySpreadConstraint& spread : spec.topology_spread_constraints) {
             if (spread.do_not_schedule) add(spread.topology_key);
           }
         })) {
      const bool has_min_domains = any_spec([&](const PodSpec& spec) {
        return std::ranges::any_of(spec.topology_spread_constraints, [&](const auto& spread) {
          return spread.topology_key == key && spread.min_domains > 1;
        });
      });
      const std::string words = fmt::format("spread over {} with ScheduleAnyway{}", key.view(),
                                            has_min_domains ? " and without minDomains" : "");
      edits_.push_back(plain_edit("rule", words, [key](PodSpec& spec) {
        for (model::TopologySpreadConstraint& spread : spec.topology_spread_constraints) {
          if (spread.topology_key != key) continue;
          spread.do_not_schedule = false;
          spread.min_domains = 1;
        }
      }));
    }
  }

  void add_others() {
    if (messages_.find("free ports") != std::string::npos) {
      edits_.push_back(plain_edit("rule", "use no host ports", [](PodSpec& spec) {
        spec.host_network = false;
        for (auto* containers : {&spec.containers, &spec.init_containers}) {
          for (model::Container& container : *containers) container.ports.clear();
        }
      }));
    }
    if (any_spec([](const PodSpec& spec) { return !spec.scheduling_gates.empty(); })) {
      edits_.push_back(plain_edit("rule", "remove the scheduling gates",
                                  [](PodSpec& spec) { spec.scheduling_gates.clear(); }));
    }
    if (is_skipped_) {
      edits_.push_back(plain_edit("rule", "set schedulerName: default-scheduler",
                                  [](PodSpec& spec) { spec.scheduler_name = "default-scheduler"; }));
    }
  }

  std::vector<const PodSpec*> specs_;
  std::string messages_;
  bool is_skipped_ = false;
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> pod_edits(std::span<const engine::Decision* const> failures, engine::Cluster& cluster) {
  return EditFinder(failures).find(cluster);
}

Edit more_unavailable(std::int64_t pods, bool has_surging_daemons) {
  return {.kind = "maxUnavailable",
          .words =
              [=](std::int64_t strength) {
                return fmt::format("set maxUnavailable: {}{}", strength,
                                   has_surging_daemons ? ", and a DaemonSet's maxSurge: 0" : "");
              },
          .strongest = pods,
          .of_workload =
              [](model::Workload& workload, std::int64_t strength) {
                workload.strategy.max_unavailable = {.value = static_cast<std::int32_t>(strength)};
                // The API server lets a DaemonSet have only one of the two.
                if (workload.kind == model::Kind::DaemonSet) workload.strategy.max_surge = {};
              }};
}

Edit looser_budgets(const std::vector<std::string>& budgets) {
  constexpr std::int64_t kMostUnavailable = 8;
  return {.kind = "maxUnavailable",
          .words =
              [budgets](std::int64_t strength) {
                return fmt::format("set maxUnavailable: {} in the budget {}", strength,
                                   fmt::join(budgets, " and "));
              },
          .strongest = kMostUnavailable,
          .of_cluster =
              [budgets](engine::Cluster& cluster, std::int64_t strength) {
                for (const std::string_view name : budgets) {
                  const std::size_t slash = name.find('/');
                  const auto* stored = cluster.objects().find<model::PodDisruptionBudget>(
                      Symbol(name.substr(0, slash)), Symbol(name.substr(slash + 1)));
                  if (stored == nullptr) continue;
                  auto budget = std::make_shared<model::PodDisruptionBudget>(*stored);
                  budget->min_available.reset();
                  budget->counts.reset();
                  budget->max_unavailable = {.value = static_cast<std::int32_t>(strength)};
                  cluster.put(std::move(budget));
                }
              }};
}

}  // namespace stowage::api
