#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "stowage/export.h"

namespace stowage {

// Views, and the text that they return, last until the hook that received them returns.
// Amounts are in millicores for cpu, and in whole units such as bytes for all else.
class STOWAGE_EXPORT PodView {
 public:
  std::string_view ns() const;
  std::string_view name() const;
  std::string_view uid() const;
  std::optional<std::string_view> label(std::string_view key) const;
  std::optional<std::string_view> annotation(std::string_view key) const;
  std::int32_t priority() const;
  std::int64_t request(std::string_view resource) const;

 private:
  friend struct api::Access;
  explicit PodView(const void* pod) : pod_(pod) {}
  const void* pod_;
};

// During preemption, this shows the node without the pods that would be evicted.
class STOWAGE_EXPORT NodeView {
 public:
  std::string_view name() const;
  std::optional<std::string_view> label(std::string_view key) const;
  std::optional<std::string_view> annotation(std::string_view key) const;
  std::int64_t allocatable(std::string_view resource) const;

  // A plugin that declares Reads::node_spec may not call these three.
  std::int64_t requested(std::string_view resource) const;
  std::size_t pod_count() const;
  PodView pod(std::size_t index) const;  // In no fixed order.

 private:
  friend struct api::Access;
  NodeView(const void* node, bool shows_pods) : node_(node), shows_pods_(shows_pods) {}
  const void* node_;
  bool shows_pods_;
};

struct Verdict {
  static Verdict pass() { return {}; }
  // The reason goes into the pod's message: "0/3 nodes are available: 3 <reason>."
  static Verdict unschedulable(std::string reason) { return {false, false, std::move(reason)}; }
  // The same, where evicting pods cannot help.
  static Verdict never(std::string reason) { return {false, true, std::move(reason)}; }

  bool passed = true;
  bool unresolvable = false;
  std::string reason = {};
};

struct Permit {
  enum class Answer { allow, hold, reject };

  static Permit allow() { return {}; }
  // The pod keeps its room until confirm() allows it, forget() rejects it, or it is preempted.
  static Permit hold(std::string message) { return {Answer::hold, std::move(message)}; }
  static Permit reject(std::string message) { return {Answer::reject, std::move(message)}; }

  Answer answer = Answer::allow;
  std::string message = {};
};

// What filter and score read besides the pod's key. Their answers are reused until that changes.
enum class Reads {
  anything,   // They are called for every pod and node.
  node_spec,  // The node's name, labels, annotations and allocatable amounts.
  node_pods,  // Those, and the pods on the node.
};

// A scheduler plugin: set the hooks that it needs. It runs in the profiles that enable it by name.
//
// Hooks are called from several threads at once, and must not call the cluster. An exception fails the
// one pod, with the plugin's name in its message.
struct Plugin {
  std::string name = {};
  Reads reads = Reads::anything;
  // All that the hooks read of a pod, unless `reads` is `anything`: pods with equal keys share answers.
  // No value skips the plugin for that pod.
  std::function<std::optional<std::string>(const PodView&)> key = {};

  std::function<Verdict(const PodView&, const NodeView&)> filter = {};
  // From 0 to 100, once normalised.
  std::function<std::int64_t(const PodView&, const NodeView&)> score = {};
  // Rewrites the scores of the feasible nodes. It may depend on which values occur, but not on how often.
  std::function<void(std::span<std::int64_t>)> normalise = {};

  // Called once the node is chosen, in trials too.
  std::function<Verdict(const PodView&, const NodeView&)> reserve = {};
  // Called once for each reserve that passed and is undone before the pod is confirmed.
  std::function<void(const PodView&, std::string_view node)> unreserve = {};
  std::function<Permit(const PodView&, const NodeView&)> permit = {};

  // Fits a copy of this plugin to a profile, given the `args` of its `pluginConfig` as JSON, or "{}".
  // It may replace hooks, but not add any. An exception refuses the configuration.
  std::function<void(Plugin& copy, std::string_view args)> configure = {};
};

}  // namespace stowage
