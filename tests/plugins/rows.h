#pragma once

#include <string>
#include <vector>

#include "tests/support/fixture.h"

// Tables of cases. Each row gets a cluster of its own.
namespace stowage::testing {

inline TestPod incoming() { return TestPod("incoming"); }
// The tables give each resident a name of its own.
inline TestPod resident(Symbol node = "a") { return TestPod("resident").on(std::move(node)); }
inline TestPod app(Symbol name, Symbol node) {
  return resident(std::move(node)).label("app", std::move(name));
}
void add_all(Fixture& fixture, const std::vector<TestNode>& nodes, const std::vector<TestPod>& residents);

struct NodeRow {
  std::string name;
  TestNode node;
  TestPod pod;
  std::string reasons;
  std::vector<TestPod> residents;
};
void check_reasons(const std::vector<NodeRow>& rows,
                   const model::Configuration& configuration = default_configuration());

struct ClusterRow {
  std::string name;
  TestPod pod;
  std::string expected;
  std::vector<TestPod> residents;
  std::vector<model::ObjectRef> objects;
};
// `expected` is as Fixture::feasible() gives it.
void check_feasible(const std::vector<TestNode>& nodes, const std::vector<ClusterRow>& rows,
                    const model::Configuration& configuration = default_configuration());
// `expected` is as Fixture::scores() gives it.
void check_scores(const char* plugin, const std::vector<TestNode>& nodes, const std::vector<ClusterRow>& rows,
                  const model::Configuration& configuration = default_configuration());
// `expected` is the node and the victims, as in "a: first second", or else the message's words on preemption.
void check_preemption(const std::vector<TestNode>& nodes, const std::vector<ClusterRow>& rows,
                      const model::Configuration& configuration = default_configuration());

}  // namespace stowage::testing
