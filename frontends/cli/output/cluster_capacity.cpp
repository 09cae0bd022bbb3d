#include "frontends/cli/output/cluster_capacity.h"

#include <absl/strings/str_join.h>

#include <array>
#include <ctime>
#include <map>

#include "kube/decode/reader.h"

namespace stowage::cli {
namespace {

// That tool sums the containers' stated requests and nothing else. It prints them, but does not place by
// them.
struct Requirements {
  model::Quantity cpu;
  model::Quantity memory;
  std::map<std::string, std::int64_t> scalars;

  explicit Requirements(const model::Pod& pod) {
    for (const model::Container& container : pod.spec->containers) {
      for (const auto& [name, amount] : container.resources.requests) {
        if (name == "cpu") cpu += amount;
        if (name == "memory") memory += amount;
        if (model::is_scalar_resource(name.view())) scalars[name.str()] += amount.units();
      }
    }
  }
};

std::map<std::string, std::string> sorted_labels(const model::Labels& labels) {
  std::map<std::string, std::string> sorted;
  for (const auto& [key, value] : labels) sorted[key.str()] = value.str();
  return sorted;
}

std::map<std::string, std::string> sorted_amounts(const model::ResourceList& list) {
  std::map<std::string, std::string> sorted;
  for (const auto& [name, amount] : list) sorted[name.str()] = amount.str();
  return sorted;
}

// Go writes an absent map as null, unless the field is one that it omits.
template <class Map>
void write_go_map(kube::JsonWriter& json, std::string_view name, const Map& map, bool omit_empty) {
  if (map.empty()) {
    if (!omit_empty) json.key(name).value(nullptr);
    return;
  }
  json.key(name).open_map();
  for (const auto& [key, value] : map) json.add(key, value);
  json.close();
}

std::pair<std::string, std::string> fail_reason(const Capacity& capacity) {
  if (capacity.ended_by == Status::placed) {
    return {"LimitReached", fmt::format("Maximum number of pods simulated: {}", capacity.sets)};
  }
  return {capacity.ended_by == Status::unknown ? "Unknown" : "Unschedulable", capacity.message};
}

// Only what names and sizes the pod: the rest may hold secrets.
void write_template(kube::JsonWriter& json, const model::Pod& pod) {
  json.open_map();
  json.add("kind", "Pod");
  json.add("apiVersion", "v1");
  json.key("metadata").open_map();
  json.add("name", pod.name.view());
  json.add("namespace", pod.ns.view());
  write_go_map(json, "labels", sorted_labels(pod.labels), true);
  json.close();
  json.key("spec").open_map();
  json.key("containers").open_list();
  for (const model::Container& container : pod.spec->containers) {
    json.open_map();
    json.add("name", container.name.view());
    json.add("image", container.image.view());
    json.key("resources").open_map();
    write_go_map(json, "limits", sorted_amounts(container.resources.limits), true);
    write_go_map(json, "requests", sorted_amounts(container.resources.requests), true);
    json.close();
    json.close();
  }
  json.close();
  write_go_map(json, "nodeSelector", sorted_labels(pod.spec->node_selector), true);
  json.close();
  json.close();
}

void write_review_spec(kube::JsonWriter& json, const model::Pod& pod) {
  const Requirements requirements(pod);
  json.key("spec").open_map();
  json.key("templates").open_list();
  write_template(json, pod);
  json.close();
  json.add("replicas", 0);
  json.key("podRequirements").open_list();
  json.open_map();
  json.add("podName", pod.name.view());
  json.key("resources").open_map();
  json.key("primaryResources").open_map();
  json.add("cpu", requirements.cpu.str());
  json.add("memory", requirements.memory.str());
  json.add("nvdia.com/gpu", "0");  // So spelt, and always 0, in the original.
  json.close();
  write_go_map(json, "scalarResources", requirements.scalars, false);
  json.close();
  write_go_map(json, "nodeSelectors", sorted_labels(pod.spec->node_selector), false);
  json.close();
  json.close();
  json.close();
}

std::string now_in_rfc3339() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text;
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

void write_review_status(kube::JsonWriter& json, const model::Pod& pod, const Capacity& capacity) {
  const auto [type, message] = fail_reason(capacity);
  json.key("status").open_map();
  json.add("creationTimestamp", now_in_rfc3339());
  json.add("replicas", capacity.sets);
  json.key("failReason").open_map();
  json.add("failType", type);
  json.add("failMessage", message);
  json.close();
  json.key("pods").open_list();
  json.open_map();
  json.add("podName", pod.name.view());
  json.key("replicasOnNodes").open_list();
  for (const Capacity::Share& node : capacity.nodes) {
    json.open_map();
    json.add("nodeName", node.name);
    json.add("replicas", node.pods);
    json.close();
  }
  json.close();
  json.key("failSummary").value(nullptr);
  json.close();
  json.close();
  json.close();
}

}  // namespace

PodSpecFile read_podspec(const std::string& path, const std::string& default_namespace,
                         const model::Release& release) {
  if (path.starts_with("http://") || path.starts_with("https://")) {
    throw std::runtime_error(
        "--podspec takes a file, not a URL; try: curl URL | stowage capacity --podspec -");
  }
  const parallel::Workers workers(1);
  kube::Reader reader(workers);
  const kube::Manifest manifest =
      reader.read({.path = path,
                   .decode = {.default_namespace = default_namespace, .applied = true, .release = release}});
  if (manifest.entries.size() != 1 || manifest.entries.front().object->kind != model::Kind::Pod) {
    throw std::runtime_error(path + ": --podspec takes exactly one Pod; give anything else with -f");
  }
  PodSpecFile file = {static_cast<const model::Pod&>(*manifest.entries.front().object), reader.warnings()};
  file.pod.spec.edit().scheduler_name = "default-scheduler";
  return file;
}

void write_review_text(const model::Pod& pod, const Capacity& capacity, bool verbose) {
  Output out;
  if (!verbose) {
    out.print("{}\n", capacity.sets);
    out.flush();
    return;
  }
  const Requirements requirements(pod);
  const std::string name = printable(pod.name.view());
  out.print("{} pod requirements:\n\t- CPU: {}\n\t- Memory: {}\n", name, requirements.cpu.str(),
            requirements.memory.str());
  if (!requirements.scalars.empty()) {
    out.print("\t- ScalarResources: map[{}]\n",
              printable(absl::StrJoin(requirements.scalars, " ", absl::PairFormatter(":"))));
  }
  if (!pod.spec->node_selector.empty()) {
    out.print("\t- NodeSelector: {}\n", printable(absl::StrJoin(sorted_labels(pod.spec->node_selector), ",",
                                                                absl::PairFormatter("="))));
  }
  const auto [type, message] = fail_reason(capacity);
  out.print("\nThe cluster can schedule {} instance(s) of the pod {}.\n", capacity.sets, name);
  out.print("\nTermination reason: {}: {}\n", type, printable(message));
  if (capacity.sets > 0) out.print("\nPod distribution among nodes:\n{}\n", name);
  for (const Capacity::Share& node : capacity.nodes) {
    out.print("\t- {}: {} instance(s)\n", printable(node.name), node.pods);
  }
  out.flush();
}

void write_review_document(const model::Pod& pod, const Capacity& capacity, kube::JsonWriter::Format format) {
  kube::JsonWriter json(
      {.format = format, .layout = kube::JsonWriter::Layout::one_line, .sink = write_standard_output});
  write_review_spec(json, pod);
  write_review_status(json, pod, capacity);
  json.finish();
}

}  // namespace stowage::cli
