#include <unordered_map>

#include "kube/decode/parts.h"
#include "kube/decode/redaction.h"
#include "kube/decode/template_digest.h"
#include "kube/decode/workloads/job_failure.h"
#include "model/kueue.h"

namespace stowage::kube::decode {
namespace {

using model::Kind;

// API servers before 1.34 stored a StatefulSet's templates almost unchecked. Its controller can make no pod
// from a faulty one, so the template is left without containers: a replacement is then a copy of the pod.
template <class Read>
void tolerating_stored_faults(DecodeContext& context, Value where, model::Workload& workload, Read read) {
  try {
    read();
  } catch (const InputError& fault) {
    if (context.is_manifest || workload.kind != Kind::StatefulSet) throw;
    context.warn("stored template", where,
                 "no pod can be made from this: " + fault.field() + ": " + fault.problem());
    workload.pod_template.spec = {};
  }
}

void read_template_into(DecodeContext& context, Value value, const model::Symbol& ns, model::Pod& pod) {
  read_template_metadata(context, value["metadata"], pod);
  read_pod_spec(context, value, pod);
  pod.ns = ns;
  if (context.options.keep_json && value) pod.json = redacted_json(value);
}

void read_pod_template(DecodeContext& context, Value spec, model::Workload& workload) {
  const Value pod = context.is_manifest ? spec.required("template") : spec["template"];
  tolerating_stored_faults(context, pod, workload,
                           [&] { read_template_into(context, pod, workload.ns, workload.pod_template); });
  workload.digests = template_digests(workload.kind, context.root);
  // Pods are named after their manifest as it is written, so that their names stay the same in every release.
  workload.template_digest = context.is_manifest ? digest_as_written(pod) : workload.digests.whole;
}

void check_selector(const DecodeContext& context, Value spec, const model::Workload& workload) {
  if (!context.is_manifest) return;
  if (!workload.selector || workload.selector->requirements.empty()) spec.fail_at("selector", "is required");
  // Searching the labels for each requirement would be quadratic in the size of the object.
  std::unordered_map<model::Symbol, model::Labels, model::SymbolHash> by_key;
  for (const model::Label& label : workload.pod_template.labels) by_key[label.key] = {label};
  for (const model::Requirement& requirement : workload.selector->requirements) {
    if (requirement.matches(by_key[requirement.key])) continue;
    spec["selector"].fail("does not match the labels of the pod template");
  }
}

void read_job_spec(DecodeContext& context, Value spec, model::Workload& job) {
  read_pod_template(context, spec, job);
  job.selector = read_label_selector(context, spec["selector"]);
  job.replicas = read_count(spec["parallelism"]);
  job.completions = read_count(spec["completions"]);
  job.indexed = read_enum(spec["completionMode"], {"NonIndexed", "Indexed"}, false);
  job.suspended = spec["suspend"].boolean();
  job.manual_selector = spec["manualSelector"].boolean();
}

void resume_if_queued(DecodeContext& context, Value job, model::Workload& workload) {
  const Value queue = job["metadata"]["labels"][model::kKueueQueueLabel];
  if (queue.string().empty()) return;
  workload.suspended = false;
  if (context.options.applied) context.warn("Kueue", queue, model::kueue_assumption("the Job"));
}

void read_job_progress(Value status, model::Workload& job) {
  job.succeeded = read_count(status["succeeded"]).value_or(0);
  for (const Value condition : status["conditions"].items()) {
    const std::string_view type = condition["type"].string();
    job.finished |= (type == "Complete" || type == "Failed") && condition["status"].string() == "True";
  }
}

void read_stateful_set(DecodeContext& context, Value object, model::Workload& set) {
  const Value spec = object["spec"];
  set.first_ordinal = read_count(spec["ordinals"]["start"]).value_or(0);
  tolerating_stored_faults(context, spec, set, [&] {
    set.claim_templates =
        read_list(context, spec["volumeClaimTemplates"], [](DecodeContext& inner, Value claim) {
          read_required_name(inner, Syntax::dns_subdomain, claim.required("metadata"), "name");
          return read_claim_template(inner, claim);
        });
  });
  set.ordered_ready = read_enum(spec["podManagementPolicy"], {"Parallel", "OrderedReady"}, true);
  set.deletes_claims_when_scaled =
      read_enum(spec["persistentVolumeClaimRetentionPolicy"]["whenScaled"], {"Retain", "Delete"}, false);
  set.current_revision = model::Symbol(object["status"]["currentRevision"].string());
  set.update_revision = model::Symbol(object["status"]["updateRevision"].string());
}

}  // namespace

void read_object(DecodeContext& context, Value object, model::Workload& workload) {
  const Value spec = context.is_manifest ? object.required("spec") : object["spec"];
  workload.generation = object["metadata"]["generation"].integer();
  if (workload.kind == Kind::Job)
    workload.failure_policy = read_job_failure_policy(context, spec, object["status"]);
  if (workload.kind == Kind::Job) {
    read_job_spec(context, spec, workload);
    if (context.options.applied) resume_if_queued(context, object, workload);
    return read_job_progress(object["status"], workload);
  }
  if (workload.kind == Kind::CronJob) {
    const Value job =
        context.is_manifest ? spec.required("jobTemplate").required("spec") : spec["jobTemplate"]["spec"];
    read_job_spec(context, job, workload);
    resume_if_queued(context, spec["jobTemplate"], workload);
    workload.suspended |= spec["suspend"].boolean();
    workload.schedule = context.symbol(spec["schedule"]);
    return;
  }
  read_pod_template(context, spec, workload);
  if (workload.kind == Kind::ReplicationController) {
    const model::Labels selector = read_labels(context, spec["selector"]);
    workload.selector =
        model::LabelSelector::from_map(selector.empty() ? workload.pod_template.labels : selector);
  } else {
    workload.selector = read_label_selector(context, spec["selector"]);
  }
  check_selector(context, spec, workload);
  if (workload.kind != Kind::DaemonSet) workload.replicas = read_count(spec["replicas"]);
  if (workload.kind == Kind::ReplicationController || workload.kind == Kind::ReplicaSet) return;
  workload.strategy = read_update_strategy(context, workload.kind, spec);
  if (workload.kind == Kind::Deployment) workload.paused = spec["paused"].boolean();
  if (workload.kind == Kind::StatefulSet) read_stateful_set(context, object, workload);
}

void read_object(DecodeContext& context, Value object, model::Service& service) {
  const Value spec = object["spec"];
  service.selector = read_labels(context, spec["selector"]);
  const std::string_view type = spec["type"].string();
  service.is_load_balancer = type == "LoadBalancer";
  if (!service.is_load_balancer && type != "NodePort") return;
  const bool allocates = !service.is_load_balancer || spec["allocateLoadBalancerNodePorts"].boolean(true);
  for (const Value port : spec["ports"].items()) {
    if (port && (allocates || port["nodePort"].integer() != 0)) ++service.node_ports;
  }
}

void read_object(DecodeContext& context, Value object, model::ControllerRevision& revision) {
  revision.revision = object["revision"].integer();
  const Value pod = pod_template_of(Kind::ControllerRevision, object);
  if (!pod || !revision.controller || revision.controller->api_version != "apps/v1") return;
  try {
    read_template_into(context, pod, revision.ns, revision.pod_template.emplace());
  } catch (const InputError&) {  // Such as a faulty template of a StatefulSet, which has since been mended.
    revision.pod_template.reset();
  }
  revision.digests = template_digests(Kind::ControllerRevision, object);
}

void read_object(DecodeContext& context, Value object, model::HorizontalPodAutoscaler& autoscaler) {
  const Value spec = object.required("spec");
  const Value target = spec.required("scaleTargetRef");
  autoscaler.target = {.api_version = context.symbol(target["apiVersion"]),
                       .kind = context.symbol(target.required("kind")),
                       .name = context.symbol(target.required("name"))};
  autoscaler.min_replicas = read_count(spec["minReplicas"]).value_or(1);
  autoscaler.max_replicas = *read_count(spec.required("maxReplicas"));
  if (autoscaler.max_replicas < autoscaler.min_replicas)
    spec["maxReplicas"].fail("must be at least minReplicas");
}

}  // namespace stowage::kube::decode
