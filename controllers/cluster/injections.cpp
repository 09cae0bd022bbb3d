#include "controllers/cluster/injections.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/workload.h"

namespace stowage::controllers {
namespace {

struct SourceTemplate {
  const model::Pod* pod = nullptr;
  bool is_certain = false;  // Or its workload may have been edited since.
};

SourceTemplate source_template(const model::Pod& pod, const WorkloadName& top,
                               const model::ObjectStore& objects) {
  const WorkloadName direct = *direct_workload(pod);
  if (const model::Symbol* hash = find(pod.labels, "controller-revision-hash")) {
    // A StatefulSet's label is the whole name of the revision, and a DaemonSet's its end.
    const bool is_whole = direct.kind == model::Kind::StatefulSet;
    const auto* revision = objects.find<model::ControllerRevision>(
        pod.ns, is_whole ? *hash : model::Symbol(direct.name.str() + '-' + hash->str()));
    if (revision != nullptr && revision->pod_template) return {&*revision->pod_template, true};
  }
  const model::Object* own = objects.find(direct.kind, direct.ns, direct.name);
  const auto* workload =
      static_cast<const model::Workload*>(own != nullptr ? own : objects.find(top.kind, top.ns, top.name));
  if (workload == nullptr) return {};
  if (own != nullptr && (direct != top || direct.kind == model::Kind::Job))
    return {&workload->pod_template, true};
  const bool may_hold_back = workload->paused || workload->strategy.partition > 0 ||
                             workload->strategy.type == model::UpdateStrategy::Type::OnDelete;
  if (workload->update_revision.empty()) return {may_hold_back ? nullptr : &workload->pod_template, false};
  const model::Symbol* hash = find(pod.labels, "controller-revision-hash");
  return {hash != nullptr && *hash == workload->update_revision ? &workload->pod_template : nullptr, true};
}

// Admission takes no container away. It may rewrite an image, but a new template is the likelier cause.
bool may_be_made_from(const model::Pod& running, const SourceTemplate& source) {
  const std::vector<model::Container>& stated = source.pod->spec->containers;
  return !stated.empty() && std::ranges::all_of(stated, [&](const model::Container& container) {
    return std::ranges::any_of(running.spec->containers, [&](const model::Container& other) {
      return other.name == container.name && (source.is_certain || other.image == container.image);
    });
  });
}

}  // namespace

bool Injections::learn(const model::Pod& running, const model::ObjectStore& objects,
                       PodAdmission& admission) {
  const std::optional<WorkloadName> top = top_workload(running, objects);
  if (!top) return false;
  if (by_workload_.contains(*top)) return true;
  const SourceTemplate source = source_template(running, *top, objects);
  if (source.pod == nullptr || !may_be_made_from(running, source)) return false;
  model::Pod expected = *source.pod;
  expected.ns = running.ns;
  admission.admit(expected, Arrival::applied);
  Injection injection(*running.spec, *expected.spec);
  std::optional<Entry>& entry = by_workload_[*top];
  if (injection.empty()) return true;
  entry.emplace(Entry{std::move(injection)});
  has_any_ = true;
  return true;
}

void Injections::add_to(model::Pod& pod, const model::ObjectStore& objects, kube::Warnings& warnings) {
  const std::optional<WorkloadName> top = has_any_ ? top_workload(pod, objects) : std::nullopt;
  const auto found = top ? by_workload_.find(*top) : by_workload_.end();
  if (found == by_workload_.end() || !found->second) return;
  Entry& entry = *found->second;
  if (entry.original && &**entry.original == &*pod.spec) {
    pod.spec = entry.injected;
    return;
  }
  if (!entry.original) {
    const std::string added = entry.injection.describe();
    warnings.add(
        "injected " + added,
        fmt::format("admission added {} to the running pods of {} {}/{}, so its new pods get the same", added,
                    model::info(top->kind).name, top->ns.view(), top->name.view()));
  }
  entry.original = pod.spec;
  entry.injection.add_to(pod);
  entry.injected = pod.spec;
}

}  // namespace stowage::controllers
