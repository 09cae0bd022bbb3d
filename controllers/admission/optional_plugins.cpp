#include "controllers/admission/optional_plugins.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "controllers/admission/quota_usage.h"
#include "kube/decode/parts.h"
#include "kube/input/document.h"

namespace stowage::controllers {
namespace {

// As upstream's ConvertSelectorToLabelsMap: "a=b, c=d". Nothing if it is malformed.
std::optional<model::Labels> parse_label_pairs(const std::string& text) {
  model::Labels labels;
  if (text.empty()) return labels;
  for (const absl::string_view pair : absl::StrSplit(text, ',')) {
    std::vector<std::string> sides = absl::StrSplit(pair, '=');
    for (std::string& side : sides) absl::StripAsciiWhitespace(&side);
    if (sides.size() != 2 || !model::is_qualified_name(sides[0]) || !model::is_label_value(sides[1]))
      return std::nullopt;
    set(labels, model::Symbol(sides[0]), model::Symbol(sides[1]));
  }
  return labels;
}

// Upstream's isSuperset.
bool covers_toleration(const model::Toleration& wide, const model::Toleration& narrow) {
  if (wide == narrow) return true;
  if (wide.key != narrow.key && !(wide.key.empty() && wide.exists)) return false;
  if (wide.effect != narrow.effect && wide.effect != model::TaintEffect::Any) return false;
  if (wide.effect == model::TaintEffect::NoExecute && wide.has_seconds && !narrow.has_seconds) return false;
  return wide.exists || (!narrow.exists && wide.value == narrow.value);
}

bool is_covered(const model::Toleration& toleration, const std::vector<model::Toleration>& others) {
  return std::ranges::any_of(others, [&](const auto& other) { return covers_toleration(other, toleration); });
}

void add_toleration(model::PodSpec& spec, const model::Toleration& toleration) {
  if (!is_covered(toleration, spec.tolerations)) spec.tolerations.push_back(toleration);
}

std::vector<model::Toleration> annotated_tolerations(const model::Namespace& home, const model::Symbol& key) {
  const model::Symbol* json = find(home.annotations, key);
  if (json == nullptr || json->empty()) return {};
  const std::string place = fmt::format("the annotation {} of namespace {}", key.view(), home.name.view());
  kube::decode::DecodeContext context;
  return kube::decode::read_tolerations(context, kube::Document::parse_json(json->view(), place).root());
}

}  // namespace

Rejection check_anti_affinity_topology(const model::PodSpec& spec) {
  if (!spec.affinity) return std::nullopt;
  for (const model::PodAffinityTerm& term : spec.affinity->pod_anti.required) {
    if (term.topology_key == "kubernetes.io/hostname") continue;
    return fmt::format(
        "affinity.PodAntiAffinity.RequiredDuringScheduling has TopologyKey {} but only key "
        "kubernetes.io/hostname is allowed",
        term.topology_key.view());
  }
  return std::nullopt;
}

Rejection add_namespace_selector(const model::Namespace& home, model::PodSpec& spec) {
  if (home.annotations.empty()) return std::nullopt;
  const model::Symbol* text = find(home.annotations, "scheduler.alpha.kubernetes.io/node-selector");
  const std::string_view owner = text != nullptr ? "namespace" : "project";
  if (text == nullptr) text = find(home.annotations, "openshift.io/node-selector");
  if (text == nullptr) return std::nullopt;
  const std::optional<model::Labels> wanted = parse_label_pairs(text->str());
  if (!wanted) {
    return fmt::format("the node selector {} of namespace {} is not of the form key=value,key=value",
                       kube::quote(text->view()), home.name.view());
  }
  for (const model::Label& label : *wanted) {
    const model::Symbol* own = find(spec.node_selector, label.key);
    if (own == nullptr) {
      spec.node_selector.push_back(label);
    } else if (*own != label.value) {
      return fmt::format("pod node label selector conflicts with its {} node label selector", owner);
    }
  }
  return std::nullopt;
}

void tolerate_extended_resources(model::PodSpec& spec) {
  std::set<model::Symbol> names;
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    for (const model::Container& container : *containers) {
      for (const model::Resource& request : container.resources.requests) {
        if (model::is_extended_resource(request.name.view())) names.insert(request.name);
      }
    }
  }
  for (const model::Symbol& name : names) {
    const model::Toleration toleration{.key = name, .exists = true, .effect = model::TaintEffect::NoSchedule};
    if (std::ranges::count(spec.tolerations, toleration) == 0) spec.tolerations.push_back(toleration);
  }
}

TolerationRestriction::TolerationRestriction(const model::Namespace* home) {
  if (home == nullptr) return;
  try {
    defaults_ = annotated_tolerations(*home, "scheduler.alpha.kubernetes.io/defaultTolerations");
    whitelist_ = annotated_tolerations(*home, "scheduler.alpha.kubernetes.io/tolerationsWhitelist");
  } catch (const kube::InputError& error) {
    fault_ = error.what();
  }
}

Rejection TolerationRestriction::add_defaults(model::PodSpec& spec) const {
  for (const model::Toleration& toleration : defaults_) add_toleration(spec, toleration);
  if (!is_best_effort(spec)) {
    add_toleration(spec, {.key = "node.kubernetes.io/memory-pressure",
                          .exists = true,
                          .effect = model::TaintEffect::NoSchedule});
  }
  return fault_;
}

Rejection TolerationRestriction::check_whitelist(const model::PodSpec& spec) const {
  const auto is_allowed = [&](const model::Toleration& own) { return is_covered(own, whitelist_); };
  if (whitelist_.empty() || std::ranges::all_of(spec.tolerations, is_allowed)) return std::nullopt;
  return "pod tolerations (possibly merged with namespace default tolerations) conflict with its namespace "
         "whitelist";
}

}  // namespace stowage::controllers
