#include <doctest/doctest.h>

#include "tests/api/support.h"

namespace stowage::api_test {
namespace {

using NodeNames = std::vector<std::string>;

TEST_CASE("nobody else sees a transaction before its commit") {
  Cluster cluster = two_nodes();
  cluster.put(pod("one", "1", "a"));
  // The first round copies the cluster in the middle of a transaction, and the second keeps a copy current.
  for (const char* name : {"c", "d"}) {
    const std::string before = contents(cluster);
    Transaction transaction = cluster.begin();
    transaction.put(node(name));
    transaction.place(transaction.displace(transaction.find_pod("uid-one")->node));
    const std::string after = contents(transaction);
    CHECK(contents(cluster) == before);
    CHECK(refusal([&] { cluster.put(node("z")); }).code == Error::Code::conflict);
    CHECK(refusal([&] { cluster.begin(); }).code == Error::Code::conflict);

    transaction.commit();
    const Transaction holds_one_copy = cluster.trial();
    CHECK(contents(holds_one_copy) == after);
    CHECK(contents(cluster) == after);
  }
}

TEST_CASE("savepoints nest") {
  Cluster cluster = two_nodes();
  Transaction transaction = cluster.begin();
  transaction.put(node("c"));
  const auto outer = transaction.savepoint();
  transaction.remove("Node", "", "a");
  const auto inner = transaction.savepoint();
  transaction.remove("Node", "", "b");

  transaction.rollback_to(inner);
  CHECK(transaction.nodes() == NodeNames{"b", "c"});
  transaction.rollback_to(outer);
  CHECK(refusal([&] { transaction.rollback_to(inner); }).code == Error::Code::conflict);
  transaction.remove("Node", "", "c");
  transaction.rollback_to(outer);
  transaction.commit();
  CHECK(cluster.nodes() == NodeNames{"a", "b", "c"});
  CHECK(refusal([&] { transaction.nodes(); }).says("has ended"));
  CHECK(refusal([&] { cluster.trial().rollback_to(outer); }).code == Error::Code::conflict);
}

TEST_CASE("a refused change leaves a transaction open, with its earlier changes") {
  Cluster cluster = two_nodes();
  Transaction transaction = cluster.begin();
  transaction.put(node("c"));
  const char* refused =
      "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {priorityClassName: x, containers: [{name: "
      "c}]}}";
  CHECK(refusal([&] { transaction.put(refused); }).code == Error::Code::rejected);
  transaction.commit();
  CHECK(cluster.node_count() == 3);
}

TEST_CASE("a transaction that is dropped is rolled back") {
  Cluster cluster = two_nodes();
  cluster.begin().put(node("c"));
  Transaction transaction = cluster.begin();
  transaction.put(node("d"));
  transaction = cluster.trial();
  cluster.put(node("e"));
  CHECK(cluster.nodes() == NodeNames{"a", "b", "e"});
}

TEST_CASE("a trial keeps its state however far the cluster moves on, and even outlives it") {
  std::optional<Cluster> cluster = two_nodes();
  Transaction trial = cluster->trial();
  trial.put(pod("one"));
  CHECK(refusal([&] { trial.commit(); }).code == Error::Code::conflict);

  // More changes than the log keeps.
  cluster->put(pod("busy"));
  for (int i = 0; i < 3000; ++i) {
    cluster->assume("uid-busy", "a");
    cluster->forget("uid-busy");
  }
  cluster->remove("Node", "", "a");
  CHECK(cluster->trial().nodes() == NodeNames{"b"});
  SUBCASE("its replica is not used again") {
    trial.rollback();
    const Transaction other = cluster->trial();
    CHECK(cluster->nodes() == NodeNames{"b"});
  }
  SUBCASE("the cluster goes first") {
    cluster.reset();
    CHECK(outcome(trial.place()) == "one=a");
  }
}

}  // namespace
}  // namespace stowage::api_test
