#include "controllers/workloads/expansion.h"

#include <algorithm>

#include "controllers/workloads/daemon_set.h"
#include "controllers/workloads/pod_template.h"
#include "model/names.h"

namespace stowage::controllers {
namespace {

using model::Kind;
using model::Symbol;
using model::Workload;

std::uint64_t replica_count(const Workload& workload) {
  std::int32_t count = workload.replicas.value_or(1);
  if (workload.kind == Kind::Job || workload.kind == Kind::CronJob) {
    count = workload.suspended ? 0 : std::min(count, workload.completions.value_or(count));
  }
  return static_cast<std::uint64_t>(std::max(count, 0));
}

// The ReplicaSet of a Deployment, or the Job of a CronJob.
std::shared_ptr<Workload> child_workload(const Workload& parent, Kind kind, const std::string& suffix) {
  auto child = std::make_shared<Workload>(parent);
  static_cast<model::Object&>(*child) = model::Object(kind);
  child->ns = parent.ns;
  child->name = Symbol(parent.name.str() + '-' + suffix);
  child->controller = controller_reference(parent);
  return child;
}

void add_replicas(const Workload& workload, const model::Pod& model_pod, Expansion& result) {
  const std::string prefix = workload.name.str() + '-';
  for (std::uint64_t serial = 0, count = replica_count(workload); serial < count; ++serial) {
    auto pod = std::make_shared<model::Pod>(model_pod);
    // Workloads of two kinds may have one name.
    pod->name = model::generate_name(prefix, serial, static_cast<std::uint64_t>(workload.kind));
    result.pods.push_back(std::move(pod));
  }
}

void expand_deployment(const Workload& deployment, Expansion& result) {
  const Symbol key = "pod-template-hash";
  const Symbol hash(model::template_hash(deployment.template_digest));
  const auto replica_set = child_workload(deployment, Kind::ReplicaSet, hash.str());
  set(replica_set->pod_template.labels, key, hash);
  replica_set->labels = replica_set->pod_template.labels;
  if (!replica_set->selector) replica_set->selector.emplace();
  replica_set->selector->requirements.push_back({key, model::Operator::In, {hash}});
  result.objects.push_back(replica_set);
  add_replicas(*replica_set, pod_from_template(*replica_set), result);
}

void add_stateful_claims(const Workload& stateful_set, model::Pod& pod, Expansion& result) {
  std::vector<model::Volume> volumes;
  for (const model::PersistentVolumeClaim& claim_template : stateful_set.claim_templates) {
    auto claim = std::make_shared<model::PersistentVolumeClaim>(claim_template);
    claim->ns = pod.ns;
    claim->name = Symbol(claim_template.name.str() + '-' + pod.name.str());
    volumes.push_back(
        {claim_template.name, {.type = model::VolumeSource::Type::PersistentVolumeClaim, .id = claim->name}});
    result.objects.push_back(std::move(claim));
  }
  for (const model::Volume& own : pod.spec->volumes) {
    const auto replaces = [&](const model::Object& claim_template) {
      return claim_template.name == own.name;
    };
    if (std::none_of(stateful_set.claim_templates.begin(), stateful_set.claim_templates.end(), replaces)) {
      volumes.push_back(own);
    }
  }
  pod.spec.edit().volumes = std::move(volumes);
}

void expand_stateful_set(const Workload& stateful_set, Expansion& result) {
  const Symbol name_key = "statefulset.kubernetes.io/pod-name";
  const Symbol index_key = "apps.kubernetes.io/pod-index";
  const std::string prefix = stateful_set.name.str() + '-';
  model::Pod model_pod = pod_from_template(stateful_set);
  set(model_pod.labels, "controller-revision-hash",
      Symbol(prefix + model::template_hash(stateful_set.template_digest)));
  for (std::uint64_t i = 0, count = replica_count(stateful_set); i < count; ++i) {
    const std::string ordinal = std::to_string(stateful_set.first_ordinal + static_cast<std::int64_t>(i));
    auto pod = std::make_shared<model::Pod>(model_pod);
    pod->name = Symbol(prefix + ordinal);
    set(pod->labels, name_key, pod->name);
    set(pod->labels, index_key, Symbol(ordinal));
    if (!stateful_set.claim_templates.empty()) add_stateful_claims(stateful_set, *pod, result);
    result.pods.push_back(std::move(pod));
  }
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

void expand_job(const Workload& job, Expansion& result) {
  model::Pod model_pod = pod_from_template(job);
  if (!job.manual_selector) add_job_labels(job, model_pod.labels);
  if (!job.indexed) return add_replicas(job, model_pod, result);

  const Symbol index_key = "batch.kubernetes.io/job-completion-index";
  for (std::uint64_t i = 0, count = replica_count(job); i < count; ++i) {
    const std::string index = std::to_string(i);
    // A long name is cut before the index, not in it.
    const std::string_view stem = job.name.view().substr(0, model::kLongestNamePrefix - index.size() - 2);
    auto pod = std::make_shared<model::Pod>(model_pod);
    pod->name = model::generate_name(std::string(stem) + '-' + index + '-', 0, job.name.hash());
    set(pod->labels, index_key, Symbol(index));
    set(pod->annotations, index_key, Symbol(index));
    result.pods.push_back(std::move(pod));
  }
}

void expand_cron_job(const Workload& cron_job, Expansion& result) {
  const auto job = child_workload(cron_job, Kind::Job, std::string(model::kCronRunSuffix));
  if (!cron_job.suspended) result.objects.push_back(job);
  expand_job(*job, result);
}

void expand_daemon_set(const Workload& daemon_set, std::span<const model::Node* const> nodes,
                       Expansion& result) {
  const DaemonPods daemons(daemon_set);
  const std::string prefix = daemon_set.name.str() + '-';
  for (const model::Node* node : nodes) {
    if (!daemons.runs_on(*node)) continue;
    Symbol name =
        model::generate_name(prefix, result.pods.size(), static_cast<std::uint64_t>(Kind::DaemonSet));
    result.pods.push_back(daemons.make(*node, std::move(name)));
  }
}

}  // namespace

std::uint64_t count_pods(const Workload& workload, std::span<const model::Node* const> nodes) {
  if (workload.kind != Kind::DaemonSet) return replica_count(workload);
  const DaemonPods daemons(workload);
  return std::count_if(nodes.begin(), nodes.end(),
                       [&](const model::Node* node) { return daemons.runs_on(*node); });
}

Expansion expand(const Workload& workload, std::span<const model::Node* const> nodes) {
  Expansion result;
  switch (workload.kind) {
    case Kind::Deployment:
      expand_deployment(workload, result);
      break;
    case Kind::StatefulSet:
      expand_stateful_set(workload, result);
      break;
    case Kind::DaemonSet:
      expand_daemon_set(workload, nodes, result);
      break;
    case Kind::Job:
      expand_job(workload, result);
      break;
    case Kind::CronJob:
      expand_cron_job(workload, result);
      break;
    default:
      add_replicas(workload, pod_from_template(workload), result);
  }
  return result;
}

std::shared_ptr<model::Pod> daemon_pod(const Workload& daemon_set, const model::Node& node) {
  const DaemonPods daemons(daemon_set);
  if (!daemons.runs_on(node)) return nullptr;
  return daemons.make(node, Symbol(daemon_set.name.str() + '-' + node.name.str()));
}

std::vector<std::shared_ptr<model::PersistentVolumeClaim>> ephemeral_claims(const model::Pod& pod) {
  std::vector<std::shared_ptr<model::PersistentVolumeClaim>> claims;
  for (const model::Volume& volume : pod.spec->volumes) {
    if (!volume.claim_template) continue;
    auto claim = std::make_shared<model::PersistentVolumeClaim>(*volume.claim_template);
    claim->ns = pod.ns;
    claim->name = Symbol(pod.name.str() + '-' + volume.name.str());
    claim->controller = controller_reference(pod);
    claims.push_back(std::move(claim));
  }
  return claims;
}

}  // namespace stowage::controllers
