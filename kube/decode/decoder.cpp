#include "kube/decode/decoder.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kube/decode/devices/parts.h"
#include "kube/decode/parts.h"
#include "kube/decode/redaction.h"
#include "kube/decode/spelling.h"
#include "kube/decode/unknown_fields.h"
#include "kube/input/causes.h"
#include "kube/input/json_kernels.h"
#include "kube/input/json_parser.h"
#include "model/names.h"

namespace stowage::kube {
namespace {

using model::api_group;
using model::Kind;

template <class T>
std::shared_ptr<model::Object> decode_as(decode::DecodeContext& context, Value metadata, Kind kind) {
  std::shared_ptr<T> object;
  if constexpr (std::is_default_constructible_v<T>) {
    object = std::make_shared<T>();
  } else {
    object = std::make_shared<T>(kind);
  }
  decode::read_metadata(context, metadata, *object);
  decode::read_object(context, context.root, *object);
  return object;
}

using DecodeKind = std::shared_ptr<model::Object> (*)(decode::DecodeContext&, Value, Kind);

DecodeKind decoder_for(Kind kind) {
  // clang-format off
  switch (kind) {
    case Kind::Node: return decode_as<model::Node>;
    case Kind::Pod: return decode_as<model::Pod>;
    case Kind::Namespace: return decode_as<model::Namespace>;
    case Kind::Service: return decode_as<model::Service>;
    case Kind::ReplicationController: case Kind::ReplicaSet: case Kind::StatefulSet: case Kind::Deployment:
    case Kind::DaemonSet: case Kind::Job: case Kind::CronJob: return decode_as<model::Workload>;
    case Kind::PodDisruptionBudget: return decode_as<model::PodDisruptionBudget>;
    case Kind::PriorityClass: return decode_as<model::PriorityClass>;
    case Kind::RuntimeClass: return decode_as<model::RuntimeClass>;
    case Kind::LimitRange: return decode_as<model::LimitRange>;
    case Kind::ResourceQuota: return decode_as<model::ResourceQuota>;
    case Kind::PersistentVolume: return decode_as<model::PersistentVolume>;
    case Kind::PersistentVolumeClaim: return decode_as<model::PersistentVolumeClaim>;
    case Kind::StorageClass: return decode_as<model::StorageClass>;
    case Kind::CSINode: return decode_as<model::CSINode>;
    case Kind::CSIDriver: return decode_as<model::CSIDriver>;
    case Kind::CSIStorageCapacity: return decode_as<model::CSIStorageCapacity>;
    case Kind::VolumeAttachment: return decode_as<model::VolumeAttachment>;
    case Kind::HorizontalPodAutoscaler: return decode_as<model::HorizontalPodAutoscaler>;
    case Kind::ControllerRevision: return decode_as<model::ControllerRevision>;
    case Kind::DeviceClass: return decode_as<model::DeviceClass>;
    case Kind::ResourceSlice: return decode_as<model::ResourceSlice>;
    case Kind::ResourceClaim: return decode_as<model::ResourceClaim>;
    case Kind::ResourceClaimTemplate: return decode_as<model::ResourceClaimTemplate>;
    case Kind::DeviceTaintRule: return decode_as<model::DeviceTaintRule>;
    case Kind::PodGroup: case Kind::VolcanoPodGroup: case Kind::OlderPodGroup: case Kind::KaiPodGroup:
    case Kind::NativePodGroup: case Kind::NativeWorkload: break;
  }
  // clang-format on
  return decode_as<model::PodGroup>;
}

struct ObjectHead {
  Value api_version;
  Value kind;
  Value metadata;
  Value earlier_kind;  // If the field is there twice.
  Value earlier_metadata;
};

ObjectHead read_head(Value object) {
  if (!object.is_object()) {
    object.fail("this is not a Kubernetes object; if it is the output of kubectl, run it again with -o json");
  }
  ObjectHead head;
  for (const auto [key, value] : object.members()) {
    if (key == "apiVersion") {
      head.api_version = value;
    } else if (key == "kind") {
      head.earlier_kind = std::exchange(head.kind, value);
    } else if (key == "metadata") {
      head.earlier_metadata = std::exchange(head.metadata, value);
    }
  }
  return head;
}

// kubectl would silently keep the last of two files that were joined without `---`. A merge key repeats
// fields too, but all on the line of its alias.
bool is_two_objects(const ObjectHead& head) {
  return head.earlier_kind && head.earlier_metadata &&
         head.earlier_kind.origin().line != head.earlier_metadata.origin().line;
}

// Whether it has containers within a few levels, as every kind that makes pods does.
bool has_pod_template(Value value, int depth) {
  if (depth == 0) return false;
  if (value.is_array()) {
    for (const Value item : value.items()) {
      if (has_pod_template(item, depth - 1)) return true;
    }
  } else if (value.is_object()) {
    for (const auto [key, member] : value.members()) {
      if ((key == "containers" && member.is_array()) || has_pod_template(member, depth - 1)) return true;
    }
  }
  return false;
}

// Most kinds do not matter. This speaks up if one was likely meant to.
void check_other_kind(decode::DecodeContext& context, const ObjectHead& head) {
  const std::string_view kind = head.kind.string();
  const std::string_view group = api_group(head.api_version.string());
  const bool built_in = group.find('.') == std::string_view::npos;
  std::vector<std::string_view> neighbours;
  for (std::size_t i = 0; i < model::kKindCount; ++i) {
    const model::KindInfo& known = model::info(static_cast<Kind>(i));
    if (known.name == kind && built_in) {
      if (!head.api_version) context.root.fail_at("apiVersion", "is required");
      head.api_version.fail(fmt::format("Kubernetes {} has {} in {}, not in {}",
                                        context.release().version.release_name(), kind, known.api_version,
                                        quote(head.api_version.string())));
    }
    if (api_group(known.api_version) == group) neighbours.push_back(known.name);
  }
  if (kind == "Table" && group == "meta.k8s.io") context.root.fail(std::string(cause::kTable));
  if (kind == "Status" && group.empty())
    context.root.fail("this is an error from the API server, not its objects");
  if (kind.ends_with("List") || kind == "PodTemplate") return;

  if (group.empty()) neighbours.emplace_back("List");
  const std::string hint = spelling_hint(kind, neighbours);
  const auto in_a_name = [](char c) { return absl::ascii_isalnum(c) || c == '-'; };
  if (!std::all_of(kind.begin(), kind.end(), in_a_name) || (!hint.empty() && !absl::ascii_isupper(kind[0]))) {
    head.kind.fail(quote(kind) + " is not a kind" + hint);
  }
  constexpr int kDeepestTemplate = 7;
  const std::string cause = fmt::format("kind {}/{}", group, kind);
  if (!hint.empty()) {
    context.warn(cause, head.kind, "there is no such kind, so the object is ignored" + hint);
  } else if (context.options.applied && !context.options.keeps_other_kind &&
             has_pod_template(context.root["spec"], kDeepestTemplate)) {
    context.warn(cause, head.kind, "stowage does not know which pods this kind makes, so they are left out");
  }
}

// `helm template` prints this before the manifests of a chart from a registry.
bool is_helm_notice(Value object) { return object["Pulled"] && object["Digest"]; }

[[noreturn]] void fail_without_kind(Value object) {
  constexpr std::array<std::string_view, 1> kKind = {"kind"};
  for (const auto [key, value] : object.members()) {
    if (key != "kind" && !likely_spelling(key, kKind).empty())
      value.fail("is not a field; did you mean \"kind\"?");
  }
  if (object["apiVersion"] && object.size() == 2 && object.distinct_members()[1].key == "items") {
    object.fail(std::string(cause::kCutShort) + ": it ends at `items`");
  }
  object.fail_at("kind", object["apiVersion"] ? "is required" : "is required; is this a Kubernetes object?");
}

}  // namespace

std::optional<Kind> find_kind(std::string_view api_version, std::string_view kind) {
  if (api_version.empty()) return std::nullopt;
  for (std::size_t i = 0; i < model::kKindCount; ++i) {
    const model::KindInfo& known = model::info(static_cast<Kind>(i));
    if (known.name != kind) continue;
    // A bare word that is no version, such as "apps", is a mistake and not the core group.
    const bool is_bare_word = api_version != "v1" && api_group(api_version).empty();
    if (!is_bare_word && api_group(known.api_version) == api_group(api_version)) return static_cast<Kind>(i);
  }
  return std::nullopt;
}

struct Decoder::State {
  decode::DecodeContext context;
  std::uint64_t serial = 0;
  std::optional<JsonParser> parser;
  std::string padded;

