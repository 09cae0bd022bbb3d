#include "perf/scheduler_perf/object_template.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kube/json/writer.h"
#include "model/pod.h"

namespace stowage::perf {
namespace {

// Upstream reads templates with Go's own JSON decoder, which is more lenient than the API server in two
// ways that templates rely on: a field may start with a capital, and a number may stand for a string.
// A volume's template may also lack its handle, which createPods fills in.
class LenientRewriter {
 public:
  // The same value as the API server would want it, if it differs.
  static std::optional<std::string> rewrite(kube::Value root) {
    LenientRewriter rewriter;
    const kube::Value csi = root["spec"]["csi"];
    rewriter.lacks_handle_ = csi && !csi["volumeHandle"];
    rewriter.add_members(root, Content::fields);
    if (!rewriter.changed_) return std::nullopt;
    return rewriter.json_.str();
  }

 private:
  enum class Content : std::uint8_t { fields, strings, amounts };

  static Content content_of(std::string_view field) {
    constexpr std::array<std::string_view, 10> kStrings = {
        "labels", "annotations", "matchLabels", "nodeSelector", "selector",
        "values", "name",        "nodeName",    "claimName",    "key"};
    constexpr std::array<std::string_view, 5> kAmounts = {"requests", "limits", "capacity", "allocatable",
                                                          "overhead"};
    if (std::ranges::find(kStrings, field) != kStrings.end()) return Content::strings;
    return std::ranges::find(kAmounts, field) != kAmounts.end() ? Content::amounts : Content::fields;
  }

  void write(std::string_view field, kube::Value value, Content content) {
    if (value.is_object()) {
      json_.open_map();
      add_members(value, content);
      if (field == "csi" && lacks_handle_) {
        json_.add("volumeHandle", "unset");
        changed_ = true;
      }
      json_.close();
    } else if (value.is_array()) {
      json_.open_list();
      for (const kube::Value item : value.items()) write({}, item, content);
      json_.close();
    } else if (content == Content::strings && (value.is_number() || value.is_bool())) {
      json_.value(value.json());
      changed_ = true;
    } else {
      json_.value(value);
    }
  }

  void add_members(kube::Value object, Content content) {
    // Of a taint or a toleration; that of a PriorityClass is a number.
    const bool value_is_string = !object["key"].is_null();
    for (const auto [key, member] : object.members()) {
      std::string field(key);
      Content inner = content;
      if (content == Content::fields) {
        if (!field.empty()) field[0] = absl::ascii_tolower(field[0]);
        changed_ |= field != key;
        inner = field == "value" && value_is_string ? Content::strings : content_of(field);
      }
      json_.key(field);
      write(field, member, inner);
    }
  }

  kube::JsonWriter json_;
  bool lacks_handle_ = false;
  bool changed_ = false;
};

// Upstream's API server runs without the Priority plugin, so a class means nothing. It also drops the
// status of a new pod.
void reset_server_fields(model::Object& object) {
  object.uid = {};
  object.terminating = false;
  if (object.kind != model::Kind::Pod) return;
  auto& pod = static_cast<model::Pod&>(object);
  pod.status = {};
  if (!pod.spec->priority_class_name.empty()) pod.spec.edit().priority_class_name = {};
}

}  // namespace

ObjectTemplate::ObjectTemplate(std::string text, std::string file, Syntax syntax)
    : text_(std::move(text)), file_(std::move(file)) {
  if (syntax == Syntax::go_template) expander_.emplace(text_, file_);
}

std::string ObjectTemplate::text(std::int64_t index, std::int64_t count) const {
  return expander_ ? expander_->expand(index, count) : text_;
}

kube::Document ObjectTemplate::parse(std::string_view text) const {
  kube::Document parsed = kube::Document::parse(text, file_);
  if (!parsed.root().is_object()) throw kube::InputError({file_}, "a template must hold one object");
  const std::optional<std::string> rewritten = LenientRewriter::rewrite(parsed.root());
  return rewritten ? kube::Document::parse_json(*rewritten, file_) : std::move(parsed);
}

Drafter::Drafter(TemplateRef source, std::int64_t count, std::optional<model::Kind> kind,
                 const model::Release& release)
    : source_(std::move(source)),
      count_(count),
      kind_(kind),
      decoder_({.applied = true, .allow_unnamed = true, .release = release}) {}

Draft Drafter::make(std::int64_t index) {
  constexpr std::size_t kMostKept = 4096;
  const bool varies = source_->varies();
  std::string text = varies ? source_->text(index, count_) : std::string();
  auto known = pods_by_text_.find(text);
  if (known == pods_by_text_.end()) {
    if (!varies && !fixed_document_) fixed_document_.emplace(source_->parse(source_->text(index, count_)));
    Draft draft = varies ? decode(source_->parse(text).root()) : decode(fixed_document_->root());
    if (!draft.object || draft.object->kind != model::Kind::Pod || pods_by_text_.size() == kMostKept)
      return draft;
    known = pods_by_text_.emplace(std::move(text), std::move(draft)).first;
  }
  Draft copy = known->second;
  copy.object = std::make_shared<model::Pod>(static_cast<const model::Pod&>(*copy.object));
  return copy;
}

Draft Drafter::decode(kube::Value root) {
  Draft draft{.object = decoder_.decode(root, kind_)};
  if (kind_ && (!draft.object || draft.object->kind != *kind_)) {
    root["kind"].fail(fmt::format("this op needs a {}", model::info(*kind_).name));
  }
  if (!draft.object) return draft;

  const kube::Value metadata = root["metadata"];
  if (metadata["name"].string().empty()) {
    draft.object->name = {};
    draft.generate_name = metadata["generateName"].string();
  }
  draft.deletion_delays = {.grace_period = root["spec"]["terminationGracePeriodSeconds"].integer(30) != 0,
                           .finalizers = metadata["finalizers"].size() > 0};
  reset_server_fields(*draft.object);
  return draft;
}

}  // namespace stowage::perf
