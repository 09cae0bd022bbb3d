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

}  // namespace

void find_own_strings(Value spec, std::vector<Value>& strings) {
  strings.clear();
  const auto add = [&](Value value) {
    if (value.is_string()) strings.push_back(value);
  };
  for (const auto [key, value] : spec.members()) {
    if (key == "nodeName") {
      add(value);
    } else if (key == "volumes") {
      for_each_object_in(value, [&](Value volume) {
        if (volume.size() == 2 && volume["projected"]) add(volume["name"]);
      });
    } else if (key == "containers" || key == "initContainers") {
      for_each_object_in(value, [&](Value container) {
        for_each_object_in(container["volumeMounts"], [&](Value mount) { add(mount["name"]); });
      });
    }
  }
}

}  // namespace stowage::kube::decode
