#include <doctest/doctest.h>

#include <cstdlib>
#include <new>

#include "tests/api/support.h"

namespace {
thread_local bool is_out_of_memory = false;
}

// The sanitizers bring their own allocator, and check that it is used throughout.
#ifdef STOWAGE_SANITIZED
constexpr bool kCannotRefuseMemory = true;
#else
constexpr bool kCannotRefuseMemory = false;
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* memory = is_out_of_memory ? nullptr : std::malloc(size + 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif

namespace stowage::api_test {
namespace {

template <class Call>
void without_memory(Call call) {
  is_out_of_memory = true;
  call();
  is_out_of_memory = false;
}

TEST_CASE("a commit needs no memory" * doctest::skip(kCannotRefuseMemory)) {
  int unreserves = 0;
  const Plugin counter = {.name = "Counter",
                          .unreserve = [&](const PodView&, std::string_view) { ++unreserves; }};
  Cluster cluster = two_nodes({.configuration = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles: [{plugins: {multiPoint: {enabled: [{name: Counter}]}}}])",
                               .plugins = {counter}});
  Transaction earlier = cluster.trial();  // With a second replica, commits are logged.
  Transaction change = cluster.begin();
  change.place(change.put(pod("one")));
  without_memory([&] { change.commit(); });

  CHECK(earlier.pod_count() == 0);
  earlier.rollback();
  const Transaction later = cluster.trial();
  CHECK(later.find_pod("uid-one")->node == "a");
  CHECK(cluster.forget("uid-one"));
  CHECK(unreserves == 1);
}

TEST_CASE("a rollback that runs out of memory ends the cluster, and not the process" *
          doctest::skip(kCannotRefuseMemory)) {
  Cluster cluster = two_nodes();
  cluster.put(pod("one", "1", "a"));
  Transaction change = cluster.begin();
  change.remove_pod("uid-one");
  change.remove("Node", "", "a");
  without_memory([&] { change.rollback(); });
  CHECK(refusal([&] { cluster.pod_count(); }).says("memory ran out"));
}

}  // namespace
}  // namespace stowage::api_test
