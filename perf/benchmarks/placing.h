#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "engine/scheduler.h"
#include "perf/benchmarks/shapes.h"

namespace stowage::perf {

struct Setup {
  int threads = 0;  // Zero: every core.
  bool use_cache = true;
  void (*configure)(model::Profile&) = nullptr;
};

// Puts a scenario into an empty cluster, and gives the pods that wait.
std::vector<engine::PodId> load(const Scenario& scenario, engine::Cluster& cluster);

// What the decisions must look like for the time to mean what its name says.
enum class Expect : std::uint8_t { all_placed, all_preempt, most_fail };

// Adds a benchmark that times what `placeSeconds` covers, on a fresh scheduler each time. An item is a pod.
void add_placing(const std::string& name, std::function<Scenario()> make, Setup setup = {},
                 Expect expect = Expect::all_placed);
// Adds two: <name>/cache_on and <name>/cache_off.
void add_with_and_without_cache(const std::string& name, const std::function<Scenario()>& make,
                                Setup setup = {}, Expect expect = Expect::all_placed);
// Adds two: <name>/one_thread and <name>/two_threads.
void add_on_one_and_two_threads(const std::string& name, const std::function<Scenario()>& make,
                                Expect expect = Expect::all_placed);

// Runs `add` before main(), as the BENCHMARK macro would.
struct Registration {
  explicit Registration(void (*add)()) { add(); }
};

}  // namespace stowage::perf
