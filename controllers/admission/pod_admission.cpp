#include <algorithm>
#include <array>
#include <unordered_map>

#include "controllers/admission/admission.h"
#include "controllers/admission/limit_ranger.h"
#include "controllers/admission/optional_plugins.h"
#include "controllers/admission/pod_classes.h"
#include "controllers/admission/pod_defaults.h"

namespace stowage::controllers {

struct PodAdmission::State {
  // All that the result depends on, but for the labels that the create step merges.
  struct Key {
    const model::PodSpec* spec;
    model::Symbol ns;
    Arrival arrival;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      return std::hash<const void*>{}(key.spec) ^ key.ns.hash();
    }
  };
  struct Outcome {
    model::Shared<model::PodSpec> original;  // Held, so that no other spec gets its address.
    model::Shared<model::PodSpec> admitted;
    Rejection rejection;
    std::vector<model::Symbol> label_keys;
    // `admitted` after the create step, for the last pod's values of `label_keys`.
    std::optional<model::Shared<model::PodSpec>> merged;
    model::Labels merged_labels;
  };

  Rejection run_plugins(model::Pod& pod, Arrival arrival) const;
  void tolerate_node_faults(model::PodSpec& spec) const;
  Rejection admit_alone(model::Pod& pod, Arrival arrival) const;
  Rejection admit_replica(model::Pod& pod, Arrival arrival);

  const model::ObjectStore& objects;
  AdmissionPlugins plugins;
  const model::PriorityClass* default_class = default_priority_class(objects);
  // Not static: threads would contend for the reference counts.
  model::Symbol default_scheduler = "default-scheduler";
  std::array<model::Symbol, 2> node_faults = {"node.kubernetes.io/not-ready",
                                              "node.kubernetes.io/unreachable"};
  std::unordered_map<Key, Outcome, KeyHash> outcomes;
};

// The DefaultTolerationSeconds plugin.
void PodAdmission::State::tolerate_node_faults(model::PodSpec& spec) const {
  spec.tolerations.reserve(spec.tolerations.size() + node_faults.size());
  for (const model::Symbol& key : node_faults) {
    const auto covers = [&](const model::Toleration& own) {
      return (own.key == key || own.key.empty()) &&
             (own.effect == model::TaintEffect::NoExecute || own.effect == model::TaintEffect::Any);
    };
    if (std::none_of(spec.tolerations.begin(), spec.tolerations.end(), covers)) {
      spec.tolerations.push_back(
          {.key = key, .exists = true, .effect = model::TaintEffect::NoExecute, .has_seconds = true});
    }
  }
}

// Goes on past a refusal, because a pod that is on a node needs every step even so.
Rejection PodAdmission::State::run_plugins(model::Pod& pod, Arrival arrival) const {
  Rejection first;
  const auto note = [&](Rejection rejection) {
    if (rejection && !first) first = std::move(rejection);
  };
  const auto* home = objects.find<model::Namespace>(pod.ns);
  if (arrival == Arrival::applied && home != nullptr && home->terminating) {
    note("unable to create new content in namespace " + pod.ns.str() + " because it is being terminated");
  }

  default_pod(pod, plugins.release);
  model::PodSpec& spec = pod.spec.edit();
  if (spec.scheduler_name.empty()) spec.scheduler_name = default_scheduler;
  if (plugins.limit_pod_hard_anti_affinity_topology) note(check_anti_affinity_topology(spec));
  objects.for_each_in<model::LimitRange>(pod.ns, [&](const auto& range) { apply_limit_range(range, spec); });
  if (plugins.pod_node_selector && home != nullptr) note(add_namespace_selector(*home, spec));
  note(admit_priority(spec, arrival, objects, default_class));
  if (plugins.default_toleration_seconds) tolerate_node_faults(spec);
  std::optional<TolerationRestriction> restriction;
  if (plugins.pod_toleration_restriction) note(restriction.emplace(home).add_defaults(spec));
  if (plugins.extended_resource_toleration) tolerate_extended_resources(spec);
  note(admit_runtime_class(spec, arrival, objects));
  if (restriction) note(restriction->check_whitelist(spec));

  default_admitted_pod(pod, plugins.release);
  note(validate_tolerations(spec, plugins.release));
  note(validate_resources(pod));
  objects.for_each_in<model::LimitRange>(pod.ns,
                                         [&](const auto& range) { note(check_limit_range(range, pod)); });
  return first;
}

Rejection PodAdmission::State::admit_alone(model::Pod& pod, Arrival arrival) const {
  Rejection rejection = run_plugins(pod, arrival);
  if (!model::merged_label_keys(*pod.spec).empty())
    merge_label_keys(pod.spec.edit(), pod.labels, plugins.release);
  return rejection;
}

Rejection PodAdmission::State::admit_replica(model::Pod& pod, Arrival arrival) {
  Key key{&*pod.spec, pod.ns, arrival};
  auto known = outcomes.find(key);
  if (known == outcomes.end()) {
    model::Shared<model::PodSpec> original = pod.spec;
    Rejection rejection = run_plugins(pod, arrival);
    Outcome outcome{std::move(original), pod.spec, std::move(rejection), model::merged_label_keys(*pod.spec)};
    known = outcomes.emplace(std::move(key), std::move(outcome)).first;
  }
  Outcome& outcome = known->second;
  if (outcome.label_keys.empty()) {
    pod.spec = outcome.admitted;
    return outcome.rejection;
  }

  model::Labels labels;
  for (const model::Symbol& label_key : outcome.label_keys) {
    if (const model::Symbol* value = find(pod.labels, label_key)) set(labels, label_key, *value);
  }
  if (!outcome.merged || labels != outcome.merged_labels) {
    outcome.merged = outcome.admitted;
    merge_label_keys(outcome.merged->edit(), labels, plugins.release);
    outcome.merged_labels = std::move(labels);
  }
  pod.spec = *outcome.merged;
  return outcome.rejection;
}

PodAdmission::PodAdmission(const model::ObjectStore& objects, const AdmissionPlugins& plugins)
    : state_(std::make_unique<State>(State{.objects = objects, .plugins = plugins})) {}

PodAdmission::~PodAdmission() = default;

Rejection PodAdmission::admit(model::Pod& pod, Arrival arrival) {
  if (is_already_admitted(pod, arrival)) return std::nullopt;
  if (pod.ns.empty()) pod.ns = "default";
  if (arrival == Arrival::applied) {
    pod.terminating = false;
    pod.status = {};
  }
  Rejection rejection =
      pod.spec.is_shared() ? state_->admit_replica(pod, arrival) : state_->admit_alone(pod, arrival);
  if (arrival == Arrival::state && !pod.node_name.empty()) return std::nullopt;
  return rejection;
}

}  // namespace stowage::controllers