  std::shared_ptr<model::Object> decode(std::optional<Kind>& kind) {
    const ObjectHead head = read_head(context.root);
    if (const std::string_view name = head.kind.string(); !name.empty()) {
      context.kind = name;
      if (is_two_objects(head))
        head.kind.fail("a second object starts here; put a line of `---` between objects");
      const bool as_assumed = kind && !head.api_version && name == model::info(*kind).name;
      if (!as_assumed) kind = find_kind(head.api_version.string(), name);
      if (!kind) check_other_kind(context, head);
    } else if (!kind && context.root.size() > 0 && !is_helm_notice(context.root)) {
      fail_without_kind(context.root);
    }
    if (!kind || (context.options.versions_only && kind != Kind::Node && kind != Kind::Namespace))
      return nullptr;

    context.kind = model::info(*kind).name;
    context.is_namespaced = model::info(*kind).namespaced;
    std::shared_ptr<model::Object> object = decoder_for(*kind)(context, head.metadata, *kind);
    if (object->name.empty()) give_name(head.metadata, *object);
    if (context.is_manifest) decode::warn_of_unknown_fields(context, *kind);
    if (context.options.keep_json && (kind == Kind::Pod || kind == Kind::Node)) {
      object->json = decode::redacted_json(context.root);
    }
    ++serial;
    return object;
  }

