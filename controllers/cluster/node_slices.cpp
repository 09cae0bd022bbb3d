#include "controllers/cluster/node_slices.h"

namespace stowage::controllers {
namespace {

// Drivers name pools and slices after their node. A name that lacks the node's gets the new one in front.
model::Symbol renamed_for_node(const model::Symbol& name, const model::Symbol& old_node,
                               const model::Symbol& new_node) {
  std::string text = name.str();
  const std::size_t at = text.find(old_node.view());
  return model::Symbol(at == std::string::npos ? new_node.str() + '-' + text
                                               : text.replace(at, old_node.view().size(), new_node.view()));
}

}  // namespace

std::vector<SliceRef> slices_of_node(const model::Symbol& node, const model::ObjectStore& objects) {
  std::vector<SliceRef> slices;
  for (const auto& [name, object] : objects.all(model::Kind::ResourceSlice)) {
    if (static_cast<const model::ResourceSlice&>(*object).nodes.node_name == node)
      slices.push_back(std::static_pointer_cast<const model::ResourceSlice>(object));
  }
  return slices;
}

SliceRef slice_for_copy(const model::ResourceSlice& slice, const model::Symbol& new_node) {
  auto copy = std::make_shared<model::ResourceSlice>(slice);
  copy->name = renamed_for_node(slice.name, slice.nodes.node_name, new_node);
  copy->pool = renamed_for_node(slice.pool, slice.nodes.node_name, new_node);
  copy->nodes.node_name = new_node;
  copy->uid = {};
  copy->controller = nullptr;
  copy->json = nullptr;
  // A device's taints tell of its own health.
  for (model::Device& device : copy->devices) device.taints.clear();
  return copy;
}

}  // namespace stowage::controllers
