#include <algorithm>
#include <array>

#include "kube/decode/declared_features.h"
#include "kube/decode/parts.h"
#include "kube/decode/spelling.h"

namespace stowage::kube::decode {
namespace {

model::TaintEffect read_effect(Value value) {
  return read_enum(value, {"", "NoSchedule", "PreferNoSchedule", "NoExecute"}, model::TaintEffect::Any);
}

model::Taint read_taint(DecodeContext& context, Value value) {
  model::Taint taint{.key = read_required_name(context, Syntax::qualified_name, value, "key"),
                     .value = read_name(context, Syntax::label_value, value["value"]),
                     .effect = read_effect(value["effect"])};
  if (taint.effect == model::TaintEffect::Any) value.fail_at("effect", "is required");
  return taint;
}

// Without the gate a stored Gt or Lt tolerates nothing, so it is dropped. That of a manifest is kept, for
// admission to refuse, unless the release is only assumed and the cluster may well be a newer one.
bool keeps_comparison(DecodeContext& context, Value op) {
  const model::Release& release = context.release();
  if (release.toleration_comparisons || (context.options.applied && !release.is_assumed)) return true;
  context.warn_of_dropped_field("TaintTolerationComparisonOperators", op);
  return false;
}

std::optional<model::Toleration> read_toleration(DecodeContext& context, Value item) {
  model::Toleration toleration;
  Value op;
  Value text;
  for (const auto [key, value] : item.members()) {
    if (key == "key") {
      toleration.key = read_name(context, Syntax::qualified_name, value);
    } else if (key == "operator") {
      op = value;
    } else if (key == "tolerationSeconds") {
      toleration.has_seconds = static_cast<bool>(value);
    } else if (key == "effect") {
      toleration.effect = read_effect(value);
    } else if (key == "value") {
      text = value;
    }
  }
  if (op.string() == "Gt" || op.string() == "Lt") {
    if (!keeps_comparison(context, op)) return std::nullopt;
    toleration.comparison = read_enum(op, {"", "Gt", "Lt"}, model::Toleration::Comparison::None);
    toleration.value = context.symbol(text);
    if (context.is_manifest && !model::parse_taint_number(toleration.value.view())) {
      item.fail_at(
          "value",
          "must be a whole number without a plus sign or a leading zero, with the operators Gt and Lt");
    }
  } else {
    toleration.exists = read_enum(op, {"Equal", "Exists"}, false);
    toleration.value = read_name(context, Syntax::label_value, text);
  }
  if (!context.is_manifest) return toleration;
  if (toleration.key.empty() && !toleration.exists)
    item.fail_at("operator", "must be Exists if there is no key");
  if (toleration.exists && !toleration.value.empty())
    item["value"].fail("must be empty with the operator Exists");
  return toleration;
}

std::vector<model::NodeImage> read_images(DecodeContext& context, Value list) {
  std::vector<model::NodeImage> images;
  const auto items = list.items();
  images.reserve(2 * list.size());  // A kubelet lists most by digest and by tag.
  for (const Value image : items) {
    const std::int64_t size = image["sizeBytes"].integer();
    for (const Value name : image["names"].items()) images.push_back({context.symbol(name), size});
  }
  images.shrink_to_fit();
  return images;
}

// The API server takes any name here, so a slip would leave the node without the resource.
void warn_of_odd_resources(DecodeContext& context, Value list) {
  constexpr std::array<std::string_view, 4> kStandard = {"cpu", "memory", "pods", "ephemeral-storage"};
  for (const auto [name, amount] : list.members()) {
    if (std::find(kStandard.begin(), kStandard.end(), name) != kStandard.end() ||
        model::is_scalar_resource(name)) {
      continue;
    }
    const std::string cause = "node resource " + std::string(name);
    if (!context.warnings.wants(cause)) continue;
    context.warn(cause, amount,
                 "no pod can ask for a resource of this name" + spelling_hint(name, kStandard));
  }
}

}  // namespace

std::vector<model::Toleration> read_tolerations(DecodeContext& context, Value value) {
  std::vector<model::Toleration> tolerations;
  const auto items = value.items();
  tolerations.reserve(value.size());
  for (const Value item : items) {
    if (!item) {
      warn_of_refused_null(context, item);
    } else if (auto toleration = read_toleration(context, item)) {
      tolerations.push_back(std::move(*toleration));
    }
  }
  return tolerations;
}

void read_object(DecodeContext& context, Value object, model::Node& node) {
  const Value spec = object["spec"];
  node.unschedulable = spec["unschedulable"].boolean();
  node.taints = read_list(context, spec["taints"], read_taint);

  const Value status = object["status"];
  Value room = status["allocatable"];
  // An empty map is not stored, so the API server fills it in when it reads the node back.
  if (!room || (room.is_object() && room.size() == 0)) room = status["capacity"];
  node.allocatable = read_resource_list(context, room);
  if (context.is_manifest) {
    warn_of_odd_resources(context, room);
    read_resource_list(context, status["capacity"]);  // Only to report a malformed quantity.
  }
  node.images = read_images(context, status["images"]);
  node.kubelet_version = context.symbol(status["nodeInfo"]["kubeletVersion"]);
  node.declared_features = read_declared_features(context, status["declaredFeatures"]);
}

}  // namespace stowage::kube::decode
