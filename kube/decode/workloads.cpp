#include <xxhash.h>

#include <unordered_map>

#include "kube/decode/parts.h"
#include "kube/decode/redaction.h"

namespace stowage::kube::decode {
namespace {

using model::Kind;

std::uint64_t digest_text(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

// The same however the value was saved: key order, null or empty fields and quotes around a number do not
// count. Zero stands for nothing.
std::uint64_t digest_value(Value value) {
  std::uint64_t digest = 0;
  if (value.is_object()) {
    const auto add = [&](const Member& member) {
      if (const std::uint64_t inner = digest_value(member.value)) digest += digest_text(member.key, inner);
    };
    if (value.may_repeat_keys()) {
      for (const Member& member : value.distinct_members()) add(member);
    } else {
      for (const Member member : value.members()) add(member);
    }
  } else if (value.is_array()) {
    for (const Value item : value.items()) {
      if (item) digest = digest_text("item", digest * 31 + digest_value(item));
    }
  } else if (value) {
    digest = value.is_string() ? digest_text(value.string(), 0) : digest_text(value.json(), 0);
  }
  return digest;
}

// API servers before 1.34 stored a StatefulSet's templates almost unchecked. Its controller can make no pod from
// a faulty one, so the template is left without containers, which admission refuses.
template <class Read>
void tolerating_stored_faults(DecodeContext& context, Value where, model::Workload& workload, Read read) {
  try {
    read();
  } catch (const InputError& fault) {
    if (context.is_manifest || workload.kind != Kind::StatefulSet) throw;
    context.warn("stored template", where, "no pod can be made from this: " + fault.field() + ": " + fault.problem());
    workload.pod_template.spec = {};
  }
}

void read_pod_template(DecodeContext& context, Value spec, model::Workload& workload) {
  const Value pod = context.is_manifest ? spec.required("template") : spec["template"];
  read_template_metadata(context, pod["metadata"], workload.pod_template);
  tolerating_stored_faults(context, pod, workload, [&] { read_pod_spec(context, pod, workload.pod_template); });
  workload.pod_template.ns = workload.ns;
  workload.template_digest = digest_value(pod);
  if (context.options.keep_json && pod) workload.pod_template.json = redacted_json(pod);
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

}  // namespace

void read_object(DecodeContext& context, Value object, model::Workload& workload) {
  const Value spec = context.is_manifest ? object.required("spec") : object["spec"];
  workload.generation = object["metadata"]["generation"].integer();
  if (workload.kind == Kind::Job) return read_job_spec(context, spec, workload);
  if (workload.kind == Kind::CronJob) {
    const Value job =
        context.is_manifest ? spec.required("jobTemplate").required("spec") : spec["jobTemplate"]["spec"];
    read_job_spec(context, job, workload);
    workload.suspended |= spec["suspend"].boolean();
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
  if (workload.kind == Kind::StatefulSet) {
    workload.first_ordinal = read_count(spec["ordinals"]["start"]).value_or(0);
    tolerating_stored_faults(context, spec, workload, [&] {
      workload.claim_templates =
          read_list(context, spec["volumeClaimTemplates"], [](DecodeContext& inner, Value claim) {
            read_required_name(inner, Syntax::dns_subdomain, claim.required("metadata"), "name");
            return read_claim_template(inner, claim);
          });
    });
  }
}

void read_object(DecodeContext& context, Value object, model::Service& service) {
  service.selector = read_labels(context, object["spec"]["selector"]);
}

}  // namespace stowage::kube::decode
