#include "controllers/admission/pod_classes.h"

#include <fmt/core.h>

#include <algorithm>

namespace stowage::controllers {
namespace {

using model::PreemptionPolicy;

struct ResolvedPriority {
  std::int32_t value = 0;
  PreemptionPolicy policy = PreemptionPolicy::PreemptLowerPriority;
};

std::optional<ResolvedPriority> find_priority(const model::Symbol& name, const model::ObjectStore& objects) {
  if (const auto* found = objects.find<model::PriorityClass>(name)) {
    return ResolvedPriority{found->value, found->preemption_policy};
  }
  if (name == "system-cluster-critical") return ResolvedPriority{2'000'000'000};
  if (name == "system-node-critical") return ResolvedPriority{2'000'001'000};
  return std::nullopt;
}

std::string_view policy_name(PreemptionPolicy policy) {
  return policy == PreemptionPolicy::Never ? "Never" : "PreemptLowerPriority";
}

}  // namespace

const model::PriorityClass* default_priority_class(const model::ObjectStore& objects) {
  const model::PriorityClass* lowest = nullptr;
  objects.for_each<model::PriorityClass>([&](const model::PriorityClass& candidate) {
    if (candidate.global_default && (lowest == nullptr || candidate.value < lowest->value))
      lowest = &candidate;
  });
  return lowest;
}

Rejection admit_priority(model::PodSpec& spec, Arrival arrival, const model::ObjectStore& objects,
                         const model::PriorityClass* default_class) {
  const bool trusted = arrival == Arrival::state && spec.priority.has_value();
  std::optional<ResolvedPriority> resolved;
  if (!spec.priority_class_name.empty()) {
    resolved = find_priority(spec.priority_class_name, objects);
    if (!resolved && !trusted) {
      return fmt::format("no PriorityClass with name {} was found", spec.priority_class_name.view());
    }
  } else if (!trusted && default_class != nullptr) {
    spec.priority_class_name = default_class->name;
    resolved = {default_class->value, default_class->preemption_policy};
  } else if (!trusted) {
    resolved.emplace();
  }
  if (spec.preemption_policy == PreemptionPolicy::Unset) {
    spec.preemption_policy = resolved.value_or(ResolvedPriority{}).policy;
  }
  if (!resolved) return std::nullopt;
  if (!spec.priority) spec.priority = resolved->value;

  constexpr std::string_view kMismatch =
      "the {} ({}) must not be provided in pod spec; priority admission controller computed {} from the "
      "given PriorityClass name";
  if (*spec.priority != resolved->value) {
    return fmt::format(kMismatch, "integer value of priority", *spec.priority, resolved->value);
  }
  if (spec.preemption_policy != resolved->policy) {
    return fmt::format(kMismatch, "string value of PreemptionPolicy", policy_name(spec.preemption_policy),
                       policy_name(resolved->policy));
  }
  return std::nullopt;
}

Rejection admit_runtime_class(model::PodSpec& spec, Arrival arrival, const model::ObjectStore& objects) {
  constexpr std::string_view kStrayOverhead =
      "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead";
  if (spec.runtime_class_name.empty() && spec.overhead.empty()) return std::nullopt;
  const auto* runtime = objects.find<model::RuntimeClass>(spec.runtime_class_name);
  if (runtime == nullptr) {
    if (arrival == Arrival::state && !spec.overhead.empty()) return std::nullopt;
    if (spec.runtime_class_name.empty()) return std::string(kStrayOverhead);
    return fmt::format(R"(pod rejected: RuntimeClass "{}" not found)", spec.runtime_class_name.view());
  }

  Rejection rejection;
  if (spec.overhead.empty()) {
    spec.overhead = runtime->overhead;
  } else if (runtime->overhead.empty()) {
    rejection = kStrayOverhead;
  } else if (!std::is_permutation(spec.overhead.begin(), spec.overhead.end(), runtime->overhead.begin(),
                                  runtime->overhead.end())) {
    rejection = "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead";
  }
  for (const model::Label& wanted : runtime->node_selector) {
    const model::Symbol* own = find(spec.node_selector, wanted.key);
    if (own == nullptr) {
      spec.node_selector.push_back(wanted);
    } else if (*own != wanted.value && !rejection) {
      rejection = fmt::format(
          "conflict: runtimeClass.scheduling.nodeSelector[{0}] = {1}; pod.spec.nodeSelector[{0}] = {2}",
          wanted.key.view(), wanted.value.view(), own->view());
    }
  }
  for (const model::Toleration& toleration : runtime->tolerations) {
    if (std::find(spec.tolerations.begin(), spec.tolerations.end(), toleration) == spec.tolerations.end()) {
      spec.tolerations.push_back(toleration);
    }
  }
  return rejection;
}

}  // namespace stowage::controllers
