#include <stdexcept>

#include "api/session/access.h"

// What a custom plugin sees of pods and nodes.
namespace stowage {
namespace {

const engine::PodRecord& record_behind(const void* pod) {
  return *static_cast<const engine::PodRecord*>(pod);
}
const engine::NodeView& view_behind(const void* node) { return *static_cast<const engine::NodeView*>(node); }

// Reading more than was declared would give stale answers from the cache, without a sign.
const engine::NodeView& with_pods(const void* node, bool shows_pods) {
  if (!shows_pods) throw std::logic_error("it declares Reads::node_spec, but reads the node's pods");
  return view_behind(node);
}

std::optional<std::string_view> value_in(const model::Labels& labels, std::string_view key) {
  for (const model::Label& label : labels) {
    if (label.key == key) return label.value.view();
  }
  return std::nullopt;
}

engine::NodeUsage::Amounts amounts_of(const engine::NodeView& node, std::string_view resource) {
  return resource == "pods" ? node.usage.pods : node.usage.of(model::Symbol(resource));
}

}  // namespace

std::string_view PodView::ns() const { return record_behind(pod_).pod->ns.view(); }
std::string_view PodView::name() const { return record_behind(pod_).pod->name.view(); }
std::string_view PodView::uid() const { return record_behind(pod_).pod->uid.view(); }
std::int32_t PodView::priority() const { return record_behind(pod_).priority; }

std::optional<std::string_view> PodView::label(std::string_view key) const {
  return value_in(record_behind(pod_).pod->labels, key);
}

std::optional<std::string_view> PodView::annotation(std::string_view key) const {
  return value_in(record_behind(pod_).pod->annotations, key);
}

std::int64_t PodView::request(std::string_view resource) const {
  return record_behind(pod_).requests.of(model::Symbol(resource));
}

std::string_view NodeView::name() const { return view_behind(node_).node().name.view(); }

std::optional<std::string_view> NodeView::label(std::string_view key) const {
  return value_in(view_behind(node_).node().labels, key);
}

std::optional<std::string_view> NodeView::annotation(std::string_view key) const {
  return value_in(view_behind(node_).node().annotations, key);
}

std::int64_t NodeView::allocatable(std::string_view resource) const {
  return amounts_of(view_behind(node_), resource).allocatable;
}

std::int64_t NodeView::requested(std::string_view resource) const {
  return amounts_of(with_pods(node_, shows_pods_), resource).requested;
}

std::size_t NodeView::pod_count() const { return with_pods(node_, shows_pods_).pods.size(); }

PodView NodeView::pod(std::size_t index) const {
  if (index >= pod_count()) throw std::out_of_range("the node has no pod " + std::to_string(index));
  return api::Access::view(*view_behind(node_).pods[index]);
}

}  // namespace stowage
