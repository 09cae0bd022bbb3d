// usage: flat_memory [CYCLES]
// Adds, places and removes a million pods, with names, labels, selectors and nodes that never repeat, and
// fails if the heap grows.

#include <malloc.h>
#include <stowage/cluster.h>

#include <algorithm>
#include <iostream>
#include <string>

namespace {

constexpr long kPodsPerRound = 50;

// Each @ stands for a text that is too long to be held inline.
constexpr std::string_view kPod = R"({"apiVersion":"v1","kind":"Pod",
  "metadata":{"name":"@","namespace":"@","uid":"@","labels":{"app":"@","@":"yes"}},
  "spec":{"schedulerName":"default-scheduler","containers":[{"name":"c","image":"@"}]#}})";
constexpr std::string_view kRules[] = {
    "",
    R"(,"tolerations":[{"key":"@","operator":"Exists"}])",
    R"(,"topologySpreadConstraints":[{"maxSkew":1,"topologyKey":"zone","whenUnsatisfiable":"DoNotSchedule",
        "labelSelector":{"matchLabels":{"app":"@"}}}])",
    R"(,"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":
        [{"topologyKey":"zone","labelSelector":{"matchLabels":{"@":"yes"}}}]}})",
};

std::string unique_name(long serial) { return "never-seen-before-" + std::to_string(serial); }

void append_filled(std::string& json, std::string_view pattern, const std::string& name,
                   std::string_view rule) {
  for (std::size_t mark = 0; (mark = pattern.find_first_of("@#")) != std::string_view::npos;) {
    json += pattern.substr(0, mark);
    if (pattern[mark] == '@') {
      json += name;
    } else {
      append_filled(json, rule, name, {});
    }
    pattern.remove_prefix(mark + 1);
  }
  json += pattern;
}

stowage::Node node_named(const std::string& name) {
  return {
      .name = name, .labels = {{"zone", name}, {name, "yes"}}, .allocatable = {{"example.com/" + name, "1"}}};
}

bool run_round(stowage::Cluster& cluster, long first, bool with_node) {
  if (with_node) cluster.put(node_named(unique_name(first)));
  std::string json;
  for (long serial = first; serial < first + kPodsPerRound; ++serial) {
    append_filled(json, kPod, unique_name(serial), kRules[serial % std::size(kRules)]);
  }
  const bool placed = cluster.place(cluster.put(json)).count(stowage::Status::placed) == kPodsPerRound;
  for (long serial = first; serial < first + kPodsPerRound; ++serial) cluster.remove_pod(unique_name(serial));
  if (with_node) cluster.remove("Node", "", unique_name(first));
  return placed;
}

std::size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace

int main(int argc, char** argv) {
  const long cycles = argc > 1 ? std::stol(argv[1]) : 1'000'000;
  stowage::Cluster cluster({.threads = 1});
  for (const char* name : {"a", "b", "c"}) cluster.put(node_named(name));
  const stowage::Transaction pins_the_log = cluster.trial();

  // A new node drops every cache, which would hide a leak there, so only the last three tenths have them.
  // Caches fill and empty all the time, so what must stay flat is the peak.
  std::size_t peaks[10] = {};
  for (long first = 0; first < cycles; first += kPodsPerRound) {
    const long tenth = first * 10 / cycles;
    if (!run_round(cluster, first, tenth >= 7)) {
      std::cerr << "a pod was not placed after " << first << " cycles\n";
      return 1;
    }
    peaks[tenth] = std::max(peaks[tenth], heap_bytes());
  }

  for (const std::size_t peak : peaks) std::cout << peak / 1024 << " KiB\n";
  const auto is_flat = [&](std::size_t before, std::size_t after) { return after <= before + (1 << 19); };
  const bool flat = is_flat(peaks[0], *std::max_element(peaks, peaks + 10)) && is_flat(peaks[8], peaks[9]);
  return flat && cluster.self_check().empty() ? 0 : 1;
}
