#include "kube/encode/parts.h"
#include "kube/extender/affinity_json.h"
#include "kube/extender/overlay.h"

namespace stowage::kube::encode {
namespace {

std::string template_json(const model::Pod& pod) {
  const JsonWriter labels = JsonWriter().add("metadata", JsonWriter().add("labels", map_json(pod.labels)));
  return overlay_json(pod.json ? *pod.json : "{}", labels.str());
}

// For the ReplicaSet or Job that a controller made.
void add_made_spec(JsonWriter& spec, const model::Workload& workload) {
  if (workload.selector) spec.add("selector", label_selector_json(*workload.selector));
  if (workload.kind != model::Kind::Job) return;
  spec.add("parallelism", workload.replicas).add("completions", workload.completions);
  spec.add("completionMode", workload.indexed ? "Indexed" : "NonIndexed");
}

JsonWriter job_status_json(const model::Workload& job) {
  JsonWriter status;
  status.add_unless_empty("succeeded", job.succeeded);
  if (job.finished && job.applied) {
    const char* outcome = job.succeeded > 0 ? "Complete" : "Failed";
    status.key("conditions")
        .open_list()
        .value(JsonWriter().add("type", outcome).add("status", "True"))
        .close();
  }
  return status;
}

}  // namespace

void add_fields(JsonWriter& json, const model::Workload& workload) {
  using model::Kind;
  if (workload.kind == Kind::CronJob) return;
  JsonWriter spec;
  if (!workload.json) add_made_spec(spec, workload);
  if (workload.kind != Kind::Job && workload.kind != Kind::DaemonSet) spec.add("replicas", workload.replicas);
  json.add("spec", spec.add("template", RawJson{template_json(workload.pod_template)}));
  if (workload.kind == Kind::Job) json.add("status", job_status_json(workload));
  if (workload.kind == Kind::StatefulSet) {
    json.add("status", JsonWriter()
                           .add_unless_empty("currentRevision", workload.current_revision)
                           .add_unless_empty("updateRevision", workload.update_revision));
  }
}

void add_fields(JsonWriter& json, const model::ControllerRevision& revision) {
  json.add("revision", revision.revision);
  if (revision.json || !revision.pod_template) return;
  json.add("data", JsonWriter().add(
                       "spec", JsonWriter().add("template", RawJson{template_json(*revision.pod_template)})));
}

}  // namespace stowage::kube::encode
