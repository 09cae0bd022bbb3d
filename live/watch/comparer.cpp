#include "live/watch/comparer.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "kube/client/listing.h"
#include "live/observe/log.h"

namespace stowage::live {
namespace {

// A pod's entry holds its name, UID and node, so two inventories can be compared as sets.
struct Inventory {
  std::set<std::string> nodes;
  std::set<std::string> pods;
  std::set<std::string> queued;
};

std::string inventory_entry(const PodReference& pod, std::string_view node = {}) {
  return pod.full_name() + " (" + pod.uid + ')' + (node.empty() ? "" : " on " + std::string(node));
}

class Comparison {
 public:
  explicit Comparison(const SchedulerParts& parts) : parts_(parts) {}

  void start_over(model::Kind kind) {
    if (kind == model::Kind::Node) return server_.nodes.clear();
    server_.pods.clear();
    server_.queued.clear();
  }

  void add(model::Kind kind, kube::Value object) {
    const kube::Value metadata = object["metadata"];
    if (kind == model::Kind::Node) {
      server_.nodes.emplace(metadata["name"].string());
    } else if (!is_irrelevant(object)) {
      const PodReference pod = read_pod_facts(object, parts_.settings).pod;
      server_.pods.insert(inventory_entry(pod, object["spec"]["nodeName"].string()));
      if (waits_for(object, parts_.settings.scheduler_name)) server_.queued.insert(inventory_entry(pod));
    }
  }

  void list_ended(const kube::ListResult& result) {
    if (!result.error.empty()) error_ = result.error;
    if (--unfinished_ > 0) return;
    if (error_.empty()) return report();
    log(Level::error, "cannot compare the cache with the API server", JsonWriter().add("error", error_));
  }

 private:
  Inventory cached() const {
    Inventory cache;
    const Cluster& cluster = parts_.mirror.cluster();
    for (std::string& node : cluster.nodes()) cache.nodes.insert(std::move(node));
    for (const PodInfo& pod : cluster.pods()) {
      // An assumed pod has no node on the server yet. One that is not being bound keeps its node, and so
      // differs.
      const QueuedPod* queued = parts_.pending.find(pod.uid);
      const bool is_binding = pod.assumed && queued != nullptr && queued->state == QueuedPod::State::assumed;
      cache.pods.insert(inventory_entry({pod.ns, pod.name, pod.uid}, is_binding ? "" : pod.node));
    }
    for (const QueuedPod* pod : parts_.pending.all()) cache.queued.insert(inventory_entry(pod->facts.pod));
    return cache;
  }

  void report() const {
    const Inventory cache = cached();
    const std::vector<std::string> inconsistencies = parts_.mirror.cluster().self_check();
    std::size_t differences = inconsistencies.size();
    JsonWriter lists;
    const auto add_difference = [&](std::string_view key, const auto& these, const auto& without) {
      std::vector<std::string> entries;
      std::ranges::set_difference(these, without, std::back_inserter(entries));
      differences += entries.size();
      if (!entries.empty()) lists.add_list(key, entries);
    };
    add_difference("missingNodes", server_.nodes, cache.nodes);
    add_difference("extraNodes", cache.nodes, server_.nodes);
    add_difference("missingPods", server_.pods, cache.pods);
    add_difference("extraPods", cache.pods, server_.pods);
    add_difference("missingQueuedPods", server_.queued, cache.queued);
    add_difference("extraQueuedPods", cache.queued, server_.queued);
    if (!inconsistencies.empty()) lists.add_list("inconsistencies", inconsistencies);
    lists.add("differences", differences).add("nodes", cache.nodes.size()).add("pods", cache.pods.size());
    lists.add("queued", cache.queued.size()).add("assumed", parts_.pending.counts().assumed);
    if (differences == 0) return log(Level::info, "cache comparison: no difference", lists);
    log(Level::warning, "cache comparison: the cache differs from the API server", lists);
  }

  const SchedulerParts& parts_;
  Inventory server_;
  int unfinished_ = 2;
  std::string error_;
};

}  // namespace

void compare_with_server(const SchedulerParts& parts) {
  const auto comparison = std::make_shared<Comparison>(parts);
  for (const model::Kind kind : {model::Kind::Node, model::Kind::Pod}) {
    kube::list(parts.client,
               {.kind = kind,
                .on_start = [=] { comparison->start_over(kind); },
                .on_item = [=](kube::Value item) { comparison->add(kind, item); },
                .on_end = [=](const kube::ListResult& result) { comparison->list_ended(result); }});
  }
}

}  // namespace stowage::live
