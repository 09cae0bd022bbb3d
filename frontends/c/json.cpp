#include "frontends/c/json.h"

#include <concepts>

#include "kube/input/value.h"

namespace stowage::c {
namespace {

class JsonText {
 public:
  template <class Value>
  static std::string of(const Value& value) {
    JsonText text;
    text.write(value);
    return std::move(text.json_);
  }

 private:
  template <class Value>
  void field(std::string_view key, const Value& value) {
    if constexpr (requires { value.size(); }) {
      if (value.size() == 0) return;
    } else if (!value) {
      return;
    }
    if (json_.back() != '{') json_ += ',';
    write(key);
    json_ += ':';
    write(value);
  }

  template <class Key, class Value, class... Rest>
  void fields(const Key& key, const Value& value, const Rest&... rest) {
    field(key, value);
    if constexpr (sizeof...(rest) > 0) fields(rest...);
  }

  // Takes keys and values in turn.
  void object(const auto&... members) {
    json_ += '{';
    fields(members...);
    json_ += '}';
  }

  void array(const auto& items) {
    json_ += '[';
    for (const auto& item : items) {
      if (json_.back() != '[') json_ += ',';
      write(item);
    }
    json_ += ']';
  }

  void write(std::string_view text) { kube::append_json_string(json_, text); }
  void write(bool flag) { json_ += flag ? "true" : "false"; }
  void write(std::integral auto number) { json_ += std::to_string(number); }
  template <class Item>
  void write(const std::vector<Item>& items) {
    array(items);
  }
  template <class Value>
  void write(const std::optional<Value>& value) {
    if (value) return write(*value);
    json_ += "null";
  }

  void write(const PodName& pod) { write(pod.str()); }
  void write(const Placement::Reservation& taken) { object("claim", taken.claim, "volume", taken.volume); }
  void write(const Placements& rows) { array(rows); }
  void write(const Placement& row) {
    object("pod", row.pod.str(), "uid", row.pod.uid, "status", to_string(row.status), "node", row.node,  //
           "message", row.message, "isError", row.is_error,                                              //
           "evaluatedNodes", row.evaluated_nodes, "feasibleNodes", row.feasible_nodes,                   //
           "victims", row.victims, "nominatedNode", row.nominated_node, "evictedBy", row.evicted_by,     //
           "reservations", row.reservations, "gang", row.gang);
  }

  void write(const Explanation::Failure& failure) {
    object("plugin", failure.plugin, "reasons", failure.reasons, "unresolvable", failure.unresolvable);
  }
  void write(const Explanation::Score& score) {
    object("plugin", score.plugin, "raw", score.raw, "normalised", score.normalised, "weight", score.weight);
  }
  void write(const Explanation::NodeReport& node) {
    object("name", node.name, "feasible", node.feasible, "failures", node.failures,  //
           "scores", node.scores, "total", node.total);
  }
  void write(const Explanation::Candidate& candidate) {
    object("node", candidate.node, "victims", candidate.victims,  //
           "budgetViolations", candidate.budget_violations);
  }
  void write(const Explanation& attempt) {
    object("pod", attempt.pod, "status", to_string(attempt.status), "node", attempt.node,   //
           "message", attempt.message, "filters", attempt.filters, "nodes", attempt.nodes,  //
           "preemption", attempt.preemption);
  }

  void write(const PodInfo& pod) {
    object("namespace", pod.ns, "name", pod.name, "uid", pod.uid, "node", pod.node,   //
           "nominatedNode", pod.nominated_node, "schedulerName", pod.scheduler_name,  //
           "priority", pod.priority, "waiting", pod.waiting, "assumed", pod.assumed);
  }

  std::string json_;
};

}  // namespace

std::string to_json(const Placements& placements) { return JsonText::of(placements); }
std::string to_json(const Explanation& explanation) { return JsonText::of(explanation); }
std::string to_json(const std::vector<PodInfo>& pods) { return JsonText::of(pods); }
std::string to_json(const std::optional<PodInfo>& pod) { return JsonText::of(pod); }

}  // namespace stowage::c
