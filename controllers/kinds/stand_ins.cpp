#include "controllers/kinds/stand_ins.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "controllers/apply/autoscalers.h"
#include "controllers/kinds/takeover.h"
#include "controllers/workloads/ownership.h"
#include "model/gang.h"
#include "model/kueue.h"

namespace stowage::controllers {
namespace {

using StandIns = std::vector<std::shared_ptr<model::Workload>>;

std::vector<model::Symbol> namespaces_of(const CustomResources& resources) {
  std::vector<model::Symbol> namespaces;
  namespaces.reserve(resources.applied.size());
  for (const AppliedResource& each : resources.applied) namespaces.push_back(each.resource.ns);
  return namespaces;
}

// Kueue puts a whole pod set into one domain, whichever workloads make its pods.
void join_in_gang(const StandIns& stand_ins, const std::string& name) {
  const model::GangStyleInfo& kueue = model::info(model::GangStyle::kueue);
  std::int64_t members = 0;
  for (const auto& stand_in : stand_ins) members += stand_in->replicas.value_or(1);
  for (const auto& stand_in : stand_ins) {
    model::Pod& pod = stand_in->pod_template;
    set(pod.labels, model::Symbol(kueue.name_keys[0].text), model::Symbol(name));
    set(pod.annotations, model::Symbol(kueue.minimum_keys[0].text), model::Symbol(std::to_string(members)));
  }
}

class StandInFitter {
 public:
  StandInFitter(const CustomResources& resources, const std::vector<kube::Manifest>& applied,
                const ApplyOptions& options, ApiServer& api)
      : options_(options),
        api_(api),
        objects_(api.cluster().objects()),
        running_(api.cluster(), namespaces_of(resources)) {
    model::ObjectStore autoscalers;
    for (const auto& [name, object] : objects_.all(model::Kind::HorizontalPodAutoscaler))
      autoscalers.put(object);
    for (const kube::Manifest& manifest : applied) {
      for (const kube::Manifest::Entry& entry : manifest.entries) {
        const model::Object& object = *entry.object;
        if (object.kind == model::Kind::HorizontalPodAutoscaler) autoscalers.put(entry.object);
        if (!model::is_workload(object.kind)) continue;
        const auto& workload = static_cast<const model::Workload&>(object);
        if (!workload.stands_in) applied_[name_of_workload(workload)] = &workload;
      }
    }
    autoscalers_.emplace(autoscalers, options.hpa_max);
  }

  // Nothing if the stand-ins say it all.
  std::optional<WorkloadResult> fit(const AppliedResource& applied) {
    const auto& [resource, translation, before] = applied;
    WorkloadResult row{.ns = resource.ns.str(),
                       .kind = resource.reference->kind.str(),
                       .name = resource.reference->name.str(),
                       .status = WorkloadStatus::unchanged};
    if (translation.waits_for_kueue) api_.warnings().add("Kueue", model::kueue_assumption(row.str()));
    std::string unknown = translation.unknown;
    for (const PodSet& set : translation.pod_sets) {
      replacements_[set.stand_in.get()] = {};
      if (unknown.empty()) unknown = borrow_template(set);
    }
    if (unknown.empty()) unknown = fit_pod_sets(applied, row);
    if (!unknown.empty()) {
      row.status = WorkloadStatus::unknown;
      row.message = "stowage cannot tell its pods: " + unknown;
    }
    if (unknown.empty() && translation.pod_sets.empty() && !translation.objects.empty()) return std::nullopt;
    return row;
  }

  void rewrite(kube::Manifest& manifest) const {
    std::vector<kube::Manifest::Entry> entries;
    entries.reserve(manifest.entries.size());
    for (kube::Manifest::Entry& entry : manifest.entries) {
      const auto found = replacements_.find(entry.object.get());
      if (found == replacements_.end()) {
        entries.push_back(std::move(entry));
      } else {
        for (const auto& stand_in : found->second) entries.push_back({stand_in, entry.file, entry.line});
      }
    }
    manifest.entries = std::move(entries);
  }

 private:
  // These two return why the resource is unknown, or nothing.
  std::string borrow_template(const PodSet& set) const {
    const model::OwnerReference& wanted = set.template_of;
    if (wanted.name.empty()) return {};
    model::Workload& stand_in = *set.stand_in;
    const std::optional<model::Kind> kind = kube::find_kind(
        wanted.api_version.empty() ? "apps/v1" : wanted.api_version.view(), wanted.kind.view());
    const model::Workload* lender = nullptr;
    if (kind && model::is_workload(*kind)) {
      const auto given = applied_.find({*kind, stand_in.ns, wanted.name});
      lender = given != applied_.end()
                   ? given->second
                   : static_cast<const model::Workload*>(objects_.find(*kind, stand_in.ns, wanted.name));
    }
    if (lender == nullptr) {
      return fmt::format("it takes its template from the {} {}, which is not in the input",
                         wanted.kind.view(), wanted.name.view());
    }
    const model::Labels own_labels = std::exchange(stand_in.pod_template, lender->pod_template).labels;
    for (const model::Label& label : own_labels)
      model::set(stand_in.pod_template.labels, label.key, label.value);
    stand_in.selector = model::LabelSelector::from_map(stand_in.pod_template.labels);
    stand_in.template_digest = lender->template_digest;
    stand_in.digests = lender->digests;
    return {};
  }

