#include "kube/decode/template_digest.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <charconv>
#include <optional>

#include "kube/decode/template_defaults.h"
#include "kube/input/document.h"

namespace stowage::kube::decode {
namespace {

// Most of a template has not been checked for its types, so nothing here may rely on them.
Value member_if_object(Value object, std::string_view key) {
  return object.is_object() ? object[key] : Value();
}

std::uint64_t digest_text(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

// Zero stands for nothing. Members are summed, so that their order does not count.
std::uint64_t digest_member(std::string_view key, std::uint64_t value) {
  return value == 0 ? 0 : digest_text(key, value);
}
std::uint64_t with_item(std::uint64_t list, std::uint64_t item) {
  return digest_text("item", list * 31 + item);
}

template <class Visit>
void for_each_distinct_member(Value object, Visit visit) {
  if (object.may_repeat_keys()) {
    for (const Member& member : object.distinct_members()) visit(member);
  } else {
    for (const Member member : object.members()) visit(member);
  }
}

// Digests a template as the API server would store it: a field that states its default counts as absent.
// Where a `manifest` is passed along, only the fields that it names count.
class DefaultedDigest {
 public:
  explicit DefaultedDigest(model::Kind kind) : is_job_(kind == model::Kind::Job) {}

  std::uint64_t of_template(Value pod, Value manifest = {}) {
    return pod.is_object() ? of_members(pod, {}, manifest) : 0;
  }

  // The fields that placement reads most, which no snapshot leaves out.
  std::uint64_t of_outline(Value pod) {
    const Value spec = member_if_object(pod, "spec");
    std::uint64_t digest = of_fields(member_if_object(pod, "metadata"), "metadata", {"labels"});
    digest += of_fields(
        spec, "spec",
        {"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "priorityClassName"});
    for (const Value list :
         {member_if_object(spec, "containers"), member_if_object(spec, "initContainers")}) {
      if (!list.is_array()) continue;
      for (const Value item : list.items()) {
        if (item) digest = with_item(digest, of_fields(item, "containers", {"name", "image", "resources"}));
      }
    }
    return digest;
  }

  // These two are about the annotation that `kubectl rollout restart` adds, which no manifest has.
  void leave_out_restart() {
    leaves_out_restart_ = true;
    outlined_.clear();
  }
  bool saw_restart() const { return saw_restart_; }
  // Whether it saw environment variables that should have a value, and none that had one.
  bool lacks_env_values() const { return saw_env_without_value_ && !saw_env_value_; }

 private:
  std::uint64_t of_fields(Value object, std::string_view name,
                          std::initializer_list<std::string_view> fields) {
    std::uint64_t digest = 0;
    for (const std::string_view field : fields) {
      const Value value = member_if_object(object, field);
      const std::uint64_t own = of_field(object, name, {field, value}, {});
      if ((value.is_object() || value.is_array()) && outlined_.size() < kMostOutlined)
        outlined_.emplace_back(value, own);
      digest += digest_member(field, own);
    }
    return digest;
  }

  std::uint64_t of_members(Value object, std::string_view name, Value manifest) {
    if (name == "env") (object["value"] ? saw_env_value_ : saw_env_without_value_) |= !object["valueFrom"];
    std::uint64_t digest = 0;
    for_each_distinct_member(object, [&](Member member) {
      if (name == "spec" && member.key == "serviceAccount") {
        // The older name of the field. The API server fills in each from the other.
        const Value newer = object["serviceAccountName"];
        if (newer.is_string() && !newer.string().empty()) return;
        member.key = "serviceAccountName";
      }
      const Value stated = member_if_object(manifest, member.key);
      if (manifest.is_object() && !stated && member.key != "serviceAccountName") return;
      if (is_left_out(name, member.key)) return;
      digest += digest_member(member.key, of_field(object, name, member, stated));
    });
    return digest;
  }

  bool is_left_out(std::string_view parent, std::string_view key) {
    if (parent == "labels") {
      return key == "pod-template-hash" || key == "rollouts-pod-template-hash" ||
             (is_job_ && (key.ends_with("controller-uid") || key.ends_with("job-name")));
    }
    if (parent == "annotations" && key == "kubectl.kubernetes.io/restartedAt") {
      saw_restart_ = true;
      return leaves_out_restart_;
    }
    return key == "$patch";
  }

  std::uint64_t of_field(Value object, std::string_view parent, const Member& member, Value manifest) {
    const auto& [key, value] = member;
    if (!value) return 0;
    for (std::size_t i = 0; i < outlined_.size() && !value.is_string(); ++i) {
      if (outlined_[i].first.is(value)) return outlined_[i].second;
    }
    if (value.is_array()) return of_items(value, key, manifest);
    if (value.is_object()) {
      const std::uint64_t digest = of_members(value, key, manifest);
      return digest != 0 || is_default_when_empty(parent, key) ? digest : 1;
    }
    std::string rewritten = value.is_string() ? std::string() : value.json();
    std::string_view text = value.is_string() ? value.string() : rewritten;
    if (is_quantity_field(parent, key)) {
      if (const std::optional<model::Quantity> amount = model::Quantity::parse(text))
        text = rewritten = amount->str();
    }
    return !is_map_field(parent) && is_default_value(parent, object, key, text) ? 0 : digest_text(text, 0);
  }

  std::uint64_t of_items(Value list, std::string_view name, Value manifest) {
    const std::string_view merge_key = manifest.is_array() ? merge_key_of(name) : "";
    absl::flat_hash_map<std::uint64_t, Value> stated;
    if (!merge_key.empty()) {
      for (const Value item : manifest.items())
        stated[digest_as_written(member_if_object(item, merge_key))] = item;
    }
    std::uint64_t digest = 0;
    for (const Value item : list.items()) {
      if (!item) continue;
      Value stated_item;
      if (!merge_key.empty()) {
        const auto found = stated.find(digest_as_written(member_if_object(item, merge_key)));
        if (found == stated.end()) continue;
        stated_item = found->second;
      }
      digest =
          with_item(digest, item.is_object() ? of_members(item, name, stated_item) : digest_as_written(item));
    }
    return digest;
  }

  static constexpr std::size_t kMostOutlined = 8;

  // The digests that of_outline() has found, which are often most of the template.
  absl::InlinedVector<std::pair<Value, std::uint64_t>, kMostOutlined> outlined_;
  bool is_job_;
  bool leaves_out_restart_ = false;
  bool saw_restart_ = false;
  bool saw_env_value_ = false;
  bool saw_env_without_value_ = false;
};

std::string_view annotation_text(Value object, std::string_view key) {
  const Value text =
      member_if_object(member_if_object(member_if_object(object, "metadata"), "annotations"), key);
  return text.is_string() ? text.string() : "";
}

// Of the fields that the last `kubectl apply` stated, with their present values. Nothing if it left no
// record.
std::optional<std::uint64_t> digest_of_applied_fields(model::Kind kind, Value object) {
  const std::string_view text = annotation_text(object, "kubectl.kubernetes.io/last-applied-configuration");
  if (text.empty() || kind == model::Kind::ControllerRevision) return std::nullopt;
  try {
    const Document last_applied = Document::parse_json(text, "an annotation");
    const Value manifest = pod_template_of(kind, last_applied.root());
    if (manifest.is_object())
      return DefaultedDigest(kind).of_template(pod_template_of(kind, object), manifest);
  } catch (const InputError&) {  // Anyone may write anything there.
  }
  return std::nullopt;
}

// Nothing unless the text is three hexadecimal numbers with dashes between them.
std::optional<model::TemplateDigests> parse_digests(std::string_view text) {
  model::TemplateDigests digests;
  for (std::uint64_t* number : {&digests.whole, &digests.applied_fields, &digests.outline}) {
    const std::string_view digits = text.substr(0, text.find('-'));
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), *number, 16);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    text.remove_prefix(std::min(digits.size() + 1, text.size()));
  }
  return digests;
}

}  // namespace

Value pod_template_of(model::Kind kind, Value object) {
  if (kind == model::Kind::ControllerRevision) {
    object = member_if_object(object, "data");
  } else if (kind == model::Kind::CronJob) {
    object = member_if_object(member_if_object(object, "spec"), "jobTemplate");
  } else if (!model::is_workload(kind)) {
    return {};
  }
  return member_if_object(member_if_object(object, "spec"), "template");
}

model::TemplateDigests template_digests(model::Kind kind, Value object) {
  const Value pod = pod_template_of(kind, object);
  DefaultedDigest digest(kind);
  model::TemplateDigests digests = {.outline = digest.of_outline(pod)};
  // Another outline means that the template was edited after the snapshot was taken.
  const auto noted = parse_digests(annotation_text(object, kTemplateDigestAnnotation));
  if (noted && noted->outline == digests.outline) return *noted;

  digests.applied_fields = digests.whole = digest.of_template(pod);
  digests.lacks_env_values = digest.lacks_env_values();
  if (const std::optional<std::uint64_t> applied = digest_of_applied_fields(kind, object)) {
    digests.applied_fields = *applied;
  } else if (digest.saw_restart()) {
    digest.leave_out_restart();
    digests.applied_fields = digest.of_template(pod);
  }
  return digests;
}

std::string template_digest_annotation(model::Kind kind, Value object) {
  if (!pod_template_of(kind, object)) return {};
  // Without a note, the next reader can tell that values are missing, as this one did.
  const model::TemplateDigests digests = template_digests(kind, object);
  return digests.lacks_env_values ? std::string() : digests_text(digests);
}

std::string digests_text(const model::TemplateDigests& digests) {
  return fmt::format("{:x}-{:x}-{:x}", digests.whole, digests.applied_fields, digests.outline);
}

std::uint64_t digest_as_written(Value value) {
  std::uint64_t digest = 0;
  if (value.is_object()) {
    for_each_distinct_member(value, [&](const Member& member) {
      digest += digest_member(member.key, digest_as_written(member.value));
    });
  } else if (value.is_array()) {
    for (const Value item : value.items()) {
      if (item) digest = with_item(digest, digest_as_written(item));
    }
  } else if (value) {
    digest = value.is_string() ? digest_text(value.string(), 0) : digest_text(value.json(), 0);
  }
  return digest;
}

}  // namespace stowage::kube::decode