  void give_name(Value metadata, model::Object& object) const {
    const Value prefix = metadata["generateName"];
    if (prefix.string().empty()) {
      if (context.options.allow_unnamed) return;
      context.root.required("metadata").fail_at("name", "is required");
    }
    model::Symbol name = model::generate_name(prefix.string(), serial);
    decode::check_syntax(context, decode::Syntax::dns_subdomain, name.view(), prefix);
    if (!context.options.generate_names) return;
    if (object.kind == Kind::Namespace) model::set(object.labels, "kubernetes.io/metadata.name", name);
    object.name = std::move(name);
  }

  // A field is often missing because it is misspelt, and an error is all that the user will see.
  std::string unknown_field_note(Kind kind) const {
    decode::DecodeContext probe{.options = context.options, .root = context.root};
    probe.names_places = false;
    decode::warn_of_unknown_fields(probe, kind);
    const std::vector<std::string> notes = probe.warnings.texts();
    return notes.empty() ? "" : " (" + notes[0] + ")";
  }
};

Decoder::Decoder(DecodeOptions options) : state_(std::make_unique<State>()) {
  state_->context.options = std::move(options);
}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

std::shared_ptr<model::Object> Decoder::decode(Value object, std::optional<Kind> assumed) {
  decode::DecodeContext& context = state_->context;
  context.root = object;
  context.kind = {};
  context.is_namespaced = false;
  try {
    return state_->decode(assumed);
  } catch (const InputError& error) {
    const bool is_missing = assumed && error.problem() == "is required";
    throw InputError(error.origin(), context.describe_object(), error.field(),
                     error.problem() + (is_missing ? state_->unknown_field_note(*assumed) : ""));
  }
}

std::shared_ptr<model::Object> Decoder::decode_json(std::string_view json, std::string_view file,
                                                    std::optional<Kind> assumed) {
  if (!state_->parser) state_->parser.emplace();
  state_->padded.assign(json).append(kJsonPadding, ' ');
  return decode(state_->parser->parse_strictly({state_->padded.data(), json.size()}, file, 0), assumed);
}

Warnings Decoder::take_warnings() {
  state_->context.previous_pod = {};
  return std::exchange(state_->context.warnings, {});
}

}  // namespace stowage::kube