  std::string fit_pod_sets(const AppliedResource& applied, WorkloadResult& row) {
    const std::vector<PodSet>& sets = applied.translation.pod_sets;
    const std::vector<PodRecords> running = running_.by_pod_set(applied.resource, applied.translation);
    std::map<model::Symbol, const model::Workload*> before;
    for (const PodSet& set :
         applied.before ? std::span(applied.before->pod_sets) : std::span<const PodSet>()) {
      if (set.template_of.name.empty()) before[set.stand_in->name] = set.stand_in.get();
    }
    std::map<std::string, StandIns> in_one_domain;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      model::Workload& stand_in = *sets[i].stand_in;
      const model::Workload* earlier = before[stand_in.name];
      if (sets.size() == 1) scale(stand_in, std::ssize(running[i]));
      choose_free_name(stand_in, running[i]);
      Takeover takeover =
          take_over(sets[i], running[i], earlier, options_.replace || options_.as_one_set, api_);
      if (takeover.is_unknown)
        return "its template changes, and stowage does not model the strategy by which it is rolled out";
      if (takeover.assumes_change) warn_of_assumed_change(row);
      if (takeover.removes_pods) row.status = WorkloadStatus::complete;
      row.placed = row.wanted += takeover.kept;
      const model::Pod& pod = stand_in.pod_template;
      if (model::find_value(pod, model::kGangTopologyKey) != nullptr && !model::gang_of(pod)) {
        StandIns& together = in_one_domain[sets[i].kueue_pod_set];
        together.insert(together.end(), takeover.stand_ins.begin(), takeover.stand_ins.end());
      }
      replacements_[&stand_in] = std::move(takeover.stand_ins);
    }
    for (const auto& [name, stand_ins] : in_one_domain) join_in_gang(stand_ins, row.name + '.' + name);
    return {};
  }

  void scale(model::Workload& stand_in, std::int64_t running) const {
    if (!autoscalers_->scales(*stand_in.controller, stand_in.ns)) return;
    const std::int32_t count = stand_in.replicas.value_or(std::max<std::int32_t>(running, 1));
    stand_in.replicas = autoscalers_->replicas(*stand_in.controller, stand_in.ns, count);
  }

  // A Rollout and a Deployment often share a name.
  void choose_free_name(model::Workload& stand_in, const PodRecords& running) {
    for (;;) {
      const model::Object* stored = objects_.find(stand_in.kind, stand_in.ns, stand_in.name);
      const bool is_free = stored == nullptr || may_take_over(stand_in, *stored, running, objects_);
      if (is_free && names_.insert(name_of_workload(stand_in)).second &&
          !applied_.contains(name_of_workload(stand_in)))
        return;
      stand_in.name =
          model::Symbol(stand_in.name.str() + '-' + absl::AsciiStrToLower(stand_in.controller->kind.str()));
    }
  }

  void warn_of_assumed_change(const WorkloadResult& row) {
    api_.warnings().add(
        "custom template",
        fmt::format("the state lacks {}, so its template counts as changed; add that kind to --state",
                    row.str()));
  }

  const ApplyOptions& options_;
  ApiServer& api_;
  const model::ObjectStore& objects_;
  RunningPods running_;
  std::optional<Autoscalers> autoscalers_;
  std::map<WorkloadName, const model::Workload*> applied_;  // Without stand-ins.
  std::set<WorkloadName> names_;                            // Those that stand-ins have taken.
  absl::flat_hash_map<const model::Object*, StandIns> replacements_;
};

}  // namespace

FittedStandIns fit_stand_ins(ClusterReplica& replica, const CustomResources& resources,
                             std::vector<kube::Manifest>& applied, const ApplyOptions& options) {
  engine::Cluster& cluster = replica.cluster();
  for (const auto& autoscaler : resources.state_autoscalers) {
    if (cluster.objects().find(autoscaler->kind, autoscaler->ns, autoscaler->name) == nullptr)
      cluster.put(autoscaler);
  }
  FittedStandIns fitted;
  if (resources.applied.empty()) return fitted;
  ApiServer api(replica);
  StandInFitter fitter(resources, applied, options, api);
  for (const AppliedResource& resource : resources.applied) {
    if (std::optional<WorkloadResult> row = fitter.fit(resource)) fitted.rows.push_back(std::move(*row));
  }
  for (kube::Manifest& manifest : applied) fitter.rewrite(manifest);
  api.write_quota_status();
  fitted.warnings = api.warnings().texts();
  return fitted;
}

}  // namespace stowage::controllers
