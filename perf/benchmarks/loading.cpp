#include <benchmark/benchmark.h>
#include <simdjson.h>

#include <string>

#include "kube/decode/reader.h"
#include "perf/benchmarks/kubectl_dump.h"

namespace stowage::perf {
namespace {

const std::string& large_dump() {
  static const std::string dump = [] {
    std::string text = make_kubectl_dump(500'000'000);
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    return text;
  }();
  return dump;
}

// simdjson at its best: the first parse, which is not timed, has touched all the memory that it needs.
void parse_only(benchmark::State& state) {
  const std::string& dump = large_dump();
  simdjson::dom::parser parser;
  if (parser.parse(dump).error() != simdjson::SUCCESS) state.SkipWithError("the dump is not JSON");
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(parser.parse(dump).error());
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(dump.size()));
}

void load_dump(benchmark::State& state, int threads) {
  const std::string& dump = large_dump();
  const parallel::Workers workers(threads);
  for ([[maybe_unused]] auto iteration : state) {
    kube::Manifest manifest = kube::Reader(workers).read({.path = "dump", .bytes = dump});
    state.PauseTiming();  // A program keeps what it loads.
    manifest = {};
    state.ResumeTiming();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(dump.size()));
}

BENCHMARK(parse_only)->Name("loading/simdjson_only")->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load_dump, one, 1)
    ->Name("loading/one_thread")
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load_dump, two, 2)
    ->Name("loading/two_threads")
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace stowage::perf
