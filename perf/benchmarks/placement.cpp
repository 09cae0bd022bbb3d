// Whole batches of the generated shapes.

#include <fmt/core.h>

#include "perf/benchmarks/placing.h"

namespace stowage::perf {
namespace {

const Registration kShapeBenchmarks([] {
  for (const Shape shape : kShapes) {
    add_placing(fmt::format("place/{}", name_of(shape)), [shape] { return make_scenario(shape, {}); });
  }
  for (const Shape shape : {Shape::basic, Shape::production}) {
    for (const std::size_t nodes : {1'000, 5'000}) {
      add_with_and_without_cache(fmt::format("cache/{}/{}_nodes", name_of(shape), nodes),
                                 [=] { return make_scenario(shape, {.nodes = nodes, .pods = 1'000}); });
    }
  }
  add_on_one_and_two_threads("cold_columns/100000_nodes",
                             [] { return make_scenario(Shape::distinct, {.nodes = 100'000, .pods = 500}); });
});

}  // namespace
}  // namespace stowage::perf
