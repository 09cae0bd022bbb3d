#include "controllers/workloads/replica_pods.h"

#include "controllers/workloads/pod_template.h"
#include "model/names.h"

namespace stowage::controllers {
namespace {

using model::Kind;
using model::Symbol;
using model::Workload;

constexpr const char* kCompletionIndexKey = "batch.kubernetes.io/job-completion-index";

std::shared_ptr<Workload> child_workload(const Workload& parent, Kind kind, std::string_view suffix) {
  auto child = std::make_shared<Workload>(parent);
  static_cast<model::Object&>(*child) = model::Object(kind);
  child->ns = parent.ns;
  child->name = Symbol(parent.name.str() + '-' + std::string(suffix));
  child->controller = controller_reference(parent);
  return child;
}

// What the API server adds to a new Job's template, so that its selector finds no other Job's pods.
void add_job_labels(const Workload& job, model::Labels& labels) {
  const Symbol uid = job.uid.empty() ? Symbol(model::made_up_uid(job)) : job.uid;
  const model::Labels wanted = {{"batch.kubernetes.io/controller-uid", uid},
                                {"batch.kubernetes.io/job-name", job.name},
                                {"controller-uid", uid},
                                {"job-name", job.name}};
  for (const model::Label& label : wanted) {
    if (find(labels, label.key) == nullptr) labels.push_back(label);
  }
}

}  // namespace

ReplicaPods::ReplicaPods(const Workload& workload)
    : kind_(workload.kind),
      owner_(workload.name),
      prefix_(workload.name.str() + '-'),
      indexed_(workload.indexed),
      model_pod_(pod_from_template(workload)) {
  if (kind_ == Kind::Job && !workload.manual_selector) add_job_labels(workload, model_pod_.labels);
}

std::shared_ptr<model::Pod> ReplicaPods::make(std::int64_t serial) const {
  auto pod = std::make_shared<model::Pod>(model_pod_);
  if (!indexed_) {
    // Workloads of two kinds may have one name.
    pod->name = model::generate_name(prefix_, serial, static_cast<std::uint64_t>(kind_));
    return pod;
  }
  static const Symbol kIndexKey = kCompletionIndexKey;
  const std::string index = std::to_string(serial);
  // A long name is cut before the index, not in it.
  const std::string_view stem = owner_.view().substr(0, model::kLongestNamePrefix - index.size() - 2);
  pod->name = model::generate_name(std::string(stem) + '-' + index + '-', 0, owner_.hash());
  set(pod->labels, kIndexKey, Symbol(index));
  set(pod->annotations, kIndexKey, Symbol(index));
  return pod;
}

std::optional<std::int64_t> completion_index(const model::Pod& pod) {
  const Symbol* index = find(pod.labels, kCompletionIndexKey);
  return index != nullptr ? model::parse_integer(index->view()) : std::nullopt;
}

std::shared_ptr<Workload> new_replica_set(const Workload& deployment, const Symbol& hash) {
  const Symbol key = "pod-template-hash";
  auto replica_set = child_workload(deployment, Kind::ReplicaSet, hash.view());
  set(replica_set->pod_template.labels, key, hash);
  replica_set->labels = replica_set->pod_template.labels;
  if (!replica_set->selector) replica_set->selector.emplace();
  replica_set->selector->requirements.push_back({key, model::Operator::In, {hash}});
  return replica_set;
}

std::shared_ptr<Workload> next_job(const Workload& cron_job) {
  return child_workload(cron_job, Kind::Job, model::kCronRunSuffix);
}

}  // namespace stowage::controllers
