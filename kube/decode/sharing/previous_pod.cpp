#include "kube/decode/sharing/previous_pod.h"

namespace stowage::kube::decode {
namespace {

// Wrong types are passed over here, so that the decoder reports them in its own order.
template <class Visit>
void for_each_object_in(Value list, Visit visit) {
  if (!list.is_array()) return;
  for (const Value item : list.items()) {
    if (item.is_object()) visit(item);
  }
}

[[gnu::always_inline]] inline Value field_of(Value object, std::string_view key) {
  return object.is_object() ? object[key] : Value();
}

template <class Visit>
void for_each_node_named_in(Value affinity, Visit visit) {
  const Value required =
      field_of(field_of(affinity, "nodeAffinity"), "requiredDuringSchedulingIgnoredDuringExecution");
  for_each_object_in(field_of(required, "nodeSelectorTerms"), [&](Value term) {
    for_each_object_in(term["matchFields"], [&](Value requirement) {
      const Value names = requirement["values"];
      if (!names.is_array()) return;
      for (const Value name : names.items()) visit(name);
    });
  });
}

}  // namespace

void OwnStrings::find_in(Value spec, std::string_view own_node) {
  all.clear();
  kept.clear();
  is_any_in_affinity = is_any_in_volumes = false;
  const auto add = [&](Value value) {
    if (value.is_string()) all.push_back(value);
  };
  const auto add_kept = [&](Value value, bool& is_any, std::string_view left_out = {}) {
    if (!value.is_string()) return;
    all.push_back(value);
    if (!left_out.empty() && value.string() == left_out) {
      kept += '*';
    } else {
      kept.append(std::to_string(value.string().size())).append(":").append(value.string());
    }
    is_any = true;
  };
  for (const auto [key, value] : spec.members()) {
    if (key == "nodeName" || key == "hostname") {
      add(value);
    } else if (key == "affinity") {
      for_each_node_named_in(value, [&](Value name) { add_kept(name, is_any_in_affinity, own_node); });
    } else if (key == "volumes") {
      for_each_object_in(value, [&](Value volume) {
        if (volume.size() == 2 && volume["projected"]) {
          add(volume["name"]);
        } else {
          add_kept(field_of(volume["persistentVolumeClaim"], "claimName"), is_any_in_volumes);
        }
      });
    } else if (key == "containers" || key == "initContainers") {
      for_each_object_in(value, [&](Value container) {
        for_each_object_in(container["volumeMounts"], [&](Value mount) { add(mount["name"]); });
      });
    }
  }
}

}  // namespace stowage::kube::decode
