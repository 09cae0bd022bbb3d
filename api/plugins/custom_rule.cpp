#include "api/plugins/custom_rule.h"

#include <fmt/core.h>

#include <mutex>
#include <unordered_map>

#include "api/session/access.h"
#include "engine/framework/attempt_error.h"

namespace stowage::api {
namespace {

// Runs a hook. An exception fails the pod's attempt, in the words that kube-scheduler has for a plugin's
// error.
template <class Hook>
auto guarded(const Plugin& plugin, std::string_view point, Hook hook) {
  try {
    return hook();
  } catch (...) {
    throw engine::AttemptError(
        fmt::format("running {} plugin \"{}\": {}", point, plugin.name, current_exception_text()));
  }
}

// Only what a PodView shows: the rest points into the cluster.
engine::PodRecord detached(const engine::PodRecord& pod) {
  return {.pod = pod.pod, .id = pod.id, .priority = pod.priority, .requests = pod.requests};
}

// The engine keeps a number for each verdict, and asks for its words only when it writes a message.
class ReasonCodes {
 public:
  std::uint64_t code_of(const std::string& reason) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = codes_.try_emplace(reason, texts_.size() + 1);
    if (is_new) texts_.push_back(&entry->first);
    return entry->second;
  }
  std::string text_of(std::uint64_t code) {
    const std::lock_guard lock(mutex_);
    return *texts_[code - 1];
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::uint64_t> codes_;
  std::vector<const std::string*> texts_;
};

class CustomRule final : public engine::RuleWith<engine::Filter, engine::NodeScorer, engine::Reserver> {
 public:
  CustomRule(std::shared_ptr<const Plugin> plugin, const engine::PodRecord& pod, ReserveLog& log)
      : plugin_(std::move(plugin)), pod_(detached(pod)), log_(log) {
    may_fail_on_a_node = true;
    if (!plugin_->filter) skip_filter();
    if (!plugin_->score) skip_score();
    if (!plugin_->reserve && !plugin_->unreserve && !plugin_->permit) skip_reserve();
  }

  engine::Verdict check(const engine::NodeView& node) const override {
    const Verdict verdict =
        guarded(*plugin_, "Filter", [&] { return plugin_->filter(Access::view(pod_), as_declared(node)); });
    if (verdict.passed) return engine::Verdict::pass();
    return {reasons_.code_of(reason_of(verdict)), verdict.unresolvable};
  }

  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    return {reasons_.text_of(verdict.reasons)};
  }

  std::int64_t score_node(const engine::NodeView& node) const override {
    return guarded(*plugin_, "Score", [&] { return plugin_->score(Access::view(pod_), as_declared(node)); });
  }

  void normalise(std::span<std::int64_t> raw) const override {
    if (plugin_->normalise) guarded(*plugin_, "NormalizeScore", [&] { plugin_->normalise(raw); });
  }

  std::vector<model::ObjectRef> reserve(const engine::PodRecord& pod,
                                        const engine::NodeView& node) const override {
    log_.undo_abandoned(&pod, plugin_.get());
    if (plugin_->reserve) {
      const Verdict verdict = guarded(
          *plugin_, "Reserve", [&] { return plugin_->reserve(Access::view(pod), Access::view(node, true)); });
      if (!verdict.passed) throw engine::ReserveRefused(reason_of(verdict));
    }
    if (plugin_->unreserve) log_.reserved({plugin_, detached(pod), node.record.name});
    return {};
  }

  void unreserve(const engine::PodRecord& /*pod*/, const engine::NodeView& /*node*/) const noexcept override {
    log_.undo_abandoned();
  }

  engine::Permit permit(const engine::PodRecord& pod, const engine::NodeView& node) const override {
    if (!plugin_->permit) return {};
    Permit permit = guarded(*plugin_, "Permit",
                            [&] { return plugin_->permit(Access::view(pod), Access::view(node, true)); });
    switch (permit.answer) {
      case Permit::Answer::hold:
        return {engine::Permit::Answer::hold, std::move(permit.message)};
      case Permit::Answer::reject:
        return {engine::Permit::Answer::reject, std::move(permit.message)};
      case Permit::Answer::allow:
        break;
    }
    return {};
  }

 private:
  NodeView as_declared(const engine::NodeView& node) const {
    return Access::view(node, plugin_->reads != Reads::node_spec);
  }
  std::string reason_of(const Verdict& verdict) const {
    return verdict.reason.empty() ? "node(s) were refused by " + plugin_->name : verdict.reason;
  }

  std::shared_ptr<const Plugin> plugin_;
  engine::PodRecord pod_;  // Stands for every pod with its key.
  ReserveLog& log_;
  mutable ReasonCodes reasons_;
};

class CustomPlugin final : public engine::Plugin {
 public:
  CustomPlugin(std::shared_ptr<const stowage::Plugin> plugin, ReserveLog& log)
      : plugin_(std::move(plugin)), log_(log) {}

  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (const std::optional<std::string> text = key_of(pod)) key.write(std::string_view(*text));
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& /*cluster*/) override {
    log_.undo_abandoned();  // Before a filter reads what the plugin has counted.
    return key_of(pod) ? std::make_unique<CustomRule>(plugin_, pod, log_) : nullptr;
  }

 private:
  std::optional<std::string> key_of(const engine::PodRecord& pod) const {
    if (!plugin_->key) return "";
    return guarded(*plugin_, "PreFilter", [&] { return plugin_->key(Access::view(pod)); });
  }

  std::shared_ptr<const stowage::Plugin> plugin_;
  ReserveLog& log_;
};

}  // namespace

std::unique_ptr<engine::Plugin> adapt_plugin(std::shared_ptr<const Plugin> plugin, ReserveLog& reserves) {
  return std::make_unique<CustomPlugin>(std::move(plugin), reserves);
}

std::string current_exception_text() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

}  // namespace stowage::api
